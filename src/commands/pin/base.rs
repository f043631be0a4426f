//! `pin --find-base`: reads each distinct file of a history once, for the search.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::model::path::{self, is_markdown};
use crate::model::{Blob, Error, File, Result};
use crate::store::{Tip, Workspace};
use crate::suggest::base::{self, Base, PortIndex};
use crate::text::Loader;

/// So many versions are held at a time.
const BATCH: usize = 2048;

/// The commit before `tip` that the port was made from, and the folder in it.
pub fn find(
    workspace: &Workspace,
    tip: &Tip,
    subdir: Option<&str>,
    port: &str,
) -> Result<(Base, String)> {
    let (history, index) = rayon::join(|| tip.history(subdir), || index(workspace, tip, port));
    let (mut history, index) = (history?, index?);
    // A version goes by its content and its kind, and is held against the port under its first path.
    let mut paths = HashMap::default();
    for (path, object) in history.iter().flat_map(|it| &it.files) {
        object.iter().for_each(|object| {
            _ = paths.entry((object.clone(), is_markdown(path))).or_insert(&**path);
        });
    }
    let mut versions = HashMap::default();
    for batch in Vec::from_iter(paths).chunks(BATCH) {
        let names = batch.iter().filter(|it| it.0.1).map(|it| it.0.0.clone());
        let mut contents = tip.repository.contents(&Vec::from_iter(names))?.into_iter();
        let batch = Vec::from_iter(
            batch.iter().map(|it| (it, if it.0.1 { contents.next() } else { None })),
        );
        versions.par_extend(batch.into_par_iter().map(|((key, path), bytes)| {
            let keys = match bytes {
                Some(bytes) => keys(&File::stored(*path, Blob { bytes, mode: None })),
                None => PortIndex::keys_of_object(&key.0),
            };
            (key.clone(), index.likeness(path, &keys))
        }));
    }
    let likeness = |path: &str, object: &str| &versions[&(object.to_owned(), is_markdown(path))];
    let all = history
        .iter()
        .flat_map(|it| &it.files)
        .filter_map(|(path, object)| Some((&**path, likeness(path, object.as_ref()?))));
    let folder = if subdir.is_some() { "." } else { base::folder(&index, all) }.to_owned();
    history.retain_mut(|revision| {
        revision.files.retain(|(path, _)| path::below(&folder, path).is_some());
        !revision.files.is_empty()
    });
    let base = base::search(&history, &index, likeness);
    let base = base
        .ok_or_else(|| Error::in_file(port, "has no sentence that any commit of the source has"))?;
    Ok((base, subdir.map_or(folder, str::to_owned)))
}

/// A file that cannot be split has nothing in common with any other.
fn keys(file: &File) -> Vec<u64> {
    Loader::default().load(file).map(|file| PortIndex::keys(file.document())).unwrap_or_default()
}

fn index(workspace: &Workspace, tip: &Tip, port: &str) -> Result<PortIndex> {
    let (files, mut index) = (workspace.load_port(port)?, PortIndex::default());
    let named = files.iter().filter(|file| !file.path.contains('\n'));
    let (markdown, others): (Vec<_>, Vec<_>) = named.partition(|file| is_markdown(&file.path));
    let disk =
        Vec::from_iter(others.iter().map(|file| workspace.locate(&path::join(port, &file.path))));
    let objects = tip.repository.object_names(&disk)?;
    let all: Vec<_> = markdown.par_iter().map(|file| keys(file)).collect();
    let all = all.into_iter().chain(objects.iter().map(|name| PortIndex::keys_of_object(name)));
    markdown
        .iter()
        .chain(&others)
        .zip(all)
        .for_each(|(file, keys)| index.add(file.path.clone(), keys));
    Ok(index)
}
