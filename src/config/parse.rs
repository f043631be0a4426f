//! Reads the config, and says where and how it is wrong.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use super::{CONFIG, Config};
use crate::audit::Kind;
use crate::error::nearest;
use crate::{Error, Result, path};

impl Config {
    /// Reads the text of a config file.
    ///
    /// # Errors
    /// With the line of the first mistake, and the nearest valid name for an unknown key.
    pub fn parse(text: &str) -> Result<Self> {
        let config: Self = from_toml(CONFIG, text)?;
        let maps = &config.map.0;
        let doubled = |&(nth, map): &(usize, &super::Map)| {
            maps[..nth].iter().any(|earlier| earlier.upstream == map.upstream)
        };
        match maps.iter().enumerate().find(doubled) {
            Some((_, map)) => {
                let message = format!("two maps start from `{}`; keep one", map.upstream);
                Err(Error::on_line(CONFIG, line_of(text, &map.upstream), message))
            }
            None => Ok(config),
        }
    }
}

/// Reads any of the product's TOML files.
pub(crate) fn from_toml<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let message = error.message().trim().replace('\n', "; ");
        let mut names = message.split('`').skip(1).step_by(2);
        match names.next().filter(|_| message.starts_with("unknown field")) {
            Some(key) => {
                Error::on_line(path, line, format!("unknown key `{key}`{}", nearest(key, names)))
            }
            None => Error::on_line(path, line, message),
        }
    })
}

/// The line of the config on which `value` is set, for a mistake that shows only later.
pub(crate) fn line_of(config: &str, value: &str) -> usize {
    let sets = |line: &str| {
        let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
        !line.trim_start().starts_with('#')
            && quoted.any(|text| text == value || path::typed(text) == value)
    };
    1 + config.lines().position(sets).unwrap_or(0)
}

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

/// A list, or one string for a list of one.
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
