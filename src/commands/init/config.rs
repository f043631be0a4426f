//! `init`: the first config of a workspace.

use super::preset::Preset;
use crate::audit::{Audit, Snapshot};
use crate::formats::config::{Map, edit};
use crate::formats::paths::DECISIONS;
use crate::model::{Kind, Result, path};
use crate::suggest;

/// A folder map is inferred when this many files moved with it.
const LEAST_FILES_MAPPED: usize = 2;

/// Names, in lower case and without an extension, that a port has of its own accord.
const OWN_FILES: [&str; 13] = [
    "changelog",
    "changes",
    "history",
    "notice",
    "contributing",
    "code_of_conduct",
    "security",
    "releasing",
    ".github",
    ".gitignore",
    ".gitattributes",
    ".editorconfig",
    ".pre-commit-config",
];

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

/// A config with one map and nothing else, which is enough to read the trees.
pub fn first_config(map: &Map, decisions: &str) -> String {
    let decisions = match decisions {
        DECISIONS => String::new(),
        other => format!("decisions = {}\n", toml_edit::Value::from(other)),
    };
    format!("{HEADER}{decisions}{}", edit::table("map", map))
}

/// The config of `snapshot`, with the folder maps that its trees show, a preset, and examples.
///
/// # Errors
/// When the preset does not fit the config.
pub fn full_config(snapshot: &Snapshot, preset: Option<&Preset>) -> Result<String> {
    let maps = suggest::maps(snapshot, &snapshot.aligner().pair_files());
    let maps = maps.iter().filter(|found| found.1 >= LEAST_FILES_MAPPED);
    let maps: String = maps.map(|(map, _)| edit::table("map", map)).collect();
    let config = snapshot.config.text.clone() + &maps;
    let config = match preset {
        Some(preset) => preset.added_to(&config, snapshot)?,
        None => config,
    };
    Ok(config + EXAMPLES)
}

/// The files and folders that are plainly the port's own, and fail the run.
pub fn own_files(audit: &Audit, snapshot: &Snapshot) -> Vec<String> {
    let added = audit
        .findings
        .iter()
        .filter(|finding| finding.kind == Kind::FileAdded && finding.is_open());
    let own = added.filter_map(|finding| {
        let inside = snapshot.config.map.within_port(&finding.file);
        let top = inside.split('/').next()?;
        let stem = top
            .rsplit_once('.')
            .map(|(stem, _)| stem)
            .filter(|stem| !stem.is_empty())
            .unwrap_or(top);
        let folder = &finding.file[..finding.file.len() - inside.len()];
        OWN_FILES.contains(&&*stem.to_lowercase()).then(|| path::join(folder, top))
    });
    let mut own: Vec<_> = own.collect();
    own.dedup();
    own
}
