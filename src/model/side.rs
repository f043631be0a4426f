//! Names for the indices of an `[upstream, port]` array, such as the two texts of a finding.

/// The index of upstream's value in an `[upstream, port]` array.
pub const UPSTREAM: usize = 0;
/// The index of the port's value in an `[upstream, port]` array.
pub const PORT: usize = 1;
