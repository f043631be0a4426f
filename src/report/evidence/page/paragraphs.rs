//! Lays a file out to be read: its sentences in order, with dropped ones where they stood.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::marking::Marked;
use super::shown::Shown;
use crate::audit::{Finding, Location, Opening};
use crate::model::Kind;
use crate::report::marks::{Stretch, marks};
use crate::text::flow::needs_no_space;
use crate::text::{Container, Document, Role, Sentence};

const QUOTE: &str = "> ";

/// A paragraph, or what stands as one: a heading, an item, a row, a field or a line of code.
#[derive(Default)]
pub struct Paragraph<'a> {
    /// Its class in the page's style.
    form: &'static str,
    /// The level of a heading, or else how many items are around it.
    level: u8,
    /// The number of an item, as it is typed; or the id of a move that starts here.
    label: Cow<'a, str>,
    /// How many of its sentences are not marked.
    carried: usize,
    spans: Vec<Span<'a>>,
    /// Whether upstream has any of it at another place.
    has_moved: bool,
    /// The line of a field, on whichever side has it.
    line: usize,
    /// Whether it starts with dropped text.
    is_dropped: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Span<'a> {
    Carried(Shown<'a>),
    /// The index of a marking, and its words. A move or a lint has none of its own.
    Marked(usize, Vec<Words<'a>>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Words<'a> {
    Same(Shown<'a>),
    /// Upstream's, and the port's.
    Changed(Shown<'a>, Shown<'a>),
}

/// As a list, since the names of the fields would outweigh a manual's text.
impl Serialize for Paragraph<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.form, self.level, &self.label, self.carried, &self.spans, u8::from(self.has_moved))
            .serialize(serializer)
    }
}

/// `document` with all that is `marked` in it. Unless it is to be `whole`, a paragraph with nothing
/// marked is only counted.
pub fn paragraphs<'a>(
    document: &'a Document,
    marked: &[Marked<'a>],
    departures: &[&'a Finding],
    whole: bool,
) -> Vec<Paragraph<'a>> {
    let mut order = Vec::from_iter((0..marked.len()).map(|nth| (position(marked[nth]), nth)));
    order.sort_unstable();
    let mut order = order.into_iter().peekable();
    let mut layout = Layout::default();
    while let Some((_, nth)) = order.next_if(|(position, _)| position.is_none()) {
        layout.add_above(nth, marked[nth]);
    }
    let origin = |it: &Finding| it.journey.as_ref().map(|journey| journey.from.1);
    let mut departures = departures.to_vec();
    departures.sort_by_key(|it| origin(it));
    let mut departures = departures.into_iter().peekable();
    // Up to which sentences the last pair and the last move reach.
    let (above, mut covered, mut moved) = (layout.paragraphs.len(), 0, 0);
    for index in 0..=document.len() {
        let mut next = |role| order.next_if(|it| it.0 == Some((index, role))).map(|it| it.1);
        while let Some(nth) = next(Stands::Before) {
            layout.add_dropped(nth, marked[nth]);
        }
        let sentence = document.run(index..document.len()).next();
        let is_between =
            sentence.is_none_or(|it| it.starts_block() && !it.floats()) && index >= covered;
        while let Some(finding) = departures.next_if(|it| is_between && origin(it) <= Some(index)) {
            layout.add_departure(finding);
        }
        let Some(sentence) = sentence else { break };
        if index >= covered {
            layout.open(sentence, document.source());
        }
        while let Some(nth) = next(Stands::For) {
            covered = marked[nth].sides()[1].map_or(covered, |port| port.sentences.end);
            layout.add_wording(nth, marked[nth]);
        }
        if index >= covered {
            layout.add_carried(sentence);
        }
        while let Some(nth) = next(Stands::Beside) {
            if let Marked::Finding(Finding { journey: Some(journey), .. }, _) = marked[nth] {
                moved = journey.to.end;
            }
            layout.last().spans.push(Span::Marked(nth, Vec::new()));
        }
        layout.last().has_moved |= index < moved;
    }
    // A document has its fields sorted by key, and a reader expects them as they are typed.
    let body = &mut layout.paragraphs[above..];
    let fields = body.iter().take_while(|it| it.form == "field").count();
    body[..fields].sort_by_key(|it| it.line);
    if whole { layout.paragraphs } else { abridged(layout.paragraphs) }
}

