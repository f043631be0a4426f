//! Makes the port's renames in upstream's new text, where the port is seen to make them.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::align::{Alignment, ChangedAnchors, FilePair, Instance, Links, Renames};
use crate::audit::{Audit, Detail, Snapshot};
use crate::formats::config::{Rename, Sieve, Term};
use crate::merge::markdown::pieces::Pieces;
use crate::merge::markdown::words::Tokens;
use crate::model::{Result, overlap};
use crate::text::{Sentence, Site};

/// The port's way with renames and links.
#[derive(Clone, Default)]
pub struct Habits {
    /// For each rule and site, how often the port has left the old term, and how often made the rename.
    counts: HashMap<Use, [usize; 2]>,
    is_unfinished: bool,
    pub links: Arc<Links>,
    /// For each pair of the audit that they come with, whether its upstream file has a term of any
    /// rule, or a link that the port must spell in another way.
    pub has_terms: Vec<bool>,
}

/// A rule, or none for a link, and a site in which it is used.
type Use = (Option<usize>, Site);

/// What is learned from one pair of files while that is loaded.
#[derive(Default)]
struct Observed {
    /// Whether the port has made each use. `None` if upstream's file has no term of any rule.
    uses: Option<Vec<(Use, bool)>>,
    /// The destinations of upstream's links, each after a `](`.
    links: String,
    anchors: ChangedAnchors,
}

impl Habits {
    /// Audits `snapshot`, and counts where the port makes each rename.
    pub fn audit(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Places, false)
    }

    /// For a port whose renames are still to be made. There, an old term shows a habit only in a file
    /// that has had the rename, and only if the port never makes it in such a site.
    pub fn audit_unfinished(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Findings, true)
    }

    fn learn(snapshot: &Snapshot, detail: Detail, is_unfinished: bool) -> Result<(Audit, Self)> {
        let rules = &snapshot.config.rename;
        let sieve = Sieve::new(rules.iter().flat_map(Rename::terms));
        let uses_in = |alignment: &Alignment<'_>| {
            let (upstream, renames) = (alignment.documents().0, alignment.files.renames(rules));
            if renames.is_empty() || !sieve.may_hold_any(upstream) {
                return None;
            }
            let renames = renames.found_in(upstream)?;
            let mut uses = uses(alignment, &renames);
            let made: HashSet<_> = uses.iter().filter(|it| it.1).map(|it| it.0.0).collect();
            uses.retain(|((rule, _), _)| !is_unfinished || made.contains(rule));
            Some(uses)
        };
        let (audit, mut seen) = Audit::remembering(snapshot, detail, |alignment| {
            let mut seen = Observed { uses: uses_in(alignment), ..Observed::default() };
            if is_unfinished {
                let links = alignment.documents().0.links();
                seen.links = links.iter().flat_map(|it| ["](", it.destination, ")"]).collect();
                seen.anchors = alignment.changed_anchors();
            }
            seen
        })?;
        let links = audit.links.clone();
        for (pair, seen) in audit.pairs.iter().zip(&mut seen).filter(|_| is_unfinished) {
            if let Some(upstream) = &pair.upstream {
                links.note_anchors(&upstream.path, std::mem::take(&mut seen.anchors));
            }
        }
        let has_terms = audit.pairs.par_iter().zip(&seen).map(|(pair, seen)| {
            seen.uses.is_some() || pair.links(&links).is_some_and(|it| it.changes_any(&seen.links))
        });
        let has_terms = has_terms.collect();
        let mut habits = Self { is_unfinished, has_terms, links, ..Self::default() };
        for (key, is_made) in seen.into_iter().filter_map(|it| it.uses).flatten() {
            habits.counts.entry(key).or_default()[usize::from(is_made)] += 1;
        }
        Ok((audit, habits))
    }

    /// These habits, with other targets for links.
    pub fn with_links(&self, links: Links) -> Self {
        Self { links: links.into(), ..self.clone() }
    }

    /// Makes those of `rules` that apply to `pair`.
    pub fn renamer<'a>(&'a self, pair: &FilePair, rules: &'a [Rename]) -> Renamer<'a> {
        Renamer { renames: pair.renames(rules).with_links(pair.links(&self.links)), habits: self }
    }

    fn allow(&self, (index, rule): (usize, &Rename), site: Site) -> bool {
        let is_address = || matches!(&rule.from, Term::Literal(text) if text.contains('/') || has_inner_dot(text));
        let is_usual = !matches!(site, Site::CodeBlock | Site::Address) || is_address();
        match self.counts.get(&(Some(index), site)) {
            _ if !rule.sites.is_empty() => rule.applies_at(site),
            Some(&[left, made]) => made >= left || self.is_unfinished && is_usual && made > 0,
            None => is_usual,
        }
    }
}

