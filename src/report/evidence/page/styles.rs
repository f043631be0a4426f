//! Text with its looks: what is code, emphasis or a link, and which side has it.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::shown::Shown;
use crate::audit::Location;
use crate::model::Flag;
use crate::report::display::marks::{DiffPart, marks};
use crate::text::flow::needs_no_space;
use crate::text::operative::Operative;
use crate::text::{Document, Emphasis, MarkKind, Medium, Role, Sentence};

/// A set of the bits below. `script/runs.js` has the same.
pub type Style = u32;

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
/// In text that has moved away, a word that did not arrive with it.
const LEFT_BEHIND: Style = 1 << 12;
/// The `> ` of a quote that only one side has. Side by side, the quote's bar shows this instead.
const QUOTE_MARK: Style = 1 << 13;

/// The bits that are only formatting, and so can differ in text that both sides have.
const FORMATTING: Style = CODE | STRONG | ITALIC | STRUCK;
/// Shared text has the port's formatting. The bits in which upstream's differs are stored so far to the left.
const UPSTREAM_SHIFT: u32 = 14;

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
    /// How many block quotes it is in.
    quotes: u8,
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
            all.quotes = sentence.container().quotes;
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
    if sentence.container().struck {
        style_struck(text, styles);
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

/// A sentence that is only partly struck through has its `~~` in its text.
fn style_struck(text: &str, styles: &mut [Style]) {
    let marks = text.match_indices("~~").map(|(at, _)| at).filter(|&at| styles[at] & CODE == 0);
    let marks = Vec::from_iter(marks);
    if marks.is_empty() {
        add(styles, 0..text.len(), STRUCK);
    }
    for &[open, close] in marks.as_chunks().0 {
        add(styles, open..open + 2, HIDDEN | QUIET);
        add(styles, open + 2..close, STRUCK);
        add(styles, close..close + 2, HIDDEN | QUIET);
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
        Self { text: text.to_owned(), styles: vec![0; text.len()], quotes: 0 }
    }

    /// The text of a finding, which has a `> ` for each quote that it is in.
    pub fn of_location(location: &Location) -> Self {
        // In code, the same sign is mostly a prompt.
        if location.line_start.is_code() {
            return Self::plain(&location.text);
        }
        let text = location.text.trim_start_matches("> ");
        let quotes = (location.text.len() - text.len()) / "> ".len();
        Self { quotes: quotes as u8, ..Self::plain(text) }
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

    /// Records where `upstream`'s formatting of the same text, from `start` on, differs in this `range`.
    fn note_formatting(&mut self, range: Range<usize>, upstream: &Self, start: usize) {
        for (own, other) in self.styles[range].iter_mut().zip(&upstream.styles[start..]) {
            *own |= ((*own ^ other) & FORMATTING) << UPSTREAM_SHIFT;
        }
    }

    /// The port's text, with `upstream`'s formatting noted if that has the same text.
    pub fn with_formatting_of(mut self, upstream: &Self) -> Self {
        if self.text == upstream.text {
            self.note_formatting(0..self.text.len(), upstream, 0);
        }
        self
    }

    /// The cells of a table row, and the bars between them.
    fn cells_and_bars(&self) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        for bar in (0..self.text.len()).filter(|&at| self.styles[at] == BAR) {
            parts.extend([start..bar, bar..bar + 1]);
            start = bar + 1;
        }
        parts.push(start..self.text.len());
        parts
    }

    /// Shows the hidden markup that `range` touches, such as a link's destination, since it has changed.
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

/// A stretch of upstream's text, and the stretch that the port has for it.
struct Difference {
    upstream: Range<usize>,
    port: Range<usize>,
    is_changed: bool,
}

fn by_words(upstream: &Styled, port: &Styled) -> Vec<Difference> {
    let mut upstream_end = 0;
    let mut port_end = 0;
    let next = |stretch: DiffPart<'_>| {
        let (before, after) = match stretch {
            DiffPart::Same(text) => (text, text),
            DiffPart::Changed(before, after) => (before, after),
        };
        upstream_end += before.len();
        port_end += after.len();
        Difference {
            upstream: upstream_end - before.len()..upstream_end,
            port: port_end - after.len()..port_end,
            is_changed: matches!(stretch, DiffPart::Changed(..)),
        }
    };
    marks(&upstream.text, &port.text).into_iter().map(next).collect()
}

fn by_cells(upstream: &Styled, port: &Styled) -> Vec<Difference> {
    let [upstream_parts, port_parts] = [upstream, port].map(Styled::cells_and_bars);
    let part = |parts: &[Range<usize>], nth: usize| parts.get(nth).cloned().unwrap_or_default();
    let difference = |nth| {
        let before = part(&upstream_parts, nth);
        let after = part(&port_parts, nth);
        let is_changed = upstream.text[before.clone()].trim() != port.text[after.clone()].trim();
        Difference { upstream: before, port: after, is_changed }
    };
    (0..upstream_parts.len().max(port_parts.len())).map(difference).collect()
}

/// Finds what differs in a pair, and styles both sides for it.
fn differences(upstream: &mut Styled, port: &mut Styled, flags: &[Flag]) -> Vec<Difference> {
    // A value that has changed its column would otherwise show only as a bar that has moved.
    let words = |text| str::split(text, ['|', ' ']).filter(|word| !word.is_empty());
    let is_shifted_row = port.styles.contains(&BAR) && words(&upstream.text).eq(words(&port.text));
    let all = if is_shifted_row { by_cells(upstream, port) } else { by_words(upstream, port) };
    for difference in &all {
        if difference.is_changed {
            upstream.reveal(&difference.upstream);
            upstream.mark_operative(&difference.upstream, flags);
            port.reveal(&difference.port);
            port.mark_operative(&difference.port, flags);
        } else if difference.upstream.len() == difference.port.len() {
            port.note_formatting(difference.port.clone(), upstream, difference.upstream.start);
        }
    }
    all
}

/// The two sides of a pair as one text, in which the words that differ belong to their side.
pub fn compared(mut upstream: Styled, mut port: Styled, flags: &[Flag]) -> Vec<Run> {
    let mut runs = Vec::new();
    if upstream.quotes != port.quotes {
        let side = if upstream.quotes > port.quotes { ONLY_UPSTREAM } else { ONLY_PORT };
        let text = "> ".repeat(upstream.quotes.abs_diff(port.quotes).into());
        runs.push(Run { style: QUOTE_MARK | QUIET | side, text });
    }
    for difference in differences(&mut upstream, &mut port, flags) {
        if difference.is_changed {
            upstream.push_to(&mut runs, difference.upstream, ONLY_UPSTREAM);
        }
        port.push_to(&mut runs, difference.port, if difference.is_changed { ONLY_PORT } else { 0 });
    }
    runs
}

/// Upstream's side of a sentence that has moved away, and has become `port` at its new place.
pub fn departed(mut upstream: Styled, mut port: Styled, flags: &[Flag]) -> Vec<Run> {
    let mut runs = Vec::new();
    for difference in differences(&mut upstream, &mut port, flags) {
        let style = ONLY_UPSTREAM | MOVED | if difference.is_changed { LEFT_BEHIND } else { 0 };
        upstream.push_to(&mut runs, difference.upstream, style);
    }
    runs
}
