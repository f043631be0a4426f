//! Holds the vendored upstreams to their lock, so that drift cannot be hidden by editing both sides.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Finding, Kind, Place};
use crate::lock::{self, Locked, Mode};
use crate::{Content, File, Snapshot, path};

pub fn modified(snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, pin) in &snapshot.lock.0 {
        let folder = lock::folder(name);
        let vendored = snapshot.upstream.iter().chain(&snapshot.excluded);
        let mut vendored: HashMap<_, _> =
            vendored.filter_map(|file| Some((path::below(&folder, &file.path)?, file))).collect();
        let mut report = |file: &str, note: &str| {
            let path: Arc<str> = path::join(&folder, file).into();
            findings.push(
                Finding::new(Kind::UpstreamModified, &path, Some(Place::of_file(&path)), None)
                    .noting(note),
            );
        };
        for (file, locked) in &pin.files {
            match vendored.remove(file.as_str()).map(|found| fault(found, locked)) {
                None => report(file, "in the lock, and missing"),
                Some(Some(fault)) => report(file, fault),
                Some(None) => {}
            }
        }
        vendored.into_keys().for_each(|file| report(file, "not in the lock"));
    }
    findings
}

pub fn unpinned(snapshot: &Snapshot) -> Vec<String> {
    let folders = snapshot.upstream_folders().into_iter().skip(snapshot.lock.0.len());
    folders.map(|(_, folder)| folder).filter(|_| snapshot.config_text.is_some()).collect()
}

fn fault(file: &File, locked: &Locked) -> Option<&'static str> {
    let same_mode = match (&file.content, file.executable) {
        (Content::Link, _) => locked.mode == Mode::Link,
        (_, Some(true)) => locked.mode == Mode::Executable,
        (_, Some(false)) => locked.mode == Mode::Plain,
        (_, None) => true,
    };
    if file.digest != locked.sha256 {
        Some("its content differs from the lock")
    } else {
        (!same_mode).then_some("its mode differs from the lock")
    }
}
