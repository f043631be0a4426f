//! Which row gives each finding its reason.

mod bind;
pub mod refs;
mod reopen;
mod resplit;

pub use bind::{Ground, bind};
