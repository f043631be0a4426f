//! A parsed Markdown file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::front_matter;
use super::markdown;
use super::split::builder::Builder;
use super::split::limits::OverLimit;
use super::split::statements;
use super::split::syntax::Dialect;
use super::tree::block::Block;
use super::tree::nodes::BlockKind;
use super::tree::record::{DocumentData, MarkKind, Medium, Record, widen};
use super::tree::sentence::Sentence;
use super::words::is_spaceless;
use crate::model::{Digest, Error, MAX_FILE_BYTES, Result, with_line_feeds};

/// The blocks and the sentences of one Markdown file.
///
/// Sentences are in a fixed order: front matter fields sorted by key, then the body as written, then sorted
/// footnotes, then sorted unused link definitions. So moving a field, a footnote or a definition within the
/// file changes nothing.
#[derive(Debug, Default)]
pub struct Document {
    data: DocumentData,
    digest: OnceLock<Digest>,
}

/// A front matter field.
#[derive(Debug)]
pub struct Field<'a> {
    /// The field's key, such as `name` in `name: soup`.
    pub key: &'a str,

    /// The field's first sentence, which starts with the key.
    pub lead: Sentence<'a>,
}

impl Document {
    /// Splits Markdown into sentences.
    ///
    /// # Errors
    /// When the text exceeds the limit on size, nesting or link expansion.
    pub fn parse(source: impl AsRef<str>) -> Result<Self> {
        let source = with_line_feeds(source.as_ref()).into_owned();
        Self::of_source(source, Dialect::Markdown, None).map_err(Error::new)
    }

    /// Splits `source`, which must have been through [`with_line_feeds`], into sentences. Text that is also
    /// in the `similar` document is copied from there instead of parsed again. `similar` must have been
    /// parsed with the same `dialect`.
    pub(crate) fn of_source(
        source: String,
        dialect: Dialect,
        similar: Option<&Self>,
    ) -> Result<Self, OverLimit> {
        if source.len() > MAX_FILE_BYTES {
            return Err(OverLimit::Size);
        }
        let start = || {
            let mut builder = Builder::new(source.len());
            let similar = similar.map(|similar| &similar.data);
            let body = front_matter::fields::split(&source, similar, &mut builder);
            (body, builder)
        };
        let (body, mut builder) = start();
        let is_done = similar.is_some_and(|similar| {
            markdown::split_reusing(&source, body, &similar.data, dialect, &mut builder).is_some()
        });
        if !is_done {
            // A failed attempt to copy from `similar` leaves the builder half filled, so start again.
            if similar.is_some() {
                (_, builder) = start();
            }
            markdown::split(&source, body, dialect, &mut builder)?;
        }
        let mut data = builder.finish(source);
        statements::note_surroundings(&mut data);
        Ok(Self { data, digest: OnceLock::new() })
    }

    /// The Markdown, with LF line ends and no byte order mark.
    pub fn source(&self) -> &str {
        &self.data.source
    }

