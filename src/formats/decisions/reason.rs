//! The `reason` and `ref` cells of a row. The `ref` cell holds references ("refs") to further reading.
//!
//! When a reason is replaced, the row's `ref` cell keeps the old reason and its refs in a `was:` entry. Here the
//! current ref is `notes.md:3`, the old reason is `Ours; for now.`, and the old ref is `old.md:1`:
//! `notes.md:3; was: "Ours; for now." ("old.md:1")`.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use crate::model::Id;
use crate::model::{quoted, unquoted};

/// The `reason` and `ref` cells of a row: why the port differs, and where to read more.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// Why the port differs.
    #[serde(rename = "reason")]
    pub text: Arc<str>,
    /// References to further reading, separated by `;`.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
}

/// A reference in a row's `ref` cell whose target can be checked to exist. References of other forms are free text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ref<'a> {
    /// `path:12-20`: the file, and the first and last line.
    Lines(&'a str, usize, usize),
    /// `log.tsv#ID`: the path of a table, and the id that one of its cells must start with.
    Cell(&'a str, &'a str),
}

/// One `;`-separated part of a row's `ref` cell: a reference, or a replaced reason that is kept as `was: "..."`.
enum RefPart<'a> {
    Ref(&'a str),
    Earlier(Reason),
}

const WAS: &str = "was: ";

/// The start of the placeholder reason in a conflict's row. The conflict's id follows it.
const CONFLICT: &str = "TODO: resolve ";

impl Reason {
    /// Creates a reason from the cells `text` and `refs`, both trimmed. Blank `refs` become `None`.
    pub fn new(text: &str, refs: Option<&str>) -> Self {
        let refs = refs.map(str::trim).filter(|refs| !refs.is_empty());
        Self { text: text.trim().into(), refs: refs.map(Into::into) }
    }

    /// Creates the placeholder reason `TODO: resolve ID ...`, for a row that waits for the conflicts `ids` to be
    /// resolved.
    pub fn of_conflicts(ids: &[Id]) -> Self {
        let ids = BTreeSet::from_iter(ids.iter().map(Id::to_string));
        Self::new(&format!("{CONFLICT}{}", Vec::from_iter(ids).join(" ")), None)
    }

    /// Returns the ids of the conflicts that this reason cites, if it is the placeholder `TODO: resolve ID`.
    pub fn conflicts(&self) -> impl Iterator<Item = Id> {
        self.text.strip_prefix(CONFLICT).unwrap_or_default().split(' ').filter_map(Id::parse)
    }

    pub fn is_in_conflict(&self) -> bool {
        self.conflicts().next().is_some()
    }

    /// Returns this reason with `old` added to the `ref` cell as `was: "..."`. The `was:` entries of `old` are added
    /// too. Skips duplicates, and reasons that say only `TODO`, `backlog` or the like.
    pub fn with_earlier(&self, old: &Self) -> Self {
        let mut earlier: Vec<_> = self.earlier().collect();
        let known = earlier.len();
        for old in std::iter::once(old.without_earlier()).chain(old.earlier()) {
            let is_same_as_current =
                old.text == self.text && (old.refs.is_none() || old == self.without_earlier());
            if !old.is_bare() && !is_same_as_current && !earlier.contains(&old) {
                earlier.push(old);
            }
        }
        let kept = earlier[known..].iter().map(|old| {
            let refs = old.refs.as_ref().map(|refs| format!(" ({})", quoted(refs)));
            format!("{WAS}{}{}", quoted(&old.text), refs.unwrap_or_default())
        });
        let refs: Vec<_> = self.refs.iter().map(ToString::to_string).chain(kept).collect();
        Self::new(&self.text, Some(&refs.join("; ")))
    }

    /// Returns this reason with new file paths in its references, such as `notes.md:3`. `locate` gives the new path for
    /// an old one, or `None` to keep it.
    pub fn with_paths(&self, locate: impl Fn(&str) -> Option<String>) -> Self {
        let moved = |text: &str| {
            let file = Ref::parse(text)?.file();
            Some(locate(file)? + &text[file.len()..])
        };
        let refs = Vec::from_iter(
            self.own_refs().map(|text| moved(text).unwrap_or_else(|| text.to_owned())),
        );
        self.reworded(&Self::new(&self.text, Some(&refs.join("; "))))
    }

    /// Returns this reason with its text taken from `new`. If `new` has references, they replace the present ones. The
    /// `was: "..."` entries in the `ref` cell are kept.
    pub fn reworded(&self, new: &Self) -> Self {
        match new.refs {
            Some(_) => self.earlier().fold(new.clone(), |reason, old| reason.with_earlier(&old)),
            None => Self { text: new.text.clone(), refs: self.refs.clone() },
        }
    }

    /// Brings back a replaced reason: the first `was: "..."` entry in the `ref` cell, skipping placeholders such as
    /// `TODO`. The current reason becomes a `was:` entry, and the other entries are kept.
    pub fn restored(&self) -> Option<Self> {
        Some(self.earlier().find(|old| !is_placeholder(&old.text))?.with_earlier(self))
    }

