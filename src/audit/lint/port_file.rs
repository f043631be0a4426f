//! The input of a lint that checks one file, and the entry by which such a lint is registered.

use crate::audit::findings::finding::Finding;
use crate::model::Result;
use crate::text::LoadedFile;

/// One file of the port, beside its upstream.
pub struct PortFile<'a> {
    /// Its path and, if it is Markdown, its sentences.
    pub port: &'a LoadedFile,
    /// Its source. Empty if it is not text.
    pub text: &'a str,
    pub upstream: Option<&'a LoadedFile>,
}

/// A lint that looks at one file at a time, and has no setting but on and off.
pub struct FileLint {
    /// Its key under `[lint]`.
    pub key: &'static str,
    pub check: fn(&PortFile<'_>) -> Result<Vec<Finding>>,
}
