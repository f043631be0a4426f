//! Names for the indices of an `[old, new, port]` array, which holds a value for each version in a merge.

/// The index of the old upstream's value in an `[old, new, port]` array.
pub const OLD: usize = 0;
/// The index of the new upstream's value in an `[old, new, port]` array.
pub const NEW: usize = 1;
/// The index of the port's value in an `[old, new, port]` array.
pub const PORT: usize = 2;
