//! The commands, such as `score` and `sync`, as functions. None of them writes a file: a command that changes files
//! returns a plan of the edits along with its result.

pub mod accept;
pub mod fix;
pub mod init;
pub mod pin;
pub mod report;
pub mod resolve;
mod saved_audits;
pub mod score;
pub mod suggest;
pub mod sync;
