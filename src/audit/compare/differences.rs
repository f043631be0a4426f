//! Turns the paired sentences of an upstream file and its port into findings and counts.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::placer::Placer;
use super::verdict::{self, Judgement, judge};
use super::{files, moves, setting};
use crate::align::{Alignment, FileLinks, Links, Pair, Placement, Rewritten, Run, Similarity};
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::findings::position::Position;
use crate::audit::result::counts::Counts;
use crate::formats::config::Rename;
use crate::formats::decisions::{Clause, Place};
use crate::model::{Flag, Kind, Verdict};
use crate::text::{CodeBreak, LoadedFile, Medium, Role, Sentence};

/// The fewest sentence pairs to hand to one thread. Finding a pair's verdict is quick, so a smaller batch is not worth
/// it.
const MIN_PAIRS_PER_TASK: usize = 4096;

#[derive(Debug, Clone, Default)]
pub struct Differences {
    pub findings: Vec<Finding>,
    pub counts: Counts,
    pub renamed: Vec<Renamed>,
    /// The index and the place of each port sentence that moved here from another file. Comparing that other file makes
    /// the `moved` finding, but cannot compute its place. The place is filled in later from this list.
    pub arrivals: Vec<(usize, Place)>,
}

/// An upstream sentence and its port that differ but need no reason. The port has only applied renames, or pointed a
/// link at its own version of the same file or heading.
#[derive(Debug, Clone)]
pub struct Renamed {
    /// Upstream's text, and where it is.
    pub upstream: Location,
    /// The port's text, and where it is.
    pub port: Location,
    /// The indices of the `[[rename]]` rules that explain the difference.
    pub rules: Vec<usize>,
}

impl Renamed {
    /// The reason to show when no `[[rename]]` is involved: the sentences differ only in links that were adjusted to
    /// lead to the port's version of the same file or heading.
    pub const LINK_REASON: &str = "Its link leads to the port's counterpart of upstream's target.";
}

/// A pair of an upstream sentence and a port sentence that is not verbatim, with its verdict.
struct Judged<'a> {
    pair: &'a Pair,
    port: &'a LoadedFile,
    judgement: Judgement,
    /// Whether the port changed the blank lines or the block boundary above this line of code. False if an added or
    /// dropped line right above already accounts for the change.
    code_break_differs: bool,
}

impl Differences {
    /// For each pair of differing sentences, returns the links that were adjusted to lead to the port's version of
    /// upstream's target. The result depends on other files, so it can change while these two files stay the same.
    pub fn followed_links(&self, links: &Links) -> Vec<Vec<(Range<usize>, String)>> {
        let findings =
            self.findings.iter().filter_map(|it| it.upstream.as_deref().zip(it.port.as_deref()));
        let pairs = findings.chain(self.renamed.iter().map(|it| (&it.upstream, &it.port)));
        pairs.map(|(upstream, port)| upstream.links_followed_by(port, links)).collect()
    }

    /// Compares one aligned pair of files. If `places` is false, only `moved` findings get a place.
    pub fn of(alignment: &Alignment<'_>, renames: &[Rename], links: &Links, places: bool) -> Self {
        let mut found = Self { findings: files::findings(alignment), ..Self::default() };
        let (_, port_document) = alignment.documents();
        found.counts.port = port_document.len();
        found.counts.added = alignment.added.len();
        found.counts.count(Verdict::Dropped, alignment.dropped.len());
        let placer = Placer::new(alignment);
        found
            .arrivals
            .extend(alignment.arrivals().map(|index| (index, Place::new(placer.in_port(index)))));
        let Some(upstream) = &alignment.upstream else { return found };

        // If the two files are equal, they share one parsed `Document`, and no pair of sentences can differ.
        let is_copy = std::ptr::eq(upstream.document(), port_document);
        let pairs = if is_copy { &[] } else { &alignment.pairs[..] };
        // A whole manual can be one file, so even the sentence pairs within a file get their verdicts in parallel.
        let pairs = pairs.par_iter().with_min_len(MIN_PAIRS_PER_TASK);
        let judged: Vec<_> =
            pairs.filter_map(|pair| Judged::of(pair, alignment, renames, links)).collect();
        let differing: usize = judged.iter().map(|it| it.pair.upstream.range().len()).sum();
        found.counts.count(
            Verdict::Verbatim,
            upstream.document().len() - alignment.dropped.len() - differing,
        );
        found.findings.reserve(judged.len());
        judged
            .into_iter()
            .for_each(|judged| found.add_pair(judged, upstream, places.then_some(&placer)));
        found.findings.extend(moves::of(upstream, alignment, &placer));
        if let Some(port) = &alignment.port
            && (port.is_markdown() && upstream.is_markdown())
        {
            found.add_unpaired(alignment, [upstream, port], places.then_some(&placer));
        }
        found.findings.shrink_to_fit();
        found
    }

