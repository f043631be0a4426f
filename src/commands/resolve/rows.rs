//! Updates the decisions file after `resolve`: gives reasons to the differences that remain.

use foldhash::{HashMap, HashSet};

use super::session::ResolveSession;
use crate::audit::Target;
use crate::audit::{Audit, EditedRows, Finding, RowEdits, Section, Selection, Snapshot};
use crate::commands::accept::waivers;
use crate::formats::decisions::{Reason, Scope, is_placeholder};
use crate::merge::{Answer, Warning};
use crate::model::{Error, Id, Kind, Result, Status};

/// What `resolve` is asked to do.
pub struct ResolveRequest<'a> {
    /// The ids or paths of the conflicts to resolve. If empty, every open conflict is resolved.
    pub targets: &'a [Target],
    pub answer: Answer,
    /// Why the port still differs from upstream, if it does. If `None`, the reason from before the sync is kept.
    pub reason: Option<&'a Reason>,
    /// Whether to add a waiver for the given paths, so that later syncs keep the port's version without asking.
    pub always: bool,
    /// Whether to write one row for the whole section of each conflict.
    pub whole_section: bool,
}

/// The placeholder reason for the port's own text, when resolving a conflict has moved that text under another heading.
/// The old reason may be untrue under the new heading, so the gate fails until a person confirms or replaces it.
const TO_RENEW: &str = "TODO";

/// Returns the findings that need a reason after resolving. `after` is the audit of the resolved port.
///
/// These are the findings of the resolved conflicts (`is_settled`) and any new differences. Related findings in the
/// same rewritten block or on the same line are included too.
fn findings_needing_reason<'a>(
    session: &ResolveSession,
    after: &'a Audit,
    is_settled: impl Fn(&&Finding) -> bool + Copy,
    answer: &Answer,
) -> Vec<&'a Finding> {
    let new = after.opened_since(&session.audit);
    let new = new.filter(|it| it.kind.is_difference() && !is_settled(it));
    let mut left = Vec::from_iter(after.findings.iter().filter(is_settled).chain(new));
    let known: HashSet<_> = left.iter().map(|it| it.id).collect();
    let blocks: HashSet<_> = left.iter().map(|it| (&it.file, it.position.counterpart)).collect();
    let lines: HashSet<_> = left.iter().map(|it| (&it.file, it.line)).collect();
    let belongs = |it: &&Finding| match it.kind {
        // A broken link in the port passes the gate as long as upstream has the same broken link. If upstream has fixed
        // or removed its link and the user keeps the port's text, the port's link needs a reason.
        Kind::BrokenLink => {
            *answer == Answer::Port && session.checks_links && lines.contains(&(&it.file, it.line))
        }
        // The user may have resolved the conflict by editing a rewritten block by hand. So the other findings in that
        // block need a reason too.
        _ => {
            it.position.counterpart.is_some()
                && blocks.contains(&(&it.file, it.position.counterpart))
        }
    };
    let others = after.findings.iter().filter(|it| it.is_open() && !it.is_in_conflict());
    left.extend(others.filter(belongs).filter(|it| !known.contains(&it.id)));
    // The user may have typed text outside the conflicts without explaining it. `--take upstream` must not give that
    // text a reason. Resolving may move the text so that its finding looks new, so recognize it by its file and its
    // words.
    let unexplained =
        session.audit.findings.iter().filter(|it| it.is_open() && !it.is_in_conflict());
    let typed: HashSet<_> =
        unexplained.filter(|_| *answer == Answer::Upstream).filter_map(port_text).collect();
    let is_typed = |it: &Finding| port_text(it).is_some_and(|text| typed.contains(&text));
    left.retain(|it| !is_typed(it));
    left
}

fn port_text(finding: &Finding) -> Option<(&str, &str)> {
    finding.port.as_ref().map(|it| (&*it.path, &*it.text))
}

/// Returns the mostly rewritten sections that could each get a single row.
///
/// A section qualifies if no row covers the whole section yet, and all its unexplained findings are in `left`, the
/// findings that are about to get a reason.
fn new_sections<'a>(left: &[&Finding], after: &'a Audit) -> HashSet<(&'a str, Section)> {
    let left: HashSet<_> = left.iter().map(|it| it.id).collect();
    let mut sections = after.rewritten_sections();
    for finding in after.findings.iter().filter(|it| it.kind.has_place()) {
        if finding.section_row.is_some() || finding.is_open() && !left.contains(&finding.id) {
            sections.remove(&finding.section());
        }
    }
    sections
}

