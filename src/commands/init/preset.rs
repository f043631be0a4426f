//! Presets: ready-made config rules for porting to a known host, such as Codex. Each is one file in `presets/`.

use std::collections::BTreeSet;

use include_dir::{Dir, include_dir};
use toml_edit::{DocumentMut, Item};

use crate::audit::Snapshot;
use crate::formats::config::{Config, Forbid, Forbidden, Rename, Term, edit};
use crate::formats::{lock, manifest};
use crate::model::path::{self, Glob};
use crate::model::{Result, Tree, nearest};

static PRESETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/commands/init/presets");

/// In a preset's TOML file, this placeholder is replaced with a regex that matches the name of any upstream skill.
const SKILLS: &str = "SKILL_NAMES";
/// In a preset's TOML file, this placeholder is replaced with a regex that matches the name of any skill, upstream or
/// in the port.
const ALL_SKILLS: &str = "ALL_SKILLS";
/// In a preset's TOML file, this placeholder is replaced with the name of the upstream plugin.
const PLUGIN: &str = "PLUGIN_NAME";

/// Ready-made config rules for porting to one host: renames, forbidden terms and lints.
#[derive(Debug, Clone)]
pub struct Preset {
    text: &'static str,
}

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    PRESETS
        .files()
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

/// Lists the hosts that have ready-made rules for `init --preset`, such as `codex`.
pub fn hosts() -> impl Iterator<Item = &'static str> {
    all().map(|(host, _)| host)
}

impl std::str::FromStr for Preset {
    type Err = String;

    fn from_str(host: &str) -> Result<Self, String> {
        let found = all().find(|(known, _)| *known == host).map(|(_, text)| Self { text });
        found.ok_or_else(|| format!("no preset is called `{host}`{}", nearest(host, hosts())))
    }
}

impl Preset {
    /// Returns the text of `config` with this preset's rules added. Skips rules that `config` already has, and renames
    /// that match nothing upstream.
    ///
    /// # Errors
    /// When `config` is not valid.
    pub fn added_to(&self, config: &str, snapshot: &Snapshot) -> Result<String> {
        let text = self
            .text
            .replace("\r\n", "\n")
            .replace(SKILLS, &alternatives(skill_names(&snapshot.upstream)))
            .replace(
                ALL_SKILLS,
                &alternatives([&snapshot.upstream, &snapshot.port].map(skill_names).concat()),
            )
            .replace(PLUGIN, &plugin_name(snapshot));
        let rules = Config::parse(&text)?;
        let own = Config::parse(config)?;
        let is_new = |rule: &&Rename| {
            own.rename.iter().all(|known| known.from.to_string() != rule.from.to_string())
        };
        let renames: Vec<_> = rules.rename.iter().filter(is_new).collect();
        let found = snapshot.loader.pass(&snapshot.upstream, |_, file| {
            let file = snapshot.loader.load(file)?;
            Ok(Vec::from_iter(renames.iter().map(|rule| rule.is_in(file.document()))))
        })?;
        let occurring = (0..renames.len()).filter(|&rule| found.iter().any(|file| file[rule]));
        let renames = occurring.map(|rule| edit::table("rename", renames[rule]));
        let term = |rule: &Forbid| match &rule.what {
            Forbidden::Term(term) => term.to_string(),
            Forbidden::CopiesOf(folder) => folder.clone(),
        };
        let known = Vec::from_iter(own.forbid.iter().map(term));
        let files = instructions(snapshot);
        let forbids = rules.forbid.iter().filter(|rule| !known.contains(&term(rule)));
        let forbids = forbids
            .map(|rule| edit::table("forbid", &Forbid { files: files.clone(), ..rule.clone() }));
        let config = edit::appended(config, &renames.chain(forbids).collect::<String>())?;

        let lints = text
            .parse::<DocumentMut>()
            .ok()
            .and_then(|mut preset| preset.remove("lint")?.into_table().ok());
        edit::edited(&config, |document| {
            let own = document.entry("lint").or_insert(toml_edit::table());
            for (key, value) in lints.into_iter().flatten() {
                if let slot @ Item::None = &mut own[&*key] {
                    *slot = value;
                }
            }
        })
    }
}

