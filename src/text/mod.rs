//! Parses Markdown into a tree of blocks that hold sentences.
//!
//! Only formatting is removed from a sentence's text. So two sentences count as the same if they have the same
//! text, the same kind of block and the same live markup, such as links.
//!
//! ```
//! use pstack_parity::text::Document;
//!
//! let document = Document::parse("* **Pack light.** Open\n  `bag.txt`.")?;
//! let texts: Vec<_> = document.sentences().map(|sentence| sentence.text()).collect();
//! assert_eq!(texts, ["Pack light.", "Open bag.txt."]);
//! # Ok::<(), pstack_parity::Error>(())
//! ```

mod document;
pub(crate) mod flow;
pub(crate) mod front_matter;
pub(crate) mod headline_block;
mod loader;
pub(crate) mod lookup;
mod markdown;
pub(crate) mod operative;
pub(crate) mod split;
pub(crate) mod tree;
pub(crate) mod words;

pub use document::Document;
pub(crate) use document::Field;
pub(crate) use loader::{LoadedFile, Loader, sentences_of};
pub(crate) use lookup::destination::{canonical_destination, destinations};
pub(crate) use lookup::emphasis::Emphasis;
pub(crate) use lookup::outline::Step;
pub(crate) use lookup::site::Site;
pub(crate) use split::limits::{MAX_NESTING, OverLimit};
pub(crate) use split::prose::canonical;
pub(crate) use split::syntax::Dialect;
pub use tree::block::Block;
pub(crate) use tree::enclosures::{Enclosure, Enclosures};
pub use tree::nodes::BlockKind;
pub(crate) use tree::record::{CodeBreak, Container, MarkKind, Medium, Role, Syntax, Unrendered};
pub use tree::sentence::Sentence;
