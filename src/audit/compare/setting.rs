//! Describes a sentence's kind of block and its live markup, in the words that a place uses: `as code`, `with 2 links`,
//! and so on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::formats::decisions::{Clause, Place};
use crate::model::counted;
use crate::model::quoted;
use crate::text::{
    CodeBreak, Container, Document, MarkKind, Medium, Role, Sentence, Syntax, Unrendered,
};

const PLAIN_TEXT: &str = "text";

/// Describes the kind of block and the live markup of the sentences in `run`, as parts of a place such as `as code` and
/// `with 2 links`. Plain text in a paragraph gives none.
pub fn clauses(document: &Document, run: Range<usize>) -> Vec<(Clause, String)> {
    let container = container(document.sentence(run.start)).map(|words| (Clause::As, words));
    let mut counts = BTreeMap::<_, usize>::new();
    let hollow = usize::from(document.sentence(run.start).container().textless_items);
    counts.extend((hollow > 0).then(|| ("extra bullet".into(), hollow)));
    for (kind, text) in document.run(run).flat_map(Sentence::live) {
        let (noun, count) = match kind {
            MarkKind::Target => ("link".into(), 1),
            MarkKind::Tag => ("tag".into(), 1),
            MarkKind::Math => ("formula".into(), 1),
            MarkKind::Footnote => ("footnote".into(), 1),
            MarkKind::TaskBox => ("checkmark".into(), 1),
            MarkKind::Import => ("import".into(), 1),
            MarkKind::Template => ("template".into(), 1),
            MarkKind::Margin => ("trailing space".into(), text.len()),
            MarkKind::Command | MarkKind::Code => {
                (Cow::from(format!("{} command", quoted(text))), 1)
            }
        };
        *counts.entry(noun).or_default() += count;
    }
    let live: Vec<_> = counts.iter().map(|(noun, &count)| counted(count, noun)).collect();
    container
        .into_iter()
        .chain((!live.is_empty()).then(|| (Clause::With, live.join(" and "))))
        .collect()
}

/// Describes the kind of block that `sentence` is in, such as `a heading`. Returns `None` for a plain paragraph. Block
/// quotes, comments and strikethrough are not mentioned, since a finding's text already shows them.
pub fn container(sentence: Sentence<'_>) -> Option<String> {
    let Container { role, medium, unrendered, .. } = sentence.container();
    let words = match role {
        Role::Body if medium == Medium::Code => "code",
        Role::Body if unrendered.is_some() => PLAIN_TEXT,
        Role::Body => return None,
        Role::Heading => "a heading",
        Role::Header => "a table's header",
        Role::Row => "a table row",
        Role::Field(Syntax::Yaml) => "front matter",
        Role::Field(Syntax::Toml) => "TOML front matter",
        Role::Field(Syntax::Annotated) => "annotated front matter",
        Role::Field(Syntax::Invalid) => "invalid front matter",
        Role::Label => "a fence",
        Role::Title => "a title",
        Role::Directive => "a directive",
        Role::Definition => "a link definition",
    };
    let why = match unrendered {
        Some(Unrendered::InHtml) => " in raw HTML",
        Some(Unrendered::HalfElement) => " with half an element",
        Some(Unrendered::Touching) => " that touches another block",
        Some(Unrendered::BetweenHeadings { above, below }) => {
            &format!(" between heading levels {above} and {below}")
        }
        None => "",
    };
    Some([words, why].concat())
}

/// Whether the sentence at `place` could continue the text above it, if a paragraph break were removed. False for a
/// heading, a table row or the like, since the break above such a block is more than formatting.
pub fn may_continue_text(place: &Place) -> bool {
    place.get(Clause::As).is_none_or(|kind| kind.starts_with(PLAIN_TEXT))
        || place.get(Clause::Item).is_some()
}

pub fn code_break(CodeBreak { blank_lines, is_new_block, margin }: CodeBreak) -> String {
    let parts = [
        is_new_block.then(|| "the end of a block".to_owned()),
        (blank_lines > 0).then(|| counted(blank_lines.into(), "blank line")),
        margin.has_bullet().then(|| "a bullet".to_owned()),
        (margin.columns() > 0).then(|| format!("an indent of {}", margin.columns())),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    if parts.is_empty() { "no break".to_owned() } else { parts.join(" and ") }
}
