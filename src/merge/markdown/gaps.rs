//! Chooses the gaps of a merged file, which are the text between its segments: spaces, blank lines, list markers.
//!
//! Gaps are not merged as text. Where possible, a gap is copied from a version in which the segments on its two sides
//! are adjacent too, so that no list marker is left over or missing.

use std::cell::OnceCell;
use std::ops::Range;

use super::draft::Part;
use super::segments::Segments;
use crate::merge::laws::Nesting;
use crate::model::three_way::{NEW, OLD, PORT, pick};
use crate::text::{Medium, Role, Sentence};

/// How many pieces to search for a neighbour whose list marker or spacing can be copied.
const MAX_SIBLING_DISTANCE: usize = 200;

/// The properties of a block that decide its indentation and its marker, such as `- ` or `## `.
#[derive(Clone, Copy, Default, PartialEq)]
struct BlockShape {
    /// How many list items the block is nested in.
    depth: u8,
    /// The heading level, or 0 if the block is not a heading.
    level: u8,
    opens_item: bool,
}

/// Joins `parts` into one text, with the right spaces, line breaks and list markers between them.
///
/// Returns the text and the byte range of each part in it. `versions` is the old upstream, new upstream and port.
pub fn join(parts: &[Part<'_>], versions: [&Segments<'_>; 3]) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let mut spans = Vec::new();
    let mut gaps = Gaps {
        parts,
        versions,
        open: [None; 3],
        quotes: 0,
        column: 0,
        outdent: 0,
        nesting: OnceCell::new(),
    };
    let mut fence = String::new();
    for (nth, part) in parts.iter().enumerate() {
        text += &gaps.before(nth);
        let start = text.len();
        // Make the closing fence match the opening one, which may come from another version.
        let is_last = gaps.each(part, |all, run| {
            Some(all.code(run.start)?.end == run.end && all.sentence(run.start).is_none())
        });
        let is_unlike = pick(is_last) == Some(true) && !part.text.starts_with(&fence);
        text += if is_unlike { &fence } else { part.text };
        spans.push(start..text.len());
        gaps.leave(part);
        if pick(gaps.each(part, |all, run| Some(all.code(run.start)?.start == run.start)))
            == Some(true)
        {
            fence = opening_fence(&text).to_owned();
        }
    }
    (text + &gaps.end(), spans)
}

/// Returns the backticks or tildes that open a code block on the last line of `text`, or `""` if there are none.
fn opening_fence(text: &str) -> &str {
    let line = text.rsplit('\n').next().unwrap_or_default();
    let line = line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`' && c != '~');
    let Some(sign @ ('`' | '~')) = line.chars().next() else { return "" };
    &line[..line.len() - line.trim_start_matches(sign).len()]
}

struct Gaps<'a> {
    parts: &'a [Part<'a>],
    versions: [&'a Segments<'a>; 3],
    /// The paragraph or other block that is being written, given as the index of its first segment in the old
    /// upstream, the new upstream and the port.
    open: [Option<usize>; 3],
    /// How many block quotes enclose the block that is being written.
    quotes: usize,
    /// The column at which the text of the list item that is being written starts. 0 outside lists.
    column: usize,
    /// How many spaces of indentation to remove from the block that is being written. A nested list item needs this
    /// when the merge puts it below text that is less indented than its original parent.
    outdent: usize,
    nesting: OnceCell<Option<usize>>,
}

