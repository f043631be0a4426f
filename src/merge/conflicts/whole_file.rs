//! The conflicts that are about a whole file or folder.

use super::shown::OpenConflict;
use crate::audit::Snapshot;
use crate::formats::conflicts::{Base, Conflict};
use crate::merge::files::neighbours::is_free;
use crate::model::{Error, File, Result, path, with_line_feeds};

/// The text of `file` with LF line ends. Empty if the file is missing or binary.
pub fn text_of(file: Option<&File>) -> Result<String> {
    let text = file.map(File::text).transpose()?.flatten().unwrap_or_default();
    Ok(if file.is_some_and(|it| path::is_markdown(&it.path)) {
        with_line_feeds(&text).into_owned()
    } else {
        text.replace("\r\n", "\n")
    })
}

pub fn open(stored: &Conflict, snapshot: &Snapshot) -> Result<OpenConflict> {
    let port = text_of(snapshot.port.get(&stored.file))?;
    let old = match &stored.base {
        Base::Path(to) => {
            return Ok(OpenConflict::new(
                stored,
                [&stored.file, to, &stored.file].map(String::clone),
            ));
        }
        Base::Term { old, new, .. } => {
            let mut rules = snapshot.config.rename.iter().zip(snapshot.config.lines_of("rename"));
            let rule = rules.find(|(it, _)| it.conflict() == Some(stored.id));
            let (own, line) = rule.map_or((String::new(), 1), |(it, line)| (it.to.clone(), line));
            return Ok(OpenConflict {
                line,
                ..OpenConflict::new(stored, [old.clone(), new.clone(), own])
            });
        }
        Base::File(old) => old.clone(),
        Base::Text(_) | Base::Nothing => String::new(),
    };
    let new = match snapshot.upstream.get(&stored.upstream) {
        Some(file) => text_of(Some(file))?,
        None => new_files(stored, snapshot).map(|(_, path)| path + "\n").collect(),
    };
    Ok(OpenConflict { at_risk: vec![port.clone()], ..OpenConflict::new(stored, [old, new, port]) })
}

/// For a `stored` conflict about a folder that upstream added, returns the folder's files that the port lacks. Each
/// comes with the path that it would have in the port.
pub fn new_files<'a>(
    stored: &'a Conflict,
    snapshot: &'a Snapshot,
) -> impl Iterator<Item = (&'a File, String)> {
    let files = snapshot.upstream.below(&stored.upstream).filter(|_| stored.base == Base::Nothing);
    let placed = files.filter_map(|file| Some((file, snapshot.config.destination(&file.path)?)));
    placed.filter(|(_, path)| snapshot.port.get(path).is_none())
}

pub fn check_free(new: &str, snapshot: &Snapshot) -> Result<()> {
    let is_inside = |port: &str| {
        path::below(port, new).is_some_and(|rest| rest.is_empty() || path::is_confined(rest))
    };
    if snapshot.config.map.0.iter().any(|map| is_inside(&map.port)) && is_free(new, None, snapshot)
    {
        return Ok(());
    }
    Err(Error::in_file(new, "is taken by something else, or is not in the port; clear that first"))
}
