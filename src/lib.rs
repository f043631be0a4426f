//! Measures how much of an upstream a Markdown port carries, sentence by sentence.
//!
//! Every difference is formatting, an instance of a declared rename, or a [finding](audit::Finding)
//! that needs a reason. Data flows one way, and only the two ends touch the outside:
//!
//! | Stage | Takes | Gives |
//! |---|---|---|
//! | [`workspace`] | the disk, git | a [`Snapshot`] |
//! | [`text`] | Markdown | sentences |
//! | [`align`] | files and sentences | pairs |
//! | [`audit`] | pairs, [`decisions`], [`config`], [`lock`] | an [`Audit`] |
//! | [`report`] | an audit | text, JSON, Markdown, HTML, charts |
//! | [`edit`], [`sync`] | an audit | a [`Plan`](plan::Plan), which [`workspace`] applies |
//!
//! ```
//! use pstack_parity::audit::Kind;
//! use pstack_parity::config::Maps;
//! use pstack_parity::{Audit, File, Snapshot};
//!
//! let upstream = File::new("kit/a.md", "Fill the kettle. Never leave it on the stove.")?;
//! let port = File::new("port/a.md", "Fill the *kettle*.\nLeave it on the stove.")?;
//! let audit = Audit::new(&Snapshot::of_trees(Maps::single("kit", "port"), vec![upstream], vec![port]))?;
//!
//! assert_eq!(audit.summary.sentences.percent().to_string(), "50.00%");
//! assert_eq!(audit.findings[0].kind, Kind::Altered);
//! # Ok::<(), pstack_parity::Error>(())
//! ```

pub mod align;
pub mod audit;
mod blob;
pub mod config;
pub mod decisions;
mod digest;
pub mod edit;
mod error;
mod fetched;
mod file;
pub mod lock;
pub mod path;
pub mod plan;
mod readme_block;
pub mod report;
mod snapshot;
pub mod sync;
#[cfg(test)]
mod testing;
pub mod text;
pub mod workspace;

pub use audit::Audit;
pub use blob::Blob;
pub use digest::Digest;
pub use error::{Error, Result};
pub use fetched::{Commit, Fetched};
pub use file::{Content, File};
pub use snapshot::{Listing, Snapshot};
