//! Users' text as a terminal or Markdown shows it, with the changed words marked.

pub mod escape;
pub mod marks;
pub mod terminal;
