//! Guesses the new path of a renamed port file, so that the rows with its old path can be matched to its findings.

use foldhash::HashMap;

use super::file_binding::BindContext;
use crate::audit::compare::row_digest;
use crate::audit::findings::finding::Finding;
use crate::formats::decisions::Scope;
use crate::model::{Kind, Result};

/// Guesses the new path of each orphan. An orphan is a path that has unused rows but is missing from the port. `open`
/// holds the findings that have no row.
pub fn new_paths<'a>(
    orphans: &[(&str, Vec<usize>)],
    open: &[&'a Finding],
    context: BindContext<'a>,
) -> Result<Vec<Option<&'a str>>> {
    let moved = context.pairs.iter().filter(|pair| pair.is_moved());
    let by_destination: HashMap<_, _> =
        moved.filter_map(|pair| Some((pair.destination.as_deref()?, pair.path()))).collect();
    // Maps each text, digest or path ending to the file that has it, or to `None` if several files have it.
    let mut owners = HashMap::<String, Option<&str>>::default();
    let mut note = |clue: &str, file| {
        _ = owners.entry(clue.to_owned()).or_insert(Some(file)).take_if(|it| *it != file);
    };
    for finding in open {
        finding.cells().into_iter().for_each(|cell| note(cell, &finding.file));
        if finding.kind == Kind::FileDropped {
            endings(&finding.file).for_each(|ending| note(ending, &finding.file));
        }
    }
    let mut rows = orphans.iter().flat_map(|(_, rows)| rows);
    if rows.any(|&row| matches!(context.rows()[row].scope, Scope::WholeFile { .. })) {
        for of_file in open.chunk_by(|a, b| a.file == b.file) {
            let path = &*of_file[0].file;
            row_digest::cells(&context.load(path)?).iter().for_each(|cell| note(cell, path));
        }
    }
    let mut rows = orphans.iter().flat_map(|(_, rows)| rows);
    if rows.any(|&row| matches!(context.rows()[row].scope, Scope::Section { .. })) {
        for of_file in open.chunk_by(|a, b| a.file == b.file) {
            let sections = context.sections(&Vec::from_iter(of_file.iter().copied().cloned()))?;
            sections.iter().flat_map(|it| &it.cells).for_each(|cell| note(cell, &of_file[0].file));
        }
    }
    let new_path = |(path, rows): &(&str, Vec<usize>)| {
        let mut votes = HashMap::<_, usize>::default();
        for row in rows.iter().map(|&row| &context.rows()[row]) {
            let [kind, upstream, port] = row.cells();
            let owner = |clue: &str| if clue.is_empty() { None } else { *owners.get(clue)? };
            // The path of a dropped file changes when a `[[map]]` rule does, but the end of the path stays the same. So
            // match a `file-dropped` row by that end.
            let by_name =
                if kind == Kind::FileDropped.name() { endings(path).find_map(owner) } else { None };
            if let Some(file) = by_name.or(owner(upstream)).or(owner(port)) {
                *votes.entry(file).or_default() += 1;
            }
        }
        by_destination
            .get(path)
            .copied()
            .or(votes.into_iter().max_by_key(|&(file, votes)| (votes, file)).map(|(file, _)| file))
    };
    Ok(orphans.iter().map(new_path).collect())
}

/// Returns the endings of `path`, longest first: `a/b/c.md` gives `/b/c.md` and `/c.md`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[slash..])
}
