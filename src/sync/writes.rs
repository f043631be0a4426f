//! Turns the ready changes of a file into edits of the port.

use std::collections::BTreeMap;

use super::change::{ChangeKind, Standing, State};
use super::files::FileChanges;
use super::patch;
use crate::align::Renames;
use crate::blob::decode;
use crate::lock::Mode;
use crate::plan::{Edit, Plan};
use crate::{Blob, Error, File, Result, Snapshot, readme_block};

/// An edit, and the file that it leaves.
pub struct Write {
    path: String,
    edit: Edit,
    file: Option<File>,
}

const UNSAFE: &str = "it cannot be written into the port's text without changing more";

pub fn of(
    file: &mut FileChanges<'_>,
    snapshot: &Snapshot,
    blobs: &BTreeMap<String, &Blob>,
    port_texts: &BTreeMap<&str, String>,
) -> Result<Vec<Write>> {
    let is_ready = |file: &FileChanges<'_>, kind| {
        file.changes.iter().any(|c| c.kind == kind && c.state == State::Ready)
    };
    let removal =
        |port: &File| Write { path: port.path.to_string(), edit: Edit::Remove, file: None };
    let Some(new) = file.new else {
        return Ok(Vec::from_iter(
            file.port.filter(|_| is_ready(file, ChangeKind::FileRemoved)).map(removal),
        ));
    };
    let (blob, destination) = (blobs[&*new.path], file.destination.clone().unwrap_or_default());
    let Some(port) = file.port else {
        let renames = Renames::for_paths(&snapshot.config.rename, &[&destination, &new.path]);
        let added = is_ready(file, ChangeKind::FileAdded)
            .then(|| added(new, blob, &renames))
            .transpose()?;
        return added.into_iter().map(|blob| written(destination.clone(), blob)).collect();
    };

    let own_text = port_texts.get(&*port.path);
    let is_readme = snapshot.config.report.readme.as_deref() == Some(&port.path);
    let split = |path: &str, text: &str| {
        if is_readme { readme_block::left_out(path, text) } else { File::new(path, text) }
    };
    let mut text = None;
    if let Some((merge, own_text)) = file.merge.as_ref().zip(own_text) {
        let is_wanted = |change: usize| file.changes[change].state == State::Ready;
        let takes_all = file
            .changes
            .iter()
            .all(|change| change.kind.is_about_file() || change.state == State::Ready);
        let patched = patch::apply(merge, is_wanted, takes_all, own_text, &|text| {
            split(&port.path, text).ok()
        });
        patched
            .failed
            .iter()
            .for_each(|&change| file.changes[change].set(Standing::blocked(UNSAFE)));
        text = Some(patched.text).filter(|text| text != own_text);
    }
    let (is_renamed, takes_mode) =
        (is_ready(file, ChangeKind::FileRenamed), is_ready(file, ChangeKind::FileMode));
    let path = if is_renamed { destination } else { port.path.to_string() };
    let own_mode = if port.executable == Some(true) { Mode::Executable } else { Mode::Plain };
    let mode = if takes_mode || blob.mode == Mode::Link { blob.mode } else { own_mode };
    let write = if is_ready(file, ChangeKind::FileChanged)
        || !port.is_markdown() && port.digest == new.digest && (is_renamed || takes_mode)
    {
        Some(written(path, Blob { bytes: with_line_ends(blob, own_text), mode })?)
    } else if is_renamed || takes_mode {
        let Some(text) = text.or(own_text.cloned()) else {
            let moving = file.changes.iter_mut().filter(|change| change.state == State::Ready);
            moving.for_each(|change| {
                change.set(Standing::blocked("the port has its own version of this file"));
            });
            return Ok(Vec::new());
        };
        let executable = new.executable.filter(|_| takes_mode);
        let file = File { executable: executable.or(port.executable), ..split(&path, &text)? };
        let edit = Edit::Derived { from: port.path.to_string(), text, executable };
        Some(Write { path, edit, file: Some(file) })
    } else if let Some(text) = text {
        let file = File { executable: port.executable, ..split(&path, &text)? };
        Some(Write { path, edit: Edit::Text(text), file: Some(file) })
    } else {
        None
    };
    Ok(write.into_iter().chain(is_renamed.then(|| removal(port))).collect())
}

fn written(path: String, blob: Blob) -> Result<Write> {
    Ok(Write { file: Some(blob.to_file(&path)?), path, edit: Edit::Blob(blob) })
}

/// A new file, with the renames made.
fn added(new: &File, blob: &Blob, renames: &Renames<'_>) -> Result<Blob> {
    let text = new.is_markdown().then(|| decode(&blob.bytes, &new.path)).transpose()?;
    let renamed = text.and_then(|text| patch::renamed(&text, new, renames));
    Ok(renamed
        .map_or_else(|| blob.clone(), |text| Blob { bytes: text.into_bytes(), mode: blob.mode }))
}

/// Upstream's bytes, with the line ends that the port's copy had.
fn with_line_ends(blob: &Blob, own: Option<&String>) -> Vec<u8> {
    match own
        .filter(|own| own.contains('\n'))
        .zip(str::from_utf8(&blob.bytes).ok().filter(|text| !text.contains('\0')))
    {
        Some((own, text)) if own.contains("\r\n") != text.contains("\r\n") => {
            crate::text::with_line_ends_of(own, text).into_bytes()
        }
        _ => blob.bytes.clone(),
    }
}

pub fn without_clashes(writes: Vec<Vec<Write>>) -> Result<Vec<Write>> {
    let mut writes: Vec<_> = writes.into_iter().flatten().collect();
    // Nothing is removed before all is written, so that at no moment is a text in no file.
    writes.sort_by(|a, b| (a.file.is_none(), &a.path).cmp(&(b.file.is_none(), &b.path)));
    match writes.windows(2).find(|pair| pair[0].path == pair[1].path) {
        Some(pair) => Err(Error::in_file(
            &pair[0].path,
            "two upstream files would go here; map one elsewhere, or --skip it",
        )),
        None => Ok(writes),
    }
}

/// Makes the writes in `snapshot`, and returns them as a plan.
pub fn apply(writes: Vec<Write>, snapshot: &mut Snapshot) -> Plan {
    let touched: foldhash::HashSet<_> = writes.iter().map(|write| write.path.clone()).collect();
    snapshot.port.retain(|file| !touched.contains(&*file.path));
    snapshot.listing.remove(|path| touched.contains(path));
    let mut plan = Plan::default();
    for Write { path, edit, file } in writes {
        plan.push(path, edit);
        if let Some(file) = file {
            snapshot.listing.add(file.clone());
            snapshot.port.push(file);
        }
    }
    snapshot.port.sort_by(|a, b| a.path.cmp(&b.path));
    plan
}
