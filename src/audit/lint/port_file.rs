//! Defines `FileLint`, a lint that checks one file at a time, and `PortFile`, its input.

use crate::audit::findings::finding::Finding;
use crate::model::Result;
use crate::text::LoadedFile;

/// One file of the port, beside its upstream.
pub struct PortFile<'a> {
    /// The port's file: its path and, if it is Markdown, its sentences.
    pub port: &'a LoadedFile,
    /// The full text of the port's file. Empty if the file is binary.
    pub text: &'a str,
    pub upstream: Option<&'a LoadedFile>,
}

/// A lint that looks at one file at a time, and has no setting but on and off.
pub struct FileLint {
    /// The key in the config's `[lint]` table that turns this lint on, such as `conflict-markers`.
    pub key: &'static str,
    pub check: fn(&PortFile<'_>) -> Result<Vec<Finding>>,
}
