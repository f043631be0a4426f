//! The command line: one thin file per command.

mod accept;
mod command;
mod console;
mod diff;
mod fix;
mod init;
mod keys;
mod pin;
mod report;
mod resolve;
mod resolve_interactive;
mod review;
mod score;
mod sentences;
mod suggest;
mod sync;
mod trees;

pub use command::run;
