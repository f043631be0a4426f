//! Formats user text for a terminal or for Markdown, with the changed words marked.

pub mod escape;
pub mod marks;
pub mod terminal;
