//! Reads TOML, and says where and how it is wrong.

use serde::de::DeserializeOwned;

use crate::model::{Error, Result, nearest};

/// Parses `text` as TOML. An error names `path` and the line, and suggests the nearest valid key for an unknown one.
pub fn from_toml<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let message = error.message().trim().replace('\n', "; ");
        let mut names = message.split('`').skip(1).step_by(2);
        match names.next() {
            Some(key) if message.starts_with("unknown field") => {
                Error::on_line(path, line, format!("unknown key `{key}`{}", nearest(key, names)))
            }
            _ => Error::on_line(path, line, message),
        }
    })
}
