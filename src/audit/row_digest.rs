//! The digest that a row holds for a file.

use std::fmt::Write;

use crate::align::{FilePair, may_join, needs_no_space};
use crate::text::{Document, Medium, Role, Sentence};
use crate::{Digest, File};

/// For Markdown it depends neither on where sentences are split nor on formatting, but for which
/// sentences are list items: that says what comes under what.
pub fn row_digest(file: &File) -> String {
    let digest =
        if file.is_markdown() { Digest::of(outline(file.document())) } else { file.digest };
    // The prefix keeps a spreadsheet from reading it as a number.
    format!("sha256:{:.32}", digest.to_string())
}

/// The text of a document, with a mark wherever more than a paragraph break parts two sentences.
///
/// Stored rows hold digests of this, so its spelling is fixed.
fn outline(document: &Document) -> String {
    let (mut outline, mut last) = (String::new(), None::<Sentence<'_>>);
    for sentence in document.sentences() {
        let runs_on = last.filter(|&last| {
            may_join(last, sentence) && !sentence.leads() && last.depth() == sentence.depth()
        });
        match runs_on {
            Some(last) if needs_no_space(last.text(), sentence.text()) => {}
            Some(_) => outline.push(' '),
            None => mark(&mut outline, sentence),
        }
        // Spaces beside tags come and go with the breaks around them.
        match sentence.container().medium {
            Medium::Code => outline.push_str(sentence.text()),
            _ => outline.push_str(&sentence.text().replace("> ", ">").replace(" <", "<")),
        }
        last = Some(sentence);
    }
    outline
}

fn mark(outline: &mut String, sentence: Sentence<'_>) {
    let container = sentence.container();
    let medium = match container.medium {
        Medium::Prose => 'p',
        Medium::Code => 'c',
        Medium::Comment => 'x',
        Medium::FrontMatter => 'f',
    };
    let role = match sentence.role() {
        Role::Heading(_) => 'h',
        Role::Label => 'l',
        _ if sentence.leads() => 'i',
        _ => 'b',
    };
    let parents = sentence.ancestors().count();
    let _ = write!(
        outline,
        "\n{medium}{role} {} {} {parents} ",
        container.quotes,
        u8::from(container.struck)
    );
}

/// The `upstream` and `port` cells of a whole-file row for `path`. `files` is sorted by path.
pub fn whole_file_cells(files: &[FilePair<'_>], path: &str) -> [String; 2] {
    let files = &files[files.partition_point(|file| file.path() < path)..];
    let cell = |side: for<'a> fn(&FilePair<'a>) -> Option<&'a File>| {
        let at_path = files.iter().take_while(|file| file.path() == path);
        at_path.filter_map(side).map(row_digest).collect::<Vec<_>>().join(" ")
    };
    [cell(|file| file.upstream), cell(|file| file.port)]
}
