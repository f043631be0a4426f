//! Where the port has made a rename, and where it has kept upstream's term.

use std::ops::Range;
use std::sync::Arc;

use crate::align::Alignment;
use crate::formats::config::Rename;
use crate::text::{MarkKind, Medium, Site, words};

/// The sentences of one upstream file that the port has too.
#[derive(Default)]
pub struct Ported {
    path: Arc<str>,
    /// One pair of sentences on each line, in upstream's words.
    pub text: String,
    /// For each of those, its first byte and its line in the port.
    lines: Vec<(u32, u32)>,
    /// The port's text for each line that differs, by the first byte of that.
    own: Vec<(usize, String)>,
    /// The stretches that are not prose, ascending.
    sites: Vec<(Range<u32>, Site)>,
}

/// One place at which upstream has the term of a rule.
pub struct Use<'a> {
    /// Whether the port has the new term there. If not, it has kept the old one.
    pub is_made: bool,
    pub site: Site,
    pub term: &'a str,
    /// The term with the word before it, and with the word after it.
    pub phrases: [Option<&'a str>; 2],
    pub sentence: &'a str,
    pub place: (&'a Arc<str>, usize),
}

impl Ported {
    pub fn of(alignment: &Alignment<'_>) -> Self {
        let (upstream, port) = alignment.documents();
        let mut all = Self { path: alignment.path(), ..Self::default() };
        for pair in alignment.pairs_here() {
            let start = all.text.len();
            all.lines.push((start as u32, port.sentence(pair.port.start()).line() as u32));
            all.own.extend(
                pair.similarity.map(|_| (start, port.joined(pair.port.range()).into_owned())),
            );
            for sentence in upstream.run(pair.upstream.range()) {
                let at = all.text.len() as u32;
                let shifted = |range: Range<usize>| at + range.start as u32..at + range.end as u32;
                if sentence.container().medium == Medium::Code {
                    all.sites.push((shifted(0..sentence.text().len()), Site::CodeBlock));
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

    /// Each place of the term of `rule` at which the port shows what it thinks of that.
    pub fn uses<'a>(&'a self, rule: &Rename) -> Vec<Use<'a>> {
        let found = rule.replacements(&self.text).into_iter().filter_map(|(range, to)| {
            let nth = self.lines.partition_point(|line| (line.0 as usize) < range.end) - 1;
            let (start, line) = self.lines[nth];
            let start = start as usize;
            let sentence = self.text[start..].lines().next()?;
            let inside = range.start.saturating_sub(start)..sentence.len().min(range.end - start);
            let term = &sentence[inside.clone()];
            let phrases = phrases(sentence, &inside);
            let is_made = match self.own.binary_search_by_key(&start, |own| own.0) {
                Err(_) => false,
                Ok(nth) => {
                    let (own, to) = (&self.own[nth].1, to.trim());
                    let is_in = |text: &str| {
                        own.match_indices(text)
                            .any(|(at, _)| words::is_whole(own, &(at..at + text.len())))
                    };
                    let is_kept = if is_in(to) {
                        !to.contains(term) && phrases.iter().flatten().any(|it| is_in(it))
                    } else {
                        is_in(term)
                    };
                    (is_kept || is_in(to)).then_some(!is_kept)?
                }
            };
            let end = range.end as u32;
            let mark = self
                .sites
                .get(self.sites.partition_point(|it| it.0.end < end))
                .filter(|it| it.0.start < end);
            let site = if Site::is_address(sentence, &inside) {
                Site::Address
            } else {
                mark.map_or(Site::Prose, |it| it.1)
            };
            Some(Use { is_made, site, term, phrases, sentence, place: (&self.path, line as usize) })
        });
        found.collect()
    }
}

/// The text at `range` with the word before it, and with the word after it, if no more than a space
/// or a sign lies between.
fn phrases<'a>(sentence: &'a str, range: &Range<usize>) -> [Option<&'a str>; 2] {
    let is_link = |c: char| " -_./:".contains(c);
    let before = sentence[..range.start].strip_suffix(is_link).and_then(|rest| {
        let start = rest.trim_end_matches(words::joins).len();
        (start < rest.len()).then(|| &sentence[start..range.end])
    });
    let after = sentence[range.end..].strip_prefix(is_link).and_then(|rest| {
        let end = sentence.len() - rest.trim_start_matches(words::joins).len();
        (end > sentence.len() - rest.len()).then(|| &sentence[range.start..end])
    });
    [before, after]
}