/// How something that is marked stands to a sentence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stands {
    /// It was dropped there.
    Before,
    /// It is the wording of that sentence.
    For,
    /// It is a move or a lint.
    Beside,
}

/// The sentence at which `marked` is shown. What is about none is shown above the text.
fn position(marked: Marked<'_>) -> Option<(usize, Stands)> {
    let finding = match marked {
        Marked::Renamed(pair) => return Some((pair.port.sentences.start, Stands::For)),
        Marked::Finding(finding, _) => finding,
    };
    let run = finding.extent();
    match finding.kind {
        Kind::Dropped => Some((run.start, Stands::Before)),
        kind if kind.is_wording() => Some((run.start, Stands::For)),
        _ if !run.is_empty() => Some((run.start, Stands::Beside)),
        _ => None,
    }
}

#[derive(Default)]
struct Layout<'a> {
    paragraphs: Vec<Paragraph<'a>>,
    /// Whether the next sentence goes on with the last paragraph, though the port starts one there.
    runs_on: bool,
    /// The sentence that was added last.
    last_text: &'a str,
}

impl<'a> Layout<'a> {
    fn last(&mut self) -> &mut Paragraph<'a> {
        if self.paragraphs.is_empty() {
            self.paragraphs.push(Paragraph::default());
        }
        self.paragraphs.last_mut().expect("there is one")
    }

    /// Starts the paragraph that `sentence` starts, if it starts one.
    fn open(&mut self, sentence: Sentence<'a>, source: &'a str) {
        let opening = Opening::of(sentence);
        let runs_on = std::mem::take(&mut self.runs_on);
        if opening == Opening::Inline
            && self.paragraphs.last().is_some_and(|last| runs_on || !last.is_dropped)
        {
            return;
        }
        let is_quoted = sentence.container().quotes > 0;
        let mut paragraph = Paragraph::new(opening, is_quoted);
        match opening {
            Opening::Item(_) => {
                paragraph.label = item_number(&source[..sentence.span().start]).into();
            }
            Opening::Field => paragraph.line = sentence.line(),
            Opening::Heading(_) => {}
            _ => paragraph.level = sentence.depth(),
        }
        if sentence.role() == Role::Header {
            paragraph.form = "row header";
        } else if sentence.code_break().blank_lines > 0 || sentence.code_break().is_new_block {
            paragraph.form = "code spaced";
        }
        if runs_on && let Some(dropped) = self.paragraphs.pop_if(|last| last.is_dropped) {
            paragraph.spans = dropped.spans;
        }
        self.paragraphs.push(paragraph);
    }

    fn add_above(&mut self, nth: usize, marked: Marked<'a>) {
        let text = marked.sides()[1].map_or("", |port| &port.text);
        let words = Vec::from_iter((!text.is_empty()).then(|| Words::Same(Shown::new(text))));
        let form = if words.is_empty() { "about" } else { "code" };
        self.paragraphs.push(Paragraph {
            form,
            spans: vec![Span::Marked(nth, words)],
            ..Paragraph::default()
        });
    }

    fn add_departure(&mut self, finding: &'a Finding) {
        let (label, spans) =
            (finding.id.to_string().into(), vec![Span::Carried(Shown::new(finding.texts()[0]))]);
        self.paragraphs.push(Paragraph { form: "departure", label, spans, ..Paragraph::default() });
    }

    fn add_dropped(&mut self, nth: usize, marked: Marked<'a>) {
        let (Marked::Finding(finding, _), [Some(Location { opening, text, line, .. }), _]) =
            (marked, marked.sides())
        else {
            return;
        };
        let takes_more = |last: &Paragraph<'_>| {
            !last.form.starts_with("code") && !matches!(last.form, "about" | "departure")
        };
        if *opening != Opening::Inline || !self.paragraphs.last().is_some_and(takes_more) {
            // A dropped step has no number in the port.
            let (label, line) =
                (if matches!(opening, Opening::Item(_)) { "–" } else { "" }.into(), *line);
            self.paragraphs.push(Paragraph {
                label,
                line,
                is_dropped: true,
                ..Paragraph::new(*opening, text.starts_with(QUOTE))
            });
        }
        self.add_wording(nth, marked);
        self.runs_on = finding.spot.runs_on;
    }

    fn add_wording(&mut self, nth: usize, marked: Marked<'a>) {
        let [mut old, mut new] = marked.sides().map(|side| side.map(|it| &*it.text));
        // The paragraph shows a quote that both sides have.
        while [old, new].into_iter().flatten().all(|text| text.starts_with(QUOTE)) {
            [old, new] = [old, new].map(|text| text.map(|text| &text[QUOTE.len()..]));
        }
        let stretches = match old.zip(new) {
            Some((old, new)) => marks(old, new),
            None => vec![Stretch::Changed(old.unwrap_or_default(), new.unwrap_or_default())],
        };
        let words = stretches.into_iter().map(|stretch| match stretch {
            Stretch::Same(text) => Words::Same(Shown::new(text)),
            Stretch::Changed(old, new) => Words::Changed(Shown::new(old), Shown::new(new)),
        });
        self.add_space(new.or(old).unwrap_or_default());
        self.last().spans.push(Span::Marked(nth, words.collect()));
    }

    fn add_carried(&mut self, sentence: Sentence<'a>) {
        self.add_space(sentence.text());
        let unquoted = Container { quotes: 0, ..sentence.container() };
        self.add_text(unquoted.show(sentence.text().into()));
        self.last().carried += 1;
    }

    /// Parts `next` from the sentence before it.
    fn add_space(&mut self, next: &'a str) {
        let before = std::mem::replace(&mut self.last_text, next);
        if !self.last().spans.is_empty() && !needs_no_space(before, next) {
            self.add_text(" ".into());
        }
    }

    fn add_text(&mut self, text: Cow<'a, str>) {
        let spans = &mut self.last().spans;
        match spans.last_mut() {
            Some(Span::Carried(last)) => last.0.to_mut().push_str(&text),
            _ => spans.push(Span::Carried(Shown(text))),
        }
    }
}

