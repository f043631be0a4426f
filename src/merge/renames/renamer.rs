//! Applies the rename rules to upstream's new text, following the port's practice. For example, if the port applies a
//! rule in prose but never in code, new code keeps upstream's term.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::usage::{RenameUsage, seen_in};
use crate::align::{FilePair, Instance, Renames};
use crate::formats::config::Rename;
use crate::merge::markdown::segments::Segments;
use crate::merge::markdown::words::Tokens;
use crate::model::{overlap, spliced};
use crate::text::{Sentence, Site, destinations};

/// The rename rules for one file, with the record of where the port usually applies them.
pub struct Renamer<'a> {
    pub renames: Renames<'a>,
    pub usage: &'a RenameUsage,
}

/// Which renames the port applied in one sentence. The key is the rule's index and the kind of text, such as prose or
/// code.
///
/// When upstream edits the sentence, the merge repeats these choices, even if the port usually chooses otherwise.
#[derive(Default)]
pub struct SentenceUsage(HashMap<(Option<usize>, Site), bool>);

impl SentenceUsage {
    /// Whether the port applied the rule in this sentence, in one kind of text (`site`). Returns `None` if the sentence
    /// gives no evidence.
    ///
    /// Upstream may move a term from prose into a code block, or the other way. If the port had left the term unrenamed
    /// in the old kind of text, it is left unrenamed in the new kind too.
    fn of(&self, rule: Option<usize>, site: Site) -> Option<bool> {
        let mut elsewhere = self
            .0
            .iter()
            .filter(|((other, _), _)| *other == rule)
            .map(|(_, &is_made)| is_made)
            .peekable();
        let is_left = elsewhere.peek().is_some() && elsewhere.all(|is_made| !is_made);
        let is_recast = site == Site::CodeBlock || self.0.contains_key(&(rule, Site::CodeBlock));
        self.0.get(&(rule, site)).copied().or((is_left && is_recast).then_some(false))
    }
}

impl<'a> Renamer<'a> {
    /// Creates a renamer with those of `rules` that apply to the files of `pair`.
    pub fn new(pair: &FilePair, rules: &'a [Rename], usage: &'a RenameUsage) -> Self {
        Self { renames: pair.renames(rules).with_links(pair.links(&usage.links)), usage }
    }

    /// Finds which renames the port applied to the upstream text `old[run]`. `own` is the port's version of that text.
    pub fn sentence_usage(
        &self,
        old: &Segments<'_>,
        run: Range<usize>,
        own: &str,
    ) -> SentenceUsage {
        let seen = old.sentences(run).flat_map(|sentence| {
            let seen = seen_in(sentence, own, &self.renames);
            seen.map(move |(it, is_made)| ((it.rule, sentence.site(&it.range)), is_made))
        });
        SentenceUsage(seen.collect())
    }

    /// Returns the source of `segments[run]`, with the renames applied.
    pub fn renamed_source(
        &self,
        segments: &Segments<'_>,
        run: Range<usize>,
        sentence_usage: &SentenceUsage,
    ) -> String {
        let segment = |at| {
            let gap = if at > run.start { segments.between(at) } else { "" };
            gap.to_owned() + &self.renamed_segment(segments, at, sentence_usage, |_| true)
        };
        run.clone().map(segment).collect()
    }

