//! Records the formatting that matters around template statements such as `{% if %}`.
//!
//! When a branch is skipped or a loop repeats, texts that are apart in the source become neighbours.
//! Blank lines, margins and heading levels, normally just formatting, then decide how the page reads.

use std::ops::Range;

use super::margin::{columns, without_indent, without_margin};
use super::syntax::{self, Edge, Template};
use crate::text::tree::enclosures::Enclosures;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{DocumentData, Margin, MarkKind, Role, Unrendered};
use crate::text::tree::sentence::Sentence;

/// Records the heading levels, blank lines and margins that matter around template statements such as `{% if %}`.
/// They are stored on the sentences in `data`, so that changing them counts as a difference.
pub fn note_surroundings(data: &mut DocumentData) {
    if data.nodes.iter().all(|node| node.kind != BlockKind::Control) {
        return;
    }
    let sentences = |run: Range<usize>| run.map(|index| Sentence { data: &*data, index });
    let headings = Vec::from_iter(sentences(0..data.records.len()).filter(|it| it.level() > 0));
    let headings_before = |index: usize| headings.partition_point(|it| it.index() < index);
    let mut levels = Vec::new();
    let mut blank_lines = Vec::new();
    let mut margins = Vec::from_iter(sentences(0..data.records.len()).filter_map(margin_below_tag));
    // Once the tags are gone, two indented code blocks may become neighbours. They then form one block, which
    // includes the blank lines between them. So record the blank lines between a tag and indented code.
    for tag in sentences(0..data.records.len()).filter(is_control) {
        let below = sentences(tag.index() + 1..data.records.len()).next();
        let after_code = tag.previous().is_some_and(is_indented_code).then_some(tag);
        let beside = after_code.into_iter().chain(below.filter(|&it| is_indented_code(it)));
        blank_lines.extend(beside.map(|it| (it.index(), blank_lines_above(it))));
    }
    for statement in outermost_statements(data) {
        let tags = Vec::from_iter(sentences(statement.clone()).filter(is_control));
        if headings_before(statement.start) < headings_before(statement.end) {
            for tag in &tags {
                let (above, below) = headings.split_at(headings_before(tag.index()));
                let [above, below] =
                    [above.last(), below.first()].map(|it| it.map_or(0, |it| it.level()));
                levels.push((tag.index(), Unrendered::BetweenHeadings { above, below }));
            }
        }
        // Blank lines beside tags matter only if a tag trims whitespace, as `{%- if a %}` does. Other
        // tags leave a blank line anyway.
        let mut marks = sentences(statement.clone()).flat_map(Sentence::marked);
        let trims = marks.any(|(kind, tag)| kind == MarkKind::Template && syntax::trims(tag));
        if trims {
            let end = |tag: &Sentence<'_>| data.records.len().min(tag.index() + 2);
            let beside = tags.iter().flat_map(|tag| sentences(tag.index()..end(tag)));
            blank_lines.extend(beside.filter(follows_blank_line).map(|it| (it.index(), 1)));
            // In `  {% if a %}`, the spaces before the tag stay in the output. If the next tag ends in `-%}`, the text
            // below loses its own indentation, and may get those spaces instead. So record each such tag's margin.
            let untrimmed = tags.iter().filter(|tag| !syntax::trims(tag.text()));
            margins.extend(untrimmed.map(|&tag| (tag.index(), whole_margin(tag))));
        }
        // When a branch is skipped, an indented line below one tag may land under the block above another tag. If that
        // block is a list item, the line becomes part of it. So record the margin of the block above each tag.
        let mut below_tags =
            tags.iter().filter_map(|tag| sentences(tag.index() + 1..data.records.len()).next());
        if below_tags.any(|it| margin_below_tag(it).is_some_and(|(_, margin)| margin.columns() > 0))
        {
            let above = tags.iter().filter_map(|tag| tag.previous()).filter(|it| !is_control(it));
            let starts = above.flat_map(|it| sentences(it.block().sentences()).next());
            margins.extend(starts.map(|it| (it.index(), whole_margin(it))));
        }
        // A list item may start inside an `{% if %}` and continue below the `{% endif %}`. If the condition is false,
        // the item's indented lines below the `{% endif %}` are left without a bullet. A blank line would then turn
        // them into code, so record their indentation and the blank lines above them.
        let below = sentences(statement.end..data.records.len());
        let is_rest = |it: &Sentence<'_>| {
            let mut items = it.block().outward().filter(|block| block.kind().is_item());
            items.any(|item| statement.contains(&item.sentences().start))
        };
        for block in below.take_while(is_rest).filter(|it| it.starts_block()) {
            blank_lines.extend(follows_blank_line(&block).then_some((block.index(), 1)));
            margins.push((block.index(), whole_margin(block)));
        }
    }
    for (tag, levels) in levels {
        data.records[tag].container.unrendered = Some(levels);
    }
    for (sentence, count) in blank_lines {
        let recorded = &mut data.records[sentence].code_break.blank_lines;
        *recorded = count.max(*recorded);
    }
    for (sentence, margin) in margins {
        data.records[sentence].code_break.margin = margin;
    }
}

