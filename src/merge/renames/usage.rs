//! Learns in which kinds of text, such as prose, code or links, the port applies each rename rule, and in which it
//! keeps upstream's term.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::align::{Alignment, ChangedAnchors, FilePair, Instance, Links, Renames};
use crate::audit::{Audit, Detail, Snapshot};
use crate::formats::config::{Rename, Term, TermFilter};
use crate::model::Result;
use crate::text::{Sentence, Site};

/// Statistics on where the port applies each rename rule, and how it spells links.
#[derive(Clone, Default)]
pub struct RenameUsage {
    by_site: HashMap<(usize, Site), Frequency>,
    /// How regularly the port renames in code blocks, by the rule's index and the block's language.
    by_language: HashMap<(usize, String), Frequency>,
    is_unfinished: bool,
    /// The indices of the superseded rename rules: in at least one place, the new upstream has replaced the rule's term
    /// with another. Where the old term still appears, it may mean something else.
    pub superseded: HashSet<usize>,
    pub links: Arc<Links>,
    /// The renames and links observed in each pair of files, in the order of `Audit::pairs`.
    observed: Vec<Arc<Observed>>,
}

/// How often the port kept upstream's term of one rename rule (`left`), and how often it applied the rule (`made`).
#[derive(Clone, Copy, Default)]
struct Tally {
    left: usize,
    made: usize,
}

/// How regularly the port applies one rename rule in one kind of text.
#[derive(Clone, Copy, PartialEq)]
enum Frequency {
    Never,
    Sometimes,
    Mostly,
}

impl Tally {
    fn count(&mut self, is_made: bool) {
        *if is_made { &mut self.made } else { &mut self.left } += 1;
    }

    fn frequency(self) -> Frequency {
        if self.made >= self.left {
            Frequency::Mostly
        } else if self.made > 0 {
            Frequency::Sometimes
        } else {
            Frequency::Never
        }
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
    /// Found now because `fix` follows every link, and would otherwise split each linked file a second time.
    anchors: ChangedAnchors,
}

impl Observed {
    fn of(
        alignment: &Alignment<'_>,
        rules: &[Rename],
        terms: &TermFilter,
        is_unfinished: bool,
    ) -> Self {
        let (upstream, _) = alignment.documents();
        let renames = alignment.files.renames(rules);
        let may_have_terms = !renames.is_empty() && terms.may_hold_any(upstream);
        let renames = may_have_terms.then(|| renames.found_in(upstream)).flatten();
        let mut uses = renames.map(|renames| uses(alignment, &renames));
        if !is_unfinished {
            return Self { uses, ..Self::default() };
        }
        if let Some(uses) = &mut uses {
            let made: HashSet<_> = uses.iter().filter(|it| it.is_made).map(|it| it.rule).collect();
            uses.retain(|it| made.contains(&it.rule));
        }
        let links = upstream.links().iter().flat_map(|it| ["](", it.destination, ")"]).collect();
        Self { uses, links, anchors: alignment.changed_anchors() }
    }
}

/// Returns the function that observes each pair of files during an audit of `snapshot`.
fn observer(
    snapshot: &Snapshot,
    is_unfinished: bool,
) -> impl Fn(&Alignment<'_>) -> Arc<Observed> + Sync {
    let rules = &snapshot.config.rename;
    let terms = TermFilter::new(rules.iter().flat_map(Rename::terms));
    move |alignment| Observed::of(alignment, rules, &terms, is_unfinished).into()
}

impl RenameUsage {
    /// Audits `snapshot`, and counts where the port makes each rename.
    pub fn audit(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Places, false)
    }

    /// Like `audit`, but for a port that has not finished its renames.
    ///
    /// An unrenamed term may then be work that is still to do, and not a choice. So a rule's statistics include a file
    /// only if the port has applied the rule at least once in that file.
    pub fn audit_unfinished(snapshot: &Snapshot) -> Result<(Audit, Self)> {
        Self::learn(snapshot, Detail::Findings, true)
    }

    fn learn(snapshot: &Snapshot, detail: Detail, is_unfinished: bool) -> Result<(Audit, Self)> {
        let (audit, observed) =
            Audit::remembering(snapshot, detail, observer(snapshot, is_unfinished))?;
        let usage = Self::of(&audit, observed, is_unfinished);
        Ok((audit, usage))
    }

