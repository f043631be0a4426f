//! Renders every file that `report` writes.

use std::collections::BTreeMap;

use super::facts::{self, Digests, Evidence, SIGNATURE, Upstream};
use super::{badge, charts, page, provenance, readme};
use crate::audit::{Audit, Snapshot, Summary};
use crate::formats::history::History;
use crate::formats::lock::Pin;
use crate::formats::paths::HISTORY;
use crate::model::{Digest, Error, Result, Status, Verdict};
use crate::text::headline_block;

/// The path of the HTML page.
pub const PAGE: &str = "evidence/index.html";
const README: &str = "evidence/README.md";
pub const JSON: &str = "evidence/parity.json";
const BADGE: &str = "evidence/badge.svg";
const CHARTS: [&str; 3] = ["evidence/verdicts.svg", "evidence/drift.svg", "evidence/history.svg"];

/// The paths of all the files that the `report` command generates in `evidence/`.
pub const OWNED: [&str; 8] = [PAGE, README, JSON, HISTORY, BADGE, CHARTS[0], CHARTS[1], CHARTS[2]];

/// Maps the path of each file that the `report` command reads to the file's current text. The command reads its own
/// earlier output, the saved sync reports and the project's README.
pub type Existing = BTreeMap<String, String>;

/// Returns the path and the new text of every file that the `report` command writes. `label` names this run in the
/// history of scores, and defaults to upstream's release.
pub fn render<'a>(
    (snapshot, audit): (&'a Snapshot, &Audit),
    existing: &Existing,
    label: Option<&str>,
) -> Result<Vec<(&'a str, String)>> {
    let upstreams = facts::upstreams(snapshot);
    let figures = figures(&audit.summary, &upstreams);
    let columns: Vec<_> = figures.iter().map(|&(name, _)| name).collect();
    let mut history = History::parse(existing.get(HISTORY).map(String::as_str), &columns)?;
    let row = label.map_or_else(|| release(snapshot), str::to_owned);
    history.record(&row, audit.summary.sentences.percent(), &figures);
    let files = || audit.files.iter();
    let digests = Digests {
        upstream: Digest::of_list(
            files().filter_map(|f| f.upstream.as_deref().zip(f.upstream_sha256)),
        ),
        port: Digest::of_list(files().filter_map(|f| f.port.as_deref().zip(f.port_sha256))),
        config: Digest::of_text(&snapshot.config.text),
        decisions: Digest::of_text(snapshot.decisions.text()),
        history: Digest::of_text(history.text()),
    };
    let evidence = Evidence {
        snapshot,
        audit,
        upstreams,
        digests,
        history: history.points(),
        syncs: provenance::sync_audits(existing),
        aliases: facts::aliases(audit),
    };
    let charts =
        [charts::verdicts(&evidence), charts::drift(&evidence), charts::history(&evidence.history)];
    let (page, json) = rayon::join(|| page::render(&evidence, &charts), || evidence.json(label));

    let mut files = vec![(PAGE, page?), (README, readme::render(&evidence)), (JSON, json)];
    files.extend([(HISTORY, history.text().to_owned()), (BADGE, badge::render(audit))]);
    files.extend(CHARTS.into_iter().zip(charts.map(|chart| chart.picture())));
    if let Some(path) = &snapshot.config.report.readme {
        let text = existing
            .get(path)
            .ok_or_else(|| Error::in_file(path, "is named by [report], and is not there"))?;
        files.push((path, headline_block::filled(path, text, &evidence.headline())?));
    }
    Ok(files)
}

/// Whether [`SIGNATURE`] is near the start of `text`. If so, the `report` command may overwrite the file.
pub fn is_signed(text: &str) -> bool {
    /// How many bytes at the start of a file are searched for the note "Written by pstack-parity report".
    const HEAD_BYTES: usize = 400;
    text[..text.floor_char_boundary(HEAD_BYTES)].contains(SIGNATURE)
}

/// Returns the name and value of each column that the history of scores records for this run. The label and the
/// percentage are not included.
fn figures(summary: &Summary, upstreams: &[Upstream<'_>]) -> Vec<(&'static str, String)> {
    let counts = &summary.sentences;
    let mut figures = vec![("upstream", counts.upstream()), ("carried", counts.carried())];
    figures.extend(Verdict::ALL.iter().map(|&verdict| (verdict.name(), counts.of(verdict))));
    figures.extend([("added", counts.added), ("excluded", summary.excluded)]);
    figures.extend(Status::ALL.iter().map(|&status| (status.name(), summary.of(status))));
    let commits: Vec<_> = upstreams.iter().filter_map(|upstream| upstream.commit).collect();
    let figures = figures.into_iter().map(|(name, count)| (name, count.to_string()));
    figures.chain([("commit", commits.join(" "))]).collect()
}

/// Returns the default label for this run in the history of scores: the release of each pinned upstream.
fn release(snapshot: &Snapshot) -> String {
    let pins = &snapshot.lock.0;
    let named = |(name, pin): (&String, &Pin)| {
        if pins.len() == 1 { pin.release() } else { format!("{name} {}", pin.release()) }
    };
    if pins.is_empty() {
        "unpinned".to_owned()
    } else {
        pins.iter().map(named).collect::<Vec<_>>().join(" + ")
    }
}
