//! Whether the refs of a row lead anywhere.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::decisions::{Reason, Ref};
use crate::snapshot::Listing;

/// Resolves refs against a listing, and reads each file that they name once.
pub struct Checker<'a> {
    listing: &'a Listing,
    targets: HashMap<String, Result<Target, String>>,
}

struct Target {
    lines: usize,
    cells: HashSet<String>,
}

impl<'a> Checker<'a> {
    /// A checker for the files of `listing`.
    pub fn new(listing: &'a Listing) -> Self {
        Self { listing, targets: HashMap::default() }
    }

    /// Whether every ref of `reason` resolves.
    ///
    /// # Errors
    /// With what is wrong with the first that does not.
    pub fn check(&mut self, reason: &Reason) -> Result<(), String> {
        reason.checked_refs().try_for_each(|reference| {
            let name = reference.file();
            let target =
                self.targets.entry(name.to_owned()).or_insert_with(|| target(self.listing, name));
            match (reference, target.as_ref().map_err(Clone::clone)?) {
                (Ref::Lines(_, first, last), target)
                    if first == 0 || first > last || last > target.lines =>
                {
                    Err(format!(
                        "its ref names lines {first}-{last} of {name}, which has {}",
                        target.lines
                    ))
                }
                (Ref::Cell(_, id), target) if !target.cells.contains(id) => {
                    Err(format!("its ref names `{id}`, which is not a cell of {name}"))
                }
                _ => Ok(()),
            }
        })
    }
}

fn target(listing: &Listing, name: &str) -> Result<Target, String> {
    let path: Arc<str> = match &listing.named(name)[..] {
        [] => return Err(format!("its ref names {name}, and there is no such file")),
        [path] => path.clone(),
        several => {
            return Err(format!(
                "its ref names {name}, as {} files are called; give the path",
                several.len()
            ));
        }
    };
    let text = listing.file(&path).and_then(crate::File::text);
    let text = text.ok_or_else(|| format!("its ref names {name}, which is not a text file"))?;
    let delimiter = match path.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
        Some("tsv") => Some(b'\t'),
        Some("csv") => Some(b','),
        _ => None,
    };
    let records = delimiter.into_iter().flat_map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).quoting(false).flexible(true).has_headers(false);
        reader.from_reader(text.as_bytes()).into_records().flatten()
    });
    let mut cells = HashSet::default();
    for record in records {
        cells.extend(record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()));
    }
    Ok(Target { lines: text.lines().count(), cells })
}