impl<'a> Gaps<'a> {
    /// Calls `get` on the segments that `part` has in the old upstream, the new upstream and the port. The result is
    /// `None` for a version in which `part` has no segments.
    fn each<T>(
        &self,
        part: &Part<'_>,
        get: impl Fn(&Segments<'a>, &Range<usize>) -> Option<T>,
    ) -> [Option<T>; 3] {
        let [old, new, port] = self.versions;
        let sides = [(old, &part.old), (new, &part.new), (port, &part.port)];
        sides.map(|(segments, run)| if run.is_empty() { None } else { get(segments, run) })
    }

    /// For the old upstream, the new upstream and the port: whether that version has `parts[nth]` right after the
    /// previous part. For the first part, the question is whether that version starts with it.
    fn adjacency(&self, nth: usize) -> [bool; 3] {
        let runs = |part: &Part<'_>| [&part.old, &part.new, &part.port].map(Range::clone);
        let before = nth.checked_sub(1).map(|it| runs(&self.parts[it]));
        let own = runs(&self.parts[nth]);
        [OLD, NEW, PORT].map(|side| {
            let end = before
                .as_ref()
                .map_or(Some(0), |it| (!it[side].is_empty()).then_some(it[side].end));
            !own[side].is_empty() && end == Some(own[side].start)
        })
    }

    /// Updates `self.quotes`, the count of enclosing block quotes, after `part` is written. A part may span several
    /// blocks, so it may start outside a quote and end inside one, or the reverse.
    fn leave(&mut self, part: &Part<'_>) {
        let [_, new, _] = self.versions;
        if part.new.clone().last().is_some_and(|at| new.block(at).start > part.new.start) {
            let quotes = self.each(part, |all, run| {
                Some(all.gap(all.block(run.end - 1).start).head.matches('>').count())
            });
            self.quotes = pick(quotes).unwrap_or_default();
        }
    }

    /// Returns the spaces, line breaks and list markers to write before the `nth` piece of the merged file.
    fn before(&mut self, nth: usize) -> String {
        let part = &self.parts[nth];
        let adjacency = self.adjacency(nth);
        let where_adjacent = |all: [Option<&'a str>; 3]| {
            [OLD, NEW, PORT].map(|side| if adjacency[side] { all[side] } else { None })
        };
        let blocks = self.each(part, |all, run| Some(all.block(run.start).start));
        let is_in_open = |side: usize| blocks[side].is_some() && self.open[side] == blocks[side];
        let is_beside_open = |side: usize, other: usize| {
            blocks[side].is_some() && self.open[side].is_none() && self.is_shared(nth, other, side)
        };
        let starts = pick(self.each(part, |all, run| Some(all.starts_block(run.start))));
        let quotes = self.each(part, |all, run| {
            Some(all.gap(all.block(run.start).start).head.matches('>').count())
        });
        let is_requoted = quotes[OLD].is_some() && pick(quotes) != Some(self.quotes);
        let continues = nth > 0
            && !part.is_set_apart
            && starts == Some(false)
            && !is_requoted
            && [(NEW, PORT), (PORT, NEW)]
                .into_iter()
                .any(|(side, other)| is_in_open(side) || is_beside_open(side, other));
        let last = self.each(part, |all, run| Some(all.block(run.end - 1).start));
        self.open = [OLD, NEW, PORT]
            .map(|side| if continues { last[side].or(self.open[side]) } else { last[side] });
        if continues {
            let inside = self.each(part, |all, run| {
                (!all.starts_block(run.start)).then(|| all.between(run.start))
            });
            let gap = pick(where_adjacent(inside)).or(pick(inside)).unwrap_or(" ");
            return self.wrapped(nth, gap).to_owned();
        }
        let tail = nth.checked_sub(1).and_then(|before| self.tail(&self.parts[before]));
        let mut breaks = self
            .each(part, |all, run| all.starts_block(run.start).then(|| all.gap(run.start).breaks));
        // The port's spacing does not fit if upstream has converted the part, say from a list item to a paragraph.
        let nesting = self.each(part, |all, run| all.sentence(run.start).map(Nesting::of));
        breaks[PORT].take_if(|_| nth > 0 && pick(nesting) != nesting[PORT]);
        // In code, the blank lines above a line belong to that line, whichever line is above them.
        let follows_code = self.each(part, |all, run| Some(all.code(run.start)?.start < run.start));
        let is_in_code = adjacency[PORT] && follows_code == [Some(true); 3];
        let breaks = match pick(if is_in_code { breaks } else { where_adjacent(breaks) }) {
            _ if nth > 0 && part.is_set_apart => "\n\n".to_owned(),
            _ if let Some(breaks) = self.after_the_end(nth) => breaks,
            Some(breaks) => breaks.to_owned(),
            None if nth == 0 => String::new(),
            None => self.breaks_between_new_neighbours(nth).to_owned(),
        };
        let head = self.head(nth);
        self.quotes = head.matches('>').count();
        if part.is_set_apart {
            self.outdent = indentation(&head).saturating_sub(self.column);
        }
        self.outdent = self.outdent.min(indentation(&head));
        let depth =
            pick(self.each(part, |all, run| Some(all.nearest_sentence(run.start)?.depth())));
        self.column = if depth > Some(0) { head.len() - self.outdent } else { 0 };
        [tail.unwrap_or_default(), &breaks, &head[self.outdent..]].concat()
    }

    /// Whether `parts[nth]` continues the paragraph that is being written.
    ///
    /// `known` and `other` are `NEW` and `PORT`, in either order. The paragraph has been located only in version
    /// `known`, and `parts[nth]` is in version `other`, so the two cannot be compared directly. Instead, look for a
    /// later part that links them: `known` has that part in the paragraph being written, and `other` has it in the same
    /// paragraph as `parts[nth]`.
    fn is_shared(&self, nth: usize, known: usize, other: usize) -> bool {
        let block = |part: &Part<'_>, side: usize| {
            let run = [&part.old, &part.new, &part.port][side];
            (!run.is_empty()).then(|| self.versions[side].block(run.start).start)
        };
        let own = block(&self.parts[nth], other);
        let later = self.parts[nth..]
            .iter()
            .take_while(|it| block(it, other).is_none_or(|it| Some(it) == own));
        self.open[known].is_some()
            && later.take(MAX_SIBLING_DISTANCE).any(|it| block(it, known) == self.open[known])
    }

