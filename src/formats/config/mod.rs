//! `parity/config.toml`: what to compare, renames, lints and the gate.

pub mod edit;
mod fields;
mod maps;
mod rules;
mod settings;

pub use maps::{Map, Maps};
pub use rules::{Exclude, Forbid, Forbidden, Rename, Require, Term};
pub use settings::{Config, Gate, Lint};