    /// Whether this reason can be discarded without loss: it says only `backlog`, `TODO` or the like, and its `ref`
    /// cell is empty.
    pub fn is_bare(&self) -> bool {
        let is_marker = is_placeholder(&self.text) || is_backlog(&self.text);
        is_marker
            && self.refs.is_none()
            && (self.is_in_conflict() || !first_word(&self.text).1.contains(char::is_alphanumeric))
    }

    /// Returns the references in the `ref` cell that can be checked: those of the form `path:12-20` or `log.tsv#ID`.
    pub fn checked_refs(&self) -> impl Iterator<Item = Ref<'_>> {
        self.own_refs().filter_map(Ref::parse)
    }

    /// Returns a copy whose `ref` cell has no `was: "..."` entries. Those record earlier reasons.
    fn without_earlier(&self) -> Self {
        if self.earlier().next().is_none() {
            return self.clone();
        }
        Self::new(&self.text, Some(&self.own_refs().collect::<Vec<_>>().join("; ")))
    }

    fn own_refs(&self) -> impl Iterator<Item = &str> {
        self.parts()
            .filter_map(|part| if let RefPart::Ref(text) = part { Some(text) } else { None })
    }

    fn earlier(&self) -> impl Iterator<Item = Self> {
        self.parts()
            .filter_map(|part| if let RefPart::Earlier(old) = part { Some(old) } else { None })
    }

    fn parts(&self) -> impl Iterator<Item = RefPart<'_>> {
        let mut rest = self.refs.as_deref().unwrap_or_default();
        std::iter::from_fn(move || {
            rest = Some(rest.trim_start_matches([';', ' '])).filter(|rest| !rest.is_empty())?;
            let part;
            (part, rest) = earlier_part(rest).unwrap_or_else(|| {
                let (text, after) = rest.split_once(';').unwrap_or((rest, ""));
                (RefPart::Ref(text.trim()), after)
            });
            Some(part)
        })
    }
}

fn earlier_part(refs: &str) -> Option<(RefPart<'_>, &str)> {
    let (text, rest) = unquoted(refs.strip_prefix(WAS)?)?;
    let (refs, rest) = match rest.strip_prefix(" (").and_then(unquoted) {
        Some((refs, after)) => (Some(refs), after.strip_prefix(')')?),
        None => (None, rest),
    };
    let part = RefPart::Earlier(Reason::new(&text, refs.as_deref()));
    (rest.is_empty() || rest.starts_with(';')).then_some((part, rest))
}

impl<'a> Ref<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if text.contains("://") || text.contains(' ') {
            return None;
        }
        if let Some((log, id)) = text.split_once('#') {
            let is_log = [".tsv", ".csv"].iter().any(|end| log.to_ascii_lowercase().ends_with(end));
            return is_log.then_some(Self::Cell(log, id));
        }
        let (path, lines) = text.rsplit_once(':').filter(|(path, _)| path.contains(['.', '/']))?;
        let (first, last) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
        Some(Self::Lines(path, first.parse().ok()?, last.parse().ok()?))
    }

    /// Returns the file that this reference points at. It may be a path or just a file name.
    pub fn file(self) -> &'a str {
        match self {
            Self::Lines(file, ..) | Self::Cell(file, _) => file,
        }
    }
}

fn first_word(reason: &str) -> (&str, &str) {
    let reason = reason.trim_start_matches(|c: char| !c.is_alphanumeric());
    reason.split_at(reason.find(|c: char| !c.is_alphanumeric()).unwrap_or(reason.len()))
}

/// Whether `reason` is only a placeholder. A placeholder has no word at all, or is `TODO`, `TBD` or `UNJUSTIFIED`,
/// alone or followed by punctuation. So `TODO: ask Ann` is a placeholder, but `TODO lists are built in` is a real
/// reason.
pub fn is_placeholder(reason: &str) -> bool {
    let (word, rest) = first_word(reason);
    let is_marker =
        ["todo", "tbd", "unjustified"].iter().any(|known| word.eq_ignore_ascii_case(known));
    word.is_empty() || is_marker && !rest.trim_start().starts_with(char::is_alphanumeric)
}

/// Whether `reason` starts with the word `backlog`, which marks a finding as known but not yet reviewed.
pub fn is_backlog(reason: &str) -> bool {
    first_word(reason).0.eq_ignore_ascii_case("backlog")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_reason_that_gave_way_comes_back_to_the_letter(
            text in "a[a ;,\"()]{0,8}a",
            refs in proptest::option::of("(was: )?a[a ;\"()]{0,8}a"),
        ) {
            let old = Reason::new(&text, refs.as_deref());
            let new = Reason::new("backlog", None).with_earlier(&Reason::default().with_earlier(&old));
            assert_eq!(new.restored(), Some(old));
        }
    }
}
