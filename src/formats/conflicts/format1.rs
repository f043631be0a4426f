//! Converts a `parity/conflicts.toml` with `format = 1`, which release 0.2.0 wrote. That format stores a conflict as a
//! patch for the port, and locates the patch by the text around it.

use std::ops::Range;

use serde::Deserialize;

use super::conflict::{Base, Conflict, Hunk};
use crate::formats::paths::CONFLICTS;
use crate::formats::toml_file::from_toml;
use crate::model::{File, Id, Result, with_line_feeds};

#[derive(Deserialize)]
struct Table {
    #[serde(default)]
    conflict: Vec<Stored>,
}

#[derive(Deserialize)]
struct Stored {
    id: Id,
    file: String,
    note: Option<String>,
    old: String,
    new: String,
    port: String,
    take: Take,
    /// If upstream has moved some of this conflict's text elsewhere, a patch for each position that the text moved to.
    #[serde(default)]
    arrivals: Vec<Stored>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Take {
    Text(Patch),
    File(String),
    Path(String),
    Removal,
}

#[derive(Deserialize)]
struct Patch {
    before: String,
    after: String,
    offset: usize,
}

pub fn read<'a>(
    text: &str,
    upstream_of: impl Fn(&str) -> Option<&'a File>,
) -> Result<Vec<Conflict>> {
    let migrated = |stored: Stored| {
        let pinned = upstream_of(&stored.file);
        let mut upstream = pinned.map(|file| file.path.to_string()).unwrap_or_default();
        let base = match &stored.take {
            Take::Text(_) => {
                let text = pinned.map(File::text).transpose()?.flatten().unwrap_or_default();
                let text = with_line_feeds(&text);
                let places = std::iter::once(&stored).chain(&stored.arrivals);
                let mut hunks = Vec::from_iter(places.filter_map(|it| hunk(it, &text)));
                hunks.sort_by_key(|hunk| hunk.at);
                Base::Text(hunks)
            }
            Take::File(path) => {
                upstream.clone_from(path);
                if stored.old.is_empty() { Base::Nothing } else { Base::File(stored.old) }
            }
            Take::Path(to) => Base::Path(to.clone()),
            Take::Removal => {
                upstream.clear();
                Base::File(stored.old)
            }
        };
        let Stored { id, file, note, port, .. } = stored;
        Ok(Conflict { id, file, upstream, note, audit: None, port, base })
    };
    from_toml::<Table>(CONFLICTS, text)?.conflict.into_iter().map(migrated).collect()
}

/// Converts a stored patch to a hunk of the pinned upstream text. The patch records the port's text before and after
/// it. If the patch fits in several positions, picks the one where the pinned text is most like that recorded text.
fn hunk(stored: &Stored, pinned: &str) -> Option<Hunk> {
    let Take::Text(Patch { before, after, offset }) = &stored.take else { return None };
    /// How many letters and digits are compared before and after each possible position of the patch.
    const CONTEXT: usize = 80;
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
        let [a, b] = [
            a.filter(|c| c.is_alphanumeric()).take(CONTEXT).collect::<String>(),
            b.filter(|c| c.is_alphanumeric()).take(CONTEXT).collect(),
        ];
        a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
    };
    let fit = |place: &Range<usize>| {
        let left = shared(&mut pinned[..place.start].chars().rev(), &mut before.chars().rev());
        let right = shared(&mut pinned[place.end..].chars(), &mut after.chars());
        (left + right, std::cmp::Reverse(place.start.abs_diff(*offset)))
    };
    let Stored { old, new, port, .. } = stored;
    if !new.is_empty() {
        let places = pinned.match_indices(new.as_str()).map(|(at, _)| at..at + new.len());
        let at = places.max_by_key(fit)?.start;
        // If upstream added a block between two blank lines, extend the hunk over the blank line after the block.
        // Otherwise undoing the hunk would leave two blank lines in a row.
        let blank = usize::from(
            old.is_empty()
                && pinned[at + new.len()..].starts_with('\n')
                && pinned[..at].ends_with("\n\n"),
        );
        return Some(Hunk {
            at,
            new: pinned[at..at + new.len() + blank].to_owned(),
            old: old.clone(),
        });
    }
    // Upstream removed the text, so there is nothing to search for. If the removed text was whole lines, try each line
    // start as its position. Otherwise try each space and line end.
    let is_lines = old.ends_with('\n');
    let starts = pinned.match_indices(if is_lines { &['\n'][..] } else { &[' ', '\n'] });
    let starts = starts.map(|(at, _)| at + usize::from(is_lines)).chain([0, pinned.len()]);
    let at = starts.map(|at| at..at).max_by_key(fit)?.start;
    let is_apart = before.ends_with("\n\n") || port.starts_with('\n') || port.ends_with("\n\n");
    let old = match (is_lines, is_apart) {
        (true, true) => format!("\n{old}\n"),
        (true, false) => old.clone(),
        _ if at == 0 => format!("{old} "),
        _ => format!(" {old}"),
    };
    Some(Hunk { at, new: String::new(), old })
}
