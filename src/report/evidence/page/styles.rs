//! Text with its looks: what is code, emphasis or a link, and which side has it.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::shown::Shown;
use crate::model::Flag;
use crate::report::display::marks::{Stretch, marks};
use crate::text::flow::needs_no_space;
use crate::text::operative::Operative;
use crate::text::{Document, Emphasis, MarkKind, Medium, Role, Sentence};

/// A set of the bits below. `script/runs.js` has the same.
pub type Style = u16;

const CODE: Style = 1;
const STRONG: Style = 1 << 1;
const ITALIC: Style = 1 << 2;
const LINK: Style = 1 << 3;
/// Markup that is shown faintly, such as a tag.
const QUIET: Style = 1 << 4;
/// Markup that is not shown, such as the brackets of a link.
const HIDDEN: Style = 1 << 5;
const STRUCK: Style = 1 << 6;
/// The bar between two cells.
const BAR: Style = 1 << 7;
pub const ONLY_UPSTREAM: Style = 1 << 8;
pub const ONLY_PORT: Style = 1 << 9;
pub const MOVED: Style = 1 << 10;
/// A negation, an obligation or a number that has changed.
const OPERATIVE: Style = 1 << 11;

/// A sentence shows at most so many emphases and links, since each is searched for.
const MOST_STYLED: usize = 200;

/// Some text in one style.
pub struct Run {
    pub style: Style,
    pub text: String,
}

/// Plain text is only a string, since most text is plain.
impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.style {
            0 => Shown::new(&self.text).serialize(serializer),
            style => (style, Shown::new(&self.text)).serialize(serializer),
        }
    }
}

/// A text, and the style of each of its bytes.
#[derive(Default)]
pub struct Styled {
    pub text: String,
    styles: Vec<Style>,
}

/// Styles the sentences of one document, which come in order.
pub struct Styler<'a> {
    pub document: &'a Document,
    /// The last block that was asked for, by its index, and its emphases.
    block: usize,
    emphases: Vec<Emphasis>,
}

impl<'a> Styler<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, block: 0, emphases: Vec::new() }
    }

    pub fn styled(&mut self, sentences: Range<usize>) -> Styled {
        let mut all = Styled::default();
        for sentence in self.document.run(sentences) {
            if !all.text.is_empty() && !needs_no_space(&all.text, sentence.text()) {
                all.text.push(' ');
            }
            let start = all.text.len();
            all.text += sentence.text();
            all.styles.resize(all.text.len(), 0);
            let styles = &mut all.styles[start..];
            if sentence.container().medium == Medium::Prose {
                self.emphasise(sentence, styles);
            }
            style_markup(sentence, styles);
        }
        all
    }

    fn emphasise(&mut self, sentence: Sentence<'_>, styles: &mut [Style]) {
        if self.block != sentence.block().index() {
            self.block = sentence.block().index();
            self.emphases = sentence.block().emphases();
        }
        let first = self.emphases.partition_point(|it| it.ends_before(sentence));
        let inside = self.emphases[first..].iter().take_while(|it| it.starts_before(sentence));
        for emphasis in inside.take(MOST_STYLED) {
            let style = if emphasis.is_strong { STRONG } else { ITALIC };
            add(styles, emphasis.within(sentence).unwrap_or_default(), style);
        }
    }
}

fn add(styles: &mut [Style], range: Range<usize>, style: Style) {
    styles.get_mut(range).into_iter().flatten().for_each(|it| *it |= style);
}

fn style_markup(sentence: Sentence<'_>, styles: &mut [Style]) {
    let text = sentence.text();
    for (nth, (kind, range)) in sentence.marks().enumerate() {
        match kind {
            MarkKind::Code | MarkKind::Command => add(styles, range, CODE),
            MarkKind::Target if nth < MOST_STYLED => style_link(text, range, styles),
            MarkKind::Margin | MarkKind::TaskBox | MarkKind::Import => {}
            _ => add(styles, range, QUIET),
        }
    }
    if sentence.container().struck && !text.contains("~~") {
        add(styles, 0..text.len(), STRUCK);
    }
    match sentence.role() {
        Role::Label => {
            add(styles, 0..text.len() - text.trim_start_matches(['`', '~']).len(), HIDDEN);
        }
        Role::Header | Role::Row => {
            for (at, _) in text.match_indices('|') {
                if text[..at].ends_with('\\') {
                    styles[at - 1] |= HIDDEN;
                } else {
                    styles[at] = BAR;
                }
            }
        }
        _ => {}
    }
}