    /// Returns the source of `segments[at]`, with the renames applied. The `wanted` filter picks the occurrences to
    /// rename.
    pub fn renamed_segment(
        &self,
        segments: &Segments<'_>,
        at: usize,
        sentence_usage: &SentenceUsage,
        wanted: impl Fn(&Instance<'_>) -> bool,
    ) -> String {
        let typed = segments.source_text(at..at + 1);
        let sentence = segments.sentence(at);
        let text = segments.text_or_markup(at);
        let mut edits = match sentence {
            Some(sentence) => self.renames.edits_in(sentence),
            None => self.renames.edits(text),
        };
        edits.retain(|instance @ Instance { range, rule, .. }| {
            let site = match sentence {
                Some(sentence) => sentence.site(range),
                // In a markup line, only the URL of a link definition may be renamed.
                None if text[..range.start].contains("]:") => Site::of_destination(text, range),
                None => return false,
            };
            // A rule may match inside a link's `#anchor`. Links to headings are updated separately, without rules. So
            // if a rule matches, the anchor names an explicit id, as in `<a id="setup">`. Treat the anchor like code,
            // unless the rule's `sites` setting lists the kinds of text in which the rule applies.
            let is_anchor = site == Site::Path
                && text[..range.start].rsplit(['(', ' ']).next().is_some_and(|it| it.contains('#'));
            let names_sites = rule.is_none_or(|it| !self.renames.rule(it).sites.is_empty());
            let site = if is_anchor && !names_sites { Site::CodeBlock } else { site };
            let language = sentence.map_or("", Sentence::language);
            let allow = || {
                rule.is_none_or(|it| self.usage.allow((it, self.renames.rule(it)), site, language))
            };
            sentence_usage.of(*rule, site).unwrap_or_else(allow) && wanted(instance)
        });
        let edited = Vec::from_iter(edits.iter().map(|it| it.range.clone()));
        edits.retain(|it| !names_another_site(text, &it.range, &edited));
        if edits.is_empty() { typed.to_owned() } else { in_source(typed, text, &edits) }
    }

    /// Whether upstream's edit swaps a renamed term for a term that no rule covers.
    ///
    /// For example, the port renames `oven-one` to `stove`, and upstream now says `oven-two`. The user must decide.
    pub fn loses_a_rename(&self, [old, new]: [&str; 2], sentence_usage: &SentenceUsage) -> bool {
        let made: HashSet<_> = sentence_usage
            .0
            .iter()
            .filter(|&(_, &is_made)| is_made)
            .map(|(&(rule, _), _)| rule)
            .collect();
        let mut kept = self.renames.edits(new);
        kept.retain(|it| {
            made.contains(&it.rule) || it.rule.is_none_or(|it| !self.usage.superseded.contains(&it))
        });
        let mut lost = self.renames.edits(old);
        lost.retain(|it| it.rule.is_some());
        lost.retain(|it| made.contains(&it.rule) && kept.iter().all(|kept| kept.rule != it.rule));
        let overlaps =
            |all: &[Instance<'_>], at: Range<usize>| all.iter().any(|it| overlap(&it.range, &at));
        let old = Tokens::of(old);
        let new = Tokens::of(new);
        !lost.is_empty()
            && old.edits(&new).into_iter().any(|(from, to)| {
                !to.is_empty()
                    && overlaps(&lost, old.around(from))
                    && !overlaps(&kept, new.around(to))
            })
    }
}

/// Whether `term` is part of an external project's name in a link, like `kit` in
/// `[kit-rb](https://example.org/kit-rb)`.
///
/// The URL must contain the same name (`kit-rb`), and no rename (`edited`) may touch the URL.
fn names_another_site(text: &str, term: &Range<usize>, edited: &[Range<usize>]) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '-';
    let start = text[..term.start].trim_end_matches(is_in_name).len();
    let end = text.len() - text[term.end..].trim_start_matches(is_in_name).len();
    if end - start == term.len() {
        return false;
    }
    destinations(text).find(|it| it.start >= end).is_some_and(|url| {
        let has_name = text[url.clone()].to_lowercase().contains(&text[start..end].to_lowercase());
        let is_its_link = !text[end..url.start].contains('[');
        has_name
            && is_its_link
            && Site::is_address(text, &url)
            && !edited.iter().any(|it| overlap(it, &url))
    })
}

/// Applies renames to a sentence's Markdown source (`typed`), and keeps its markup and wrapping.
///
/// The offsets in `edits` refer to the sentence's plain text (`text`).
fn in_source(typed: &str, text: &str, edits: &[Instance<'_>]) -> String {
    let in_text = Tokens::of(text);
    let in_typed = Tokens::of(typed);
    let common = in_text.common(&in_typed);
    let mut made = Vec::<(Range<usize>, String)>::new();
    for Instance { range, to, .. } in edits {
        let from = Tokens::of(&text[range.clone()]);
        let first = in_text.ranges.partition_point(|token| token.start < range.start);
        let in_source = |nth: usize| {
            let at = common.binary_search_by_key(&(first + nth), |&(token, _)| token).ok()?;
            let (_, typed_token) = common[at];
            Some(in_typed.ranges[typed_token].clone())
        };
        let places = Vec::from_iter((0..from.ranges.len()).map(in_source));
        // Rename the term only if most of its tokens are in the sentence's source. They may be elsewhere: the URL of a
        // link `[text][label]` is in the label's definition.
        if 2 * places.iter().flatten().count() > places.len() {
            made.extend(token_edits(&from, &Tokens::of(to), &places, typed).into_iter().flatten());
        }
    }
    made.dedup_by(|next, taken| next.0.start < taken.0.end);
    spliced(typed, made)
}

/// Returns the edits that replace one term (`from`) with another (`to`) in the Markdown source (`typed`).
///
/// `places` says where each token of the old term is in the source. Returns `None` if a needed token has no place.
fn token_edits(
    from: &Tokens<'_>,
    to: &Tokens<'_>,
    places: &[Option<Range<usize>>],
    typed: &str,
) -> Option<Vec<(Range<usize>, String)>> {
    let place = |nth: usize| places.get(nth).cloned().flatten();
    let mut edits = Vec::new();
    for (gone, put) in from.edits(to) {
        let words = to.text(to.around(put.clone()));
        let is_spaced_alike =
            from.text(from.around(gone.clone())).split(' ').count() == words.split(' ').count();
        // Replace word by word, so that markup between two words stays between them.
        if gone.len() == put.len() && is_spaced_alike {
            for (old, new) in gone.zip(put) {
                edits.push((place(old)?, to.text(to.ranges[new].clone()).to_owned()));
            }
            continue;
        }
        let before = gone.start.checked_sub(1).and_then(place).map(|it| it.end);
        let (there, words) = match gone.clone().next_back() {
            Some(last) if put.is_empty() => {
                (before.or(place(gone.start).map(|it| it.start))?..place(last)?.end, "")
            }
            Some(last) => (place(gone.start)?.start..place(last)?.end, words.trim()),
            // Attach an inserted prefix to the next word, inside that word's markup.
            None if gone.start < places.len() && (before.is_none() || !words.ends_with(' ')) => {
                let start = place(gone.start)?.start;
                (start..start, words.trim_start())
            }
            None => (before?..before?, words.trim_end()),
        };
        let old = from.text(from.around(0..places.len()));
        let markup = typed[there.clone()].chars().filter(|&c| "*`".contains(c) && !old.contains(c));
        edits.push((there, words.chars().chain(markup).collect()));
    }
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::config::Config;
    use crate::text::Document;

    #[test]
    fn markup_and_wrapping_are_not_in_the_way_and_stay() {
        let config = Config::parse(
            "rename = [
                { pattern = '(^| )/(stir)', to = '${1}/skill:$2', reason = 'a' },
                { from = \"old pot\", to = \"new pot\", reason = 'b' },
                { pattern = '(the) (pan)', to = '$1 my-$2', reason = 'e' },
                { from = 'a_b', to = 'a_c', reason = 'c' },
                { from = 'big lid', to = 'cover', reason = 'd' },
            ]",
        )
        .unwrap();
        let renames = Renames::for_paths(&config.rename, &["a.md"]);
        let renamer = Renamer { renames, usage: &RenameUsage::default() };
        let source =
            "Run `/stir` in the **old**\n  pot, _a\\_b_, with the **big** lid and the `pan`.";
        let document = Document::parse(source).unwrap();
        assert_eq!(
            renamer.renamed_source(
                &Segments::new(&document, source),
                0..1,
                &SentenceUsage::default()
            ),
            "Run `/skill:stir` in the **new**\n  pot, _a\\_c_, with the **cover** and the `my-pan`."
        );
    }
}
