//! Reads YAML and TOML front matter, and turns its fields into sentences.

pub mod fields;
pub mod values;
pub mod yaml;
