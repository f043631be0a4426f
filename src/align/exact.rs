//! Pairs sentences that differ by formatting at most. If one rename rule writes a term that another rule replaces
//! (`large` to `medium`, and `medium` to `small`), this step may also pair sentences that differ only by renames.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::matching::{Gap, Matching};
use super::pair::Run;
use super::rename::Renames;
use super::sequence;
use super::similarity::Similarity;
use crate::text::flow::same_start;
use crate::text::{Container, Role, Sentence, words};

/// The largest gap that [`pair_resplit`] searches in full, measured as upstream sentences times port sentences.
/// In a larger gap, it compares only the start.
const MAX_SEARCHED_GAP: usize = 4096;

pub fn pair(matching: &mut Matching<'_>, renames: &Renames<'_>) {
    if std::ptr::eq(matching.upstream.document, matching.port.document) {
        return matching.add_same(0, 0, matching.port.document.len());
    }
    if !pair_as_renamed(matching, renames) {
        pair_as_typed(matching);
    }
    for gap in matching.gaps() {
        pair_resplit(matching, gap.clone());
        pair_in_order(matching, &gap, without_parent);
    }
    if matching.can_pair() {
        pair_out_of_order(matching);
        matching.gaps().into_iter().for_each(|gap| pair_resplit(matching, gap));
    }
}

/// Pairs the identical sentences that are in the same order in both files.
fn pair_as_typed(matching: &mut Matching<'_>) {
    let upstream = matching.upstream.document;
    let port = matching.port.document;
    let mut middle = Gap { upstream: 0..upstream.len(), port: 0..port.len() };
    while pair_start(matching, &mut middle) {}
    let ends = upstream.run(middle.upstream.clone()).rev().zip(port.run(middle.port.clone()).rev());
    let same = ends.take_while(|&(a, b)| WithParent(a) == WithParent(b)).count();
    middle.upstream.end -= same;
    middle.port.end -= same;
    // Compare sentences with their parents first, so that a repeated sentence pairs under the right heading.
    pair_in_order(matching, &middle, WithParent);
    matching.add_same(middle.upstream.end, middle.port.end, same);
}

/// Applies the renames to upstream's sentences, and pairs the results with identical port sentences, in order.
/// Does so only if that gives more pairs than comparing without the renames. Returns whether it paired them.
///
/// This matters only for rules such as `large` to `medium` and `medium` to `small`. The port's "medium" may then be
/// upstream's "large", although upstream has an identical sentence with "medium".
fn pair_as_renamed(matching: &mut Matching<'_>, renames: &Renames<'_>) -> bool {
    let upstream = matching.upstream.document;
    if !renames.may_chain_in(upstream) {
        return false;
    }
    let renamed =
        Vec::from_iter(upstream.sentences().map(|it| (renames.apply(it.text()), it.container())));
    // Go on only if the renames turn one upstream sentence into another that they also change, as when "Use large"
    // becomes "Use medium" and "Use medium" becomes "Use small".
    let both = upstream.sentences().zip(&renamed).map(|(it, (text, _))| (it.text(), &**text));
    let changed = HashMap::from_iter(both.filter(|(before, after)| before != after));
    if !changed.values().any(|after| changed.contains_key(after)) {
        return false;
    }
    let port = || matching.port.document.sentences().map(without_parent);
    let pairs = sequence::common(renamed.iter().map(|(text, it)| (&**text, *it)), port());
    if pairs.len() <= sequence::common(upstream.sentences().map(without_parent), port()).len() {
        return false;
    }
    pairs.into_iter().for_each(|(i, j)| matching.add_similar(i, j, Similarity::SAME_WORDS));
    true
}

fn without_parent(sentence: Sentence<'_>) -> (&str, Container) {
    (sentence.text(), sentence.container())
}

/// A sentence that equals another only if the two are identical and their parents start with the same text.
#[derive(Clone, Copy)]
struct WithParent<'a>(Sentence<'a>);

impl WithParent<'_> {
    /// Returns the first bytes of the text of the sentence's parent. They are enough to tell parents apart, and a long
    /// parent is then not read in full for every sentence under it.
    fn parent(&self) -> &[u8] {
        const COMPARED_BYTES: usize = 64;
        self.0.parent().map_or(&[], |it| &it.bytes()[..it.bytes().len().min(COMPARED_BYTES)])
    }
}

impl PartialEq for WithParent<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same(other.0) && self.parent() == other.parent()
    }
}

impl Eq for WithParent<'_> {}

impl Hash for WithParent<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0.bytes());
        state.write(self.parent());
    }
}

fn pair_in_order<'a, K: Hash + Eq + Copy>(
    matching: &mut Matching<'a>,
    gap: &Gap,
    key: impl Fn(Sentence<'a>) -> K,
) {
    let upstream = matching.upstream.list_free(gap.upstream.clone());
    let port = matching.port.list_free(gap.port.clone());
    if upstream.is_empty() || port.is_empty() {
        return;
    }
    let matches = sequence::common(
        upstream.iter().map(|&i| key(matching.upstream.sentence(i))),
        port.iter().map(|&j| key(matching.port.sentence(j))),
    );
    let indices = |&(i, j): &(usize, usize)| (upstream[i], port[j]);
    for run in matches.chunk_by(|&(i, j), next| (upstream[i] + 1, port[j] + 1) == indices(next)) {
        let (i, j) = indices(&run[0]);
        matching.add_same(i, j, run.len());
    }
}

