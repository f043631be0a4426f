//! Front matter as fields and sentences.

pub mod fields;
pub mod values;
pub mod yaml;
