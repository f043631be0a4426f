//! `report`: plans the files in `evidence/` (a web page, charts and a badge), or lists those that are out of date.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::audit::{Audit, IgnoreRule, Snapshot};
use crate::formats::history::History;
use crate::formats::paths::{EVIDENCE, HISTORY};
use crate::model::{Digest, Edit, Error, File, Plan, Result, with_line_feeds};
use crate::report::evidence::{self, Existing, JSON, OWNED, is_signed, is_sync_audit};
use crate::store::{Leniency, Workspace};

/// The fields that `report --check` reads from the `parity.json` of the last `report`.
#[derive(Deserialize)]
struct LastRun {
    label: Option<String>,
    sha256: BTreeMap<String, Digest>,
    #[serde(default)]
    ignore_rules: BTreeSet<IgnoreRule>,
}

/// A file that `report` writes, and that is missing, out of date or edited by hand.
pub struct Outdated {
    pub path: String,
    pub is_missing: bool,
}

/// Plans to write the files in `evidence/`. `label` names this run's row in `history.tsv`, the table of past scores.
pub fn write(workspace: &Workspace, label: Option<&str>) -> Result<Plan> {
    let (snapshot, existing) = load(workspace)?;
    let is_foreign =
        |path: &&str| *path != HISTORY && existing.get(*path).is_some_and(|text| !is_signed(text));
    let refusal = |path| {
        Err::<(), _>(Error::in_file(
            path,
            "was not written by `report`; move it away, or remove it",
        ))
    };
    Error::gather(OWNED.into_iter().filter(is_foreign).map(refusal))?;
    plan(&workspace.with_untracked(snapshot, Leniency::None)?, &existing, label)
}

/// Lists the files that `report` writes and that are missing, out of date or edited by hand.
///
/// `label` names this run's row in `history.tsv`. It defaults to the label of the last `report`.
pub fn check(workspace: &Workspace, label: Option<&str>) -> Result<Vec<Outdated>> {
    let (mut snapshot, mut existing) = load(workspace)?;
    let last: Option<LastRun> = existing.get(JSON).and_then(|text| serde_json::from_str(text).ok());
    // The report lists the git ignore rules that matched a file, and that list differs between checkouts. Reuse the
    // saved list, so that the check gives the same result in every checkout.
    snapshot.ignored.rules =
        last.as_ref().map(|last| last.ignore_rules.clone()).unwrap_or_default();
    let is_damaged = |text: &String| History::parse(Some(text), &[]).is_err();
    let damaged =
        existing.get(HISTORY).is_some_and(is_damaged).then(|| existing.remove_entry(HISTORY));
    let label = label.or(last.as_ref().and_then(|last| last.label.as_deref()));
    let mut paths: Vec<_> = plan(&snapshot, &existing, label)?.paths().map(str::to_owned).collect();
    existing.extend(damaged.flatten());
    // Old rows of `history.tsv` cannot be regenerated. To detect edits to them, compare the file with the digest that
    // the last `report` saved.
    let recorded = last.as_ref().and_then(|last| last.sha256.get("history"));
    if recorded
        .zip(existing.get(HISTORY))
        .is_some_and(|(&recorded, text)| recorded != Digest::of_text(text))
    {
        paths.push(HISTORY.to_owned());
    }
    paths.sort();
    paths.dedup();
    Ok(paths
        .into_iter()
        .map(|path| Outdated { is_missing: !existing.contains_key(&path), path })
        .collect())
}

fn load(workspace: &Workspace) -> Result<(Snapshot, Existing)> {
    let mut snapshot = workspace.load()?;
    let mut existing = Existing::new();
    let others = workspace.paths_in(EVIDENCE)?;
    let syncs = others.iter().map(String::as_str).filter(|path| is_sync_audit(path));
    for path in OWNED.into_iter().chain(snapshot.config.report.readme.as_deref()).chain(syncs) {
        existing.extend(workspace.text(path)?.map(|text| (path.to_owned(), text)));
    }
    // Pretend that the files which `report` writes already exist. Otherwise the port's links to them would count as
    // broken in the first report, but not in later ones.
    let coming = OWNED.iter().map(|path| File::new(path, "")).collect::<Result<_>>()?;
    snapshot.surroundings = snapshot.surroundings.with(coming);
    Ok((snapshot, existing))
}

fn plan(snapshot: &Snapshot, existing: &Existing, label: Option<&str>) -> Result<Plan> {
    snapshot.loader.keep_documents();
    let mut audit = Audit::new(snapshot)?;
    audit.check_publishable(snapshot)?;
    audit.forget_uncompared_text(snapshot);
    let mut plan = Plan::default();
    for (path, text) in evidence::render((snapshot, &audit), existing, label)? {
        // Ignore line endings, since git may have converted them on checkout.
        if existing.get(path).is_none_or(|old| with_line_feeds(old) != with_line_feeds(&text)) {
            plan.push(path, Edit::Text(text));
        }
    }
    Ok(plan)
}
