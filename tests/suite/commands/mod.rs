//! Each command, run as a user would run it.

mod accept;
mod base;
mod clones;
mod config;
mod decisions;
mod fix;
mod hosts;
mod ignored;
mod init;
#[cfg(unix)]
mod input;
mod links;
mod lints;
mod passages;
mod pin;
mod private;
mod reasons;
mod report;
mod resolve;
mod score;
mod sections;
mod server;
mod since;
mod successors;
mod suggest;
mod sync;
mod text_stays_text;
