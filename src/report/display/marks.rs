//! Which words of a pair changed.

use crate::align::sequence;
use crate::text::words;

/// A stretch of a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stretch<'a> {
    /// On both sides.
    Same(&'a str),
    /// What upstream has, and what the port has in its place. One may be empty.
    Changed(&'a str, &'a str),
}

/// The two texts as stretches that are the same or changed. Nothing of either is left out.
pub fn marks<'a>(upstream: &'a str, port: &'a str) -> Vec<Stretch<'a>> {
    let pieces = |text| words::tokens(text, |c| c == ' ');
    let (a, b) = (pieces(upstream), pieces(port));
    let common = sequence::common(
        a.iter().map(|at| &upstream[at.clone()]),
        b.iter().map(|at| &port[at.clone()]),
    );
    // A sign that matches by chance in the middle of a change only makes it harder to read.
    let is_island = |nth: usize| {
        let (i, j) = common[nth];
        let touches = |other: Option<&(usize, usize)>| {
            other.is_some_and(|&(x, y)| x.abs_diff(i) == 1 && y.abs_diff(j) == 1)
        };
        let at_edge = (i, j) == (0, 0) || (i + 1, j + 1) == (a.len(), b.len());
        !at_edge
            && !touches(common.get(nth.wrapping_sub(1)))
            && !touches(common.get(nth + 1))
            && !upstream[a[i].clone()].starts_with(char::is_alphanumeric)
    };
    let anchors = (0..common.len())
        .filter(|&nth| !is_island(nth))
        .map(|nth| (a[common[nth].0].clone(), b[common[nth].1].clone()));

    let (mut marks, mut same_from, mut done) = (Vec::new(), 0, (0, 0));
    for (x, y) in anchors.chain([(upstream.len()..upstream.len(), port.len()..port.len())]) {
        let (mut before, mut after) = (done.0..x.start, done.1..y.start);
        done = (x.end, y.end);
        if upstream[before.clone()] == port[after.clone()] {
            continue;
        }
        if upstream[before.clone()].starts_with(' ') && port[after.clone()].starts_with(' ') {
            (before.start, after.start) = (before.start + 1, after.start + 1);
        }
        if upstream[before.clone()].ends_with(' ') && port[after.clone()].ends_with(' ') {
            (before.end, after.end) = (before.end - 1, after.end - 1);
        }
        marks.extend([
            Stretch::Same(&upstream[same_from..before.start]),
            Stretch::Changed(&upstream[before.clone()], &port[after]),
        ]);
        same_from = before.end;
    }
    marks.push(Stretch::Same(&upstream[same_from..]));
    marks.retain(|mark| *mark != Stretch::Same(""));
    marks
}

#[cfg(test)]
mod tests {
    use super::Stretch::{Changed, Same};
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn only_the_changed_words_are_marked() {
        let marks = marks("Never push to main.", "Push to main, then rest.");
        assert_eq!(
            marks,
            [
                Changed("Never push", "Push"),
                Same(" to main"),
                Changed("", ", then rest"),
                Same(".")
            ]
        );
    }

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn both_texts_can_be_read_back(a in "[ab .é]{0,12}", b in "[ab .é]{0,12}") {
            let sides = marks(&a, &b).into_iter().map(|mark| match mark {
                Same(text) => (text, text),
                Changed(before, after) => (before, after),
            });
            assert_eq!(sides.collect::<(String, String)>(), (a.clone(), b.clone()));
        }
    }
}
