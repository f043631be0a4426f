//! Puts the pieces of the merged file in order: the port's segments, without those that upstream removed, and with
//! those that upstream added.

use std::ops::Range;

use super::region::{self, Region};
use super::segments::Segments;
use super::versions::Versions;
use crate::merge::change::State;
use crate::model::three_way::pick;
use crate::text::{Role, Sentence};

/// A piece of text in the merged file, with the segments that it corresponds to in the old upstream, the new upstream
/// and the port.
///
/// A range is left empty if the part must not take its spacing and list markers from that version.
#[derive(Clone)]
pub struct Part<'a> {
    pub text: &'a str,
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub port: Range<usize>,
    pub region: Option<usize>,
    /// Whether the part must start a block of its own, below a blank line.
    pub is_set_apart: bool,
}

impl<'a> Part<'a> {
    /// Returns a part that corresponds to no segment of any version.
    pub fn of_text(text: &'a str, region: Option<usize>) -> Self {
        Self { text, old: 0..0, new: 0..0, port: 0..0, region, is_set_apart: false }
    }

    /// Returns the part for the port's segment `at`, which upstream does not have.
    pub fn of_port(at: usize, port: &Segments<'a>) -> Self {
        Self { port: at..at + 1, ..Self::of_text(port.source_text(at..at + 1), None) }
    }

    /// Whether this is a closing fence that the merge itself wrote. Only such a part has no segments in any version.
    pub fn is_supplied_fence(&self) -> bool {
        self.old.is_empty() && self.new.is_empty() && self.port.is_empty()
    }

    /// Returns what `property` gives for this part after the merge: upstream's value if upstream changed it, and
    /// otherwise the port's. `property` gets a version of the file, and the part's first segment in it.
    pub fn merged<T: PartialEq>(
        &self,
        Versions { old, new, port, .. }: &Versions<'_>,
        property: fn(&Segments<'_>, usize) -> T,
    ) -> Option<T> {
        let sides = [(old, &self.old), (new, &self.new), (port, &self.port)];
        pick(sides.map(|(all, run)| Some(property(all, run.clone().next()?))))
    }
}

/// Returns the pieces of text that make up the merged file, in order, without the spacing between them.
pub fn parts<'a>(regions: &'a [Region], versions: &'a Versions<'_>) -> Vec<Part<'a>> {
    let port = &versions.port;
    let owners = region::owners(regions, versions);
    let own = |at: usize| Part::of_port(at, port);
    // When upstream moves a paragraph or a code block, text that the port added inside it moves too. So does text that
    // the port added under a moved parent, such as a heading or a list item.
    let moves = |it: &Region| it.is_ready() && it.move_partner.is_some() && !it.port.is_empty();
    let has_moved_parent = |at: usize| {
        let mut parents = std::iter::successors(port.parent(at), |&it| port.parent(it));
        parents.find_map(|parent| owners[parent]).is_some_and(|nth| moves(&regions[nth]))
    };
    let followers = |source: &Region| {
        let start = source.port.end;
        // The port's added text stays behind if upstream's move turns prose into code, or code into prose.
        let keeps_kind = |target: usize| {
            versions.new.code(regions[target].new.start).is_some()
                == versions.old.code(source.old.start).is_some()
        };
        if !moves(source) || !source.move_partner.is_some_and(keeps_kind) {
            return start..start;
        }
        let block = port.code(start - 1).unwrap_or_else(|| port.block(start - 1));
        // Look past text that upstream removes, such as a removed row between a moved row and one that the port added.
        let is_removed =
            |it: &Region| it.is_ready() && it.new.is_empty() && it.move_partner.is_none();
        let follows = |&at: &usize| {
            owners[at].is_none_or(|nth| is_removed(&regions[nth]))
                && (at < block.end || has_moved_parent(at))
        };
        start..start + (start..port.len()).take_while(follows).count()
    };
    let mut parts = Vec::new();
    let mut insertions = insertions(regions, versions, &owners).into_iter().peekable();
    let mut at = 0;
    loop {
        while let Some((_, nth)) = insertions.next_if(|insertion| insertion.0 <= at) {
            parts.extend(part(nth, &regions[nth], versions));
            parts.extend(
                regions[nth]
                    .move_partner
                    .into_iter()
                    .flat_map(|it| followers(&regions[it]))
                    .filter(|&at| owners[at].is_none())
                    .map(own),
            );
        }
        at = match owners.get(at) {
            None => return parts,
            Some(&Some(nth)) if regions[nth].port.contains(&at) => {
                parts.extend(part(nth, &regions[nth], versions));
                followers(&regions[nth]).end
            }
            Some(Some(_)) => at + 1,
            Some(None) => {
                parts.push(own(at));
                at + 1
            }
        };
    }
}

