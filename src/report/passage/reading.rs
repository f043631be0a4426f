//! Turns a passage into lines like those of a diff: removed, added, changed, and context.
//!
//! [`layout`] interleaves upstream's sentences with the port's, and the lines follow that order.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::layout::{self, EntryKind, LayoutEntry, Marked};
use crate::align::lines;
use crate::audit::{
    Audit, FileEntry, Finding, LineStart, Location, Passage, Section, Snapshot, Urgency,
};
use crate::model::{Error, File, Id, Kind, Result, Tree, with_line_feeds};
use crate::text::flow::needs_no_space;
use crate::text::{Document, LoadedFile, Role, Sentence, sentences_of};

/// A passage laid out as lines, ready to print in any format.
pub struct Reading<'a> {
    pub passage: &'a Passage<'a>,
    /// The text of the heading above the passage. Empty if there is none.
    pub section: String,
    pub lines: Vec<Line<'a>>,
    /// The unified diff, if the passage is about a changed file that is not Markdown.
    pub diff: Option<String>,
}

/// The kind of a [`Line`], like the sign in the first column of a diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// The port's text, as context.
    Same,
    /// Upstream's text, shown as removed.
    Old,
    /// The port's text, shown as added.
    New,
    /// One reworded or altered sentence, shown as a word diff.
    Pair,
    /// One finding that is not about wording, such as a move or a lint.
    Other,
}

/// One line in the diff-like display of a passage. It holds a paragraph, a part of one, or a line of code.
#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub sign: Sign,
    pub line_start: LineStart,
    pub text: String,
    /// The findings reported on this line. A finding that spans several lines is listed only on
    /// the last of them.
    pub findings: Vec<&'a Finding>,
}

impl<'a> Reading<'a> {
    /// Lays out each of `passages`, with up to `context` sentences before and after it.
    pub fn all(
        passages: &'a [Passage<'a>],
        (snapshot, audit): (&Snapshot, &Audit),
        context: usize,
    ) -> Result<Vec<Self>> {
        let entries =
            HashMap::from_iter(audit.files.iter().filter_map(|it| Some((it.port.as_ref()?, it))));
        let read_file = |passages: &'a [Passage<'a>]| {
            let path = &passages[0].first().file;
            let has_text = passages.iter().any(|it| !it.first().kind.is_about_file());
            let port = snapshot.port.get(path).filter(|_| has_text);
            let port = port.map(|it| snapshot.loader.load(it)).transpose()?;
            let positions = positions(passages, entries.get(path).copied().filter(|_| has_text));
            // If a passage is under a heading that the port dropped, the heading's text must come from upstream's file.
            // Keep that file loaded, since the next passage may need it too.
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
        let files = passages.par_chunk_by(|a, b| a.first().file == b.first().file).map(read_file);
        Ok(Error::gather(files.collect::<Vec<_>>())?.into_iter().flatten().collect())
    }

    /// Shortens the passage to its most important changed lines, at most `limit` of them. One unchanged line is kept
    /// before the first of them, as context.
    ///
    /// Also returns how many findings are left out. A short passage is returned whole.
    pub fn shortened(&self, limit: usize) -> (Vec<&Line<'a>>, usize) {
        let urgency = |line: &Line<'_>| line.findings.iter().map(|it| it.urgency()).min();
        let mut changes =
            Vec::from_iter((0..self.lines.len()).filter(|&nth| self.lines[nth].sign != Sign::Same));
        if changes.len() <= limit && self.lines.len() <= limit + 2 {
            return (self.lines.iter().collect(), 0);
        }
        let is_code = |nth: usize| self.lines[nth].line_start.is_code();
        // When a changed sentence is shown as an old line and a new line, its finding is not listed on the old line. So
        // a line with no finding takes its urgency from the next line that has a finding.
        changes.sort_by_key(|&nth| (self.lines[nth..].iter().find_map(urgency), is_code(nth)));
        changes.truncate(limit);
        changes.sort_unstable();
        let before = changes[0].checked_sub(1).filter(|&nth| self.lines[nth].sign == Sign::Same);
        let lines = Vec::from_iter(before.into_iter().chain(changes).map(|nth| &self.lines[nth]));
        let shown: HashSet<_> =
            lines.iter().flat_map(|line| &line.findings).map(|it| it.id).collect();
        (lines, self.passage.findings.len() - shown.len())
    }
}

