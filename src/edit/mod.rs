//! What the writing commands decide. Each takes values, and returns a [`Plan`](crate::plan::Plan).

pub mod accept;
pub mod import;
pub mod init;
pub mod pin;
pub mod preset;
pub(crate) mod rows;
pub mod suggest;
mod toml_text;
