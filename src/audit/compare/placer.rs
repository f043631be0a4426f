//! Computes the place of a sentence, and checks whether the place in a row is still true.
//!
//! A place refers to other sentences by quoting their first words. Carried sentences are quoted in upstream's words, so
//! the port can reword them without changing any place.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};

use super::names::{self, UpstreamNames};
use crate::align::{Alignment, Run};
use crate::formats::decisions::{Clause, Place};
use crate::text::{Document, Enclosures, MAX_NESTING, Role, Sentence};

const START: &str = "the start";

/// Computes and checks the places of sentences in an upstream file and its port. The lookup tables in the `OnceCell`s
/// are built on first use.
pub struct Placer<'a> {
    alignment: &'a Alignment<'a>,
    upstream: &'a Document,
    port: &'a Document,
    upstream_names: UpstreamNames<'a>,
    own_names: OnceCell<HashMap<usize, String>>,
    enclosures: OnceCell<Enclosures<'a>>,
    neighbours: OnceCell<Vec<Neighbours>>,
    lookup: OnceCell<Lookup>,
}

/// The neighbours of one port sentence that its place can mention. Sentences are given by index.
#[derive(Clone, Copy, Default)]
struct Neighbours {
    is_carried: bool,
    /// The upstream sentences that this port sentence is paired with. `None` if it was added, or came from another
    /// file.
    upstream: Option<Run>,
    /// The nearest carried sentence at or before this one.
    last_carried: Option<u32>,
    /// The nearest carried sentence at or after this one.
    next_carried: Option<u32>,
    /// The last sentence that this one governs, directly or through others. If it governs none, its own index.
    last_governed: u32,
    /// If this sentence starts a list item: the first carried sentence directly in that item.
    first_carried_in_item: Option<u32>,
    /// For an added sentence: the previous added sentence under the same parent. `None` if a carried sentence lies
    /// between them.
    behind: Option<u32>,
}

/// Lookup tables for checking a row's place. Computing a place does not need them.
struct Lookup {
    /// The index of each upstream sentence, keyed by how a place quotes it, such as `"Example" (2)`.
    upstream: HashMap<String, usize>,
    /// Maps the name of a sentence to its indices in the port. A name quotes the first words, and numbers a repeat:
    /// `"Example" (2)`.
    port: HashMap<String, Vec<usize>>,
    /// `carried[n]` counts how many of upstream's first `n` sentences are carried in this port file, as two numbers.
    /// The first counts body text. The second counts text whose order does not matter, such as footnotes.
    carried: Vec<[u32; 2]>,
}

/// The edits made to a port file since its rows were written. Each edit is already reported, as a new finding or as a
/// row that matches nothing. So the rows of neighbouring sentences stay valid, even if the edit changed their place.
#[derive(Default)]
pub struct UnrecordedEdits<'a> {
    /// The indices of the added sentences whose text is in no row.
    pub new: HashSet<usize>,
    /// The upstream texts of `dropped` rows that match no finding, which suggests that the port has them again.
    pub restored: HashSet<&'a str>,
    /// The added sentences that have a row but have since been deleted. Each key is the name of one, such as
    /// `"Stir the pot…"`. The value is the `behind` part of its row's place, which names the added sentence before it.
    pub gone: HashMap<String, Option<&'a str>>,
    /// A cache for `Placer::follows`, which searches backwards for the sentence that a place names. The key is the
    /// index at which a search started. The value is the name that it looked for, and its result. Without this, each
    /// row below a long restored text would walk through all of that text.
    pub searched: RefCell<HashMap<usize, (Option<String>, bool)>>,
}

impl<'a> Placer<'a> {
    pub fn new(alignment: &'a Alignment<'a>) -> Self {
        let (upstream, port) = alignment.documents();
        Self {
            alignment,
            upstream,
            port,
            upstream_names: UpstreamNames::new(upstream),
            own_names: OnceCell::new(),
            enclosures: OnceCell::new(),
            neighbours: OnceCell::new(),
            lookup: OnceCell::new(),
        }
    }

    /// Returns the place of the upstream sentence at `index`. Usually that is just its heading. If an earlier sentence
    /// starts with the same words, the place also says which one this is: `at "Example" (2)`.
    ///
    /// The place names no neighbouring sentence, because a change of order gets a `moved` finding of its own.
    pub fn in_upstream(&self, index: usize) -> Vec<(Clause, String)> {
        let names = &self.upstream_names;
        let mut parents = self.upstream.sentence(index).ancestors();
        let heading = parents.find(|parent| parent.role() == Role::Heading);
        let under = heading.map(|heading| (Clause::Under, names.of(heading.index())));
        let at = names.is_repeat(index).then(|| names.of(index));
        let at = at.or_else(|| under.is_none().then(|| "the top level".to_owned()));
        under.into_iter().chain(at.map(|at| (Clause::At, at))).collect()
    }

