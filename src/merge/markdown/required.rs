//! Finds the markup that must accompany a piece of text when the user takes upstream's side. Code needs its fences, a
//! row needs its table's header, a tag needs its partner tags, and a link needs its definition.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::region::{self, Region, holding};
use super::segments::Segments;
use super::versions::Versions;
use crate::merge::reasons::Reasons;
use crate::text::{Role, Sentence};

/// Returns the regions that the port dropped, but that must come back because the inserted text needs them.
pub fn dropped_by_port(
    regions: &[Region],
    versions: &Versions<'_>,
    reasons: &Reasons<'_>,
) -> BTreeSet<usize> {
    let Versions { new, port, .. } = versions;
    let is_insertion = |it: &&Region| it.is_ready() && it.old.is_empty() && it.port.is_empty();
    let inserted = regions.iter().filter(is_insertion).flat_map(|it| it.new.clone());
    let inserted = HashSet::from_iter(inserted);
    let mut statements = new.statements();
    statements.retain(|tags| tags.iter().any(|it| inserted.contains(it)));

    let mut needed = Vec::from_iter(statements.iter().flatten().copied());
    needed.extend(inserted.iter().flat_map(|&at| required_markup(new, at)));
    let is_in_row = |at: &&usize| new.sentence(**at).is_some_and(|it| it.role() == Role::Row);
    needed.extend(inserted.iter().filter(is_in_row).flat_map(|&at| new.block(at)));
    needed.extend(missing_definitions(&inserted, versions));

    // An inserted tag, table or code block means nothing if it is empty. If it would be, insert its contents too.
    let branches = statements.iter().flat_map(|tags| tags.array_windows().map(|[a, b]| a + 1..*b));
    let contents = branches.chain(inserted.iter().filter_map(|&at| contents(new, at)));
    let stays_empty = |inside: &Range<usize>| {
        let inside = regions[holding(regions, |it| &it.new, inside)].iter();
        let mut with_text = inside.filter(|it| new.sentences(it.new.clone()).next().is_some());
        with_text.all(|it| it.in_port().is_empty() && !it.is_ready())
    };
    let is_waived =
        |at: usize| new.sentence(at).is_some_and(|it| reasons.of_waived(&it.shown()).is_some());
    needed.extend(contents.filter(stays_empty).flatten().filter(|&at| !is_waived(at)));

    let is_dropped = |it: &Region| {
        let has_own =
            !it.port_rewrite.is_empty() && port.delimited_block(it.port_rewrite.start).is_some();
        !it.is_ready() && it.port.is_empty() && !has_own
    };
    let needed = needed.into_iter().flat_map(|at| holding(regions, |it| &it.new, &(at..at + 1)));
    needed.filter(|&nth| is_dropped(&regions[nth])).collect()
}

/// If segment `at` is a table's header, a code block's opening fence or a callout's title, returns the segments below.
fn contents(all: &Segments<'_>, at: usize) -> Option<Range<usize>> {
    let end = match all.sentence(at)?.role() {
        Role::Header | Role::Label => all.outer_block(at).end,
        Role::Title => all.with_descendants(at).end,
        _ => return None,
    };
    Some(all.block(at).end..end)
}

/// Returns upstream's link definitions that the `inserted` segments use, unless the port defines the same label.
fn missing_definitions(
    inserted: &HashSet<usize>,
    Versions { new, port, .. }: &Versions<'_>,
) -> Vec<usize> {
    let mut missing =
        HashMap::from_iter(new.document.link_definitions().map(|it| (it.label, it.at)));
    for own in port.document.link_definitions() {
        missing.remove(&own.label);
    }
    let used = inserted.iter().filter_map(|&at| new.sentence(at)).flat_map(Sentence::labels);
    let definitions = used.filter_map(|label| Some(new.at_byte(*missing.get(&label)?)));
    definitions.filter(|&at| at < new.len()).flat_map(|at| new.block(at)).collect()
}

/// Returns the segments that segment `at` cannot do without: the fences around its code, or its table's header.
fn required_markup(all: &Segments<'_>, at: usize) -> Vec<usize> {
    let header = all
        .parent(all.block(at).start)
        .filter(|_| all.sentence(at).is_some_and(|it| it.role() == Role::Row));
    let is_content = |it: &usize| {
        all.sentence(*it).is_some_and(|it| !matches!(it.role(), Role::Label | Role::Header))
    };
    let delimited_block = all.delimited_block(header.unwrap_or(at)).unwrap_or_default();
    let ends = if header.is_some() || delimited_block.is_empty() {
        delimited_block.collect()
    } else {
        vec![delimited_block.start, delimited_block.end - 1]
    };
    ends.into_iter().filter(|it| !is_content(it)).collect()
}

/// Returns the regions that upstream removed, but that the port's own text still needs. For example, a row that the
/// port added needs its table's header. Code fences are left to `fences`.
pub fn removed_by_upstream(regions: &[Region], versions: &Versions<'_>) -> Vec<usize> {
    let owners = region::owners(regions, versions);
    let port = &versions.port;
    let own = (0..port.len()).filter(|&at| owners[at].is_none() && port.sentence(at).is_some());
    // A sentence in a table needs the rest of its row, and code inside a list item needs that item.
    let holder = |at: usize| match port.sentence(at) {
        Some(it) if it.role() == Role::Row => port.block(at),
        Some(it) if it.depth() > 0 && port.code(at).is_some() => {
            port.parent(at).map_or(0..0, |item| port.block(item))
        }
        _ => 0..0,
    };
    let markup =
        |at: usize| if port.code(at).is_some() { Vec::new() } else { required_markup(port, at) };
    let holders = HashSet::from_iter(own.clone().map(holder));
    let needed = own.flat_map(markup).chain(holders.into_iter().flatten());
    let is_removed =
        |&nth: &usize| regions[nth].new.is_empty() && regions[nth].move_partner.is_none();
    needed.filter_map(|at| owners[at]).filter(is_removed).collect()
}
