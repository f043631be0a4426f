//! Finds the differences that concern a whole file: it was dropped, added or moved, its mode changed, or it is not
//! Markdown on both sides and its content differs.

use super::row_digest;
use crate::align::Alignment;
use crate::audit::findings::finding::{Finding, Location};
use crate::model::Kind;
use crate::text::LoadedFile;

pub fn findings(alignment: &Alignment<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let file = alignment.files;
    let path = &alignment.path();
    let upstream = alignment.upstream.as_ref();
    let port = alignment.port.as_ref();
    let location = |file: Option<&LoadedFile>| file.map(|file| Location::of_file(&file.path));
    let finding = |kind| Finding::new(kind, path, location(upstream), location(port));
    let sentences = |count: usize, file: &LoadedFile| match (file.is_markdown(), count) {
        (false, _) => String::new(),
        (true, 1) => " (1 sentence)".to_owned(),
        (true, count) => format!(" ({count} sentences)"),
    };
    match (upstream, port) {
        (Some(upstream), None) => {
            let cause =
                if file.destination.is_some() { "not in the port" } else { "no map reaches it" };
            let note = format!("{cause}{}", sentences(upstream.document().len(), upstream));
            findings.push(finding(Kind::FileDropped).with_note(note));
        }
        (None, Some(port)) => {
            let note = format!("not in upstream{}", sentences(port.document().len(), port));
            findings.push(
                finding(Kind::FileAdded).with_note(note).with_cells("", row_digest::of_added(port)),
            );
        }
        (Some(upstream), Some(port)) => {
            if file.is_moved() {
                let note = format!("was {}", upstream.path);
                findings
                    .push(finding(Kind::FileMoved).with_note(note).with_cells(&*upstream.path, ""));
            }

            let note = match (upstream.is_markdown(), port.is_markdown()) {
                _ if upstream.is_link() != port.is_link() => {
                    Some("only one side is a symbolic link")
                }
                (true, true) => None,
                (false, false) => (upstream.fingerprint().content()
                    != port.fingerprint().content())
                .then_some("its content differs"),
                _ => Some("only one side is Markdown"),
            };
            let changed = |note| {
                finding(Kind::FileChanged)
                    .with_note(note)
                    .with_cells(row_digest::of(upstream), row_digest::of(port))
            };
            findings.extend(note.map(changed));
            if let Some((before, after)) = upstream.executable().zip(port.executable())
                && before != after
            {
                let note =
                    if after { "executable in the port only" } else { "executable upstream only" };
                findings.push(finding(Kind::FileMode).with_note(note));
            }
        }
        (None, None) => {}
    }
    findings
}