/// Returns the text of the heading that `finding` is under. Empty if there is none.
fn section(finding: &Finding, upstream: &Document, port: &Document) -> String {
    let heading = match finding.position.section {
        Section::Port(heading_index) => Some((port, heading_index as usize)),
        Section::Dropped(heading_index) => {
            Some((upstream, heading_index as usize)).filter(|_| !upstream.is_empty())
        }
        Section::None if finding.kind.is_difference() => None,
        // A lint's finding does not record its heading, so look the heading up by line number.
        Section::None => {
            port.last_up_to(finding.line).and_then(Sentence::heading).map(|it| (port, it.index()))
        }
    };
    let title = |(document, heading_index): (&Document, usize)| {
        document.joined(document.block_of(document.sentence(heading_index))).into_owned()
    };
    heading.map(title).unwrap_or_default()
}

/// Returns the unified diff from upstream to the port, for a finding about a changed file that is not Markdown.
///
/// Returns `None` if either side is not text, or if the diff is empty.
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

/// A finding, and where it is shown among the sentences of its file.
struct Positioned<'a> {
    finding: &'a Finding,
    /// Sorts the findings of a file into display order. A move or a lint comes just before a change of wording in the
    /// same sentence.
    order: usize,
    /// The indices of the finding's sentences in the port. For dropped text, an empty range where it would be.
    port: Range<usize>,
}

/// Finds where to show each finding of `passages`, which are all in `file`. For each finding's id, returns a sort key
/// for the display order, and the range of the finding's sentences in the port.
fn positions(
    passages: &[Passage<'_>],
    file: Option<&FileEntry>,
) -> HashMap<Id, (usize, Range<usize>)> {
    let Some(FileEntry { pairs, sentences, .. }) = file else { return HashMap::default() };
    let findings = Vec::from_iter(passages.iter().flat_map(|it| &it.findings));
    let marked = Vec::from_iter(findings.iter().map(|it| Marked::Finding(it)));
    let entries = layout::entries(pairs, [sentences.upstream(), sentences.port], &marked);
    let position = |(at, entry): (usize, LayoutEntry)| match entry.kind {
        EntryKind::Wording(nth) => Some((findings[nth].id, (2 * at + 1, entry.port))),
        // `entries` lists a move or a lint after the first sentence that it is about. Give it a smaller sort key than
        // that sentence, so that it is shown before any change to the sentence's wording.
        EntryKind::Remark(nth) => {
            Some((findings[nth].id, (2 * at - 2, findings[nth].port_sentences())))
        }
        EntryKind::Text | EntryKind::AboutFile(_) => None,
    };
    entries.into_iter().enumerate().filter_map(position).collect()
}

/// Builds the lines that show `passage`. If it is about changed wording or a move, up to `context` of the port's
/// sentences are added before and after it.
fn lines_of<'a>(
    passage: &Passage<'a>,
    positions: &HashMap<Id, (usize, Range<usize>)>,
    port: &Document,
    context: usize,
) -> Vec<Line<'a>> {
    if !passage.first().kind.has_place() {
        let mut lines = Vec::new();
        passage.findings.iter().for_each(|&finding| push_finding(finding, &mut lines));
        return lines;
    }
    let mut findings = Vec::from_iter(passage.findings.iter().map(|&finding| {
        let (order, port) =
            positions.get(&finding.id).cloned().unwrap_or((0, finding.port_sentences()));
        Positioned { finding, order, port }
    }));
    findings.sort_by_key(|it| it.order);
    with_context(&findings, port, context)
}

