//! Changes that would merge cleanly, and yet make the port say something that nobody wrote.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::pieces::Pieces;
use super::region::{self, Region, holding};
use super::versions::Versions;
use crate::merge::change::{ChangeKind, Standing};
use crate::merge::lines::nesting;
use crate::text::operative::Operative;
use crate::text::{Role, Sentence, words};

/// Makes a conflict of each such region.
pub fn block_all(regions: &mut [Region], versions: &Versions<'_>) {
    let owners = region::owners(regions, versions);
    let is_own = |at: &usize| owners[*at].is_none();
    let own = Vec::from_iter((0..versions.port.len()).filter(is_own));
    under_own_text(regions, versions, &owners, &own);
    among_own_code(regions, versions, &owners, &own);
    with_own_labels(regions, versions);
    with_own_numbers(regions, versions, &owners);
    for nth in 0..regions.len() {
        if regions[nth].old.is_empty()
            && let Some(note) = harm_of_new(regions, nth, versions)
        {
            block(&mut regions[nth], note);
        }
    }
}

fn block(region: &mut Region, note: &'static str) {
    if region.is_ready() && region.kind.is_some() {
        region.standing = Standing::blocked(note);
    }
}

fn under_own_text(
    regions: &mut [Region],
    versions: &Versions<'_>,
    owners: &[Option<usize>],
    own: &[usize],
) {
    let port = &versions.port;
    for own in own.chunk_by(|a, b| port.block(*a) == port.block(*b)) {
        let mut parents = HashSet::default();
        for &at in own {
            let ancestors =
                port.sentence(at).into_iter().flat_map(|it| it.ancestors().map(|it| port.of(it)));
            for (parent, nth) in
                ancestors.filter(|&it| parents.insert(it)).filter_map(|it| Some((it, owners[it]?)))
            {
                if is_turned(&regions[nth], versions)
                    || port.is_under(at, parent) && is_replaced(&regions[nth], versions)
                {
                    block(&mut regions[nth], "the port has text of its own under it");
                }
            }
        }
        // A remark at the end of a paragraph is about that paragraph, and must not stay behind.
        let mut around = port.block(own[0]).filter_map(|at| owners[at]);
        if around.clone().all(|nth| regions[nth].new.is_empty())
            && let Some(first) = around.next()
        {
            block(&mut regions[first], "the port has text of its own that belongs with it");
        }
    }
}

/// Whether upstream makes a parent say something else of all its children: "Always" becomes
/// "Never", or columns change places.
pub fn is_turned(region: &Region, Versions { old, new, .. }: &Versions<'_>) -> bool {
    if region.kind != Some(ChangeKind::Changed) || region.is_one_sided() {
        return false;
    }
    let (before, after) = (old.text(region.old.clone()), new.text(region.new.clone()));
    old.sentences(region.old.clone()).any(|it| it.role() == Role::Header)
        || !Operative::of(&before).binds_like(&Operative::of(&after))
}

/// Whether upstream takes this text away from here, or keeps few of its words.
fn is_replaced(region: &Region, versions: &Versions<'_>) -> bool {
    let bonds = versions.released.within(region.old.clone());
    region.new.is_empty() || bonds.iter().any(|bond| !bond.is_alike)
}

fn among_own_code(
    regions: &mut [Region],
    versions: &Versions<'_>,
    owners: &[Option<usize>],
    own: &[usize],
) {
    let Versions { old, new, port, .. } = versions;
    for own in own.chunk_by(|a, b| port.code(*a) == port.code(*b)) {
        let Some(code) = port.code(own[0]) else { continue };
        // Nothing tells which of two new lines of code must run first.
        for lines in own.chunk_by(|a, b| a + 1 == *b) {
            let (before, after) = (lines[0].wrapping_sub(1), lines[lines.len() - 1] + 1);
            let [before, after] =
                [before, after].map(|at| if code.contains(&at) { owners[at] } else { None });
            let around = before.zip(after).map_or(0..0, |(before, after)| before..after + 1);
            let around = regions.get_mut(around).unwrap_or_default();
            let is_inside = around.iter().all(|region| region.new.is_empty());
            for region in around {
                let opens =
                    region.new.is_empty() && nesting(old.typed(region.old.clone())) != nesting("");
                if region.old.is_empty() || is_inside || opens {
                    block(region, "the port has code of its own here");
                }
            }
        }
        // The port's lines may use a name that upstream's no longer have.
        let carried = || code.clone().filter_map(|at| owners[at]);
        let kept = carried().find_map(|nth| new.code(regions[nth].new.clone().next()?));
        let kept: HashSet<_> = names(new.typed(kept.unwrap_or_default())).collect();
        let lost = own
            .iter()
            .flat_map(|&at| names(port.typed(at..at + 1)))
            .filter(|name| !kept.contains(name));
        let lost: HashSet<_> = lost.collect();
        for nth in carried() {
            if assigned(old.typed(regions[nth].old.clone())).any(|name| lost.contains(name)) {
                block(
                    &mut regions[nth],
                    "the port's own code uses a name that upstream takes away",
                );
            }
        }
    }
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !words::joins(c) && c != '_').filter(|name| !name.is_empty())
}

/// The names that stand before a `=` or a `(`, as they do where they are defined.
fn assigned(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices(['=', '(']).filter_map(|(at, sign)| {
        let before =
            if sign == "=" { code[..at].trim_end_matches([' ', ':']) } else { &code[..at] };
        before.rsplit(|c: char| !words::joins(c) && c != '_').next()
    })
}

