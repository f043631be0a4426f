//! What a sync leaves to a person.

pub mod rows;
pub mod splice;
