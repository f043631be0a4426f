//! How far a long run has come.

/// Receives progress updates for each pass over the files.
pub trait Progress: std::fmt::Debug + Send + Sync {
    /// A pass over this many files starts.
    fn start(&self, files: usize);
    /// One more file of the current pass is done.
    fn advance(&self);
}
