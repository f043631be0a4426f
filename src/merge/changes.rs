//! Every change from one release to the next, and the edits that take the ready ones.

use rayon::prelude::*;

use super::change::{Change, Standing};
use super::files::{self, Trees};
use super::writes::{self, Write};
use crate::align::Aligner;
use crate::audit::{Audit, Snapshot, Target};
use crate::formats::config::Maps;
use crate::formats::decisions::Reason;
use crate::model::{Error, Ids, Result};

/// The changes in `folder` from the upstream of `snapshot`, audited as `before`, to that of `next`.
pub fn changes(
    (snapshot, before): (&Snapshot, &Audit),
    next: &Snapshot,
    folder: &str,
    skip: Option<(&[Target], &Reason)>,
) -> Result<(Vec<Change>, Vec<Write>)> {
    let [old, new] = [snapshot, next].map(|side| side.upstream.below(folder).cloned().collect());
    let maps = Maps::single(folder, folder);
    let aligner =
        Aligner { trees: [&old, &new], maps: &maps, renames: &[], loader: &snapshot.loader };
    let (released, differs) = aligner.stream(|alignment| Ok(files::differs(alignment)))?;
    let changed: Vec<_> = released.iter().zip(differs).filter(|it| it.1).map(|it| it.0).collect();
    let unapplied = Audit::new(next)?;
    let trees = Trees::new((snapshot, before), (next, &unapplied), &old);
    let versions = snapshot
        .loader
        .pass(&changed, |_, pair| trees.versions(aligner.align(pair, &released)?))?;
    let mut files: Vec<_> = versions.par_iter().filter_map(|file| trees.changes(file)).collect();
    let mut excluded = files::excluded(snapshot, next)?;

    let mut all: Vec<_> =
        files.iter_mut().flat_map(|file| &mut file.changes).chain(&mut excluded).collect();
    let mut ids = Ids::with_capacity(all.len());
    for change in &mut all {
        let [old, new, _] = change.texts();
        change.id = ids.next(&[&change.file, change.kind.name(), old, new]);
    }
    if let Some((targets, reason)) = skip {
        decline(all, targets, reason)?;
    }

    // A change that cannot be written becomes a conflict here.
    let writes = files.par_iter_mut().map(|file| writes::of(file, snapshot));
    let writes = writes::without_clashes(Error::gather(writes.collect::<Vec<_>>())?)?;
    let mut changes: Vec<_> =
        files.into_iter().flat_map(|file| file.changes).chain(excluded).collect();
    changes.sort_by(|a, b| a.file.cmp(&b.file));
    Ok((changes, writes))
}

fn decline(mut changes: Vec<&mut Change>, targets: &[Target], reason: &Reason) -> Result<()> {
    for target in targets {
        let names = |change: &&mut &mut Change| {
            let sides = [&change.old, &change.new, &change.port].into_iter().flatten();
            target.names(
                change.id,
                sides.map(|place| (&*place.path, place.line)).chain([(&*change.file, 0)]),
            )
        };
        // With no changes at all, this is the same command run once more.
        if !changes.is_empty() && !changes.iter_mut().any(|change| names(&change)) {
            return Err(Error::new(format_args!(
                "--skip {target} names no change; `sync` without it lists them"
            )));
        }
        for change in changes.iter_mut().filter(names).filter(|change| change.is_pending()) {
            change.set(Standing::Skipped(reason.clone()));
        }
    }
    Ok(())
}