    /// Counts the verdict of a pair of differing sentences. Adds the pair to `renamed`, or adds a `reworded` or
    /// `altered` finding for it.
    fn add_pair(&mut self, judged: Judged<'_>, upstream: &LoadedFile, placer: Option<&Placer<'_>>) {
        let Judged { pair, port, judgement, code_break_differs } = judged;
        self.counts.count(judgement.verdict, pair.upstream.range().len());
        let sides = [(upstream, pair.upstream), (port, pair.port)];
        let [upstream_first, port_first] =
            sides.map(|(file, run)| file.document().sentence(run.start()));
        let changes_medium = upstream_first.container().medium != port_first.container().medium;
        let [from, to] = sides.map(|(file, run)| {
            let mut location = Location::of_run(file, run.range());
            // The two texts may be identical, so a prefix shows which side is code or front matter.
            let container = file.document().sentence(run.start()).container();
            let sign = match container.medium {
                Medium::Code if changes_medium => "``` ",
                Medium::FrontMatter if changes_medium => "--- ",
                _ => "",
            };
            location.text.insert_str("> ".len() * usize::from(container.quotes), sign);
            location
        });
        let kind = match judgement.verdict {
            Verdict::Reworded => Kind::Reworded,
            Verdict::Altered => Kind::Altered,
            Verdict::Renamed => {
                return self.renamed.push(Renamed {
                    upstream: from,
                    port: to,
                    rules: judgement.rules,
                });
            }
            Verdict::Verbatim | Verdict::Dropped => return,
        };
        let setting = |(file, run): (&LoadedFile, Run)| {
            let mut clauses = setting::clauses(file.document(), run.range());
            let code_break = file.document().sentence(run.start()).code_break();
            clauses.extend(
                code_break_differs.then(|| (Clause::Past, setting::code_break(code_break))),
            );
            clauses
        };
        let text_hides_difference =
            judgement.is_same_text || upstream_first.role() != port_first.role();
        let settings = text_hides_difference.then(|| sides.map(setting));
        let note = settings.filter(|[before, after]| before != after).map(|settings| {
            let [before, after] = settings.map(|clauses| match &clauses[..] {
                [] => "as plain text".to_owned(),
                _ => Place::new(clauses).to_string(),
            });
            format!("upstream has it {before}; the port {after}")
        });
        let place = placer.map(|placer| {
            let mut place = placer.in_upstream(pair.upstream.start());
            place.extend(setting((port, pair.port)));
            // The port may have turned this sentence into a lead-in or a heading. The text below then has a new parent,
            // and no other finding shows that. So the place records where the governed text ends.
            let [upstream_last, port_last] =
                sides.map(|(file, run)| file.document().sentence(run.end() - 1));
            let became_heading =
                upstream_first.role() != Role::Heading && port_first.role() == Role::Heading;
            if !matches!(pair.placement, Placement::Elsewhere(_)) {
                if port_last.is_lead_in() && !upstream_last.is_lead_in() {
                    place.extend(placer.over(port_last.index()));
                } else if became_heading {
                    let is_under = |(clause, _): &(Clause, String)| *clause == Clause::Under;
                    place.retain(|clause| !is_under(clause));
                    place.extend(placer.in_port(port_first.index()).into_iter().find(is_under));
                    place.extend(placer.over(port_first.index()));
                }
            }
            Place::new(place)
        });
        self.findings.push(Finding {
            flags: judgement.flags,
            similarity: Some(pair.similarity.unwrap_or(Similarity::SAME_WORDS).ratio()),
            note,
            place,
            position: Position::of(port_first),
            ..Finding::new(kind, &port.path, Some(from), Some(to))
        });
    }

