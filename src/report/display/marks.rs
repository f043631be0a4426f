//! A word-by-word diff of an upstream text and the port's version of it.

use crate::align::sequence;
use crate::text::words;

/// One part of a word-by-word diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiffPart<'a> {
    /// Text that both upstream and the port have.
    Same(&'a str),
    /// Upstream's text, and the port's text in its place. One of them may be empty.
    Changed(&'a str, &'a str),
}

/// Diffs two texts word by word. Both texts can be rebuilt exactly from the result.
pub fn marks<'a>(upstream: &'a str, port: &'a str) -> Vec<DiffPart<'a>> {
    let tokens = |text| words::tokens(text, |c| c == ' ');
    let [a, b] = [upstream, port].map(tokens);
    let common = sequence::common(
        a.iter().map(|at| &upstream[at.clone()]),
        b.iter().map(|at| &port[at.clone()]),
    );
    // Ignore a lone space or punctuation mark that both texts have in the middle of a change. Otherwise `a b` to `c d`
    // would show as two changes, with an unchanged space between them.
    let is_lone_match = |nth: usize| {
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
        .filter(|&nth| !is_lone_match(nth))
        .map(|nth| common[nth])
        .map(|(i, j)| (a[i].clone(), b[j].clone()));

    let mut marks = Vec::new();
    let mut same_from = 0;
    let mut upstream_done = 0;
    let mut port_done = 0;
    for (x, y) in anchors.chain([(upstream.len()..upstream.len(), port.len()..port.len())]) {
        let mut before = upstream_done..x.start;
        let mut after = port_done..y.start;
        upstream_done = x.end;
        port_done = y.end;
        if upstream[before.clone()] == port[after.clone()] {
            continue;
        }
        if upstream[before.clone()].starts_with(' ') && port[after.clone()].starts_with(' ') {
            before.start += 1;
            after.start += 1;
        }
        if upstream[before.clone()].ends_with(' ') && port[after.clone()].ends_with(' ') {
            before.end -= 1;
            after.end -= 1;
        }
        marks.extend([
            DiffPart::Same(&upstream[same_from..before.start]),
            DiffPart::Changed(&upstream[before.clone()], &port[after]),
        ]);
        same_from = before.end;
    }
    marks.push(DiffPart::Same(&upstream[same_from..]));
    marks.retain(|mark| *mark != DiffPart::Same(""));
    marks
}

#[cfg(test)]
mod tests {
    use super::DiffPart::{Changed, Same};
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