    /// Returns the place of the port sentence at `index`: its parents, enclosures and list item, and the carried
    /// sentence that it follows.
    pub fn in_port(&self, index: usize) -> Vec<(Clause, String)> {
        let port = self.port;
        let sentence = port.sentence(index);
        let mut clauses = Vec::new();
        let item = sentence.item().map(Sentence::index);
        // List the parents only up to the first carried one. If that parent moves, it gets a finding of its own.
        let mut under = Vec::new();
        for parent in sentence.ancestors().filter(|parent| Some(parent.index()) != item) {
            let named = self.naming_sentence(parent.index());
            under.push(self.name(named, port.sentence(named).is_lead_in()));
            if self.neighbours()[named].is_carried {
                break;
            }
        }
        let enclosures = self.enclosures.get_or_init(|| Enclosures::of(port.sentences()));
        let inside = enclosures.around(index).take(MAX_NESTING).map(names::brief).collect();
        for (clause, mut names) in [(Clause::Under, under), (Clause::Inside, inside)] {
            names.reverse();
            clauses.extend((!names.is_empty()).then(|| (clause, names.join(" > "))));
        }
        let named = item.map(|item| self.naming_sentence(item)).filter(|&named| named != index);
        clauses.extend(named.map(|named| (Clause::Item, self.name(named, false))));
        clauses.push(match self.preceding_carried(sentence, index) {
            Some(before) => (Clause::After, self.name(before, true)),
            None => (Clause::At, START.to_owned()),
        });
        clauses
    }

    /// Returns the `behind "…"` part of the place of the added sentence at `index`. That part quotes the previous added
    /// sentence under the same parent. Without it, the port could swap two added sentences unnoticed.
    pub fn behind(&self, index: usize) -> Option<(Clause, String)> {
        Some((Clause::Behind, self.name(self.neighbours()[index].behind? as usize, false)))
    }

    /// Whether the added sentence before the one at `index` is new, and so has no row yet.
    pub fn is_behind_new(&self, index: usize, edits: &UnrecordedEdits<'_>) -> bool {
        self.neighbours()[index].behind.is_some_and(|it| edits.new.contains(&(it as usize)))
    }

    /// Returns the `over "…"` part of the place of the port sentence at `index`. Of the carried sentences that it
    /// governs, that part quotes the last: for a heading, the last one in its section. `None` if it governs no carried
    /// sentence.
    pub fn over(&self, index: usize) -> Option<(Clause, String)> {
        let last = self.neighbours()[self.last_governed(index)].last_carried? as usize;
        (last > index).then(|| (Clause::Over, self.name(last, true)))
    }

    /// Whether a row's place (`recorded`) is still true of the port sentence at `index`. `now` is the sentence's
    /// current place. The two places may differ if the cause is an edit to a neighbour, listed in `edits`.
    pub fn place_still_holds(
        &self,
        index: usize,
        [recorded, now]: [&Place; 2],
        edits: &UnrecordedEdits<'_>,
    ) -> bool {
        let sentence = self.port.sentence(index);
        let after = recorded.get(Clause::After);
        let over = recorded.get(Clause::Over);
        let follows = |end, name| self.follows(sentence, end, name, edits);
        recorded.agrees(now, &[Clause::Under, Clause::Inside])
            && self.is_in_item(sentence, recorded.get(Clause::Item), edits)
            && follows(index, after)
            && self.stays_behind(sentence, recorded.get(Clause::Behind), edits)
            && (over == now.get(Clause::Over)
                || follows(self.last_governed(index) + 1, over.or(after)))
    }

