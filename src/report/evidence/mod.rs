//! Renders the files that the `report` command writes into `evidence/`. The same input always gives the same bytes.

mod address;
mod badge;
mod bars;
mod charts;
mod facts;
mod files;
mod page;
mod provenance;
mod readme;
mod svg;

pub use files::{Existing, JSON, OWNED, PAGE, is_signed, render};
pub use provenance::is_sync_audit;
