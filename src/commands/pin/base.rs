//! `pin --find-base`: reads upstream's git history, to find the commit that the port was made from.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::model::path::{self, is_markdown};
use crate::model::{Blob, Error, File, Percent, Result, Revision};
use crate::store::{Tip, Workspace};
use crate::suggest::base::{self, Base, Likeness, PortIndex};
use crate::text::Loader;

/// How many versions of files are read from git's history into memory at a time.
const BATCH: usize = 2048;

/// Finds the upstream commit that the port was made from, among `tip` and its ancestors. Also returns the folder of
/// upstream's repository that was ported.
pub fn find(
    workspace: &Workspace,
    tip: &Tip,
    subdir: Option<&str>,
    port: &str,
) -> Result<(Base, String)> {
    let (history, (index, is_shallow)) = rayon::join(
        || tip.history(subdir),
        || (index(workspace, tip, port), tip.repository.is_shallow()),
    );
    let mut history = history?;
    let index = index?;
    let versions = read_versions(&history, tip, &index)?;
    let likeness = |path: &str, object: &str| &versions[&(object.to_owned(), is_markdown(path))];
    let folder = match subdir {
        Some(_) => ".".to_owned(),
        None => {
            let all = all_versions(&history).map(|(path, object)| (path, likeness(path, object)));
            base::folder(&index, all).to_owned()
        }
    };
    for revision in &mut history {
        revision.files.retain(|file| path::below(&folder, &file.path).is_some());
    }
    let base = base::search(&history, is_shallow?, &index, likeness)
        .ok_or_else(|| too_little(port, "no sentence"))?;
    if base.is_a_guess() {
        let shared = Percent::of(base.fit.shared, base.sentences);
        return Err(too_little(port, &format!("only {shared} of its sentences")));
    }
    Ok((base, subdir.map_or(folder, str::to_owned)))
}

fn too_little(port: &str, shared: &str) -> Error {
    let message = format!(
        "shares too little text with the source to tell its base: {shared} word for word. Nothing was pinned; name the commit with --rev"
    );
    Error::in_file(port, message)
}

/// Lists the path and the git object id of every file version that a commit in `history` wrote.
fn all_versions(history: &[Revision]) -> impl Iterator<Item = (&str, &str)> {
    let files = history.iter().flat_map(|revision| &revision.files);
    files.filter_map(|file| Some((&*file.path, file.new.as_deref()?)))
}

/// What each version of an upstream file has in common with the port, keyed by `(git object id, is Markdown)`.
type Versions = HashMap<(String, bool), Likeness>;

/// Compares each version of each file in `history` with the port. Content that appears at several paths is compared
/// only once, using the first of those paths.
fn read_versions(history: &[Revision], tip: &Tip, index: &PortIndex) -> Result<Versions> {
    let mut seen = HashSet::default();
    let distinct = all_versions(history).filter(|&(path, it)| seen.insert((it, is_markdown(path))));
    let (markdown, others): (Vec<_>, Vec<_>) = distinct.partition(|(path, _)| is_markdown(path));
    let mut versions = Versions::from_iter(others.into_iter().map(|(path, object)| {
        ((object.to_owned(), false), index.likeness(path, &PortIndex::keys_of_object(object)))
    }));
    let objects = Vec::from_iter(markdown.iter().map(|&(_, object)| object));
    tip.repository.fetch_missing(&objects)?;
    for (batch, objects) in markdown.chunks(BATCH).zip(objects.chunks(BATCH)) {
        let files = batch.par_iter().zip(tip.repository.contents(objects)?);
        versions.par_extend(files.map(|(&(path, object), bytes)| {
            let keys = keys(&File::stored(path, Blob { bytes, mode: None }));
            ((object.to_owned(), true), index.likeness(path, &keys))
        }));
    }
    Ok(versions)
}

/// Returns the hashes of a Markdown file's sentences. A file that cannot be parsed has none, so it matches nothing.
fn keys(file: &File) -> Vec<u64> {
    Loader::default().load(file).map(|file| PortIndex::keys(file.document())).unwrap_or_default()
}

fn index(workspace: &Workspace, tip: &Tip, port: &str) -> Result<PortIndex> {
    let files = workspace.load_port(port)?;
    let mut index = PortIndex::default();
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
