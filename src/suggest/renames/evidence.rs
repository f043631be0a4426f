//! Where the port has made a rename, and where it has kept upstream's term.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex::RegexBuilder;

use crate::align::{Alignment, sequence};
use crate::formats::config::{Rename, Term};
use crate::text::{MarkKind, Medium, Site, words};

/// The sentences of one upstream file that the port has too.
#[derive(Default)]
pub struct Ported {
    pub upstream: Arc<str>,
    pub port: Arc<str>,
    /// One pair of sentences on each line, in upstream's words.
    pub text: String,
    /// For each of those, its first byte and its line in the port.
    lines: Vec<(u32, u32)>,
    /// The lines that differ in the port, ascending.
    differing: Vec<Differing>,
    /// The stretches that are not prose, ascending.
    sites: Vec<(Range<u32>, Site)>,
    /// The first byte of each run of code in one language, and that language.
    languages: Vec<(usize, String)>,
}

struct Differing {
    /// The first byte of upstream's line.
    start: usize,
    own: String,
    /// The words and signs that both have: their bytes in upstream's line, and in the port's.
    common: OnceLock<Vec<(Range<usize>, Range<usize>)>>,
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
    /// The term itself, the term with the word before it, and with the word after it.
    pub phrases: [Option<&'a str>; 3],
    pub sentence: &'a str,
    pub file: &'a Ported,
    /// Its bytes in the text of `file`, and its line in the port.
    pub range: Range<usize>,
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

/// `rule` for a text that has a sentence on each line.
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
            all.lines.push((start as u32, port.sentence(pair.port.start()).line() as u32));
            all.differing.extend(pair.similarity.map(|_| {
                let own = port.joined(pair.port.range()).into_owned();
                Differing { start, own, common: OnceLock::new() }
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

    /// Each place where `rule`, which goes [`by_line`], would be made.
    pub fn uses<'a>(&'a self, rule: &Rename) -> Vec<Use<'a>> {
        let mut found = rule.replacements(&self.text);
        found.dedup_by(|next, taken| next.0.start < taken.0.end);
        let found = found.into_iter().filter_map(|(range, to)| {
            let nth = self.lines.partition_point(|line| (line.0 as usize) < range.end) - 1;
            let (start, line) = (self.lines[nth].0 as usize, self.lines[nth].1 as usize);
            let sentence = self.text[start..].lines().next()?;
            // A pattern's `\s` can take the end of the line before.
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

    /// The site of a term that ends at `end`.
    fn site(&self, end: u32) -> Site {
        let mark = self.sites.get(self.sites.partition_point(|it| it.0.end < end));
        mark.filter(|it| it.0.start < end).map_or(Site::Prose, |it| it.1)
    }
}

impl Differing {
    /// What the port has for `term`, which is a range of upstream's `sentence`.
    fn outcome(&self, sentence: &str, term: &Range<usize>, to: &str) -> Outcome {
        let common = self.common.get_or_init(|| common_pieces(sentence, &self.own));
        let before = common[..common.partition_point(|it| it.0.end <= term.start)].last();
        let after = common.get(common.partition_point(|it| it.0.start < term.end));
        let there = &self.own
            [before.map_or(0, |it| it.1.end)..after.map_or(self.own.len(), |it| it.1.start)];
        let has = |text: &str| {
            there.match_indices(text).any(|(at, _)| words::is_whole(there, &(at..at + text.len())))
        };
        let term = sentence[term.clone()].trim();
        // One term may hold the other, as `kit-plan` holds `plan`. Then the longer one tells.
        match (has(to), has(term)) {
            (true, true) if term.len() > to.len() && term.contains(to) => Outcome::Kept,
            (true, _) => Outcome::Made,
            (false, true) => Outcome::Kept,
            (false, false) => Outcome::Other,
        }
    }
}

fn common_pieces(upstream: &str, port: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let ranges = |text: &str| {
        let ranges = words::pieces(text).scan(0, |end, piece| {
            *end += piece.len();
            Some(*end - piece.len()..*end)
        });
        Vec::from_iter(ranges.filter(|range| &text[range.clone()] != " "))
    };
    let (theirs, own) = (ranges(upstream), ranges(port));
    let common = sequence::common(
        theirs.iter().map(|at| &upstream[at.clone()]),
        own.iter().map(|at| &port[at.clone()]),
    );
    common.into_iter().map(|(a, b)| (theirs[a].clone(), own[b].clone())).collect()
}

/// The text at `range`; and that with the word before it, and with the word after it, if no more than
/// a space or a sign lies between.
fn phrases<'a>(sentence: &'a str, range: &Range<usize>) -> [Option<&'a str>; 3] {
    let is_link = |c: char| " -_./:".contains(c);
    let before = sentence[..range.start].strip_suffix(is_link).and_then(|rest| {
        let start = rest.trim_end_matches(words::joins).len();
        (start < rest.len()).then(|| &sentence[start..range.end])
    });
    let after = sentence[range.end..].strip_prefix(is_link).and_then(|rest| {
        let end = sentence.len() - rest.trim_start_matches(words::joins).len();
        (end > sentence.len() - rest.len()).then(|| &sentence[range.start..end])
    });
    [Some(&sentence[range.clone()]), before, after]
}
