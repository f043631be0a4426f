//! Turns the ready changes of a file into edits of the port.

use super::change::{ChangeKind, Standing, State};
use super::files::FileChanges;
use super::patch;
use crate::align::Renames;
use crate::audit::Snapshot;
use crate::model::{Blob, Edit, Error, File, Mode, Plan, Result, decode, with_line_ends_of};
use crate::text::LoadedFile;

/// An edit, and the file that it leaves.
pub struct Write {
    path: String,
    edit: Edit,
    file: Option<File>,
}

const UNSAFE: &str = "it cannot be written into the port's text without changing more";

pub fn of(file: &mut FileChanges<'_>, snapshot: &Snapshot) -> Result<Vec<Write>> {
    let is_ready = |file: &FileChanges<'_>, kind| {
        file.changes.iter().any(|c| c.kind == kind && c.state == State::Ready)
    };
    let removal =
        |port: &LoadedFile| Write { path: port.path.to_string(), edit: Edit::Remove, file: None };
    let Some(new) = file.new else {
        return Ok(Vec::from_iter(
            file.port.filter(|_| is_ready(file, ChangeKind::FileRemoved)).map(removal),
        ));
    };
    let (blob, destination) = (&new.blob()?, file.destination.clone().unwrap_or_default());
    let Some(port) = file.port else {
        let renames = Renames::for_paths(&snapshot.config.rename, &[&destination, &new.path]);
        let added = is_ready(file, ChangeKind::FileAdded)
            .then(|| added(new, blob, &renames))
            .transpose()?;
        return Ok(Vec::from_iter(added.map(|blob| written(destination, blob))));
    };

    let own_text = port.text()?;
    let own_text = own_text.as_ref();
    let mut text = None;
    if let Some((merge, own_text)) = file.merge.as_ref().zip(own_text) {
        let is_wanted = |change: usize| file.changes[change].state == State::Ready;
        let takes_all = file
            .changes
            .iter()
            .all(|change| change.kind.is_about_file() || change.state == State::Ready);
        let patched = patch::apply(merge, is_wanted, takes_all, own_text, &|text| {
            snapshot.loader.load(&File::new(&port.path, text).ok()?).ok()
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
    let own_mode =
        if port.fingerprint.is_link() { Some(Mode::Plain) } else { port.fingerprint.mode };
    let mode = if takes_mode || new.fingerprint.is_link() { blob.mode } else { own_mode };
    let with_text = |path: &str, text: &str| File::stored(path, Blob { bytes: text.into(), mode });
    let write = if is_ready(file, ChangeKind::FileChanged)
        || !port.is_markdown()
            && port.fingerprint.digest == new.fingerprint.digest
            && (is_renamed || takes_mode)
    {
        Some(written(path, Blob { bytes: with_line_ends(blob, own_text), mode }))
    } else if is_renamed || takes_mode {
        let Some(text) = text.or(own_text.cloned()) else {
            let moving = file.changes.iter_mut().filter(|change| change.state == State::Ready);
            moving.for_each(|change| {
                change.set(Standing::blocked("the port has its own version of this file"));
            });
            return Ok(Vec::new());
        };
        let executable = if takes_mode { new.fingerprint.executable() } else { None };
        let file = with_text(&path, &text);
        let edit = Edit::Derived { from: port.path.to_string(), text, executable };
        Some(Write { path, edit, file: Some(file) })
    } else if let Some(text) = text {
        let file = with_text(&path, &text);
        Some(Write { path, edit: Edit::Text(text), file: Some(file) })
    } else {
        None
    };
    Ok(write.into_iter().chain(is_renamed.then(|| removal(port))).collect())
}

fn written(path: String, blob: Blob) -> Write {
    Write { file: Some(File::stored(&*path, blob.clone())), path, edit: Edit::Blob(blob) }
}

/// A new file, with the renames made.
fn added(new: &LoadedFile, blob: &Blob, renames: &Renames<'_>) -> Result<Blob> {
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
            with_line_ends_of(own, text).into_bytes()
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
pub fn write_into(snapshot: &mut Snapshot, writes: Vec<Write>) -> Plan {
    let touched: foldhash::HashSet<_> = writes.iter().map(|write| &*write.path).collect();
    let files = writes.iter().filter_map(|write| write.file.clone());
    snapshot.port = snapshot.port.replacing(|path| touched.contains(path), files);
    Plan(writes.into_iter().map(|write| (write.path, write.edit)).collect())
}
