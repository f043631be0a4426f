//! Lays a file out to be read: its sentences in order, with dropped ones where they stood.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::marking::Marked;
use super::shown::Shown;
use crate::audit::{Location, Opening};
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
    /// The number of an item, as it is typed.
    number: &'a str,
    /// How many of its sentences are not marked.
    carried: usize,
    spans: Vec<Span<'a>>,
    /// Where it starts in the source, or would.
    start: usize,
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
        (self.form, self.level, self.number, self.carried, &self.spans).serialize(serializer)
    }
}

/// `document` with all that is `marked` in it. Unless it is to be `whole`, a paragraph with nothing
/// marked is only counted.
pub fn paragraphs<'a>(
    document: &'a Document,
    marked: &[Marked<'a>],
    whole: bool,
) -> Vec<Paragraph<'a>> {
    let mut order =
        Vec::from_iter((0..marked.len()).map(|nth| (position(marked[nth], document), nth)));
    order.sort_unstable();
    let mut order = order.into_iter().peekable();
    let mut layout = Layout::default();
    while let Some((_, nth)) = order.next_if(|(position, _)| position.is_none()) {
        layout.add_above(nth, marked[nth]);
    }
    let (above, mut covered) = (layout.paragraphs.len(), 0);
    for index in 0..=document.len() {
        let mut next = |role| order.next_if(|it| it.0 == Some((index, role))).map(|it| it.1);
        while let Some(nth) = next(Stands::Before) {
            layout.add_dropped(nth, marked[nth]);
        }
        let Some(sentence) = document.run(index..document.len()).next() else { break };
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
            layout.last().spans.push(Span::Marked(nth, Vec::new()));
        }
    }
    // A document has its fields sorted by key, and a reader expects them as they are typed.
    let body = &mut layout.paragraphs[above..];
    let fields = body.iter().take_while(|it| it.form == "field").count();
    body[..fields].sort_by_key(|it| it.start);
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
fn position(marked: Marked<'_>, document: &Document) -> Option<(usize, Stands)> {
    let finding = match marked {
        Marked::Renamed(pair) => return Some((pair.port.sentences.start, Stands::For)),
        Marked::Finding(finding, _) => finding,
    };
    let run = finding.extent();
    match finding.kind {
        Kind::Dropped => Some((run.start, Stands::Before)),
        kind if kind.is_wording() => Some((run.start, Stands::For)),
        _ if !run.is_empty() => Some((run.start, Stands::Beside)),
        Kind::BrokenLink => {
            let text = finding.texts()[1];
            let mut sentences = document.sentences();
            let holder =
                sentences.find(|it| it.text().contains(text) && it.line() == finding.line)?;
            Some((holder.index(), Stands::Beside))
        }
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
        let (opening, start) = (Opening::of(sentence), sentence.span().start);
        let runs_on = std::mem::take(&mut self.runs_on);
        if opening == Opening::Inline
            && self.paragraphs.last().is_some_and(|last| runs_on || !last.is_dropped)
        {
            return;
        }
        let is_quoted = sentence.container().quotes > 0;
        let mut paragraph = Paragraph { start, ..Paragraph::new(opening, is_quoted) };
        match opening {
            Opening::Item(_) => paragraph.number = item_number(&source[..start]),
            Opening::Heading(_) | Opening::Field => {}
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

    fn add_dropped(&mut self, nth: usize, marked: Marked<'a>) {
        let (Marked::Finding(finding, _), [Some(Location { opening, text, .. }), _]) =
            (marked, marked.sides())
        else {
            return;
        };
        let last = self.paragraphs.last().map(|last| (last.form, last.start));
        if *opening != Opening::Inline
            || last.is_none_or(|(form, _)| form.starts_with("code") || form == "about")
        {
            let start = last.map_or(0, |(_, start)| start);
            self.paragraphs.push(Paragraph {
                start,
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
            Opening::Code => ("code", 0),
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
    for paragraph in paragraphs.iter_mut().filter(|it| it.form != "heading") {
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
