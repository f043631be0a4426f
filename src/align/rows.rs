//! Pairs table rows by their first cell, which says what a row is about better than its other words.

use foldhash::HashMap;

use super::matching::{Matching, Side};
use super::rename::Renames;
use crate::text::{Role, Sentence};

/// Pairs an unpaired upstream table row with an unpaired port row that has the same first cell.
/// Both must lie between the same two existing pairs, and no other unpaired row there may have that cell.
pub fn pair(matching: &mut Matching<'_>, renames: &Renames<'_>) {
    let has_rows =
        |side: &Side<'_>| side.free().any(|index| first_cell(side.sentence(index)).is_some());
    if !has_rows(&matching.upstream) || !has_rows(&matching.port) {
        return;
    }
    // Suppose that the rules rename `large` to `medium`, and `medium` to `small`. The port's row "medium" may then be
    // upstream's row "large", so such a first cell does not identify a row.
    let may_be_renamed_from_another =
        |cell: &str| renames.rules().any(|(_, rule)| rule.may_follow_another_in(cell));
    for gap in matching.gaps() {
        let mut rows = HashMap::<_, [Vec<usize>; 2]>::default();
        for (nth, (side, range)) in
            [(&matching.upstream, gap.upstream), (&matching.port, gap.port)].into_iter().enumerate()
        {
            for index in side.free_in(range) {
                if let Some(cell) = first_cell(side.sentence(index)) {
                    rows.entry(cell).or_default()[nth].push(index);
                }
            }
        }
        for (cell, [upstream, port]) in rows {
            if let (&[i], &[j]) = (&upstream[..], &port[..])
                && !may_be_renamed_from_another(cell)
            {
                let similarity = matching.scorer(i)(matching.port.words(j));
                matching.add_similar(i, j, similarity);
            }
        }
    }
}

fn first_cell(sentence: Sentence<'_>) -> Option<&str> {
    let is_row = sentence.role() == Role::Row && sentence.starts_block();
    let cell = if is_row { sentence.text().split_once(" | ")?.0 } else { return None };
    cell.contains(char::is_alphabetic).then_some(cell)
}
