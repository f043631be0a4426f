//! The edits that `fix` makes to a file of the port, and how they are written.

use std::ops::Range;
use std::sync::Arc;

use crate::merge::writes::Write;
use crate::model::{File, LineNumbers, Result, spliced, with_line_ends_of, with_line_feeds};

/// A sentence of the port that still has an upstream term, with the sentence's text after the rename.
#[derive(Debug)]
pub struct Fix {
    pub file: Arc<str>,
    pub line: usize,
    /// The sentence's source text before and after the rename.
    pub texts: [String; 2],
    /// False if the rename is left to the user, because it would duplicate a sentence or change how the file parses.
    pub is_made: bool,
}

/// A byte range of a source with LF line ends, and the text that replaces it.
pub type Replacement = (Range<usize>, String);

/// The edits to some files: as a list to show, and as writes.
#[derive(Default)]
pub struct Edits {
    pub fixes: Vec<Fix>,
    pub writes: Vec<Write>,
}

impl Edits {
    /// Makes the replacements `made` in the `port` file, whose text is `own`. Those in `refused` are only listed.
    pub fn of(
        port: &File,
        own: &str,
        made: &[Replacement],
        refused: &[Replacement],
    ) -> Result<Self> {
        let source = with_line_feeds(own);
        let all = made.iter().map(|it| (it, true)).chain(refused.iter().map(|it| (it, false)));
        let lines = LineNumbers::new(&source);
        let fix = |((bytes, new), is_made): (&Replacement, bool)| Fix {
            file: port.path.clone(),
            line: lines.of(bytes),
            texts: [source[bytes.clone()].to_owned(), new.clone()],
            is_made,
        };
        let write = (!made.is_empty())
            .then(|| Write::text(port, &port.path, spliced_as_typed(own, made), None));
        Ok(Self { fixes: all.map(fix).collect(), writes: Vec::from_iter(write.transpose()?) })
    }
}

impl FromIterator<Self> for Edits {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for Self { fixes, writes } in parts {
            all.fixes.extend(fixes);
            all.writes.extend(writes);
        }
        all
    }
}

/// Applies `edits`, whose offsets assume LF line ends, to `own`. Each line keeps its line end, LF or CRLF.
fn spliced_as_typed(own: &str, edits: &[Replacement]) -> String {
    let dropped = own.match_indices("\r\n").enumerate().map(|(nth, (at, _))| at - nth);
    let dropped = Vec::from_iter(dropped);
    let widened = |at: usize| at + dropped.partition_point(|&line_end| line_end < at);
    let edits = edits.iter().map(|(bytes, new)| {
        let bytes = widened(bytes.start)..widened(bytes.end);
        let new = with_line_ends_of(&own[bytes.clone()], new);
        (bytes, new)
    });
    spliced(own, edits)
}