    /// Adds a finding for each dropped and each added sentence.
    fn add_unpaired(
        &mut self,
        alignment: &Alignment<'_>,
        [upstream, port]: [&LoadedFile; 2],
        placer: Option<&Placer<'_>>,
    ) {
        if alignment.dropped.is_empty() && alignment.added.is_empty() {
            return;
        }
        self.findings.reserve_exact(alignment.dropped.len() + alignment.added.len());
        let mut breaks = HashMap::default();
        for pair in alignment.pairs_here() {
            let code_break = port.document().sentence(pair.port.start()).code_break();
            if code_break != upstream.document().sentence(pair.upstream.start()).code_break() {
                breaks.extend(break_owner(pair, alignment).map(|owner| (owner, code_break)));
            }
        }
        let then = |owner| breaks.get(&owner).map(|&it| (Clause::Then, setting::code_break(it)));

        let rewritten = Rewritten::of(alignment);
        let mut counterparts =
            vec![None; if rewritten.blocks.is_empty() { 0 } else { port.document().len() }];
        for block in &rewritten.blocks {
            counterparts[block.port.clone()].fill(Some(block.port.start as u32));
        }
        let mut kept =
            alignment.pairs.iter().filter(|pair| pair.placement == Placement::Kept).peekable();
        let mut last = None;
        for (&index, position) in
            alignment.dropped.iter().zip(Position::of_dropped(alignment, &rewritten))
        {
            while let Some(pair) = kept.next_if(|pair| pair.upstream.start() < index) {
                last = Some(pair.port.end() - 1);
            }
            let sentence = upstream.document().sentence(index);
            let place = placer.map(|placer| {
                let mut place = placer.in_upstream(index);
                place.extend(then((Kind::Dropped, index)));
                Place::new(place)
            });
            self.counts.rewritten += usize::from(position.counterpart.is_some());
            let near = position.counterpart.map(|it| it as usize).or(last);
            self.findings.push(Finding {
                line: near.map_or(1, |near| port.document().sentence(near).line()),
                flags: flags(sentence, position),
                place,
                position,
                ..Finding::new(
                    Kind::Dropped,
                    &port.path,
                    Some(Location::of_sentence(upstream, sentence)),
                    None,
                )
            });
        }
        for &index in &alignment.added {
            let sentence = port.document().sentence(index);
            let place = placer.map(|placer| {
                let mut place = placer.in_port(index);
                place.extend(placer.behind(index));
                place.extend(setting::clauses(port.document(), index..index + 1));
                place.extend(placer.over(index).into_iter().chain(then((Kind::Added, index))));
                if sentence.code_break() != CodeBreak::default() {
                    place.push((Clause::Past, setting::code_break(sentence.code_break())));
                }
                Place::new(place)
            });
            let counterpart = counterparts.get(index).copied().flatten();
            let position = Position { counterpart, ..Position::of(sentence) };
            self.findings.push(Finding {
                flags: flags(sentence, position),
                place,
                position,
                ..Finding::new(
                    Kind::Added,
                    &port.path,
                    None,
                    Some(Location::of_sentence(port, sentence)),
                )
            });
        }
    }
}

impl<'a> Judged<'a> {
    fn of(
        pair: &'a Pair,
        alignment: &'a Alignment<'_>,
        renames: &[Rename],
        links: &Links,
    ) -> Option<Self> {
        let (host, port) = alignment.host(pair)?;
        let (upstream_document, _) = alignment.documents();
        let documents = (upstream_document, port.document());
        let code_break_differs = upstream_document.sentence(pair.upstream.start()).code_break()
            != port.document().sentence(pair.port.start()).code_break()
            && break_owner(pair, alignment).is_none();
        if !code_break_differs && verdict::is_verbatim(pair, documents) {
            return None;
        }
        let upstream = alignment.upstream.as_ref()?.path.clone();
        let links = FileLinks { links, upstream, port: port.path.clone() };
        let renames = host.renames(renames).with_links(Some(links));
        let judgement = judge(pair, documents, &renames, code_break_differs);
        Some(Self { pair, port, judgement, code_break_differs })
    }
}

/// Returns the kind and index of the added or dropped sentence right before `pair`, if any. In a code block, the
/// finding for that sentence also covers any change to the blank lines above `pair`. So adding a blank line and a line
/// of code gives one finding, not two.
fn break_owner(pair: &Pair, alignment: &Alignment<'_>) -> Option<(Kind, usize)> {
    if matches!(pair.placement, Placement::Elsewhere(_)) {
        return None;
    }
    let sides = [
        (Kind::Added, &alignment.added, pair.port),
        (Kind::Dropped, &alignment.dropped, pair.upstream),
    ];
    sides.into_iter().find_map(|(kind, unpaired, run)| {
        let before = run.start().checked_sub(1)?;
        unpaired.binary_search(&before).is_ok().then_some((kind, before))
    })
}

fn flags(unpaired: Sentence<'_>, position: Position) -> Vec<Flag> {
    let code = (unpaired.container().medium == Medium::Code).then_some(Flag::Code);
    code.into_iter().chain(position.counterpart.map(|_| Flag::Rewritten)).collect()
}
