//! `index.html`: one file that works offline. All of users' text goes through `maud`, which escapes it.

mod findings;
mod frame;
mod paged;
mod tables;

pub use frame::render;
