//! Compares upstream with the port, runs the lints, and matches the findings to their reasons, giving an [`Audit`].

pub(crate) mod compare;
pub(crate) mod findings;
pub(crate) mod ledger;
mod lint;
pub(crate) mod result;
pub(crate) mod run;
pub(crate) mod since;
mod snapshot;

pub use findings::finding::{Finding, Location};
pub(crate) use findings::finding::{Fit, Reopened};
pub(crate) use findings::passage::{Passage, Urgency, worst_first};
pub(crate) use findings::position::{LineStart, Section};
pub(crate) use findings::selection::{Selection, Target, unknown};
pub(crate) use ledger::row_edits::{EditedRows, RowEdits};
pub(crate) use lint::{FILE_LINTS, check_keys, link_target};
pub use result::audit::Audit;
pub(crate) use result::audit::Failure;
pub use result::counts::{Counts, Summary};
pub use result::file_map::FileEntry;
pub(crate) use run::memory::Detail;
pub(crate) use run::rules::{ExcludeUse, RenameUse, WaiverUse};
pub(crate) use since::change::{Fall, Since};
pub use snapshot::Snapshot;
pub(crate) use snapshot::{IgnoreRule, Ignored, Surroundings, Untracked};

pub use crate::model::{Disposition, Flag, Id, Kind, Percent, Status, Verdict};