/// `target` is the `](destination)` of a link in `text`.
fn style_link(text: &str, target: Range<usize>, styles: &mut [Style]) {
    let mut depth = 0;
    let opening = (0..target.start).rfind(|&at| {
        let is_markup = styles[at] & (CODE | QUIET) == 0;
        depth += i32::from(is_markup && text.as_bytes()[at] == b']');
        depth -= i32::from(is_markup && text.as_bytes()[at] == b'[');
        depth < 0
    });
    // With no opening, the link's text has begun in the sentence before.
    add(styles, opening.map_or(0, |at| at + 1)..target.start, LINK);
    if let Some(at) = opening {
        styles[at] |= HIDDEN;
        if text[..at].ends_with('!') {
            styles[at - 1] |= QUIET;
        }
    }
    styles[target.start] |= HIDDEN;
    add(styles, target.start + 1..target.end, HIDDEN | QUIET);
}

impl Styled {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), styles: vec![0; text.len()] }
    }

    /// Appends this `range` of it to `runs`, with one more `style`.
    pub fn push_to(&self, runs: &mut Vec<Run>, range: Range<usize>, style: Style) {
        let mut start = range.start;
        for alike in self.styles[range].chunk_by(|a, b| a == b) {
            let text = &self.text[start..start + alike.len()];
            start += alike.len();
            match runs.last_mut() {
                // Nobody needs the brackets of a link, which are on both sides of its text.
                _ if alike[0] & (HIDDEN | QUIET) == HIDDEN => {}
                Some(last) if last.style == alike[0] | style => last.text += text,
                _ => runs.push(Run { style: alike[0] | style, text: text.to_owned() }),
            }
        }
    }

    pub fn runs(&self, style: Style) -> Vec<Run> {
        let mut runs = Vec::new();
        self.push_to(&mut runs, 0..self.text.len(), style);
        runs
    }

    /// Shows each destination that `range` touches, as that is where the link has changed.
    fn reveal(&mut self, range: &Range<usize>) {
        let is_destination = |style: &&mut Style| **style & (HIDDEN | QUIET) == HIDDEN | QUIET;
        let (before, rest) = self.styles.split_at_mut(range.start);
        let (inside, after) = rest.split_at_mut(range.len());
        let mut shown = Vec::new();
        if inside.first().or(after.first()).is_some_and(|it| it & HIDDEN != 0) {
            shown.extend(before.iter_mut().rev().take_while(is_destination));
        }
        if inside.last().is_some_and(|it| it & HIDDEN != 0)
            || !shown.is_empty() && inside.is_empty()
        {
            shown.extend(after.iter_mut().take_while(is_destination));
        }
        shown.extend(inside.iter_mut().filter(is_destination));
        shown.into_iter().for_each(|style| *style &= !HIDDEN);
    }

    /// Marks the words in `range` for which a finding has one of its `flags`.
    fn mark_operative(&mut self, range: &Range<usize>, flags: &[Flag]) {
        let mut start = range.start;
        for word in self.text[range.clone()].split(' ') {
            let found = Operative::of(word);
            let is_flagged = flags.iter().any(|flag| match flag {
                Flag::Negation => found.negations > 0,
                Flag::Obligation => !found.obligations.is_empty(),
                Flag::Number => !found.numbers.is_empty(),
                _ => false,
            });
            if is_flagged {
                add(&mut self.styles, start..start + word.len(), OPERATIVE);
            }
            start += word.len() + 1;
        }
    }
}

/// The two sides of a pair as one text, in which the words that differ belong to their side.
pub fn compared(mut upstream: Styled, mut port: Styled, flags: &[Flag]) -> Vec<Run> {
    let (mut old, mut new) = (0..0, 0..0);
    let next = |stretch: Stretch<'_>| {
        let (before, after) = match stretch {
            Stretch::Same(text) => (text, text),
            Stretch::Changed(before, after) => (before, after),
        };
        old = old.end..old.end + before.len();
        new = new.end..new.end + after.len();
        (old.clone(), new.clone(), matches!(stretch, Stretch::Changed(..)))
    };
    let stretches = Vec::from_iter(marks(&upstream.text, &port.text).into_iter().map(next));
    for (old, new, _) in stretches.iter().filter(|it| it.2) {
        for (side, range) in [(&mut upstream, old), (&mut port, new)] {
            side.reveal(range);
            side.mark_operative(range, flags);
        }
    }
    let mut runs = Vec::new();
    for (old, new, is_changed) in stretches {
        if is_changed {
            upstream.push_to(&mut runs, old, ONLY_UPSTREAM);
        }
        port.push_to(&mut runs, new, if is_changed { ONLY_PORT } else { 0 });
    }
    runs
}
