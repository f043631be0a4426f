//! What every file of the evidence is made from.

use serde::Serialize;

use crate::audit::{Audit, Snapshot};
use crate::formats::config::Config;
use crate::model::Digest;
use crate::report::escape::escaped;
use crate::report::headline;
use crate::report::json::{self, Score};
use crate::report::view::{CAVEAT, View};

/// Near the top of each file but the history, this says who may replace it.
pub const SIGNATURE: &str = "Written by pstack-parity report";

/// An upstream, as the evidence names it.
#[derive(Debug, Serialize)]
pub struct Upstream<'a> {
    pub name: &'a str,
    pub origin: Option<&'a str>,
    pub subdir: Option<&'a str>,
    pub version: Option<&'a str>,
    pub commit: Option<&'a str>,
    pub pinned: bool,
}

impl Upstream<'_> {
    /// `kit 1.2.0 (3fe2823)`.
    pub fn title(&self) -> String {
        let (version, commit) =
            (self.version.map(|v| format!(" {v}")), self.commit.map(|c| format!(" ({c:.7})")));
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

/// What every file of the evidence is made from.
pub struct Evidence<'a> {
    pub audit: &'a Audit,
    pub config: &'a Config,
    pub upstreams: Vec<Upstream<'a>>,
    pub digests: Digests,
}

pub fn upstreams(snapshot: &Snapshot) -> Vec<Upstream<'_>> {
    let named =
        snapshot.upstream_folders().into_iter().map(|(name, _)| (name, snapshot.lock.0.get(name)));
    named
        .map(|(name, pin)| Upstream {
            name,
            origin: pin.and_then(|pin| pin.public_origin()),
            subdir: pin.and_then(|pin| pin.subdir.as_deref()),
            version: pin.and_then(|pin| pin.version.as_deref()),
            commit: pin.and_then(|pin| pin.commit.as_deref()),
            pinned: pin.is_some(),
        })
        .collect()
}

impl<'a> Evidence<'a> {
    pub fn title(&self) -> String {
        self.upstreams.iter().map(Upstream::title).collect::<Vec<_>>().join(" and ")
    }

    /// The sentence for a README, in Markdown.
    pub fn headline(&self) -> String {
        let (summary, result) =
            (&self.audit.summary, if self.audit.passed() { "passes" } else { "fails" });
        let (percent, carried, title) =
            (summary.sentences.percent(), headline::carried(summary), escaped(&self.title()));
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
            settings: &'a Config,
            #[serde(flatten)]
            score: Score<'a>,
        }
        let score = Score::new(self.audit, &View::default());
        json::to_string(&Whole {
            generator: SIGNATURE,
            label,
            upstreams: &self.upstreams,
            sha256: &self.digests,
            settings: self.config,
            score,
        })
    }
}