/// Returns the text that the `nth` region contributes to the merged file, or `None` if it contributes none.
fn part<'a>(nth: usize, region: &'a Region, versions: &'a Versions<'_>) -> Option<Part<'a>> {
    let [old, new, port] = [&region.old, &region.new, &region.port].map(Range::clone);
    let part = |text, old, new, port| Part {
        text,
        old,
        new,
        port,
        region: Some(nth),
        is_set_apart: false,
    };
    if region.is_ready() {
        let is_there = !new.is_empty() && (old.is_empty() || !port.is_empty());
        return is_there.then(|| part(&region.text, old, new, port));
    }
    // The port may already have a sentence that upstream added. If so, remember where the new upstream has it.
    // Upstream's other additions to the paragraph can then be placed in the same paragraph.
    let new = if old.is_empty() && region.decision.state() == State::Taken { new } else { 0..0 };
    let text = versions.port.source_text(port.clone());
    (!port.is_empty()).then(|| part(text, 0..0, new, port))
}

/// A sort key that decides which text comes first when several are inserted at the same position in the port.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    /// The inserted text continues what comes before it in the port, so it sorts first.
    Follows,
    /// The inserted text closes a tag or a fence around what comes before it.
    Closes,
    Free,
    /// The inserted text opens a tag or a fence around what comes after it.
    Opens,
    /// The inserted text introduces what comes after it in the port, so it sorts last.
    Leads,
}

/// Finds a position in the port for each region that the port lacks.
///
/// Returns `(index of the port's segment to insert before, region index)`, sorted by position.
fn insertions(
    regions: &[Region],
    versions: &Versions<'_>,
    owners: &[Option<usize>],
) -> Vec<(usize, usize)> {
    let mut insertions = Vec::new();
    let mut at = 0;
    let port_rewrites = foldhash::HashSet::from_iter(
        regions.iter().map(|it| &it.port_rewrite).filter(|it| !it.is_empty()).map(|it| it.start),
    );
    // `anchor` is the latest region that the port has in upstream's order. `follows_dropped` says whether the port
    // has dropped any of upstream's text after `anchor`.
    let mut anchor = None::<&Region>;
    let mut follows_dropped = false;
    // The latest region that the port has in upstream's order, and that upstream has not removed.
    let mut kept = None::<&Region>;
    for (nth, region) in regions.iter().enumerate() {
        if !region.port.is_empty() {
            if region.is_in_order && region.port.start >= at {
                at = region.port.end;
                anchor = Some(region);
                follows_dropped = false;
                kept = if region.new.is_empty() { kept } else { anchor };
            }
            continue;
        }
        if !region.port_rewrite.is_empty() {
            if region.port_rewrite.end >= at {
                at = region.port_rewrite.end;
                anchor = Some(region);
                follows_dropped = false;
            }
            insertions.push((region.port_rewrite.end, nth, Order::Follows));
            continue;
        }
        if let Some((at, order)) = around_reordered_text(regions, nth, versions, owners) {
            insertions.push((at, nth, order));
            continue;
        }
        if let Some((at, order)) = beside_moved_text(regions, nth, versions, insertions.last()) {
            insertions.push((at, nth, order));
            continue;
        }
        let replaces = anchor.is_some_and(|it| it.new.is_empty() && it.is_ready());
        if replaces && let Some(end) = end_of_paragraph(region, kept, versions) {
            insertions.push((end.min(at), nth, Order::Free));
            continue;
        }
        if region.old.is_empty() && (!replaces || versions.new.starts_block(region.new.start)) {
            // If the port moved text to the end of this section, a new heading goes below that text.
            let is_heading = versions.new.is_heading(region.new.start);
            let is_moved = |it: &Region| {
                versions.old_to_port.of(it.old.start).is_some_and(|pair| !pair.is_in_place)
            };
            let may_go_first = |at: usize| match owners.get(at) {
                Some(None) => !port_rewrites.contains(&at),
                Some(&Some(nth)) => {
                    is_heading
                        && !regions[nth].old.is_empty()
                        && is_moved(&regions[nth])
                        && !versions.port.is_heading(at)
                }
                None => false,
            };
            while may_go_first(at)
                && goes_first(
                    at,
                    region.new.start,
                    versions,
                    |parent| {
                        let parent = owners[parent].map(|nth| regions[nth].new.start);
                        parent.is_some_and(|parent| versions.new.is_under(region.new.start, parent))
                    },
                    follows_dropped || at == 0 || anchor.is_none(),
                )
            {
                at += 1;
            }
        }
        follows_dropped |= !region.old.is_empty() && !region.new.is_empty();
        insertions.push((at, nth, Order::Free));
    }
    // A fence that is never closed turns all text below it into code, so new prose must go above it.
    if let Some(fence) = versions.new.unclosed_fence().and(versions.port.unclosed_fence()) {
        let is_prose = |nth: usize| versions.new.code(regions[nth].new.start).is_none();
        let below = insertions.iter_mut().filter(|(at, nth, _)| *at > fence && is_prose(*nth));
        below.for_each(|(at, ..)| *at = fence);
    }
    insertions.sort_by_key(|&(at, _, order)| (at, order));
    insertions.into_iter().map(|(at, nth, _)| (at, nth)).collect()
}

