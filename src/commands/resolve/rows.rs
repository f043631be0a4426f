//! The reasons for what an answer leaves different.

use foldhash::{HashMap, HashSet};

use super::waiting::Waiting;
use crate::audit::Target;
use crate::audit::{Audit, EditedRows, Finding, RowEdits, Section, Selection, Snapshot};
use crate::commands::accept::waivers;
use crate::formats::decisions::{Reason, Scope, is_placeholder};
use crate::merge::{Answer, Warning};
use crate::model::{Error, Id, Kind, Result, Status};

/// What `resolve` is asked to do.
pub struct ResolveRequest<'a> {
    /// With none, every open conflict.
    pub targets: &'a [Target],
    pub answer: Answer,
    /// Why the port still differs, if it does. By default, for the reason that it had.
    pub reason: Option<&'a Reason>,
    /// Whether to make the targets the port's own, so that no later sync asks about them.
    pub always: bool,
    /// Whether to give each of their sections one row.
    pub whole_section: bool,
}

/// The placeholder reason of the port's own text, once an answer has moved it under another heading.
const TO_RENEW: &str = "TODO";

/// The findings that an answer to the conflicts in `settled` must give a reason to.
fn left_by<'a>(
    open: &Waiting,
    after: &'a Audit,
    is_settled: impl Fn(&&Finding) -> bool + Copy,
    answer: &Answer,
) -> Vec<&'a Finding> {
    let new =
        after.opened_since(&open.audit).filter(|it| it.kind.is_difference() && !is_settled(it));
    let mut left = Vec::from_iter(after.findings.iter().filter(is_settled).chain(new));
    let known: HashSet<_> = left.iter().map(|it| it.id).collect();
    let blocks: HashSet<_> = left.iter().map(|it| (&it.file, it.position.counterpart)).collect();
    let lines: HashSet<_> = left.iter().map(|it| (&it.file, it.line)).collect();
    let belongs = |it: &&Finding| match it.kind {
        // The port's side may have a link that upstream no longer excuses by having it too.
        Kind::BrokenLink => {
            *answer == Answer::Port && open.checks_links && lines.contains(&(&it.file, it.line))
        }
        // A rewritten block that was edited by hand is part of the answer.
        _ => {
            it.position.counterpart.is_some()
                && blocks.contains(&(&it.file, it.position.counterpart))
        }
    };
    let others = after.findings.iter().filter(|it| it.is_open() && !it.is_in_conflict());
    left.extend(others.filter(belongs).filter(|it| !known.contains(&it.id)));
    left
}

/// The sections with no row that are rewritten, and in which nothing is open but what is `left`.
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

/// The decisions file once the conflicts in `settled` have their answer.
pub fn rows(
    open: &Waiting,
    (next, after): (&Snapshot, &Audit),
    settled: &HashSet<Id>,
    request: &ResolveRequest<'_>,
    warnings: &[Warning],
) -> Result<EditedRows> {
    let before = &open.audit;
    let mut edits = RowEdits::new(next, after);
    let is_settled =
        |finding: &&Finding| finding.conflicts.iter().copied().any(|id| settled.contains(&id));
    let with_reasons = before.findings.iter().rev().filter(is_settled);
    let old_reasons: HashMap<_, _> =
        with_reasons.filter_map(|it| Some((&*it.file, it.old_reason()?))).collect();
    // A file that an answer has renamed or brought in has none.
    let old_reason = |finding: &Finding| {
        let only =
            old_reasons.values().next().filter(|_| old_reasons.len() == 1 && settled.len() == 1);
        old_reasons.get(&*finding.file).or(only).cloned()
    };
    let still_open = open.conflicts.iter().filter(|it| !settled.contains(&it.id));
    let open_ids: HashSet<_> = still_open.clone().map(|it| it.id).collect();
    let left = left_by(open, after, is_settled, &request.answer);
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
    // The reason for text that now stands elsewhere may no longer hold, so a person must renew it.
    let displaced: HashSet<_> = warnings.iter().map(|it| (&*it.file, it.line)).collect();
    let needs_a_look = |it: &Finding| {
        request.reason.is_none()
            && it.kind == Kind::Added
            && displaced.contains(&(&*it.file, it.line))
    };
    for finding in
        left.into_iter().filter(|it| !request.always && (is_settled(it) || !needs_a_look(it)))
    {
        let mut waiting =
            Vec::from_iter(finding.conflicts.iter().copied().filter(|id| open_ids.contains(id)));
        let given = request.reason.cloned();
        let own = finding.old_reason();
        // A row nearby that the answer has disturbed keeps its reason.
        let reason = if is_settled(&finding) { given.or(own) } else { own.or(given) };
        let reason = reason.or_else(|| old_reason(finding));
        // Upstream's text needs no reason. What is left beside it is for another conflict, or is
        // there for the port's own text.
        if reason.is_none() && waiting.is_empty() && request.answer == Answer::Upstream {
            let in_file = still_open.clone().filter(|it| *it.file == *finding.file);
            waiting.extend(in_file.min_by_key(|it| it.line.abs_diff(finding.line)).map(|it| it.id));
        }
        let reason = match reason {
            reason if !waiting.is_empty() => {
                Reason::of_conflicts(&waiting).keeping(&reason.unwrap_or_default())
            }
            Some(reason) if needs_a_look(finding) => Reason::new(TO_RENEW, None).keeping(&reason),
            Some(reason) => reason,
            None if request.answer == Answer::Upstream => {
                reason_beside(finding, after).unwrap_or_default()
            }
            None => return Err(no_reason(finding)),
        };
        // A new section of a file that goes by sections gets such a row too.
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
        after.findings.iter().filter(|it| it.status == Status::Explained && needs_a_look(it))
    {
        edits.explain(finding, &Reason::new(TO_RENEW, None));
    }
    let retired = edits.follow(before, |finding, _| !needs_a_look(finding)).into_iter().cloned();
    let retired = Vec::from_iter(retired.chain(edits.rows_of_closed_conflicts()));
    Ok(edits.finish()?.retiring(&Vec::from_iter(&retired), "`resolve`"))
}

/// A fence or a header that stays for the port's own lines has the reason of the first of them.
/// A sentence that comes into a quote of the port's has the reason of the one before.
fn reason_beside(finding: &Finding, audit: &Audit) -> Option<Reason> {
    let own = &finding.port.as_ref()?.sentences;
    let is_beside = |it: &&Finding| {
        let other = it.port.as_ref().filter(|_| it.file == finding.file && it.kind == finding.kind);
        other.is_some_and(|other| match finding.kind {
            Kind::Altered => {
                other.sentences.end == own.start && it.position.block == finding.position.block
            }
            _ => finding.is_frame() && other.sentences.start == own.end,
        })
    };
    let from = audit.findings.partition_point(|it| it.file < finding.file);
    let beside =
        audit.findings[from..].iter().take_while(|it| it.file == finding.file).find(is_beside)?;
    beside
        .old_reason()
        .or_else(|| Some(Reason { text: beside.reason.clone()?, refs: beside.refs.clone() }))
}
