//! Text of upstream, and what the port has in its place.

use std::ops::Range;

/// Sentences of upstream, and those of the port that stand in their place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterparts {
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}
