//! Delimited tables, as people and spreadsheets save them.

pub mod cell;
pub mod records;
