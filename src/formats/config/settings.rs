//! The config as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::fields::{allowed, one_or_many, some_typed_path, typed_path};
use super::maps::{Map, Maps};
use super::rename::Rename;
use super::rules::{Exclude, Forbid, Forbidden, Require};
use crate::formats::paths::{
    CONFIG, DECISIONS, EVIDENCE, LOCK, PARITY, UPSTREAM, UPSTREAM_ATTRIBUTES, UPSTREAM_IGNORES,
};
use crate::formats::toml_file::from_toml;
use crate::model::{Error, Kind, Percent, Result, Tree, nearest, path, vocabulary};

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
    /// The lints other than `forbid` and `require`.
    pub lint: Lint,
    /// What makes a run fail.
    pub gate: Gate,
    /// What `report` keeps current.
    pub report: Report,
    /// The text that it was read from.
    #[serde(skip)]
    pub text: String,
}

impl Config {
    /// Reads the text of a config file.
    ///
    /// # Errors
    /// With the line of the first mistake, and the nearest valid name for an unknown key.
    pub fn parse(text: &str) -> Result<Self> {
        let config = Self { text: text.to_owned(), ..from_toml(CONFIG, text)? };
        let maps = &config.map.0;
        let is_duplicate = |&(nth, map): &(usize, &Map)| {
            maps[..nth].iter().any(|earlier| earlier.upstream == map.upstream)
        };
        match maps.iter().enumerate().find(is_duplicate) {
            Some((_, map)) => {
                let message = format!("two maps start from `{}`; keep one", map.upstream);
                Err(Error::on_line(CONFIG, config.line_of(&map.upstream), message))
            }
            None => Ok(config),
        }
    }

    /// Where a file of upstream belongs in the port, by the maps and the renames of paths.
    pub fn destination(&self, upstream: &str) -> Option<String> {
        self.map.renamed_destination(upstream, &self.rename)
    }

    /// The line number of each rule called `name`, such as `rename`. It is the line of the rule's first value.
    pub fn lines_of(&self, name: &str) -> Vec<usize> {
        use toml::de::{DeTable, DeValue};
        let document = DeTable::parse(&self.text).ok();
        let rules = document.as_ref().and_then(|it| it.get_ref().get(name)?.get_ref().as_array());
        let line = |rule: &toml::Spanned<DeValue<'_>>| {
            let values = rule.get_ref().as_table().into_iter().flat_map(DeTable::values);
            let start = values.map(|value| value.span().start).min().unwrap_or(rule.span().start);
            1 + self.text[..start].matches('\n').count()
        };
        rules.into_iter().flatten().map(line).collect()
    }

    /// The first line that holds the string `value`, or else 1. It locates mistakes that are found after parsing.
    pub fn line_of(&self, value: &str) -> usize {
        let sets = |line: &str| {
            let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
            !line.trim_start().starts_with('#')
                && quoted.any(|text| text == value || path::typed(text) == value)
        };
        1 + self.text.lines().position(sets).unwrap_or(0)
    }

    /// The tool's own files and folders. They do not count as part of the port unless a map names them.
    pub fn own_paths(&self) -> [&str; 8] {
        [
            PARITY,
            UPSTREAM,
            UPSTREAM_IGNORES,
            UPSTREAM_ATTRIBUTES,
            EVIDENCE,
            CONFIG,
            LOCK,
            &self.decisions,
        ]
    }

    /// The files of `tree` that an `[[exclude]]` takes out, and the others.
    pub fn split_excluded(&self, tree: &Tree) -> (Tree, Tree) {
        if self.exclude.is_empty() {
            return (Tree::default(), tree.clone());
        }
        let (excluded, compared): (Vec<_>, Vec<_>) =
            tree.iter().cloned().partition(|file| self.exclusion(&file.path).is_some());
        (Tree::from_iter(excluded), Tree::from_iter(compared))
    }

    pub fn turn_lints_off(&mut self) {
        (self.lint, self.forbid, self.require) = Default::default();
    }

    /// The folders whose files the port may not copy.
    pub fn copied_folders(&self) -> impl Iterator<Item = &String> {
        self.forbid.iter().filter_map(|rule| match &rule.what {
            Forbidden::CopiesOf(folder) => Some(folder),
            Forbidden::Term(_) => None,
        })
    }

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
            text: String::new(),
        }
    }
}

/// `[lint]`. All are off by default.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Lint {
    /// Relative links, images, anchors and paths must resolve.
    pub links: bool,
    /// Each `SKILL.md` must have a valid name and description.
    pub skills: bool,
    /// The departures from the skill specification that the host accepts, and that the lint therefore allows.
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub skills_allow: Vec<SkillAllowance>,
    /// Front matter fields that the host does not support.
    #[serde(deserialize_with = "one_or_many")]
    pub unsupported_fields: Vec<String>,
    /// All other keys of `[lint]`. Each turns one per-file lint on or off.
    #[serde(flatten, deserialize_with = "switches")]
    pub switches: BTreeMap<String, bool>,
}

vocabulary! {
    /// A value of `skills-allow`.
    SkillAllowance {
        /// A value with `: ` in it and no quotes.
        UnquotedColon = "unquoted-colon",
        /// No `name`.
        NoName = "no-name",
        /// A `name` that is not that of the folder.
        OtherName = "other-name",
        /// No `description`.
        NoDescription = "no-description",
    }
}

impl std::str::FromStr for SkillAllowance {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known =
            Self::ALL.iter().copied().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| {
            format!(
                "`skills-allow` has no `{name}`{}",
                nearest(name, Self::ALL.iter().map(|it| it.name()))
            )
        })
    }
}

impl Lint {
    /// The keys that have a field of their own.
    pub const KEYS: [&str; 4] = ["links", "skills", "skills-allow", "unsupported-fields"];

    /// Each check that is on, in words.
    pub fn checks(&self) -> Vec<String> {
        let others = self.switches.iter().map(|(key, &is_on)| (key.as_str(), is_on));
        let switches = [("links", self.links), ("skills", self.skills)].into_iter().chain(others);
        let on = switches.filter(|&(_, is_on)| is_on).map(|(key, _)| key.replace('-', " "));
        on.chain(self.unsupported_fields.iter().map(|key| format!("the field {key}"))).collect()
    }
}

/// Reads the keys of `[lint]` that [`Lint`] has no field for. A value that is not a boolean suggests a misspelt key.
fn switches<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, bool>, D::Error> {
    let switch = |(key, value): (String, toml::Value)| match value.as_bool() {
        Some(is_on) => Ok((key, is_on)),
        None => {
            let hint = nearest(&key, Lint::KEYS);
            Err(serde::de::Error::custom(format_args!(
                "`{key}` is no key, or takes true or false{hint}"
            )))
        }
    };
    BTreeMap::<String, toml::Value>::deserialize(deserializer)?.into_iter().map(switch).collect()
}

/// `[gate]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gate {
    /// The lowest carried percentage that passes.
    pub floor: Option<Percent>,
    /// Kinds that pass without a reason.
    #[serde(deserialize_with = "allowed")]
    pub allow: Vec<Kind>,
    /// The most findings that may be backlog.
    pub max_backlog: Option<usize>,
}

/// `[report]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// A file whose headline block is kept current.
    #[serde(deserialize_with = "some_typed_path")]
    pub readme: Option<String>,
    /// What the page calls the port.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
