//! Resolves a reference such as "see step 2" to the list item or heading that it means.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::outline::Step;
use crate::text::document::Document;
use crate::text::tree::block::Block;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{Medium, Role};
use crate::text::tree::sentence::Sentence;

/// The words that may precede "step 2" when it means a step of this file. After any other word, as in
/// "Setup step 2", it may mean some other list.
const ALLOWED_BEFORE: [&str; 36] = [
    "", "after", "and", "as", "at", "before", "by", "do", "during", "for", "from", "if", "in",
    "is", "of", "on", "once", "or", "per", "redo", "repeat", "rerun", "run", "see", "skip", "than",
    "then", "through", "to", "under", "unless", "until", "when", "where", "while", "with",
];
/// Words after "step 2" that point to some other list, as in "step 2 of the guide".
const DISALLOWED_AFTER: [&str; 4] = ["of", "in", "from", "there"];

/// The step numbers that `sentence` cites: 2 and 3 for "Repeat steps 2 and 3". Skips references that may mean a list in
/// another file.
pub fn cited(sentence: Sentence<'_>) -> impl Iterator<Item = u32> {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[Ss]teps? ([0-9]+(?:(?:,| and| or| to| through) [0-9]+|[-–][0-9]+)*)\b")
            .expect("valid")
    });
    let text = sentence.text();
    let may_cite = text.contains("tep")
        && sentence.container().medium == Medium::Prose
        && sentence.role() != Role::Heading
        && !text.contains(".md");
    let found = may_cite.then(|| CITATION.captures_iter(text)).into_iter().flatten().filter_map(
        move |found| {
            let whole = found.get(0)?;
            let numbers = found.get(1)?;
            let before = text[..whole.start()].trim_end();
            let after = &text[whole.end()..];
            let before = before.rsplit([' ', '(', ',', ';', ':']).next()?.to_lowercase();
            let is_label = whole.start() == 0 && after.starts_with([':', '.']);
            let has_fraction = after
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            let next =
                after.strip_prefix(' ').and_then(|it| it.split(' ').next()).unwrap_or_default();
            (ALLOWED_BEFORE.contains(&&*before)
                && !DISALLOWED_AFTER.contains(&next.trim_end_matches('.'))
                && !is_label
                && !has_fraction)
                .then_some(numbers.as_str())
        },
    );
    found.flat_map(|numbers| {
        numbers.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok())
    })
}

/// The numbered list items and numbered headings of one document, indexed to resolve references such as "step 2".
pub struct Steps<'a> {
    document: &'a Document,
    /// The numbered list items in order, then the headings that start with a number or with "Step" and a number.
    all: Vec<Step>,
    /// Maps a step number to the indices in `all` of the list items and headings that have that number.
    numbered: HashMap<u32, Vec<usize>>,
}

impl<'a> Steps<'a> {
    pub fn of(document: &'a Document) -> Self {
        let all = document.steps();
        let mut numbered = HashMap::<_, Vec<_>>::default();
        all.iter()
            .enumerate()
            .for_each(|(nth, step)| numbered.entry(step.number).or_default().push(nth));
        Self { document, all, numbered }
    }

    /// Returns what a "step 2" in `sentence` could refer to: the numbered list items in the sentence's
    /// section, and every numbered heading of the file.
    pub fn near(&self, sentence: Sentence<'_>) -> impl DoubleEndedIterator<Item = &Step> + Clone {
        let (items, headings) = self.all.split_at(self.all.partition_point(|it| it.list.is_some()));
        let is_section = |it: &Block<'_>| matches!(it.kind(), BlockKind::Section(_));
        let section = sentence.block().outward().filter(|it| it.depth() == 0).find(is_section);
        let bytes = section.map_or(0..usize::MAX, Block::span);
        let first_from = |at: usize| items.partition_point(|it| it.bytes.start < at);
        items[first_from(bytes.start)..first_from(bytes.end)].iter().chain(headings)
    }

    /// Finds the list item or heading that a reference such as "step 2" in `sentence` means. Looks for a
    /// unique step with that number: first in the file, then in the sentence's own list, then in its
    /// section. Returns `None` if the reference is ambiguous.
    pub fn meant(&self, sentence: Sentence<'_>, number: u32) -> Option<&Step> {
        match self.numbered.get(&number)?[..] {
            [only] => return Some(&self.all[only]),
            [.., last] if self.all[last].list.is_none() => return None,
            _ => {}
        }
        let only = |fits: &dyn Fn(&Step) -> bool| {
            let mut all = self.near(sentence).filter(|it| it.number == number && fits(it));
            all.next().filter(|_| all.next().is_none())
        };
        let around = self.near(sentence).filter(|it| it.bytes.contains(&sentence.span().start));
        let around = Vec::from_iter(around.map(|it| it.list));
        let section = |it: Sentence<'_>| it.heading().map(Sentence::index);
        let is_beside = |step: &Step| {
            inside(step, self.document).next().is_some_and(|it| section(it) == section(sentence))
        };
        only(&|step| around.contains(&step.list)).or_else(|| only(&is_beside))
    }

    /// Returns the heading that has this step `number`, such as "Step 2: Boil" or "2. Boil". `None` unless there is
    /// exactly one.
    pub fn titled(&self, number: u32) -> Option<&Step> {
        let all = self.numbered.get(&number)?.iter().map(|&nth| &self.all[nth]);
        let mut titled = all.filter(|step| {
            step.list.is_none() && inside(step, self.document).any(|it| it.step_label().is_some())
        });
        titled.next().filter(|_| titled.next().is_none())
    }
}

/// Iterates over the sentences of `step`, a numbered list item or heading of `document`.
pub fn inside<'a>(step: &Step, document: &'a Document) -> impl Iterator<Item = Sentence<'a>> {
    document.run(step.sentences.clone())
}
