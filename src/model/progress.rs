//! How far a long run has come.

/// Hears of each pass over the files.
pub trait Progress: std::fmt::Debug + Send + Sync {
    /// A pass over this many files starts.
    fn start(&self, files: usize);
    /// One more is done.
    fn advance(&self);
}
