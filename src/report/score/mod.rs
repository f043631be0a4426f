//! The output of `score` and `diff`, in each format.

pub mod diff;
pub mod github;
pub mod headline;
pub mod markdown;
pub mod reasons;
pub mod remedy;
pub mod selected;
pub mod since;
pub mod text;
pub mod view;
