//! The migration of rows that 0.1.0 wrote. Nothing else knows that format.
//!
//! Such a row has no `where`, so it binds by the rest until `accept --renew` completes it. What is
//! left to do here is the cells that were spelled otherwise.

use std::fmt::Write;

use super::reason::Reason;
use super::row::{Row, Scope};
use crate::formats::paths::CONFIG;
use crate::model::{Digest, Kind};
use crate::text::flow::needs_no_space;
use crate::text::{Container, Document, LoadedFile, Medium, Role, Sentence};

/// `row` as it would be typed today. A row of today passes through unchanged.
pub fn migrated(mut row: Row) -> Row {
    // A conflict had no reason, and its old one in the ref, unquoted.
    if row.reason.text.is_empty()
        && let Some(refs) = row.reason.refs.as_ref().and_then(|refs| refs.strip_prefix("was: "))
        && !refs.starts_with('"')
    {
        let (text, refs) = refs.split_once(';').unwrap_or((refs, ""));
        row.reason = Reason::default().keeping(&Reason::new(text, Some(refs)));
    }
    let (kind, port) = match &mut row.scope {
        Scope::Finding { kind, port, .. } => (Some(*kind), Some(port)),
        Scope::Waiver(waiver) => (waiver.kind, waiver.port.as_mut()),
        Scope::WholeFile { .. } | Scope::Section { .. } => (None, None),
    };
    if let Some(port) = port {
        let key = match kind {
            Some(Kind::FrontMatter) => front_matter_key(port),
            Some(Kind::Required) if row.file == CONFIG => required_key(port),
            _ => None,
        };
        *port = key.unwrap_or_else(|| std::mem::take(port));
    }
    row
}

/// The key of a `front-matter` finding was its message.
fn front_matter_key(message: &str) -> Option<String> {
    let named = message.split('`').nth(1).unwrap_or_default();
    Some(match message {
        _ if message.starts_with("the host does not support") => format!("unsupported:{named}"),
        _ if message.starts_with("a skill needs") => format!("missing:{named}"),
        _ if message.starts_with("the name is over") => "long:name".to_owned(),
        _ if message.starts_with("the description is over") => "long:description".to_owned(),
        _ if message.ends_with("digits and hyphens") => format!("malformed-name:{named}"),
        _ if message.contains("is not that of its folder") => format!("folder-name:{named}"),
        _ if message.ends_with("` too") => format!("shared-name:{named}"),
        _ => return None,
    })
}

/// So was that of a `[[require]]` that is not met.
fn required_key(message: &str) -> Option<String> {
    match message.rsplit_once(" matches ")? {
        (glob, "no file") => Some(glob.to_owned()),
        (globs, counts) => Some(format!("{globs} = {}", counts.split_once(" files, not ")?.0)),
    }
}

/// How many sentences a `moved` row was for. Its `port` cell was a message that began with that.
pub fn moved_sentences(port: &str) -> Option<usize> {
    port.split_once(" sentence")?.0.parse().ok()
}

/// Whether `cell` is what a row held for `files`. That differs from today for Markdown, links and
/// pointers of Git LFS.
pub fn is_digest_of<'a>(cell: &str, files: impl Iterator<Item = &'a LoadedFile> + Clone) -> bool {
    let spelled = |file: &LoadedFile| {
        let digest =
            if file.is_markdown() { digest(file.document()) } else { file.fingerprint().digest };
        format!("sha256:{:.32}", digest.to_string())
    };
    cell.starts_with("sha256:")
        && files.clone().any(|file| {
            file.is_markdown() || file.is_link() || file.fingerprint().lfs_target.is_some()
        })
        && cell == files.map(spelled).collect::<Vec<_>>().join(" ")
}

fn digest(document: &Document) -> Digest {
    let (mut outline, mut last) = (String::new(), None::<Sentence<'_>>);
    let mut sentences: Vec<_> = document
        .sentences()
        .filter(|it| {
            !matches!(
                (it.text(), it.role()),
                ("⏎", _) | ("```", Role::Label) | ("#", Role::Heading)
            )
        })
        .collect();
    // Footnotes stood where they were typed.
    sentences.sort_by_key(|it| match it.role() {
        Role::Field(_) => 0,
        Role::Definition => usize::MAX,
        _ => it.span().start,
    });
    for sentence in sentences {
        match last.filter(|&last| runs_on(last, sentence)) {
            Some(last) if needs_no_space(last.text(), sentence.text()) => {}
            Some(_) => outline.push(' '),
            None => mark(&mut outline, sentence),
        }
        match sentence.container().medium {
            Medium::Code => outline.push_str(sentence.text()),
            _ => outline.push_str(&sentence.text().replace("> ", ">").replace(" <", "<")),
        }
        last = Some(sentence);
    }
    Digest::of(outline)
}

/// Only headings, list items and fields were parents.
fn led(sentence: Sentence<'_>) -> bool {
    match sentence.role() {
        Role::Heading | Role::Field(_) => sentence.starts_block(),
        role => sentence.opens_item() && role != Role::Title,
    }
}

fn runs_on(last: Sentence<'_>, next: Sentence<'_>) -> bool {
    let is_body =
        |it: Sentence<'_>| matches!(it.role(), Role::Body | Role::Title | Role::Directive);
    let titles =
        |it: Sentence<'_>| it.ancestors().chain([it]).filter(|it| it.role() == Role::Title).count();
    let form = |it: Sentence<'_>| {
        (
            Container { role: Role::Body, hollow_items: 0, unrendered: None, ..it.container() },
            usize::from(it.depth()) - titles(it),
        )
    };
    form(last) == form(next)
        && next.container().medium != Medium::Code
        && !led(next)
        && (is_body(last) && is_body(next) || last.role() == next.role() && !next.starts_block())
}

fn mark(outline: &mut String, sentence: Sentence<'_>) {
    let Container { medium, role, quotes, struck, .. } = sentence.container();
    let medium = match medium {
        Medium::Prose => 'p',
        Medium::Code => 'c',
        Medium::Comment => 'x',
        Medium::FrontMatter => 'f',
    };
    let role = match role {
        Role::Heading => 'h',
        Role::Label => 'l',
        _ if led(sentence) => 'i',
        _ => 'b',
    };
    let parents = sentence.ancestors().filter(|&parent| led(parent)).count();
    let _ = write!(outline, "\n{medium}{role} {quotes} {} {parents} ", u8::from(struck));
}
