//! Matches the rows of the decisions file to findings, which is called binding.
//!
//! Each row gets one of three results. It *holds* if its finding is unchanged, it has *reopened* if its finding was
//! edited and needs another look, and it is *stale* if it matches no finding.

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
