//! Checks the stored copy of upstream against the digests in the lock file. Otherwise a difference could be hidden by
//! making the same edit to upstream and the port.

use std::sync::Arc;

use foldhash::HashMap;

use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::lock;
use crate::model::{Kind, Result, path};

pub fn modified(snapshot: &Snapshot) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (name, pin) in &snapshot.lock.0 {
        let folder = lock::folder(name);
        let vendored = snapshot.upstream.iter().chain(snapshot.excluded.iter());
        let mut vendored: HashMap<_, _> =
            vendored.filter_map(|file| Some((path::below(&folder, &file.path)?, file))).collect();
        let mut report = |file: &str, note: &str| {
            let path: Arc<str> = path::join(&folder, file).into();
            findings.push(
                Finding::new(Kind::UpstreamModified, &path, Some(Location::of_file(&path)), None)
                    .with_note(note),
            );
        };
        for (file, locked) in &pin.files {
            let Some(found) = vendored.remove(file.as_str()) else {
                report(file, "in the lock, and missing");
                continue;
            };
            if let Some(fault) = locked.fault(found.fingerprint()?) {
                report(file, fault);
            }
        }
        vendored.into_keys().for_each(|file| report(file, "not in the lock"));
    }
    Ok(findings)
}
