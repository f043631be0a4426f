//! Walks a history once, and asks of each commit whether the port has taken it.
//!
//! The base is where "taken" turns into "not taken". Commits are counted, and not their sentences:
//! else one large change that the port took later would outweigh all the small ones before it.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::likeness::{Likeness, PortIndex};
use crate::model::{Revision, vocabulary};

/// The commit that a port was made from.
#[derive(Debug)]
pub struct Base {
    pub revision: Revision,
    /// Later commits that the port fits as well.
    pub ties: Vec<Revision>,
    /// Later commits that the port has taken all the same, each with how many of its sentences.
    pub taken: Vec<(Revision, usize)>,
    /// How many of the port's sentences it has word for word, and how many the port has.
    pub shared: [usize; 2],
    /// How many commits speak for it, and how many against.
    pub votes: [usize; 2],
}

vocabulary! {
    /// How far a base can be trusted.
    Confidence {
        /// Most of the port is from it, and nearly all commits agree.
        High = "high",
        /// Between high and low.
        Medium = "medium",
        /// Little of the port is from it, or many commits disagree.
        Low = "low",
    }
}

/// What one commit did to the sentences of the port.
#[derive(Default)]
struct Effect {
    /// Those that upstream has now and had not, and the reverse.
    gained: usize,
    lost: usize,
    /// Those that it has after it.
    shared: usize,
    /// How many more the port lacks in the files that it has.
    lacking: isize,
    /// Whether it added a file that the port does not have.
    has_absent_file: bool,
}

impl Effect {
    /// Above zero if the port has taken the commit. Old text that the port still has says most.
    /// A file that it lacks says least, since ports leave out whole folders.
    fn vote(&self) -> isize {
        /// A commit shares a heading or two with the port by chance.
        const CHANCE: isize = 10;
        /// The weight of a vote. Old text that the port still has counts a little more, since a
        /// base that is too new hides upstream's changes.
        const VOTE: isize = 4;
        match self {
            Self { gained, lost, lacking, .. }
                if gained > lost && *gained as isize * CHANCE >= *lacking =>
            {
                VOTE
            }
            Self { lost: 1.., .. } => -VOTE - 1,
            Self { lacking: 1.., .. } => -VOTE,
            Self { has_absent_file, .. } => -isize::from(*has_absent_file),
        }
    }
}

/// The base among `history`, unless no commit has anything of the port. Of equals it is the oldest.
/// `likeness` knows each version of a file.
pub fn search<'a>(
    history: &'a [Revision],
    port: &PortIndex,
    likeness: impl Fn(&str, &str) -> &'a Likeness,
) -> Option<Base> {
    let effects = effects(history, port, likeness);
    let scores = effects.iter().scan(0, |score, effect| {
        *score += effect.vote();
        Some(*score)
    });
    let scores = Vec::from_iter(scores);
    let most = effects.iter().map(|effect| effect.shared).max().filter(|&most| most > 0)?;
    // Votes are of no use before upstream had the bulk of the port.
    let candidates = (0..history.len()).filter(|&nth| 2 * effects[nth].shared >= most);
    let base = candidates.max_by_key(|&nth| (scores[nth], Reverse(nth)))?;
    let silent = effects[base + 1..].iter().take_while(|it| it.gained + it.lost == 0).count();
    let later = || (base + 1..history.len()).map(|nth| (nth, &effects[nth]));
    let ties = later().filter(|&(nth, _)| nth <= base + silent || scores[nth] == scores[base]);
    let taken = later().filter(|(_, effect)| effect.vote() > 0);
    let clear = effects.iter().map(Effect::vote).enumerate().filter(|(_, vote)| vote.abs() > 1);
    let agreeing = clear.clone().filter(|&(nth, vote)| (nth <= base) == (vote > 0)).count();
    Some(Base {
        revision: history[base].clone(),
        ties: ties.map(|(nth, _)| history[nth].clone()).collect(),
        taken: taken.map(|(nth, effect)| (history[nth].clone(), effect.gained)).collect(),
        shared: [effects[base].shared, port.sentences],
        votes: [agreeing, clear.count() - agreeing],
    })
}

fn effects<'a>(
    history: &'a [Revision],
    port: &PortIndex,
    likeness: impl Fn(&str, &str) -> &'a Likeness,
) -> Vec<Effect> {
    // The version that each path has by now, and how many of those have each sentence.
    let (mut tree, mut holders, mut shared) = (HashMap::default(), vec![0_u32; port.sentences], 0);
    let effect = |revision: &'a Revision| {
        let (mut effect, mut replaced) = (Effect::default(), Vec::<&Likeness>::new());
        for (path, object) in &revision.files {
            let old = tree.remove(path);
            if let Some(new) = object.as_ref().map(|object| likeness(path, object)) {
                for &sentence in &new.shared {
                    effect.gained += usize::from(holders[sentence as usize] == 0);
                    holders[sentence as usize] += 1;
                }
                effect.lacking += new.lacking as isize;
                effect.has_absent_file |= old.is_none() && new.partner.is_none();
                tree.insert(path, new);
            }
            replaced.extend(old);
        }
        // Last, so that text which only moves is neither lost nor gained.
        for old in replaced {
            for &sentence in &old.shared {
                holders[sentence as usize] -= 1;
                effect.lost += usize::from(holders[sentence as usize] == 0);
            }
            effect.lacking -= old.lacking as isize;
        }
        shared = shared + effect.gained - effect.lost;
        Effect { shared, ..effect }
    };
    history.iter().map(effect).collect()
}

impl Base {
    pub fn confidence(&self) -> Confidence {
        let ([shared, all], [agreeing, against]) = (self.shared, self.votes);
        if 5 * shared < all || agreeing < 2 * against {
            Confidence::Low
        } else if 2 * shared >= all && agreeing >= 5 * against {
            Confidence::High
        } else {
            Confidence::Medium
        }
    }
}
