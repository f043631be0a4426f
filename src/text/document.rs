//! A parsed Markdown file.

use std::borrow::Cow;
use std::ops::Range;

use super::builder::Builder;
use super::limits::OverLimit;
use super::record::{MarkKind, Medium, Role, Sentences, widen};
use super::sentence::Sentence;
use super::words::is_spaceless;
use super::{front_matter, markdown};
use crate::model::{Error, MAX_FILE_BYTES, Result, with_line_feeds};

/// The sentences of one Markdown file.
///
/// They come in the order that counts: front matter fields sorted by key, the body as written,
/// then unused link definitions, sorted. Reordering fields or definitions thus changes nothing.
#[derive(Debug, Default)]
pub struct Document {
    all: Sentences,
    definitions: Vec<Range<usize>>,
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
    pub fn parse(source: impl AsRef<str>) -> Result<Self> {
        Self::of_source(with_line_feeds(source.as_ref()).into_owned()).map_err(Error::new)
    }

    /// Splits text that has been through [`with_line_feeds`].
    pub(super) fn of_source(source: String) -> Result<Self, OverLimit> {
        if source.len() > MAX_FILE_BYTES {
            return Err(OverLimit::Size);
        }
        let mut builder = Builder::new(source.len());
        let body = front_matter::split(&source, &mut builder);
        markdown::split(&source, body, &mut builder)?;
        let definitions = std::mem::take(&mut builder.definitions);
        Ok(Self { all: builder.finish(source), definitions })
    }

    /// The Markdown, with LF line ends and no byte order mark.
    pub fn source(&self) -> &str {
        &self.all.source
    }

    /// How many sentences it has.
    pub fn len(&self) -> usize {
        self.all.records.len()
    }

    /// Whether it has no sentence.
    pub fn is_empty(&self) -> bool {
        self.all.records.is_empty()
    }

    /// The sentence at `index`, which must be below [`len`](Self::len).
    pub fn sentence(&self, index: usize) -> Sentence<'_> {
        Sentence { all: &self.all, index }
    }

    /// All sentences.
    pub fn sentences(&self) -> impl DoubleEndedIterator<Item = Sentence<'_>> + Clone {
        self.run(0..self.len())
    }

    /// The sentences with these indices.
    pub(crate) fn run(
        &self,
        run: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Sentence<'_>> + Clone {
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

    /// Every code span, link target and tag, with the sentence that it stands in.
    pub(crate) fn marked(&self) -> impl Iterator<Item = (MarkKind, &str, Sentence<'_>)> {
        let mut index = 0;
        self.all.marks.iter().filter_map(move |mark| {
            while self.all.records.get(index)?.text.end <= mark.text.start {
                index += 1;
            }
            Some((mark.kind, &self.all.text[widen(&mark.text)], self.sentence(index)))
        })
    }

    /// The texts of all sentences in one string, for a search that is mostly in vain.
    pub(crate) fn all_text(&self) -> &str {
        &self.all.text
    }

    /// The indices of the sentences of the heading or field that `lead` starts.
    pub(crate) fn block_of(&self, lead: Sentence<'_>) -> Range<usize> {
        let rest = self.run(lead.index() + 1..self.len());
        let more = rest.take_while(|next| next.role() == lead.role() && !next.leads()).count();
        lead.index()..lead.index() + 1 + more
    }

    /// The label of each link definition, used or not, and its bytes in the source.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let label = |span: &Range<usize>| self.source()[span.clone()].split_inclusive(']').next();
        self.definitions.iter().filter_map(move |span| Some((label(span)?, span.clone())))
    }

    /// Whether a strict parser would read its front matter. Splitting does not need that; hosts may.
    pub(crate) fn has_valid_front_matter(&self) -> bool {
        front_matter::is_valid(self.source())
    }

    /// The front matter fields, sorted by key.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        let front = self.sentences().take_while(|s| s.container().medium == Medium::FrontMatter);
        front.filter(|lead| lead.role() == Role::Field && lead.leads()).filter_map(|lead| {
            let block = self.block_of(lead);
            let whole =
                self.all.records[block.start].text.start..self.all.records[block.end - 1].text.end;
            let (key, value) = self.all.text[widen(&whole)].split_once(':')?;
            Some(Field { key, value: value.trim_start(), lead })
        })
    }
}
