//! The `[[exclude]]`, `[[forbid]]` and `[[require]]` rules, each validated as it is read.

use serde::{Deserialize, Serialize};

use super::fields::{covers, one_or_many, reason};
use super::term::{Expression, Term};
use crate::model::path::{self, Glob};

/// `[[exclude]]`: files of upstream or of the port that are left out of the comparison.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclude {
    /// The files to leave out.
    #[serde(deserialize_with = "one_or_many")]
    pub files: Vec<Glob>,
    /// Why the files are left out of the comparison.
    #[serde(deserialize_with = "reason")]
    pub reason: String,
}

impl Exclude {
    /// Whether this rule excludes the file at `path`.
    pub fn covers(&self, path: &str) -> bool {
        self.files.iter().any(|glob| glob.matches(path))
    }
}

/// `[[forbid]]`: a lint rule that reports a term, or a copy of a file, that the port must not contain.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "ForbidTable", into = "ForbidTable")]
pub struct Forbid {
    /// The term, or the copies of files, that the port must not contain.
    pub what: Forbidden,
    /// The forbidden term is allowed in a sentence that matches this pattern. In a file that is not Markdown, the
    /// pattern is matched against the line.
    pub unless: Option<Expression>,
    /// Advice that is added to the message of each finding, such as what to write instead.
    pub hint: Option<String>,
    /// The files in which the rule applies. Empty means all files.
    pub files: Vec<Glob>,
}

/// What a [`Forbid`] looks for.
#[derive(Debug, Clone)]
pub enum Forbidden {
    /// A term that must not remain in the port.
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
    /// Whether this rule applies to the file at `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        covers(&self.files, path)
    }
}

/// `[[require]]`: a lint rule that says which files must exist. It can also say how many there must be, and what text
/// they must contain.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Require {
    /// Globs that must each match a file, unless `count` is set.
    #[serde(deserialize_with = "one_or_many")]
    pub files: Vec<Glob>,
    /// The exact number of files that the globs must match together.
    pub count: Option<usize>,
    /// Texts that every matched file must contain.
    #[serde(default, deserialize_with = "one_or_many")]
    pub text: Vec<String>,
    /// Patterns that every matched file must match.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub pattern: Vec<Expression>,
    /// Advice for the user, shown when the requirement is not met.
    pub hint: Option<String>,
}
