//! The page's CSS and JavaScript. Line endings become LF, so every checkout builds the same page.

use include_dir::{Dir, include_dir};
use maud::{Markup, PreEscaped};

static STYLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/evidence/page/style");
static SCRIPT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/report/evidence/page/script");

pub fn style() -> Markup {
    joined(&STYLE, "css")
}

/// Joins all the page's JavaScript modules into one script. They then share a scope, and need no imports.
pub fn script() -> Markup {
    joined(&SCRIPT, "js")
}

/// Concatenates the files of `folder` in order of name, without their `import` statements.
///
/// `main.js` comes last, because it runs at once and uses all the others.
fn joined(folder: &Dir<'_>, extension: &str) -> Markup {
    let files =
        folder.files().filter(|file| file.path().extension().is_some_and(|it| it == extension));
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| (file.path().ends_with("main.js"), file.path()));
    let lines = files.iter().filter_map(|file| file.contents_utf8()).flat_map(str::lines);
    let mut is_inside_import = false;
    let kept = lines.filter(|line| {
        let is_kept = !is_inside_import && !line.starts_with("import ");
        is_inside_import = !is_kept && !line.ends_with(';');
        is_kept
    });
    PreEscaped(kept.flat_map(|line| [line, "\n"]).collect())
}
