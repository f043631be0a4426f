//! Instances of the declared renames in a text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::formats::config::{BytePairs, Rename};
use crate::model::spliced;
use crate::text::Document;
use crate::text::operative::Operative;

/// At most this many ways of reading a sentence as renamed are followed at once.
const MAX_READINGS: usize = 64;

/// The `[[rename]]` rules that apply to one file, each with its index among all.
#[derive(Debug, Clone, Default)]
pub struct Renames<'a>(Vec<(usize, &'a Rename)>);

/// A place in a text where a rule applies, and what it puts there.
pub struct Instance<'a> {
    pub range: Range<usize>,
    pub to: Cow<'a, str>,
    pub rule: usize,
}

impl<'a> Renames<'a> {
    pub(crate) fn for_paths(all: &'a [Rename], paths: &[&str]) -> Self {
        let applies = |(_, rule): &(usize, &Rename)| paths.iter().any(|path| rule.applies_to(path));
        Self(all.iter().enumerate().filter(applies).collect())
    }

    /// Those whose term is in `document`, if any is.
    pub fn found_in(mut self, document: &Document) -> Option<Self> {
        self.0.retain(|(_, rule)| rule.from.is_in(document));
        (!self.is_empty()).then_some(self)
    }

    /// Each rule, with its index among all.
    pub fn rules(&self) -> impl Iterator<Item = (usize, &'a Rename)> {
        self.0.iter().copied()
    }

    /// The rule with this index among all, which must be one of these.
    pub fn rule(&self, index: usize) -> &'a Rename {
        self.0[self.0.partition_point(|rule| rule.0 < index)].1
    }

    /// Leftmost first, then longest. No rename may add, drop or swap a negation or an obligation.
    fn instances(&self, text: &str) -> Vec<Instance<'a>> {
        /// So many rules are searched for sooner than the pairs of a text are noted.
        const FEW: usize = 6;
        let pairs = (self.0.len() > FEW).then(|| BytePairs::of(text));
        let may_apply =
            |it: &&(_, &Rename)| pairs.as_ref().is_none_or(|pairs| pairs.may_hold(&it.1.from));
        let mut instances = Vec::new();
        for &(rule, rename) in self.0.iter().filter(may_apply) {
            for (range, to) in rename.replacements(text) {
                if Operative::of(&text[range.clone()]).binds_like(&Operative::of(&to)) {
                    instances.push(Instance { range, to, rule });
                }
            }
        }
        instances.sort_by_key(|instance| (instance.range.start, usize::MAX - instance.range.end));
        instances
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each place where a rename is made, ascending, and what it puts there.
    pub(crate) fn edits(&self, text: &str) -> Vec<Instance<'a>> {
        let mut instances = self.instances(text);
        instances.dedup_by(|next, taken| next.range.start < taken.range.end);
        instances
    }

    /// `text` with every rename made.
    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.edits(text) {
            edits if edits.is_empty() => text.into(),
            edits => spliced(text, edits.into_iter().map(|it| (it.range, it.to))).into(),
        }
    }

    /// If making some of the renames in `upstream` gives `port`: the rules used, ascending.
    pub fn explain(&self, upstream: &str, port: &str) -> Option<Vec<usize>> {
        self.explain_where(upstream, port, |_, _| true)
    }

    /// The same, making each rename only in the ranges of `upstream` that `allows` it.
    pub fn explain_where(
        &self,
        upstream: &str,
        port: &str,
        allows: impl Fn(&Rename, &Range<usize>) -> bool,
    ) -> Option<Vec<usize>> {
        let mut instances = self.instances(upstream);
        instances.retain(|instance| allows(self.rule(instance.rule), &instance.range));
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
            for instance in next.iter().take_while(|instance| instance.range.start == start) {
                if rest.starts_with(instance.to.as_bytes()) && readings.len() < MAX_READINGS {
                    let mut rules = rules.clone();
                    if let Err(at) = rules.binary_search(&instance.rule) {
                        rules.insert(at, instance.rule);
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
