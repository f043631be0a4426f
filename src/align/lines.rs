//! Differences between texts that are compared by line.

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use crate::model::with_line_feeds;

/// The hunks of a unified diff, whatever line ends the two texts have.
pub fn unified(old: &str, new: &str) -> String {
    let (old, new) = (with_line_feeds(old), with_line_feeds(new));
    let input = InternedInput::new(&*old, &*new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    diff.unified_diff(&BasicLineDiffPrinter(&input.interner), UnifiedDiffConfig::default(), &input)
        .to_string()
}
