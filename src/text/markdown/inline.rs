//! What stands inside a block: text, code spans, emphasis, links, tags and comments.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, RefDefs, Tag};

use super::walker::{Open, Origin, Walker};
use crate::text::html::{self, SHIELD};
use crate::text::limits::OverLimit;
use crate::text::prose::canonical;
use crate::text::record::{MarkKind, Medium, Role};
use crate::text::words::joins;

impl<'a> Walker<'a, '_> {
    pub(super) fn start_inline(
        &mut self,
        tag: &Tag<'a>,
        range: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        self.begin_inline(&range);
        let place = self.origin.place(range.clone());
        match tag {
            Tag::Emphasis | Tag::Strong => {
                let width = if *tag == Tag::Strong { 2 } else { 1 };
                let marks = &self.text[range.start..range.start + width];
                let kept = if is_inside_word(self.text, range) { marks } else { "" };
                self.builder.prose.open_markup(place.start);
                self.builder.prose.literal(kept, place.start..place.start + width);
                self.open.push(Open::Emphasis(kept));
            }
            Tag::Strikethrough => {
                let start = self.builder.prose.literal("~~", place.start..place.start);
                self.open.push(Open::Strike(start));
            }
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                self.builder.prose.open_markup(place.start);
                self.open.push(Open::Autolink);
            }
            Tag::Link { dest_url: url, title, id, .. }
            | Tag::Image { dest_url: url, title, id, .. } => {
                if !id.is_empty() {
                    self.use_reference(id, url.len() + title.len(), references)?;
                }
                // A link whose text is its own URL is an autolink, spelled out.
                let rest =
                    self.text[range].strip_prefix('[').and_then(|rest| rest.strip_prefix(&**url));
                if rest.is_some_and(|rest| rest.starts_with(']'))
                    && title.is_empty()
                    && url.contains("://")
                {
                    self.builder.prose.open_markup(place.start);
                    self.open.push(Open::Autolink);
                    return Ok(());
                }
                let opening = if matches!(tag, Tag::Image { .. }) { "![" } else { "[" };
                let start = self.builder.prose.literal(opening, place.start..place.start);
                self.open.push(Open::Link(start, link_target(url, title)));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn end_inline(&mut self, range: Range<usize>) {
        let (end, prose) = (self.origin.place(range).end, &mut self.builder.prose);
        match self.open.pop() {
            Some(Open::Emphasis(kept)) => _ = prose.literal(kept, end..end),
            Some(Open::Strike(start)) => {
                prose.literal("~~", end..end);
                enclose(&mut prose.strikes, start..prose.text.len());
            }
            Some(Open::Link(start, target)) => {
                prose.marked(MarkKind::Target, &target, end..end);
                enclose(&mut prose.links, start..prose.text.len());
            }
            Some(Open::Autolink) | None => {}
        }
        prose.close_markup(end);
    }

    pub(super) fn leaf(&mut self, event: &Event<'a>, range: Range<usize>) {
        let place = self.origin.place(range.clone());
        let content = match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.unshielded(text)
            }
            _ => Cow::Borrowed(""),
        };
        if let Some(raw) = &mut self.raw {
            return raw.push(&content, place);
        }
        // A bar inside a cell is not the bar between two.
        let in_cell = self.role == Role::Row && content.contains('|');
        let content = if in_cell { content.replace('|', "\\|").into() } else { content };
        let after_gap = self.covered < range.start || self.builder.prose.is_empty();
        self.begin_inline(&range);
        let prose = &mut self.builder.prose;
        match event {
            Event::Text(_) => {
                if after_gap && self.text[..range.start].ends_with('\\') {
                    prose.open_markup(place.start.saturating_sub(1));
                }
                prose.words(&content, place);
            }
            Event::Code(_) if self.text[range.clone()].contains('\n') => {
                prose.marked(MarkKind::Code, &unwrapped(&content), place);
            }
            Event::Code(_) => prose.marked(MarkKind::Code, &content, place),
            Event::FootnoteReference(label) => prose.words(&format!("[^{label}]"), place),
            Event::TaskListMarker(done) => {
                prose.literal(if *done { "[x]" } else { "[ ]" }, place);
                prose.space();
            }
            Event::InlineHtml(_) | Event::Html(_) => self.inline_html(&content, range),
            _ => prose.space(),
        }
    }

    fn unshielded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.origin {
            Origin::Html(..) if text.contains(SHIELD) => text.replace(SHIELD, "").into(),
            _ => text.into(),
        }
    }

    fn inline_html(&mut self, html: &str, range: Range<usize>) {
        let place = self.origin.place(range.clone());
        // Inside a link or a strike, a break would cut the markup in two; there it stays a tag.
        let may_break = self.open.iter().all(|open| matches!(open, Open::Emphasis(_)));
        if html.starts_with("<!--") && may_break {
            self.builder.end_block(Medium::Prose, self.role);
            let inside = html::comment(html, 0).0;
            self.builder.prose.open_markup(place.start);
            let mut lines = html[inside.clone()].split_inclusive('\n');
            // The parser leaves the marks of a quote in the later lines of a comment.
            let margin: &[char] = if self.builder.quotes > 0 { &['>', ' '] } else { &[] };
            let text: String = lines
                .next()
                .into_iter()
                .chain(lines.map(|line| line.trim_start_matches(margin)))
                .collect();
            self.builder.prose.words(&text, place.start + inside.start..place.end);
            self.builder.prose.close_markup(place.end);
            return self.builder.end_block(Medium::Comment, Role::Body);
        }
        // CommonMark takes a closing tag at the margin for more of the list item above it.
        let at_margin = html.starts_with("</")
            && may_break
            && self.text[..range.start].ends_with('\n')
            && matches!(self.text[range.end..].chars().next(), None | Some('\n'));
        if at_margin {
            self.builder.end_block(Medium::Prose, self.role);
        }
        self.builder.prose.marked(MarkKind::Tag, &unwrapped(html), place);
        if at_margin {
            self.builder.end_outside_items();
        }
    }
}

