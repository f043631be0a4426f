//! Markdown to a tree of blocks, whose leaves are sentences.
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
//! # Ok::<(), pstack_parity::Error>(())
//! ```

mod block;
mod builder;
pub(crate) mod citations;
mod definitions;
mod destination;
mod document;
mod emphasis;
mod enclosures;
mod false_stops;
pub(crate) mod flow;
mod front_matter;
pub(crate) mod headline_block;
mod html;
mod limits;
mod links;
mod loader;
mod markdown;
mod offsets;
pub(crate) mod operative;
mod outline;
mod parents;
mod prose;
mod record;
mod scan;
mod sentence;
mod site;
mod statements;
mod stops;
mod syntax;
mod tree;
pub(crate) mod words;
mod yaml;
pub(crate) mod yaml_values;

pub use block::Block;
pub(crate) use destination::{canonical_destination, destinations};
pub use document::Document;
pub(crate) use document::Field;
pub(crate) use emphasis::Emphasis;
pub(crate) use enclosures::Enclosures;
pub(crate) use limits::{MAX_NESTING, OverLimit};
pub(crate) use loader::{LoadedFile, Loader, sentences_of};
pub(crate) use outline::Step;
pub(crate) use prose::canonical;
pub(crate) use record::{CodeBreak, Container, MarkKind, Medium, Role, Syntax, Unrendered};
pub use sentence::Sentence;
pub(crate) use site::Site;
pub(crate) use syntax::Dialect;
pub use tree::BlockKind;