    /// Checks the `behind` part (`name`) of the row for the sentence `own`. That part quotes an earlier added sentence,
    /// which must not have moved below `own`. If the quoted sentence was deleted, checks the added sentence before that
    /// one, and so on.
    fn stays_behind(
        &self,
        own: Sentence<'_>,
        name: Option<&str>,
        edits: &UnrecordedEdits<'_>,
    ) -> bool {
        /// How many deleted sentences may be skipped while looking back for one that still exists. With no limit, a
        /// fully replaced file would take quadratic time.
        const MOST_GONE: usize = 16;
        let port = self.port;
        let parent = |it: Sentence<'_>| it.parent().map(Sentence::index);
        let is_later = |name: &str| {
            let named = self.lookup().port.get(name).into_iter().flatten();
            named.copied().any(|at| {
                at > own.index()
                    && !self.neighbours()[at].is_carried
                    && parent(port.sentence(at)) == parent(own)
            })
        };
        let mut name = name;
        for _ in 0..MOST_GONE {
            let Some(current) = name else { return true };
            match edits.gone.get(names::without_count(current)) {
                Some(&before) => name = before,
                None => return !is_later(current),
            }
        }
        true
    }

    /// Checks a row's `after` or `over` part (`name`). It must quote the port's last carried sentence before index
    /// `end`. Sentences that were added or restored since then (`edits`) are skipped.
    ///
    /// A `name` of `None` stands for the start of the file. `own` is the sentence that the row is about.
    fn follows(
        &self,
        own: Sentence<'_>,
        end: usize,
        name: Option<&str>,
        edits: &UnrecordedEdits<'_>,
    ) -> bool {
        let lookup = self.lookup();
        let neighbours = self.neighbours();
        let carried = |end: usize| lookup.carried[end][usize::from(own.is_unordered())];
        // The port may have dropped the sentence that `name` quotes after the row was written. The check then passes if
        // `end` lies between the carried sentences that came before and after the dropped one.
        let dropped = name.and_then(|name| lookup.upstream.get(name));
        let dropped = dropped.filter(|&&at| carried(at) == carried(at + 1)).map(|&at| carried(at));
        let is_in_gap = |end: usize| dropped.is_some_and(|before| before == carried(end));
        let next =
            neighbours.get(end).and_then(|next| neighbours[next.next_carried? as usize].upstream);
        if next.is_some_and(|next| is_in_gap(next.start())) {
            return true;
        }
        let start = self.preceding_carried(own, end);
        let mut searched = edits.searched.borrow_mut();
        let known = |at: usize| {
            searched.get(&at).filter(|it| !own.is_unordered() && it.0.as_deref() == name)
        };
        let mut candidates = std::iter::successors(start, |&at| self.preceding_carried(own, at));
        let found = candidates.find_map(|at| match known(at) {
            Some(&(_, holds)) => Some(holds),
            None if name == Some(&self.name(at, true))
                || neighbours[at].upstream.is_some_and(|run| is_in_gap(run.end())) =>
            {
                Some(true)
            }
            None => (!self.is_new_or_restored(at, edits)).then_some(false),
        });
        let holds = found.unwrap_or_else(|| name.is_none() || is_in_gap(0));
        if let Some(start) = start.filter(|_| !own.is_unordered() && !edits.restored.is_empty()) {
            searched.insert(start, (name.map(str::to_owned), holds));
        }
        holds
    }

    /// Whether `sentence` is still in the same list item. Its row names the item by quoting one of the item's sentences
    /// (`recorded`). The check passes if the two sentences share an item, or if the quoted sentence is gone.
    fn is_in_item(
        &self,
        sentence: Sentence<'_>,
        recorded: Option<&str>,
        edits: &UnrecordedEdits<'_>,
    ) -> bool {
        let item = |index| self.port.sentence(index).item().map(Sentence::index);
        let own = item(sentence.index());
        match (recorded, own.map(|own| self.naming_sentence(own))) {
            (Some(name), _) => {
                let named = self.lookup().port.get(name);
                named.is_none_or(|all| own.is_some() && all.iter().any(|&at| item(at) == own))
            }
            (None, Some(named)) => {
                named == sentence.index() || self.is_new_or_restored(named, edits)
            }
            (None, None) => true,
        }
    }

    fn is_new_or_restored(
        &self,
        index: usize,
        UnrecordedEdits { new, restored, .. }: &UnrecordedEdits<'_>,
    ) -> bool {
        let is_restored =
            |run: Run| self.upstream.run(run.range()).all(|it| restored.contains(&*it.shown()));
        new.contains(&index) || self.neighbours()[index].upstream.is_some_and(is_restored)
    }

    /// Returns the index of the last carried sentence before `end`. Returns `None` if it does not matter whether that
    /// sentence comes before or after `own`. A footnote, for example, may stand anywhere in the file.
    fn preceding_carried(&self, own: Sentence<'_>, end: usize) -> Option<usize> {
        let before = self.neighbours()[end.checked_sub(1)?].last_carried? as usize;
        let has_order = if own.is_unordered() {
            before >= own.ancestors().last().unwrap_or(own).index()
        } else {
            !self.port.sentence(before).is_unordered()
        };
        has_order.then_some(before)
    }

