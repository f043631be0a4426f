//! The manifest of a plugin.

use crate::model::{Tree, path};

/// Whether a file has the name of a manifest.
pub fn may_be_at(path: &str) -> bool {
    matches!(path::split(path).1, "plugin.json" | "package.json")
}

/// The string at `key` in a `plugin.json` in a hidden top folder of `files`, or else in the top `package.json`.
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
