//! `[[rename]]`: what the port calls something, and where.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fields::{covers, one_or_many, reason};
use super::term::{Term, as_in_a_sentence};
use crate::model::path::Glob;
use crate::model::vocabulary;
use crate::text::{Site, words};

/// `[[rename]]`: permits a difference, and does not demand it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "RenameTable", into = "RenameTable")]
pub struct Rename {
    /// What upstream says.
    pub from: Term,
    /// What the port says; after a pattern, with `$1` for its groups.
    pub to: String,
    /// Why.
    pub reason: String,
    /// Where it applies: everywhere, if empty.
    pub files: Vec<Glob>,
    /// In what kinds of text it applies. If empty, a sync goes by what the port has done.
    pub sites: Vec<Sites>,
    /// Phrases in which the term is left alone.
    pub keep: Vec<String>,
}

vocabulary! {
    /// A value of a rename's `in`.
    Sites {
        Prose = "prose",
        /// Code spans, code blocks, tags and templates.
        Code = "code",
        /// Code spans alone.
        Spans = "spans",
        /// Code blocks, tags and templates alone.
        Blocks = "blocks",
        /// The destinations of links, and bare URLs.
        Links = "links",
    }
}

impl Sites {
    pub fn has(self, site: Site) -> bool {
        match self {
            Self::Prose => site == Site::Prose,
            Self::Code => matches!(site, Site::CodeSpan | Site::CodeBlock),
            Self::Spans => site == Site::CodeSpan,
            Self::Blocks => site == Site::CodeBlock,
            Self::Links => matches!(site, Site::Path | Site::Address),
        }
    }
}

impl std::str::FromStr for Sites {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
        let names = || Vec::from_iter(Self::ALL.iter().map(|it| it.name())).join(", ");
        known.copied().ok_or_else(|| format!("`in` takes {}, and not `{name}`", names()))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RenameTable {
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    to: String,
    #[serde(deserialize_with = "reason")]
    reason: String,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    files: Vec<Glob>,
    #[serde(
        rename = "in",
        default,
        deserialize_with = "one_or_many",
        skip_serializing_if = "Vec::is_empty"
    )]
    sites: Vec<Sites>,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    keep: Vec<String>,
}

impl TryFrom<RenameTable> for Rename {
    type Error = String;

    fn try_from(table: RenameTable) -> Result<Self, String> {
        if as_in_a_sentence(&table.to).is_empty() {
            return Err("`to` is empty; text that the port leaves out needs a row".to_owned());
        }
        let from = Term::new(table.from.as_deref(), table.pattern, "from")?;
        let to = match &from {
            Term::Literal(_) => as_in_a_sentence(&table.to),
            Term::Pattern(pattern) => check_groups(pattern, table.to)?,
        };
        let keep = Vec::from_iter(table.keep.iter().map(|phrase| as_in_a_sentence(phrase)));
        if keep.iter().any(String::is_empty) {
            return Err("a phrase of `keep` is empty".to_owned());
        }
        Ok(Self { from, to, reason: table.reason, files: table.files, sites: table.sites, keep })
    }
}

impl From<Rename> for RenameTable {
    fn from(Rename { from, to, reason, files, sites, keep }: Rename) -> Self {
        let (from, pattern) = from.parts();
        Self { from, pattern, to, reason, files, sites, keep }
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)
    }
}

impl Rename {
    /// A rule with no reason yet, and no limits.
    pub(crate) fn new(from: Term, to: String) -> Self {
        Self {
            from,
            to,
            reason: String::new(),
            files: Vec::new(),
            sites: Vec::new(),
            keep: Vec::new(),
        }
    }

    /// Whether it applies to the file at `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        covers(&self.files, path)
    }

    /// Whether its `in` names `site`.
    pub fn applies_at(&self, site: Site) -> bool {
        self.sites.iter().any(|it| it.has(site))
    }

    /// Each place in `text` where it applies, and what it puts there.
    pub(crate) fn replacements(&self, text: &str) -> Vec<(Range<usize>, Cow<'_, str>)> {
        let replace = |range: Range<usize>| -> Option<(Range<usize>, Cow<'_, str>)> {
            let Term::Pattern(pattern) = &self.from else {
                return Some((range, (&self.to).into()));
            };
            let mut to = String::new();
            pattern.captures_at(text, range.start)?.expand(&self.to, &mut to);
            (!to.trim().is_empty()).then(|| (range, to.into()))
        };
        let is_kept =
            |range: &Range<usize>| self.keep.iter().any(|phrase| touches(phrase, text, range));
        let found = self.from.find(text).filter(|range| !is_kept(range)).filter_map(replace);
        found.filter(|(range, to)| !is_made_already(text, range, to)).collect()
    }
}

/// Whether `text` has `phrase`, in whole words, over some of `range`.
fn touches(phrase: &str, text: &str, range: &Range<usize>) -> bool {
    let first = (range.start + 1).saturating_sub(phrase.len());
    (first..range.end).any(|at| {
        text.get(at..).is_some_and(|rest| rest.starts_with(phrase))
            && words::is_whole(text, &(at..at + phrase.len()))
    })
}

/// Whether the term at `range` is part of what the rule makes of it, as `bin/` is of `.kit/bin/`.
fn is_made_already(text: &str, range: &Range<usize>, to: &str) -> bool {
    let term = &text[range.clone()];
    term != to
        && to.match_indices(term).any(|(offset, _)| {
            range
                .start
                .checked_sub(offset)
                .and_then(|at| text.get(at..))
                .is_some_and(|rest| rest.starts_with(to))
        })
}

/// A group that is not there would expand to nothing, and the rule would never fit.
fn check_groups(pattern: &Regex, to: String) -> Result<String, String> {
    let is_group = |name: &str| match name.parse::<usize>() {
        Ok(number) => number < pattern.captures_len(),
        Err(_) => pattern.capture_names().any(|known| known == Some(name)),
    };
    let unescaped = to.replace("$$", "");
    let mut names = unescaped.split('$').skip(1).filter_map(|rest| {
        rest.trim_start_matches('{').split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
    });
    match names.find(|name| !name.is_empty() && !is_group(name)) {
        Some(name) => Err(format!(
            "the pattern has no group `{name}`; write `${{1}}` before a letter, and `$$` for a dollar sign"
        )),
        None => Ok(to),
    }
}
