//! The limits on the size and complexity of a Markdown file.

use std::fmt;

use crate::model::MAX_FILE_BYTES;

/// How deep quotes, lists, links and emphasis may nest.
pub const MAX_NESTING: usize = 200;

/// How many bytes of destinations and titles the reference links of one file may expand to.
pub const MAX_EXPANSION: usize = 16 << 20;

/// A file is past one of the limits, and was refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OverLimit {
    /// Larger than [`MAX_FILE_BYTES`].
    Size,
    /// Deeper than [`MAX_NESTING`].
    Nesting,
    /// Past [`MAX_EXPANSION`].
    Expansion,
}

impl fmt::Display for OverLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(f, "is over the size limit of {} MiB", MAX_FILE_BYTES >> 20),
            Self::Nesting => write!(f, "is over the nesting limit of {MAX_NESTING} levels"),
            Self::Expansion => {
                write!(f, "is over the limit of {} MiB for expanded links", MAX_EXPANSION >> 20)
            }
        }
    }
}
