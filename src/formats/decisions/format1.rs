//! Migrates the rows that release 0.1.0 wrote. No other module knows that format.
//!
//! A 0.1.0 row has no `where` cell, so only its other cells are used to match it with a finding. `accept --renew` adds
//! the missing cell. This module converts the cells that 0.1.0 spelled differently.

use std::fmt::Write;

use super::reason::Reason;
use super::row::{Row, Scope};
use crate::formats::paths::CONFIG;
use crate::model::{Digest, Kind};
use crate::text::flow::needs_no_space;
use crate::text::{Container, Document, LoadedFile, Medium, Role, Sentence};

/// Converts a row that release 0.1.0 wrote to the current format. A current row passes through unchanged.
pub fn migrated(mut row: Row) -> Row {
    // Release 0.1.0 left the reason of a conflict's row empty. It kept the earlier reason in the `ref` cell, with no
    // quotes: `was: Ours`.
    if row.reason.text.is_empty()
        && let Some(refs) = row.reason.refs.as_ref().and_then(|refs| refs.strip_prefix("was: "))
        && !refs.starts_with('"')
    {
        let (text, refs) = refs.split_once(';').unwrap_or((refs, ""));
        row.reason = Reason::default().with_earlier(&Reason::new(text, Some(refs)));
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

/// Converts the `port` cell of a `front-matter` row. Release 0.1.0 wrote the finding's `message` there, and the current
/// format has a short code, such as `missing:name`.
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

/// Converts the `port` cell of a row for an unmet `[[require]]`. Release 0.1.0 wrote the finding's `message` there. The
/// current format has the glob, or `GLOBS = COUNT` if the number of files is wrong.
fn required_key(message: &str) -> Option<String> {
    match message.rsplit_once(" matches ")? {
        (glob, "no file") => Some(glob.to_owned()),
        (globs, counts) => Some(format!("{globs} = {}", counts.split_once(" files, not ")?.0)),
    }
}

/// Returns how many sentences a `moved` row of release 0.1.0 covers. Its `port` cell starts with the count, as in
/// `3 sentences`.
pub fn moved_sentences(port: &str) -> Option<usize> {
    port.split_once(" sentence")?.0.parse().ok()
}

/// Whether `cell` holds the digests that release 0.1.0 computed for `files`. Those differ from the current digests only
/// for a Markdown file, a symbolic link or a Git LFS pointer. Returns false if `files` has none of these.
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
    let mut outline = String::new();
    let mut last = None::<Sentence<'_>>;
    let mut sentences: Vec<_> = document
        .sentences()
        .filter(|it| {
            !matches!(
                (it.text(), it.role()),
                ("⏎", _) | ("```", Role::Label) | ("#", Role::Heading)
            )
        })
        .collect();
    // 0.1.0 hashed footnotes in source order, whereas a `Document` lists them at its end.
    sentences.sort_by_key(|it| match it.role() {
        Role::Field(_) => 0,
        Role::Definition => usize::MAX,
        _ => it.span().start,
    });
    for sentence in sentences {
        match last.filter(|&last| continues_line(last, sentence)) {
            Some(last) if needs_no_space(last.text(), sentence.text()) => {}
            Some(_) => outline.push(' '),
            None => start_line(&mut outline, sentence),
        }
        match sentence.container().medium {
            Medium::Code => outline.push_str(sentence.text()),
            _ => outline.push_str(&sentence.text().replace("> ", ">").replace(" <", "<")),
        }
        last = Some(sentence);
    }
    Digest::of(outline)
}

/// Whether 0.1.0 counted `sentence` as a parent: the start of a heading, a list item or a front matter field.
fn is_parent(sentence: Sentence<'_>) -> bool {
    match sentence.role() {
        Role::Heading | Role::Field(_) => sentence.starts_block(),
        role => sentence.opens_item() && role != Role::Title,
    }
}

/// Whether release 0.1.0 put the sentences `last` and `next` on one line, in the text that it hashed for a file's
/// digest.
fn continues_line(last: Sentence<'_>, next: Sentence<'_>) -> bool {
    let is_body =
        |it: Sentence<'_>| matches!(it.role(), Role::Body | Role::Title | Role::Directive);
    let titles =
        |it: Sentence<'_>| it.ancestors().chain([it]).filter(|it| it.role() == Role::Title).count();
    let form = |it: Sentence<'_>| {
        (
            Container { role: Role::Body, textless_items: 0, unrendered: None, ..it.container() },
            usize::from(it.depth()) - titles(it),
        )
    };
    form(last) == form(next)
        && next.container().medium != Medium::Code
        && !is_parent(next)
        && (is_body(last) && is_body(next) || last.role() == next.role() && !next.starts_block())
}

/// Starts a new line in `outline`, the text that release 0.1.0 hashed for a file's digest. The line begins with codes
/// for the kind of block that `sentence` is in, and for how deeply it is nested.
fn start_line(outline: &mut String, sentence: Sentence<'_>) {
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
        _ if is_parent(sentence) => 'i',
        _ => 'b',
    };
    let parents = sentence.ancestors().filter(|&parent| is_parent(parent)).count();
    let _ = write!(outline, "\n{medium}{role} {quotes} {} {parents} ", u8::from(struck));
}
