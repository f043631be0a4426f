//! Applies the config's rename rules to text that is already in the port and still has upstream's terms.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashSet;

use super::edits::{Edits, Fix, Replacement};
use super::own_links;
use super::renamer::{Renamer, SentenceUsage};
use super::usage::RenameUsage;
use crate::align::{Alignment, FilePair, Instance, Renames};
use crate::audit::{Audit, Snapshot};
use crate::formats::config::Sites;
use crate::merge::laws::{self, Sources};
use crate::merge::markdown::pairs::SegmentPairs;
use crate::merge::markdown::segments::Segments;
use crate::merge::markdown::words::Tokens;
use crate::merge::reasons::GivenReasons;
use crate::merge::writes::{Write, combine_writes, write_into};
use crate::model::{File, Kind, Result, overlap, spliced, with_line_feeds};
use crate::text::{Document, LoadedFile, Loader, Sentence};

/// A rename that would break a file is not applied. After this many such renames in one file, the search for safe ones
/// stops, and the file's remaining renames are not applied either.
const MOST_REFUSED: usize = 64;

/// The most rounds of renaming in one run. One rename can make another necessary: after a heading is renamed, the links
/// to it must change. Real ports need two or three rounds. The limit stops rules that keep undoing each other.
const MOST_ROUNDS: usize = 8;

/// The renames that a port needs, and the writes that make them.
pub struct Fixed {
    pub fixes: Vec<Fix>,
    pub writes: Vec<Write>,
    /// The audit of the port with `writes` applied. `None` if there are no writes.
    pub audit: Option<Audit>,
}

