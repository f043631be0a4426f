//! What `resolve` is asked to do.

use crate::audit::Target;
use crate::formats::decisions::Reason;

/// What is to stand in the port.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Upstream,
    Port,
    Text(String),
}

pub struct ResolveRequest<'a> {
    /// With none, every open conflict.
    pub targets: &'a [Target],
    pub answer: Answer,
    /// Why the port still differs, if it does. By default, for the reason that it had.
    pub reason: Option<&'a Reason>,
}
