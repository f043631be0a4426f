//! Converts ranges between `usize` and `u32`. Offsets are stored as `u32` to save memory: a large manual
//! has millions.

use std::ops::Range;

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Converts a range to 32 bits. The limits on file size and link expansion keep offsets far below `u32::MAX`.
pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}
