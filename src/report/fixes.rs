//! The terminal output of the `fix` command: the port's sentences in which it applies a rename.

use super::display::terminal::{STRONG, marked, painted};
use crate::merge::Fix;
use crate::model::counted;
use crate::model::visible::show;
use crate::text::canonical;

/// Lists each sentence to which the `fix` command applies a rename, as a word diff.
pub fn text(fixes: &[Fix]) -> String {
    let entry = |Fix { file, line, texts, is_made, .. }: &Fix| {
        let [old, new] = texts.each_ref().map(|text| canonical(text));
        let note = if *is_made {
            ""
        } else {
            "  = left as it is, since the rename would change how the file is read, or double its text\n"
        };
        format!(
            "{}\n  ~ {}\n{note}",
            painted(STRONG, format_args!("{}:{line}", show(file))),
            marked(&old, &new, true)
        )
    };
    fixes.iter().map(entry).collect()
}

/// Counts the sentences that were changed, as in `3 sentences of 2 files`. Returns `None` if there were none.
pub fn counts(fixes: &[Fix]) -> Option<String> {
    let made = Vec::from_iter(fixes.iter().filter(|fix| fix.is_made));
    let files = made.chunk_by(|a, b| a.file == b.file).count();
    (files > 0)
        .then(|| format!("{} of {}", counted(made.len(), "sentence"), counted(files, "file")))
}
