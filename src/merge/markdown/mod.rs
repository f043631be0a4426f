//! Merges one Markdown file.
//!
//! Its three `versions` are cut into `segments` and joined by `pairs`. Those make a list of each
//! `region`, which gets its `decision`; `groups` hold back what depends on a conflict. The `draft`
//! orders what is left, `gaps` types it, and `steps` numbers it. `merge` repeats that until the
//! result obeys the laws. The `summary` says what was done, with the `base` of each conflict.

pub mod base;
pub mod decide;
pub mod draft;
pub mod forced;
pub mod gaps;
pub mod groups;
pub mod merge;
pub mod pairs;
pub mod region;
pub mod rewritten;
pub mod segments;
pub mod shares;
pub mod steps;
pub mod summary;
pub mod surroundings;
pub mod versions;
pub mod words;