impl Paragraph<'_> {
    fn new(opening: Opening, is_quoted: bool) -> Self {
        let (form, level) = match opening {
            Opening::Heading(level) => ("heading", level),
            Opening::Item(depth) => ("item", depth),
            Opening::Code { .. } => ("code", 0),
            Opening::Row => ("row", 0),
            Opening::Field => ("field", 0),
            Opening::Block | Opening::Inline => (if is_quoted { "quote" } else { "text" }, 0),
        };
        Self { form, level, ..Self::default() }
    }
}

/// The `3.` of an item, for the source `before` its first sentence. A bullet gives nothing.
fn item_number(before: &str) -> &str {
    let marker = before
        .trim_end_matches([' ', '\t'])
        .rsplit([' ', '\t', '\n', '>'])
        .next()
        .unwrap_or_default();
    let is_number =
        marker.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
    if is_number { marker } else { "" }
}

/// `paragraphs` with one gap for each run of those that are neither marked nor headings.
fn abridged(mut paragraphs: Vec<Paragraph<'_>>) -> Vec<Paragraph<'_>> {
    for paragraph in paragraphs.iter_mut().filter(|it| !matches!(it.form, "heading" | "departure"))
    {
        if paragraph.spans.iter().all(|span| matches!(span, Span::Carried(_))) {
            *paragraph =
                Paragraph { form: "gap", carried: paragraph.carried, ..Paragraph::default() };
        }
    }
    paragraphs.dedup_by(|next, gap| {
        let is_one = next.form == "gap" && gap.form == "gap";
        gap.carried += if is_one { next.carried } else { 0 };
        is_one
    });
    paragraphs
}
