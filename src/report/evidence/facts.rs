//! The data from which the `report` command renders the files in `evidence/`.

use foldhash::HashMap;
use serde::Serialize;

use super::provenance::SyncAudit;
use crate::audit::compare::Renamed;
use crate::audit::{Audit, FILE_LINTS, FileEntry, Snapshot};
use crate::formats::config::{Config, Term};
use crate::model::{Digest, Percent};
use crate::report::display::escape::escaped;
use crate::report::json::{self, Score};
use crate::report::score::headline;
use crate::report::score::view::{CAVEAT, View};

/// The note by which the `report` command recognises its own files, so that it may overwrite them. Every file that it
/// generates has this note near the top, except the history of scores.
pub const SIGNATURE: &str = "Written by pstack-parity report";

/// The name, origin and version of one upstream, as the published reports show them.
#[derive(Debug, Serialize)]
pub struct Upstream<'a> {
    pub name: &'a str,
    pub origin: Option<&'a str>,
    pub subdir: Option<&'a str>,
    pub version: Option<&'a str>,
    pub commit: Option<&'a str>,
    pub pinned: bool,
    /// The folder that holds the project's copy of this upstream.
    #[serde(skip)]
    pub folder: String,
}

impl Upstream<'_> {
    /// Returns the upstream's name, with its version and short commit if known: `kit 1.2.0 (3fe2823)`.
    pub fn title(&self) -> String {
        let version = self.version.map(|v| format!(" {v}"));
        let commit = self.commit.map(|c| format!(" ({c:.7})"));
        [self.name.to_owned(), version.unwrap_or_default(), commit.unwrap_or_default()].concat()
    }
}

#[derive(Debug, Serialize)]
pub struct Digests {
    pub upstream: Digest,
    pub port: Digest,
    pub config: Digest,
    pub decisions: Digest,
    pub history: Digest,
}

/// The result of the comparison, with all the other data from which the files in `evidence/` are rendered.
pub struct Evidence<'a> {
    pub snapshot: &'a Snapshot,
    pub audit: &'a Audit,
    pub upstreams: Vec<Upstream<'a>>,
    pub digests: Digests,
    /// The score over time: a label, such as an upstream version, and the carried percentage at that point.
    pub history: Vec<(&'a str, Percent)>,
    pub syncs: Vec<SyncAudit<'a>>,
    pub aliases: HashMap<&'a str, String>,
}

pub fn upstreams(snapshot: &Snapshot) -> Vec<Upstream<'_>> {
    let upstream = |(name, folder)| {
        let pin = snapshot.lock.0.get(name);
        Upstream {
            name,
            origin: pin.and_then(|pin| pin.public_origin()),
            subdir: pin.and_then(|pin| pin.subdir.as_deref()),
            version: pin.and_then(|pin| pin.version.as_deref()),
            commit: pin.and_then(|pin| pin.commit.as_deref()),
            pinned: pin.is_some(),
            folder,
        }
    };
    snapshot.upstream_folders().into_iter().map(upstream).collect()
}

/// Returns distinct display names for upstream files that would otherwise be shown under the same path as another file.
/// Only files that the port lacks get such a name. The key is the file's upstream path.
///
/// The config can map several upstream files to the same port path. Each file after the first then gets a number, as in
/// `a.md (2)`.
pub fn aliases(audit: &Audit) -> HashMap<&str, String> {
    let ported = audit.files.iter().filter_map(|file| Some((file.port.as_deref()?, 1)));
    let mut counts = HashMap::from_iter(ported);
    let mut aliases = HashMap::default();
    for file in audit.files.iter().filter(|file| file.port.is_none()) {
        let count = *counts.entry(file.path()).and_modify(|count| *count += 1).or_insert(1);
        if let (Some(upstream), 2..) = (file.upstream.as_deref(), count) {
            aliases.insert(upstream, format!("{} ({count})", file.path()));
        }
    }
    aliases
}

impl<'a> Evidence<'a> {
    pub fn title(&self) -> String {
        self.upstreams.iter().map(Upstream::title).collect::<Vec<_>>().join(" and ")
    }

    /// Returns the config to publish in `parity.json`. Each on/off lint that the user has not set is listed as off.
    fn settings(&self) -> Config {
        let mut config = self.snapshot.config.clone();
        for lint in FILE_LINTS {
            config.lint.switches.entry(lint.key.to_owned()).or_insert(false);
        }
        config
    }

    /// Returns the path that identifies `file` on the HTML page. If several files would share a path, the later ones
    /// get a number, as in `a.md (2)`.
    pub fn path_of(&self, file: &'a FileEntry) -> &str {
        let alias = file.upstream.as_deref().and_then(|upstream| self.aliases.get(upstream));
        alias.map_or(file.path(), String::as_str)
    }

    /// Returns `[upstream's term, the port's term]` as an example of the rename `audit.renames[index]`. For a regex
    /// rename, the example is a real match in the text. Returns `None` if there is no such match.
    pub fn example(&self, index: usize) -> Option<[String; 2]> {
        let rule = &self.audit.renames[index].rule;
        if let Term::Literal(from) = &rule.from {
            return Some([from.clone(), rule.to.clone()]);
        }
        let mut pairs = self.audit.renamed.iter().filter(|pair| pair.rules.contains(&index));
        pairs.find_map(|Renamed { upstream, port, .. }| {
            let mut all = rule.replacements(&upstream.text).into_iter();
            let (range, to) = all.find(|(_, to)| port.text.contains(&**to))?;
            Some([upstream.text[range].trim().to_owned(), to.trim().to_owned()])
        })
    }

    /// Returns one paragraph of Markdown with the score and the gate's result, for a README.
    pub fn headline(&self) -> String {
        let summary = &self.audit.summary;
        let result = if self.audit.passed() { "passes" } else { "fails" };
        let percent = summary.sentences.percent();
        let carried = headline::carried(summary);
        let title = escaped(&self.title());
        format!(
            "**{percent}** {carried}, against {title}. The gate {result}: {}. {CAVEAT}",
            headline::gate(self.audit)
        )
    }

    pub fn json(&self, label: Option<&str>) -> String {
        #[derive(Serialize)]
        struct Whole<'a> {
            generator: &'static str,
            label: Option<&'a str>,
            upstreams: &'a [Upstream<'a>],
            sha256: &'a Digests,
            settings: Config,
            #[serde(flatten)]
            score: Score<'a>,
        }
        let score = Score::new(self.audit, &View::default());
        json::to_string(&Whole {
            generator: SIGNATURE,
            label,
            upstreams: &self.upstreams,
            sha256: &self.digests,
            settings: self.settings(),
            score,
        })
    }
}