/// Returns the edits to the decisions file after the conflicts in `settled` are resolved. The differences that remain
/// get reasons, and rows that are no longer needed are removed.
pub fn rows(
    session: &ResolveSession,
    (next, after): (&Snapshot, &Audit),
    settled: &HashSet<Id>,
    request: &ResolveRequest<'_>,
    warnings: &[Warning],
) -> Result<EditedRows> {
    let before = &session.audit;
    let mut edits = RowEdits::new(next, after);
    let is_settled =
        |finding: &&Finding| finding.conflicts.iter().copied().any(|id| settled.contains(&id));
    let with_reasons = before.findings.iter().rev().filter(is_settled);
    let old_reasons: HashMap<_, _> =
        with_reasons.filter_map(|it| Some((&*it.file, it.old_reason()?))).collect();
    // Old reasons are looked up by path, which fails for a file that the answer renamed or added. If only one conflict
    // is being resolved, fall back on that conflict's old reason.
    let old_reason = |finding: &Finding| {
        let only =
            old_reasons.values().next().filter(|_| old_reasons.len() == 1 && settled.len() == 1);
        old_reasons.get(&*finding.file).or(only).cloned()
    };
    let still_open = session.conflicts.iter().filter(|it| !settled.contains(&it.id));
    let open_ids: HashSet<_> = still_open.clone().map(|it| it.id).collect();
    let left = findings_needing_reason(session, after, is_settled, &request.answer);
    let no_reason = |finding: &Finding| {
        Error::in_file(&finding.file, "would still differ from upstream; say why with --reason")
    };
    if let (true, Some(first)) = (request.always, left.first()) {
        let reason = request.reason.cloned().or_else(|| left.iter().find_map(|it| old_reason(it)));
        let reason = &reason.ok_or_else(|| no_reason(first))?;
        let selection = Selection { targets: request.targets.to_vec(), ..Selection::default() };
        waivers::add(&mut edits, &left, reason, &selection, (&next.config.map, after))?;
    }
    let sections =
        next.decisions.rows().iter().filter(|it| matches!(it.scope, Scope::Section { .. }));
    let by_section: HashSet<_> = sections.map(|it| (&*it.file, &*it.reason.text)).collect();
    let new_sections =
        if by_section.is_empty() { HashSet::default() } else { new_sections(&left, after) };
    // Resolving may have moved the port's own text under another heading, where its reason may be untrue. A person must
    // then confirm the reason, unless `--reason` gave a new one.
    let displaced: HashSet<_> = warnings.iter().map(|it| (&*it.file, it.line)).collect();
    // A file that is not Markdown has a single finding for all of its lines.
    let files: HashSet<_> = warnings.iter().map(|it| &*it.file).collect();
    let needs_renewal = |it: &Finding| match it.kind {
        _ if request.reason.is_some() => false,
        Kind::Added | Kind::Reworded | Kind::Altered => displaced.contains(&(&*it.file, it.line)),
        Kind::FileChanged => files.contains(&*it.file),
        _ => false,
    };
    for finding in
        left.into_iter().filter(|it| !request.always && (is_settled(it) || !needs_renewal(it)))
    {
        let mut waiting =
            Vec::from_iter(finding.conflicts.iter().copied().filter(|id| open_ids.contains(id)));
        let given = request.reason.cloned();
        let own = finding.old_reason();
        // For a finding of a resolved conflict, use `--reason` if it was given. For any other finding, keep the old
        // reason if it has one.
        let reason = if is_settled(&finding) { given.or(own) } else { own.or(given) };
        let reason = reason.or_else(|| old_reason(finding));
        // Taking upstream's text should leave no difference, so this finding probably belongs to another conflict.
        // Attach the finding to the nearest open conflict in the file. Failing that, the code below tries a
        // neighbouring finding's reason.
        if reason.is_none() && waiting.is_empty() && request.answer == Answer::Upstream {
            let in_file = still_open.clone().filter(|it| *it.file == *finding.file);
            waiting.extend(in_file.min_by_key(|it| it.line.abs_diff(finding.line)).map(|it| it.id));
        }
        let reason = match reason {
            reason if !waiting.is_empty() => {
                Reason::of_conflicts(&waiting).with_earlier(&reason.unwrap_or_default())
            }
            Some(reason) if needs_renewal(finding) => {
                Reason::new(TO_RENEW, None).with_earlier(&reason)
            }
            Some(reason) => reason,
            None if request.answer == Answer::Upstream => {
                neighbour_reason(finding, after).unwrap_or_default()
            }
            None => return Err(no_reason(finding)),
        };
        // If other sections of this file each have one row with this same reason, follow that style: a newly rewritten
        // section gets one row too, instead of a row for each finding.
        let is_new_section = new_sections.contains(&finding.section())
            && by_section.contains(&(&*finding.file, &*reason.text));
        if (request.whole_section || is_new_section)
            && finding.kind.has_place()
            && !is_placeholder(&reason.text)
        {
            edits.explain_section(finding, &reason);
        } else {
            edits.explain(finding, &reason);
        }
    }
    for finding in
        after.findings.iter().filter(|it| it.status == Status::Explained && needs_renewal(it))
    {
        edits.explain(finding, &Reason::new(TO_RENEW, None));
    }
    let retired = edits.follow(before, |finding, _| !needs_renewal(finding)).into_iter().cloned();
    let retired = Vec::from_iter(retired.chain(edits.retire_closed_conflicts()));
    Ok(edits.finish()?.with_retired_reasons(&Vec::from_iter(&retired), "`resolve`"))
}

/// Borrows a reason from a neighbouring finding. There are two cases:
///
/// - The finding is a code block's language or a table's header. It stayed only because the port added lines under
///   it, so it takes the reason of the first such line.
/// - The finding is a sentence that the merge put into the port's own block quote. It takes the reason of the
///   sentence before it.
fn neighbour_reason(finding: &Finding, audit: &Audit) -> Option<Reason> {
    let own = &finding.port.as_ref()?.sentences;
    let is_beside = |it: &&Finding| {
        let other = it.port.as_ref().filter(|_| it.file == finding.file && it.kind == finding.kind);
        other.is_some_and(|other| match finding.kind {
            Kind::Altered => {
                other.sentences.end == own.start && it.position.block == finding.position.block
            }
            _ => finding.is_added_label_or_row() && other.sentences.start == own.end,
        })
    };
    let from = audit.findings.partition_point(|it| it.file < finding.file);
    let beside =
        audit.findings[from..].iter().take_while(|it| it.file == finding.file).find(is_beside)?;
    beside
        .old_reason()
        .or_else(|| Some(Reason { text: beside.reason.clone()?, refs: beside.refs.clone() }))
}
