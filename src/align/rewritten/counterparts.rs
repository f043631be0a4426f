//! A range of upstream's sentences, and the port's rewritten version of it.

use std::ops::Range;

/// The indices of some upstream sentences, and of the port sentences that replace them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterparts {
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}
