//! A passage as lines, in the order of its file's [`layout`]: old paragraphs and new ones, marked pairs, and what is around them.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::layout::{self, Marked, Step, What};
use crate::align::lines;
use crate::audit::{
    Audit, FileEntry, Finding, LineStart, Location, Passage, Section, Snapshot, Urgency,
};
use crate::model::{Error, File, Id, Kind, Result, Tree, with_line_feeds};
use crate::text::flow::needs_no_space;
use crate::text::{Document, LoadedFile, Role, Sentence, sentences_of};

/// A passage, ready to be shown.
pub struct Reading<'a> {
    pub passage: &'a Passage<'a>,
    /// The text of its heading; empty if it is under none.
    pub section: String,
    pub lines: Vec<Line<'a>>,
    /// What differs in a file that is not Markdown, as a unified diff.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// The port's text, as context.
    Same,
    /// Upstream's.
    Old,
    /// The port's.
    New,
    /// One pair, to be marked word by word.
    Pair,
    /// One finding that is not about wording.
    Other,
}

/// A paragraph, or a part of one, or a line of code.
#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub sign: Sign,
    pub line_start: LineStart,
    pub text: String,
    /// The findings that are told here. A pair that has two lines is told in the second.
    pub findings: Vec<&'a Finding>,
}

impl<'a> Reading<'a> {
    /// Each of `passages` of `audit`, with `context` sentences on each side.
    pub fn all(
        passages: &'a [Passage<'a>],
        (snapshot, audit): (&Snapshot, &Audit),
        context: usize,
    ) -> Result<Vec<Self>> {
        let entries =
            HashMap::from_iter(audit.files.iter().filter_map(|it| Some((it.port.as_ref()?, it))));
        let of_file = |passages: &'a [Passage<'a>]| {
            let path = &passages[0].first().file;
            let has_text = passages.iter().any(|it| !it.first().kind.is_about_file());
            let port = snapshot.port.get(path).filter(|_| has_text);
            let port = port.map(|it| snapshot.loader.load(it)).transpose()?;
            let positions = positions(passages, entries.get(path).copied().filter(|_| has_text));
            // A dropped heading is read from upstream's file, which is split once for all of them.
            let mut upstream = None::<LoadedFile>;
            let read = |passage: &'a Passage<'a>| {
                let first = passage.first();
                if let (Section::Dropped(_), Some(side)) = (first.position.section, &first.upstream)
                    && upstream.as_ref().is_none_or(|file| file.path != side.path)
                {
                    let file = snapshot.upstream.get(&side.path);
                    upstream = file.map(|file| snapshot.loader.load(file)).transpose()?;
                }
                let [upstream, port] = [&upstream, &port].map(|file| sentences_of(file.as_ref()));
                let changed = passage.findings.iter().find(|it| it.kind == Kind::FileChanged);
                Ok(Self {
                    passage,
                    section: section(first, upstream, port),
                    lines: lines_of(passage, &positions, port, context),
                    diff: changed.map(|it| diff(it, snapshot)).transpose()?.flatten(),
                })
            };
            passages.iter().map(read).collect::<Result<Vec<_>>>()
        };
        let files = passages.par_chunk_by(|a, b| a.first().file == b.first().file).map(of_file);
        Ok(Error::gather(files.collect::<Vec<_>>())?.into_iter().flatten().collect())
    }

    /// Only the `most` lines that most need to be seen, and the context before them.
    /// Also says how many findings that leaves out.
    pub fn shortened(&self, most: usize) -> (Vec<&Line<'a>>, usize) {
        let urgency = |line: &Line<'_>| line.findings.iter().map(|it| it.urgency()).min();
        let mut changes =
            Vec::from_iter((0..self.lines.len()).filter(|&nth| self.lines[nth].sign != Sign::Same));
        if changes.len() <= most && self.lines.len() <= most + 2 {
            return (self.lines.iter().collect(), 0);
        }
        // The old line of a pair goes with the new one, which tells it.
        let is_code = |nth: usize| self.lines[nth].line_start.is_code();
        changes.sort_by_key(|&nth| (self.lines[nth..].iter().find_map(urgency), is_code(nth)));
        changes.truncate(most);
        changes.sort_unstable();
        let before = changes[0].checked_sub(1).filter(|&nth| self.lines[nth].sign == Sign::Same);
        let lines = Vec::from_iter(before.into_iter().chain(changes).map(|nth| &self.lines[nth]));
        let told: HashSet<_> =
            lines.iter().flat_map(|line| &line.findings).map(|it| it.id).collect();
        (lines, self.passage.findings.len() - told.len())
    }
}

