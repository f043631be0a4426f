//! Learns in which kinds of text, such as prose, code or links, the port applies each rename rule, and in which it
//! keeps upstream's term.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::align::{Alignment, ChangedAnchors, Instance, Links, Renames};
use crate::audit::{Audit, Detail, Snapshot};
use crate::formats::config::{Rename, Term, TermFilter};
use crate::model::Result;
use crate::text::{Sentence, Site};

/// Statistics on where the port applies each rename rule, and how it spells links.
#[derive(Clone, Default)]
pub struct RenameUsage {
    by_site: HashMap<(usize, Site), Tally>,
    /// How often the port did and did not apply each rule in code blocks, by the rule's index and the block's language.
    by_language: HashMap<(usize, String), Tally>,
    is_unfinished: bool,
    /// The indices of the rename rules whose term the new upstream has replaced with another term somewhere. Where the
    /// old term still appears, it may mean something else.
    pub superseded: HashSet<usize>,
    pub links: Arc<Links>,
    /// For each of `Audit::pairs`, whether upstream's file has a term to rename, or a link whose destination must be
    /// written differently in the port.
    pub has_terms: Vec<bool>,
    /// Whether any link of upstream leads to an anchor.
    pub has_anchor_links: bool,
}

/// How often the port kept upstream's term of one rename rule (`left`), and how often it applied the rule (`made`).
#[derive(Clone, Copy, Default)]
struct Tally {
    left: usize,
    made: usize,
}

impl Tally {
    fn count(&mut self, is_made: bool) {
        *if is_made { &mut self.made } else { &mut self.left } += 1;
    }
}

/// One occurrence of a rename rule's term in upstream, and whether the port applied the rule there (`is_made`).
struct Use {
    rule: usize,
    site: Site,
    language: String,
    is_made: bool,
}

/// The renames, links and anchors observed in one pair of files while it is loaded.
#[derive(Default)]
struct Observed {
    /// The occurrences of terms that the port did or did not rename. `None` if upstream's file has no term of any
    /// rename rule.
    uses: Option<Vec<Use>>,
    /// The destinations of upstream's links, concatenated in the form `](destination)`.
    links: String,
    anchors: ChangedAnchors,
}