/// `kept` is an earlier region that both the new upstream and the port have. If upstream added `region` to the same
/// paragraph as `kept`, returns the index of the port's first segment after that paragraph.
fn end_of_paragraph(
    region: &Region,
    kept: Option<&Region>,
    Versions { new, port, .. }: &Versions<'_>,
) -> Option<usize> {
    let kept = kept.filter(|_| region.old.is_empty())?;
    new.block(region.new.start).contains(&kept.new.start).then(|| port.block(kept.port.end - 1).end)
}

/// Finds the position for a tag or a fence that upstream added (`regions[nth]`), if the port has reordered the text
/// inside it. The position is above or below all of that text, provided that the port still has it in one stretch.
fn around_reordered_text(
    regions: &[Region],
    nth: usize,
    Versions { new, .. }: &Versions<'_>,
    owners: &[Option<usize>],
) -> Option<(usize, Order)> {
    let segment = Some(&regions[nth]).filter(|it| it.old.is_empty())?.new.start;
    let block = new.enclosure(segment).or_else(|| new.delimited_block(segment))?;
    let opens = segment == block.start;
    let block = Some(block).filter(|it| opens || segment + 1 == it.end)?;
    let inside = region::holding(regions, |it| &it.new, &block);
    let in_port = || regions[inside.clone()].iter().filter(|it| !it.port.is_empty());
    let start = in_port().map(|it| it.port.start).min()?;
    let end = in_port().map(|it| it.port.end).max()?;
    let is_inside = |it: &usize| inside.contains(it) || regions[*it].new.is_empty();
    let is_reordered =
        in_port().any(|it| !it.is_in_order) && owners[start..end].iter().flatten().all(is_inside);
    is_reordered.then_some(if opens { (start, Order::Opens) } else { (end, Order::Closes) })
}

