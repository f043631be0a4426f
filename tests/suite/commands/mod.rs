//! Each command, run as a user would run it.

mod accept;
mod config;
mod decisions;
mod hosts;
mod ignored;
mod init;
#[cfg(unix)]
mod input;
mod lints;
mod passages;
mod pin;
mod reasons;
mod report;
mod resolve;
mod score;
mod since;
mod suggest;
mod sync;
mod text_stays_text;