fn unwrapped(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Appends `outer` in place of the ranges that it holds, so that the list stays sorted.
fn enclose(ranges: &mut Vec<Range<usize>>, outer: Range<usize>) {
    ranges.truncate(ranges.partition_point(|range| range.start < outer.start));
    ranges.push(outer);
}

/// Whether the emphasis at `range` is more likely part of a name or a path, as in `__init__.py`.
fn is_inside_word(text: &str, range: Range<usize>) -> bool {
    fn touches(beyond: impl Iterator<Item = char>) -> bool {
        let mut beyond = beyond.take(8).skip_while(|c| matches!(c, '*' | '_'));
        match beyond.next() {
            Some('.') => beyond.next().is_some_and(joins),
            // Between two emphasised words, a slash is an "or".
            Some('/') => !matches!(beyond.next(), Some('*' | '_')),
            Some(c) => joins(c),
            None => false,
        }
    }
    let called = text[..range.end].ends_with('_') && text[range.end..].starts_with('(');
    let is_glob = text[range.clone()].trim_matches(['*', '_']).starts_with('/')
        && text[..range.start].ends_with('/');
    called
        || is_glob
        || touches(text[..range.start].chars().rev())
        || touches(text[range.end..].chars())
}

/// The canonical end of a link, whether it was written inline or by reference.
fn link_target(destination: &str, title: &str) -> String {
    let destination: Cow<'_, str> = if destination.contains(' ') {
        destination.replace(' ', "%20").into()
    } else {
        destination.into()
    };
    match title {
        "" => ["](", &destination, ")"].concat(),
        _ => ["](", &destination, " \"", &canonical(title), "\")"].concat(),
    }
}