    /// Returns the whitespace to put before `parts[nth]`, inside a paragraph. Usually that is `gap`.
    ///
    /// But the port may have one sentence per line where upstream does not. A new space then becomes a line break.
    fn wrapped(&self, nth: usize, gap: &'a str) -> &'a str {
        let [old, _, port] = self.versions;
        let before = &self.parts[nth - 1];
        let Some(existing) = [&self.parts[nth], before].into_iter().find(|it| !it.old.is_empty())
        else {
            return gap;
        };
        let is_wrapped = |all: &Segments<'_>, at: usize| {
            all.block(at)
                .skip(1)
                .take(MAX_SIBLING_DISTANCE)
                .all(|at| all.between(at).contains('\n'))
        };
        let is_new = !self.adjacency(nth)[PORT] && gap == " ";
        if is_new && is_wrapped(port, existing.port.start) && !is_wrapped(old, existing.old.start) {
            return port.block(existing.port.start).nth(1).map_or(gap, |at| port.between(at));
        }
        gap
    }

    /// Returns the text that closes the block in which `part` ends, such as the last `|` of a table row.
    fn tail(&self, part: &Part<'_>) -> Option<&'a str> {
        pick(self.each(part, |all, run| Some(all.gap(all.block(run.end - 1).end).tail)))
    }

    /// The port may have appended text after upstream's last line. If the `nth` piece of the merged file is the start
    /// of that text, returns the line breaks to write before it.
    fn after_the_end(&self, nth: usize) -> Option<String> {
        let [old, new, port] = self.versions;
        let part = &self.parts[nth];
        let before = &self.parts[nth.checked_sub(1)?];
        let is_rest_own = || self.parts[nth..].iter().all(|it| it.region.is_none());
        if before.new.is_empty() || before.new.end != new.len() || !is_rest_own() {
            return None;
        }
        let own = port.gap(part.port.start).breaks;
        let breaks =
            [new.gap(new.len()).breaks, own.strip_prefix(old.gap(old.len()).breaks)?].concat();
        let is_heading =
            port.sentence(part.port.start).is_some_and(|it| it.role() == Role::Heading);
        (breaks.matches('\n').count() > usize::from(!is_heading)).then_some(breaks)
    }

    /// Returns the line breaks to write before the `nth` piece of the merged file, when neither upstream nor the port
    /// has that piece right after the previous one.
    ///
    /// List items, table rows, front matter fields and lines of code keep the spacing that they had, usually one line
    /// break. Everything else gets a blank line.
    fn breaks_between_new_neighbours(&self, nth: usize) -> &'a str {
        let inner =
            |all: &Segments<'a>, at: usize| (0 < at && at < all.len()).then(|| all.gap(at).breaks);
        let before = &self.parts[nth - 1];
        let part = &self.parts[nth];
        let after = pick(self.each(before, |all, run| inner(all, all.block(run.end - 1).end)));
        let own = pick(self.each(part, |all, run| inner(all, all.block(run.start).start)));
        let is = |part: &Part<'_>, test: fn(Sentence<'_>) -> bool| {
            pick(
                self.each(part, |all, run| Some(all.nearest_sentence(run.start).is_some_and(test))),
            ) == Some(true)
        };
        let [are_items, are_rows] = [
            is(before, |it| it.depth() > 0)
                && is(part, |it| it.depth() > 0 && it.role() != Role::Header),
            is(before, |it| matches!(it.role(), Role::Row | Role::Header))
                && is(part, |it| it.role() == Role::Row),
        ];
        let are_listed = are_items || are_rows;
        let leads = |part: &Part<'_>| {
            pick(self.each(part, |all, run| {
                Some(
                    all.nearest_sentence(all.block(run.start).start)?.starts_item_or_titled_block(),
                )
            })) == Some(true)
        };
        // Check that the previous part is in a delimited block too. Indented code has no opening fence, so if the merge
        // removed its earlier lines, `part` now starts the block.
        let is_inside_delimiters = pick(
            self.each(part, |all, run| Some(all.delimited_block(run.start)?.start < run.start)),
        ) == Some(true)
            && pick(self.each(before, |all, run| all.delimited_block(run.end - 1))).is_some();
        let is_close = !leads(before)
            && pick(self.each(before, |all, run| inner(all, all.block(run.start).start)))
                == Some("\n");
        let known = [after, own].into_iter().flatten();
        match own {
            Some(own) if is_inside_delimiters => own,
            None if part.is_supplied_fence() => "\n",
            // Both sides added a first line to indented code.
            _ if let Some(after) = after
                && is(part, |it| {
                    it.container().medium == Medium::Code && it.role() == Role::Body
                })
                && pick(self.each(before, |all, run| Some(all.code(run.start)?.end > run.end)))
                    == Some(true) =>
            {
                after
            }
            // Only the port has this item, and the list item above it is written without a blank line. Keep the port's
            // line breaks before this item.
            Some(own) if leads(part) && are_listed && is_close && part.new.is_empty() => own,
            _ if leads(before) && leads(part) && are_listed => {
                known.min_by_key(|it| it.len()).unwrap_or("\n")
            }
            _ => known.filter(|it| it.len() > 1).min_by_key(|it| it.len()).unwrap_or("\n\n"),
        }
    }

    /// Returns the indentation and marker, such as `"  - "`, of the block that starts with the `nth` piece of the
    /// merged file.
    ///
    /// A list item or a line of code that only one version has gets the same marker or indentation as its siblings in
    /// the merged file.
    fn head(&self, nth: usize) -> String {
        let heads = |part: &Part<'_>| {
            self.each(part, |all, run| Some(all.gap(all.block(run.start).start).head))
        };
        let merged = |heads: [Option<&'a str>; 3]| match heads {
            // If upstream only renumbered the item, use the new number with the port's style of marker.
            [Some(old), Some(new), Some(port)] if old != new && is_like(old, new) => {
                numbered_as(port, new)
            }
            heads => pick(heads).unwrap_or_default().to_owned(),
        };
        let part = &self.parts[nth];
        let kinds = |part: &Part<'_>| {
            self.each(part, |all, run| {
                let sentence = all.nearest_sentence(all.block(run.start).start)?;
                Some(BlockShape {
                    depth: sentence.depth(),
                    level: sentence.level(),
                    opens_item: sentence.opens_item(),
                })
            })
        };
        let are_code =
            |part: &Part<'_>| self.each(part, |all, run| Some(all.code(run.start).is_some()));
        let own = heads(part);
        let kind = kinds(part);
        let side = match own {
            [None, Some(_), None] => NEW,
            [None, None, Some(_)] => PORT,
            // Upstream's new bullet or indentation does not apply to text that the port has turned into code.
            [.., Some(port)] if are_code(part) == [Some(false), Some(false), Some(true)] => {
                return port.to_owned();
            }
            _ => return merged(own),
        };
        let own = own[side].unwrap_or_default();
        let BlockShape { depth, level, opens_item } = kind[side].unwrap_or_default();
        let code = |part: &Part<'_>| self.each(part, |all, run| all.code(run.start))[side].clone();
        let is_code = code(part).is_some();
        let is_inside = |it: &&Part<'_>| {
            side == NEW || is_code || pick(kinds(it)).is_none_or(|kind| kind.depth > 0)
        };
        let before =
            self.parts[..nth].iter().rev().take(MAX_SIBLING_DISTANCE).take_while(is_inside);
        let after = self.parts[nth + 1..].iter().take(MAX_SIBLING_DISTANCE).take_while(is_inside);
        let parents =
            |part: &Part<'_>| self.each(part, |all, run| all.parent(all.block(run.start).start));
        let is_sibling = |it: &&Part<'_>| {
            !it.old.is_empty()
                && kinds(it)[side] == kind[side]
                && heads(it)[side].is_some_and(|head| is_like(head, own))
                && (parents(it)[side] == parents(part)[side]
                    || kind[side].is_some_and(|kind| !kind.opens_item))
                && self.each(it, |all, run| Some(all.starts_block(run.start))) == [Some(true); 3]
                && code(it).is_some() == is_code
                && (side == NEW
                    || !is_code
                    || code(it) == code(part) && are_code(it) == [Some(true); 3])
                && (level == 0 || heads(it)[PORT].is_some_and(|head| head.contains('#')))
                && kinds(it)[PORT].map(|kind| (kind.level > 0, kind.opens_item))
                    == kind[side].map(|kind| (kind.level > 0, kind.opens_item))
        };
        let has_siblings =
            if side == NEW { !own.is_empty() || is_code } else { opens_item || is_code };
        if has_siblings && let Some(sibling) = before.clone().chain(after).find(is_sibling) {
            return numbered_as(&merged(heads(sibling)), own);
        }
        // Text inside a list item is indented by the width of the item's marker.
        let inside = depth.saturating_sub(opens_item.into());
        let is_item = |it: &&Part<'_>| {
            pick(kinds(it)).is_some_and(|kind| kind.opens_item && kind.depth <= inside)
        };
        let item = if inside == 0 { None } else { before.into_iter().find(is_item) };
        if let Some(item) = item.filter(|_| side == NEW && opens_item && !own.contains('>'))
            && let Some(nesting) = self.ports_nesting()
        {
            let outer = merged(heads(item));
            let column = outer.len().max(indentation(&outer) + nesting);
            return " ".repeat(column) + own.trim_start();
        }
        match item.and_then(|item| Some((heads(item)[side]?.len(), merged(heads(item)).len()))) {
            Some((was, is)) if is > was => " ".repeat(is - was) + own,
            Some((was, is)) => own.strip_prefix(&" ".repeat(was - is)).unwrap_or(own).to_owned(),
            None => own.to_owned(),
        }
    }

    /// Returns the port's indentation for nested lists, in spaces, if it differs from the old upstream's. Returns
    /// `None` if the port has no nested list.
    fn ports_nesting(&self) -> Option<usize> {
        *self.nesting.get_or_init(|| {
            let nesting = |all: &Segments<'_>| {
                let is_item = |at: usize| all.sentence(at).is_some_and(Sentence::opens_item);
                (0..all.len()).filter(|&at| is_item(at)).find_map(|at| {
                    let outer = all.parent(at).filter(|&outer| is_item(outer))?;
                    indentation(all.gap(at).head).checked_sub(indentation(all.gap(outer).head))
                })
            };
            let [old, _, port] = self.versions.map(nesting);
            port.filter(|_| port != old)
        })
    }

    fn end(&self) -> String {
        let [old, new, port] = self.versions;
        let end = |all: &Segments<'a>| {
            let gap = all.gap(all.len());
            Some([gap.breaks, gap.head].concat())
        };
        let Some(last) = self.parts.last() else {
            return if new.len() == 0 { new.source.to_owned() } else { String::new() };
        };
        let is_last = self.each(last, |all, run| (run.end == all.len()).then_some(()));
        let ends = match is_last {
            [_, None, Some(())] => end(port),
            _ if port.len() == 0 => end(new),
            _ => pick([old, new, port].map(end)),
        };
        self.tail(last).unwrap_or_default().to_owned() + &ends.unwrap_or_default()
    }
}

fn indentation(head: &str) -> usize {
    head.len() - head.trim_start_matches(' ').len()
}

/// Whether two list markers are equal apart from their numbers, like `"1. "` and `"12. "`.
fn is_like(a: &str, b: &str) -> bool {
    let signs = |head: &'_ str| head.replace(|c: char| c.is_ascii_digit(), "");
    signs(a) == signs(b)
}

/// Returns the list marker `head` with the number of the marker `other`: `"1) "` and `"4. "` give `"4) "`.
fn numbered_as(head: &str, other: &str) -> String {
    let number = |head: &'_ str| head.trim_matches(|c: char| !c.is_ascii_digit()).to_owned();
    match (number(head), number(other)) {
        (own, other) if !own.is_empty() && !other.is_empty() => head.replacen(&own, &other, 1),
        _ => head.to_owned(),
    }
}
