//! The binder. It gives each row one of three results: it holds, it has reopened, or it is stale.

mod bind;
mod file_binding;
mod holding;
pub mod needless;
pub mod private;
pub mod refs;
mod renamed_files;
mod reopening;
mod resplit;
pub mod row_edits;
mod sections;
mod waivers;

pub use bind::bind;
pub use file_binding::BindContext;
pub use holding::subject;
