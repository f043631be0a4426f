//! Renames in scripts and other text that is merged by line.
//!
//! Rename rules are written for prose, and a script breaks easily. So a rule is applied to a script only if
//! the port has already applied it in that same script.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::align::Renames;
use crate::model::whole_lines;
use crate::text::Site;

/// The rename rules to apply when merging one non-Markdown file, such as a script: those that the port already uses in
/// that file.
pub struct ScriptRenames<'a> {
    renames: Renames<'a>,
    /// The port's lines, trimmed. An upstream line that equals one of them is never renamed.
    own: HashSet<&'a str>,
}

impl<'a> ScriptRenames<'a> {
    /// Selects the rules that the port already uses in this script, by comparing it with the old upstream's script.
    ///
    /// A rule qualifies if the port applied it on at least one line, and on at least half of the lines that count. An
    /// upstream line counts if the rule matches it and the port has that line, either renamed or unchanged.
    pub fn new(renames: Renames<'a>, old: &str, port: &'a str) -> Self {
        let all = renames.only(|_, rule| rule.sites.is_empty() || rule.applies_at(Site::CodeBlock));
        if all.is_empty() {
            return Self { renames: all, own: HashSet::default() };
        }
        let own = HashSet::from_iter(port.lines().map(str::trim));
        let mut balance = foldhash::HashMap::<_, (usize, usize)>::default();
        for line in old.lines() {
            let rules = all.edits(line).into_iter().filter_map(|it| it.rule);
            for rule in HashSet::from_iter(rules) {
                let alone = all.clone().only(|index, _| index == rule);
                let is_made = [&all, &alone].iter().any(|it| own.contains(it.apply(line).trim()));
                let (made, left) = balance.entry(rule).or_default();
                *made += usize::from(is_made);
                *left += usize::from(!is_made && own.contains(line.trim()));
            }
        }
        let is_usually_applied =
            |index, _: &_| balance.get(&index).is_some_and(|&(made, left)| made >= left.max(1));
        Self { renames: all.only(is_usually_applied), own }
    }

    /// Applies the renames to `lines`, which are whole lines of upstream's script.
    pub fn apply<'t>(&self, lines: &'t str) -> Cow<'t, str> {
        if self.renames.is_empty() {
            return lines.into();
        }
        let renamed = whole_lines(lines).flat_map(|line| {
            let (text, end) = line.split_at(line.trim_end_matches('\n').len());
            let is_left = self.own.contains(text.trim());
            [if is_left { text.into() } else { self.renames.apply(text) }, end.into()]
        });
        String::from_iter(renamed).into()
    }
}
