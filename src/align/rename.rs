//! Finds where the configured renames apply in a text, and checks whether they explain a difference.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::links::{Anchors, FileLinks};
use crate::formats::config::{BytePairs, Rename, Term};
use crate::model::spliced;
use crate::text::operative::Operative;
use crate::text::{Document, Sentence};

/// Each rename that matches a text may or may not have been made in the port. To bound its work, [`Renames::explain`]
/// tracks at most this many combinations of those choices at once.
const MAX_PARTIAL_MATCHES: usize = 64;

/// The replacements that a port may make in one file without a finding: the rename rules, and new addresses for links
/// to files or headings that the port has moved.
#[derive(Debug, Clone, Default)]
pub struct Renames<'a> {
    /// The `[[rename]]` rules that apply, each with its index in the config.
    rules: Vec<(usize, &'a Rename)>,
    links: Option<FileLinks<'a>>,
}

/// One possible replacement in a text: the bytes that a rename rule or a changed link covers, and their new text.
#[derive(Clone)]
pub struct Instance<'a> {
    pub range: Range<usize>,
    pub to: Cow<'a, str>,
    /// The index of the rename rule in the config. `None` if this updates a link to a file or heading that has moved.
    pub rule: Option<usize>,
}

impl Instance<'_> {
    fn of_link((range, to): (Range<usize>, String)) -> Self {
        Self { range, to: to.into(), rule: None }
    }

    /// Returns a key that sorts replacements leftmost first, then longest first, then link updates before rename rules.
    fn order(&self) -> impl Ord + use<> {
        (self.range.start, Reverse(self.range.end), self.rule)
    }
}

impl<'a> Renames<'a> {
    pub(crate) fn for_paths(all: &'a [Rename], paths: &[&str]) -> Self {
        let applies = |(_, rule): &(usize, &Rename)| {
            rule.is_for_text() && paths.iter().any(|path| rule.applies_to(path))
        };
        Self { rules: all.iter().enumerate().filter(applies).collect(), links: None }
    }

    /// Takes every rule in `all` that applies to text, even if the rule is limited to certain files.
    pub fn of_all(all: &'a [Rename]) -> Self {
        Self { rules: all.iter().enumerate().collect(), links: None }.only(|_, it| it.is_for_text())
    }

    /// Keeps the rules for which `wanted(index, rule)` is true, and turns off the rewriting of links to moved files.
    pub fn only(mut self, wanted: impl Fn(usize, &Rename) -> bool) -> Self {
        self.rules.retain(|&(index, rule)| wanted(index, rule));
        self.with_links(None)
    }

    pub fn with_links(self, links: Option<FileLinks<'a>>) -> Self {
        Self { links, ..self }
    }

    /// Keeps the rules whose old term occurs in `document`.
    /// Returns `None` if no rule is left and no link in `document` needs another address in the port.
    pub fn found_in(mut self, document: &Document) -> Option<Self> {
        self.rules.retain(|(_, rule)| rule.is_in(document));
        let respells = |it: &FileLinks<'_>| it.changes_any(document.all_text());
        (!self.is_empty() || self.links.as_ref().is_some_and(respells)).then_some(self)
    }

