//! The files of `evidence/`. The same input gives the same bytes.

mod badge;
mod charts;
mod facts;
mod files;
mod page;
mod readme;
mod svg;

pub use files::{Existing, JSON, OWNED, PAGE, is_signed, render};
