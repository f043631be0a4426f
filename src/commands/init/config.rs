//! Builds the config that `init` writes for a port that has none yet.

use super::preset::Preset;
use crate::audit::{Audit, Snapshot};
use crate::formats::config::{Map, edit};
use crate::formats::paths::DECISIONS;
use crate::model::{Kind, Result, path};
use crate::suggest::{self, Rule, Suggestion};

/// `init` maps an upstream folder to a differently named port folder only if at least this many files moved there.
const LEAST_FILES_MAPPED: usize = 2;

/// Names, without extension, of housekeeping files that a port commonly adds for itself.
const OWN_FILES: [&str; 13] = [
    "CHANGELOG",
    "CHANGES",
    "HISTORY",
    "NOTICE",
    "CONTRIBUTING",
    "CODE_OF_CONDUCT",
    "SECURITY",
    "RELEASING",
    "Changelog",
    ".gitignore",
    ".gitattributes",
    ".editorconfig",
    ".pre-commit-config",
];

/// Folders in which any file, even a `CHANGELOG.md`, may be read as instructions by an agent.
const INSTRUCTIONS: [&str; 6] =
    ["skills", "agents", "commands", "rules", "prompts", "instructions"];

const HEADER: &str =
    "# What pstack-parity compares. Paths start at the folder that holds parity/.\n";

const EXAMPLES: &str = r#"
# A difference that is permitted wherever it occurs. `pstack-parity suggest` finds them.
# [[rename]]
# from = "OldName"
# to = "NewName"
# reason = "The host's name for it."

# Files that are out of the comparison. The headline counts their sentences.
# [[exclude]]
# files = ["drafts/**"]
# reason = "Not published."

# [gate]
# floor = 95.0      # the least carried percentage
# max-backlog = 40  # the most findings that may wait for review
"#;

/// Returns a minimal config, just enough to load the files. It names upstream's folder and the port's (`map`). It also
/// names the decisions file, if that is not at the default path.
pub fn first_config(map: &Map, decisions: &str) -> String {
    let decisions = match decisions {
        DECISIONS => String::new(),
        other => format!("decisions = {}\n", toml_edit::Value::from(other)),
    };
    format!("{HEADER}{decisions}{}", edit::table("map", map))
}

/// Returns the config of `snapshot` with these added: mappings for folders that the port has moved, the default lints,
/// the rules of `preset`, and commented-out examples.
///
/// # Errors
/// When the preset does not fit the config.
pub fn full_config(snapshot: &Snapshot, preset: Option<&Preset>) -> Result<String> {
    let maps = suggest::maps(snapshot, &[], &snapshot.aligner().pair_files());
    let table = |it: &Suggestion| match &it.rule {
        Rule::Map(map) if it.clears >= LEAST_FILES_MAPPED => edit::table("map", map),
        _ => String::new(),
    };
    let maps = String::from_iter(maps.iter().map(table));
    let has_skills = snapshot
        .upstream
        .iter()
        .chain(snapshot.port.iter())
        .any(|it| it.path.ends_with("SKILL.md"));
    let skills = if has_skills { "skills = true\n" } else { "" };
    let config = format!(
        "{}{maps}\n[lint]\nlinks = true\nconflict-markers = true\n{skills}",
        snapshot.config.text
    );
    let config = match preset {
        Some(preset) => preset.added_to(&config, snapshot)?,
        None => config,
    };
    Ok(config + EXAMPLES)
}

/// Returns the housekeeping files that only the port has and that have no reason yet, such as `CHANGELOG.md`.
///
/// `init` suggests a waiver for them. Folders are never returned, since a folder's waiver would also cover agent
/// instructions added there later.
pub fn own_files(audit: &Audit, snapshot: &Snapshot) -> Vec<String> {
    let is_own = |path: &&str| {
        let inside = snapshot.config.map.within_port(path);
        let stem = inside.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty());
        let is_workflow =
            path::split(inside).0 == ".github/workflows" && !path::is_markdown(inside);
        (OWN_FILES.contains(&stem.unwrap_or(inside)) || is_workflow)
            && !path.split('/').any(|it| INSTRUCTIONS.contains(&it))
    };
    let added = audit.findings.iter().filter(|it| it.kind == Kind::FileAdded && it.is_open());
    added.map(|finding| &*finding.file).filter(is_own).map(str::to_owned).collect()
}
