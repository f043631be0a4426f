//! A change may not take a heading, an item or a paragraph away from under the port's own text.

use super::change::{Change, Standing};
use super::versions::Merge;

const NOTE: &str = "the port has text of its own that belongs with it";

/// Makes a conflict of each removal or move that would leave such text behind.
pub fn block(merge: &mut Merge<'_>, changes: &mut [Change]) {
    let port = merge.port.document();
    let mut is_upstreams = vec![false; port.len()];
    merge.counterparts.iter().flatten().for_each(|run| is_upstreams[run.clone()].fill(true));
    let mut taken_by = vec![None; port.len()];
    for (nth, step) in merge.steps.iter().enumerate().filter(|(_, step)| !step.in_place) {
        taken_by[step.port.clone()].fill(Some(nth));
    }

    // Backwards, so that what stays under a sentence, or after it in its block, is known by then.
    let (mut under, mut after) = (vec![Staying::default(); port.len()], Staying::default());
    let mut is_blocked = vec![false; merge.steps.len()];
    for sentence in port.sentences().rev() {
        let index = sentence.index();
        if let Some(nth) = taken_by[index] {
            let moves_block = sentence.starts_block() && !merge.steps[nth].new.is_empty();
            is_blocked[nth] |= under[index].is_stranded() || moves_block && after.is_stranded();
        }
        if taken_by[index].is_none_or(|nth| is_blocked[nth]) {
            let parent = sentence.parent().map(|parent| &mut under[parent.index()]);
            parent.into_iter().chain([&mut after]).for_each(|it| it.note(is_upstreams[index]));
        }
        if sentence.starts_block() {
            after = Staying::default();
        }
    }
    let mut is_blocked = is_blocked.into_iter();
    for step in merge.steps.extract_if(.., |_| is_blocked.next() == Some(true)) {
        changes[step.change].set(Standing::blocked(NOTE));
    }
}

/// Which kinds of sentence stay in some part of the port.
#[derive(Clone, Copy, Default)]
struct Staying {
    own: bool,
    upstreams: bool,
}

impl Staying {
    fn note(&mut self, is_upstreams: bool) {
        self.own |= !is_upstreams;
        self.upstreams |= is_upstreams;
    }

    /// Beside sentences of upstream's that stay too, the port's own have not lost their place.
    fn is_stranded(self) -> bool {
        self.own && !self.upstreams
    }
}
