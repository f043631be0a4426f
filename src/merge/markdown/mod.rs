//! Merges one Markdown file.
//!
//! The steps, by module:
//!
//! 1. `versions` holds the old upstream, the new upstream and the port.
//! 2. `segments` cuts each version into sentences and markup lines, and `pairs` matches those up. `copies` corrects
//!    the pairs of text that the port dropped.
//! 3. `region` lists what upstream changed, and `decide` says whether each change can be applied.
//! 4. `groups` keeps the changes that depend on a conflict out of the result.
//! 5. `draft` puts the result's text in order, `gaps` adds spaces and list markers, and `steps` renumbers lists.
//! 6. `merge` checks the result, makes conflicts of the changes that break it, and repeats steps 4 and 5.
//! 7. `summary` lists the changes for the report, and `base` computes the base text of each conflict.
//!
//! When the user takes upstream's side of a conflict, `forced` and `required` overrule step 3, and `regroup` and
//! `fences` correct step 5.

pub mod base;
pub mod copies;
pub mod decide;
pub mod draft;
pub mod fences;
pub mod forced;
pub mod gaps;
pub mod groups;
pub mod merge;
pub mod own_code;
pub mod pairs;
pub mod region;
pub mod regroup;
pub mod required;
pub mod rewritten;
pub mod segments;
pub mod shares;
pub mod steps;
pub mod summary;
pub mod surroundings;
pub mod versions;
pub mod words;