/// Finds the position for text that upstream added (`regions[nth]`), if the port has moved the paragraph, list or
/// section around it. Returns `(index of the port's segment to insert before, order at that position)`.
///
/// `last` is the previous insertion, as `(port segment, region index, order)`.
fn beside_moved_text(
    regions: &[Region],
    nth: usize,
    Versions { new, .. }: &Versions<'_>,
    last: Option<&(usize, usize, Order)>,
) -> Option<(usize, Order)> {
    let segment = Some(&regions[nth]).filter(|it| it.old.is_empty())?.new.start;
    let is_moved = |it: &Region| !it.port.is_empty() && !it.is_in_order && !it.old.is_empty();
    let before = (0..nth).rfind(|&it| !regions[it].new.is_empty());
    let block = new.code(segment).or(new.enclosure(segment)).unwrap_or_else(|| new.block(segment));
    let mut in_block = regions[nth + 1..].iter().take_while(|it| it.new.start < block.end);
    let after = in_block.find(|it| !it.old.is_empty() && !it.new.is_empty());
    let goes_on = |other: usize| {
        let is_listed = |at: usize| {
            new.nearest_sentence(at)
                .is_some_and(|it| it.depth() > 0 || matches!(it.role(), Role::Row | Role::Header))
        };
        new.block(segment).contains(&other)
            || new
                .delimited_block(segment)
                .is_some_and(|delimited_block| delimited_block.contains(&other))
            || new.is_under(segment, other)
            || [segment, other]
                .iter()
                .filter_map(|&it| new.enclosure(it))
                .any(|all| all.contains(&segment) && all.contains(&other))
            || is_listed(segment) && is_listed(other)
    };
    let follows =
        before.filter(|&it| goes_on(regions[it].new.end - 1)).and_then(|before| match last {
            Some(&(at, region, order))
                if region == before
                    && !matches!(order, Order::Free | Order::Closes)
                    && regions[before].port_rewrite.is_empty() =>
            {
                Some((at, order))
            }
            _ => is_moved(&regions[before]).then_some((regions[before].port.end, Order::Follows)),
        });
    // A new opening fence around existing text goes right before that text.
    let is_fenced =
        |it: &Region| block.start == segment && new.code(segment).is_some() && !it.port.is_empty();
    let opens = after.filter(|it| (is_moved(it) || is_fenced(it)) && block.contains(&it.new.start));
    let is_first = before
        .is_none_or(|it| regions[it].port.is_empty() || !block.contains(&regions[it].new.start));
    follows.or(opens.filter(|_| is_first).map(|it| (it.port.start, Order::Leads)))
}

/// The port and upstream each added a segment at the same position. Returns whether the port's segment (`own`) goes
/// before upstream's (`new`).
///
/// As a rule, the port's segment goes first if it would otherwise be cut off from its paragraph or its parent.
///
/// - `is_also_parent_of_new` tells whether a given segment of the port is a parent of upstream's segment too.
/// - `lacks_predecessor` is true if the port lacks the text that comes before upstream's segment.
fn goes_first(
    own: usize,
    new: usize,
    Versions { new: upstream, port, .. }: &Versions<'_>,
    is_also_parent_of_new: impl Fn(usize) -> bool,
    lacks_predecessor: bool,
) -> bool {
    let [own_role, new_role] = [(port, own), (upstream, new)]
        .map(|(all, at)| all.nearest_sentence(at).map(Sentence::role));
    let is_field = |role| matches!(role, Some(Role::Field(_)));
    let is_inside = |all: &Segments<'_>, at| !all.starts_block(at) || all.follows_opening(at);
    if is_inside(upstream, new) && !lacks_predecessor
        || upstream.continues_table_or_code(new) && !port.continues_table_or_code(own)
        || is_field(new_role)
    {
        return false;
    } else if is_inside(port, own) || port.closes(own) || is_field(own_role) {
        return true;
    }
    let Some((own_sentence, new_sentence)) =
        port.nearest_sentence(own).zip(upstream.nearest_sentence(new))
    else {
        return false;
    };
    let loses_parent = port.parent(own).is_some_and(|parent| !is_also_parent_of_new(parent));
    match (own_sentence.role(), new_sentence.role()) {
        (Role::Heading, Role::Heading) => {
            port.parent(own).is_some() && own_sentence.level() > new_sentence.level()
                || lacks_predecessor && own == 0
        }
        (Role::Heading, _) => lacks_predecessor && own == 0,
        (_, Role::Heading) => true,
        // Text that upstream adds inside a list item comes before the port's next item.
        _ if own_sentence.opens_item()
            && new_sentence.depth()
                >= own_sentence.depth() + u8::from(new_sentence.opens_item()) =>
        {
            lacks_predecessor
        }
        _ => lacks_predecessor || loses_parent || own_sentence.depth() > new_sentence.depth(),
    }
}
