//! Matches `section` rows, which give one reason to all findings under a heading, to their findings. When a section has
//! changed, only the findings that have changed need another review.

use foldhash::{HashMap, HashSet};

use super::file_binding::{BindContext, BoundRows};
use crate::align::sequence;
use crate::audit::compare::sections::{SectionState, marks, without_marks};
use crate::audit::compare::without_count;
use crate::audit::findings::finding::{Finding, Fit, SectionRow};
use crate::formats::decisions::{Place, Scope};
use crate::model::Result;
use crate::model::side::{PORT, UPSTREAM};

/// A `section` row stores a short hash of each finding. If the row's name and digests match no section, the row is
/// matched to a section by these hashes. At least this many hashes must match, since fewer could match by chance.
const FEWEST_MARKS: usize = 3;

/// A row that covers a whole section: its index, its upstream and port digests, and the section's name.
struct StoredSection<'a> {
    row: usize,
    cells: [String; 2],
    name: Option<&'a Place>,
}

/// Matches the `section` rows of one file to its findings. `own` lists all rows of the file. A finding that already has
/// a row keeps it. Returns the `section` row of each finding, even where another row gives the reason.
pub fn bind_rows(
    findings: &[Finding],
    own: &[usize],
    bound_rows: &mut [BoundRows],
    context: BindContext<'_>,
) -> Result<Vec<Option<SectionRow>>> {
    let stored = own.iter().filter_map(|&row| {
        let Scope::Section { upstream, port, name } = &context.rows()[row].scope else {
            return None;
        };
        let cells = [upstream, port].map(|cell| cell.trim().to_ascii_lowercase());
        Some(StoredSection { row, cells, name: name.as_ref() })
    });
    let stored = Vec::from_iter(stored);
    if stored.is_empty() {
        return Ok(Vec::new());
    }
    let states = context.sections(findings)?;
    let mut rows = vec![None; findings.len()];
    for (stored, state) in matched(&stored, &states) {
        let members = || state.sides.iter().flatten().copied();
        let fit = fit(stored, state);
        let mut reopened =
            if fit.is_some() { HashSet::default() } else { changed(stored, state, findings) };
        if fit.is_none() && !reopened.iter().any(|&nth| bound_rows[nth].rows.is_empty()) {
            reopened.extend(members());
        }
        for nth in members() {
            rows[nth] = Some(SectionRow { row: stored.row, is_current: fit == Some(Fit::Exact) });
            if bound_rows[nth].rows.is_empty() {
                let fit = if reopened.contains(&nth) { None } else { fit.or(Some(Fit::Exact)) };
                bound_rows[nth] = BoundRows { rows: vec![stored.row], fit };
            }
        }
    }
    Ok(rows)
}

/// A function that returns the indices of the sections which a `section` row may have been written for.
type Search<'a> = &'a dyn Fn(&StoredSection<'_>) -> Vec<usize>;

/// Finds the current section for each `section` row. Looks first for the same digests, and then for the same name. As a
/// last resort, takes a section that still has at least half of the row's findings, judged by their short hashes.
fn matched<'s, 'a>(
    stored: &'s [StoredSection<'a>],
    states: &'s [SectionState],
) -> Vec<(&'s StoredSection<'a>, &'s SectionState)> {
    let mut by_cells = HashMap::<_, Vec<_>>::default();
    let mut by_name = HashMap::default();
    let mut by_mark = HashMap::<_, Vec<_>>::default();
    for (nth, state) in states.iter().enumerate() {
        by_cells.entry(&state.cells).or_default().push(nth);
        by_name.insert(&state.name, nth);
        marks_of(&state.cells).into_iter().for_each(|it| by_mark.entry(it).or_default().push(nth));
    }
    let with_most_marks = |row: &StoredSection<'_>| {
        let own = marks_of(&row.cells);
        let mut votes = HashMap::<_, usize>::default();
        own.iter()
            .filter_map(|it| by_mark.get(it))
            .flatten()
            .for_each(|&nth| *votes.entry(nth).or_default() += 1);
        let (votes, nth) = votes.into_iter().map(|(nth, votes)| (votes, nth)).max()?;
        (votes >= FEWEST_MARKS && 2 * votes >= own.len().max(marks_of(&states[nth].cells).len()))
            .then_some(nth)
    };
    let named = |row: &StoredSection<'_>| by_name.get(row.name?).copied();
    let searches: [Search<'_>; 4] = [
        &|row| Vec::from_iter(named(row).filter(|&nth| states[nth].cells == row.cells)),
        &|row| by_cells.get(&row.cells).cloned().unwrap_or_default(),
        &|row| Vec::from_iter(named(row)),
        &|row| Vec::from_iter(with_most_marks(row)),
    ];
    let mut is_free = vec![true; states.len()];
    let mut left = Vec::from_iter(stored);
    let mut matched = Vec::new();
    for search in searches {
        left.retain(|&row| {
            let Some(nth) = search(row).into_iter().find(|&nth| is_free[nth]) else { return true };
            is_free[nth] = false;
            matched.push((row, &states[nth]));
            false
        });
    }
    matched
}

fn marks_of(cells: &[String; 2]) -> HashSet<&[u8]> {
    cells.iter().flat_map(|cell| marks(cell)).collect()
}

/// Returns how closely a `section` row matches the section as it is. `None` if the section's text or name has changed.
fn fit(stored: &StoredSection<'_>, state: &SectionState) -> Option<Fit> {
    let name =
        stored.name.filter(|it| without_count(it.as_str()) == without_count(state.name.as_str()));
    let cell = |side: usize| match &stored.cells[side] {
        cell if cell.is_empty() => Some(Fit::Incomplete),
        cell => (without_marks(cell) == without_marks(&state.cells[side])).then_some(Fit::Exact),
    };
    let named = match stored.name {
        None => Fit::Incomplete,
        Some(_) if *name? == state.name => Fit::Exact,
        Some(_) => Fit::Outdated,
    };
    Some(named.max(cell(UPSTREAM)?).max(cell(PORT)?))
}

/// Returns the indices of the findings to review again after a section has changed. These are:
///
/// - each new finding;
/// - a neighbour of each finding that is gone;
/// - if any of the above is in a rewritten block, the findings on the other side of that block (upstream's or the
///   port's).
fn changed(
    stored: &StoredSection<'_>,
    state: &SectionState,
    findings: &[Finding],
) -> HashSet<usize> {
    let mut changed = HashSet::default();
    for (side, members) in state.sides.iter().enumerate() {
        let [then, now] = [&stored.cells[side], &state.cells[side]].map(|cell| marks(cell));
        let lengths = (then.clone().count(), members.len());
        for (_, new) in sequence::between(&sequence::common(then, now), lengths) {
            let beside = members.get(new.start.saturating_sub(1)).filter(|_| new.is_empty());
            changed.extend(members[new].iter().chain(beside));
        }
    }
    // If the digests are equal, only the section's name has changed, perhaps because it has a new parent heading. The
    // user then needs to review only the first finding.
    if stored.cells == state.cells {
        let [upstream, port] = &state.sides;
        changed.extend(port.first().or(upstream.first()));
    }
    let other_side =
        |nth: usize| Some((findings[nth].position.counterpart?, findings[nth].port.is_none()));
    let blocks: HashSet<_> = changed
        .iter()
        .filter_map(|&nth| other_side(nth))
        .map(|(block, is_upstream)| (block, !is_upstream))
        .collect();
    changed.extend(
        state
            .sides
            .iter()
            .flatten()
            .filter(|&&nth| other_side(nth).is_some_and(|it| blocks.contains(&it))),
    );
    changed
}
