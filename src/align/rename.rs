//! Finds where the configured renames apply in a text, and checks whether they explain a difference.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::links::FileLinks;
use crate::formats::config::{BytePairs, Rename, Term};
use crate::model::spliced;
use crate::text::operative::Operative;
use crate::text::{Document, Sentence};

/// The most partial matches that [`Renames::explain`] tracks at once, which bounds its work.
const MAX_PARTIAL_MATCHES: usize = 64;

/// The differences in spelling that are allowed in one file: the rename rules, and links to moved targets.
#[derive(Debug, Clone, Default)]
pub struct Renames<'a> {
    /// The `[[rename]]` rules that apply, each with its index in the config.
    rules: Vec<(usize, &'a Rename)>,
    links: Option<FileLinks<'a>>,
}

/// A place in a text where a rule applies, and what it puts there.
pub struct Instance<'a> {
    pub range: Range<usize>,
    pub to: Cow<'a, str>,
    /// The index of the rule in the config. `None` for a link that is respelled because its target moved.
    pub rule: Option<usize>,
}

impl Instance<'_> {
    fn of_link((range, to): (Range<usize>, String)) -> Self {
        Self { range, to: to.into(), rule: None }
    }

    /// The sort key: leftmost first, then longest, then a link before a rule.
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

    /// Every rule for text, whatever files it names.
    pub fn of_all(all: &'a [Rename]) -> Self {
        Self { rules: all.iter().enumerate().collect(), links: None }.only(|_, it| it.is_for_text())
    }

    /// Keeps the rules for which `wanted(index, rule)` is true, and stops respelling links.
    pub fn only(mut self, wanted: impl Fn(usize, &Rename) -> bool) -> Self {
        self.rules.retain(|&(index, rule)| wanted(index, rule));
        self.with_links(None)
    }

    pub fn with_links(self, links: Option<FileLinks<'a>>) -> Self {
        Self { links, ..self }
    }

    /// Keeps the rules whose old term occurs in `document`. `None` if no rule and no link would change it.
    pub fn found_in(mut self, document: &Document) -> Option<Self> {
        self.rules.retain(|(_, rule)| rule.is_in(document));
        let respells = |it: &FileLinks<'_>| it.changes_any(document.all_text());
        (!self.is_empty() || self.links.as_ref().is_some_and(respells)).then_some(self)
    }

    /// Each rule, with its index in the config.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rename)> {
        self.rules.iter().copied()
    }

    /// The rule with this index in the config. It must be one of [`rules`](Self::rules).
    pub fn rule(&self, index: usize) -> &'a Rename {
        self.rules[self.rules.partition_point(|rule| rule.0 < index)].1
    }

    /// Every match of a rule in `text`, unless it would add, drop or swap a negation or a word such as "must".
    fn instances(&self, text: &str) -> Vec<Instance<'a>> {
        /// Up to this many rules, searching for each is faster than building the [`BytePairs`] filter.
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

    /// The replacements that rename `text`, ascending and without overlaps.
    pub(crate) fn edits(&self, text: &str) -> Vec<Instance<'a>> {
        self.edits_where(text, |_, _| true)
    }

    /// The [`edits`](Self::edits) of `text`, using only the matches that `allows` accepts. For a link it is
    /// given no rule.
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

    /// The [`edits`](Self::edits) of `sentence`, with each rule limited to the kinds of text that its `in` names.
    pub(crate) fn edits_in(&self, sentence: Sentence<'_>) -> Vec<Instance<'a>> {
        self.edits_where(sentence.text(), |rule, range| Self::reaches(rule, sentence, range))
    }

    /// Whether `rule` applies to the kind of text (prose, code, link) at `range` of `sentence`.
    /// With no rule, whether `range` is in a link's destination.
    pub fn reaches(rule: Option<&Rename>, sentence: Sentence<'_>, range: &Range<usize>) -> bool {
        match rule {
            Some(rule) => rule.sites.is_empty() || rule.applies_at(sentence.site(range)),
            None => sentence.is_destination(range),
        }
    }

    /// `text` with every rename made.
    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.edits(text) {
            edits if edits.is_empty() => text.into(),
            edits => spliced(text, edits.into_iter().map(|it| (it.range, it.to))).into(),
        }
    }

    /// Checks whether some of the renames turn `upstream` into `port`, and returns the rules used, as ascending
    /// indices.
    /// `allows` says whether a rule may apply at a range of `upstream`. For a link it is given no rule.
    pub fn explain(
        &self,
        upstream: &str,
        port: &str,
        allows: impl Fn(Option<&Rename>, &Range<usize>) -> bool,
    ) -> Option<Vec<usize>> {
        let mut instances = self.instances(upstream);
        // Plain word rules do not apply inside the address of a file that the port has. That address may change
        // only if the file was renamed, which the respelling of links covers.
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
        let links = self.links.iter().flat_map(|links| links.followed(upstream, port));
        instances.extend(links.map(Instance::of_link));
        instances.retain(|it| allows(it.rule.map(|rule| self.rule(rule)), &it.range));
        instances.sort_by_key(Instance::order);
        instances.first()?;
        let binds_alike =
            || Operative::of(upstream).has_same_negations_and_obligations(&Operative::of(port));
        let (upstream, port) = (upstream.as_bytes(), port.as_bytes());
        // Each rename may or may not have been made, so track every way of matching the texts so far. The key
        // is the byte reached in `upstream` and in `port`, and the value is the rules used.
        let mut partial_matches = BTreeMap::from([((0, 0), Vec::new())]);
        while let Some(((i, j), rules)) = partial_matches.pop_first() {
            let next = &instances[instances.partition_point(|instance| instance.range.start < i)..];
            let Some(start) = next.first().map(|instance| instance.range.start) else {
                if upstream[i..] == port[j..] {
                    return binds_alike().then_some(rules);
                }
                continue;
            };
            let Some(rest) = port[j..].strip_prefix(&upstream[i..start]) else { continue };
            let j = port.len() - rest.len();
            let mut longest = None::<&Instance<'_>>;
            for instance in next.iter().take_while(|instance| instance.range.start == start) {
                // If rules for `kit-cli` and for `kit` give the same text, only the longer one counts as used.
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
                    partial_matches
                        .entry((instance.range.end, j + instance.to.len()))
                        .or_insert(rules);
                }
            }
            if rest.first() == upstream.get(start) {
                partial_matches.entry((start + 1, j + 1)).or_insert(rules);
            }
        }
        None
    }
}