/// As in `.cursor` or `example.org`, and not at the end of a phrase.
fn has_inner_dot(text: &str) -> bool {
    !text.contains(' ') && text.split('.').skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
}

fn uses(alignment: &Alignment<'_>, renames: &Renames<'_>) -> Vec<(Use, bool)> {
    let ((upstream, port), mut uses) = (alignment.documents(), Vec::new());
    for pair in alignment.pairs_here() {
        let own = port.joined(pair.port.range());
        for sentence in upstream.run(pair.upstream.range()) {
            let seen = seen_in(sentence, &own, renames);
            uses.extend(seen.map(|(it, is_made)| ((it.rule, sentence.site(&it.range)), is_made)));
        }
    }
    uses
}

/// Each instance in `sentence` that the port's `own` text shows to be made, or to be left.
fn seen_in<'a>(
    sentence: Sentence<'a>,
    own: &'a str,
    renames: &Renames<'a>,
) -> impl Iterator<Item = (Instance<'a>, bool)> {
    let text = sentence.text();
    renames.edits(text).into_iter().filter_map(move |instance| {
        // The signs that stick to it tell `kit` in a path from `kit` in prose.
        let is_edge = |c: char| c.is_whitespace() || "[](),;\"".contains(c);
        let before = text[..instance.range.start].rsplit(is_edge).next()?;
        let after = text[instance.range.end..].split(is_edge).next()?;
        let count = |term: &str, text: &str| {
            let term = Term::Literal([before, term, after.trim_end_matches(['.', ':'])].concat());
            let is_alone =
                |at: &Range<usize>| !before.is_empty() || !text[..at.start].ends_with('/');
            term.find(text).filter(is_alone).count()
        };
        // Upstream's sentence may have the new term as well.
        let is_kept = count(&text[instance.range.clone()], own) > 0;
        let is_made =
            count(&instance.to, own) > if is_kept { count(&instance.to, text) } else { 0 };
        (is_made || is_kept).then_some((instance, is_made))
    })
}

/// The renames of one file, and the port's way with them.
pub struct Renamer<'a> {
    pub renames: Renames<'a>,
    pub habits: &'a Habits,
}

/// What the port did in one sentence, which counts there for more than its habits.
#[derive(Default)]
pub struct Precedent(HashMap<Use, bool>);

impl Precedent {
    /// A word that the port has left stays so when upstream makes its sentence code, or prose.
    fn of(&self, rule: Option<usize>, site: Site) -> Option<bool> {
        let mut elsewhere = self.0.iter().filter(|it| it.0.0 == rule).map(|it| *it.1).peekable();
        let is_left = elsewhere.peek().is_some() && elsewhere.all(|is_made| !is_made);
        let is_recast = site == Site::CodeBlock || self.0.contains_key(&(rule, Site::CodeBlock));
        self.0.get(&(rule, site)).copied().or((is_left && is_recast).then_some(false))
    }
}

