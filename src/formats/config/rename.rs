//! The config's `[[rename]]` rules: which term the port writes for a term of upstream, and in which files and kinds of
//! text.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fields::{covers, one_or_many, reason_or_conflict};
use super::forms::{other_forms, with_article};
use super::term::{Term, as_in_a_sentence};
use crate::formats::decisions::Reason;
use crate::model::path::Glob;
use crate::model::{Id, vocabulary};
use crate::text::{Document, Site, words};

/// `[[rename]]`: allows the port to use another term than upstream. The port may also keep upstream's term.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "RenameTable", into = "RenameTable")]
pub struct Rename {
    /// The term that upstream uses.
    pub from: Term,
    /// The term that the port uses instead. If `from` is a pattern, this may refer to its groups, as in `$1`.
    pub to: String,
    /// Why the port uses another term.
    pub reason: String,
    /// The files in which the rename applies. Empty means all files.
    pub files: Vec<Glob>,
    /// The kinds of text, such as prose or code, in which the rename applies. If empty, the gate accepts the rename in
    /// any text. A sync then follows the port's example: whether it renames the term in code, say, depends on how often
    /// the port has renamed it in code.
    pub sites: Vec<Sites>,
    /// Phrases that contain `from`, and in which it is not renamed.
    pub keep: Vec<String>,
    /// The further spellings that `forms = true` adds, such as plurals. Each is upstream's term, then the port's.
    forms: Vec<(Term, String)>,
    /// The `to` values of other rules that this rule would rename again. If one rule renames `large` to `medium` and
    /// this rule renames `medium` to `small`, the list holds `medium`. Each value is cut off at its first `$`, since a
    /// group such as `$1` has no fixed text.
    pub(crate) written_by_others: Vec<String>,
}

vocabulary! {
    /// A kind of text to which a rename can be limited, with the `in` key of its `[[rename]]` table.
    Sites {
        Prose = "prose",
        /// Code spans, code blocks, tags and templates.
        Code = "code",
        /// Inline code spans, but not code blocks.
        Spans = "spans",
        /// Code blocks, tags and templates, but not inline code spans.
        Blocks = "blocks",
        /// The destinations of links, and bare URLs.
        Links = "links",
        /// The names of files and folders.
        Paths = "paths",
    }
}

impl Sites {
    pub fn has(self, site: Site) -> bool {
        match self {
            Self::Prose => site == Site::Prose,
            Self::Code => matches!(site, Site::CodeSpan | Site::CodeBlock),
            Self::Spans => site == Site::CodeSpan,
            Self::Blocks => site == Site::CodeBlock,
            Self::Links => site.is_link(),
            Self::Paths => false,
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forms: bool,
    #[serde(deserialize_with = "reason_or_conflict")]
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
        if table.forms && matches!(from, Term::Pattern(_)) {
            return Err("`forms` goes with `from`; a pattern spells out its own".to_owned());
        }
        let RenameTable { reason, files, sites, .. } = table;
        let rule = Self {
            from,
            to,
            reason,
            files,
            sites,
            keep,
            forms: Vec::new(),
            written_by_others: Vec::new(),
        };
        Ok(if table.forms { rule.with_forms() } else { rule })
    }
}

impl From<Rename> for RenameTable {
    fn from(Rename { from, to, reason, files, sites, keep, forms, .. }: Rename) -> Self {
        let (from, pattern) = from.parts();
        Self { from, pattern, to, forms: !forms.is_empty(), reason, files, sites, keep }
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)
    }
}

impl Rename {
    /// Whether `text` may contain another rule's output that this rule would rename again. For example, a rule from
    /// `medium` to `small` would rename the output of a rule from `large` to `medium`. For a rule with `forms`, `text`
    /// is not searched: it is enough that this rule matches another rule's `to`.
    pub(crate) fn may_follow_another_in(&self, text: &str) -> bool {
        self.written_by_others.iter().any(|term| self.has_forms() || text.contains(term))
    }

    /// Creates a rename that applies in all files and has no reason yet.
    pub(crate) fn new(from: Term, to: String) -> Self {
        Self {
            from,
            to,
            reason: String::new(),
            files: Vec::new(),
            sites: Vec::new(),
            keep: Vec::new(),
            forms: Vec::new(),
            written_by_others: Vec::new(),
        }
    }

    pub(crate) fn only_in(self, sites: Sites) -> Self {
        Self { sites: vec![sites], ..self }
    }

    /// Returns this rename with `forms = true`, so that it also covers other letter cases and the plural. A rename
    /// whose `from` is a pattern is returned unchanged.
    pub(crate) fn with_forms(self) -> Self {
        let Term::Literal(from) = &self.from else { return self };
        let forms = other_forms(from, &self.to).into_iter();
        Self { forms: forms.map(|(from, to)| (Term::Literal(from), to)).collect(), ..self }
    }