    /// Returns the hash of the document's Markdown, which is computed on first use.
    pub(super) fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest::of(self.source()))
    }

    /// Returns the number of sentences in the document.
    pub fn len(&self) -> usize {
        self.data.records.len()
    }

    /// Whether the document has no sentences.
    pub fn is_empty(&self) -> bool {
        self.data.records.is_empty()
    }

    /// The sentence at `index`, which must be below [`len`](Self::len).
    pub fn sentence(&self, index: usize) -> Sentence<'_> {
        Sentence { data: &self.data, index }
    }

    /// Iterates over all sentences of the document.
    pub fn sentences(
        &self,
    ) -> impl DoubleEndedIterator<Item = Sentence<'_>> + ExactSizeIterator + Clone {
        self.run(0..self.len())
    }

    /// Returns the last sentence that starts on `line` or above it. Front matter, footnotes and link
    /// definitions are ignored.
    pub(crate) fn last_up_to(&self, line: usize) -> Option<Sentence<'_>> {
        let body = self.blocks().next()?.sentences();
        let is_above = |it: &Record| self.data.line_at(it.span.start as usize) <= line;
        let count = self.data.records[body.clone()].partition_point(is_above);
        count.checked_sub(1).map(|nth| self.sentence(body.start + nth))
    }

    /// All blocks in source order, each before its children. The first block is the whole file.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block<'_>> + ExactSizeIterator + Clone {
        (0..self.data.nodes.len()).map(|index| self.block(index))
    }

    pub(crate) fn block(&self, index: usize) -> Block<'_> {
        Block { data: &self.data, index }
    }

    /// Iterates over the sentences whose indices are in `run`.
    pub(crate) fn run(
        &self,
        run: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Sentence<'_>> + ExactSizeIterator + Clone {
        run.map(|index| self.sentence(index))
    }

    /// Joins the sentences in this range of indices into one text. Puts a space between them, except beside
    /// Chinese or Japanese text.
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

    /// Iterates over the document's code spans, link destinations, tags and other inline markup. Yields the
    /// markup's kind, its text, and the sentence that it is in.
    pub(crate) fn marked(&self) -> impl Iterator<Item = (MarkKind, &str, Sentence<'_>)> {
        self.sentences().flat_map(|it| it.marked().map(move |(kind, text)| (kind, text, it)))
    }

    /// Returns the texts of all sentences as one string. One search of it can rule out a term for the whole file.
    pub(crate) fn all_text(&self) -> &str {
        &self.data.text
    }

    /// Returns the indices of all sentences in the heading or front matter field whose first sentence is `lead`.
    pub(crate) fn block_of(&self, lead: Sentence<'_>) -> Range<usize> {
        let rest = self.run(lead.index()..lead.block().sentences().end);
        lead.index()..lead.index() + rest.take_while(|next| next.role() == lead.role()).count()
    }

    /// Iterates over all link definitions, used or not. Yields the label, such as `[a]`, and the byte range
    /// of the whole definition in the source.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let definitions = self.blocks().filter(|block| block.kind() == BlockKind::Definition);
        definitions.filter_map(|it| {
            Some((self.source()[it.span()].split_inclusive(']').next()?, it.span()))
        })
    }

    /// Whether a strict parser would accept the front matter. Splitting tolerates errors, but the tool
    /// that loads the file may not.
    pub(crate) fn has_valid_front_matter(&self) -> bool {
        front_matter::fields::is_valid(self.source())
    }

    /// The source text of the front matter, if it is YAML.
    pub(crate) fn yaml(&self) -> Option<&str> {
        front_matter::fields::yaml(self.source())
    }

    /// The byte offset at which the body starts, after any front matter.
    pub(super) fn body(&self) -> usize {
        let front = self.blocks().nth(1).filter(|block| block.kind() == BlockKind::FrontMatter);
        front.map_or(0, |block| block.node().bytes.end as usize)
    }

    /// The front matter fields, sorted by key.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        let front = self.sentences().take_while(|s| s.container().medium == Medium::FrontMatter);
        front.filter(|lead| lead.starts_block()).filter_map(|lead| {
            let block = self.block_of(lead);
            let whole = self.data.records[block.start].text.start
                ..self.data.records[block.end - 1].text.end;
            Some(Field { key: self.data.text[widen(&whole)].split_once(':')?.0, lead })
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::sample::select;

    use super::*;
    use crate::testing::seeded;

    #[rustfmt::skip]
    const LINES: &[&str] = &[
        "\n", "\n", "\n", "\n", "\n", "Stir. Boil:\n", "See [it](a) `b`.\n", "# Soup\n", "- Peel.\n", "2. Cut.\n", "  more\n", "    code\n",
        "```\n", "  ```sh\n", "> Said.\n", "> [!NOTE]\n", "|a|b|\n|-|-|\n", "<!--\n", "-->\n", "<div>\n", "<pre>\n", "</pre>\n",
        "---\n", "a: b\n", "!!! note\n", ":::\n", "$$\n", "$a\n", "b$c\n", "[it]\n", "end",
    ];

    #[rustfmt::skip]
    const FIELDS: &[&str] = &[
        "a: b\n", "a: b\t\n", "b: Stir. Boil.\n", "c: [\"x\", 'y']\n", "d:\n", "  - e\n", "f: g: h\n", "# i\n", "j: k # l\n",
        "m: >\n", "  more\n", "\n", "n = 1\n",
    ];

    fn assert_splits_the_same(source: String, other: String) {
        let split =
            |source, similar| Document::of_source(source, Dialect::Markdown, similar).unwrap();
        let similar = split(other, None);
        let fast = split(source.clone(), Some(&similar)).data;
        let plain = split(source, None).data;
        assert_eq!((fast.text, fast.records, fast.marks), (plain.text, plain.records, plain.marks));
        assert_eq!(fast.nodes, plain.nodes);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 4000, ..seeded() })]

        #[test]
        fn a_file_splits_the_same_with_or_without_one_that_is_like_it(
            lines in vec(select(LINES), 0..30),
            edits in vec((0..30_usize, 0..2_usize, vec(select(LINES), 0..3)), 0..3),
        ) {
            let mut edited = lines.clone();
            for (at, removed, new) in edits {
                edited.splice(at.min(edited.len())..(at + removed).min(edited.len()), new);
            }
            assert_splits_the_same(edited.concat(), lines.concat());
        }

        #[test]
        fn so_does_its_front_matter(
            sides in [0, 1].map(|_| (select(&["---\n", "+++\n"][..]), vec(select(FIELDS), 0..6))),
        ) {
            let [own, other] = sides.map(|(fence, fields)| [fence, &fields.concat(), fence].concat());
            assert_splits_the_same(own, other);
        }
    }
}
