//! Measures how much of an upstream a Markdown port carries, sentence by sentence.
//!
//! Every difference is formatting, an instance of a declared rename, or a [finding](audit::Finding)
//! that needs a reason. A [`Snapshot`] names the files of two trees, from a [`Workspace`] on the
//! disk or from [`File`]s in memory, and an [`Audit`] compares them.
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

// Each module may use only the modules listed above it. `tests/suite/layout.rs` checks that.
mod model;

pub mod text;

mod formats;

mod align;

pub mod audit;

mod suggest;

mod merge;

mod report;

mod store;

mod commands;

mod cli;

#[cfg(test)]
mod testing;

/// The settings that a [`Snapshot`] of files in memory needs.
pub mod config {
    pub use crate::formats::config::Maps;
}

pub use audit::{Audit, Snapshot};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use model::{Digest, Error, File, Result};
pub use store::Workspace;
