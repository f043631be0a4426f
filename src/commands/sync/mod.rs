//! `sync`: lists the changes in a new release of upstream and, with `--apply`, merges them into the port.

mod maps;
mod source;

pub use self::source::SyncRequest;
use super::init::preset;
use super::pin;
use super::saved_audits::{self, SavedAudits};
use crate::audit::ledger::refs;
use crate::audit::{Audit, Finding, Snapshot};
use crate::formats::config::{Config, edit};
use crate::formats::lock::{self, Pin};
use crate::formats::paths::{CONFIG, EVIDENCE, LOCK};
use crate::merge::{self, Merged, Release, RenameUsage, Skip, SyncInput, Upgrade, Write};
use crate::model::side::PORT;
use crate::model::{Edit, Error, Kind, Plan, Result, path};
use crate::report::{self, sync::answers::Closing};
use crate::store::{Fetched, Workspace};

/// The result of a sync.
pub struct Synced {
    pub upgrade: Upgrade,
    /// The edits to the port's files.
    pub writes: Vec<Write>,
    /// How many conflicts are open afterwards, including those from earlier syncs.
    pub open_conflicts: usize,
    /// The path at which the plan saves this sync's report, if it saves one.
    pub saved: Option<String>,
    /// If the new upstream is a plain folder: the files left out because git ignores or does not track them. Their
    /// names may be private, so the saved sync report omits them.
    pub private: Vec<String>,
}

/// Merges a new upstream release into the port. Reports whether each upstream change merges cleanly, is already in the
/// port, is skipped or is a conflict.
///
/// The plan is empty unless `request.applies` is set.
pub fn run(workspace: &Workspace, request: &SyncRequest<'_>) -> Result<(Synced, Plan)> {
    let mut snapshot = if request.applies { workspace.load_to_write() } else { workspace.load() }?;
    request.skip.iter().try_for_each(|(_, reason)| refs::check_reason(reason, &snapshot))?;
    let folder = &folder(&snapshot, request.name)?;
    let name = path::split(folder).1;
    let old_pin =
        if *folder == lock::folder(name) { snapshot.lock.0.get(name).cloned() } else { None };
    let fetched = source::fetch(workspace, request, (&snapshot, folder), old_pin.as_ref())?;
    let new_pin = next_pin(old_pin.as_ref(), &fetched)?;

    let mut next = snapshot.with_upstream(folder, &fetched.files);
    let old_config = snapshot.config.text.clone();
    snapshot.config = Config::parse(&preset::with_new_skills(&snapshot, &next)?)?;
    next.config = Config::parse(&maps::following_moves(&snapshot, &next, folder)?)?;
    if old_pin.is_some() {
        next.lock.0.insert(name.to_owned(), new_pin.clone());
    } else if request.applies {
        let remedy = "is not pinned, and --apply moves a pin; start with `pstack-parity pin SOURCE --name NAME`";
        return Err(Error::in_file(folder, remedy));
    }
    // Always check links, even if the config does not: a sync must never break one.
    let checks_links = std::mem::replace(&mut snapshot.config.lint.links, true);
    next.config.lint.links = true;
    let (before, mut usage) = RenameUsage::audit(&snapshot)?;
    if let Some(modified) = before.findings.iter().find(|f| f.kind == Kind::UpstreamModified) {
        let remedy = "differs from the lock; restore it with `pstack-parity pin`";
        return Err(Error::in_file(&modified.file, remedy));
    }

    let stored = workspace.conflicts(&before)?;
    let mut questions = Vec::new();
    let released = || merge::pair_release_files([&snapshot, &next], folder);
    for successor in merge::successors([&snapshot, &next], released, &mut usage)? {
        let (question, rule) = successor.question(&next.config, &stored.all);
        if request
            .skip
            .is_some_and(|(targets, _)| targets.iter().any(|it| it.id == Some(question.id)))
        {
            let remedy =
                "is a question about a rename, and cannot be skipped; answer it with `resolve`";
            return Err(Error::new(format_args!("{} {remedy}", question.id)));
        }
        next.config =
            Config::parse(&edit::appended(&next.config.text, &edit::table("rename", &rule))?)?;
        next.config.lint.links = true;
        // Upstream has replaced a term that the port renames, say `Task` with `Job`. During the merge, make the
        // existing rename match both terms.
        snapshot.config.rename[successor.rule].add_term(&successor.term);
        questions.push(question);
    }

    let sync = SyncInput {
        snapshot: &snapshot,
        audit: &before,
        usage: &usage,
        stored: &stored.all,
        next: &next,
        folder,
        commits: &fetched.commits,
        questions,
        skip: request.skip.map(|(targets, reason)| Skip::new(targets, reason, &fetched.commits)),
    };
    let Merged {
        changes,
        writes,
        mut plan,
        snapshot: next,
        audit: after,
        mut rows,
        retired,
        conflicts: mut open,
    } = sync.run()?;
    let mut lints = new_lints(&before, &after);
    lints.retain(|it| checks_links || it.kind != Kind::BrokenLink);
    // The sync report and the stored conflicts quote the port, and get committed. So refuse if they would quote a
    // private file, such as one that git does not track.
    let touched = changes.iter().filter(|it| it.is_pending()).filter_map(|it| it.port.as_ref());
    let quoted = touched.map(|it| &*it.path).chain(lints.iter().map(|it| &*it.file));
    before.check_private(&snapshot, quoted, "the record of this sync")?;

    let has_died = |rule: &usize| after.renames[*rule].is_dead && !before.renames[*rule].is_dead;
    let dead = Vec::from_iter((0..before.renames.len()).filter(has_died));

    open.retain(|it| dead.iter().all(|&rule| next.config.rename[rule].conflict() != Some(it.id)));

    let will_be_gone = |it: &Finding| match it.kind {
        Kind::BrokenLink => !checks_links,
        Kind::Stale => {
            dead.iter().any(|&rule| next.config.rename[rule].to_string() == it.texts()[PORT])
        }
        _ => false,
    };
    let gate = request.applies.then(|| saved_audits::gate(&next, &after, &rows, will_be_gone));
    let upgrade = Upgrade {
        exclusions: next.config.exclude.clone(),
        flags: request.flags(),
        gate: gate.transpose()?,
        name: name.to_owned(),
        origin: new_pin.public_origin().map(str::to_owned),
        from: Release::new(old_pin.as_ref(), &snapshot, folder)?,
        to: Release::new(Some(&new_pin), &next, folder)?,
        changes,
        commits: fetched.commits.clone(),
        submodules: fetched.submodules,
        lints,
        uncovered: merge::uncovered(&snapshot, &before, &writes)?,
        retired,
        retired_renames: dead.iter().map(|&rule| next.config.rename[rule].clone()).collect(),
    };
    let mut synced = Synced {
        upgrade,
        writes,
        open_conflicts: open.len(),
        saved: None,
        private: fetched.private,
    };
    let (Some(old_pin), true) = (old_pin, request.applies) else {
        return Ok((synced, Plan::default()));
    };
    rows.add_to(&mut plan, &next);
    plan.update(CONFIG, Some(&old_config), edit::without_renames(&next.config.text, &dead)?);
    workspace.vendor(name, &fetched.files, old_pin.files == new_pin.files, &mut plan)?;
    if old_pin != new_pin {
        plan.push(LOCK, Edit::Text(next.lock.to_toml()));
    }
    let Upgrade { changes, retired, retired_renames, .. } = &synced.upgrade;
    if !(changes.is_empty() && retired.is_empty() && retired_renames.is_empty()) {
        let path = synced.saved.insert(audit_path(workspace, &synced.upgrade));
        plan.push(&*path, Edit::Text(report::sync::audit(&synced.upgrade, true, usize::MAX)));
        let ids = foldhash::HashSet::from_iter(synced.upgrade.changes.iter().map(|it| it.id));
        open.iter_mut()
            .filter(|it| ids.contains(&it.id))
            .for_each(|it| it.audit = Some(path.clone()));
    }
    let audits = SavedAudits::of(&stored.all, workspace)?;
    let kept = foldhash::HashSet::from_iter(open.iter().map(|it| (it.id, &it.audit)));
    let closed = stored.all.iter().filter(|it| !kept.contains(&(it.id, &it.audit)));
    audits.replace(audits.with_closed(closed.map(|it| (it, Closing::LaterSync)), None), &mut plan);
    stored.replace(open, &mut plan);
    Ok((synced, plan))
}

