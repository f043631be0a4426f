//! Reads fields, such as the version, from a plugin's manifest: its `plugin.json` or `package.json`.

use crate::model::{Tree, path};

/// Whether the file at `path` is called `plugin.json` or `package.json`, and so may be a plugin's manifest.
pub fn may_be_at(path: &str) -> bool {
    matches!(path::split(path).1, "plugin.json" | "package.json")
}

/// Returns the string at `key` in the plugin's manifest. Looks first in `plugin.json` in a top-level dot folder of
/// `files`, such as `.claude-plugin/`, and then in the top-level `package.json`.
pub fn field(files: &Tree, key: &str) -> Option<String> {
    let rank = |path: &str| match path::split(path) {
        (folder, "plugin.json") if folder.starts_with('.') && !folder.contains('/') => Some(0),
        (".", "package.json") => Some(1),
        _ => None,
    };
    let values = files.iter().filter_map(|file| {
        let rank = rank(&file.path)?;
        let manifest: serde_json::Value = serde_json::from_str(&file.text().ok()??).ok()?;
        Some((rank, &file.path, manifest.get(key)?.as_str()?.to_owned()))
    });
    values.min().map(|(.., value)| value)
}
