//! Computes the digests that a row stores for a whole file. They reveal any later change to that file.

use std::fmt::Write;

use super::setting;
use crate::model::Digest;
use crate::text::flow::{may_join, needs_no_space};
use crate::text::{Container, LoadedFile, MarkKind, Medium, Sentence};

/// Returns the digest of `file` as a row stores it: `text:…` for the sentences of a Markdown file, and `sha256:…` for
/// the content of any other file. The prefix also keeps a spreadsheet from reading the digest as a number.
pub fn of(file: &LoadedFile) -> String {
    let (prefix, digest) = if file.is_markdown() {
        ("text", Digest::of(outline(file.document().sentences())))
    } else {
        ("sha256", file.fingerprint().content())
    };
    let link = if file.is_link() { " link" } else { "" };
    format!("{prefix}:{:.32}{link}", digest.to_string())
}

/// Returns the digest that a row stores for a file that only the port has. It also says whether the file is executable,
/// since there is no upstream file to compare the mode with.
pub fn of_added(file: &LoadedFile) -> String {
    of(file) + if file.executable() == Some(true) { EXECUTABLE } else { "" }
}

pub const EXECUTABLE: &str = " executable";

/// Returns the digests for the `upstream` and `port` columns of a row that covers a whole file. `pairs` holds the
/// upstream and port files at that row's path. There are several pairs if several upstream files map to that path.
pub fn cells(pairs: &[[Option<LoadedFile>; 2]]) -> [String; 2] {
    let upstream: Vec<_> =
        pairs.iter().filter_map(|[upstream, _]| upstream.as_ref()).map(of).collect();
    let port = pairs.iter().find_map(|[upstream, port]| {
        port.as_ref().map(if upstream.is_some() { of } else { of_added })
    });
    [upstream.join(" "), port.unwrap_or_default()]
}

/// Returns the text to hash for `sentences`. Reformatting does not change it. Sentences of running prose are joined,
/// even across paragraphs. Any other sentence gets an extra line that describes its structure, such as its depth.
///
/// Stored rows hold digests of this text, so its format must never change.
pub fn outline<'a>(sentences: impl Iterator<Item = Sentence<'a>>) -> String {
    let mut outline = String::new();
    let mut last = None::<(Sentence<'_>, usize)>;
    for sentence in sentences {
        let depth = sentence.ancestors().count();
        match last.filter(|&(last, last_depth)| may_join(last, sentence) && last_depth == depth) {
            Some((last, _)) if needs_no_space(last.text(), sentence.text()) => {}
            Some(_) => outline.push(' '),
            None => {
                let Container { medium, quotes, textless_items, struck, .. } = sentence.container();
                let is_comment = medium == Medium::Comment;
                let form = setting::container(sentence);
                let before = setting::code_break(sentence.code_break());
                let _ = write!(
                    outline,
                    "\n{depth} {textless_items} {quotes} {struck} {is_comment} {before} {}\n",
                    form.unwrap_or_default()
                );
            }
        }
        spell(sentence, &mut outline);
        last = Some((sentence, depth));
    }
    outline
}

/// Appends the text of `sentence` to `outline`, with each link, tag or other live markup between two NUL bytes.
fn spell(sentence: Sentence<'_>, outline: &mut String) {
    let live: Vec<_> =
        sentence.marks().zip(sentence.marked()).filter(|((kind, _), _)| kind.is_live()).collect();
    // Rewrapping can add or remove spaces beside a tag at the start or end of a sentence, so those are trimmed.
    let text = sentence.text();
    let tags = || live.iter().map(|(mark, _)| mark).filter(|(kind, _)| *kind == MarkKind::Tag);
    let start = tags().fold(0, |at, (_, tag)| {
        if tag.start <= at + 1 && text[at..tag.start].trim().is_empty() { tag.end } else { at }
    });
    let end = tags().rfold(text.len(), |at, (_, tag)| {
        if tag.end + 1 >= at && text[tag.end..at].trim().is_empty() { tag.start } else { at }
    });
    let mut done = 0;
    let markup = live.iter().map(|((_, range), (_, marked, ..))| (range.clone(), Some(*marked)));
    for (range, marked) in markup.chain([(text.len()..text.len(), None)]) {
        let plain = &text[done..range.start];
        let plain = if start > 0 && done <= start { plain.trim_start() } else { plain };
        outline.push_str(if end < text.len() && range.start >= end {
            plain.trim_end()
        } else {
            plain
        });
        outline.extend(marked.into_iter().flat_map(|marked| ["\0", marked, "\0"]));
        done = range.end;
    }
}
