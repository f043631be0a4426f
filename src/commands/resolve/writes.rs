//! What an answer does to the files of the port.

use super::request::Answer;
use super::waiting::Waiting;
use crate::audit::Snapshot;
use crate::formats::conflicts::{Conflict, Take};
use crate::merge::{self, Write, splice};
use crate::model::{Blob, Error, File, Result, path, spliced, with_line_ends_of, with_line_feeds};
use crate::text::Loader;

/// What `answer` makes of the file that `conflicts` are in.
pub fn write(
    open: &Waiting,
    conflicts: &[&Conflict],
    answer: &Answer,
    adopt: impl Fn(&File, &str) -> Result<Blob>,
) -> Result<Option<Write>> {
    let (snapshot, path) = (&open.snapshot, &*conflicts[0].file);
    let port = snapshot.port.get(path);
    let whole = conflicts.iter().find(|it| matches!(it.take, Take::File(_) | Take::Removal));
    let new_path = conflicts
        .iter()
        .find_map(|it| if let Take::Path(to) = &it.take { Some(&**to) } else { None });
    if *answer == Answer::Port {
        return Ok(None);
    } else if let Some(path) = new_path.or(port.is_none().then_some(path)) {
        check_free(path, snapshot)?;
    }
    if let (Some(whole), Answer::Upstream) = (whole, answer)
        && open.text(path)? != whole.port
    {
        return Err(edited(path, 1));
    }
    match (answer, whole.map(|it| &it.take), port) {
        (Answer::Text(_), ..) if new_path.is_some() => {
            Err(Error::in_file(path, "this conflict is about its name, and has no text"))
        }
        (Answer::Text(text), Some(_), Some(port)) => {
            Write::text(port, path, text.clone(), None).map(Some)
        }
        (Answer::Text(text), Some(_), None) => {
            Ok(Some(Write::blob(None, path, File::new(path, text)?.blob()?)))
        }
        (_, Some(Take::File(upstream)), _) => {
            let file = snapshot
                .upstream
                .get(upstream)
                .ok_or_else(|| Error::in_file(upstream, "is gone"))?;
            Ok(Some(Write::blob(port, path, adopt(file, path)?)))
        }
        (_, Some(_), _) => Ok(port.map(Write::removal)),
        (_, None, None) => Err(Error::in_file(path, "is gone since the sync")),
        (_, None, Some(port)) => {
            let text = with_answer(open, port, conflicts, answer)?;
            Write::text(port, new_path.unwrap_or(path), text, None).map(Some)
        }
    }
}

fn edited(path: &str, line: usize) -> Error {
    let remedy = "edit it further by hand, or keep it with --take port";
    Error::on_line(path, line, format!("the text in conflict was edited since the sync; {remedy}"))
}

fn with_answer(
    open: &Waiting,
    port: &File,
    conflicts: &[&Conflict],
    answer: &Answer,
) -> Result<String> {
    let (own, mut edits) = (open.text(&port.path)?, Vec::new());
    let taken = if *answer == Answer::Upstream { conflicts } else { &[] };
    let arrivals = taken.iter().flat_map(|it| &it.arrivals);
    for conflict in conflicts.iter().copied().chain(arrivals) {
        let Take::Text { text, .. } = &conflict.take else { continue };
        let text = if let Answer::Text(typed) = answer {
            splice::fitted(conflict, &with_line_feeds(typed))
        } else {
            text.clone()
        };
        edits.push((
            splice::locate(conflict, &own).ok_or_else(|| edited(&port.path, conflict.line))?,
            text,
        ));
    }
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    if !edits.is_sorted_by(|a, b| a.0.end <= b.0.start) {
        return Err(Error::in_file(
            &port.path,
            "two conflicts are about one text now; settle one at a time",
        ));
    }
    let mut text = spliced(&own, edits);
    if path::is_markdown(&port.path) {
        let load =
            |text: &str| File::new(&port.path, text).and_then(|it| Loader::default().load(&it));
        text = splice::renumbered(load(&own)?.document(), load(&text)?.document());
    }
    Ok(with_line_ends_of(&port.text()?.unwrap_or_default(), &text))
}

pub fn check_free(new: &str, snapshot: &Snapshot) -> Result<()> {
    let is_inside = |port: &str| {
        path::below(port, new).is_some_and(|rest| rest.is_empty() || path::is_confined(rest))
    };
    if snapshot.config.map.0.iter().any(|map| is_inside(&map.port))
        && merge::is_free(new, None, snapshot)
    {
        Ok(())
    } else {
        Err(Error::in_file(
            new,
            "is taken by something else, or is not in the port; clear that first",
        ))
    }
}