/// The text of the heading that `finding` is under.
fn section(finding: &Finding, upstream: &Document, port: &Document) -> String {
    let heading = match finding.position.section {
        Section::Port(lead) => Some((port, lead as usize)),
        Section::Dropped(lead) => Some((upstream, lead as usize)).filter(|_| !upstream.is_empty()),
        Section::None if finding.kind.is_difference() => None,
        // A lint knows only its line.
        Section::None => {
            port.last_up_to(finding.line).and_then(Sentence::heading).map(|it| (port, it.index()))
        }
    };
    let title = |(document, lead): (&Document, usize)| {
        document.joined(document.block_of(document.sentence(lead))).into_owned()
    };
    heading.map(title).unwrap_or_default()
}

/// What differs in a file that is not Markdown, if both sides are text.
pub fn diff(changed: &Finding, snapshot: &Snapshot) -> Result<Option<String>> {
    let text = |tree: &Tree, side: &Option<Box<Location>>| {
        side.as_ref()
            .and_then(|it| tree.get(&it.path))
            .map(File::text)
            .transpose()
            .map(Option::flatten)
    };
    let texts =
        text(&snapshot.upstream, &changed.upstream)?.zip(text(&snapshot.port, &changed.port)?);
    let diff =
        texts.map(|(old, new)| lines::unified(&with_line_feeds(&old), &with_line_feeds(&new)));
    Ok(diff.filter(|diff| !diff.is_empty()))
}

/// A finding, and where it is in the layout of its file.
struct Positioned<'a> {
    finding: &'a Finding,
    step: usize,
    /// The port's sentences that it is about. For dropped text, an empty range at its place.
    port: Range<usize>,
}

/// The step of each finding of the `passages` of `file`, and the port's sentences there.
fn positions(
    passages: &[Passage<'_>],
    file: Option<&FileEntry>,
) -> HashMap<Id, (usize, Range<usize>)> {
    let Some(FileEntry { pairs, sentences, .. }) = file else { return HashMap::default() };
    let findings = Vec::from_iter(passages.iter().flat_map(|it| &it.findings));
    let marked = Vec::from_iter(findings.iter().map(|it| Marked::Finding(it)));
    let steps = layout::steps(pairs, [sentences.upstream(), sentences.port], &marked);
    let position = |(at, step): (usize, Step)| match step.what {
        What::Wording(nth) => Some((findings[nth].id, (2 * at + 1, step.port))),
        // A move is told before the wording of its first sentence.
        What::Remark(nth) => Some((findings[nth].id, (2 * at - 2, findings[nth].port_sentences()))),
        What::Text | What::AboutFile(_) => None,
    };
    steps.into_iter().enumerate().filter_map(position).collect()
}

fn lines_of<'a>(
    passage: &Passage<'a>,
    positions: &HashMap<Id, (usize, Range<usize>)>,
    port: &Document,
    context: usize,
) -> Vec<Line<'a>> {
    if !passage.first().kind.has_place() {
        let mut lines = Vec::new();
        passage.findings.iter().for_each(|&finding| push_alone(finding, &mut lines));
        return lines;
    }
    let mut findings = Vec::from_iter(passage.findings.iter().map(|&finding| {
        let (step, port) =
            positions.get(&finding.id).cloned().unwrap_or((0, finding.port_sentences()));
        Positioned { finding, step, port }
    }));
    findings.sort_by_key(|it| it.step);
    with_context(&findings, port, context)
}

fn with_context<'a>(findings: &[Positioned<'a>], port: &Document, context: usize) -> Vec<Line<'a>> {
    let (start, section) = (findings[0].port.start, findings[0].finding.position.section);
    // Context ends at a heading, and where fields or footnotes meet the body.
    let is_unordered = port
        .run(start..port.len())
        .chain(port.sentences().next_back())
        .next()
        .is_some_and(Sentence::is_unordered);
    let belongs =
        |it: &Sentence<'_>| it.role() != Role::Heading && it.is_unordered() == is_unordered;
    let starts_section = matches!(section, Section::Port(lead) if lead as usize == start);
    let before =
        port.run(0..start).rev().take(if starts_section { 0 } else { context }).take_while(belongs);
    let (mut lines, mut done) = (Vec::new(), start - before.count());
    let push_same = |sentence: Sentence<'_>, lines: &mut Vec<Line<'a>>| {
        push(Sign::Same, (LineStart::of(sentence), &sentence.shown()), None, lines);
    };
    let is_code =
        |it: &Finding| it.upstream.iter().chain(&it.port).any(|it| it.line_start.is_code());
    // Each rewritten block is a run of its own, and so stands right above its counterpart.
    let touch = |a: &Positioned<'_>, b: &Positioned<'_>| match (
        a.finding.position.counterpart,
        b.finding.position.counterpart,
    ) {
        (None, None) => b.port.start <= a.port.end && is_code(a.finding) == is_code(b.finding),
        (a, b) => a == b,
    };
    for run in findings.chunk_by(touch) {
        port.run(done..run[0].port.start.max(done)).for_each(|it| push_same(it, &mut lines));
        done = run.iter().map(|it| it.port.end).fold(done, usize::max);
        let run = Vec::from_iter(run.iter().map(|it| it.finding));
        push_run(&run, is_code(run[0]), &mut lines);
    }
    port.run(done..port.len())
        .take(context)
        .take_while(belongs)
        .for_each(|it| push_same(it, &mut lines));
    lines
}

