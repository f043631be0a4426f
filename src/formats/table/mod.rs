//! Reads and writes tab- or comma-separated tables, and tolerates the ways in which people and spreadsheets save them.

pub mod cell;
pub mod records;
