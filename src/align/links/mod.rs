//! Compares links by where they lead. Two links are the same if the port's link leads to the port's version of the
//! file, folder or heading that upstream's link leads to.

pub mod address;
mod counterparts;
mod follow;

pub use counterparts::{ChangedAnchors, Links, Page};
pub use follow::{Anchors, FileLinks};
