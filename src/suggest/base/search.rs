//! Picks the base commit: the one that best divides upstream's history into changes that the port has and changes that
//! it lacks. The choice is then checked against the commit whose text differs least from the port.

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
    /// The runner-up: of the other commits, the one whose text is closest to the port. Commits with the same `shared`
    /// and `removed` counts as the base commit are skipped, unless they are closer to the port than the base commit.
    pub rival: Option<(Revision, Fit)>,
    /// Later commits that could equally be the base commit, since they add or remove no sentence that the port has.
    pub ties: Vec<Revision>,
    /// Commits after the base commit whose changes the port has anyway, each with how many port sentences it added.
    pub taken: Vec<(Revision, usize)>,
    /// How many sentences the port has.
    pub sentences: usize,
    /// How many commits support this base commit: earlier ones whose changes the port has, and later ones whose changes
    /// it lacks.
    pub agreeing: usize,
    /// How many commits contradict this base commit: earlier ones whose changes the port lacks, and later ones whose
    /// changes it has.
    pub disagreeing: usize,
    /// Whether the base commit has no parent in the history that was searched.
    pub is_first: bool,
    /// Whether upstream's repository is a shallow clone, which lacks the start of its history.
    pub is_shallow: bool,
}

vocabulary! {
    /// How far the base commit that was found can be trusted.
    Confidence {
        /// All of these hold: the base commit has at least half of the port's sentences, no other commit is much closer
        /// to the port, and upstream's clone is not shallow. Also, at least five commits support the base commit for
        /// each one that contradicts it (`Base::agreeing` and `Base::disagreeing`).
        High = "high",
        /// The evidence for the base commit is neither strong nor weak.
        Medium = "medium",
        /// One of these holds: the base commit has under a fifth of the port's sentences, another commit is far closer
        /// to the port, or the base commit is the first of a shallow clone. Or fewer than two commits support the base
        /// commit for each one that contradicts it.
        Low = "low",
    }
}

/// Finds the base commit in `history`, or returns `None` if no commit shares a sentence with the port.
/// `likeness` takes the path and git object id of one version of a file, and compares that version with the port.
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

    // A commit that touches none of the port's sentences has just as much in common with the port as its parent.
    // Among consecutive commits that tie in this way, prefer the oldest. If the base commit is too new, the next sync
    // misses upstream's changes.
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
    // The commits right after `winner` may do nothing but delete text. If the port lacks that text too, the port may
    // come from one of those commits, so consider them as well.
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
    /// Whether there is too little evidence for the base commit, as is typical of a translation. The commit then has
    /// under a third of the port's sentences, and the votes are unclear: too few commits support it, or too many
    /// contradict it.
    pub fn is_a_guess(&self) -> bool {
        let is_clear = self.agreeing >= 10 && self.agreeing >= 5 * self.disagreeing;
        3 * self.fit.shared < self.sentences && !is_clear
    }

    pub fn confidence(&self) -> Confidence {
        let own = self.fit.differences(self.sentences);
        // How much closer the rival commit is to the port than the base commit is, in sentences. 0 if it is no closer.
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
