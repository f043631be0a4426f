//! Links follow their targets: a link to the port's counterpart of upstream's target is the same link.

pub mod address;
mod counterparts;
mod follow;

pub use counterparts::{ChangedAnchors, Links, Page};
pub use follow::FileLinks;
