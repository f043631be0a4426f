//! `parity/config.toml`: what to compare, renames, lints and the gate.

mod maps;
mod parse;
mod rules;

use serde::{Deserialize, Serialize};

pub use maps::{Map, Maps};
pub use rules::{Exclude, Forbid, Forbidden, Rename, Require, Term};

use crate::audit::{Kind, Percent};
pub(crate) use parse::{from_toml, line_of};
use parse::{one_or_many, typed_path};

/// Where the config is, from the root.
pub const CONFIG: &str = "parity/config.toml";
/// Where the decisions are, unless the config says otherwise.
pub const DECISIONS: &str = "parity/decisions.tsv";
/// The folder of the config, the decisions and the lock.
pub const PARITY: &str = "parity";
/// The folder of vendored upstreams.
pub const UPSTREAM: &str = "upstream";
/// The folder of the published report.
pub const EVIDENCE: &str = "evidence";

/// The settings of a workspace.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The path of the decisions file.
    #[serde(deserialize_with = "typed_path")]
    pub decisions: String,
    /// What is compared with what.
    pub map: Maps,
    /// What is left out.
    pub exclude: Vec<Exclude>,
    /// Differences that are permitted wherever they occur.
    pub rename: Vec<Rename>,
    /// What the port may not hold.
    pub forbid: Vec<Forbid>,
    /// What the port must hold.
    pub require: Vec<Require>,
    /// The other lints.
    pub lint: Lint,
    /// What makes a run fail.
    pub gate: Gate,
    /// What `report` keeps current.
    pub report: Report,
}

impl Config {
    /// The first `[[exclude]]` that takes `path` out.
    pub fn exclusion(&self, path: &str) -> Option<&Exclude> {
        self.exclude.iter().find(|rule| rule.covers(path))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            decisions: DECISIONS.to_owned(),
            map: Maps::default(),
            exclude: Vec::new(),
            rename: Vec::new(),
            forbid: Vec::new(),
            require: Vec::new(),
            lint: Lint::default(),
            gate: Gate::default(),
            report: Report::default(),
        }
    }
}

/// `[lint]`. All are off by default.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lint {
    /// Relative links, images, anchors and paths must resolve.
    pub links: bool,
    /// Each `SKILL.md` must have a valid name and description.
    pub skills: bool,
    /// Front matter fields that the host does not support.
    #[serde(deserialize_with = "one_or_many")]
    pub unsupported_fields: Vec<String>,
    /// No line may be left from a merge.
    pub conflict_markers: bool,
}

/// `[gate]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gate {
    /// The least carried percentage.
    pub floor: Option<Percent>,
    /// Kinds that pass without a reason.
    #[serde(deserialize_with = "parse::allowed")]
    pub allow: Vec<Kind>,
    /// The most findings that may be backlog.
    pub max_backlog: Option<usize>,
}

/// `[report]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// A file whose headline block is kept current.
    #[serde(deserialize_with = "parse::some_typed_path")]
    pub readme: Option<String>,
}