    /// Returns each rename rule, with its index in the config.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rename)> {
        self.rules.iter().copied()
    }

    /// Returns the rename rule with this index in the config. It must be one of [`rules`](Self::rules).
    pub fn rule(&self, index: usize) -> &'a Rename {
        self.rules[self.rules.partition_point(|rule| rule.0 < index)].1
    }

    /// Whether these rules may form a chain in `document`: one rule matches a term that another rule writes, as with
    /// `large` to `medium` and `medium` to `small`.
    pub fn may_chain_in(&self, document: &Document) -> bool {
        self.rules().any(|(_, rule)| rule.may_follow_another_in(document.all_text()))
    }

    /// Finds every match of the rename rules in `text`.
    /// Skips a match whose replacement would add, drop or change a negation or a word such as "must".
    fn instances(&self, text: &str) -> Vec<Instance<'a>> {
        /// Up to this many rules, it is faster to search for each than to rule some out first with [`BytePairs`].
        const MAX_UNFILTERED: usize = 6;
        let is_many =
            self.rules.len() > MAX_UNFILTERED || self.rules.iter().any(|it| it.1.has_forms());
        let pairs = is_many.then(|| BytePairs::of(text));
        let may_apply = |(_, rule): &&(_, &Rename)| {
            pairs.as_ref().is_none_or(|pairs| rule.terms().any(|term| pairs.may_hold(term)))
        };
        let mut instances = Vec::new();
        for &(rule, rename) in self.rules.iter().filter(may_apply) {
            for (range, to) in rename.replacements(text) {
                if Operative::of(&text[range.clone()])
                    .has_same_negations_and_obligations(&Operative::of(&to))
                {
                    instances.push(Instance { range, to, rule: Some(rule) });
                }
            }
        }
        instances
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Returns the replacements that apply the renames and link updates to `text`, ascending and without overlaps.
    pub(crate) fn edits(&self, text: &str) -> Vec<Instance<'a>> {
        self.edits_where(text, |_, _| true)
    }

    /// Returns the rename edits for `text`, in order and without overlaps. An edit is kept only if
    /// `allows(rule, bytes)` is true. `rule` is `None` if the edit updates a link's address.
    fn edits_where(
        &self,
        text: &str,
        allows: impl Fn(Option<&Rename>, &Range<usize>) -> bool,
    ) -> Vec<Instance<'a>> {
        let mut instances = self.instances(text);
        let links = self.links.iter().flat_map(|links| links.respelled(text));
        instances.extend(links.map(Instance::of_link));
        instances.retain(|it| allows(it.rule.map(|rule| self.rule(rule)), &it.range));
        instances.sort_by_key(Instance::order);
        instances.dedup_by(|next, taken| next.range.start < taken.range.end);
        instances.retain(|instance| instance.to != text[instance.range.clone()]);
        instances
    }

    /// Returns the replacements that rename `sentence`, ascending and without overlaps.
    /// A rule with an `in` key in the config applies only to the kinds of text listed there, such as prose or code.
    pub(crate) fn edits_in(&self, sentence: Sentence<'_>) -> Vec<Instance<'a>> {
        self.edits_where(sentence.text(), |rule, range| Self::reaches(rule, sentence, range))
    }

    /// Whether `rule` applies to the kind of text (prose, code, link) at `range` of `sentence`.
    /// A `rule` of `None` stands for an update of a link, which applies only inside a link's destination.
    pub fn reaches(rule: Option<&Rename>, sentence: Sentence<'_>, range: &Range<usize>) -> bool {
        match rule {
            Some(rule) => rule.sites.is_empty() || rule.applies_at(sentence.site(range)),
            None => sentence.is_destination(range),
        }
    }

    /// Returns `text` with every rename made.
    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.edits(text) {
            edits if edits.is_empty() => text.into(),
            edits => spliced(text, edits.into_iter().map(|it| (it.range, it.to))).into(),
        }
    }

    /// Checks whether the text `port` is the text `upstream` with some renames made and some links updated.
    /// If so, returns the config indices of the rename rules used, ascending.
    /// `allows(rule, range)` says whether a byte range of `upstream` may be replaced. A link needs no rule to follow a
    /// file or heading that the port has moved, so `rule` is `None` for such a replacement.
    pub fn explain(
        &self,
        upstream: &str,
        port: &str,
        allows: impl Fn(Option<&Rename>, &Range<usize>) -> bool,
    ) -> Option<Vec<usize>> {
        let mut instances = self.instances(upstream);
        // A rule for a plain word must not change a link to a file that the port has too. Such a link may change only
        // to follow its file, which is handled below. Regex rules and rules with an `in` key still apply.
        if let Some(links) = self.links.as_ref().filter(|_| !instances.is_empty()) {
            let addresses = links.with_counterparts(upstream);
            instances.retain(|it| {
                let is_for_words = |rule| {
                    self.rule(rule).sites.is_empty()
                        && matches!(self.rule(rule).from, Term::Literal(_))
                };
                !it.rule.is_some_and(is_for_words)
                    || !addresses
                        .iter()
                        .any(|at| at.start <= it.range.start && it.range.end <= at.end)
            });
        }
        let rules_used = |anchors| {
            let links = self.links.iter().flat_map(|links| links.followed(upstream, port, anchors));
            let mut all =
                Vec::from_iter(instances.iter().cloned().chain(links.map(Instance::of_link)));
            all.retain(|it| allows(it.rule.map(|rule| self.rule(rule)), &it.range));
            all.sort_by_key(Instance::order);
            rules_between(upstream, port, &all)
        };
        // Checking a link's `#anchor` is slow. So first assume that the port's anchors are right, and check them only
        // if the two texts match under that assumption.
        let mut rules = rules_used(Anchors::Trusted)?;
        if upstream.contains('#') {
            rules = rules_used(Anchors::Checked)?;
        }
        let binds_alike =
            Operative::of(upstream).has_same_negations_and_obligations(&Operative::of(port));
        binds_alike.then_some(rules)
    }
}

/// Checks whether making some of the sorted replacements (`instances`) turns `upstream` into `port`. If so, returns
/// the config indices of their rules, ascending.
fn rules_between(upstream: &str, port: &str, instances: &[Instance<'_>]) -> Option<Vec<usize>> {
    instances.first()?;
    let (upstream, port) = (upstream.as_bytes(), port.as_bytes());
    // Each rename may or may not have been made, so track every way of matching the texts so far. The key
    // is the byte reached in `upstream` and in `port`, and the value is the rules used.
    let mut partial_matches = BTreeMap::from([((0, 0), Vec::new())]);
    while let Some(((i, j), rules)) = partial_matches.pop_first() {
        let next = &instances[instances.partition_point(|instance| instance.range.start < i)..];
        let Some(start) = next.first().map(|instance| instance.range.start) else {
            if upstream[i..] == port[j..] {
                return Some(rules);
            }
            continue;
        };
        let Some(rest) = port[j..].strip_prefix(&upstream[i..start]) else { continue };
        let j = port.len() - rest.len();
        let mut longest = None::<&Instance<'_>>;
        for instance in next.iter().take_while(|instance| instance.range.start == start) {
            // If a rule for `kit-cli` and a rule for `kit` give the same text, only the longer counts as used.
            let adds_nothing = longest.is_some_and(|longer| {
                let more = &upstream[instance.range.end..longer.range.end];
                longer.to.as_bytes().strip_prefix(instance.to.as_bytes()) == Some(more)
            });
            let fits = rest.starts_with(instance.to.as_bytes()) && !adds_nothing;
            if fits && partial_matches.len() < MAX_PARTIAL_MATCHES {
                longest.get_or_insert(instance);
                let mut rules = rules.clone();
                if let Some(rule) = instance.rule
                    && let Err(at) = rules.binary_search(&rule)
                {
                    rules.insert(at, rule);
                }
                partial_matches.entry((instance.range.end, j + instance.to.len())).or_insert(rules);
            }
        }
        if rest.first() == upstream.get(start) {
            partial_matches.entry((start + 1, j + 1)).or_insert(rules);
        }
    }
    None
}