/// If both sides of `gap` start with the same text, pairs those sentences, shrinks `gap` and returns true.
fn pair_start(matching: &mut Matching<'_>, gap: &mut Gap) -> bool {
    let (upstream, port) = (&matching.upstream, &matching.port);
    let (i, j) = (gap.upstream.start, gap.port.start);
    // Fast path: the first upstream sentence is identical to the first port sentence.
    if !gap.upstream.is_empty()
        && !gap.port.is_empty()
        && matching.both_free(i, j)
        && upstream.sentence(i).is_same(port.sentence(j))
    {
        matching.add(Run::one(i), Run::one(j), None);
        (gap.upstream.start, gap.port.start) = (i + 1, j + 1);
        return true;
    }
    let free_upstream = gap.upstream.clone().take_while(|&i| upstream.is_free(i));
    let free_port = gap.port.clone().take_while(|&j| port.is_free(j));
    let found = same_start(
        free_upstream.map(|i| upstream.sentence(i)),
        free_port.map(|j| port.sentence(j)),
    );
    let Some((i, j)) = found.map(|(i, j)| (gap.upstream.start + i, gap.port.start + j)) else {
        return false;
    };
    matching.add((gap.upstream.start..i).into(), (gap.port.start..j).into(), None);
    (gap.upstream.start, gap.port.start) = (i, j);
    true
}

/// Pairs text in `gap` that is equal in both files but is cut into sentences at different points.
/// An added paragraph break or backtick can cause that.
fn pair_resplit(matching: &mut Matching<'_>, mut gap: Gap) {
    while pair_start(matching, &mut gap) {}
    if gap.upstream.len() * gap.port.len() > MAX_SEARCHED_GAP {
        return;
    }
    for i in gap.upstream.clone() {
        for j in gap.port.clone() {
            let (a, b) = (matching.upstream.sentence(i).bytes(), matching.port.sentence(j).bytes());
            if a.len() != b.len()
                && a.first() == b.first()
                && (a.starts_with(b) || b.starts_with(a))
            {
                let mut rest = Gap { upstream: i..gap.upstream.end, port: j..gap.port.end };
                while pair_start(matching, &mut rest) {}
            }
        }
    }
}

/// Whether `sentence` is too generic to show where it came from: a code fence's language, or wordless text like `}`.
pub fn is_generic(sentence: Sentence<'_>) -> bool {
    let has_words = || {
        sentence.bytes().iter().any(u8::is_ascii_alphanumeric)
            || words::ranges(sentence.text()).next().is_some()
    };
    sentence.role() == Role::Label || !has_words()
}

/// Pairs equal sentences wherever they are in the file, together with their equal neighbours.
/// Sentences with just one unpaired copy in each file go first, because they can be paired in only one way.
fn pair_out_of_order(matching: &mut Matching<'_>) {
    #[derive(Default)]
    struct Copies {
        upstream: usize,
        /// The indices at which the port has this sentence, descending, so that `pop` gives the earliest.
        port: Vec<usize>,
    }
    let mut copies = HashMap::<_, Copies>::default();
    for j in matching.port.free().collect::<Vec<_>>().into_iter().rev() {
        copies.entry(without_parent(matching.port.sentence(j))).or_default().port.push(j);
    }
    let mut found = Vec::new();
    for sentence in matching.upstream.free().map(|i| matching.upstream.sentence(i)) {
        if !is_generic(sentence)
            && let Some(copies) = copies.get_mut(&without_parent(sentence))
        {
            copies.upstream += 1;
            found.push(sentence);
        }
    }
    found.sort_by_cached_key(|&sentence| {
        let copies = &copies[&without_parent(sentence)];
        copies.upstream > 1 || copies.port.len() > 1
    });
    for sentence in found {
        let i = sentence.index();
        let port = &mut copies.entry(without_parent(sentence)).or_default().port;
        while matching.upstream.is_free(i)
            && let Some(j) = port.pop()
        {
            if matching.port.is_free(j) {
                pair_while_equal(matching, (i, j), 1);
                pair_while_equal(matching, (i.wrapping_sub(1), j.wrapping_sub(1)), -1);
            }
        }
    }
}

/// Pairs equal sentences, starting at upstream's `i` and the port's `j`, and going forward (`step` is 1) or back (-1).
/// Stops when the sentences differ, or when either is already paired.
fn pair_while_equal(matching: &mut Matching<'_>, (mut i, mut j): (usize, usize), step: isize) {
    while matching.both_free(i, j)
        && matching.upstream.sentence(i).is_same(matching.port.sentence(j))
    {
        matching.add(Run::one(i), Run::one(j), None);
        (i, j) = (i.wrapping_add_signed(step), j.wrapping_add_signed(step));
    }
}
