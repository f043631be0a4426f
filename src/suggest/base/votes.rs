//! Scores each upstream commit as a possible base commit.
//!
//! Each commit casts a vote: positive if the port has its change, and negative if not. A commit's score is its own vote
//! plus the votes of the commits before it. For example, the history is A, B, C, and the port has the changes of A and
//! B only. The score rises at A and B and falls at C, so B wins.
//!
//! A vote stops counting once nothing is left of its change, as after a revert. Large commits get no extra votes.
//! Otherwise one large change that the port picked up later would outweigh all the small ones before it.

use foldhash::HashMap;

use super::trees::{Effect, Graph, Item, Step};

/// The vote of a commit whose change the port clearly has.
/// If the port clearly lacks the change, the vote is `-VOTE` or lower.
pub const VOTE: isize = 4;

/// How upstream's files at one commit compare with the port.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    /// This commit's score as the base commit: the sum of the votes of all changes that remain in its tree.
    pub votes: isize,
    /// How many commits made a change that remains in this tree, and that the port clearly has.
    pub taken: usize,
    /// How many commits made a change that remains in this tree, and that the port clearly lacks.
    pub untaken: usize,
    /// How many sentences both the tree and the port have.
    pub shared: usize,
    /// How many of the tree's sentences the port lacks, counting only files that the port has.
    pub lacking: usize,
    /// How many of the port's sentences upstream had earlier, but lacks at this commit.
    pub removed: usize,
}

impl Fit {
    /// How many sentences only the tree or only the port has, given that the port has `sentences` in all.
    pub fn differences(&self, sentences: usize) -> usize {
        sentences - self.shared + self.lacking
    }

    /// Whether this commit fits the port better than `other` does: it shares more sentences with the port, and its
    /// `lacking` and `removed` counts are no higher.
    pub fn surpasses(&self, other: &Self) -> bool {
        self.shared > other.shared && self.lacking <= other.lacking && self.removed <= other.removed
    }
}

/// The evidence on whether the port has the change that one upstream commit made.
#[derive(Clone, Default)]
pub struct Ballot {
    /// How many of the port's sentences this commit was the first to add.
    pub gained: usize,
    /// How many of the port's sentences this commit was the last to remove.
    lost: usize,
    /// Counts sentences that the port lacks: those that this commit was the first to add, minus those that it removed.
    /// Never below 0.
    lacking: usize,
    has_absent_file: bool,
}

impl Ballot {
    /// Returns a positive vote if the port has this commit's change, a negative one if not, and 0 with no evidence.
    ///
    /// The vote is most negative if the commit removed text that the port still has: with that commit as the base, a
    /// sync would miss the removal. It is only -1 if the commit just added files that the port lacks, since ports
    /// often omit files.
    pub fn vote(&self) -> isize {
        /// If a commit added 100 sentences and the port has just 2 of them, that is chance.
        /// Of the added sentences, the port may lack at most this many for each one that it has.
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

/// One part of a commit's change that may still be visible in the files of later commits.
/// `Has` is a sentence or a file that the commit added. `Removed` is a sentence of the port that the commit removed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trace<'a> {
    Has(Item<'a>),
    Removed(u32),
}

/// Returns two things for each commit: the evidence that the port has the commit's change, and how well the commit's
/// files match the port.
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
    // A commit may reword a sentence that the port has in neither form. That says nothing about the port, so let the
    // removed sentence cancel the added one.
    for (ballot, effect) in ballots.iter_mut().zip(effects) {
        let replaced = effect.lost.iter().filter(|item| matches!(item, Item::Lacking(_))).count();
        ballot.lacking = ballot.lacking.saturating_sub(replaced);
    }
    // Keep only the traces that support their commit's vote. For a positive vote, those are the added sentences that
    // the port has. The vote then counts for every tree that still has one of these traces.
    authors.retain(|trace, &mut author| match (trace, ballots[author].vote()) {
        (Trace::Has(Item::Shared(_)), vote) => vote > 0,
        (Trace::Has(Item::AbsentFile(_)), vote) => vote == -1,
        (_, vote) => vote < 0,
    });
    let fits = fits(graph, effects, &authors, &ballots);
    (ballots, fits)
}

/// Finds the commit that is responsible for each trace. An addition belongs to the first commit that made it.
/// A removal belongs to the last commit that made it, but to a merge only if no earlier commit made that removal.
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
    // For each commit, how many of its additions and removals remain in the tree that the walk below has reached.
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