/// If `sentence` is right below a template tag, returns its index and the part of its margin that matters.
///
/// Below `else`, `endif` or `for`, indentation matters: what comes before the line in the built page depends on the
/// condition or the loop, so an indented line may land in different list items. Below a tag that trims whitespace, a
/// bullet matters: without one, the line joins the block above.
fn margin_below_tag(sentence: Sentence<'_>) -> Option<(usize, Margin)> {
    let above = sentence.previous().filter(|it| is_control(it) && !is_control(&sentence))?;
    let (_, tag) = above.marked().next()?;
    let edge = Template::at_start_of(tag)?.edge(tag);
    let may_follow_another_block =
        matches!(edge, Edge::Branches | Edge::Closes(_) | Edge::Opens("for"));
    let is_indented = margin(sentence).starts_with([' ', '\t']) && !syntax::trims_after(tag);
    let whole = whole_margin(sentence);
    if may_follow_another_block && is_indented {
        return Some((sentence.index(), whole));
    }
    syntax::trims(tag).then(|| (sentence.index(), Margin::new(0, whole.has_bullet())))
}

/// Returns the indentation, bullets and `>` marks of the line on which `sentence` starts.
fn margin(sentence: Sentence<'_>) -> &str {
    let start = sentence.data.source[..sentence.span().start].rsplit('\n').next();
    let start = start.unwrap_or_default();
    &start[..start.len() - without_margin(start).len()]
}

fn whole_margin(sentence: Sentence<'_>) -> Margin {
    let margin = margin(sentence);
    Margin::new(columns(margin), !without_indent(margin, usize::MAX).is_empty())
}

/// Returns the sentence indices of each outermost template statement, such as from `{% if %}` through
/// `{% endif %}`.
fn outermost_statements(data: &DocumentData) -> Vec<Range<usize>> {
    let sentences = (0..data.records.len()).map(|index| Sentence { data, index });
    let mut statements = Vec::<Range<usize>>::new();
    for enclosure in Enclosures::of(sentences).all {
        let is_inner = statements.last().is_some_and(|outer| enclosure.open < outer.end);
        let ends = [enclosure.open, enclosure.close].map(|index| Sentence { data, index });
        if !is_inner && ends.iter().any(is_control) {
            statements.push(enclosure.open..enclosure.close + 1);
        }
    }
    statements
}

fn is_control(sentence: &Sentence<'_>) -> bool {
    sentence.block().kind() == BlockKind::Control
}

/// Whether `sentence` is a line of a code block that has no fence or tag above its first line.
fn is_indented_code(sentence: Sentence<'_>) -> bool {
    let block = sentence.block();
    let first = Sentence { index: block.sentences().start, ..sentence };
    block.kind() == BlockKind::Code
        && first.role() == Role::Body
        && first.line() == sentence.data.line_at(block.span().start)
}

fn follows_blank_line(sentence: &Sentence<'_>) -> bool {
    sentence.starts_block() && blank_lines_above(*sentence) > 0
}

fn blank_lines_above(sentence: Sentence<'_>) -> u16 {
    let above = sentence.data.source[..sentence.span().start].rsplit('\n').skip(1);
    let blank = above.take_while(|it| it.trim_matches([' ', '\t', '>']).is_empty());
    blank.count().try_into().unwrap_or(u16::MAX)
}