impl Renamer<'_> {
    pub fn precedent(&self, old: &Pieces<'_>, run: Range<usize>, own: &str) -> Precedent {
        let seen = old.sentences(run).flat_map(|sentence| {
            let seen = seen_in(sentence, own, &self.renames);
            seen.map(move |(it, is_made)| ((it.rule, sentence.site(&it.range)), is_made))
        });
        Precedent(seen.collect())
    }

    /// These pieces as they are typed, with the renames made.
    pub fn typed(&self, pieces: &Pieces<'_>, run: Range<usize>, precedent: &Precedent) -> String {
        let piece = |at| {
            let gap = if at > run.start { pieces.between(at) } else { "" };
            gap.to_owned() + &self.piece(pieces, at, precedent, |_| true)
        };
        run.clone().map(piece).collect()
    }

    /// One piece as it is typed, with the renames made that are `wanted` in its text.
    pub fn piece(
        &self,
        pieces: &Pieces<'_>,
        at: usize,
        precedent: &Precedent,
        wanted: impl Fn(&Instance<'_>) -> bool,
    ) -> String {
        let (typed, sentence, text) =
            (pieces.typed(at..at + 1), pieces.sentence(at), pieces.said(at));
        let mut edits = self.renames.edits(text);
        edits.retain(|instance @ Instance { range, rule, .. }| {
            let site = match sentence {
                Some(sentence) => sentence.site(range),
                // Of the lines with no sentence, only the address of a definition is text.
                None if text[..range.start].contains("]:") => Site::of_destination(text, range),
                None => return false,
            };
            let allow = || match *rule {
                Some(rule) => self.habits.allow((rule, self.renames.rule(rule)), site),
                None => sentence.is_none_or(|it| it.is_destination(range)),
            };
            precedent.of(*rule, site).unwrap_or_else(allow) && wanted(instance)
        });
        if edits.is_empty() { typed.to_owned() } else { in_source(typed, text, &edits) }
    }

    /// Whether `new` has another word in place of one that the port had renamed in `old`.
    /// The port's rule is then no guide: `oven-one` became `stove`, but what does `oven-two` become?
    pub fn loses_a_rename(&self, [old, new]: [&str; 2], precedent: &Precedent) -> bool {
        let made: HashSet<_> = precedent.0.iter().filter(|it| *it.1).map(|it| it.0.0).collect();
        let kept = self.renames.edits(new);
        let mut lost = self.renames.edits(old);
        lost.retain(|it| it.rule.is_some());
        lost.retain(|it| made.contains(&it.rule) && kept.iter().all(|kept| kept.rule != it.rule));
        let overlaps =
            |all: &[Instance<'_>], at: Range<usize>| all.iter().any(|it| overlap(&it.range, &at));
        let (old, new) = (Tokens::of(old), Tokens::of(new));
        !lost.is_empty()
            && old.edits(&new).into_iter().any(|(from, to)| {
                !to.is_empty()
                    && overlaps(&lost, old.around(from))
                    && !overlaps(&kept, new.around(to))
            })
    }
}

/// Makes `edits`, which are of a sentence's `text`, in its source. Markup and wrapping stay.
fn in_source(typed: &str, text: &str, edits: &[Instance<'_>]) -> String {
    let (in_text, in_typed) = (Tokens::of(text), Tokens::of(typed));
    let common = in_text.common(&in_typed);
    let (mut renamed, mut done) = (String::new(), 0);
    for Instance { range, to, .. } in edits {
        let (from, to) = (Tokens::of(&text[range.clone()]), Tokens::of(to));
        let first = in_text.ranges.partition_point(|token| token.start < range.start);
        let found = |nth: usize| {
            let at = common.binary_search_by_key(&(first + nth), |it| it.0).ok()?;
            Some(common[at].1)
        };
        // The address of a link may be in a definition, and not in this source.
        let Some(found) = (0..from.ranges.len()).map(found).collect::<Option<Vec<_>>>() else {
            continue;
        };
        for (gone, put) in from.edits(&to) {
            let token = |nth: usize| &in_typed.ranges[found[nth]];
            let put = to.text(to.around(put));
            let (there, put) = match (gone.clone().next_back(), gone.start.checked_sub(1)) {
                (Some(last), Some(before)) if put.trim().is_empty() => {
                    (token(before).end..token(last).end, "")
                }
                (Some(last), _) => (token(gone.start).start..token(last).end, put.trim()),
                (None, Some(before)) => (token(before).end..token(before).end, put.trim_end()),
                (None, None) => (token(0).start..token(0).start, put),
            };
            let Some(kept) = typed.get(done..there.start) else { continue };
            let markup = typed[there.clone()]
                .chars()
                .filter(|&c| "*`".contains(c) && !from.text(0..range.len()).contains(c));
            renamed.extend([kept, put]);
            renamed.extend(markup);
            done = there.end;
        }
    }
    renamed + &typed[done..]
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
                { from = 'a_b', to = 'a_c', reason = 'c' },
                { from = 'big lid', to = 'cover', reason = 'd' },
            ]",
        )
        .unwrap();
        let renames = Renames::for_paths(&config.rename, &["a.md"]);
        let renamer = Renamer { renames, habits: &Habits::default() };
        let source = "Run `/stir` in the **old**\n  pot, _a\\_b_, with the **big** lid.";
        let document = Document::parse(source).unwrap();
        assert_eq!(
            renamer.typed(&Pieces::new(&document, source), 0..1, &Precedent::default()),
            "Run `/skill:stir` in the **new**\n  pot, _a\\_c_, with the **cover**."
        );
    }
}
