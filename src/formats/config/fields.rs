//! Deserializers that validate single fields of the config, such as paths and reasons.

use serde::de::Error as _;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use crate::formats::decisions::{Reason, is_placeholder};
use crate::model::path::{self, Glob};
use crate::model::{Kind, Result};

pub(super) fn typed_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match path::typed(&String::deserialize(deserializer)?) {
        path if path.starts_with('/') || path.get(1..3) == Some(":/") => {
            Err(D::Error::custom("a path must be relative to the folder that holds `parity/`"))
        }
        path => Ok(path),
    }
}

pub(super) fn some_typed_path<'de, D: Deserializer<'de>>(d: D) -> Result<Option<String>, D::Error> {
    typed_path(d).map(Some)
}

/// Reads a list of strings, or a single string as a list of one.
pub(super) fn one_or_many<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: std::str::FromStr<Err: std::fmt::Display>,
{
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        Many(Vec<String>),
    }
    let texts = match Strings::deserialize(deserializer)? {
        Strings::One(text) => vec![text],
        Strings::Many(texts) => texts,
    };
    texts.iter().map(|text| text.parse().map_err(D::Error::custom)).collect()
}

pub(super) fn allowed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Kind>, D::Error> {
    let kinds: Vec<Kind> = one_or_many(deserializer)?;
    kinds.into_iter().map(|kind| kind.explicable().map_err(D::Error::custom)).collect()
}

/// Reads the `reason` of a config rule, and rejects a placeholder such as `TODO`.
pub fn reason<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let reason = String::deserialize(deserializer)?;
    if is_placeholder(&reason) {
        Err(serde::de::Error::custom("`reason` must say why"))
    } else {
        Ok(reason)
    }
}

/// Reads the `reason` of a rename. The only placeholder allowed is `TODO: resolve ID`, which a sync writes when it adds
/// a rename for the conflict `ID`. Allowing it is safe, because that conflict fails the gate until it is resolved.
pub fn reason_or_conflict<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    if Reason::new(&text, None).is_in_conflict() {
        Ok(text)
    } else {
        reason(text.into_deserializer())
    }
}

/// Whether a config rule that is limited to the globs `files` applies to `path`. An empty list means all files.
pub fn covers(files: &[Glob], path: &str) -> bool {
    files.is_empty() || files.iter().any(|glob| glob.matches(path))
}
