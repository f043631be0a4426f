//! The binder. It gives each row one of three results: it holds, it has reopened, or it is stale.

mod bind;
mod descent;
mod holding;
pub mod needless;
mod recut;
pub mod refs;
mod renamed;
mod sections;
mod sheet;
mod waivers;

pub use bind::{bind, row_in_short};
pub use holding::subject;
pub use sheet::Ground;
