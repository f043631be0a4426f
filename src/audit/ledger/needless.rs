//! Finds the rows that are no longer needed: the port still has their text, but that text no longer causes a finding.

use super::file_binding::BindContext;
use crate::formats::decisions::Row;
use crate::model::{Kind, Result};
use crate::text::LoadedFile;

/// Takes `rows` that match no finding, and returns those whose text is still in the port. Such text has stopped causing
/// a finding, for example because a new version of this tool pairs it with an upstream sentence.
pub fn among<'a>(
    mut rows: Vec<(usize, &'a Row)>,
    context: BindContext<'_>,
) -> Result<Vec<(usize, &'a Row)>> {
    rows.sort_by_key(|(_, row)| &row.file);
    let mut needless = Vec::new();
    for rows in rows.chunk_by(|(_, a), (_, b)| a.file == b.file) {
        let (_, first) = rows[0];
        let path = &*first.file;
        let pairs = context.load(path)?;
        let port =
            String::from_iter(pairs.iter().filter_map(|[_, port]| port.as_ref()).map(letters_of));
        let is_paired = || {
            let mut paired =
                context.pairs.iter().filter(|it| it.upstream.is_some() && it.port.is_some());
            paired.any(|pair| pair.path() == path || pair.destination.as_deref() == Some(path))
        };
        needless.extend(rows.iter().filter(|(_, row)| match row.key() {
            Some(key) if key.kind.is_about_file() => is_paired(),
            Some(key) if key.kind == Kind::Moved => !pairs.is_empty(),
            Some(key) => !pairs.is_empty() && port.contains(&letters(key.port)),
            None => false,
        }));
    }
    Ok(needless)
}

/// Returns only the letters and digits of `text`. This lets a row's text be compared with a sentence even if the row
/// was written by a version of this tool that treated markup differently.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn letters_of(file: &LoadedFile) -> String {
    letters(file.document().all_text()) + " " + &letters(file.document().source())
}
