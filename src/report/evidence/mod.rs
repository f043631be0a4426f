//! `report`: the files of `evidence/`. The same input gives the same bytes.

mod badge;
mod charts;
mod history;
mod page;
mod readme;
mod svg;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::json::{self, Score};
use super::markdown::escaped;
use super::{CAVEAT, View, headline};
use crate::audit::{Finding, Status};
use crate::config::Config;
use crate::plan::Plan;
use crate::{Audit, Digest, Error, File, Result, Snapshot, readme_block};
use history::History;

/// The page.
pub const PAGE: &str = "evidence/index.html";
const README: &str = "evidence/README.md";
const JSON: &str = "evidence/parity.json";
const HISTORY: &str = "evidence/history.tsv";
const BADGE: &str = "evidence/badge.svg";
const CHARTS: [&str; 3] = ["evidence/verdicts.svg", "evidence/drift.svg", "evidence/history.svg"];

/// Every file that `report` owns in `evidence/`.
pub const OWNED: [&str; 8] = [PAGE, README, JSON, HISTORY, BADGE, CHARTS[0], CHARTS[1], CHARTS[2]];

/// Near the top of each file but the history, this says who may replace it.
const SIGNATURE: &str = "Written by pstack-parity report";

/// The text that each owned file and the README have now, for those that exist.
pub type Existing = BTreeMap<String, String>;

/// An upstream, as the evidence names it.
#[derive(Debug, Serialize)]
struct Upstream<'a> {
    name: &'a str,
    origin: Option<&'a str>,
    subdir: Option<&'a str>,
    version: Option<&'a str>,
    commit: Option<&'a str>,
    pinned: bool,
}

impl Upstream<'_> {
    /// `kit 1.2.0 (3fe2823)`.
    fn title(&self) -> String {
        let (version, commit) =
            (self.version.map(|v| format!(" {v}")), self.commit.map(|c| format!(" ({c:.7})")));
        [self.name.to_owned(), version.unwrap_or_default(), commit.unwrap_or_default()].concat()
    }
}

#[derive(Debug, Serialize)]
struct Digests {
    upstream: Digest,
    port: Digest,
    config: Digest,
    decisions: Digest,
    history: Digest,
}

/// What every file of the evidence is made from.
struct Evidence<'a> {
    audit: &'a Audit,
    config: &'a Config,
    upstreams: Vec<Upstream<'a>>,
    digests: Digests,
}

/// What `parity.json` says of the run that wrote it.
#[derive(Deserialize)]
struct LastRun {
    label: Option<String>,
    sha256: BTreeMap<String, Digest>,
}

/// Plans the evidence. `label` names this run's row of the history.
///
/// # Errors
/// When a file in the way is not one that `report` wrote.
pub fn plan(snapshot: &mut Snapshot, existing: &Existing, label: Option<&str>) -> Result<Plan> {
    let is_foreign =
        |path: &&str| *path != HISTORY && existing.get(*path).is_some_and(|text| !is_signed(text));
    let refusal = |path| {
        Err::<(), _>(Error::in_file(
            path,
            "was not written by `report`; move it away, or remove it",
        ))
    };
    Error::gather(OWNED.into_iter().filter(is_foreign).map(refusal))?;
    outdated(snapshot, existing, label)
}

