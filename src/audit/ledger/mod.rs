//! The binder. It gives each row one of three results: it holds, it has reopened, or it is stale.

mod bind;
mod descent;
mod holding;
pub mod needless;
pub mod private;
mod recut;
pub mod refs;
mod renamed;
pub mod row_edits;
mod sections;
mod sheet;
mod waivers;

pub use bind::bind;
pub use holding::subject;
pub use sheet::BindContext;
