//! Offsets are stored in 32 bits, since a manual has millions.

use std::ops::Range;

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The limits on size and expansion keep every offset far below `u32::MAX`.
pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}
