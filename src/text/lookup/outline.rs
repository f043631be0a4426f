//! The link anchors and the numbered steps of a rendered document.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use crate::model::{composed, spliced, whole_lines};
use crate::text::document::Document;
use crate::text::markdown::{OPTIONS, masked};
use crate::text::split::html::attributes;
use crate::text::split::syntax::{self, Dialect};
use crate::text::tree::block::Block;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{MarkKind, Role, Unrendered};
use crate::text::tree::sentence::Sentence;
use crate::text::words::joins;

/// An item of a numbered list, or a heading that starts with a number.
#[derive(Debug, Clone)]
pub struct Step {
    pub number: u32,
    pub bytes: Range<usize>,
    pub sentences: Range<usize>,
    /// An id that all items of one list share. `None` for a heading.
    pub list: Option<usize>,
}

impl Document {
    /// The text of each heading as a browser shows it: with its original spacing, and without images.
    fn headings(&self) -> Vec<String> {
        let mut headings = Vec::new();
        let mut open = None::<String>;
        let mut images = 0;
        let mut html = String::new();
        let body = &self.source()[self.body()..];
        let (parsed, masks) = masked(body, Dialect::Markdown);
        Parser::new_ext(&parsed, OPTIONS).into_offset_iter().for_each(
            |(event, bytes)| match event {
                Event::Start(Tag::Heading { .. }) => open = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => {
                    headings.extend(open.take().map(without_tabs_at_end));
                }
                Event::Start(Tag::Image { .. }) => images += 1,
                Event::End(TagEnd::Image) => images -= 1,
                Event::Text(text) | Event::Code(text) | Event::InlineMath(text) if images == 0 => {
                    let text = if masks.first_in(&bytes).is_some() { &body[bytes] } else { &text };
                    open.iter_mut().for_each(|open| open.push_str(text));
                }
                Event::Html(text) => html.push_str(&text),
                Event::End(TagEnd::HtmlBlock) => {
                    headings.extend(html_headings(&std::mem::take(&mut html)));
                }
                _ => {}
            },
        );
        headings
    }

    /// Every name that a link's `#fragment` can point to: GitHub's slug of each heading, explicit ids
    /// such as `{#id}`, and the `id` or `name` of HTML tags.
    pub(crate) fn anchors(&self) -> HashSet<String> {
        let mut anchors = HashSet::from_iter(numbered_slugs(self.headings()));
        let tags = self.marked().filter(|(kind, ..)| *kind == MarkKind::Tag);
        let of_tags = tags.flat_map(|(_, tag, _)| attributes(tag, &["id", "name"]));
        let headings = self.blocks().filter(|block| block.kind() == BlockKind::Heading);
        let of_headings = headings.filter_map(|it| syntax::heading_id(&self.source()[it.span()]));
        // A line such as `{: #id }` can give an id to any block, not only to a heading.
        let lists = self.sentences().filter(|it| it.role() == Role::Directive);
        let of_lists = lists.filter_map(|it| syntax::heading_id(it.text()));
        anchors.extend(of_tags.chain(of_headings).chain(of_lists).map(str::to_owned));
        anchors
    }

    /// Returns two things for each heading: the index of its first sentence, and its link anchor. The anchor is
    /// computed without parsing the file again. So for a heading with unusual markup, it may differ from the exact one
    /// that [anchors](Self::anchors) gives.
    pub(crate) fn heading_anchors(&self) -> Vec<(usize, String)> {
        self.heading_anchors_after(|text| text)
    }

