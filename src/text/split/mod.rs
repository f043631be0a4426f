//! From the parser's events to sentences in their canonical text.

pub mod builder;
pub mod definitions;
pub mod false_stops;
pub mod html;
pub mod limits;
pub mod prose;
pub mod scan;
pub mod statements;
pub mod stops;
pub mod syntax;
