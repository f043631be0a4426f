//! The digest that a row holds for a file.

use std::fmt::Write;

use crate::model::Digest;
use crate::text::flow::{may_join, needs_no_space};
use crate::text::{Document, LoadedFile, Medium, Role, Sentence};

/// For Markdown it depends neither on where sentences are split nor on formatting, but for which
/// sentences are list items: that says what comes under what.
pub fn of(file: &LoadedFile) -> String {
    let digest = if file.is_markdown() {
        Digest::of(outline(file.document()))
    } else {
        file.fingerprint.digest
    };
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

/// The `upstream` and `port` cells of a whole-file row for one pair of files.
pub fn cells(files: [Option<&LoadedFile>; 2]) -> [String; 2] {
    files.map(|file| file.map(of).unwrap_or_default())
}

/// Adds the cells of another pair to `row`: two upstream files can have one destination.
pub fn append(row: &mut [String; 2], cells: [String; 2]) {
    for (all, cell) in row.iter_mut().zip(cells) {
        *all = [&**all, &cell].join(" ").trim().to_owned();
    }
}
