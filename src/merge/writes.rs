//! Edits to the port's files, each with the state of the file that it expects.

use crate::audit::Snapshot;
use crate::model::{Blob, Edit, File, Mode, Plan, Premise, Result, encoded_like};

/// The creation, edit, move or removal of one file of the port.
pub struct Write {
    /// The file as it was read, if there was one.
    pub before: Option<File>,
    /// The file after the write, possibly at another path. `None` if it is removed.
    pub after: Option<File>,
    edit: Edit,
}

impl Write {
    pub fn removal(port: &File) -> Self {
        Self { before: Some(port.clone()), after: None, edit: Edit::Remove }
    }

    /// Creates a write that puts exactly the bytes of `blob` at `path`, in place of the file `port`.
    pub fn blob(port: Option<&File>, path: &str, blob: Blob) -> Self {
        let after = File::stored(path, blob);
        Self { before: port.cloned(), edit: Edit::Copy(after.clone()), after: Some(after) }
    }

    /// Creates a write that puts `text` at `path`. The encoding and the permissions come from the port's existing file
    /// (`port`). `executable` can override the executable bit.
    pub fn text(port: &File, path: &str, text: String, executable: Option<bool>) -> Result<Self> {
        let Blob { bytes, mode } = port.blob()?;
        let mode = executable.map(|is| if is { Mode::Executable } else { Mode::Plain }).or(mode);
        let after = File::stored(path, Blob { bytes: encoded_like(&bytes, &text), mode });
        let edit = Edit::Derived { from: port.path.to_string(), text, executable };
        Ok(Self { before: Some(port.clone()), after: Some(after), edit })
    }

    /// The path that is written, if this write creates a file or moves one there.
    pub fn new_path(&self) -> Option<&str> {
        let after = self.after.as_ref()?;
        self.before.as_ref().is_none_or(|before| before.path != after.path).then_some(&after.path)
    }

    fn changes_only_case(&self) -> bool {
        self.gone()
            .zip(self.after.as_ref())
            .is_some_and(|(old, new)| old.path.eq_ignore_ascii_case(&new.path))
    }

    /// The original file, if this write removes it or moves it away.
    pub fn gone(&self) -> Option<&File> {
        self.before
            .as_ref()
            .filter(|it| self.after.as_ref().is_none_or(|after| after.path != it.path))
    }
}

/// Applies `writes` to `snapshot`, and returns them as a plan. No two writes may have the same target path.
pub fn write_into(snapshot: &mut Snapshot, writes: &[Write]) -> Plan {
    let mut plan = Plan::default();
    let mut written = foldhash::HashSet::default();
    for write in writes {
        plan.premises.extend(write.before.clone().map(Premise::Unchanged));
        let Some(after) = &write.after else { continue };
        written.insert(&*after.path);
        if let Some(file) = write.gone()
            && write.changes_only_case()
        {
            // On a case-insensitive file system both names are one file, so remove the old name first.
            plan.push(&*file.path, Edit::Remove);
        } else if write.before.is_none() || write.gone().is_some() {
            plan.premises.push(Premise::Absent(after.path.to_string()));
        }
        plan.push(&*after.path, write.edit.clone());
    }
    // Write first and remove last. Then an interruption cannot lose text that is moving between files.
    for (write, file) in writes.iter().filter_map(|write| Some((write, write.gone()?))) {
        written.insert(&file.path);
        plan.edits
            .extend((!write.changes_only_case()).then(|| (file.path.to_string(), Edit::Remove)));
    }
    let files = writes.iter().filter_map(|write| write.after.clone());
    snapshot.port = snapshot.port.replacing(|path| written.contains(path), files);
    plan
}

/// Finds a path to which two of `writes` would both create or move a file.
pub fn duplicate_target_path(writes: &[Write]) -> Option<&str> {
    let mut seen = foldhash::HashSet::default();
    writes.iter().filter_map(Write::new_path).find(|path| !seen.insert(*path))
}

/// Combines two rounds of writes into one. The second round (`then`) was computed on the result of the first.
pub fn combine_writes(mut first: Vec<Write>, then: Vec<Write>) -> Result<Vec<Write>> {
    let written = first.iter().enumerate();
    let written = foldhash::HashMap::from_iter(
        written.filter_map(|(nth, it)| Some((it.after.as_ref()?.path.clone(), nth))),
    );
    for write in then {
        match (write.before.as_ref().and_then(|it| written.get(&it.path)), &write.after) {
            (Some(&nth), Some(after)) => {
                first[nth] = Write::blob(first[nth].before.as_ref(), &after.path, after.blob()?);
            }
            _ => first.push(write),
        }
    }
    Ok(first)
}
