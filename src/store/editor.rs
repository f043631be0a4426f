//! Lets the user edit a text in their own editor.

use std::process::Command;

use super::disk::read_text;
use crate::model::{Error, Result, path};

/// Opens `text` in the user's editor, and returns the result. The temporary file has the file name of `path`.
pub fn edited(path: &str, text: &str) -> Result<String> {
    let set = ["EDITOR", "VISUAL"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    let editor = set.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    let failed = |error| Error::new(format_args!("cannot run the editor `{editor}`: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let file = folder.path().join(path::split(path).1);
    std::fs::write(&file, text).map_err(failed)?;
    // `$EDITOR` or `$VISUAL` may include options, as in `code --wait`. The file's path is passed as a separate
    // argument, so no shell interprets it.
    let status = if cfg!(windows) {
        let mut words = editor.split_whitespace();
        Command::new(words.next().unwrap_or_default()).args(words).arg(&file).status()
    } else {
        Command::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(&file).status()
    };
    if !status.map_err(failed)?.success() {
        return Err(Error::new(format_args!(
            "the editor `{editor}` failed, so nothing was changed"
        )));
    }
    read_text(&file, path)
}