/// The files that are missing, out of date or edited. With no `label`, the last run's is meant.
///
/// # Errors
/// When the evidence cannot be made.
pub fn check(
    snapshot: &mut Snapshot,
    existing: &Existing,
    label: Option<&str>,
) -> Result<Vec<String>> {
    let last: Option<LastRun> = existing.get(JSON).and_then(|text| serde_json::from_str(text).ok());
    let mut readable = existing.clone();
    readable.retain(|path, text| path != HISTORY || History::parse(Some(text)).is_ok());
    let label = label.or(last.as_ref().and_then(|last| last.label.as_deref()));
    let mut paths: Vec<_> =
        outdated(snapshot, &readable, label)?.paths().map(str::to_owned).collect();
    // Rows of earlier runs cannot be made again, but the last run recorded their digest.
    let recorded = last.as_ref().and_then(|last| last.sha256.get("history"));
    if recorded
        .zip(existing.get(HISTORY))
        .is_some_and(|(&recorded, text)| recorded != Digest::of_text(text))
    {
        paths.push(HISTORY.to_owned());
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

fn is_signed(text: &str) -> bool {
    text[..text.floor_char_boundary(400)].contains(SIGNATURE)
}

fn outdated(snapshot: &mut Snapshot, existing: &Existing, label: Option<&str>) -> Result<Plan> {
    // Links to the evidence will resolve once it is written, and the first report must say the same.
    OWNED.iter().for_each(|&path| _ = snapshot.listing.add_path(path.into()));
    let audit = Audit::new(snapshot)?;
    let upstreams = upstreams(snapshot);
    let mut history = History::parse(existing.get(HISTORY).map(String::as_str))?;
    history.record(
        &label.map_or_else(|| release(snapshot), str::to_owned),
        &audit.summary,
        &upstreams,
    );
    let digests = Digests {
        upstream: Digest::of_list(snapshot.upstream.iter().chain(&snapshot.excluded).map(listed)),
        port: Digest::of_list(snapshot.port.iter().map(listed)),
        config: Digest::of_text(snapshot.config_text.as_deref().unwrap_or_default()),
        decisions: Digest::of_text(snapshot.decisions.text()),
        history: Digest::of_text(history.text()),
    };
    let evidence = Evidence { audit: &audit, config: &snapshot.config, upstreams, digests };
    let charts =
        [charts::verdicts(&evidence), charts::drift(&evidence), charts::history(&history.points())];
    let (page, json) = rayon::join(|| page::render(&evidence, &charts), || evidence.json(label));

    let mut files = vec![(PAGE, page), (README, readme::render(&evidence)), (JSON, json)];
    files.extend([(HISTORY, history.text().to_owned()), (BADGE, badge::render(&audit))]);
    files.extend(CHARTS.into_iter().zip(charts));
    if let Some(path) = &snapshot.config.report.readme {
        let text = existing
            .get(path)
            .ok_or_else(|| Error::in_file(path, "is named by [report], and is not there"))?;
        files.push((path, readme_block::filled(path, text, &evidence.headline())?));
    }
    let mut plan = Plan::default();
    for (path, text) in files {
        // A checkout may have changed the line ends, and nothing else.
        if existing.get(path).is_none_or(|old| Digest::of_text(old) != Digest::of_text(&text)) {
            plan.update(path, None, text);
        }
    }
    Ok(plan)
}

fn listed(file: &File) -> (&str, Digest) {
    (&file.path, file.digest)
}

fn upstreams(snapshot: &Snapshot) -> Vec<Upstream<'_>> {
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

/// The label of a run that is given none: the release of each pinned upstream.
fn release(snapshot: &Snapshot) -> String {
    let pins = &snapshot.lock.0;
    let named = |(name, pin): (&String, &crate::lock::Pin)| {
        if pins.len() == 1 { pin.release() } else { format!("{name} {}", pin.release()) }
    };
    if pins.is_empty() {
        "unpinned".to_owned()
    } else {
        pins.iter().map(named).collect::<Vec<_>>().join(" + ")
    }
}

impl<'a> Evidence<'a> {
    fn title(&self) -> String {
        self.upstreams.iter().map(Upstream::title).collect::<Vec<_>>().join(" and ")
    }

    /// The sentence for a README, in Markdown.
    fn headline(&self) -> String {
        let (summary, result) =
            (&self.audit.summary, if self.audit.passed() { "passes" } else { "fails" });
        let (percent, carried, title) =
            (summary.sentences.percent(), headline::carried(summary), escaped(&self.title()));
        format!(
            "**{percent}** {carried}, against {title}. The gate {result}: {}. {CAVEAT}",
            headline::gate(self.audit)
        )
    }

    /// The findings that share a status and a reason; the unexplained first, then the most.
    fn by_reason(&self) -> Vec<Vec<&'a Finding>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for finding in &self.audit.findings {
            let reason = finding.reason.as_deref().filter(|_| !finding.is_open());
            groups.entry((finding.status, reason)).or_default().push(finding);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|group| {
            (group[0].status != Status::Unexplained, std::cmp::Reverse(group.len()))
        });
        groups
    }

    fn json(&self, label: Option<&str>) -> String {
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

/// What stands for a finding's reason.
fn reason_of(finding: &Finding) -> &str {
    match (finding.status, &finding.reason) {
        (Status::Unexplained, _) => "No reason has been given.",
        (_, Some(reason)) => reason,
        (_, None) => "The gate allows this kind.",
    }
}
