//! All access to the disk and to git: reads files from folders and commits, and applies plans.

mod apply;
mod check;
mod credentials;
mod disk;
mod editor;
mod folder;
mod git;
mod history;
mod ignores;
mod load;
mod log;
mod past;
mod remote;
mod sides;
mod source;
mod tracked;
mod untracked;
mod vendored;
mod walk;
mod workspace;
mod write;

pub use disk::{read_markdown, read_text};
pub use editor::edited;
pub use remote::NO_REVISION;
pub use source::{Fetched, Source, Tip};
pub use untracked::Leniency;
pub use vendored::stored;
pub use workspace::Workspace;
