//! Compares the port with upstream, and returns the findings and counts that `score` and `diff` show.

use std::sync::Arc;

use foldhash::HashSet;

use crate::align::lines;
use crate::audit::compare::{row_digest, sections};
use crate::audit::{Audit, Detail, Reopened, Section, Since, Snapshot};
use crate::model::{File, Kind, Percent, Result, with_line_feeds};
use crate::report::Scored;
use crate::store::Workspace;
use crate::text::{Loader, Sentence};

/// The maximum number of rows for which git is asked for the port's earlier text, to show what was edited since the row
/// was written. Each lookup starts two processes.
const MOST_LOOKED_UP: usize = 20;

/// What `score` or `diff` is asked to compare, and the flags that override the config's settings for the gate.
#[derive(Default)]
pub struct ScoreRequest {
    /// The paths of upstream and the port, if the user gave them. Otherwise the config says what to compare.
    pub trees: Option<[String; 2]>,
    pub floor: Option<Percent>,
    pub allow: Vec<Kind>,
    pub detail: Detail,
    /// Whether the caller will show the text around every finding, and so load most files again.
    pub shows_text: bool,
    /// Whether to leave out the files that git does not track.
    pub is_tracked_only: bool,
    /// With `--since`: a git revision of the port's repository. The result then also says what has changed since.
    pub since: Option<String>,
}

pub fn run(workspace: &Workspace, request: ScoreRequest) -> Result<Scored> {
    let commit = request.since.map(|rev| workspace.commit(&rev)).transpose()?;
    let mut snapshot = match &request.trees {
        Some([upstream, port]) => workspace.load_trees(upstream, port)?,
        None => workspace.load()?,
    };
    if request.shows_text {
        snapshot.loader.keep_documents();
    }
    if request.is_tracked_only {
        workspace.forget_untracked(&mut snapshot)?;
    }
    // Save the config's gate settings, to restore them below. Otherwise `--since` would report `--floor` or `--allow`
    // as a change to the config.
    let as_stored = snapshot.config.gate.clone();
    let gate = &mut snapshot.config.gate;
    gate.floor = request.floor.or(gate.floor);
    gate.allow.extend(request.allow);
    let past = commit.as_ref().map(|commit| workspace.load_at(commit, &snapshot));
    let (mut audit, past) = match past {
        Some(Ok(Some(old))) => {
            let (audit, _) = Audit::remembering(&snapshot, request.detail, |_| ())?;
            let before = audit.after(&old);
            (audit, before.map(|before| Some((old, before))))
        }
        other => (Audit::with(&snapshot, request.detail)?, other.transpose().map(|_| None)),
    };
    let mut seen_rows = HashSet::default();
    let reopened = audit.findings.iter_mut().filter(|it| {
        let was = it.was.as_ref().filter(|was| it.kind == Kind::FileAdded || was.is_section());
        was.is_some_and(|was| seen_rows.insert(was.row))
    });
    for finding in reopened.take(MOST_LOOKED_UP) {
        if let (Some(was), Some(file)) = (&mut finding.was, snapshot.port.get(&finding.file)) {
            let section = was.is_section().then_some(finding.position.section);
            Arc::make_mut(was).diff =
                changes_since(was, (file, section), workspace, &snapshot.loader);
        }
    }
    snapshot.config.gate = as_stored;
    let since = commit.map(|commit| since(commit, past, (&snapshot, &audit)));
    Ok(Scored { snapshot, audit, since })
}

/// Compares the current files and findings (`now`) with those at an earlier commit (`past`).
///
/// A failure to audit the earlier commit is noted in the result, and does not stop the run. The edits made since that
/// commit may be the very ones that repair the workspace.
fn since(
    commit: String,
    past: Result<Option<(Snapshot, Audit)>>,
    now: (&Snapshot, &Audit),
) -> Since {
    match past {
        Ok(Some((old, audit))) => Since::between(commit, [(&old, &audit), now]),
        Ok(None) => Since::unknown(commit, "there was no workspace yet".to_owned(), now.1),
        Err(error) => {
            let cause = String::from_iter(error.problems().take(1).map(|it| it.to_string()));
            Since::unknown(commit, format!("the workspace could not be audited ({cause})"), now.1)
        }
    }
}

/// Returns a diff of the port's `file`, from the version that `row` was written for to the current version. If
/// `section` is given, the diff covers only that section.
///
/// Returns `None` if git does not have the earlier text, or if nothing has changed.
fn changes_since(
    row: &Reopened,
    (file, section): (&File, Option<Section>),
    workspace: &Workspace,
    loader: &Loader,
) -> Option<String> {
    let versions = workspace.earlier_versions(&row.file).ok()?;
    let mut versions = versions.iter().filter_map(|old| loader.load(old).ok());
    let [old, now] = if let Some(section) = section {
        let old = versions.find_map(|old| {
            let mut all = sections::texts(old.document()).into_values();
            let own = all.find(|it| row.port.starts_with(&sections::digest_of_port(it)))?;
            Some(by_sentence(&own))
        })?;
        [old, by_sentence(sections::texts(loader.load(file).ok()?.document()).get(&section)?)]
    } else {
        let old = versions.find(|old| row.port.split(' ').next() == Some(&row_digest::of(old)))?;
        let text = |file: &File| Some(with_line_feeds(&file.text().ok()??).into_owned());
        [text(&old)?, text(file)?]
    };
    Some(lines::unified(&old, &now)).filter(|diff| !diff.is_empty())
}

/// Puts each sentence on its own line, so that a line diff shows only the sentences that changed.
fn by_sentence(sentences: &[Sentence<'_>]) -> String {
    sentences.iter().map(|it| it.shown().into_owned() + "\n").collect()
}
