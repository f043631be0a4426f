//! The top level of `parity/config.toml`, and its `[lint]`, `[gate]` and `[report]` tables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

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
    /// Which upstream folders or files are compared with which paths of the port.
    pub map: Maps,
    /// The rules that leave files out of the comparison.
    pub exclude: Vec<Exclude>,
    /// The rules that allow the port to write one term for another.
    pub rename: Vec<Rename>,
    /// The lint rules for terms and copied files that the port must not contain.
    pub forbid: Vec<Forbid>,
    /// The lint rules for files and text that the port must contain.
    pub require: Vec<Require>,
    /// The lints other than `forbid` and `require`.
    pub lint: Lint,
    /// The settings of the gate, such as the lowest score that passes.
    pub gate: Gate,
    /// The settings of the `report` command.
    pub report: Report,
    /// The text of the config file that these settings were parsed from.
    #[serde(skip)]
    pub text: String,
}

impl Config {
    /// Reads the text of a config file.
    ///
    /// # Errors
    /// When `text` is not a valid config. The error gives the line of the first mistake and, for an unknown key, the
    /// nearest valid one.
    pub fn parse(text: &str) -> Result<Self> {
        let mut config = Self { text: text.to_owned(), ..from_toml(CONFIG, text)? };
        let outputs = Vec::from_iter(config.rename.iter().map(|it| it.to.clone()));
        for (nth, rule) in config.rename.iter_mut().enumerate() {
            let others = outputs[..nth].iter().chain(&outputs[nth + 1..]);
            let feeding = others.filter(|to| !rule.replacements(to).is_empty());
            let literal = |to: &String| to.split('$').next().unwrap_or_default().to_owned();
            rule.written_by_others = feeding.map(literal).collect();
        }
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

    /// Returns the path that the file `upstream` should have in the port, according to the `[[map]]` tables and the
    /// renames that apply to paths. `None` if no map covers the file.
    pub fn destination(&self, upstream: &str) -> Option<String> {
        self.map.renamed_destination(upstream, &self.rename)
    }

    /// Returns a line number in the config file for each `[[name]]` table, such as `[[rename]]`. It is the line of the
    /// table's first value.
    pub fn lines_of(&self, name: &str) -> Vec<usize> {
        let document = DeTable::parse(&self.text).ok();
        let rules = document.as_ref().and_then(|it| it.get_ref().get(name)?.get_ref().as_array());
        let line = |rule: &toml::Spanned<DeValue<'_>>| {
            let values = rule.get_ref().as_table().into_iter().flat_map(DeTable::values);
            let start = values.map(|value| value.span().start).min().unwrap_or(rule.span().start);
            self.line_at(start)
        };
        rules.into_iter().flatten().map(line).collect()
    }

    /// Returns the number of the line that sets `key` in the table called `table`, or else 1.
    pub fn line_of_key(&self, table: &str, key: &str) -> usize {
        let document = DeTable::parse(&self.text).ok();
        let value = document.as_ref().and_then(|it| it.get_ref().get(table)?.get_ref().get(key));
        value.map_or(1, |it| self.line_at(it.span().start))
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.text[..offset].matches('\n').count()
    }

    /// Returns the number of the config's first line that has `value` in quotes, or else 1. This gives a line number to
    /// an error that is found after parsing.
    pub fn line_of(&self, value: &str) -> usize {
        let sets = |line: &str| {
            let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
            !line.trim_start().starts_with('#')
                && quoted.any(|text| text == value || path::typed(text) == value)
        };
        1 + self.text.lines().position(sets).unwrap_or(0)
    }

    /// Returns the paths of the tool's own files and folders, such as `parity/`. They do not count as part of the port
    /// unless a `[[map]]` names them.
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

    /// Splits `tree` in two: first the files that an `[[exclude]]` rule covers, then the rest.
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

    /// Returns the folders that `[[forbid]]` rules name in `copies-of`. The port may not contain copies of their files.
    pub fn copied_folders(&self) -> impl Iterator<Item = &String> {
        self.forbid.iter().filter_map(|rule| match &rule.what {
            Forbidden::CopiesOf(folder) => Some(folder),
            Forbidden::Term(_) => None,
        })
    }

    /// Returns the first `[[exclude]]` rule that covers the file at `path`.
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

/// The config's `[lint]` table, which turns on optional checks of the port's files. All are off by default.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Lint {
    /// Whether to check that relative links, images, anchors and paths point at something that exists.
    pub links: bool,
    /// Whether to check that each `SKILL.md` has a valid name and description.
    pub skills: bool,
    /// The faults, such as a missing `name`, that the host tolerates. The `skills` lint does not report them.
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
    /// A fault in the front matter of a `SKILL.md` that the config can allow, with `skills-allow` in `[lint]`.
    SkillAllowance {
        /// A front matter value contains `: ` and is not in quotes.
        UnquotedColon = "unquoted-colon",
        /// The skill's front matter has no `name`.
        NoName = "no-name",
        /// The skill's `name` differs from the name of its folder.
        OtherName = "other-name",
        /// The skill's front matter has no `description`.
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
    /// The keys of the `[lint]` table that have their own field in `Lint`. All other keys go into `switches`.
    pub const KEYS: [&str; 4] = ["links", "skills", "skills-allow", "unsupported-fields"];

    /// Returns a readable name for each lint that is turned on, such as `links` or `the field model`.
    pub fn checks(&self) -> Vec<String> {
        let others = self.switches.iter().map(|(key, &is_on)| (key.as_str(), is_on));
        let switches = [("links", self.links), ("skills", self.skills)].into_iter().chain(others);
        let on = switches.filter(|&(_, is_on)| is_on).map(|(key, _)| key.replace('-', " "));
        on.chain(self.unsupported_fields.iter().map(|key| format!("the field {key}"))).collect()
    }
}

/// Reads the keys of `[lint]` that [`Lint`] has no field for. Each value must be a boolean. A key with any other value
/// is probably misspelt, so the error suggests the most similar name in `Lint::KEYS`.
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

/// The config's `[gate]` table, which adjusts when a run fails.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gate {
    /// The lowest carried percentage that passes.
    pub floor: Option<Percent>,
    /// The kinds of finding that pass the gate without a reason.
    #[serde(deserialize_with = "allowed")]
    pub allow: Vec<Kind>,
    /// The largest number of findings that may have the reason `backlog`, which means known but not yet reviewed.
    pub max_backlog: Option<usize>,
}

/// The config's `[report]` table: the settings of the `report` command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// A file in which `report` updates the score, between `<!-- parity:begin -->` and `<!-- parity:end -->`.
    #[serde(deserialize_with = "some_typed_path")]
    pub readme: Option<String>,
    /// The port's name on the page that `report` writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
