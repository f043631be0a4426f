//! Carries out one edit on the disk: the new content is first written in full to a staging path, then moved into place.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use rayon::prelude::*;

use super::workspace::Workspace;
use crate::model::{Blob, Edit, File, Mode, Tree, encoded_like, path};

pub fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Encodes `text` in the encoding that `file` has on the disk.
pub fn encoded(file: &Path, text: &str) -> Vec<u8> {
    /// How many bytes are read to detect the encoding: the length of the longest byte order mark, which is UTF-8's.
    const LONGEST_BOM: u64 = 3;
    let mut start = Vec::new();
    let _ = fs::File::open(file)
        .and_then(|file| io::Read::read_to_end(&mut io::Read::take(file, LONGEST_BOM), &mut start));
    encoded_like(&start, text)
}

fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

pub fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    make_parent(file)?;
    let mut file = AtomicWriteFile::open(file)?;
    file.write_all(bytes)?;
    file.commit()
}

pub fn stage(edit: &Edit, target: &Path, staged: &Path, workspace: &Workspace) -> io::Result<()> {
    match edit {
        Edit::Text(_) | Edit::Derived { .. } | Edit::Copy(_)
            if target.is_dir() && !target.is_symlink() =>
        {
            Err(io::ErrorKind::IsADirectory.into())
        }
        Edit::Text(text) => write_like(target, staged, text, None),
        Edit::Derived { from, text, executable } => {
            write_like(&workspace.locate(from), staged, text, *executable)
        }
        Edit::Copy(file) => create(staged, &file.blob().map_err(io::Error::other)?),
        Edit::Remove => fs::write(staged, ""),
        Edit::Tree(files) => create_tree(staged, files),
    }
}

/// Creates `folder` and writes the files into it. Symbolic links are made last, one by one. Otherwise a hostile
/// upstream could use a link to make us write outside the folder.
fn create_tree(folder: &Path, files: &Tree) -> io::Result<()> {
    let outside = |file: &File| io::Error::other(format!("`{}` would lie outside it", file.path));
    let write = |file: &File, blob: &Blob| {
        let at = folder.join(&*file.path);
        match create(&at, blob) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                make_parent(&at).and_then(|()| create(&at, blob))
            }
            result => result,
        }
    };
    fs::create_dir(folder)?;
    let unless_link = |file| {
        let blob = File::blob(file).map_err(io::Error::other)?;
        match blob.mode {
            _ if !path::is_confined(&file.path) => Err(outside(file)),
            Some(Mode::Link) => Ok(Some((file, blob))),
            _ => write(file, &blob).map(|()| None),
        }
    };
    let links: Vec<io::Result<_>> =
        files.par_iter().map(unless_link).filter_map(Result::transpose).collect();
    links.into_iter().try_for_each(|link| {
        let (link, blob) = link?;
        let is_through_link =
            path::folders(&link.path).any(|inner| folder.join(inner).is_symlink());
        if is_through_link { Err(outside(link)) } else { write(link, &blob) }
    })
}

/// Creates `file` with `text`, in the encoding and with the permissions of the file `model`, if that exists.
fn write_like(model: &Path, file: &Path, text: &str, executable: Option<bool>) -> io::Result<()> {
    let mut written = fs::File::create_new(file)?;
    written.write_all(&encoded(model, text)).and_then(|()| written.sync_all())?;
    let Ok(permissions) = model.metadata().map(|model| model.permissions()) else { return Ok(()) };
    fs::set_permissions(file, with_executable_bit(permissions, executable))
}

/// Sets the executable bit for everyone who may read the file, or clears it for all. `None` changes nothing.
#[cfg(unix)]
fn with_executable_bit(old: fs::Permissions, executable: Option<bool>) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    let Some(executable) = executable else { return old };
    PermissionsExt::from_mode(
        old.mode() & !0o111 | if executable { old.mode() >> 2 & 0o111 } else { 0 },
    )
}

#[cfg(not(unix))]
fn with_executable_bit(old: fs::Permissions, _: Option<bool>) -> fs::Permissions {
    old
}

fn create(file: &Path, blob: &Blob) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        use std::os::unix::fs::{OpenOptionsExt, symlink};

        match blob.mode.unwrap_or(Mode::Plain) {
            Mode::Link => return symlink(std::ffi::OsStr::from_bytes(&blob.bytes), file),
            Mode::Executable => options.mode(0o777),
            Mode::Plain => options.mode(0o666),
        };
    }
    options.write(true).create_new(true).open(file)?.write_all(&blob.bytes)
}

pub fn replace(staged: &Path, target: &Path) -> io::Result<()> {
    make_parent(target)?;
    if staged.symlink_metadata()?.is_dir() {
        unless_missing(fs::rename(target, staged.with_extension("old")))?;
    }
    match fs::rename(staged, target) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && staged.is_file() => {
            write_atomically(target, &fs::read(staged)?)?;
            fs::set_permissions(target, staged.metadata()?.permissions())?;
            fs::remove_file(staged)
        }
        result => result,
    }
}

pub fn remove(target: &Path, path: &str, staged: &Path) -> io::Result<()> {
    unless_missing(fs::remove_file(target))?;
    // Remove the parent folders that are left empty. Keep the outermost one, such as `port` in `port/a/b.md`, since a
    // `[[map]]` of the config may name it.
    let inner = path.split('/').filter(|part| *part != "..").count().saturating_sub(2);
    for folder in target.ancestors().skip(1).take(inner) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    fs::remove_file(staged)
}
