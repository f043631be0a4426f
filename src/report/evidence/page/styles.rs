//! Styles text for the HTML page: code, emphasis, links, and the words that only upstream or only the port has.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::shown::Shown;
use crate::audit::Location;
use crate::model::Flag;
use crate::report::display::marks::{DiffPart, marks};
use crate::text::flow::needs_no_space;
use crate::text::operative::Operative;
use crate::text::{Document, Emphasis, MarkKind, Medium, Role, Sentence};

/// How a piece of text is drawn, as bit flags such as `CODE` and `STRONG`. Keep the flags in step with `STYLE` in
/// `script/runs.js`.
pub type Style = u32;

const CODE: Style = 1;
const STRONG: Style = 1 << 1;
const ITALIC: Style = 1 << 2;
const LINK: Style = 1 << 3;
/// The style bit for markup that is shown faintly, such as an HTML tag.
const QUIET: Style = 1 << 4;
/// The style bit for markup that is not shown, such as the brackets of a link.
const HIDDEN: Style = 1 << 5;
const STRUCK: Style = 1 << 6;
/// The style bit for the `|` between two table cells.
const BAR: Style = 1 << 7;
pub const ONLY_UPSTREAM: Style = 1 << 8;
pub const ONLY_PORT: Style = 1 << 9;
pub const MOVED: Style = 1 << 10;
/// The style bit for a changed word that affects the meaning: a negation, a word such as "must", or a number.
const OPERATIVE: Style = 1 << 11;
/// The style bit for a changed or removed word of a moved sentence, shown at the sentence's old position.
const LEFT_BEHIND: Style = 1 << 12;
/// The style bit for a `> ` that a word diff inserts when upstream and the port differ in block quote depth. The
/// side-by-side view omits this mark, and draws a real block quote instead.
const QUOTE_MARK: Style = 1 << 13;

/// The style bits for formatting. They can differ even where upstream and the port have the same words.
const FORMATTING: Style = CODE | STRONG | ITALIC | STRUCK;
/// Shifting a formatting bit left by this much gives a bit that means "upstream and the port differ in this
/// formatting".
///
/// Text that both sides have is stored once, with the port's formatting. For example, `STRONG << UPSTREAM_SHIFT` is set
/// if the text is bold on only one side.
const UPSTREAM_SHIFT: u32 = 14;

/// A sentence gets styles for at most this many links, and this many bold or italic ranges. Each one needs a search of
/// the text, so a huge sentence would otherwise be slow.
const MAX_STYLED_PER_SENTENCE: usize = 200;

/// Some text in one style.
pub struct Run {
    pub style: Style,
    pub text: String,
}

/// Writes `[style, text]`, or just the text if it has no style, as most text has none.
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
    /// How many block quotes the text is nested in.
    quotes: u8,
}

/// Works out how to draw the sentences of one document. It caches the bold and italic ranges of one block, so it is
/// fastest when asked for sentences in order.
pub struct Styler<'a> {
    pub document: &'a Document,
    /// The index of the block whose bold and italic ranges are cached in `emphases`.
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
        for emphasis in inside.take(MAX_STYLED_PER_SENTENCE) {
            let style = if emphasis.is_strong { STRONG } else { ITALIC };
            add_style(styles, emphasis.within(sentence).unwrap_or_default(), style);
        }
    }
}

fn add_style(styles: &mut [Style], range: Range<usize>, style: Style) {
    styles.get_mut(range).into_iter().flatten().for_each(|it| *it |= style);
}