/// Builds the lines that show `findings`, with the port's text between them and up to `context` sentences at each end.
fn with_context<'a>(findings: &[Positioned<'a>], port: &Document, context: usize) -> Vec<Line<'a>> {
    let start = findings[0].port.start;
    let section = findings[0].finding.position.section;
    // The context stops at a heading. Front matter, footnotes and link definitions are "unordered" sentences. They are
    // never context for the body of the file, and the body is never context for them.
    let is_unordered = port
        .run(start..port.len())
        .chain(port.sentences().next_back())
        .next()
        .is_some_and(Sentence::is_unordered);
    let is_context =
        |it: &Sentence<'_>| it.role() != Role::Heading && it.is_unordered() == is_unordered;
    let starts_section =
        matches!(section, Section::Port(heading_index) if heading_index as usize == start);
    let before = port
        .run(0..start)
        .rev()
        .take(if starts_section { 0 } else { context })
        .take_while(is_context);
    let mut lines = Vec::new();
    let mut shown_until = start - before.count();
    let push_context = |sentence: Sentence<'_>, lines: &mut Vec<Line<'a>>| {
        push(Sign::Same, (LineStart::of(sentence), &sentence.shown()), None, lines);
    };
    let is_code =
        |it: &Finding| it.upstream.iter().chain(&it.port).any(|it| it.line_start.is_code());
    // Group the findings that are adjacent, keeping code and prose apart. Each rewritten block gets its own group, so
    // that its old text is shown right above its new text.
    let is_same_run = |a: &Positioned<'_>, b: &Positioned<'_>| match (
        a.finding.position.counterpart,
        b.finding.position.counterpart,
    ) {
        (None, None) => b.port.start <= a.port.end && is_code(a.finding) == is_code(b.finding),
        (a, b) => a == b,
    };
    for run in findings.chunk_by(is_same_run) {
        port.run(shown_until..run[0].port.start.max(shown_until))
            .for_each(|it| push_context(it, &mut lines));
        shown_until = run.iter().map(|it| it.port.end).fold(shown_until, usize::max);
        let run = Vec::from_iter(run.iter().map(|it| it.finding));
        push_run(&run, is_code(run[0]), &mut lines);
    }
    port.run(shown_until..port.len())
        .take(context)
        .take_while(is_context)
        .for_each(|it| push_context(it, &mut lines));
    lines
}

/// Appends to `lines` the findings in `run`, which have no unchanged text between them.
///
/// Usually the findings are shown one by one. Code and mostly rewritten text are easier to read as
/// all the old lines, followed by all the new ones.
fn push_run<'a>(run: &[&'a Finding], is_code: bool, lines: &mut Vec<Line<'a>>) {
    let count = |kinds: &[Kind]| run.iter().filter(|it| kinds.contains(&it.kind)).count();
    let is_rewritten = run[0].position.counterpart.is_some()
        || run.len() > 2
            && count(&[Kind::Dropped, Kind::Added]) > count(&[Kind::Reworded, Kind::Altered]);
    if !is_code && !is_rewritten {
        return run.iter().for_each(|finding| push_finding(finding, lines));
    }
    let (wording, others): (Vec<&Finding>, Vec<_>) =
        run.iter().partition(|it| it.kind.is_wording());
    others.into_iter().for_each(|finding| push_finding(finding, lines));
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
    // A changed "never" or number is easy to miss when whole paragraphs are shown as removed and added. So such a
    // sentence is also shown on a line of its own.
    let needs_own_line =
        |it: &Finding| !is_code && it.upstream.is_some() && it.urgency() <= Urgency::Number;
    for (side, finding) in wording.iter().filter_map(|&it| Some((it.port.as_ref()?, it))) {
        push(
            Sign::New,
            (side.line_start, &side.text),
            (!needs_own_line(finding)).then_some(finding),
            lines,
        );
    }
    wording
        .into_iter()
        .filter(|it| it.port.is_some() && needs_own_line(it))
        .for_each(|it| push_finding(it, lines));
}

/// Appends the text of `finding` to `lines`, as a removed, added, changed or other line according to its kind.
fn push_finding<'a>(finding: &'a Finding, lines: &mut Vec<Line<'a>>) {
    let (sign, side) = match finding.kind {
        Kind::Dropped => (Sign::Old, &finding.upstream),
        Kind::Added => (Sign::New, &finding.port),
        Kind::Reworded | Kind::Altered => (Sign::Pair, &finding.port),
        _ => (Sign::Other, &finding.port),
    };
    let side = side.as_ref().map_or((LineStart::Block, ""), |it| (it.line_start, &it.text));
    push(sign, side, Some(finding), lines);
}

/// Appends `text` to the last of `lines` if both are in one paragraph and have the same sign. Otherwise starts a new
/// line.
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
    /// Returns the prefix that shows a heading or a list item, such as `## ` or `• `. Empty for other lines.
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