    /// Like [`heading_anchors`](Self::heading_anchors), but passes each heading's text through `edit` first.
    pub(crate) fn heading_anchors_after(
        &self,
        edit: impl Fn(String) -> String,
    ) -> Vec<(usize, String)> {
        let headings = Vec::from_iter(self.blocks().filter(|it| it.kind() == BlockKind::Heading));
        let visible = |sentence: Sentence<'_>| {
            let marks = sentence.marks();
            let hidden = marks.filter(|(kind, _)| matches!(kind, MarkKind::Target | MarkKind::Tag));
            spliced(sentence.text(), hidden.map(|(_, range)| (range, "")))
        };
        // Use the heading's source text where possible. Spaces next to Chinese text are removed from sentences, but
        // they count in the anchor, where each becomes a `-`.
        let text = |it: &Block<'_>| match plain_heading(&self.source()[it.span()]) {
            Some(typed) => composed(typed).replace('`', ""),
            None => Vec::from_iter(self.run(it.sentences()).map(visible)).join(" "),
        };
        let slugs = numbered_slugs(headings.iter().map(text).map(edit));
        let anchor = |(heading, slug): (&Block<'_>, String)| {
            let own_id = syntax::heading_id(&self.source()[heading.span()]);
            (heading.sentences().start, own_id.map_or(slug, str::to_owned))
        };
        headings.iter().zip(slugs).map(anchor).collect()
    }

    /// Calls `visit` with the [anchors](Self::anchors) that can be found without parsing again. Nearly all can: those
    /// from `<a name="x">`, and those from headings whose only markup is code spans.
    pub(crate) fn plain_anchors(&self, mut visit: impl FnMut(&str)) {
        let mut anchor = String::new();
        for sentence in self.sentences() {
            if sentence.role() == Role::Heading
                && sentence.starts_block()
                && sentence.container().unrendered != Some(Unrendered::InHtml)
            {
                let source = self.source().as_bytes();
                let at = sentence.span().start;
                let start = memchr::memrchr(b'\n', &source[..at]).map_or(0, |newline| newline + 1);
                let line = whole_lines(&self.source()[start..]).next().and_then(plain_heading);
                line.into_iter().for_each(|heading| visit(slug(&composed(heading), &mut anchor)));
            }
            for (_, tag) in sentence.marked().filter(|(kind, _)| *kind == MarkKind::Tag) {
                let name = tag.strip_prefix("<a name=\"").or(tag.strip_prefix("<a id=\""));
                name.and_then(|rest| rest.split_once('"'))
                    .into_iter()
                    .for_each(|(name, _)| visit(name));
            }
        }
    }

    /// The document's numbered steps, each with the number that a reader would give it.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::<Step>::new();
        // For each list block: (list id, number typed on the last item, number that a reader gives that
        // item). Several blocks share an id if they continue one list.
        let mut lists = HashMap::default();
        for item in self.blocks().filter(|block| block.kind() == BlockKind::Item) {
            let Some(typed) = leading_number(&self.source()[item.span()]) else { continue };
            let own = item.parent().map_or(0, Block::index);
            let (list, number) = match lists.get(&own) {
                // If every item is typed as `1.`, a reader still counts 1, 2, 3.
                Some(&(list, last_typed, last)) if last_typed == typed => (list, last + 1),
                Some(&(list, ..)) => (list, typed),
                // A list whose numbering continues that of the previous list is part of that list.
                None => {
                    let goes_on = steps.last().filter(|last| last.number + 1 == typed);
                    (goes_on.and_then(|last| last.list).unwrap_or(own), typed)
                }
            };
            lists.insert(own, (list, typed, number));
            steps.push(Step {
                number,
                bytes: item.span(),
                sentences: item.sentences(),
                list: Some(list),
            });
        }
        for heading in self.sentences().filter(|it| it.role() == Role::Heading && it.starts_block())
        {
            let number = heading.step_label().and_then(|label| {
                leading_number(label.trim_start_matches(|c: char| !c.is_ascii_digit()))
            });
            let is_step = heading.text().starts_with(|c: char| c.is_ascii_digit())
                || heading.text().to_lowercase().starts_with("step ");
            if let (Some(number), true) = (number, is_step) {
                let sentences = heading.index()..heading.index() + 1;
                steps.push(Step { number, bytes: heading.span(), sentences, list: None });
            }
        }
        steps
    }
}

impl<'a> Sentence<'a> {
    /// The numbered label, such as `Step 3` or `3`, if the sentence is a heading that starts with one.
    pub(crate) fn step_label(self) -> Option<&'a str> {
        let is_heading = self.role() == Role::Heading && self.starts_block();
        let label =
            is_heading.then(|| self.text().split([':', ')']).next())??.split(". ").next()?;
        let is_number = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<f32>().is_ok()
        };
        let words = label.split(' ').take(2).position(is_number)?;
        let end = label.split(' ').take(words + 1).map(|word| word.len() + 1).sum::<usize>() - 1;
        Some(&label[..end])
    }
}

/// Trims a heading that ends in a tab. The parser keeps that whitespace, and GitHub does not.
fn without_tabs_at_end(heading: String) -> String {
    if heading.ends_with('\t') { heading.trim_ascii_end().to_owned() } else { heading }
}

