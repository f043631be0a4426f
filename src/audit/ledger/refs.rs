//! Checks the references in a row's `ref` column, such as `notes.md:12-20` or `log.tsv#Q1`: the file, and the lines or
//! the id in it, must exist.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

use foldhash::HashMap;

use crate::audit::snapshot::Snapshot;
use crate::formats::decisions::{Reason, Ref, is_placeholder};
use crate::formats::paths::UPSTREAM;
use crate::model::{Error, File, Result, path, with_line_feeds};

/// Checks that references in rows, such as `notes.md:12-20`, point at something in the workspace. Reads each file once.
pub struct Checker<'a> {
    files: FilesByName<'a>,
    targets: HashMap<String, Result<ReferencedFile, String>>,
}

struct ReferencedFile {
    lines: usize,
    cells: BTreeSet<String>,
}

impl ReferencedFile {
    /// Whether a cell of this TSV or CSV file starts with `id`. A longer id does not count: `Q1` matches neither `Q15`
    /// nor `Q1.2`.
    fn has_id(&self, id: &str) -> bool {
        let mut rests = self
            .cells
            .range::<str, _>((Included(id), Unbounded))
            .map_while(|cell| cell.strip_prefix(id));
        let goes_on = |rest: &str| {
            rest.strip_prefix(['.', '-', '_']).unwrap_or(rest).starts_with(char::is_alphanumeric)
        };
        !id.is_empty() && !rests.all(goes_on)
    }
}

impl<'a> Checker<'a> {
    /// Creates a checker that looks up references among the files of `snapshot`.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            files: FilesByName { snapshot, by_name: OnceCell::new() },
            targets: HashMap::default(),
        }
    }

    /// Fails if `reason` is a placeholder such as `TODO`, or refers to a file, line or id that does not exist.
    pub fn check_new(&mut self, reason: &Reason) -> Result<(), String> {
        if is_placeholder(&reason.text) {
            return Err(
                "the reason must say why; for what nobody has reviewed yet, give `backlog`".into(),
            );
        }
        self.check(reason).map_err(|cause| format!("the row would not count: {cause}"))
    }

    /// Checks that each reference of `reason`, such as `notes.md:12-20` or `log.tsv#Q1`, points at something that
    /// exists.
    ///
    /// # Errors
    /// At the first reference that does not, with a message that says what is missing.
    pub fn check(&mut self, reason: &Reason) -> Result<(), String> {
        reason.checked_refs().try_for_each(|reference| {
            let name = reference.file();
            let target =
                self.targets.entry(name.to_owned()).or_insert_with(|| target(&self.files, name));
            match (reference, target.as_ref().map_err(Clone::clone)?) {
                (Ref::Lines(_, first, last), target)
                    if first == 0 || first > last || last > target.lines =>
                {
                    Err(format!(
                        "its ref names lines {first}-{last} of {name}, which has {}",
                        target.lines
                    ))
                }
                (Ref::Cell(_, id), target) if !target.has_id(id) => {
                    Err(format!("its ref names `{id}`, which starts no cell of {name}"))
                }
                _ => Ok(()),
            }
        })
    }
}

/// The files of a workspace, indexed by file name, since a reference in a row may leave out the folders.
struct FilesByName<'a> {
    snapshot: &'a Snapshot,
    by_name: OnceCell<HashMap<&'a str, Vec<&'a File>>>,
}

impl<'a> FilesByName<'a> {
    /// Returns the files that `name` can mean. The first of these steps that finds a file wins:
    ///
    /// 1. Read `name` as a path from the workspace's root.
    /// 2. Read it as a path from the folder of the decisions file.
    /// 3. Take all files whose path ends in `name`, except upstream's.
    /// 4. Take upstream's files whose path ends in `name`.
    fn get(&self, name: &str) -> Vec<&'a File> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::default();
            for file in self.snapshot.listing() {
                by_name.entry(path::split(&file.path).1).or_default().push(file);
            }
            by_name
        });
        let name = path::typed(name);
        let all = || by_name.get(path::split(&name).1).into_iter().flatten().copied();
        let beside = path::join(path::split(&self.snapshot.config.decisions).0, &name);
        if let Some(exact) =
            [&name, &beside].iter().find_map(|path| all().find(|file| *file.path == ***path))
        {
            return vec![exact];
        }
        let ending = format!("/{name}");
        let (vendored, own): (Vec<_>, Vec<_>) = all()
            .filter(|file| file.path.ends_with(&ending))
            .partition(|file| path::below(UPSTREAM, &file.path).is_some());
        if own.is_empty() { vendored } else { own }
    }
}

fn target(files: &FilesByName<'_>, name: &str) -> Result<ReferencedFile, String> {
    let file = match &files.get(name)[..] {
        [] => return Err(format!("its ref names {name}, and there is no such file")),
        &[file] => file,
        several => {
            return Err(format!(
                "its ref names {name}, as {} files are called; give the path",
                several.len()
            ));
        }
    };
    let text = file.text().map_err(|error| format!("its ref names {error}"))?;
    let text = text.ok_or_else(|| format!("its ref names {name}, which is not a text file"))?;
    let delimiter = match file.path.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
        Some("tsv") => Some(b'\t'),
        Some("csv") => Some(b','),
        _ => None,
    };
    let records = delimiter.into_iter().flat_map(|delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).quoting(false).flexible(true).has_headers(false);
        reader.from_reader(text.as_bytes()).into_records().flatten()
    });
    let mut cells = BTreeSet::new();
    for record in records {
        cells.extend(record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()));
    }
    Ok(ReferencedFile { lines: with_line_feeds(&text).lines().count(), cells })
}

/// Checks that `reason` is good enough for a new row.
///
/// # Errors
/// When it is a placeholder such as `TODO`, or refers to a file, line or id that does not exist.
pub fn check_reason(reason: &Reason, snapshot: &Snapshot) -> Result<()> {
    Checker::new(snapshot).check_new(reason).map_err(Error::new)
}