impl RenameUsage {
    /// Audits `snapshot`, and counts where the port makes each rename.
    pub fn audit(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Places, false)
    }

    /// Like `audit`, but for a port that has not finished its renames.
    ///
    /// An unrenamed term may then just be work that is still to do. So a file counts for a rule only if the port has
    /// applied the rule there at least once.
    pub fn audit_unfinished(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Findings, true)
    }

    fn learn(snapshot: &Snapshot, detail: Detail, is_unfinished: bool) -> Result<(Audit, Self)> {
        let rules = &snapshot.config.rename;
        let term_filter = TermFilter::new(rules.iter().flat_map(Rename::terms));
        let uses_in = |alignment: &Alignment<'_>| {
            let (upstream, _) = alignment.documents();
            let renames = alignment.files.renames(rules);
            if renames.is_empty() || !term_filter.may_hold_any(upstream) {
                return None;
            }
            let renames = renames.found_in(upstream)?;
            let mut uses = uses(alignment, &renames);
            let made: HashSet<_> = uses.iter().filter(|it| it.is_made).map(|it| it.rule).collect();
            uses.retain(|it| !is_unfinished || made.contains(&it.rule));
            Some(uses)
        };
        let (audit, mut seen) = Audit::remembering(snapshot, detail, |alignment| {
            let mut seen = Observed { uses: uses_in(alignment), ..Observed::default() };
            if is_unfinished {
                let (upstream, _) = alignment.documents();
                let links = upstream.links();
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
        let has_anchor_links = seen.iter().any(|it| it.links.contains('#'));
        let mut usage =
            Self { is_unfinished, has_terms, has_anchor_links, links, ..Self::default() };
        for it in seen.into_iter().filter_map(|it| it.uses).flatten() {
            usage.by_site.entry((it.rule, it.site)).or_default().count(it.is_made);
            if it.site == Site::CodeBlock {
                usage.by_language.entry((it.rule, it.language)).or_default().count(it.is_made);
            }
        }
        Ok((audit, usage))
    }

    /// Whether the port has applied the rule at `index` anywhere.
    pub fn has_made(&self, index: usize) -> bool {
        self.by_site.iter().any(|(&(rule, _), it)| rule == index && it.made > 0)
    }

    /// Returns a copy of these statistics that resolves link destinations with `links`.
    pub fn with_links(&self, links: Links) -> Self {
        Self { links: links.into(), ..self.clone() }
    }

    /// Whether to apply a rule in one kind of text (`site`), such as prose or a URL. This depends on the rule's `sites`
    /// setting and on the port's habits.
    ///
    /// `index` is the rule's index in the config. `language` is the code block's language, if any.
    pub(super) fn allow(
        &self,
        (index, rule): (usize, &Rename),
        site: Site,
        language: &str,
    ) -> bool {
        let is_address = || matches!(&rule.from, Term::Literal(text) if text.contains('/') || has_inner_dot(text));
        let is_usual = !matches!(site, Site::CodeBlock | Site::Address) || is_address();
        let in_site = self.by_site.get(&(index, site));
        // Code is judged per language: a rename that is right in a shell may be wrong in a config file.
        let is_made_in_code = site == Site::CodeBlock && in_site.is_some_and(|it| it.made > 0);
        let in_language =
            is_made_in_code.then(|| self.by_language.get(&(index, language.to_owned())));
        match (in_language.flatten(), in_site) {
            _ if !rule.sites.is_empty() && !rule.applies_at(site) => false,
            // A rule for the start of a line, such as a prompt, applies only in languages where the port has used it.
            (None, _) if is_made_in_code && rule.is_anchored() => false,
            (None, _) if !rule.sites.is_empty() => true,
            (Some(it), _) | (None, Some(it)) => {
                let is_wanted = is_usual || !rule.sites.is_empty();
                it.made >= it.left || self.is_unfinished && is_wanted && it.made > 0
            }
            (None, None) => is_usual,
        }
    }
}

/// Whether `text` has a dot before a letter, like `.cursor` or `example.org`, and no space.
fn has_inner_dot(text: &str) -> bool {
    !text.contains(' ') && text.split('.').skip(1).any(|rest| rest.starts_with(char::is_alphabetic))
}

fn uses(alignment: &Alignment<'_>, renames: &Renames<'_>) -> Vec<Use> {
    let (upstream, port) = alignment.documents();
    let mut uses = Vec::new();
    for pair in alignment.pairs_here() {
        let own = port.joined(pair.port.range());
        for sentence in upstream.run(pair.upstream.range()) {
            let seen = seen_in(sentence, &own, renames);
            uses.extend(seen.filter_map(|(it, is_made)| {
                let site = sentence.site(&it.range);
                let language = sentence.language().to_owned();
                Some(Use { rule: it.rule?, site, language, is_made })
            }));
        }
    }
    uses
}

/// Finds the terms to rename in an upstream sentence. For each term, says whether the port's version of the sentence
/// (`own`) renamed it. Unclear cases are left out.
pub(super) fn seen_in<'a>(
    sentence: Sentence<'a>,
    own: &'a str,
    renames: &Renames<'a>,
) -> impl Iterator<Item = (Instance<'a>, bool)> {
    let text = sentence.text();
    renames.edits_in(sentence).into_iter().filter_map(move |instance| {
        // Match the term with its adjacent characters, to tell `kit` in a path from `kit` in prose.
        let is_edge = |c: char| c.is_whitespace() || "[](),;\"".contains(c);
        let before = text[..instance.range.start].rsplit(is_edge).next()?;
        let after = text[instance.range.end..].split(is_edge).next()?;
        let count = |term: &str, text: &str| {
            let term = Term::Literal([before, term, after.trim_end_matches(['.', ':'])].concat());
            let is_alone =
                |at: &Range<usize>| !before.is_empty() || !text[..at.start].ends_with('/');
            term.find(text).filter(is_alone).count()
        };
        // The new term in the port's sentence normally proves a rename. But if the old term is there too, the new term
        // must occur more often than in upstream's sentence.
        let is_kept = count(&text[instance.range.clone()], own) > 0;
        let is_made =
            count(&instance.to, own) > if is_kept { count(&instance.to, text) } else { 0 };
        // If the port's sentence has both the old and the new term, it is unclear whether the rule was applied. The
        // exception is a new term that contains the old one, as `kit-plus` contains `kit`.
        let is_clear =
            is_made != is_kept || is_made && instance.to.contains(&text[instance.range.clone()]);
        is_clear.then_some((instance, is_made))
    })
}
