//! Markdown to sentences.
//!
//! A sentence's text is canonical: formatting has been taken out and nothing else has, so two
//! sentences differ by more than formatting exactly when their texts or containers differ.
//!
//! ```
//! use pstack_parity::text::Document;
//!
//! let document = Document::parse("* **Pack light.** Open\n  `bag.txt`.")?;
//! let texts: Vec<_> = document.sentences().map(|sentence| sentence.text()).collect();
//! assert_eq!(texts, ["Pack light.", "Open bag.txt."]);
//! # Ok::<(), pstack_parity::text::OverLimit>(())
//! ```

mod builder;
mod definitions;
mod document;
mod front_matter;
mod html;
mod limits;
mod line_ends;
mod links;
mod markdown;
pub(crate) mod operative;
mod prose;
mod sentence;
mod stops;
pub mod visible;
pub(crate) mod words;
mod yaml;

pub use document::{Document, Field};
pub use limits::{MAX_EXPANSION, MAX_FILE_BYTES, MAX_NESTING, OverLimit};
pub(crate) use line_ends::{with_line_ends_of, with_line_feeds};
pub use links::Link;
pub(crate) use prose::{canonical, composed};
pub use sentence::{Container, MarkKind, Medium, Role, Sentence};

/// Whether a file of this name is split into sentences.
pub fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        ["md", "markdown", "mdx", "mdc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}