/// Styles the code, links, tags, strikethrough, code fences and table-cell `|` of `sentence`, but not its bold or
/// italic text. `styles` has one entry for each byte of the sentence.
fn style_markup(sentence: Sentence<'_>, styles: &mut [Style]) {
    let text = sentence.text();
    for (nth, (kind, range)) in sentence.marks().enumerate() {
        match kind {
            MarkKind::Code | MarkKind::Command => add_style(styles, range, CODE),
            MarkKind::Target if nth < MAX_STYLED_PER_SENTENCE => style_link(text, range, styles),
            MarkKind::Margin | MarkKind::TaskBox | MarkKind::Import => {}
            _ => add_style(styles, range, QUIET),
        }
    }
    if sentence.container().struck {
        style_struck(text, styles);
    }
    match sentence.role() {
        Role::Label => {
            add_style(styles, 0..text.len() - text.trim_start_matches(['`', '~']).len(), HIDDEN);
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

/// Strikes out the text between each pair of `~~`. If there is no `~~`, strikes out all of `text`: a fully struck-out
/// sentence is stored without its `~~`.
fn style_struck(text: &str, styles: &mut [Style]) {
    let marks = text.match_indices("~~").map(|(at, _)| at).filter(|&at| styles[at] & CODE == 0);
    let marks = Vec::from_iter(marks);
    if marks.is_empty() {
        add_style(styles, 0..text.len(), STRUCK);
    }
    for &[open, close] in marks.as_chunks().0 {
        add_style(styles, open..open + 2, HIDDEN | QUIET);
        add_style(styles, open + 2..close, STRUCK);
        add_style(styles, close..close + 2, HIDDEN | QUIET);
    }
}

/// Styles a link's text and hides its markup. `target` is the range of its `](destination)`.
fn style_link(text: &str, target: Range<usize>, styles: &mut [Style]) {
    let mut depth = 0;
    let opening = (0..target.start).rfind(|&at| {
        let is_markup = styles[at] & (CODE | QUIET) == 0;
        depth += i32::from(is_markup && text.as_bytes()[at] == b']');
        depth -= i32::from(is_markup && text.as_bytes()[at] == b'[');
        depth < 0
    });
    // If there is no `[`, the link's text began in an earlier sentence.
    add_style(styles, opening.map_or(0, |at| at + 1)..target.start, LINK);
    if let Some(at) = opening {
        styles[at] |= HIDDEN;
        if text[..at].ends_with('!') {
            styles[at - 1] |= QUIET;
        }
    }
    styles[target.start] |= HIDDEN;
    add_style(styles, target.start + 1..target.end, HIDDEN | QUIET);
}

impl Styled {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), styles: vec![0; text.len()], quotes: 0 }
    }

    /// Returns the text at `location`, with no styles. Any leading `> ` is removed and counted in `quotes`.
    pub fn of_location(location: &Location) -> Self {
        // In code, a leading `> ` is usually a shell prompt and not a block quote, so keep it.
        if location.line_start.is_code() {
            return Self::plain(&location.text);
        }
        let text = location.text.trim_start_matches("> ");
        let quotes = (location.text.len() - text.len()) / "> ".len();
        Self { quotes: quotes as u8, ..Self::plain(text) }
    }

    /// Appends the text in `range` to `runs`, adding `style` to its own styles.
    pub fn push_to(&self, runs: &mut Vec<Run>, range: Range<usize>, style: Style) {
        let mut start = range.start;
        for alike in self.styles[range].chunk_by(|a, b| a == b) {
            let text = &self.text[start..start + alike.len()];
            start += alike.len();
            match runs.last_mut() {
                // Drop markup that is never shown, such as the brackets around a link's text.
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

    /// Marks the bytes in `range` that upstream formats differently, such as a word that is bold on only one side. See
    /// [`UPSTREAM_SHIFT`].
    ///
    /// `self` is the port's text. `start` is the offset in `upstream` that corresponds to `range.start`.
    fn record_formatting(&mut self, range: Range<usize>, upstream: &Self, start: usize) {
        for (own, other) in self.styles[range].iter_mut().zip(&upstream.styles[start..]) {
            *own |= ((*own ^ other) & FORMATTING) << UPSTREAM_SHIFT;
        }
    }

    /// Marks the parts of the port's text (`self`) that upstream formats differently, such as a word that is bold on
    /// only one side. Does nothing if the two texts differ.
    pub fn with_formatting_of(mut self, upstream: &Self) -> Self {
        if self.text == upstream.text {
            self.record_formatting(0..self.text.len(), upstream, 0);
        }
        self
    }

    /// Splits a table row into the byte ranges of its cells and of each `|` between them, in order.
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

    /// Makes hidden markup visible if the changed `range` touches it. For example, a link's destination is normally
    /// hidden, but is shown in full if part of it has changed.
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

    /// Highlights the words in `range` that affect the meaning: negations, words such as "must", and numbers. A word is
    /// highlighted only if `flags` has the matching flag, such as `Flag::Number` for a number.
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
                add_style(&mut self.styles, start..start + word.len(), OPERATIVE);
            }
            start += word.len() + 1;
        }
    }
}

