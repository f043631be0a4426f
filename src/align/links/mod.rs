//! Compares links by target: two links are the same if the port's leads to the counterpart of upstream's target.

pub mod address;
mod counterparts;
mod follow;

pub use counterparts::{ChangedAnchors, Links, Page};
pub use follow::FileLinks;
