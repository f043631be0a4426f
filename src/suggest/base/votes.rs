//! Scores each commit as a possible base. Every commit votes on whether the port has taken its change.
//!
//! Each commit has one vote, whatever its size. Otherwise one large change that the port picked up later would
//! outweigh all the small ones before it. A vote counts for a tree only while part of that commit's change
//! remains in the tree, so changes that upstream reverted have no effect.

use foldhash::HashMap;

use super::trees::{Effect, Graph, Item, Step};

/// The weight of a clear vote.
pub const VOTE: isize = 4;

/// How a tree of upstream compares with the port.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    /// The sum of the votes of the commits whose changes remain in this tree.
    pub votes: isize,
    /// How many of the commits that vote for or against this tree the port has clearly taken.
    pub taken: usize,
    /// How many of the commits that vote for or against this tree the port has clearly not taken.
    pub untaken: usize,
    /// How many sentences both the tree and the port have.
    pub shared: usize,
    /// How many of the tree's sentences the port lacks, counting only files that the port has.
    pub lacking: usize,
    /// How many of the port's sentences upstream once had, and has removed by this commit.
    pub removed: usize,
}

impl Fit {
    /// How many sentences only the tree or only the port has, given that the port has `sentences` in all.
    pub fn differences(&self, sentences: usize) -> usize {
        sentences - self.shared + self.lacking
    }

    /// Whether this tree shares more sentences with the port than `other` does, and lacks or has removed no more.
    pub fn surpasses(&self, other: &Self) -> bool {
        self.shared > other.shared && self.lacking <= other.lacking && self.removed <= other.removed
    }
}

/// The evidence on whether the port has taken one commit.
#[derive(Clone, Default)]
pub struct Ballot {
    /// How many of the port's sentences this commit was the first to add.
    pub gained: usize,
    /// How many of the port's sentences this commit was the last to remove.
    lost: usize,
    /// How many sentences that the port lacks this commit was the first to add, minus such sentences that it removed.
    lacking: usize,
    has_absent_file: bool,
}

impl Ballot {
    /// The commit's vote: positive if the port has taken it, and negative if not.
    /// The strongest sign against it is text that it removed and the port still has, since too new a base would
    /// hide upstream's changes. The weakest is a new file that the port lacks, since ports leave out whole
    /// folders.
    pub fn vote(&self) -> isize {
        /// If the port lacks over this many added sentences for each that it has, the few shared ones are chance.
        const MAX_LACKING_PER_GAINED: usize = 10;
        if self.gained > self.lost && self.gained * MAX_LACKING_PER_GAINED >= self.lacking {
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

/// A mark that a commit leaves in later trees: an item that it added, or a port sentence that it removed.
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
    // Rewording a sentence that the port lacks anyway is no evidence, so removed sentences cancel added ones.
    for (ballot, effect) in ballots.iter_mut().zip(effects) {
        let replaced = effect.lost.iter().filter(|item| matches!(item, Item::Lacking(_))).count();
        ballot.lacking = ballot.lacking.saturating_sub(replaced);
    }
    // Keep only the traces that support their commit's vote. The vote counts in each tree that has one of them.
    authors.retain(|trace, &mut author| match (trace, ballots[author].vote()) {
        (Trace::Has(Item::Shared(_)), vote) => vote > 0,
        (Trace::Has(Item::AbsentFile(_)), vote) => vote == -1,
        (_, vote) => vote < 0,
    });
    let fits = fits(graph, effects, &authors, &ballots);
    (ballots, fits)
}

/// Assigns each trace to one commit: the first that added the item, or the last that removed the sentence.
/// A merge commit gets a trace only if no other commit made it.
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
