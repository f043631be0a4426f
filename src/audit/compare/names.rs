//! Short names for sentences. A place uses them to refer to other sentences, as in `under "Rules"`.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::model::quoted;
use crate::text::{Document, Sentence};

/// When a place refers to a sentence by quoting its start, it quotes at most this many bytes.
const LENGTH: usize = 36;

/// Returns at most `LENGTH` bytes from the start of `text`, cut at a space if that keeps more than half of them.
fn start(text: &str) -> &str {
    if text.len() <= LENGTH {
        return text;
    }
    let start = &text[..text.floor_char_boundary(LENGTH)];
    start
        .bytes()
        .rposition(|byte| byte == b' ')
        .filter(|&space| space > LENGTH / 2)
        .map_or(start, |space| &start[..space])
}

/// Builds the name of the sentence `text` by putting `words` in quotes. Adds `…` if `words` is only the start of the
/// sentence. Adds a count if `earlier` is above 0, as in `"Example" (2)`.
fn name(text: &str, words: &str, earlier: u32) -> String {
    let name =
        if words.len() < text.len() { quoted(&[words, "…"].concat()) } else { quoted(words) };
    counted_name(name, earlier)
}

/// Adds a count to a repeated name: the second `"Example"` is `"Example" (2)`. `earlier` is the number of earlier uses.
pub fn counted_name(name: String, earlier: u32) -> String {
    if earlier == 0 { name } else { format!("{name} ({})", earlier + 1) }
}

/// Returns the first words of `text` in quotes, such as `"Stir the pot…"`. Two texts that start alike give the same
/// result.
pub fn brief(text: &str) -> String {
    name(text, start(text), 0)
}

/// Strips the count from a name: `"Example" (2)` becomes `"Example"`.
pub fn without_count(name: &str) -> &str {
    name.rfind('"').map_or(name, |end| &name[..=end])
}

/// Whether `name`, such as `"Stir the pot…" (2)`, quotes all of `text` or its first words. The count is ignored.
pub fn is_name_of(name: &str, text: &str) -> bool {
    let name = without_count(name);
    name == brief(text) || name == quoted(text)
}

/// Gives each upstream sentence the name by which places refer to it: its first words in quotes. The names depend only
/// on upstream, so no edit of the port changes them.
pub struct UpstreamNames<'a> {
    document: &'a Document,
    /// For each sentence, how many before it start with the same words.
    earlier: OnceCell<Vec<u32>>,
}

impl<'a> UpstreamNames<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, earlier: OnceCell::new() }
    }

    pub fn of(&self, index: usize) -> String {
        let text = self.document.sentence(index).text();
        name(text, start(text), self.earlier(index))
    }

    /// Whether the sentence at `index` starts with the same words as an earlier sentence.
    pub fn is_repeat(&self, index: usize) -> bool {
        self.earlier(index) > 0
    }

    fn earlier(&self, index: usize) -> u32 {
        self.earlier.get_or_init(|| {
            let mut seen = HashMap::<_, u32>::default();
            seen.reserve(self.document.len());
            let earlier = |sentence: Sentence<'a>| {
                *seen.entry(start(sentence.text())).and_modify(|count| *count += 1).or_default()
            };
            self.document.sentences().map(earlier).collect()
        })[index]
    }
}

/// Names the port's own `sentences`: those with no partner in the upstream file. Returns the names by sentence index. A
/// name is usually the first words, in quotes.
///
/// If two different sentences under one parent start with the same words, both are quoted in full. Numbering them would
/// not be enough: the port could swap them, and no place would change.
pub fn own<'a>(sentences: &(impl Iterator<Item = Sentence<'a>> + Clone)) -> HashMap<usize, String> {
    let parent = |sentence: Sentence<'_>| sentence.parent().map(Sentence::index);
    let mut texts = HashMap::default();
    for sentence in sentences.clone() {
        let only = texts
            .entry((parent(sentence), start(sentence.text())))
            .or_insert(Some(sentence.text()));
        only.take_if(|text| *text != sentence.text());
    }
    let mut seen = HashMap::<_, u32>::default();
    let named = |sentence: Sentence<'a>| {
        let text = sentence.text();
        let words =
            if texts[&(parent(sentence), start(text))].is_some() { start(text) } else { text };
        let earlier =
            *seen.entry((parent(sentence), text)).and_modify(|count| *count += 1).or_default();
        (sentence.index(), name(text, words, earlier))
    };
    sentences.clone().map(named).collect()
}
