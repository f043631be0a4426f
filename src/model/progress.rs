//! Reports the progress of a command that reads many files.

/// Receives progress updates for each pass over the files.
pub trait Progress: std::fmt::Debug + Send + Sync {
    /// Called at the start of a pass over the files, with the number of files in that pass.
    fn start(&self, files: usize);
    /// Called each time the work on one file is done.
    fn advance(&self);
}
