//! How a value is spelled in a cell, so that spreadsheets and scripts leave it as it is.

use std::borrow::Cow;

use crate::text::visible;

/// A leading `'` says that the rest is literal, as it does in a spreadsheet.
const GUARD: char = '\'';

/// A formula, a comment, a wildcard, a quotation, or space that an editor would trim.
fn starts_badly(value: &str) -> bool {
    let value = value.trim_start_matches(GUARD);
    value == "*" || value.starts_with(['=', '+', '-', '@', '"', '#', ' '])
}

/// A spreadsheet would respell these as numbers, dates or truth values.
fn would_be_converted(value: &str) -> bool {
    let value = value.trim_start_matches(GUARD);
    let numeric = |c: char| c.is_ascii_digit() || ".,:/%-eE".contains(c);
    value.starts_with(|c: char| c.is_ascii_digit()) && value.chars().all(numeric)
        || ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn needs_guard(value: &str, is_path: bool) -> bool {
    starts_badly(value)
        || would_be_converted(value)
        || is_path && crate::path::Glob::is_pattern(value)
}

/// The cell for a literal value.
pub fn write(value: &str, is_path: bool) -> Cow<'_, str> {
    let mut cell = visible::show(value);
    if let Some(rest) = cell.strip_suffix(' ') {
        cell = format!("{rest}<U+0020>").into();
    }
    if needs_guard(&cell, is_path) { format!("{GUARD}{cell}").into() } else { cell }
}

/// The value of a cell, and whether it was guarded.
pub fn read(cell: &str, is_path: bool) -> (Cow<'_, str>, bool) {
    let literal = cell.strip_prefix(GUARD).filter(|rest| needs_guard(rest, is_path));
    (visible::restore(literal.unwrap_or(cell)), literal.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_cell_reads_back_and_is_never_a_formula(value in "['\"=+@*a1 \t\n-]{0,5}", is_path: bool) {
            let cell = write(&value, is_path);
            assert_eq!(read(&cell, is_path).0, value);
            assert!(!cell.starts_with(['=', '+', '-', '@', '"', ' ']) && !cell.contains(['\t', '\n']));
        }
    }
}
