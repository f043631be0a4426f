//! Pairs the upstream sentences that the port has moved to another file.

use super::files::FilePair;
use super::fuzzy::{Query, candidates};
use super::matching::{MIN_DISTINCTIVE_WORDS, Matching, may_pair};
use super::pair::{Pair, Placement, Run};
use super::saved::{Leftover, SavedSide, Search};
use super::similarity::{Pattern, Similarity};

/// Finds the sentences that moved between files, by comparing the unpaired sentences of all files.
/// Records each move twice: in `departures` of the file that it left, and in `arrivals` of the file that it went to.
pub fn pair(files: &mut [FilePair]) {
    let searches = Vec::from_iter(files.iter().map(|it| it.search.get().cloned()));
    let leftovers = |side: fn(&Search) -> &SavedSide| {
        let of_files = searches.iter().zip(0..);
        let of_files = of_files.filter_map(|(it, file)| Some(side(it.as_ref()?).leftovers(file)));
        let mut all = Vec::with_capacity(of_files.clone().map(|it| it.len()).sum());
        all.extend(of_files.flatten());
        all
    };
    let upstream = leftovers(|it| &it.upstream);
    let port = leftovers(|it| &it.port);
    let found = likely_pairs(&upstream, &port);
    let mut matcher = CrossFileMatcher { upstream, port, files };
    let seeds: Vec<_> = found
        .into_iter()
        .filter(|&(from, to, similarity)| matcher.add(from, to, similarity))
        .collect();
    for (from, to, _) in seeds {
        matcher.pair_neighbours(from, to, 1);
        matcher.pair_neighbours(from, to, -1);
    }
}

/// Whether a pair of files has the same moves to and from other files as in an earlier run.
/// `before` is the earlier run's version of `files`. `earlier` maps the current index of each pair of files to its
/// index in the earlier run, or to `None` if that run's result was not reused.
pub fn is_unchanged(files: &FilePair, before: &FilePair, earlier: &[Option<usize>]) -> bool {
    let as_before = |pair: &Pair| {
        let Placement::Elsewhere(host) = pair.placement else { return None };
        Some(Pair { placement: Placement::Elsewhere(earlier[host as usize]? as u32), ..*pair })
    };
    files.arrivals == before.arrivals
        && files.departures.iter().map(as_before).eq(before.departures.iter().copied().map(Some))
}

/// Marks as paired in `matching` the sentences that moved to or from other files, as [`pair`] recorded in `files`.
pub fn replay(files: &FilePair, matching: &mut Matching<'_>) {
    files.arrivals.iter().for_each(|&run| matching.port.take(run));
    files.departures.iter().for_each(|pair| matching.upstream.take(pair.upstream));
    matching.pairs.extend(&files.departures);
}

/// Finds long upstream and port sentences that are alike, most similar first.
/// Each result is an index into `upstream`, an index into `port`, and the similarity.
fn likely_pairs(
    upstream: &[Leftover<'_>],
    port: &[Leftover<'_>],
) -> Vec<(usize, usize, Similarity)> {
    let [from, to] = [upstream, port].map(|side| {
        Vec::from_iter((0..side.len()).filter(|&at| side[at].words.len() >= MIN_DISTINCTIVE_WORDS))
    });
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let mut queries = Vec::with_capacity(from.len());
    for of_file in from.chunk_by(|&a, &b| upstream[a].file == upstream[b].file) {
        let first = to.partition_point(|&at| port[at].file < upstream[of_file[0]].file);
        queries.extend(of_file.iter().zip(first..).map(|(&at, near)| Query {
            words: upstream[at].words,
            text: upstream[at].text,
            near,
        }));
    }
    let port_words = to.iter().map(|&at| port[at].words);
    let found = candidates(&queries, port_words, Similarity::ACROSS_FILES, |at| port[to[at]].text);
    found.iter().map(|found| (from[found.upstream], to[found.port], found.similarity)).collect()
}

struct CrossFileMatcher<'a> {
    upstream: Vec<Leftover<'a>>,
    port: Vec<Leftover<'a>>,
    files: &'a mut [FilePair],
}

impl CrossFileMatcher<'_> {
    /// Pairs upstream's sentence at `from` with the port's at `to`, and returns true. Returns false if either is
    /// already paired, if both belong to one pair of files, or if their kinds of block may not pair.
    fn add(&mut self, from: usize, to: usize, similarity: Similarity) -> bool {
        let (from, to) = (&mut self.upstream[from], &mut self.port[to]);
        let may_pair = may_pair([from.container, to.container], similarity);
        if from.is_taken || to.is_taken || from.file == to.file || !may_pair {
            return false;
        }
        (from.is_taken, to.is_taken) = (true, true);
        let differs = from.container != to.container || from.text != to.text;
        self.files[to.file as usize].arrivals.push(Run::one(to.sentence as usize));
        self.files[from.file as usize].departures.push(Pair {
            upstream: Run::one(from.sentence as usize),
            port: Run::one(to.sentence as usize),
            similarity: differs.then_some(similarity),
            placement: Placement::Elsewhere(to.file),
        });
        true
    }

    /// Pairs the sentences that follow (`step` is 1) or precede (-1) the paired sentences at `from` and `to`.
    /// Stops at the first two that are too unlike or cannot be paired.
    fn pair_neighbours(&mut self, mut from: usize, mut to: usize, step: isize) {
        while let Some(next) =
            neighbour(&self.upstream, from, step).zip(neighbour(&self.port, to, step))
        {
            (from, to) = next;
            let similarity =
                Pattern::new(self.upstream[from].words).similarity(self.port[to].words);
            if similarity < Similarity::CARRIED || !self.add(from, to, similarity) {
                return;
            }
        }
    }
}

/// Returns the index of the next sentence (`step` is 1) or the previous one (-1) in the same file as `side[at]`.
/// `side` lists only unpaired sentences, so the result is `None` if that neighbour is paired.
fn neighbour(side: &[Leftover<'_>], at: usize, step: isize) -> Option<usize> {
    let next = at.checked_add_signed(step)?;
    let own = &side[at];
    let other = side.get(next)?;
    (own.file == other.file && own.sentence.abs_diff(other.sentence) == 1).then_some(next)
}
