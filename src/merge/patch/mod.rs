//! Writes ready changes into the port's own Markdown.
//!
//! No model of Markdown says where a bullet, a fence or a bar must go. Instead each change has a
//! few candidate splices, least intrusive first, and one counts only if the result splits into
//! exactly the intended sentences.

mod file;
mod hunk;
mod layout;
mod patcher;
mod renames;
mod splice;
mod tidy;
mod verify;
mod words;

pub use file::{apply, renamed};
