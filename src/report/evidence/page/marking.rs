//! The JSON for one marking, which is a finding or a renamed sentence.

use serde::Serialize;

use super::keys::Keys;
use super::shown::Shown;
use crate::audit::{Finding, Snapshot};
use crate::model::{Flag, Id, Kind, PassageId, Result, Verdict, counted, whole_lines};
use crate::report::passage::layout::Marked;
use crate::report::passage::{diff, notes};

/// For a changed file that is not Markdown, the HTML page shows a diff. The diff is cut to this many bytes.
const MAX_DIFF_BYTES: usize = 100_000;

/// The JSON for a finding or a renamed sentence, which the HTML page's script reads. The sentence's text is not here:
/// it is stored with the rest of the file's text.
#[derive(Default, Serialize)]
pub struct Marking<'a> {
    kind: &'static str,
    line: usize,
    /// The line number in upstream's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<usize>,
    /// The path of the upstream file that the text came from. Set only if the text has moved here from another file.
    #[serde(skip_serializing_if = "Option::is_none")]
    upstream: Option<Shown<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<usize>,
    #[serde(flatten)]
    finding: Option<FindingFields<'a>>,
}

/// The JSON fields that the HTML page gets for a finding, but not for a renamed sentence.
#[derive(Serialize)]
struct FindingFields<'a> {
    id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    passage: Option<String>,
    reason: usize,
    urgency: u8,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    flags: &'a [Flag],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Shown<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refs: Option<Shown<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Shown<'a>>,
}

impl<'a> Marking<'a> {
    /// Builds the JSON for a finding or a renamed sentence.
    ///
    /// `passage` is set only if the finding shares its passage with others. `upstream` is the upstream path of the file
    /// being shown.
    pub fn new(
        marked: Marked<'a>,
        passage: Option<PassageId>,
        upstream: Option<&str>,
        keys: &Keys<'_>,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let marking = match marked {
            Marked::Renamed(pair) => Self {
                kind: Verdict::Renamed.name(),
                line: pair.port.line,
                rules: pair.rules.clone(),
                ..Self::default()
            },
            Marked::Finding(finding) => Self {
                kind: finding.kind.name(),
                line: finding.line,
                rules: Vec::from_iter(keys.waiver(finding)),
                finding: Some(FindingFields::new(finding, passage, keys, snapshot)?),
                ..Self::default()
            },
        };
        let from = marked.upstream().filter(|from| !from.sentences.is_empty());
        let other_file = from.map(|from| &*from.path).filter(|&path| Some(path) != upstream);
        Ok(Self {
            from: from.map(|from| from.line),
            upstream: other_file.map(Shown::new),
            ..marking
        })
    }
}

impl<'a> FindingFields<'a> {
    fn new(
        finding: &'a Finding,
        passage: Option<PassageId>,
        keys: &Keys<'_>,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let old_reason = finding
            .was
            .iter()
            .map(|was| format!("before it changed, its reason was: {}", was.reason.text));
        let diff = if finding.kind == Kind::FileChanged { diff(finding, snapshot)? } else { None };
        Ok(Self {
            id: finding.id,
            passage: passage.map(|id| id.to_string()),
            reason: keys.reason(finding),
            urgency: finding.urgency() as u8,
            flags: &finding.flags,
            notes: notes(finding).into_iter().chain(old_reason).map(Shown::new).collect(),
            refs: finding.refs.as_deref().map(Shown::new),
            diff: diff.map(|diff| Shown::new(truncated(diff))),
        })
    }
}

/// Cuts a long diff at the end of a line, and says how many lines are missing.
fn truncated(diff: String) -> String {
    if diff.len() <= MAX_DIFF_BYTES {
        return diff;
    }
    let end = diff[..diff.floor_char_boundary(MAX_DIFF_BYTES)].rfind('\n').map_or(0, |at| at + 1);
    let rest = counted(whole_lines(&diff[end..]).count(), "more line");
    format!("{}@@ and {rest}, which `pstack-parity diff --file` shows @@\n", &diff[..end])
}
