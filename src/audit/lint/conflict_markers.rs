//! Finds conflict markers, such as `<<<<<<<`, that a merge has left in a file.

use super::port_file::PortFile;
use crate::audit::findings::finding::{Finding, Location};
use crate::model::{Kind, Result};
use crate::text::LoadedFile;

/// Returns a finding for each git merge conflict left in the port's file. A marker that upstream's file also has is
/// taken to be an example, and is not reported.
pub fn check(&PortFile { port, text, upstream }: &PortFile<'_>) -> Result<Vec<Finding>> {
    let own = conflicts(text);
    let theirs =
        if own.is_empty() { None } else { upstream.map(LoadedFile::text).transpose()?.flatten() };
    let mut examples = Vec::from_iter(
        conflicts(theirs.as_deref().unwrap_or_default()).into_iter().map(|(.., marker)| marker),
    );
    let is_new = |(.., marker): &(usize, &str, String)| {
        examples.iter().position(|it| it == marker).map(|nth| examples.swap_remove(nth)).is_none()
    };
    let finding = |(number, line, _)| {
        Finding::in_port(
            Kind::ConflictMarker,
            Location::of_line(&port.path, number, line),
            "left from a merge",
        )
    };
    Ok(own.into_iter().filter(is_new).map(finding).collect())
}

/// Finds the first marker of each git merge conflict in `text`. For each, returns the line number, the line as written,
/// and the bare line: without the indentation or escapes that a formatter may have added. `=======` alone never counts,
/// since it is also the underline of a Markdown heading.
fn conflicts(text: &str) -> Vec<(usize, &str, String)> {
    const CLOSING: &str = ">>>>>>>";
    const CLOSING_AS_QUOTES: &str = "> > > > > > >";
    const SIGNS: [&str; 4] = ["<<<<<", r"\<\<\<", CLOSING, CLOSING_AS_QUOTES];
    if !SIGNS.iter().any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut is_open = false;
    for (line, number) in text.lines().zip(1..) {
        // A formatter may have indented or escaped the marker, or rewritten it as a heading or as seven nested quotes.
        let bare = line.replace('\\', "").replace(CLOSING_AS_QUOTES, CLOSING);
        let bare = bare.trim_start_matches([' ', '\t', '#', '-', '*', '|']).trim_end();
        let is_marker = |text: &str, marker| {
            text.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let opens = is_marker(bare.trim_start_matches("> "), "<<<<<<<");
        let closes = is_marker(bare, CLOSING);
        if opens || closes && !is_open {
            found.push((number, line, bare.to_owned()));
        }
        is_open = opens || is_open && !closes;
    }
    found
}
