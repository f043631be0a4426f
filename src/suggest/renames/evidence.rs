//! Finds where the port has made a possible rename, and where it has kept upstream's term.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex::RegexBuilder;

use crate::align::{Alignment, sequence};
use crate::formats::config::{Rename, Term};
use crate::text::{MarkKind, Medium, Site, words};

/// The text on which rename rules are tried: the sentences of one upstream file that are paired in its port file.
#[derive(Default)]
pub struct Ported {
    pub upstream: Arc<str>,
    pub port: Arc<str>,
    /// The upstream sentences, one on each line. Sentences that the port has merged or re-split share a line.
    pub text: String,
    /// For each line of `text`, where it starts, and its line number in the port's file.
    lines: Vec<Line>,
    /// The lines of `text` for which the port has other words, in order.
    differing: Vec<DifferingLine>,
    /// The byte ranges of `text` that are not prose, such as code and links, ascending.
    sites: Vec<(Range<u32>, Site)>,
    /// The byte offsets in `text` at which the language of the code blocks changes, each with the new language.
    languages: Vec<(usize, String)>,
}

struct Line {
    /// The byte offset at which this line starts in [`Ported::text`].
    start: u32,
    /// The line number at which the port's file has this sentence.
    port_line: u32,
}

/// A line of [`Ported::text`] for which the port has other words.
struct DifferingLine {
    /// The byte offset at which upstream's line starts in `Ported::text`.
    start: usize,
    port_text: String,
    /// The words and punctuation that upstream's line and `port_text` both have. Computed on first use.
    common: OnceLock<Vec<SharedToken>>,
}

/// A word or punctuation mark that an upstream sentence and its port both have, as a byte range in each.
struct SharedToken {
    upstream: Range<usize>,
    port: Range<usize>,
}

/// What the port has at a spot where upstream has the old term of a rename rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// The port has the rename rule's new term.
    Made,
    /// The port still has upstream's term.
    Kept,
    /// The port has neither the old term nor the new one.
    Other,
}

/// One occurrence in upstream of the term that a rename rule replaces, and what the port has there.
#[derive(Clone)]
pub struct Use<'a> {
    pub outcome: Outcome,
    pub site: Site,
    pub term: &'a str,
    /// Three phrases: the term alone, the term with the word before it, and the term with the word after it.
    pub phrases: [Option<&'a str>; 3],
    pub sentence: &'a str,
    pub file: &'a Ported,
    /// The term's bytes in the text of `file`.
    pub range: Range<usize>,
    /// The line number in the port's file.
    pub line: usize,
}

impl<'a> Use<'a> {
    /// Returns the language of the code block that this occurrence is in, if it is in one.
    pub fn language(&self) -> Option<&'a str> {
        let all = &self.file.languages;
        let last = all[..all.partition_point(|it| it.0 < self.range.end)].last();
        last.filter(|_| self.site == Site::CodeBlock).map(|it| it.1.as_str())
    }
}

/// Compiles `pattern` so that `^` and `$` match at every line, since [`Ported::text`] has a sentence on each line.
pub fn multi_line_pattern(pattern: &str) -> Option<Term> {
    RegexBuilder::new(pattern).multi_line(true).build().ok().map(Term::Pattern)
}

impl Ported {
    pub fn of(alignment: &Alignment<'_>) -> Self {
        let (upstream, port) = alignment.documents();
        let path = alignment.upstream.as_ref().map(|it| it.path.clone()).unwrap_or_default();
        let mut all = Self { upstream: path, port: alignment.path(), ..Self::default() };
        for pair in alignment.pairs_here() {
            let start = all.text.len();
            let port_line = port.sentence(pair.port.start()).line() as u32;
            all.lines.push(Line { start: start as u32, port_line });
            all.differing.extend(pair.similarity.map(|_| {
                let port_text = port.joined(pair.port.range()).into_owned();
                DifferingLine { start, port_text, common: OnceLock::new() }
            }));
            for sentence in upstream.run(pair.upstream.range()) {
                let at = all.text.len() as u32;
                let shifted = |range: Range<usize>| at + range.start as u32..at + range.end as u32;
                if sentence.container().medium == Medium::Code {
                    all.sites.push((shifted(0..sentence.text().len()), Site::CodeBlock));
                    if all.languages.last().is_none_or(|it| it.1 != sentence.language()) {
                        all.languages.push((at as usize, sentence.language().to_owned()));
                    }
                } else {
                    let marks = sentence.marks().filter(|mark| mark.0 != MarkKind::Math);
                    all.sites.extend(
                        marks.map(|(_, range)| (shifted(range.clone()), sentence.site(&range))),
                    );
                }
                all.text.extend([sentence.text(), " "]);
            }
            all.text.pop();
            all.text.push('\n');
        }
        all
    }