/// Finds the sentences that still need a rename, in the port files whose paths are `wanted`, and the writes that apply
/// those renames.
pub fn fixes(
    snapshot: &Snapshot,
    (audit, usage): (&Audit, &RenameUsage),
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<Fixed> {
    let Edits { mut fixes, writes: mut round } =
        one_round(snapshot, (audit, usage), None, &wanted)?;
    let mut next = snapshot.clone();
    let mut writes = Vec::new();
    let mut latest: Option<(Audit, RenameUsage)> = None;
    for rounds in 1..=MOST_ROUNDS {
        if round.is_empty() {
            break;
        }
        write_into(&mut next, &round);
        writes = combine_writes(writes, std::mem::take(&mut round))?;
        let (audit, earlier) =
            latest.as_ref().map_or((audit, usage), |(audit, usage)| (audit, usage));
        let (audit, usage) = earlier.after(audit, &next)?;
        if rounds < MOST_ROUNDS {
            let more;
            Edits { fixes: more, writes: round } =
                one_round(&next, (&audit, &usage), Some(earlier), &wanted)?;
            // If this round reported on a file, its report includes the renames that are still refused there. Drop the
            // file's refusals from earlier rounds, so that none is listed twice.
            let files = HashSet::from_iter(more.iter().map(|it| it.file.clone()));
            fixes.retain(|it| it.is_made || !files.contains(&it.file));
            fixes.extend(more);
        }
        latest = Some((audit, usage));
    }
    let mut audit = latest.map(|(audit, _)| audit);
    let Edits { fixes: links, writes: round } = own_links::mend(&next, &writes)?;
    if let Some(audit) = audit.as_mut().filter(|_| !round.is_empty()) {
        write_into(&mut next, &round);
        *audit = audit.after(&next)?;
        writes = combine_writes(writes, round)?;
        fixes.extend(links);
    }
    fixes.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(Fixed { fixes, writes, audit })
}

/// Finds and applies the renames that the port needs now. `earlier` has the statistics that the previous round used, if
/// there was one. A file is skipped if neither it nor the renames that it needs have changed since that round.
fn one_round(
    snapshot: &Snapshot,
    (audit, usage): (&Audit, &RenameUsage),
    earlier: Option<&RenameUsage>,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<Edits> {
    let given = GivenReasons::new(snapshot, audit);
    let altered = audit
        .findings
        .iter()
        .filter(|it| it.kind == Kind::Altered)
        .filter_map(|it| it.port.as_ref());
    let altered: HashSet<_> =
        altered.flat_map(|it| it.sentences.clone().map(|at| (&*it.path, at))).collect();
    let results = snapshot.loader.pass(&audit.pairs, |nth, pair| {
        let is_meant = |port: &&File| {
            wanted(&port.path)
                && !earlier.is_some_and(|earlier| usage.is_unchanged_since(earlier, nth, pair))
                && usage.has_terms(nth, pair)
                && given.of_waived_file(&port.path).is_none()
        };
        let (Some(_), Some(port)) = (&pair.upstream, pair.port.as_ref().filter(is_meant)) else {
            return Ok(None);
        };
        let renamer = Renamer::new(pair, &snapshot.config.rename, usage);
        let loaded = snapshot.loader.load(port)?;
        // Narrow the rules to those whose terms occur in this file, so that each sentence is searched for fewer.
        let Some(renames) = renamer.renames.clone().found_in(loaded.document()) else {
            return Ok(None);
        };
        let own = loaded.text()?.unwrap_or_default();
        let alignment = snapshot.aligner().align_with_loaded(
            pair,
            &audit.pairs,
            std::slice::from_ref(&loaded),
        )?;
        let source = with_line_feeds(&own);
        let is_wanted = |place: &Place<'_>| {
            let is_altered = |it: Sentence<'_>| altered.contains(&(&*port.path, it.index()));
            // Rules can chain, as in `large` to `medium` and `medium` to `small`. After the first round, a `medium` may
            // be the first rule's output, and must not be renamed again.
            let is_chained = place
                .instance
                .rule
                .is_some_and(|it| snapshot.config.rename[it].may_follow_another_in(place.own));
            !(is_chained && earlier.is_some() || place.sentence.is_some_and(is_altered))
                && is_left(place, &renamer.renames)
        };
        let in_file = Renamer { renames, usage };
        let mut edits = edits(&alignment, &source, &renamer.renames, &in_file, is_wanted);
        let refused =
            refused(&mut edits, &source, &alignment, &loaded, &renamer.renames, &snapshot.loader);
        Edits::of(port, &own, &edits, &refused).map(Some)
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// Returns the source of the upstream `file` with the renames applied, except any that would break the file.
pub fn renamed(file: &LoadedFile, renamer: &Renamer<'_>, loader: &Loader) -> String {
    let pair = FilePair::of(file, file);
    let source = file.document().source();
    let alignment = Alignment::of(&pair, [file, file], &[]);
    let mut edits = edits(&alignment, source, &renamer.renames, renamer, |_| true);
    refused(&mut edits, source, &alignment, file, &renamer.renames, loader);
    spliced(source, edits)
}

/// Returns the writes that switch the port's Markdown to a new word for one rule, `config.rename[index]`.
///
/// For example, the rule renamed `oven` to `stove`, and `word` is `range`. Each `stove` that came from this rule
/// becomes `range`.
pub fn retyped(
    snapshot: &Snapshot,
    pairs: &[FilePair],
    index: usize,
    word: &str,
) -> Result<Vec<Write>> {
    let rule = &snapshot.config.rename[index];
    let mut retyping = rule.for_term(&rule.to);
    word.clone_into(&mut retyping.to);
    retyping.sites = vec![Sites::Prose, Sites::Code, Sites::Links];
    let retyping = [if rule.has_forms() { retyping.with_forms() } else { retyping }];
    let usage = RenameUsage::default();
    let retyper = Renamer { renames: Renames::of_all(&retyping), usage: &usage };
    let writes = snapshot.loader.pass(pairs, |_, pair| {
        let (Some(upstream), Some(port)) = (&pair.upstream, &pair.port) else {
            return Ok(Vec::new());
        };
        let upstream = snapshot.loader.load(upstream)?;
        if !rule.is_in(upstream.document()) {
            return Ok(Vec::new());
        }
        let alignment = snapshot.aligner().align_with_loaded(pair, pairs, &[upstream])?;
        let own = port.text()?.unwrap_or_default();
        let renames = pair.renames(&snapshot.config.rename);
        let is_made = |place: &Place<'_>| is_made_by(place, index, &renames);
        let edits = edits(&alignment, &with_line_feeds(&own), &renames, &retyper, is_made);
        Ok(Edits::of(port, &own, &edits, &[])?.writes)
    })?;
    Ok(writes.into_iter().flatten().collect())
}

/// One occurrence of a term to rename in the port, with the text around it in the port and in upstream.
struct Place<'a> {
    instance: &'a Instance<'a>,
    sentence: Option<Sentence<'a>>,
    /// The port's sentence, or line of markup, that contains the term to rename.
    own: &'a str,
    /// Upstream's version of the port's sentence or line of markup.
    theirs: &'a str,
}

/// Applies `renamer` to the port's source, and returns one replacement for each segment that changes. The `wanted`
/// filter picks the occurrences to rename.
///
/// `renames` is used only to pair the port's segments with upstream's.
fn edits(
    alignment: &Alignment<'_>,
    source: &str,
    renames: &Renames<'_>,
    renamer: &Renamer<'_>,
    wanted: impl Fn(&Place<'_>) -> bool,
) -> Vec<Replacement> {
    let (upstream, port) = alignment.documents();
    let upstream = Segments::new(upstream, upstream.source());
    let port = Segments::new(port, source);
    let mut edits = Vec::new();
    for pair in SegmentPairs::new(alignment.pairs_here(), [&upstream, &port], renames).all() {
        let theirs = LazyCell::new(|| {
            Vec::from_iter(pair.from.clone().map(|at| upstream.text_or_markup(at))).join(" ")
        });
        for at in pair.to.clone() {
            let is_wanted = |instance: &Instance<'_>| {
                wanted(&Place {
                    instance,
                    sentence: port.sentence(at),
                    own: port.text_or_markup(at),
                    theirs: &theirs,
                })
            };
            let typed = renamer.renamed_segment(&port, at, &SentenceUsage::default(), is_wanted);
            edits.extend(
                (typed != port.source_text(at..at + 1)).then(|| (port.span(at..at + 1), typed)),
            );
        }
    }
    edits.sort_by_key(|edit| edit.0.start);
    edits
}

impl Place<'_> {
    /// Compares the port's sentence word by word with a similar text (`other`). Returns whether this occurrence lines
    /// up with one of the given byte ranges of that text.
    fn is_at(&self, other: &str, ranges: &[Range<usize>]) -> bool {
        let in_own = Tokens::of(self.own);
        let in_other = Tokens::of(other);
        in_own.common(&in_other).into_iter().any(|(own, other)| {
            overlap(&in_own.ranges[own], &self.instance.range)
                && ranges.iter().any(|it| overlap(it, &in_other.ranges[other]))
        })
    }
}

/// Whether `place` still has upstream's term, and is not the output of a rename.
///
/// With a rule from `kit` to `kit-plus`, the `kit` in `kit-plus` must not be renamed again.
fn is_left(place: &Place<'_>, renames: &Renames<'_>) -> bool {
    let Place { instance, own, theirs, .. } = *place;
    if own == theirs {
        return true;
    }
    let of_rule = renames.edits(theirs).into_iter().filter(|it| it.rule == instance.rule);
    let is_theirs = place.is_at(theirs, &Vec::from_iter(of_rule.map(|it| it.range)));
    // Rules can chain: `large` to `medium`, and `medium` to `small`. A fully renamed text may then still say `medium`.
    // So rename the term only if the port has it more often than upstream's renamed text does.
    let count = |text: &str| match instance.rule {
        Some(rule) => renames.rule(rule).replacements(text).len(),
        None => text.matches(&own[instance.range.clone()]).count(),
    };
    is_theirs && count(own) > count(&renames.apply(theirs))
}

/// Whether the rule at `index` produced this word. Another rule with the same `to` does not count.
fn is_made_by(place: &Place<'_>, index: usize, renames: &Renames<'_>) -> bool {
    let mut shift = 0;
    let mut made = Vec::new();
    for Instance { range, to, rule } in renames.edits(place.theirs) {
        let start = range.start.saturating_add_signed(shift);
        made.extend((rule == Some(index)).then(|| start..start + to.len()));
        shift += to.len() as isize - range.len() as isize;
    }
    place.is_at(&renames.apply(place.theirs), &made)
}

/// Removes from `edits` those that would double a sentence or break the file, and returns them. `before` is the port's
/// file in `alignment`.
fn refused(
    edits: &mut Vec<Replacement>,
    source: &str,
    alignment: &Alignment<'_>,
    before: &LoadedFile,
    renames: &Renames<'_>,
    loader: &Loader,
) -> Vec<Replacement> {
    if edits.is_empty() {
        return Vec::new();
    }
    let pair = FilePair::of(before, before);
    // `laws::check` judges the result of a merge. To use it on renames, describe a merge in which the old upstream, the
    // new upstream and the port are all this same file.
    let unchanged = &Alignment::of(&pair, [before, before], &[]);
    let sources = Sources { old_to_new: unchanged, old_to_port: unchanged, renames };
    let edited = |edits: &[Replacement]| {
        let after = File::new(&before.path, spliced(source, edits.iter().cloned()));
        after.and_then(|it| loader.load_reusing(&it, Some(before))).ok()
    };
    let is_lawful = |after: &LoadedFile| laws::check(&sources, after, &(0..0)).is_empty();
    let is_sound = |edits: &[Replacement]| edited(edits).as_ref().is_some_and(is_lawful);
    let mut refused = Vec::new();
    if let Some(after) = edited(edits) {
        let doubled = doubled_sentences(alignment, after.document());
        let is_doubling = |(bytes, _): &mut Replacement| {
            doubled
                .get(doubled.partition_point(|it| it.end <= bytes.start))
                .is_some_and(|it| overlap(it, bytes))
        };
        refused.extend(edits.extract_if(.., is_doubling));
        if refused.is_empty() && is_lawful(&after) {
            return refused;
        }
    }
    let most = refused.len() + MOST_REFUSED;
    let mut sound = 0;
    while !edits.is_empty() && !is_sound(edits) {
        if refused.len() == most {
            refused.extend(edits.drain(sound..));
            break;
        }
        let ends = Vec::from_iter(sound + 1..=edits.len());
        sound = (sound + ends.partition_point(|&end| is_sound(&edits[..end]))).min(edits.len() - 1);
        refused.push(edits.remove(sound));
    }
    refused
}

/// Finds the port's sentences that the renames would turn into duplicates, and returns their byte ranges in order.
/// `after` is the renamed file.
fn doubled_sentences(alignment: &Alignment<'_>, after: &Document) -> Vec<Range<usize>> {
    let (upstream, port) = alignment.documents();
    // If the number of sentences differs, the renames have changed how the file parses. `laws::check` refuses that.
    if after.len() != port.len() {
        return Vec::new();
    }
    let mut originals = Vec::from_iter(port.sentences());
    for pair in alignment.pairs_here() {
        originals[pair.port.start()] = upstream.sentence(pair.upstream.start());
    }
    let doubled = laws::doubled_by_renames(after, |it| Some(originals[it.index()]));
    let mut spans =
        Vec::from_iter(doubled.concat().into_iter().map(|it| port.sentence(it.index()).span()));
    spans.sort_by_key(|span| span.start);
    spans
}
