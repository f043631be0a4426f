//! Instances of the declared renames in a text.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::links::FileLinks;
use crate::formats::config::{BytePairs, Rename, Term};
use crate::model::spliced;
use crate::text::operative::Operative;
use crate::text::{Document, Sentence};

/// At most this many ways of reading a sentence as renamed are followed at once.
const MAX_READINGS: usize = 64;

/// What the port may spell in its own way in one file: the terms of the rules, and links.
#[derive(Debug, Clone, Default)]
pub struct Renames<'a> {
    /// The `[[rename]]` rules that apply, each with its index among all.
    rules: Vec<(usize, &'a Rename)>,
    links: Option<FileLinks<'a>>,
}

/// A place in a text where a rule applies, and what it puts there.
pub struct Instance<'a> {
    pub range: Range<usize>,
    pub to: Cow<'a, str>,
    /// The index of the rule. A link that follows its target needs none.
    pub rule: Option<usize>,
}

impl Instance<'_> {
    fn of_link((range, to): (Range<usize>, String)) -> Self {
        Self { range, to: to.into(), rule: None }
    }

    /// Leftmost first, then longest, then a link before a rule.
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

    /// The rules that are `wanted`, by their index among all, and no links.
    pub fn only(mut self, wanted: impl Fn(usize, &Rename) -> bool) -> Self {
        self.rules.retain(|&(index, rule)| wanted(index, rule));
        self.with_links(None)
    }

    pub fn with_links(self, links: Option<FileLinks<'a>>) -> Self {
        Self { links, ..self }
    }

    /// Those rules whose term is in `document`. `None` if nothing in it would change.
    pub fn found_in(mut self, document: &Document) -> Option<Self> {
        self.rules.retain(|(_, rule)| rule.is_in(document));
        let respells = |it: &FileLinks<'_>| it.changes_any(document.all_text());
        (!self.is_empty() || self.links.as_ref().is_some_and(respells)).then_some(self)
    }

    /// Each rule, with its index among all.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rename)> {
        self.rules.iter().copied()
    }

    /// The rule with this index among all, which must be one of these.
    pub fn rule(&self, index: usize) -> &'a Rename {
        self.rules[self.rules.partition_point(|rule| rule.0 < index)].1
    }

    /// Those of the rules. No rename may add, drop or swap a negation or an obligation.
    fn instances(&self, text: &str) -> Vec<Instance<'a>> {
        /// So many rules are searched for sooner than the pairs of a text are noted.
        const FEW: usize = 6;
        let is_many = self.rules.len() > FEW || self.rules.iter().any(|it| it.1.has_forms());
        let pairs = is_many.then(|| BytePairs::of(text));
        let may_apply = |(_, rule): &&(_, &Rename)| {
            pairs.as_ref().is_none_or(|pairs| rule.terms().any(|term| pairs.may_hold(term)))
        };
        let mut instances = Vec::new();
        for &(rule, rename) in self.rules.iter().filter(may_apply) {
            for (range, to) in rename.replacements(text) {
                if Operative::of(&text[range.clone()]).binds_like(&Operative::of(&to)) {
                    instances.push(Instance { range, to, rule: Some(rule) });
                }
            }
        }
        instances
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Each place where a rename is made, ascending, and what it puts there.
    pub(crate) fn edits(&self, text: &str) -> Vec<Instance<'a>> {
        self.edits_where(text, |_, _| true)
    }

    /// The [`edits`](Self::edits) of the rules that `allows` at each range of `text`, and of the links.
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

    /// The [`edits`](Self::edits) in `sentence`, each in a site that its rule is for.
    pub(crate) fn edits_in(&self, sentence: Sentence<'_>) -> Vec<Instance<'a>> {
        self.edits_where(sentence.text(), |rule, range| Self::reaches(rule, sentence, range))
    }

    /// Whether `rule` is for the site of `range` in `sentence`. With no rule, whether that is in a link.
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

    /// If making some of the renames in `upstream` gives `port`: the rules used, ascending. `allows`
    /// says in which ranges of `upstream` each rule may be made, and where a link may be followed.
    pub fn explain(
        &self,
        upstream: &str,
        port: &str,
        allows: impl Fn(Option<&Rename>, &Range<usize>) -> bool,
    ) -> Option<Vec<usize>> {
        let mut instances = self.instances(upstream);
        // A word in the name of a file is renamed only if the file is, and then its link follows.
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
        let binds_alike = || Operative::of(upstream).binds_like(&Operative::of(port));
        let (upstream, port) = (upstream.as_bytes(), port.as_bytes());
        // How far each reading has come on both sides, and with which rules.
        let mut readings = BTreeMap::from([((0, 0), Vec::new())]);
        while let Some(((i, j), rules)) = readings.pop_first() {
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
                // Where `kit-cli` and `kit` come to the same, the credit goes to the longer.
                let adds_nothing = longest.is_some_and(|longer| {
                    let more = &upstream[instance.range.end..longer.range.end];
                    longer.to.as_bytes().strip_prefix(instance.to.as_bytes()) == Some(more)
                });
                let fits = rest.starts_with(instance.to.as_bytes()) && !adds_nothing;
                if fits && readings.len() < MAX_READINGS {
                    longest.get_or_insert(instance);
                    let mut rules = rules.clone();
                    if let Some(rule) = instance.rule
                        && let Err(at) = rules.binary_search(&rule)
                    {
                        rules.insert(at, rule);
                    }
                    readings.entry((instance.range.end, j + instance.to.len())).or_insert(rules);
                }
            }
            if rest.first() == upstream.get(start) {
                readings.entry((start + 1, j + 1)).or_insert(rules);
            }
        }
        None
    }
}