    /// Finds every match of `rule` in this upstream file, and what the port has there.
    /// If `rule` has a pattern, that must come from [`multi_line_pattern`].
    pub fn uses<'a>(&'a self, rule: &Rename) -> Vec<Use<'a>> {
        let mut found = rule.replacements(&self.text);
        found.dedup_by(|next, taken| next.0.start < taken.0.end);
        let found = found.into_iter().filter_map(|(range, to)| {
            let nth = self.lines.partition_point(|line| (line.start as usize) < range.end) - 1;
            let start = self.lines[nth].start as usize;
            let line = self.lines[nth].port_line as usize;
            let sentence = self.text[start..].lines().next()?;
            // Clip the match to its line, since a pattern's `\s` can match the line end before it.
            let inside = range.start.saturating_sub(start)..sentence.len().min(range.end - start);
            let outcome = match self.differing.binary_search_by_key(&start, |it| it.start) {
                Ok(nth) => self.differing[nth].outcome(sentence, &inside, to.trim()),
                Err(_) => Outcome::Kept,
            };
            let is_address = Site::is_address(sentence, &inside);
            let site = if is_address { Site::Address } else { self.site(range.end as u32) };
            let term = sentence[inside.clone()].trim_start_matches([' ', '(', '[', '"']);
            let phrases = phrases(sentence, &(inside.end - term.len()..inside.end));
            let range = start + inside.start..start + inside.end;
            Some(Use { outcome, site, term, phrases, sentence, file: self, range, line })
        });
        found.filter(|it| rule.sites.is_empty() || rule.applies_at(it.site)).collect()
    }

    /// Returns the kind of text (prose, code, link) of a term that ends at byte `end` of `self.text`.
    fn site(&self, end: u32) -> Site {
        let mark = self.sites.get(self.sites.partition_point(|it| it.0.end < end));
        mark.filter(|it| it.0.start < end).map_or(Site::Prose, |it| it.1)
    }
}

impl DifferingLine {
    /// Checks whether the port has replaced `term` with `to`, kept it, or written something else.
    /// `term` is a byte range of upstream's `sentence`.
    fn outcome(&self, sentence: &str, term: &Range<usize>, to: &str) -> Outcome {
        let common = self.common.get_or_init(|| shared_tokens(sentence, &self.port_text));
        let before = common[..common.partition_point(|it| it.upstream.end <= term.start)].last();
        let after = common.get(common.partition_point(|it| it.upstream.start < term.end));
        let counterpart = &self.port_text[before.map_or(0, |it| it.port.end)
            ..after.map_or(self.port_text.len(), |it| it.port.start)];
        let has = |text: &str| {
            counterpart
                .match_indices(text)
                .any(|(at, _)| words::is_whole(counterpart, &(at..at + text.len())))
        };
        let term = sentence[term.clone()].trim();
        // One term may contain the other, as `kit-plan` contains `plan`. If both are found, the longer one decides.
        match (has(to), has(term)) {
            (true, true) if term.len() > to.len() && term.contains(to) => Outcome::Kept,
            (true, _) => Outcome::Made,
            (false, true) => Outcome::Kept,
            (false, false) => Outcome::Other,
        }
    }
}

fn shared_tokens(upstream: &str, port: &str) -> Vec<SharedToken> {
    let ranges = |text: &str| {
        let ranges = words::words_and_separators(text).scan(0, |end, token| {
            *end += token.len();
            Some(*end - token.len()..*end)
        });
        Vec::from_iter(ranges.filter(|range| &text[range.clone()] != " "))
    };
    let (upstream_tokens, port_tokens) = (ranges(upstream), ranges(port));
    let common = sequence::common(
        upstream_tokens.iter().map(|at| &upstream[at.clone()]),
        port_tokens.iter().map(|at| &port[at.clone()]),
    );
    common
        .into_iter()
        .map(|(a, b)| SharedToken {
            upstream: upstream_tokens[a].clone(),
            port: port_tokens[b].clone(),
        })
        .collect()
}

/// Returns the term at `range` in three phrases. For `kit` in "the kit docs", they are "kit", "the kit" and "kit docs".
/// A two-word phrase is `None` unless exactly one character, a space or one of `-_./:`, separates the term from the
/// neighbouring word.
fn phrases<'a>(sentence: &'a str, range: &Range<usize>) -> [Option<&'a str>; 3] {
    let is_separator = |c: char| " -_./:".contains(c);
    let before = sentence[..range.start].strip_suffix(is_separator).and_then(|rest| {
        let start = rest.trim_end_matches(words::joins).len();
        (start < rest.len()).then(|| &sentence[start..range.end])
    });
    let after = sentence[range.end..].strip_prefix(is_separator).and_then(|rest| {
        let end = sentence.len() - rest.trim_start_matches(words::joins).len();
        (end > sentence.len() - rest.len()).then(|| &sentence[range.start..end])
    });
    [Some(&sentence[range.clone()]), before, after]
}
