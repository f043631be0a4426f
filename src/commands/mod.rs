//! Each command as a function from a request to a result and a plan. None of them writes.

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
