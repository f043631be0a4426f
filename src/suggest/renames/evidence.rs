//! Where the port has made a rename, and where it has kept upstream's term.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex::RegexBuilder;

use crate::align::{Alignment, sequence};
use crate::formats::config::{Rename, Term};
use crate::text::{MarkKind, Medium, Site, words};

/// The paired sentences of one upstream file, joined into one text that rules can be tried on.
#[derive(Default)]
pub struct Ported {
    pub upstream: Arc<str>,
    pub port: Arc<str>,
    /// Upstream's text of each pair, one pair on each line.
    pub text: String,
    /// One entry for each line of `text`.
    lines: Vec<Line>,
    /// The lines that differ in the port, ascending.
    differing: Vec<DifferingLine>,
    /// The byte ranges of `text` that are not prose, such as code and links, ascending.
    sites: Vec<(Range<u32>, Site)>,
    /// The first byte of each run of code in one language, and that language.
    languages: Vec<(usize, String)>,
}

struct Line {
    /// Its first byte in [`Ported::text`].
    start: u32,
    /// The line number of its pair in the port's file.
    port_line: u32,
}

/// A line of [`Ported::text`] for which the port has other words.
struct DifferingLine {
    /// The first byte of upstream's line.
    start: usize,
    port_text: String,
    /// The words and punctuation that both texts have. Computed on first use.
    common: OnceLock<Vec<SharedToken>>,
}

/// The bytes of one word or punctuation mark in upstream's line, and in the port's text.
struct SharedToken {
    upstream: Range<usize>,
    port: Range<usize>,
}

/// What the port has where upstream has a term.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// The rule's new term.
    Made,
    /// The old term.
    Kept,
    /// Some other words, or none.
    Other,
}

/// One place at which upstream has the term of a rule.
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
    /// The language of its code block, if it is in one.
    pub fn language(&self) -> Option<&'a str> {
        let all = &self.file.languages;
        let last = all[..all.partition_point(|it| it.0 < self.range.end)].last();
        last.filter(|_| self.site == Site::CodeBlock).map(|it| it.1.as_str())
    }
}

/// A copy of `rule` whose `^` and `$` match at every line, for searching [`Ported::text`].
pub fn by_line(rule: &Rename) -> Rename {
    let mut rule = rule.clone();
    if let Term::Pattern(pattern) = &mut rule.from
        && let Ok(by_line) = RegexBuilder::new(pattern.as_str()).multi_line(true).build()
    {
        *pattern = by_line;
    }
    rule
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

    /// Every match of `rule` in this file, with what the port has there. `rule` must come from [`by_line`].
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

    /// The kind of text (prose, code, link) of a term that ends at byte `end`.
    fn site(&self, end: u32) -> Site {
        let mark = self.sites.get(self.sites.partition_point(|it| it.0.end < end));
        mark.filter(|it| it.0.start < end).map_or(Site::Prose, |it| it.1)
    }
}

impl DifferingLine {
    /// What the port has for `term`, which is a range of upstream's `sentence`.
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

/// The text at `range` alone, with the word before it, and with the word after it.
/// A neighbouring word counts only if a single space or one of `-_./:` separates it.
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
