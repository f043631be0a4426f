//! `parity/conflicts.toml`: what a sync left for a person.

use serde::{Deserialize, Serialize};

use super::paths::CONFLICTS;
use super::toml_file::from_toml;
use crate::model::{Error, Id, Plan, Result};

const FORMAT: u32 = 1;
const PREAMBLE: &str =
    "# Written by `pstack-parity sync`. Settle these with `pstack-parity resolve`.\n";

/// A region that needs a person.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conflict {
    pub id: Id,
    /// The port's path, or the path that a missing file would have.
    pub file: String,
    pub line: usize,
    /// What is in the way, where the three texts do not show it.
    pub note: Option<String>,
    /// The other end of a move, or of an `if`. They are settled together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Id>,
    /// The three texts, as they are typed.
    pub old: String,
    pub new: String,
    pub port: String,
    pub take: Take,
    /// The places to which upstream has moved text from here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arrivals: Vec<Self>,
}

/// What it means to take upstream's side.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Take {
    /// This text for the port's, which stands between these two.
    Text {
        text: String,
        before: String,
        after: String,
        /// Where in the file the port's text was, and whether it was nowhere else.
        offset: usize,
        is_unique: bool,
    },
    /// This file of upstream for the port's.
    File(String),
    /// The port's file goes to this path.
    Path(String),
    /// The port's file goes.
    #[default]
    Removal,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    format: u32,
    #[serde(default)]
    conflict: Vec<Conflict>,
}

/// The stored conflicts. One is open while a row of the decisions file names it and fits a finding.
#[derive(Debug, Clone, Default)]
pub struct Conflicts {
    pub all: Vec<Conflict>,
    /// The text of the file, if there is one.
    text: Option<String>,
}

impl Conflicts {
    pub fn parse(text: Option<String>) -> Result<Self> {
        let Some(typed) = &text else { return Ok(Self::default()) };
        let Table { format, conflict: all } = from_toml(CONFLICTS, &typed.replace("\r\n", "\n"))?;
        if format != FORMAT {
            return Err(Error::in_file(
                CONFLICTS,
                format!("has format {format}; upgrade pstack-parity"),
            ));
        }
        Ok(Self { all, text })
    }

    /// The text of the file, if there is one.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The text of the file with `open` in place of these. With none, there is no file.
    pub fn text_with(&self, open: Vec<Conflict>) -> Option<String> {
        if open == self.all {
            return self.text.clone();
        }
        let table = (!open.is_empty())
            .then(|| toml::to_string(&Table { format: FORMAT, conflict: open }))?;
        Some(PREAMBLE.to_owned() + &table.expect("a conflict is made of strings and tables"))
    }

    /// Plans to store `open` in place of these.
    pub fn replace(&self, open: Vec<Conflict>, plan: &mut Plan) {
        plan.replace(CONFLICTS, self.text(), self.text_with(open));
    }
}
