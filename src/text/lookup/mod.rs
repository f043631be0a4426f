//! What can be looked up in a document once it is split: links, anchors, steps and emphasis.

pub mod citations;
pub mod destination;
pub mod emphasis;
pub mod links;
pub mod outline;
pub mod site;
