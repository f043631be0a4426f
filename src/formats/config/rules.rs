//! The rules of the config, each checked as it is read.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fields::one_or_many;
use super::term::{Expression, Term, as_in_a_sentence};
use crate::formats::decisions::is_placeholder;
use crate::model::path::{self, Glob};
use crate::text::Site;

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

fn reason<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let reason = String::deserialize(deserializer)?;
    if is_placeholder(&reason) {
        Err(serde::de::Error::custom("`reason` must say why"))
    } else {
        Ok(reason)
    }
}

fn covers(files: &[Glob], path: &str) -> bool {
    files.is_empty() || files.iter().any(|glob| glob.matches(path))
}

/// `[[exclude]]`: files of either side that are out of the comparison.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclude {
    /// Which files.
    #[serde(deserialize_with = "one_or_many")]
    pub files: Vec<Glob>,
    /// Why.
    #[serde(deserialize_with = "reason")]
    pub reason: String,
}

impl Exclude {
    /// Whether it takes `path` out.
    pub fn covers(&self, path: &str) -> bool {
        self.files.iter().any(|glob| glob.matches(path))
    }
}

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
}

/// A value of a rename's `in`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sites {
    Prose,
    /// Code spans and code blocks.
    Code,
    /// The destinations of links, and bare URLs.
    Links,
}

impl std::str::FromStr for Sites {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.trim().to_ascii_lowercase() {
            "prose" => Ok(Self::Prose),
            "code" => Ok(Self::Code),
            "links" => Ok(Self::Links),
            _ => Err(format!("`in` takes prose, code and links, and not `{name}`")),
        }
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
        Ok(Self { from, to, reason: table.reason, files: table.files, sites: table.sites })
    }
}

impl From<Rename> for RenameTable {
    fn from(Rename { from, to, reason, files, sites }: Rename) -> Self {
        let (from, pattern) = from.parts();
        Self { from, pattern, to, reason, files, sites }
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)
    }
}

impl Rename {
    /// Whether it applies to the file at `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        covers(&self.files, path)
    }

    /// Whether its `in` names `site`.
    pub fn applies_at(&self, site: Site) -> bool {
        self.sites.contains(&match site {
            Site::Prose => Sites::Prose,
            Site::CodeSpan | Site::CodeBlock => Sites::Code,
            Site::Path | Site::Address => Sites::Links,
        })
    }

    /// Each place in `text` where it applies, and what it puts there.
    pub(crate) fn replacements(&self, text: &str) -> Vec<(Range<usize>, Cow<'_, str>)> {
        let replace = |range: Range<usize>| {
            let Term::Pattern(pattern) = &self.from else {
                return Some((range, (&self.to).into()));
            };
            let mut to = String::new();
            pattern.captures_at(text, range.start)?.expand(&self.to, &mut to);
            (!to.trim().is_empty()).then(|| (range, to.into()))
        };
        self.from.find(text).filter_map(replace).collect()
    }
}

/// `[[forbid]]`: what the port may not hold.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "ForbidTable", into = "ForbidTable")]
pub struct Forbid {
    /// What is forbidden.
    pub what: Forbidden,
    /// What excuses a sentence, or a line of a file that is not Markdown.
    pub unless: Option<Expression>,
    /// What to do instead.
    pub hint: Option<String>,
    /// Where it applies: everywhere, if empty.
    pub files: Vec<Glob>,
}

/// What a [`Forbid`] looks for.
#[derive(Debug, Clone)]
pub enum Forbidden {
    /// A leftover term.
    Term(Term),
    /// A copy of any file in this folder.
    CopiesOf(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ForbidTable {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    copies_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unless: Option<Expression>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    files: Vec<Glob>,
}

impl TryFrom<ForbidTable> for Forbid {
    type Error = String;

    fn try_from(table: ForbidTable) -> Result<Self, String> {
        let what = match (table.text, table.pattern, table.copies_of) {
            (None, None, Some(_)) if table.unless.is_some() => {
                return Err("`unless` is for `text` and `pattern`".to_owned());
            }
            (None, None, Some(folder)) => Forbidden::CopiesOf(path::typed(&folder)),
            (text, pattern, None) if text.is_some() != pattern.is_some() => {
                Forbidden::Term(Term::new(text.as_deref(), pattern, "text")?)
            }
            _ => return Err("give one of `text`, `pattern` and `copies-of`".to_owned()),
        };
        Ok(Self { what, unless: table.unless, hint: table.hint, files: table.files })
    }
}

impl From<Forbid> for ForbidTable {
    fn from(Forbid { what, unless, hint, files }: Forbid) -> Self {
        let ((text, pattern), copies_of) = match what {
            Forbidden::Term(term) => (term.parts(), None),
            Forbidden::CopiesOf(folder) => ((None, None), Some(folder)),
        };
        Self { text, pattern, copies_of, unless, hint, files }
    }
}

impl Forbid {
    /// Whether it applies to the file at `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        covers(&self.files, path)
    }
}

/// `[[require]]`: files that must exist, how many, or text that they must hold.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Require {
    /// Each must match a file, unless there is a count.
    #[serde(deserialize_with = "one_or_many")]
    pub files: Vec<Glob>,
    /// Exactly how many files they match together.
    pub count: Option<usize>,
    /// What every one of the files must hold.
    #[serde(default, deserialize_with = "one_or_many")]
    pub text: Vec<String>,
    /// What every one of the files must have a match for.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub pattern: Vec<Expression>,
    /// What to do when it fails.
    pub hint: Option<String>,
}