/// Returns the name in the upstream plugin's manifest, or else the name that `pin` gave the upstream.
fn plugin_name(snapshot: &Snapshot) -> String {
    let (name, folder) = snapshot.upstream_folders().into_iter().next().unwrap_or_default();
    let files = snapshot
        .upstream
        .iter()
        .filter_map(|file| Some(file.at(path::below(&folder, &file.path)?.to_owned())));
    let own = manifest::field(&files.collect(), "name").filter(|name| lock::is_valid_name(name));
    own.unwrap_or_else(|| name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-"))
}

/// Returns globs for the port's files that a host reads as instructions: skills and agents.
///
/// A preset forbids terms only in these files, since a README may have good reason to name upstream's host.
fn instructions(snapshot: &Snapshot) -> Vec<Glob> {
    let is_usual = |path: &str| path.split('/').any(|name| matches!(name, "skills" | "agents"));
    let places = snapshot.upstream.iter().filter_map(|file| {
        let is_instruction = file.path.ends_with("/SKILL.md") || is_usual(&file.path);
        let path = snapshot
            .config
            .map
            .destination(&file.path)
            .filter(|path| is_instruction && !is_usual(path))?;
        let mut ports = snapshot.config.map.0.iter().map(|map| &map.port);
        ports.find(|port| path::below(port, &path).is_some()).map(|port| path::join(port, "**"))
    });
    let globs = ["**/skills/**", "**/agents/**"]
        .map(str::to_owned)
        .into_iter()
        .chain(BTreeSet::from_iter(places));
    globs.filter_map(|glob| glob.parse().ok()).collect()
}

/// Finds each regex in the config that lists all of the old upstream's skills, and adds the new upstream's skills to
/// it. Returns the config's text.
///
/// For example, `(plan|ship)` becomes `(review|plan|ship)` when upstream adds the skill `review`.
pub fn with_new_skills(old: &Snapshot, new: &Snapshot) -> Result<String> {
    let known = skill_names(&old.upstream);
    let now = skill_names(&new.upstream);
    let widened = |term: &Term| {
        let Term::Pattern(pattern) = term else { return None };
        let mut groups =
            pattern.as_str().split('(').filter_map(|rest| Some(rest.split_once(')')?.0));
        let is_list = |group: &&str| {
            group.split('|').all(is_name)
                && known.iter().all(|name| group.split('|').any(|it| it == *name))
        };
        let list = groups.find(|group| !known.is_empty() && is_list(group))?;
        let names = alternatives(list.split('|').chain(now.iter().copied()).collect());
        let is_longer = names.split('|').count() > list.split('|').count();
        is_longer.then(|| pattern.as_str().replacen(&format!("({list})"), &format!("({names})"), 1))
    };
    let renames =
        old.config.rename.iter().enumerate().map(|(nth, rule)| ("rename", nth, &rule.from));
    let forbids = old.config.forbid.iter().enumerate().filter_map(|(nth, rule)| match &rule.what {
        Forbidden::Term(term) => Some(("forbid", nth, term)),
        Forbidden::CopiesOf(_) => None,
    });
    let patterns =
        renames.chain(forbids).filter_map(|(name, nth, term)| Some((name, nth, widened(term)?)));
    match Vec::from_iter(patterns) {
        patterns if patterns.is_empty() => Ok(old.config.text.clone()),
        patterns => edit::edited(&old.config.text, |document| {
            for (name, nth, pattern) in patterns {
                document[name][nth]["pattern"] = toml_edit::value(pattern);
            }
        }),
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn skill_names(tree: &Tree) -> Vec<&str> {
    let skills = tree.iter().filter_map(|file| file.path.strip_suffix("/SKILL.md"));
    skills.map(|folder| path::split(folder).1).filter(|name| is_name(name)).collect()
}

/// Joins `names` into a regex such as `plan-all|plan`, the longest first so that a shorter name cannot match early.
///
/// With no names, the regex matches any skill name.
fn alternatives(mut names: Vec<&str>) -> String {
    names.sort_by_key(|name| (std::cmp::Reverse(name.len()), *name));
    names.dedup();
    if names.is_empty() { "[a-z][a-z0-9-]*".to_owned() } else { names.join("|") }
}
