//! `parity/upstream.lock`: where each upstream in `upstream/` was copied from, and a digest of each of its files.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use super::paths::{LOCK, UPSTREAM};
use super::toml_file::from_toml;
use crate::model::{Digest, Error, Fingerprint, Mode, Result, path};

const FORMAT: u32 = 1;

/// The pinned upstreams, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lock(pub BTreeMap<String, Pin>);

/// What the lock file records about one upstream that was copied into `upstream/`: its source and its files.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// Where upstream was fetched from: a URL with no credentials, or a path relative to the workspace's root.
    pub origin: String,
    /// The full hash of the pinned commit, if the origin is a git repository.
    pub commit: Option<String>,
    /// The subfolder of the origin that holds upstream. `None` if upstream is the whole origin.
    pub subdir: Option<String>,
    /// The version that upstream states in its `plugin.json` or `package.json`.
    pub version: Option<String>,
    /// The digest and mode of each file, by the file's path inside the upstream.
    pub files: BTreeMap<String, Locked>,
}

/// What the lock records about one file of a [`Pin`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Locked {
    /// The SHA-256 digest of the file's content.
    pub sha256: Digest,
    /// Whether the file is plain, executable or a symbolic link.
    pub mode: Mode,
}

/// Returns `upstream/NAME`, the folder that holds the copy of the upstream called `name`.
pub fn folder(name: &str) -> String {
    path::join(UPSTREAM, name)
}

/// Whether `name` can be the name of an upstream, and so of its folder.
pub fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

impl Lock {
    /// Parses the text of `parity/upstream.lock`.
    ///
    /// # Errors
    /// When `text` is not a lock file of a known format, or has a name or a path that leads out of an upstream's
    /// folder.
    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Stored {
            format: u32,
            #[serde(default)]
            upstream: BTreeMap<String, Pin>,
        }
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let stored = from_toml::<Stored>(LOCK, text);
        let format = match &stored {
            Ok(stored) => stored.format,
            Err(_) => from_toml::<Versioned>(LOCK, text)?.format,
        };
        if format != FORMAT {
            let message = format!(
                "has format {format}, and this release reads {FORMAT}; upgrade pstack-parity"
            );
            return Err(Error::in_file(LOCK, message));
        }
        let pins = stored?.upstream;
        let names = pins.keys().filter(|name| !is_valid_name(name));
        let paths =
            pins.values().flat_map(|pin| pin.files.keys()).filter(|file| !path::is_confined(file));
        match names.chain(paths).next() {
            Some(bad) => {
                Err(Error::in_file(LOCK, format!("`{bad}` does not stay inside `{UPSTREAM}/`")))
            }
            None => Ok(Self(pins)),
        }
    }

    /// Returns the text of the lock file: sorted TOML, with one line per pinned file.
    pub fn to_toml(&self) -> String {
        let mut toml =
            format!("# Written by `pstack-parity pin`. Do not edit.\nformat = {FORMAT}\n");
        for (name, pin) in &self.0 {
            let name = toml_edit::Key::new(name);
            let _ = writeln!(toml, "\n[upstream.{name}]");
            let origin = Some(&pin.origin);
            let fields = [origin, pin.commit.as_ref(), pin.subdir.as_ref(), pin.version.as_ref()];
            for (key, value) in ["origin", "commit", "subdir", "version"].iter().zip(fields) {
                toml.extend(
                    value.map(|value| format!("{key} = {}\n", toml_edit::Value::from(value))),
                );
            }
            let _ = writeln!(toml, "\n[upstream.{name}.files]");
            for (file, Locked { sha256, mode }) in &pin.files {
                let file = toml_edit::Key::new(file);
                let mode = mode.octal();
                let _ = writeln!(toml, "{file} = {{ sha256 = \"{sha256}\", mode = \"{mode}\" }}");
            }
        }
        toml
    }
}

impl Locked {
    /// Returns a message if the content or the mode of `file` differs from what the lock records. The mode is compared
    /// only on systems that keep modes.
    pub fn fault(&self, file: Fingerprint) -> Option<&'static str> {
        if file.digest != self.sha256 && file.content() != self.sha256 {
            Some("its content differs from the lock")
        } else {
            file.mode
                .is_some_and(|mode| mode != self.mode)
                .then_some("its mode differs from the lock")
        }
    }
}

impl Pin {
    /// Returns the URL that upstream was fetched from. `None` if it came from a path on someone's machine.
    pub fn public_origin(&self) -> Option<&str> {
        is_remote(&self.origin).then_some(&self.origin)
    }

    /// Returns a name for the pinned release: its version, or else its short commit hash, or else a short digest of its
    /// files.
    pub fn release(&self) -> String {
        let digest =
            || Digest::of_list(self.files.iter().map(|(path, file)| (&**path, file.sha256)));
        let short =
            || format!("{:.7}", self.commit.clone().unwrap_or_else(|| digest().to_string()));
        self.version.clone().unwrap_or_else(short)
    }
}

/// Whether `source` is a URL or `host:path`, and not on this machine.
pub fn is_remote(source: &str) -> bool {
    let scheme_or_host = source.split_once(':').map(|(before, _)| before);
    scheme_or_host
        .is_some_and(|before| before.len() > 1 && before != "file" && !before.contains(['/', '\\']))
}
