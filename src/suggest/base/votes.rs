//! Asks of each commit whether the port has taken it, and so scores each tree of a history.
//!
//! Commits are counted, and not their sentences: else one large change that the port took later
//! would outweigh all the small ones before it. A commit counts for a tree only while something of
//! its change is left there, so what upstream has reverted or removed again has no say.

use foldhash::HashMap;

use super::trees::{Effect, Graph, Item, Step};

/// The weight of a clear vote.
pub const VOTE: isize = 4;

/// How a tree of upstream compares with the port.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    /// The sum of the votes that count for it.
    pub votes: isize,
    /// How many of those are clear votes of commits that the port has taken.
    pub taken: usize,
    /// How many are clear votes of commits that it has not.
    pub untaken: usize,
    /// The sentences that both have.
    pub shared: usize,
    /// The sentences that the port lacks, in the files that it has.
    pub lacking: usize,
    /// The sentences of the port that the commits before it had, and it has not.
    pub removed: usize,
}

impl Fit {
    /// How many sentences only one of the two has, if the port has this many `sentences`.
    pub fn differences(&self, sentences: usize) -> usize {
        sentences - self.shared + self.lacking
    }

    /// Whether it has more of the port than `other`, and is worse in no way.
    pub fn surpasses(&self, other: &Self) -> bool {
        self.shared > other.shared && self.lacking <= other.lacking && self.removed <= other.removed
    }
}

/// What one commit says.
#[derive(Clone, Default)]
pub struct Ballot {
    /// The sentences of the port that it was the first to bring.
    pub gained: usize,
    /// Those that it was the last to remove.
    lost: usize,
    /// The sentences that it was the first to bring and the port lacks, less those it removed.
    lacking: usize,
    has_absent_file: bool,
}

impl Ballot {
    /// Above zero if the port has taken the commit. Old text that the port still has says most,
    /// since too new a base hides upstream's changes. A file that it lacks says least, since ports
    /// leave out whole folders.
    pub fn vote(&self) -> isize {
        /// A commit shares a heading or two with the port by chance.
        const CHANCE: usize = 10;
        if self.gained > self.lost && self.gained * CHANCE >= self.lacking {
            VOTE
        } else if self.lost > 0 {
            -VOTE - 1
        } else if self.lacking > 0 {
            -VOTE
        } else {
            -isize::from(self.has_absent_file)
        }
    }
}

/// An item that a tree has, or a sentence of the port that has been removed from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trace<'a> {
    Has(Item<'a>),
    Removed(u32),
}

/// The ballot of each commit, and the fit of its tree.
pub fn count(graph: &Graph, effects: &[Effect<'_>]) -> (Vec<Ballot>, Vec<Fit>) {
    let mut authors = authors(graph, effects);
    let mut ballots = vec![Ballot::default(); effects.len()];
    for (trace, &author) in &authors {
        let ballot = &mut ballots[author];
        match trace {
            Trace::Has(Item::Shared(_)) => ballot.gained += 1,
            Trace::Has(Item::Lacking(_)) => ballot.lacking += 1,
            Trace::Has(Item::AbsentFile(_)) => ballot.has_absent_file = true,
            Trace::Removed(_) => ballot.lost += 1,
        }
    }
    // To reword what the port has in words of its own says nothing.
    for (ballot, effect) in ballots.iter_mut().zip(effects) {
        let replaced = effect.lost.iter().filter(|item| matches!(item, Item::Lacking(_))).count();
        ballot.lacking = ballot.lacking.saturating_sub(replaced);
    }
    // A vote lasts as long as the traces that it rests on.
    authors.retain(|trace, &mut author| match (trace, ballots[author].vote()) {
        (Trace::Has(Item::Shared(_)), vote) => vote > 0,
        (Trace::Has(Item::AbsentFile(_)), vote) => vote == -1,
        (_, vote) => vote < 0,
    });
    let fits = fits(graph, effects, &authors, &ballots);
    (ballots, fits)
}

/// The one commit that answers for each trace: the first to bring an item, and the last to remove
/// a sentence. A merge answers only for what no other commit did.
fn authors<'a>(graph: &Graph, effects: &[Effect<'a>]) -> HashMap<Trace<'a>, usize> {
    let mut authors = HashMap::default();
    for (commit, effect) in effects.iter().enumerate() {
        for &item in &effect.gained {
            authors.entry(Trace::Has(item)).or_insert(commit);
        }
        for &item in &effect.lost {
            let Item::Shared(sentence) = item else { continue };
            let author = authors.entry(Trace::Removed(sentence)).or_insert(commit);
            if graph.parents[commit].len() < 2 {
                *author = commit;
            }
        }
    }
    authors
}

fn fits<'a>(
    graph: &Graph,
    effects: &[Effect<'a>],
    authors: &HashMap<Trace<'a>, usize>,
    ballots: &[Ballot],
) -> Vec<Fit> {
    let mut fits = vec![Fit::default(); effects.len()];
    // How many traces of each commit the current tree has.
    let mut traces = vec![0_isize; effects.len()];
    // How often each sentence of the port was removed on the way to the current tree.
    let mut removals = HashMap::<u32, isize>::default();
    let mut fit = Fit::default();
    for &step in &graph.tour {
        let (commit, direction) = match step {
            Step::Enter(commit) => (commit, 1),
            Step::Leave(commit) => (commit, -1),
        };
        let mut change = |trace: Trace<'a>, sign: isize| {
            let by = sign * direction;
            match trace {
                Trace::Has(Item::Shared(_)) => fit.shared = fit.shared.wrapping_add_signed(by),
                Trace::Has(Item::Lacking(_)) => fit.lacking = fit.lacking.wrapping_add_signed(by),
                Trace::Has(Item::AbsentFile(_)) => {}
                Trace::Removed(_) => fit.removed = fit.removed.wrapping_add_signed(by),
            }
            if let Some(&author) = authors.get(&trace) {
                let counted_before = isize::from(traces[author] > 0);
                traces[author] += by;
                let by = isize::from(traces[author] > 0) - counted_before;
                let vote = ballots[author].vote();
                fit.votes += by * vote;
                if vote.abs() >= VOTE {
                    let count = if vote > 0 { &mut fit.taken } else { &mut fit.untaken };
                    *count = count.wrapping_add_signed(by);
                }
            }
        };
        for &item in &effects[commit].gained {
            change(Trace::Has(item), 1);
            if let Item::Shared(sentence) = item
                && removals.get(&sentence).is_some_and(|&count| count > 0)
            {
                change(Trace::Removed(sentence), -1);
            }
        }
        for &item in &effects[commit].lost {
            change(Trace::Has(item), -1);
            if let Item::Shared(sentence) = item {
                *removals.entry(sentence).or_default() += direction;
                change(Trace::Removed(sentence), 1);
            }
        }
        if direction > 0 {
            fits[commit] = fit;
        }
    }
    fits
}
