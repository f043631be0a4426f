//! Finds what each sentence of a document stands under: its parent, heading, bold label, tag or line of code.

use crate::merge::laws::script;
use crate::text::{Block, BlockKind, Document, Enclosures, Role, Sentence};

/// For each sentence of a document, the sentence that it is nested under. Each function in this module builds
/// such a table, for one kind of nesting.
pub type ParentTable<'a> = Vec<Option<Sentence<'a>>>;

/// Returns, for each sentence of `document`, the parent of the first sentence in its block.
pub fn parents(document: &Document) -> ParentTable<'_> {
    document
        .sentences()
        .map(|it| document.sentence(it.block().sentences().start).parent())
        .collect()
}

/// Returns, for each line of code in `document`, the line that it is nested under.
pub fn code_parents(document: &Document) -> ParentTable<'_> {
    let mut table = vec![None; document.len()];
    for lines in document.blocks().filter(|it| it.kind() == BlockKind::Code).map(Block::sentences) {
        let has_label =
            document.run(lines.clone()).next().is_some_and(|it| it.role() == Role::Label);
        let lines = lines.start + usize::from(has_label)..lines.end;
        let code = String::from_iter(document.run(lines.clone()).flat_map(|it| [it.text(), "\n"]));
        for (index, parent) in lines.clone().zip(script::parents(&code)) {
            table[index] = parent.map(|nth| document.sentence(lines.start + nth));
        }
    }
    table
}

pub fn headings(document: &Document) -> ParentTable<'_> {
    let is_heading = |it: &Sentence<'_>| it.level() > 0 && it.container().quotes == 0;
    document.sentences().map(|it| it.ancestors().find(is_heading)).collect()
}

/// Returns, for each sentence of `document`, the nearest bold label above it in its section, such as `**Avoid**`.
pub fn bold_labels(document: &Document) -> ParentTable<'_> {
    let mut label = None;
    let table = document.sentences().map(|sentence| {
        if sentence.level() > 0 || sentence.is_unordered() {
            label = None;
        } else if sentence.is_bold_label() {
            label = Some(sentence);
            return None;
        }
        label
    });
    table.collect()
}

pub fn openers(document: &Document) -> ParentTable<'_> {
    let enclosures = Enclosures::of(document.sentences());
    (0..document.len()).map(|index| Some(document.sentence(enclosures.opener(index)?))).collect()
}