/// Findings with nothing between them. Code, and text that was mostly written anew, reads as all
/// the old lines and then all the new ones.
fn push_run<'a>(run: &[&'a Finding], is_code: bool, lines: &mut Vec<Line<'a>>) {
    let count = |kinds: &[Kind]| run.iter().filter(|it| kinds.contains(&it.kind)).count();
    let is_rewritten = run[0].position.counterpart.is_some()
        || run.len() > 2
            && count(&[Kind::Dropped, Kind::Added]) > count(&[Kind::Reworded, Kind::Altered]);
    if !is_code && !is_rewritten {
        return run.iter().for_each(|finding| push_alone(finding, lines));
    }
    let (wording, others): (Vec<&Finding>, Vec<_>) =
        run.iter().partition(|it| it.kind.is_wording());
    others.into_iter().for_each(|finding| push_alone(finding, lines));
    let mut old =
        Vec::from_iter(wording.iter().filter_map(|&it| Some((it.upstream.as_ref()?, it))));
    old.sort_by_key(|(side, _)| (&side.path, side.sentences.start));
    for (side, finding) in old {
        push(
            Sign::Old,
            (side.line_start, &side.text),
            finding.port.is_none().then_some(finding),
            lines,
        );
    }
    // A changed "never" would be lost in two paragraphs, so it is told in a line of its own.
    let is_pointed_out =
        |it: &Finding| !is_code && it.upstream.is_some() && it.urgency() <= Urgency::Number;
    for (side, finding) in wording.iter().filter_map(|&it| Some((it.port.as_ref()?, it))) {
        push(
            Sign::New,
            (side.line_start, &side.text),
            (!is_pointed_out(finding)).then_some(finding),
            lines,
        );
    }
    wording
        .into_iter()
        .filter(|it| it.port.is_some() && is_pointed_out(it))
        .for_each(|it| push_alone(it, lines));
}

fn push_alone<'a>(finding: &'a Finding, lines: &mut Vec<Line<'a>>) {
    let (sign, side) = match finding.kind {
        Kind::Dropped => (Sign::Old, &finding.upstream),
        Kind::Added => (Sign::New, &finding.port),
        Kind::Reworded | Kind::Altered => (Sign::Pair, &finding.port),
        _ => (Sign::Other, &finding.port),
    };
    let side = side.as_ref().map_or((LineStart::Block, ""), |it| (it.line_start, &it.text));
    push(sign, side, Some(finding), lines);
}

/// Adds a text to the last line if it goes on with that paragraph, and else starts a line.
fn push<'a>(
    sign: Sign,
    (line_start, text): (LineStart, &str),
    finding: Option<&'a Finding>,
    lines: &mut Vec<Line<'a>>,
) {
    let may_join = line_start == LineStart::Inline && !matches!(sign, Sign::Pair | Sign::Other);
    match lines.last_mut() {
        Some(last) if may_join && last.sign == sign => {
            last.text.extend((!needs_no_space(&last.text, text)).then_some(' '));
            last.text += text.trim_start_matches("> ");
            last.findings.extend(finding);
        }
        _ => lines.push(Line {
            sign,
            line_start,
            text: text.to_owned(),
            findings: Vec::from_iter(finding),
        }),
    }
}

impl Line<'_> {
    /// What Markdown puts before such a text.
    pub fn marker(&self) -> String {
        match self.line_start {
            LineStart::Heading(level) => "#".repeat(level.into()) + " ",
            LineStart::Item(depth) => {
                "  ".repeat(usize::from(depth).saturating_sub(1).min(4)) + "• "
            }
            _ => String::new(),
        }
    }
}
