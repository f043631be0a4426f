//! Escapes values for the cells of a table, so that spreadsheets and scripts do not change them.

use std::borrow::Cow;

use crate::model::path::Glob;
use crate::model::visible;

/// A cell that starts with this character is literal text, as in a spreadsheet.
const GUARD: char = '\'';

/// Whether the start of `value` would be misread in a cell: as a formula (`=`), a comment (`#`), a quoted cell (`"`) or
/// padding (a space). Also true for a lone `*`, which would be read as a wildcard.
fn starts_badly(value: &str) -> bool {
    let value = value.trim_start_matches(GUARD);
    value == "*" || value.starts_with(['=', '+', '-', '@', '"', '#', ' '])
}

/// Whether a spreadsheet would reformat `value` as a number, a date or a boolean.
fn would_be_converted(value: &str) -> bool {
    let value = value.trim_start_matches(GUARD);
    let numeric = |c: char| c.is_ascii_digit() || ".,:/%-eE".contains(c);
    value.starts_with(|c: char| c.is_ascii_digit()) && value.chars().all(numeric)
        || ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// The kind of value in a table cell. It decides which values need a leading `'` to be read literally.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// A file's path. If it contains `*` or `?`, it needs the leading `'`, or it would be read as a glob.
    Path,
    /// The text of a finding, which must read back exactly for its row to match.
    Text,
    /// Text that only people read, such as a reason or a release's label.
    Words,
}

fn needs_guard(value: &str, holds: Holds) -> bool {
    starts_badly(value)
        || match holds {
            Holds::Path => Glob::is_pattern(value),
            Holds::Text => would_be_converted(value),
            Holds::Words => false,
        }
}

/// Escapes `value` for a cell, with a leading `'` if it could be misread.
pub fn write(value: &str, holds: Holds) -> Cow<'_, str> {
    let mut cell = visible::show(value);
    if let Some(rest) = cell.strip_suffix(' ') {
        cell = format!("{rest}<U+0020>").into();
    }
    if needs_guard(&cell, holds) { format!("{GUARD}{cell}").into() } else { cell }
}

/// Undoes [`write()`]. Returns the value, and whether a leading `'` marked it as literal.
pub fn read(cell: &str, holds: Holds) -> (Cow<'_, str>, bool) {
    let literal = cell.strip_prefix(GUARD).filter(|rest| needs_guard(rest, holds));
    (visible::restore(literal.unwrap_or(cell)), literal.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_cell_reads_back_and_is_never_a_formula(value in "['\"=+@*a1 \t\n-]{0,5}", nth in 0..3_usize) {
            let holds = [Holds::Path, Holds::Text, Holds::Words][nth];
            let cell = write(&value, holds);
            assert_eq!(read(&cell, holds).0, value);
            assert!(!cell.starts_with(['=', '+', '-', '@', '"', ' ']) && !cell.contains(['\t', '\n']));
        }
    }
}
