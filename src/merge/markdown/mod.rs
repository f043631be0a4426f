//! Merges one Markdown file.
//!
//! Its three `versions` are cut into `pieces` and joined by `bonds`. Those make a list of each
//! `region`, which gets its `standing`; `ties` hold back what depends on a conflict. The `draft`
//! orders what is left, `gaps` types it, and `steps` numbers it. `merge` repeats that until the
//! result obeys the laws. The `summary` says what was done, with the `base` of each conflict.

pub mod base;
pub mod bonds;
pub mod draft;
pub mod forced;
pub mod gaps;
pub mod merge;
pub mod pieces;
pub mod region;
pub mod rewritten;
pub mod shares;
pub mod standing;
pub mod steps;
pub mod summary;
pub mod surroundings;
pub mod ties;
pub mod versions;
pub mod words;
