//! Finds things in a parsed document: links, anchors, numbered steps and emphasis.

pub mod citations;
pub mod destination;
pub mod emphasis;
mod labels;
pub mod links;
pub mod outline;
pub mod site;