/// The label that the block at `at` defines, be it of a link or of a footnote.
fn label(pieces: &Pieces<'_>, run: &Range<usize>) -> Option<String> {
    let line = pieces.lines(run.start..run.end.min(run.start + 1)).trim_start();
    Some(line.strip_prefix('[')?.split_once("]:")?.0.to_lowercase())
}

/// The labels in brackets in `typed`.
fn labels_used(typed: &str) -> impl Iterator<Item = String> {
    typed.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0.to_lowercase()))
}

/// A definition stays while the port's own words use it, and none comes in under a label that the
/// port has given to another.
fn with_own_labels(regions: &mut [Region], Versions { old, new, port, .. }: &Versions<'_>) {
    let mut uses = HashMap::<_, isize>::default();
    labels_used(port.source).for_each(|label| *uses.entry(label).or_default() += 1);
    labels_used(old.source).for_each(|label| *uses.entry(label).or_default() -= 1);
    let mut defined: HashSet<_> =
        (0..port.len()).filter_map(|at| label(port, &(at..at + 1))).collect();
    regions
        .iter()
        .filter_map(|it| label(port, &it.port))
        .for_each(|label| _ = defined.remove(&label));
    for region in regions.iter_mut().filter(|it| it.is_ready() && it.twin.is_none()) {
        let is_used = |label: String| uses.get(&label).is_some_and(|&more| more > 0);
        if region.new.is_empty() && label(port, &region.port).is_some_and(is_used) {
            match region.kind {
                Some(_) => block(region, "the port's own text refers to it"),
                None => region.standing = Standing::Taken,
            }
        } else if !defined.is_empty()
            && labels_used(new.lines(region.new.clone())).any(|it| defined.contains(&it))
        {
            block(region, "the port has given this label to something else");
        }
    }
}

/// Why the new text of the `nth` region would not mean in the port what it means upstream.
fn harm_of_new(
    regions: &[Region],
    nth: usize,
    Versions { old, new, port, .. }: &Versions<'_>,
) -> Option<&'static str> {
    let at = regions[nth].new.start;
    let region_of = |at: usize| regions.get(holding(regions, |it| &it.new, &(at..at + 1)).start);
    let carried = |at: usize| {
        region_of(at).filter(|it| !it.old.is_empty() && !it.port.is_empty() && !it.is_plain)
    };
    let parents = std::iter::successors(new.parent(at), |&at| new.parent(at));
    for parent in parents.filter_map(carried) {
        let (theirs, own) = (old.text(parent.old.clone()), port.text(parent.port.clone()));
        let is_header = old.sentence(parent.old.start).is_some_and(|it| it.role() == Role::Header);
        let [their_cells, cells] =
            [&theirs, &own].map(|text| Vec::from_iter(text.split('|').map(str::trim)));
        let has_moved = |(nth, cell): (usize, &&str)| cells[nth] != *cell && cells.contains(cell);
        if is_header
            && (cells.len() != their_cells.len() || their_cells.iter().enumerate().any(has_moved))
        {
            return Some("the port has other columns in this table");
        } else if Operative::of(&theirs).negations != Operative::of(&own).negations {
            return Some("the port has reversed what it comes under");
        }
    }
    let before = if new.starts_block(at) { None } else { carried(at - 1) };
    let container = |all: &Pieces<'_>, at: usize| all.sentence(at).map(Sentence::container);
    if before.is_some_and(|it| container(old, it.old.start) != container(port, it.port.start)) {
        return Some("the port has quoted, struck or commented out its paragraph");
    }
    let ends = new
        .enclosure(at)
        .into_iter()
        .flat_map(|all| [all.start, all.end - 1])
        .filter_map(region_of);
    let is_half = ends.into_iter().any(|it| it.old.is_empty() && !it.port.is_empty());
    is_half.then_some("the port has put a tag or a directive of its own around this text")
}

fn step(heading: Option<Sentence<'_>>) -> Option<&str> {
    heading?.step_label()
}

/// The number of a heading is text, so none is changed. But no two steps may get one number.
fn with_own_numbers(
    regions: &mut [Region],
    Versions { old, new, port, .. }: &Versions<'_>,
    owners: &[Option<usize>],
) {
    // The port's own numbers, each by the region of the heading above it.
    let own = (0..port.len()).filter_map(|at| {
        let (own, region) = (step(port.sentence(at))?, owners[at].map(|nth| &regions[nth]));
        let is_upstreams = region.is_some_and(|it| step(old.sentence(it.old.start)) == Some(own));
        (!is_upstreams).then(|| (port.parent(at).and_then(|at| owners[at]), own))
    });
    let own: HashSet<_> = own.collect();
    for nth in 0..if own.is_empty() { 0 } else { regions.len() } {
        let Some(at) = regions[nth].new.clone().next() else { continue };
        let parent = new.parent(at).map(|at| holding(regions, |it| &it.new, &(at..at + 1)).start);
        let Some(number) = step(new.sentence(at)) else { continue };
        let had_it = regions[nth].port.clone().any(|at| step(port.sentence(at)) == Some(number));
        if !had_it
            && own.contains(&(parent, number))
            && regions[nth].old.clone().all(|at| step(old.sentence(at)) != Some(number))
        {
            block(&mut regions[nth], "the port has given this number to another step");
        }
    }
}
