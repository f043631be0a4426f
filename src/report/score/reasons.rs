//! Groups findings by their reason.

use std::collections::BTreeMap;

use crate::audit::Finding;
use crate::model::Status;

/// Groups the findings by status and reason. The unexplained group comes first, then the largest groups.
pub fn by_reason<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        let reason = if finding.is_open() { None } else { finding.reason.as_deref() };
        groups.entry((finding.status, reason)).or_default().push(finding);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| {
        (group[0].status != Status::Unexplained, std::cmp::Reverse(group.len()))
    });
    groups
}

/// Returns the finding's reason, or a sentence that says why it has none.
pub fn reason_of(finding: &Finding) -> &str {
    match (finding.status, &finding.reason) {
        (Status::Unexplained, _) => "No reason has been given.",
        (_, Some(reason)) => reason,
        (_, None) => "The gate allows this kind.",
    }
}
