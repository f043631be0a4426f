//! The style and the script of the page. Their bytes do not depend on a checkout's line ends.

use include_dir::{Dir, include_dir};
use maud::{Markup, PreEscaped};

static STYLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/evidence/page/style");
static SCRIPT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/evidence/page/script");

pub fn style() -> Markup {
    joined(&STYLE, "css")
}

/// The modules as one. They share a scope then, so their imports are left out.
pub fn script() -> Markup {
    joined(&SCRIPT, "js")
}

/// The files of `folder` by name, and without their imports. `main` comes last, as it needs all.
fn joined(folder: &Dir<'_>, extension: &str) -> Markup {
    let files =
        folder.files().filter(|file| file.path().extension().is_some_and(|it| it == extension));
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| (file.path().ends_with("main.js"), file.path()));
    let lines = files.iter().filter_map(|file| file.contents_utf8()).flat_map(str::lines);
    let mut is_import = false;
    let kept = lines.filter(|line| {
        let is_kept = !is_import && !line.starts_with("import ");
        is_import = !is_kept && !line.ends_with(';');
        is_kept
    });
    PreEscaped(kept.flat_map(|line| [line, "\n"]).collect())
}
