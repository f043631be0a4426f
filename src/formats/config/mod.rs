//! `parity/config.toml`: what to compare, renames, lints and the gate.

pub mod edit;
mod fields;
mod forms;
mod maps;
mod rename;
mod rules;
mod settings;
mod term;

pub use maps::{Map, Maps};
pub use rename::{Rename, Sites};
pub use rules::{Exclude, Forbid, Forbidden, Require};
pub use settings::{Config, Gate, Lint, SkillAllowance};
pub(crate) use term::Expression;
pub use term::{BytePairs, RequiredWords, Term, TermFilter};
