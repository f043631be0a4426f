//! What is marked in a file: a finding, or a renamed sentence.

use serde::Serialize;

use super::keys::Keys;
use super::shown::Shown;
use crate::audit::{Finding, Snapshot};
use crate::model::{Flag, Id, Kind, PassageId, Result, Verdict, counted, whole_lines};
use crate::report::passage::layout::Marked;
use crate::report::passage::{diff, notes};

/// The diff of a file that is not Markdown is cut to this many bytes.
const LONGEST_DIFF: usize = 100_000;

/// What the script needs to know of a [`Marked`]. Its words are in the line that holds it.
#[derive(Default, Serialize)]
pub struct Marking<'a> {
    kind: &'static str,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<usize>,
    /// The upstream file, unless it is that of the whole view.
    #[serde(skip_serializing_if = "Option::is_none")]
    upstream: Option<Shown<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<usize>,
    #[serde(flatten)]
    finding: Option<OfFinding<'a>>,
}

#[derive(Serialize)]
struct OfFinding<'a> {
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
    /// `passage` is that of a finding which is not alone in it. `upstream` is the path of the file that
    /// the view is held against.
    pub fn new(
        marked: Marked<'a>,
        passage: Option<PassageId>,
        upstream: Option<&str>,
        keys: &Keys<'_>,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let own = match marked {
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
                finding: Some(OfFinding::new(finding, passage, keys, snapshot)?),
                ..Self::default()
            },
        };
        let from = marked.upstream().filter(|from| !from.sentences.is_empty());
        let other = from.map(|from| &*from.path).filter(|&path| Some(path) != upstream);
        Ok(Self { from: from.map(|from| from.line), upstream: other.map(Shown::new), ..own })
    }
}

impl<'a> OfFinding<'a> {
    fn new(
        finding: &'a Finding,
        passage: Option<PassageId>,
        keys: &Keys<'_>,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let was = finding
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
            notes: notes(finding).into_iter().chain(was).map(Shown::new).collect(),
            refs: finding.refs.as_deref().map(Shown::new),
            diff: diff.map(|diff| Shown::new(cut(diff))),
        })
    }
}

fn cut(diff: String) -> String {
    if diff.len() <= LONGEST_DIFF {
        return diff;
    }
    let end = diff[..diff.floor_char_boundary(LONGEST_DIFF)].rfind('\n').map_or(0, |at| at + 1);
    let rest = counted(whole_lines(&diff[end..]).count(), "more line");
    format!("{}@@ and {rest}, which `pstack-parity diff --file` shows @@\n", &diff[..end])
}
