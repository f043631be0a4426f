//! What `resolve` is asked to do.

use crate::audit::Target;
use crate::formats::decisions::Reason;
use crate::merge::Answer;

pub struct ResolveRequest<'a> {
    /// With none, every open conflict.
    pub targets: &'a [Target],
    pub answer: Answer,
    /// Why the port still differs, if it does. By default, for the reason that it had.
    pub reason: Option<&'a Reason>,
    /// Whether to make the targets the port's own, so that no later sync asks about them.
    pub always: bool,
    /// Whether to give each of their sections one row.
    pub whole_section: bool,
}