/// Returns each pinned upstream's name and its default for `--to`. `only` limits the list to one upstream.
///
/// The default is `HEAD` for an upstream from git. Otherwise it is the folder that the upstream was copied from.
pub fn default_targets(
    workspace: &Workspace,
    only: Option<&str>,
) -> Result<Vec<(Option<String>, String)>> {
    let pins =
        workspace.lock()?.0.into_iter().filter(|(name, _)| only.is_none_or(|only| only == name));
    let target = |(name, pin): (String, Pin)| {
        let folder = || workspace.locate(&pin.origin).to_string_lossy().into_owned();
        (Some(name), if pin.commit.is_some() { "HEAD".to_owned() } else { folder() })
    };
    Some(Vec::from_iter(pins.map(target)))
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Error::new("no such upstream is pinned; give the new one with --to"))
}

fn next_pin(old: Option<&Pin>, fetched: &Fetched) -> Result<Pin> {
    let new = pin::describe(fetched)?;
    // If the new upstream is a plain folder with exactly the same files, keep the old lock entry: it records a commit,
    // and the new entry would not.
    let knows_more =
        |old: &&Pin| old.commit.is_some() && new.commit.is_none() && old.files == new.files;
    Ok(old.filter(knows_more).cloned().unwrap_or(new))
}

/// Returns the lint findings that fail the gate after a sync, and did not before.
fn new_lints(before: &Audit, after: &Audit) -> Vec<Finding> {
    let is_lint = |it: &&Finding| it.kind.is_explicable() && !it.kind.is_difference();
    after.opened_since(before).filter(is_lint).cloned().collect()
}

/// Returns the folder of the upstream called `name`. `name` may be left out if there is just one upstream.
///
/// # Errors
/// When no upstream has that name, or when there are several and `name` is left out.
fn folder(snapshot: &Snapshot, name: Option<&str>) -> Result<String> {
    let (names, mut folders): (Vec<_>, Vec<_>) = snapshot.upstream_folders().into_iter().unzip();
    match name.map_or((names.len() == 1).then_some(0), |name| {
        names.iter().position(|known| *known == name)
    }) {
        Some(index) => Ok(folders.swap_remove(index)),
        None => {
            Err(Error::new(format_args!("say which upstream with --name: {}", names.join(", "))))
        }
    }
}

/// Returns an unused path for this sync's report, such as `evidence/sync-kit-1.0-to-1.1.md`.
fn audit_path(workspace: &Workspace, sync: &Upgrade) -> String {
    let label = format!("sync {} {} to {}", sync.name, sync.from.label(), sync.to.label());
    let words = label
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .filter(|word| !word.is_empty());
    let stem = format!("{EVIDENCE}/{:.150}", words.collect::<Vec<_>>().join("-"));
    let numbered = (2..).map(|nth| format!("{stem}-{nth}.md"));
    std::iter::once(format!("{stem}.md"))
        .chain(numbered)
        .find(|path| !workspace.has(path))
        .unwrap_or_default()
}
