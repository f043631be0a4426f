//! Adjusts the line ends and list markers of text that the user typed to resolve a conflict, so that the text fits into
//! the port's file.

use std::ops::Range;

use crate::text::Document;

/// Trims the line breaks around the text that the user typed. Adds a final one if the overwritten text (`replaces`)
/// ended in a line break, or was empty.
pub fn in_lines(replaces: &str, typed: &str) -> String {
    let typed = typed.trim_matches('\n');
    let ends_line = replaces.ends_with('\n') || replaces.is_empty();
    [typed, if ends_line && !typed.is_empty() { "\n" } else { "" }].concat()
}

/// Fits the user's answer (`typed`) into the Markdown at `text[place]`. Returns the byte range to replace, and its
/// replacement.
///
/// A heading, a list item or a table row starts with a marker, such as `## ` or `- `. The user may type the marker or
/// leave it out. Either way, the result has exactly one.
pub fn in_markdown(text: &str, place: Range<usize>, typed: &str) -> (Range<usize>, String) {
    let typed = typed.trim_matches('\n');
    let replaces = &text[place.clone()];
    let head = text[..place.start].rsplit('\n').next().unwrap_or_default();
    let tail = text[place.end..].split('\n').next().unwrap_or_default();
    let own = marker(typed);
    if head.is_empty() && replaces.ends_with('\n') {
        let lacks_marker = own.is_empty() && !typed.is_empty() && is_one_block(replaces);
        return (
            place,
            in_lines(replaces, &[if lacks_marker { marker(replaces) } else { "" }, typed].concat()),
        );
    }
    let is_row = head.trim() == "|" && typed.starts_with('|');
    let has_two_markers = !own.is_empty() && marker(&format!("{head}x")) == head;
    let before = match head.ends_with(own) {
        true if has_two_markers => own.len(),
        _ if has_two_markers || is_row => head.trim_start().len().max(own.len()).min(head.len()),
        _ => 0,
    };
    let after = if tail.trim() == "|" && typed.ends_with('|') { tail.len() } else { 0 };
    (place.start - before..place.end + after, typed.to_owned())
}

/// The marker before the first sentence of `text`, such as `## `, `  4. ` or `> `.
fn marker(text: &str) -> &str {
    let line = text.lines().next().unwrap_or_default();
    let indentation = line.len() - line.trim_start().len();
    let document = Document::parse(&line[indentation..]).ok();
    let first =
        document.as_ref().and_then(|it| it.sentences().find(|it| it.is_prose() || it.level() > 0));
    first.filter(|it| it.span().start > 0).map_or("", |it| &line[..indentation + it.span().start])
}

fn is_one_block(text: &str) -> bool {
    Document::parse(text.trim_start())
        .is_ok_and(|it| it.sentences().filter(|it| it.starts_block()).count() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::spliced;

    #[test]
    fn a_marker_is_written_once_whether_it_is_typed_or_not() {
        for (text, replaces, typed, expected) in [
            ("# Care\n", "Care", "# Pflege\n", "# Pflege\n"),
            ("# Care\n", "Care", "Pflege\n", "# Pflege\n"),
            ("# Care\n", "Care", "## Pflege", "## Pflege\n"),
            ("> - Dry.\n", "Dry.", "- Wipe.", "> - Wipe.\n"),
            ("- a\n  - Dry.\n", "Dry.", "* Wipe.", "- a\n  * Wipe.\n"),
            ("- Dry.\n", "Dry.", "*Wipe* it.", "- *Wipe* it.\n"),
            ("| a | b |\n", "a | b", "| c | d |", "| c | d |\n"),
            ("3. Dig.\n4. Dry.\n", "4. Dry.\n", "Wipe.", "3. Dig.\n4. Wipe.\n"),
            ("3. Dig.\n4. Dry.\n", "4. Dry.\n", "4. Wipe.", "3. Dig.\n4. Wipe.\n"),
            ("3. Dig.\n4. Dry.\n", "4. Dry.\n", "", "3. Dig.\n"),
            ("Dig. Dry.\n", "Dry.", "- 5 is cold.", "Dig. - 5 is cold.\n"),
        ] {
            let start = text.find(replaces).unwrap();
            assert_eq!(
                spliced(text, [in_markdown(text, start..start + replaces.len(), typed)]),
                expected
            );
        }
    }
}
