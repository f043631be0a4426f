//! Picks the base commit by the commits' votes, and checks it against the commit whose text is nearest to the port.

use std::cmp::Reverse;

use super::likeness::{Likeness, PortIndex};
use super::trees::{self, Effect, Graph, Item};
use super::votes::{self, Fit, VOTE};
use crate::model::{Revision, vocabulary};

/// The commit that a port was made from.
#[derive(Debug)]
pub struct Base {
    pub revision: Revision,
    pub fit: Fit,
    /// The commit whose text is nearest to the port's, of those that differ from the base.
    pub rival: Option<(Revision, Fit)>,
    /// Later commits that change nothing which the port has.
    pub ties: Vec<Revision>,
    /// Commits after the base that the port has taken anyway, each with how many port sentences it introduced.
    pub taken: Vec<(Revision, usize)>,
    /// How many sentences the port has.
    pub sentences: usize,
    /// How many commits support this base: earlier ones that the port has taken, and later ones that it has not.
    pub agreeing: usize,
    /// How many commits contradict this base: earlier ones that the port has not taken, and later ones that it has.
    pub disagreeing: usize,
    /// Whether no commit before it was seen.
    pub is_first: bool,
    /// Whether the source lacks the start of its history.
    pub is_shallow: bool,
}

vocabulary! {
    /// How far a base can be trusted.
    Confidence {
        /// Most of the port is from it, nearly all commits agree, and no rival is much nearer.
        High = "high",
        /// Between high and low.
        Medium = "medium",
        /// Little of the port is from it, many commits disagree, or a rival is far nearer.
        Low = "low",
    }
}

/// Finds the base in `history`, or `None` if no commit shares a sentence with the port.
/// `likeness` compares one version of a file with the port, given its path and its git object id.
pub fn search<'a>(
    history: &'a [Revision],
    is_shallow: bool,
    port: &PortIndex,
    likeness: impl Fn(&str, &str) -> &'a Likeness,
) -> Option<Base> {
    let graph = Graph::new(history);
    let effects = trees::effects(history, &graph, likeness);
    let (ballots, fits) = votes::count(&graph, &effects);
    let differences = |commit: usize| fits[commit].differences(port.sentences);

    // The port cannot tell apart commits that change none of its sentences. Map each run of them to the oldest
    // commit, because too new a base would hide upstream's changes from the next sync.
    let mut oldest = Vec::with_capacity(history.len());
    for (commit, effect) in effects.iter().enumerate() {
        let parent = graph.first_parent(commit).filter(|_| !touches_port(effect));
        oldest.push(parent.map_or(commit, |parent| oldest[parent]));
    }
    let mut is_on_main_line = vec![false; history.len()];
    std::iter::successors(history.len().checked_sub(1), |&commit| graph.first_parent(commit))
        .for_each(|commit| is_on_main_line[commit] = true);
    let preference = |commit: usize| (is_on_main_line[commit], Reverse(commit));

    let most = fits.iter().map(|fit| fit.shared).max().filter(|&most| most > 0)?;
    // Consider only commits that share at least half as many sentences with the port as the best one does.
    let candidates = || (0..history.len()).filter(|&commit| 2 * fits[commit].shared >= most);
    let nearness = |&commit: &usize| (Reverse(differences(commit)), preference(commit));
    let elected = oldest[candidates().max_by_key(|&it| (fits[it].votes, preference(it)))?];
    let nearest = candidates().max_by_key(nearness)?;
    let winner = if differences(nearest) == 0 {
        nearest
    } else if fits[oldest[nearest]].surpasses(&fits[elected]) {
        oldest[nearest]
    } else {
        elected
    };
    // Commits right after the winner that only remove text which the port lacks count as taken too.
    let mut only_removes = vec![false; history.len()];
    only_removes[winner] = true;
    for (commit, effect) in effects.iter().enumerate().skip(winner + 1) {
        only_removes[commit] = graph.first_parent(commit).is_some_and(|it| only_removes[it])
            && effect.gained.is_empty()
            && !touches_port(effect);
    }
    let base = (winner..history.len()).filter(|&it| only_removes[it]).max_by_key(nearness)?;

    let is_ancestor = graph.ancestors(base);
    let is_rival = |&it: &usize| {
        let has_same_of_port =
            (fits[it].shared, fits[it].removed) == (fits[base].shared, fits[base].removed);
        !has_same_of_port || differences(it) < differences(base)
    };
    let rival = (0..history.len()).filter(is_rival).max_by_key(nearness);
    let later = || (0..history.len()).filter(|&commit| !is_ancestor[commit]);
    let ties = later().filter(|&it| oldest[it] == oldest[base] && !history[it].files.is_empty());
    let taken = later().filter(|&commit| ballots[commit].vote() > 0);
    let untaken = later().filter(|&commit| ballots[commit].vote() <= -VOTE);
    Some(Base {
        revision: history[base].clone(),
        fit: fits[base],
        rival: rival.map(|commit| (history[commit].clone(), fits[commit])),
        ties: ties.map(|commit| history[commit].clone()).collect(),
        sentences: port.sentences,
        agreeing: fits[base].taken + untaken.count(),
        disagreeing: fits[base].untaken + taken.clone().count(),
        taken: taken.map(|commit| (history[commit].clone(), ballots[commit].gained)).collect(),
        is_first: graph.first_parent(base).is_none(),
        is_shallow,
    })
}

fn touches_port(effect: &Effect<'_>) -> bool {
    effect.gained.iter().chain(&effect.lost).any(|item| matches!(item, Item::Shared(_)))
}

impl Base {
    /// Whether the port shares too few sentences with upstream to identify a base, as a translation does.
    /// It is still no guess if many commits agree, which the code blocks of a translation can bring about.
    pub fn is_a_guess(&self) -> bool {
        let is_clear = self.agreeing >= 10 && self.agreeing >= 5 * self.disagreeing;
        3 * self.fit.shared < self.sentences && !is_clear
    }

    pub fn confidence(&self) -> Confidence {
        let own = self.fit.differences(self.sentences);
        // By how many sentences the rival is nearer to the port.
        let lead = self
            .rival
            .as_ref()
            .map_or(0, |(_, rival)| own.saturating_sub(rival.differences(self.sentences)));
        if 5 * self.fit.shared < self.sentences
            || self.agreeing < 2 * self.disagreeing
            || 10 * lead > self.sentences
            || self.is_shallow && self.is_first
        {
            Confidence::Low
        } else if 2 * self.fit.shared >= self.sentences
            && self.agreeing >= 5 * self.disagreeing
            && 100 * lead <= self.sentences
            && !self.is_shallow
        {
            Confidence::High
        } else {
            Confidence::Medium
        }
    }
}
