//! Differences, lints and the ledger of reasons, assembled into one [`Audit`].

pub(crate) mod compare;
mod counts;
mod file_map;
mod finding;
pub(crate) mod ledger;
mod lint;
mod loosened;
mod memory;
mod passage;
mod pinned;
pub(crate) mod private;
mod result;
mod row_edits;
mod rules;
mod run;
mod selection;
mod since;
mod snapshot;
mod spot;

pub use counts::{Counts, Summary};
pub use file_map::FileEntry;
pub use finding::{Finding, Location};
pub(crate) use finding::{Fit, Reopened};
pub(crate) use lint::{FILE_LINTS, check_keys, link_target};
pub(crate) use memory::Detail;
pub(crate) use passage::{Passage, Urgency, worst_first};
pub use result::Audit;
pub(crate) use result::Failure;
pub(crate) use row_edits::{EditedRows, RowEdits};
pub(crate) use rules::{ExcludeUse, RenameUse, WaiverUse};
pub(crate) use selection::{Selection, Target, unknown};
pub(crate) use since::{Fall, Since};
pub use snapshot::Snapshot;
pub(crate) use snapshot::{IgnoreRule, Ignored, Surroundings, Untracked};
pub(crate) use spot::{Opening, Section};

pub use crate::model::{Disposition, Flag, Id, Kind, Percent, Status, Verdict};