/// One part of a diff: a byte range of upstream's text, and the corresponding range of the port's.
struct Segment {
    upstream: Range<usize>,
    port: Range<usize>,
    is_changed: bool,
}

fn diff_by_words(upstream: &Styled, port: &Styled) -> Vec<Segment> {
    let mut upstream_end = 0;
    let mut port_end = 0;
    let next = |part: DiffPart<'_>| {
        let (before, after) = match part {
            DiffPart::Same(text) => (text, text),
            DiffPart::Changed(before, after) => (before, after),
        };
        upstream_end += before.len();
        port_end += after.len();
        Segment {
            upstream: upstream_end - before.len()..upstream_end,
            port: port_end - after.len()..port_end,
            is_changed: matches!(part, DiffPart::Changed(..)),
        }
    };
    marks(&upstream.text, &port.text).into_iter().map(next).collect()
}

fn diff_by_cells(upstream: &Styled, port: &Styled) -> Vec<Segment> {
    let [upstream_parts, port_parts] = [upstream, port].map(Styled::cells_and_bars);
    let part = |parts: &[Range<usize>], nth: usize| parts.get(nth).cloned().unwrap_or_default();
    let segment = |nth| {
        let before = part(&upstream_parts, nth);
        let after = part(&port_parts, nth);
        let is_changed = upstream.text[before.clone()].trim() != port.text[after.clone()].trim();
        Segment { upstream: before, port: after, is_changed }
    };
    (0..upstream_parts.len().max(port_parts.len())).map(segment).collect()
}

/// Diffs the two texts, and returns their equal and changed parts.
///
/// Also updates the styles of both texts. In a changed part, hidden markup is revealed and words such as "not" are
/// highlighted. In an equal part, differences in formatting are recorded.
fn diff_segments(upstream: &mut Styled, port: &mut Styled, flags: &[Flag]) -> Vec<Segment> {
    // If the port's table row has the same words as upstream's but in different columns, a word diff would show just a
    // moved `|`. Compare such a row cell by cell.
    let words = |text| str::split(text, ['|', ' ']).filter(|word| !word.is_empty());
    let is_shifted_row = port.styles.contains(&BAR) && words(&upstream.text).eq(words(&port.text));
    let all =
        if is_shifted_row { diff_by_cells(upstream, port) } else { diff_by_words(upstream, port) };
    for segment in &all {
        if segment.is_changed {
            upstream.reveal(&segment.upstream);
            upstream.mark_operative(&segment.upstream, flags);
            port.reveal(&segment.port);
            port.mark_operative(&segment.port, flags);
        } else if segment.upstream.len() == segment.port.len() {
            port.record_formatting(segment.port.clone(), upstream, segment.upstream.start);
        }
    }
    all
}

/// Merges the two texts into one word diff. Each changed word is styled as only upstream's or only the port's.
pub fn inline_diff(mut upstream: Styled, mut port: Styled, flags: &[Flag]) -> Vec<Run> {
    let mut runs = Vec::new();
    if upstream.quotes != port.quotes {
        let side = if upstream.quotes > port.quotes { ONLY_UPSTREAM } else { ONLY_PORT };
        let text = "> ".repeat(upstream.quotes.abs_diff(port.quotes).into());
        runs.push(Run { style: QUOTE_MARK | QUIET | side, text });
    }
    for segment in diff_segments(&mut upstream, &mut port, flags) {
        if segment.is_changed {
            upstream.push_to(&mut runs, segment.upstream, ONLY_UPSTREAM);
        }
        port.push_to(&mut runs, segment.port, if segment.is_changed { ONLY_PORT } else { 0 });
    }
    runs
}

/// Styles the old text (`upstream`) of a moved and changed sentence, to be shown at its old position. Highlights the
/// words that differ from the new text (`port`).
pub fn moved_away(mut upstream: Styled, mut port: Styled, flags: &[Flag]) -> Vec<Run> {
    let mut runs = Vec::new();
    for segment in diff_segments(&mut upstream, &mut port, flags) {
        let style = ONLY_UPSTREAM | MOVED | if segment.is_changed { LEFT_BEHIND } else { 0 };
        upstream.push_to(&mut runs, segment.upstream, style);
    }
    runs
}
