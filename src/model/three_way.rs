//! Helps with arrays that hold one value each for the old upstream, the new upstream and the port.

/// The index of the old upstream's value in an `[old, new, port]` array.
pub const OLD: usize = 0;
/// The index of the new upstream's value in an `[old, new, port]` array.
pub const NEW: usize = 1;
/// The index of the port's value in an `[old, new, port]` array.
pub const PORT: usize = 2;

/// Chooses between the port's value and the new upstream's. `None` stands for a version that has no value.
///
/// Returns `new` if the port has no value, or if `old` and `new` both have values and they differ. Otherwise returns
/// `port`.
pub fn pick<T: PartialEq>([old, new, port]: [Option<T>; 3]) -> Option<T> {
    if port.is_some() && (new.is_none() || new == old || old.is_none()) { port } else { new }
}
