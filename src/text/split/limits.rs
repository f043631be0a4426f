//! The limits on the size and complexity of a Markdown file.

use std::fmt;

use crate::model::MAX_FILE_BYTES;

/// How deep quotes, lists, links and emphasis may nest.
pub const MAX_NESTING: usize = 200;

/// How many bytes the reference links of one file may expand to. A link such as `[text][label]` expands to
/// the URL and title of its definition.
pub const MAX_EXPANSION: usize = 16 << 20;

/// How many closing fences of an MDX file may be indented by four or more spaces beyond their opening fence. Each takes
/// one more run of the parser.
pub const MAX_DEEP_FENCES: usize = 100;

/// Why a Markdown file is refused: the limit that it exceeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OverLimit {
    /// The file is larger than [`MAX_FILE_BYTES`].
    Size,
    /// Quotes, lists, links or emphasis nest deeper than [`MAX_NESTING`].
    Nesting,
    /// The URLs and titles of the file's reference links add up to [`MAX_EXPANSION`] bytes or more.
    Expansion,
    /// An MDX file has more than [`MAX_DEEP_FENCES`] closing fences that are indented too far.
    DeepFences,
}

impl fmt::Display for OverLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(f, "is over the size limit of {} MiB", MAX_FILE_BYTES >> 20),
            Self::Nesting => write!(f, "is over the nesting limit of {MAX_NESTING} levels"),
            Self::Expansion => {
                write!(f, "is over the limit of {} MiB for expanded links", MAX_EXPANSION >> 20)
            }
            Self::DeepFences => write!(
                f,
                "is over the limit of {MAX_DEEP_FENCES} closing fences that are indented beyond their opening fence"
            ),
        }
    }
}
