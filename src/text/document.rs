//! A parsed Markdown file.

use std::borrow::Cow;
use std::ops::Range;

use super::builder::Builder;
use super::line_ends::with_line_feeds;
use super::sentence::{Mark, Record, widen};
use super::words::is_spaceless;
use super::{MAX_FILE_BYTES, MarkKind, Medium, OverLimit, Role, Sentence, front_matter, markdown};

/// The sentences of one Markdown file.
///
/// They come in the order that counts: front matter fields sorted by key, the body as written,
/// then unused link definitions, sorted. Reordering fields or definitions thus changes nothing.
#[derive(Debug, Default)]
pub struct Document {
    pub(super) source: Option<Box<str>>,
    /// The texts of all sentences, one after another.
    pub(super) text: Box<str>,
    pub(super) records: Box<[Record]>,
    pub(super) marks: Box<[Mark]>,
    pub(super) definitions: Box<[Range<usize>]>,
    pub(super) newlines: Box<[u32]>,
}

/// A front matter field.
#[derive(Debug)]
pub struct Field<'a> {
    /// Its key.
    pub key: &'a str,
    /// Its value, unquoted and unfolded.
    pub value: &'a str,
    /// Its first sentence.
    pub lead: Sentence<'a>,
}

impl Document {
    /// Splits Markdown into sentences.
    ///
    /// # Errors
    /// When the text is past a limit.
    pub fn parse(source: impl AsRef<str>) -> Result<Self, OverLimit> {
        Self::split(&with_line_feeds(source.as_ref()), true)
    }

    /// Splits text that has been through [`with_line_feeds`]. The source is a third of a run's
    /// memory and only what edits Markdown needs it, so it is kept on request.
    pub(crate) fn split(source: &str, keeps_source: bool) -> Result<Self, OverLimit> {
        if source.len() > MAX_FILE_BYTES {
            return Err(OverLimit::Size);
        }
        let mut builder = Builder::new(source.len());
        let body = front_matter::split(source, &mut builder);
        markdown::split(source, body, &mut builder)?;
        let document = builder.finish(source);
        let keeps_source = keeps_source || document.spells_anchors_from_source();
        Ok(Self { source: keeps_source.then(|| source.into()), ..document })
    }

    /// The Markdown, with LF line ends and no byte order mark; empty if it was not kept.
    pub fn source(&self) -> &str {
        self.kept_source().unwrap_or_default()
    }

    pub(crate) fn kept_source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// How many sentences it has.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether it has no sentence.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The sentence at `index`, which must be below [`len`](Self::len).
    pub fn sentence(&self, index: usize) -> Sentence<'_> {
        Sentence { document: self, index }
    }

    /// All sentences.
    pub fn sentences(&self) -> impl DoubleEndedIterator<Item = Sentence<'_>> + Clone {
        self.run(0..self.len())
    }

    /// The sentences with these indices.
    pub fn run(&self, run: Range<usize>) -> impl DoubleEndedIterator<Item = Sentence<'_>> + Clone {
        run.map(|index| self.sentence(index))
    }

    /// Neighbouring sentences as one text.
    pub fn joined(&self, run: Range<usize>) -> Cow<'_, str> {
        let mut texts = self.run(run).map(Sentence::text);
        let first = Cow::Borrowed(texts.next().unwrap_or_default());
        texts.fold(first, |mut joined, text| {
            if !joined.ends_with(is_spaceless) && !text.starts_with(is_spaceless) {
                joined.to_mut().push(' ');
            }
            joined.to_mut().push_str(text);
            joined
        })
    }

    /// The line of a byte of the source, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.newlines.partition_point(|&at| (at as usize) < offset)
    }

    /// Every code span, link target and tag, with the sentence that it stands in.
    pub fn marked(&self) -> impl Iterator<Item = (MarkKind, &str, Sentence<'_>)> {
        let mut index = 0;
        self.marks.iter().filter_map(move |mark| {
            while self.records.get(index)?.text.end <= mark.text.start {
                index += 1;
            }
            Some((mark.kind, &self.text[widen(&mark.text)], self.sentence(index)))
        })
    }

    /// The texts of all sentences in one string, for a search that is mostly in vain.
    pub(crate) fn all_text(&self) -> &str {
        &self.text
    }

    /// The indices of the sentences of the heading or field that `lead` starts.
    pub fn block_of(&self, lead: Sentence<'_>) -> Range<usize> {
        let rest = self.run(lead.index() + 1..self.len());
        let more = rest.take_while(|next| next.role() == lead.role() && !next.leads()).count();
        lead.index()..lead.index() + 1 + more
    }

    /// The label of each link definition, used or not, and its bytes in the source.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let label =
            |span: &Range<usize>| self.source().get(span.clone())?.split_inclusive(']').next();
        self.definitions.iter().filter_map(move |span| Some((label(span)?, span.clone())))
    }

    /// Whether a strict parser would read its front matter. Splitting does not need that; hosts may.
    pub(crate) fn has_valid_front_matter(&self) -> bool {
        front_matter::is_valid(self.source())
    }

    /// The front matter fields, sorted by key.
    pub fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        let front = self.sentences().take_while(|s| s.container().medium == Medium::FrontMatter);
        front.filter(|lead| lead.role() == Role::Field && lead.leads()).filter_map(|lead| {
            let block = self.block_of(lead);
            let whole = self.records[block.start].text.start..self.records[block.end - 1].text.end;
            let (key, value) = self.text[widen(&whole)].split_once(':')?;
            Some(Field { key, value: value.trim_start(), lead })
        })
    }
}
