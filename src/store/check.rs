//! Checks that the paths in the config exist, before any files are listed.

use super::workspace::Workspace;
use crate::audit::Snapshot;
use crate::formats::config::Map;
use crate::formats::lock;
use crate::formats::paths::CONFIG;
use crate::model::{Error, Result, nearest, path};

pub fn check_folders(workspace: &Workspace, snapshot: &Snapshot) -> Result<()> {
    let config = &snapshot.config;
    let mistake = |path: &str, message| Error::on_line(CONFIG, config.line_of(path), message);
    let mut pinned = snapshot.lock.0.keys().map(|name| lock::folder(name));
    if let Some(folder) = pinned.find(|folder| !workspace.has(folder)) {
        let remedy = "is pinned and not there; restore it with `pstack-parity pin`";
        return Err(Error::in_file(&folder, remedy));
    }
    // If a `[[map]]` names a single file and the port lacks it, that is a finding, not an error in the config.
    let is_drift =
        |map: &&Map| workspace.locate(&map.upstream).is_file() && !workspace.has(&map.port);
    // A new release of a pinned upstream may no longer have the folder that a `[[map]]` names. That is no error if the
    // config has other maps, and the map's port folder is either gone too or has rows in the decisions file.
    let is_left_over = |map: &&Map| {
        let is_pinned =
            snapshot.lock.0.keys().any(|it| path::holds(&lock::folder(it), &map.upstream));
        let has_rows =
            || snapshot.decisions.rows().iter().any(|row| path::holds(&map.port, &row.file));
        is_pinned
            && config.map.0.len() > 1
            && !workspace.has(&map.upstream)
            && (!workspace.has(&map.port) || has_rows())
    };
    let maps = config.map.0.iter().filter(|map| !is_drift(map) && !is_left_over(map));
    let maps = maps.map(|map| check_map(workspace, map, mistake));
    let originals = config.copied_folders().map(|it| is_folder(workspace, it, mistake).map(drop));
    Error::gather(maps.chain(originals)).map(drop)
}

/// Checks that the `upstream` and `port` paths of a `[[map]]` exist, and are two folders or two files. `mistake` builds
/// the error from a path and a message.
pub fn check_map(
    workspace: &Workspace,
    Map { upstream, port, .. }: &Map,
    mistake: impl Fn(&str, String) -> Error,
) -> Result<()> {
    if is_folder(workspace, upstream, &mistake)? == is_folder(workspace, port, &mistake)? {
        return Ok(());
    }
    Err(mistake(port, format!("`{upstream}` and `{port}` must be two folders or two files")))
}

fn is_folder(
    workspace: &Workspace,
    path: &str,
    mistake: impl Fn(&str, String) -> Error,
) -> Result<bool> {
    workspace.locate(path).metadata().map(|found| found.is_dir()).map_err(|error| {
        if error.kind() != std::io::ErrorKind::NotFound {
            return Error::in_file(path, error);
        }
        let missing =
            std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|split| split.0));
        let first = missing.take_while(|path| !workspace.has(path)).last().unwrap_or(path);
        let folder = path::split(first).0;
        let siblings = workspace.locate(folder).read_dir().into_iter().flatten().flatten();
        let siblings =
            siblings.map(|entry| path::join(folder, &entry.file_name().to_string_lossy()));
        mistake(path, format!("there is no `{path}`{}", nearest(first, siblings)))
    })
}
