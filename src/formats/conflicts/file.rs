//! Reads and writes `parity/conflicts.toml`.

use serde::{Deserialize, Serialize};

use super::conflict::Conflict;
use super::format1;
use crate::formats::paths::CONFLICTS;
use crate::formats::toml_file::from_toml;
use crate::model::{Error, File, Plan, Result};

const FORMAT: u32 = 2;
const PREAMBLE: &str =
    "# Written by `pstack-parity sync`. Settle these with `pstack-parity resolve`.\n";

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    format: u32,
    #[serde(default)]
    conflict: Vec<Conflict>,
}

/// The conflicts in `parity/conflicts.toml`. A conflict stays open as long as a row or a rename cites it, with the
/// reason `TODO: resolve ID`. A row that matches no finding does not keep a conflict open.
#[derive(Debug, Clone, Default)]
pub struct Conflicts {
    pub all: Vec<Conflict>,
    /// The text of `parity/conflicts.toml`, if that file exists.
    text: Option<String>,
}

impl Conflicts {
    /// Parses `parity/conflicts.toml`. `text` is `None` if that file does not exist. `upstream_of` looks up the pinned
    /// upstream file for a port path. Only the conversion from `format = 1` calls it.
    pub fn parse<'a>(
        text: Option<String>,
        upstream_of: impl Fn(&str) -> Option<&'a File>,
    ) -> Result<Self> {
        let Some(typed) = text.as_ref().map(|it| it.replace("\r\n", "\n")) else {
            return Ok(Self::default());
        };
        let all = match from_toml(CONFLICTS, &typed)? {
            Version { format: FORMAT } => from_toml::<Table>(CONFLICTS, &typed)?.conflict,
            Version { format: 1 } => format1::read(&typed, upstream_of)?,
            Version { format } => {
                return Err(Error::in_file(
                    CONFLICTS,
                    format!("has format {format}; upgrade pstack-parity"),
                ));
            }
        };
        Ok(Self { all, text })
    }

    /// Returns the text of `parity/conflicts.toml`, if that file exists.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Returns the text that `parity/conflicts.toml` should have to hold just the `open` conflicts. `None` means that
    /// the file should not exist.
    pub fn text_with(&self, open: Vec<Conflict>) -> Option<String> {
        if open == self.all {
            return self.text.clone();
        }
        let table = (!open.is_empty())
            .then(|| toml::to_string(&Table { format: FORMAT, conflict: open }))?;
        Some(PREAMBLE.to_owned() + &table.expect("a conflict is made of strings and tables"))
    }

    /// Adds to `plan` the edit that replaces the stored conflicts with `open`.
    pub fn replace(&self, open: Vec<Conflict>, plan: &mut Plan) {
        plan.replace(CONFLICTS, self.text(), self.text_with(open));
    }
}
