//! A range of upstream's sentences, and the port's rewritten version of it.

use std::ops::Range;

/// Upstream's index in the arrays of this module that hold one value for each side.
pub const UPSTREAM: usize = 0;
/// The port's index in an array that holds one value for each side.
pub const PORT: usize = 1;

/// The indices of some upstream sentences, and of the port sentences that replace them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterparts {
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}
