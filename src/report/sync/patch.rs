//! Prints the edits that a sync would make to the port as a patch for `git apply`. This is `sync --patch`.

use std::fmt::Write as _;

use crate::align::lines::unified;
use crate::merge::Write;
use crate::model::{Blob, File, Mode, Result};

pub fn patch(writes: &[Write]) -> Result<String> {
    let mut writes = Vec::from_iter(writes);
    writes
        .sort_by_key(|write| write.after.as_ref().or(write.before.as_ref()).map(|file| &file.path));
    writes.into_iter().map(of_file).collect()
}

fn of_file(Write { before, after, .. }: &Write) -> Result<String> {
    let path = |own: &Option<File>, other: &Option<File>| {
        own.as_ref().or(other.as_ref()).map(|it| it.path.clone())
    };
    let from = path(before, after).unwrap_or_default();
    let to = path(after, before).unwrap_or_default();
    let [old, new] = [before, after].map(|file| file.as_ref().map(File::blob).transpose());
    let old = old?;
    let new = new?;
    let mode = |blob: &Blob| blob.mode.unwrap_or(Mode::Plain).octal();
    let a = quoted("a/", &from);
    let b = quoted("b/", &to);
    let mut text = format!("diff --git {a} {b}\n");
    let _ = match (old.as_ref().map(mode), new.as_ref().map(mode)) {
        (None, Some(mode)) => writeln!(text, "new file mode {mode}"),
        (Some(mode), None) => writeln!(text, "deleted file mode {mode}"),
        (Some(old), Some(new)) if old != new => writeln!(text, "old mode {old}\nnew mode {new}"),
        _ => Ok(()),
    };
    if from != to {
        let _ = writeln!(text, "rename from {}\nrename to {}", quoted("", &from), quoted("", &to));
    }
    let a = old.as_ref().map_or("/dev/null", |_| &a);
    let b = new.as_ref().map_or("/dev/null", |_| &b);
    let [old, new] = [&old, &new].map(|blob| blob.as_ref().map_or(&[][..], |blob| &blob.bytes));
    let _ = match [old, new]
        .map(|bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')))
    {
        _ if old == new => Ok(()),
        [Some(old), Some(new)] => write!(text, "--- {a}\n+++ {b}\n{}", unified(old, new)),
        _ => writeln!(text, "Binary files {a} and {b} differ"),
    };
    Ok(text)
}

/// Formats `path` for a git patch, after the prefix `side`, such as `a/`. The result is quoted if the path has a space
/// or a special character.
fn quoted(side: &str, path: &str) -> String {
    if !path.contains(|c: char| c.is_ascii_control() || "\"\\ ".contains(c)) {
        return [side, path].concat();
    }
    let escaped = path.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        c => c.to_string(),
    });
    format!("\"{side}{}\"", String::from_iter(escaped))
}
