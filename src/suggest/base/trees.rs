//! Walks upstream's git history. For each commit, works out which sentences and files upstream gains or loses, and
//! whether the port has them.

use foldhash::HashMap;

use super::likeness::Likeness;
use crate::model::{FileChange, Revision};

/// A sentence or a file in an upstream tree, classified by whether the port has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item<'a> {
    /// A sentence that the port has too, by the id that `PortIndex` gave it.
    Shared(u32),
    /// The hash of a sentence that the port lacks, although the port has the sentence's file.
    Lacking(u64),
    /// A file that the port does not have.
    AbsentFile(&'a str),
}

/// The sentences and files that a commit adds and removes, compared with its first parent.
#[derive(Default)]
pub struct Effect<'a> {
    pub gained: Vec<Item<'a>>,
    pub lost: Vec<Item<'a>>,
}

/// A step in a walk of the history: `Enter` goes from a commit's first parent to the commit, and `Leave` goes back.
#[derive(Clone, Copy)]
pub enum Step {
    Enter(usize),
    Leave(usize),
}

/// The commit graph. A commit is identified by its index in the history, where it comes after its parents.
pub struct Graph {
    pub parents: Vec<Vec<usize>>,
    /// A depth-first walk from the root commits along first-parent edges.
    /// It enters every commit once, and steps back out of commits to reach another branch.
    pub tour: Vec<Step>,
}

impl Graph {
    pub fn new(history: &[Revision]) -> Self {
        let indices: HashMap<_, _> = history.iter().map(|it| &it.id).zip(0..).collect();
        let parents_of = |it: &Revision| {
            Vec::from_iter(it.parents.iter().filter_map(|parent| indices.get(parent).copied()))
        };
        let parents = Vec::from_iter(history.iter().map(parents_of));
        let mut children = vec![Vec::new(); history.len()];
        let mut pending = Vec::new();
        for (commit, parents) in parents.iter().enumerate() {
            parents.first().map_or(&mut pending, |&it| &mut children[it]).push(Step::Enter(commit));
        }
        let mut tour = Vec::new();
        while let Some(step) = pending.pop() {
            tour.push(step);
            if let Step::Enter(commit) = step {
                pending.push(Step::Leave(commit));
                pending.append(&mut children[commit]);
            }
        }
        while tour.pop_if(|step| matches!(step, Step::Leave(_))).is_some() {}
        Self { parents, tour }
    }

    pub fn first_parent(&self, commit: usize) -> Option<usize> {
        self.parents[commit].first().copied()
    }

    /// Returns, for each commit, whether it is `tip` or an ancestor of `tip`.
    pub fn ancestors(&self, tip: usize) -> Vec<bool> {
        let mut is_ancestor = vec![false; self.parents.len()];
        is_ancestor[tip] = true;
        for commit in (0..=tip).rev() {
            if is_ancestor[commit] {
                self.parents[commit].iter().for_each(|&parent| is_ancestor[parent] = true);
            }
        }
        is_ancestor
    }
}

/// Returns the sentences and files that each commit of `history` adds and removes.
/// `likeness` takes the path and git object id of one version of a file, and compares that version with the port.
pub fn effects<'a>(
    history: &'a [Revision],
    graph: &Graph,
    likeness: impl Fn(&str, &str) -> &'a Likeness,
) -> Vec<Effect<'a>> {
    let items = |path: &'a str, object: &Option<String>| {
        let version = object.as_ref().map(|object| likeness(path, object));
        version.into_iter().flat_map(move |version| {
            let shared = version.shared.iter().copied().map(Item::Shared);
            let lacking = version.lacking.iter().copied().map(Item::Lacking);
            shared.chain(lacking).chain(version.partner.is_none().then_some(Item::AbsentFile(path)))
        })
    };
    // How many files contain each item at the current commit of the walk.
    let mut holders = HashMap::<_, u32>::default();
    let mut effects = Vec::from_iter(history.iter().map(|_| Effect::default()));
    for &step in &graph.tour {
        let (Step::Enter(commit) | Step::Leave(commit)) = step;
        let files = &history[commit].files;
        let is_forward = matches!(step, Step::Enter(_));
        let side = |is_new: bool| {
            files.iter().flat_map(move |FileChange { path, old, new }| {
                items(path, if is_new { new } else { old })
            })
        };
        let mut effect = Effect::default();
        for item in side(is_forward) {
            let count = holders.entry(item).or_default();
            effect.gained.extend((*count == 0).then_some(item));
            *count += 1;
        }
        // Count removals after additions, so that text which only moves is neither lost nor gained.
        for item in side(!is_forward) {
            let count = holders.entry(item).or_default();
            *count = count.saturating_sub(1);
            effect.lost.extend((*count == 0).then_some(item));
        }
        if is_forward {
            effects[commit] = effect;
        }
    }
    effects
}