    /// Updates these statistics and their `audit` for `next`, a snapshot with the same rules and a few edited files.
    pub(super) fn after(&self, audit: &Audit, next: &Snapshot) -> Result<(Audit, Self)> {
        let observe = observer(next, self.is_unfinished);
        let (audit, observed) = audit.after_observing(next, &self.observed, observe)?;
        let usage = Self::of(&audit, observed, self.is_unfinished);
        Ok((audit, usage))
    }

    fn of(audit: &Audit, observed: Vec<Arc<Observed>>, is_unfinished: bool) -> Self {
        let links = audit.links.clone();
        for (pair, seen) in audit.pairs.iter().zip(&observed).filter(|_| is_unfinished) {
            if let Some(upstream) = &pair.upstream {
                links.note_anchors(&upstream.path, seen.anchors.clone());
            }
        }
        let mut by_site = HashMap::<_, Tally>::default();
        let mut by_language = HashMap::<_, Tally>::default();
        for it in observed.iter().filter_map(|it| it.uses.as_ref()).flatten() {
            by_site.entry((it.rule, it.site)).or_default().count(it.is_made);
            if it.site == Site::CodeBlock {
                by_language.entry((it.rule, it.language.clone())).or_default().count(it.is_made);
            }
        }
        Self {
            by_site: by_site.into_iter().map(|(key, it)| (key, it.frequency())).collect(),
            by_language: by_language.into_iter().map(|(key, it)| (key, it.frequency())).collect(),
            is_unfinished,
            superseded: HashSet::default(),
            links,
            observed,
        }
    }

    /// Whether the port has applied the rule at `index` anywhere.
    pub fn has_made(&self, index: usize) -> bool {
        self.by_site.iter().any(|(&(rule, _), &it)| rule == index && it != Frequency::Never)
    }

    /// Whether upstream's file in `pair` has a term to rename, or a link that the port must write differently. `nth` is
    /// the pair's index in `Audit::pairs`.
    pub(super) fn has_terms(&self, nth: usize, pair: &FilePair) -> bool {
        let seen = &self.observed[nth];
        seen.uses.is_some() || pair.links(&self.links).is_some_and(|it| it.changes_any(&seen.links))
    }

    /// Whether the files of `pair` are unchanged since the `earlier` statistics were gathered, and still need the same
    /// renames. `nth` is the pair's index in `Audit::pairs`.
    pub(super) fn is_unchanged_since(&self, earlier: &Self, nth: usize, pair: &FilePair) -> bool {
        let seen = &self.observed[nth];
        let respelled = |links| pair.links(links).map(|it| it.respelled(&seen.links));
        earlier.observed.get(nth).is_some_and(|it| Arc::ptr_eq(it, seen))
            && (seen.uses.is_none()
                || self.by_site == earlier.by_site && self.by_language == earlier.by_language)
            && (!seen.links.contains('#') || respelled(&self.links) == respelled(&earlier.links))
    }

    /// Returns a copy of these statistics that resolves link destinations with `links`.
    pub fn with_links(&self, links: Links) -> Self {
        Self { links: links.into(), ..self.clone() }
    }

    /// Whether to apply a rule in one kind of text (`site`), such as prose or a URL. This depends on the rule's `sites`
    /// setting and on how often the port has applied the rule in that kind of text.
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
        let is_made_in_code =
            site == Site::CodeBlock && in_site.is_some_and(|&it| it != Frequency::Never);
        let in_language =
            is_made_in_code.then(|| self.by_language.get(&(index, language.to_owned())));
        match (in_language.flatten(), in_site) {
            _ if !rule.sites.is_empty() && !rule.applies_at(site) => false,
            // Some rules match only at the start of a line, such as a rule for a shell prompt. If the port uses such a
            // rule in code blocks, do not extend it to a language in which the port has not used it.
            (None, _) if is_made_in_code && rule.is_anchored() => false,
            (None, _) if !rule.sites.is_empty() => true,
            (Some(it), _) | (None, Some(it)) => match it {
                Frequency::Never => false,
                Frequency::Sometimes => self.is_unfinished && (is_usual || !rule.sites.is_empty()),
                Frequency::Mostly => true,
            },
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