    /// Returns the index of the last sentence governed by the sentence at `index`. Returns `index` if it governs none.
    ///
    /// The first sentence of a list item normally governs the rest of the item. But if the port added that sentence to
    /// a carried item, this returns `index`: the rest is upstream's text, and does not belong to the addition.
    fn last_governed(&self, index: usize) -> usize {
        if self.naming_sentence(index) == index {
            self.neighbours()[index].last_governed as usize
        } else {
            index
        }
    }

    /// A place names a list item by quoting its first carried sentence. Returns the index of that sentence, for the
    /// item that starts at `index`. Returns `index` if no item starts there, or if the item has no carried sentence.
    fn naming_sentence(&self, index: usize) -> usize {
        self.neighbours()[index].first_carried_in_item.map_or(index, |named| named as usize)
    }

    /// Returns how a place quotes the port sentence at `index`. A paired sentence is quoted in upstream's words. If it
    /// is paired with several upstream sentences, the first is quoted, or the last if `by_last` is set.
    fn name(&self, index: usize, by_last: bool) -> String {
        match self.neighbours()[index].upstream {
            Some(run) => self.upstream_names.of(if by_last { run.end() - 1 } else { run.start() }),
            None => self.own_names()[&index].clone(),
        }
    }

    fn own_names(&self) -> &HashMap<usize, String> {
        self.own_names.get_or_init(|| {
            let sentences = self.port.sentences();
            names::own(&sentences.filter(|it| self.neighbours()[it.index()].upstream.is_none()))
        })
    }

    fn neighbours(&self) -> &[Neighbours] {
        self.neighbours.get_or_init(|| neighbours(self.alignment))
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| {
            let (upstream, port) = self.alignment.documents();
            let mut carried = vec![[0; 2]; upstream.len() + 1];
            for sentence in
                self.alignment.pairs_here().flat_map(|pair| upstream.run(pair.upstream.range()))
            {
                carried[sentence.index() + 1][usize::from(sentence.is_unordered())] = 1;
            }
            for end in 1..carried.len() {
                carried[end] = [0, 1].map(|zone| carried[end - 1][zone] + carried[end][zone]);
            }
            let mut by_name = HashMap::<_, Vec<_>>::default();
            (0..port.len())
                .for_each(|index| by_name.entry(self.name(index, false)).or_default().push(index));
            let upstream =
                (0..upstream.len()).map(|index| (self.upstream_names.of(index), index)).collect();
            Lookup { upstream, port: by_name, carried }
        })
    }
}

fn neighbours(alignment: &Alignment<'_>) -> Vec<Neighbours> {
    let (_, port) = alignment.documents();
    let mut all = vec![Neighbours::default(); port.len()];
    alignment.arrivals().for_each(|index| all[index].is_carried = true);
    for pair in alignment.pairs_here() {
        all[pair.port.range()].fill(Neighbours {
            is_carried: true,
            upstream: Some(pair.upstream),
            ..Neighbours::default()
        });
    }
    let mut carried = None;
    for (entry, index) in all.iter_mut().zip(0..) {
        carried = if entry.is_carried { Some(index) } else { carried };
        entry.last_carried = carried;
        entry.last_governed = index;
    }
    // The last added sentence so far under each parent. Front matter fields and footnotes with no parent are skipped,
    // since their order does not matter.
    let mut last_own = HashMap::default();
    for sentence in alignment.added.iter().map(|&index| port.sentence(index)) {
        let index = sentence.index();
        let parent = sentence.parent().map(Sentence::index);
        if parent.is_some() || !sentence.is_unordered() {
            let last = last_own.insert(parent, index as u32);
            all[index].behind = last.filter(|&last| all[index].last_carried < Some(last));
        }
    }
    carried = None;
    for sentence in port.sentences().rev() {
        let index = sentence.index();
        if all[index].is_carried {
            carried = Some(index as u32);
            sentence
                .item()
                .into_iter()
                .for_each(|item| all[item.index()].first_carried_in_item = carried);
        }
        all[index].next_carried = carried;
        if let Some(parent) = sentence.parent().map(Sentence::index) {
            all[parent].last_governed = all[parent].last_governed.max(all[index].last_governed);
        }
    }
    all
}
