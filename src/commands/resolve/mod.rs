//! `resolve`: settles the conflicts that a sync has stored.

mod rows;
mod session;

use std::collections::BTreeMap;

use foldhash::HashSet;

pub use self::rows::ResolveRequest;
use self::rows::rows;
pub use self::session::ResolveSession;
use self::session::target_matches;
use super::saved_audits;
use crate::audit::ledger::refs;
use crate::audit::{Audit, Snapshot};
use crate::formats::config::Config;
use crate::formats::paths::CONFIG;
use crate::merge::{
    self, Answer, Answered, Context, MisledLink, Resolver, Warning, Write, check_free,
};
use crate::model::side::PORT;
use crate::model::{Error, Kind, Plan, Result};
use crate::report::sync::answers::Closing;

/// A summary of the edits that `resolve` plans.
pub struct Resolved {
    pub settled: usize,
    /// How many upstream files the plan copies into the port, which had dropped them.
    pub brought: usize,
    pub open: usize,
    /// Problems that the chosen resolution causes, such as a broken link. `resolve` warns of them, but goes ahead.
    pub warnings: Vec<Warning>,
}

/// Plans the edits that resolve the conflicts named in `request`, for example by taking upstream's text.
///
/// # Errors
/// When an id or path in `request` matches nothing, the port's text of a conflict is no longer in its file, or a
/// remaining difference has no reason.
pub fn run(session: &ResolveSession, request: &ResolveRequest<'_>) -> Result<(Resolved, Plan)> {
    let ResolveSession { snapshot, audit: before, .. } = session;
    request.reason.iter().try_for_each(|reason| refs::check_reason(reason, snapshot))?;
    let chosen = session.named(request.targets);
    let mut brought = BTreeMap::new();
    for target in request
        .targets
        .iter()
        .filter(|it| !session.conflicts.iter().any(|conflict| target_matches(it, conflict)))
    {
        match session.dropped(target) {
            files if !files.is_empty() && request.answer == Answer::Upstream => {
                brought.extend(files.into_iter().map(|(file, path)| (path, file)));
            }
            _ => {
                return Err(Error::new(format_args!(
                    "`{target}` names no open conflict; `pstack-parity resolve` lists them"
                )));
            }
        }
    }
    if matches!(request.answer, Answer::Text(_)) && chosen.len() != 1 {
        return Err(Error::new("--text is for one conflict; give its id"));
    }

    let context = Context::new(snapshot, before, &session.usage);
    let Answered { mut writes, mut warnings } =
        session.resolver().answer(&session.conflicts, chosen.clone(), &request.answer, &context)?;
    brought.retain(|path, _| writes.iter().all(|write| write.new_path() != Some(path)));
    for (path, file) in &brought {
        check_free(path, snapshot)?;
        writes.push(Write::blob(None, path, context.content_for_new_file(file, path)?));
    }
    if let Some(path) = merge::duplicate_target_path(&writes) {
        return Err(Error::in_file(path, "two upstream files would go here; settle one at a time"));
    }
    let mut next = snapshot.clone();
    merge::write_into(&mut next, &writes);
    for conflict in &chosen {
        let answered =
            merge::successor::answered(&next, conflict, &request.answer, request.reason)?;
        let Some((config, retyped)) = answered else { continue };
        merge::write_into(&mut next, &retyped);
        next.config = Config { lint: next.config.lint, ..config };
        writes = merge::combine_writes(writes, retyped)?;
    }
    let mut plan = merge::write_into(&mut snapshot.clone(), &writes);
    plan.update(CONFIG, Some(&snapshot.config.text), next.config.text.clone());
    let after = before.after(&next)?;
    warnings.extend(reference_warnings(session, &writes, (&next, &after))?);

    let settled: HashSet<_> = chosen.iter().map(|conflict| conflict.id).collect();
    let mut rows = rows(session, (&next, &after), &settled, request, &warnings)?;
    let others = session.conflicts.iter().filter(|it| !settled.contains(&it.id));
    let mut left = rows.still_open(others.clone().map(|it| it.stored.clone()));
    if next.config.text != snapshot.config.text {
        // Resolving changed a rename in the config, which may have changed the port's text in the conflicts that stay
        // open. Store their new text, so that the change is not later mistaken for an edit by hand.
        let resolver = Resolver { snapshot: &next, usage: &session.usage };
        let unedited = others.filter(|it| !it.was_edited()).map(|it| &it.stored);
        for now in resolver.open(unedited.collect())? {
            left.iter_mut()
                .filter(|it| it.id == now.id)
                .for_each(|it| it.port.clone_from(&now.port));
        }
    }
    let resolved =
        Resolved { settled: chosen.len(), brought: brought.len(), open: left.len(), warnings };
    let gate = saved_audits::gate(&next, &after, &rows, |it| {
        it.kind == Kind::BrokenLink && !session.checks_links
    })?;
    let left_ids: HashSet<_> = left.iter().map(|conflict| conflict.id).collect();
    let closed = session.stored.all.iter().filter(|it| !left_ids.contains(&it.id)).map(|it| {
        let answer = Closing::Answer(&request.answer, request.reason);
        (it, if settled.contains(&it.id) { answer } else { Closing::ByEditOrAccept })
    });
    session.audits.replace(session.audits.with_closed(closed, Some(gate)), &mut plan);
    rows.add_to(&mut plan, &next);
    session.stored.replace(left, &mut plan);
    Ok((resolved, plan))
}

/// Returns a warning for each link or mention of a file that `writes` break, and for each link that `writes` redirect
/// to another heading. `next` is the workspace with `writes` applied, and `after` is its audit.
fn reference_warnings(
    session: &ResolveSession,
    writes: &[Write],
    (next, after): (&Snapshot, &Audit),
) -> Result<Vec<Warning>> {
    let warning = |file: &str, line, subject: &str, effect| Warning {
        file: file.to_owned(),
        line,
        subject: subject.to_owned(),
        effect,
    };
    let broken = after.opened_since(&session.audit).filter(|it| it.kind == Kind::BrokenLink);
    let mut warnings = Vec::from_iter(
        broken.map(|it| warning(&it.file, it.line, it.texts()[PORT], "leads nowhere")),
    );
    let known = HashSet::from_iter(warnings.iter().map(|it| (it.file.clone(), it.line)));
    let lost = merge::lost_files(writes, &session.snapshot.port, (next, after))?;
    let lost = lost.iter().filter(|it| !known.contains(&(it.file.to_string(), it.line)));
    warnings.extend(lost.map(|it| warning(&it.file, it.line, &it.name, "leads nowhere")));
    for MisledLink { link, .. } in merge::misled_links(writes, next, after)? {
        let anchor = format!("#{}", link.anchor);
        warnings.push(warning(&link.file, link.line, &anchor, "now leads to another heading"));
    }
    Ok(warnings)
}
