//! Formats a user's text for a terminal or for Markdown: escapes it, and highlights the words that have changed.

pub mod escape;
pub mod marks;
pub mod terminal;
