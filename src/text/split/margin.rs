//! The margin of a line: the indentation, `>` marks, bullets and list numbers before its text.

/// In CommonMark, a tab advances to the next multiple of this many columns.
const TAB_STOP: usize = 4;

/// Returns how many columns `text` takes at the start of a line.
pub fn columns(text: &str) -> usize {
    text.bytes().fold(0, |column, byte| {
        if byte == b'\t' { column / TAB_STOP * TAB_STOP + TAB_STOP } else { column + 1 }
    })
}

/// Returns `line` without its leading spaces, tabs and `>` marks. Removes at most `most` bytes.
pub fn without_indent(line: &str, most: usize) -> &str {
    &line[line.bytes().take(most).take_while(|byte| b" \t>".contains(byte)).count()..]
}

/// Returns the rest of `text` after a leading list marker, such as `-` or `2.`. `None` if it starts with no marker.
pub fn after_marker(text: &str) -> Option<&str> {
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if numbered.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    numbered
        .strip_prefix(markers)
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\n']))
}

/// Returns `line` without its leading indentation, `>` marks, bullets and list numbers.
pub fn without_margin(line: &str) -> &str {
    let mut rest = without_indent(line, usize::MAX);
    while let Some(after) = after_marker(rest) {
        rest = without_indent(after, usize::MAX);
    }
    rest
}