    /// Returns a copy of this rule that renames `term` instead of its own `from`.
    pub(crate) fn for_term(&self, term: &str) -> Self {
        let rule = Self { from: Term::Literal(term.to_owned()), forms: Vec::new(), ..self.clone() };
        if self.has_forms() { rule.with_forms() } else { rule }
    }

    /// Makes this rule rename `term` too, as a further spelling of `from`.
    pub(crate) fn add_term(&mut self, term: &str) {
        let other = self.for_term(term);
        self.forms.extend(other.spellings().map(|(from, to)| (from.clone(), to.to_owned())));
    }

    /// If this rule's reason is the placeholder `TODO: resolve ID`, returns that conflict id. A sync writes such a
    /// reason when it adds a rename.
    pub(crate) fn conflict(&self) -> Option<Id> {
        Reason::new(&self.reason, None).conflicts().next()
    }

    /// Whether this rule also renames further spellings of its term, such as other letter cases and the plural.
    pub fn has_forms(&self) -> bool {
        !self.forms.is_empty()
    }

    /// Returns each spelling of upstream's term with the port's term for it: first `from` with `to`, then plurals and
    /// other variants.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = (&Term, &str)> {
        let forms = self.forms.iter().map(|(from, to)| (from, to.as_str()));
        std::iter::once((&self.from, self.to.as_str())).chain(forms)
    }

    /// Returns each spelling of the upstream term that this rule renames: `from`, then plurals and other variants.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.spellings().map(|(from, _)| from)
    }

    /// Whether a sentence of `document` contains the upstream term that this rule renames, in any of its spellings.
    pub(crate) fn is_in(&self, document: &Document) -> bool {
        self.terms().any(|term| term.is_in(document))
    }

    /// Whether `from` is a pattern that starts with `^`, and so matches only at the start of a line.
    pub(crate) fn is_anchored(&self) -> bool {
        matches!(&self.from, Term::Pattern(pattern) if pattern.as_str().starts_with('^'))
    }

    /// Whether this rule applies to the names of files and folders.
    pub fn is_for_paths(&self) -> bool {
        self.sites.contains(&Sites::Paths)
    }

    /// Whether this rule applies to text inside files, and not only to the names of files and folders.
    pub fn is_for_text(&self) -> bool {
        self.sites != [Sites::Paths]
    }

    /// Whether this rule applies to the file at `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        covers(&self.files, path)
    }

    /// Whether this rule's `in` key lists the kind of text `site`, such as prose. False if the rule has no `in` key.
    pub fn applies_at(&self, site: Site) -> bool {
        self.sites.iter().any(|it| it.has(site))
    }

    /// Finds the matches of this rule in `text`. Returns the byte range and the replacement of each, in ascending
    /// order.
    pub(crate) fn replacements(&self, text: &str) -> Vec<(Range<usize>, Cow<'_, str>)> {
        let mut found = Vec::new();
        for (from, to) in self.spellings() {
            found.extend(from.find(text).filter_map(|range| {
                let to = expanded(from, to, text, &range)?;
                let is_kept = self.keep.iter().any(|phrase| overlaps_phrase(phrase, text, &range));
                (!is_kept && !is_already_renamed(text, &range, &to)).then_some((range, to))
            }));
        }
        if self.has_forms() {
            let longer = found.iter().filter_map(|(range, to)| with_article(text, range, to));
            found.extend(Vec::from_iter(longer.map(|(range, to)| (range, to.into()))));
        }
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        found
    }
}

/// Returns the replacement for the match at `text[range]`. For a literal term, that is just `to`. For a pattern, groups
/// such as `$1` are filled in, and a blank result gives `None`.
fn expanded<'r>(
    from: &Term,
    to: &'r str,
    text: &str,
    range: &Range<usize>,
) -> Option<Cow<'r, str>> {
    let Term::Pattern(pattern) = from else { return Some(to.into()) };
    let mut expanded = String::new();
    pattern.captures_at(text, range.start)?.expand(to, &mut expanded);
    (!expanded.trim().is_empty()).then(|| expanded.into())
}

/// Whether `phrase` occurs in `text` as whole words, at a place that overlaps `range`.
fn overlaps_phrase(phrase: &str, text: &str, range: &Range<usize>) -> bool {
    let first = (range.start + 1).saturating_sub(phrase.len());
    (first..range.end).any(|at| {
        text.get(at..).is_some_and(|rest| rest.starts_with(phrase))
            && words::is_whole(text, &(at..at + phrase.len()))
    })
}

/// Whether the match at `range` lies inside an occurrence of `to`, and so is renamed already.
/// For example, a rule from `bin/` to `.kit/bin/` must leave `.kit/bin/` alone.
fn is_already_renamed(text: &str, range: &Range<usize>, to: &str) -> bool {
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

/// Checks that the replacement (`to`) uses only groups that the pattern has, and returns the replacement. Otherwise a
/// mistyped `$2` would silently expand to nothing.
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
