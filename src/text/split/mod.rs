//! Turns the text of parsed blocks into sentences, with formatting removed.

pub mod builder;
pub mod definitions;
pub mod false_stops;
pub mod html;
pub mod limits;
pub mod margin;
pub mod prose;
pub mod scan;
pub mod statements;
pub mod stops;
pub mod syntax;