fn leading_number(text: &str) -> Option<u32> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let has_fraction =
        rest.strip_prefix('.').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    if has_fraction { None } else { digits.parse().ok() }
}

fn html_headings(html: &str) -> Vec<String> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)<!--.*?-->|<h[1-6](?:\s[^>]*)?>(.*?)</h[1-6]\s*>").expect("valid")
    });
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[^>]*>|&#?\w+;").expect("valid"));
    if !html.contains("</h") && !html.contains("</H") {
        return Vec::new();
    }
    // Drop tags, and let the parser decode entities such as `&amp;`.
    let text = |markup: &regex::Captures<'_>| {
        let texts = Parser::new(&markup[0]).filter_map(|event| match event {
            Event::Text(text) if markup[0].starts_with('&') => Some(text.to_string()),
            _ => None,
        });
        String::from_iter(texts)
    };
    let headings = HEADING.captures_iter(html).filter_map(|found| found.get(1));
    headings.map(|inside| MARKUP.replace_all(inside.as_str(), text).into_owned()).collect()
}

/// Returns the text of the `#` heading on `line`, if it has so little markup that its link anchor can be
/// computed without parsing.
fn plain_heading(line: &str) -> Option<&str> {
    let text = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim_ascii();
    let bytes = text.as_bytes();
    let mut is_code = false;
    let is_plain = bytes.iter().enumerate().all(|(at, &byte)| {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| bytes.get(at).unwrap_or(&b' '));
        is_code ^= byte == b'`';
        match byte {
            // Reject double backticks, and a code span that starts with a space, which the parser may strip.
            b'`' => *after != b'`' && !(is_code && *after == b' '),
            b'_' => is_code || before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric(),
            _ => {
                !byte.is_ascii()
                    || byte.is_ascii_alphanumeric()
                    || b" -.,:;()/?'\"+=".contains(&byte)
            }
        }
    });
    (is_plain && !is_code).then_some(text)
}

/// The anchor of each heading, as GitHub spells it: the second "Usage" is `usage-1`.
fn numbered_slugs(headings: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::default();
    let mut repeats = HashMap::<_, usize>::default();
    let anchor = |heading: String| {
        let slug = slug(&composed(&heading), &mut String::new()).to_owned();
        let repeats = repeats.entry(slug.clone()).or_default();
        let mut anchor = slug.clone();
        while !taken.insert(anchor.clone()) {
            *repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
        anchor
    };
    headings.into_iter().map(anchor).collect()
}

/// Turns `heading` into GitHub's anchor. Writes into `slug`, so that callers can reuse one buffer.
fn slug<'s>(heading: &str, slug: &'s mut String) -> &'s str {
    slug.clear();
    for c in heading.chars() {
        match c {
            ' ' | '-' => slug.push('-'),
            _ if c.is_ascii_alphanumeric() || c == '_' => slug.push(c.to_ascii_lowercase()),
            _ if !c.is_ascii() && (c.is_alphanumeric() || joins(c)) => {
                slug.extend(c.to_lowercase());
            }
            _ => {}
        }
    }
    slug
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_anchor_is_one_that_a_second_parse_finds_too() {
        #[rustfmt::skip]
        const SCRAPS: &[&str] = &[
            "\n# ", "\n## ", "\n\n", "Pot", "a b", " ", "  ", "`", "`x_`", "` y `", "_", "a_b", "*", "::", ". ", " #", "&amp;", "é", "e\u{301}", "\u{A0}", "字，", "\t",
            "\\", "<a name=\"n\">", "<a id=\"i\"></a>", "<div>\n", "<!-- ", " -->", "\n```\n", "\n> ", "\n- ", "\n---", "[a](b)",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut found = 0;
        for _ in 0..20_000 {
            let markdown =
                String::from_iter((0..rng.usize(..9)).map(|_| SCRAPS[rng.usize(..SCRAPS.len())]));
            let document = Document::parse(format!("# {markdown}")).unwrap();
            let anchors = document.anchors();
            document.plain_anchors(|anchor| {
                assert!(anchors.contains(anchor), "{anchor:?} of {markdown:?}");
                found += 1;
            });
        }
        assert!(found > 5000, "{found}");
    }
}
