//! What the parser passes on raw: code blocks, tags, comments and HTML blocks.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{BrokenLink, Parser, RefDefs};

use super::inline::{Open, unwrapped};
use super::{OPTIONS, Origin, Walker};
use crate::text::html::{self, Excerpt, Part, SHIELD};
use crate::text::{MarkKind, Medium, OverLimit, Role};

impl Walker<'_, '_> {
    pub(super) fn unshielded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.origin {
            Origin::Html(..) if text.contains(SHIELD) => text.replace(SHIELD, "").into(),
            _ => text.into(),
        }
    }

    pub(super) fn inline_html(&mut self, html: &str, range: Range<usize>) {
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

    pub(super) fn code(&mut self, block: &Excerpt, range: Range<usize>) {
        if !range.is_empty() {
            block.lines(range).for_each(|(line, place)| self.builder.code_line(line, place));
        }
    }

    fn typed(&mut self, block: &Excerpt, range: Range<usize>) {
        for (line, place) in block.lines(range) {
            self.builder.prose.words(line, place);
            self.builder.prose.space();
        }
    }

    pub(super) fn html_block(
        &mut self,
        block: &Excerpt,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        if matches!(self.origin, Origin::Html(..)) || block.text.contains(SHIELD) {
            self.typed(block, 0..block.text.len());
            return Ok(());
        }
        let outer = self.origin;
        for part in html::parts(block) {
            match part {
                Part::Comment(inside, whole) => {
                    let whole = block.place(whole);
                    self.builder.prose.open_markup(whole.start);
                    self.typed(block, inside);
                    self.builder.prose.close_markup(whole.end);
                    self.builder.end_block(Medium::Comment, Role::Body);
                }
                Part::Code(code) => self.code(block, code),
                Part::Markdown(run) => {
                    let resolve = |link: BrokenLink<'_>| {
                        let found = references.get(&link.reference)?;
                        let title = found.title.as_deref().unwrap_or_default();
                        Some((found.dest.to_string().into(), title.to_owned().into()))
                    };
                    let origin = Origin::Html(&run, references, &outer);
                    let mut inner = Walker::new(&run.text, origin, self.builder, self.definitions);
                    inner.nesting = self.nesting;
                    inner.walk(Parser::new_with_broken_link_callback(
                        &run.text,
                        OPTIONS,
                        Some(resolve),
                    ))?;
                }
            }
        }
        Ok(())
    }
}
