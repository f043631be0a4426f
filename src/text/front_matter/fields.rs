//! Splits front matter into fields, each normalised to `key: value`, so that order and quoting do not matter.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::yaml;
use crate::model::{Digest, composed, whole_lines};
use crate::text::split::builder::Builder;
use crate::text::split::prose::Prose;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{DocumentData, Medium, Role, Syntax};

/// When a value spans several lines, each of its words is searched for in the source, to find its position. The search
/// skips at most this many bytes after the previous word.
const LOOKAHEAD: usize = 200;

/// To save parsing, a field reuses the sentences of an identical field in an already parsed file. This many fields
/// after the previous match are tried. A few are enough, because both files' fields are sorted by key.
const NEARBY_FIELDS: usize = 4;

/// At most this many `#` in a field are tried as the start of its comment.
const MAX_COMMENT_CANDIDATES: usize = 8;

/// A top-level field as it is in the source. A comment or any other line outside a field has an empty key.
struct TypedField<'a> {
    key: Cow<'a, str>,
    start: usize,
    value: Range<usize>,
    block: u32,
}

/// Adds the sentences of the front matter, if there is any, and returns where the body starts. Fields
/// that are also in `similar` are copied from it instead of parsed.
pub fn split(source: &str, similar: Option<&DocumentData>, builder: &mut Builder) -> usize {
    let Some((inside, body)) = bounds(source) else { return 0 };
    let is_toml = source.starts_with('+');
    let mut entries = entries(source, inside.clone(), is_toml);
    // If there are no fields and a blank line follows the opening `---`, that is a horizontal rule and not
    // front matter.
    if entries.iter().all(|entry| entry.key.is_empty()) && source[inside.clone()].starts_with('\n')
    {
        return 0;
    }
    let front = builder.tree.open(BlockKind::FrontMatter, 0);
    for entry in &mut entries {
        entry.block = builder.tree.add(BlockKind::Field, entry.start..entry.value.end);
    }
    builder.tree.close(front, body);
    // Sort comments and TOML table names too. They move whenever their fields move, so their order must not
    // count as a difference.
    let comment = |entry: &TypedField<'_>| {
        Some(&source[entry.value.clone()])
            .filter(|text| entry.key.is_empty() && text.starts_with(['#', '[']))
    };
    entries.sort_by(|a, b| (&a.key, comment(a)).cmp(&(&b.key, comment(b))));
    let is_valid = LazyCell::new(|| is_valid(source));
    let mut next = 0;
    builder.fields.reserve(entries.len());
    for entry in entries {
        let start = builder.checkpoint(entry.start);
        let field = &source[entry.start..entry.value.end];
        let stands_alone = !is_toml && source[entry.value.end..].starts_with('\n');
        if stands_alone
            && let Some(similar) = similar
            && let Some(nth) = (next..similar.fields.len().min(next + NEARBY_FIELDS)).find(|&nth| {
                let [from, to] = similar.fields[nth];
                similar.source[from.source..to.source] == *field
            })
        {
            builder.copy_sentences(similar, similar.fields[nth], entry.start, |_| entry.block);
            builder.fields.push([start, builder.checkpoint(entry.value.end)]);
            next = nth + 1;
            continue;
        }
        let (text, syntax) = value(source, &entry, || *is_valid);
        add(source, &entry, &text, &mut builder.prose);
        builder.tree.resume(entry.block);
        builder.end_block(Medium::FrontMatter, Role::Field(syntax));
        builder.tree.close_leaf(entry.value.end);
        if stands_alone && syntax == Syntax::Yaml {
            builder.fields.push([start, builder.checkpoint(entry.value.end)]);
        }
    }
    body
}

/// Returns a field's normalised value and its syntax: plain YAML, plain TOML, annotated (as with a comment)
/// or invalid. The `is_valid` callback tells whether the whole front matter parses.
fn value<'a>(
    source: &'a str,
    entry: &TypedField<'_>,
    is_valid: impl Fn() -> bool,
) -> (Cow<'a, str>, Syntax) {
    let is_toml = source.starts_with('+');
    let typed = source[entry.value.clone()].trim();
    let read = |field: &str, typed| match (entry.key.is_empty(), is_toml) {
        (true, _) => None,
        (false, true) => toml_field(typed),
        (false, false) if is_unindented(source, entry) => None,
        (false, false) => yaml::value(field, typed),
    };
    let field = &source[entry.start..entry.value.end];
    // In `title: Fix #12`, a parser drops ` #12` as a comment, but that text must still be compared.
    // Counting the `#` signs before and after parsing shows such a loss.
    let hashes = |text: &str| memchr::memchr_iter(b'#', text.as_bytes()).count();
    match read(field, typed) {
        // Some parsers refuse a tab that is not inside a string.
        Some(text)
            if !is_toml
                && (field.contains('\t')
                    || source[entry.value.end..].trim_start_matches(' ').starts_with('\t'))
                && !text.contains('⇥') =>
        {
            (yaml::as_typed(typed), Syntax::Annotated)
        }
        Some(text) if !typed.contains('#') || hashes(&text) >= hashes(typed) => {
            (text, if is_toml { Syntax::Toml } else { Syntax::Yaml })
        }
        Some(text) => {
            let comments = typed
                .match_indices(" #")
                .take(MAX_COMMENT_CANDIDATES)
                .map(|(at, _)| typed.split_at(at));
            let mut comments = comments.filter(|(value, comment)| {
                !comment.contains('\n')
                    && read(&field[..field.len() - comment.len()], value).as_ref() == Some(&text)
            });
            let whole = comments.next().map(|(_, comment)| format!("{text}{comment}").into());
            (whole.unwrap_or_else(|| yaml::as_typed(typed)), Syntax::Annotated)
        }
        None if entry.key.is_empty() && typed.starts_with('#') || is_valid() => {
            (yaml::as_typed(typed), Syntax::Annotated)
        }
        None => (yaml::as_typed(typed), Syntax::Invalid),
    }
}

/// Whether a YAML value starts on a line below its key, and is indented no further than the key.
///
/// Only a list may do that. For any other value, the field is invalid even where a lenient parser accepts it.
fn is_unindented(source: &str, entry: &TypedField<'_>) -> bool {
    let typed = source[entry.value.clone()].trim_start();
    let column = |at: usize| source[..at].bytes().rev().take_while(|&it| it != b'\n').count();
    let is_list = typed.split(char::is_whitespace).next() == Some("-");
    let start = entry.value.end - typed.len();
    source[entry.value.start..start].contains('\n')
        && !is_list
        && column(start) <= column(entry.start)
}

/// Adds a field to `prose` as `key: text`, where `text` is its normalised value.
fn add(
    source: &str,
    TypedField { key, start, value, .. }: &TypedField<'_>,
    text: &str,
    prose: &mut Prose,
) {
    let typed = source[value.clone()].trim();
    let at = value.end - source[value.clone()].trim_start().len();
    if !key.is_empty() {
        prose.words(key, *start..*start);
        prose.literal(":", *start..*start);
        prose.space();
    }
    // In prose, curly quotes are only formatting. In a name or a command they matter, so they are kept there.
    let is_literal =
        !text.is_ascii() && text.contains(['‘', '’', '“', '”']) && !yaml::is_prose(text);
    let add = |prose: &mut Prose, text: &str, span| {
        if is_literal {
            _ = prose.literal(&composed(text), span);
        } else {
            prose.words(text, span);
        }
    };
    if typed.contains('\n') {
        let mut cursor = at;
        for word in text.split_whitespace() {
            let ahead = &source.as_bytes()[cursor..value.end.min(cursor + word.len() + LOOKAHEAD)];
            let found = memchr::memmem::find(ahead, word.as_bytes()).map(|at| cursor + at);
            let span = found.map_or(cursor..cursor, |at| at..at + word.len());
            cursor = span.end;
            add(prose, word, span);
            prose.space();
        }
    } else {
        add(prose, text, at + usize::from(typed.starts_with(['"', '\'']))..value.end);
    }
    prose.close_markup(value.end);
}

/// Whether a strict parser would read the front matter of `source`, if it has any.
pub fn is_valid(source: &str) -> bool {
    bounds(source).is_none_or(|(inside, _)| {
        if source.starts_with('+') {
            source[inside].parse::<toml::Table>().is_ok()
        } else {
            yaml::is_valid(&source[inside])
        }
    })
}

/// The source text of the front matter, if it is YAML.
pub fn yaml(source: &str) -> Option<&str> {
    let (inside, _) = bounds(source)?;
    source.starts_with('-').then(|| &source[inside])
}

/// Returns the byte range between the front matter's opening and closing lines (`---` or `+++`), and the
/// offset just after the closing line.
fn bounds(source: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = whole_lines(source);
    let first_line = lines.next()?;
    let fence = Some(first_line.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
    let mut at = first_line.len();
    for line in lines {
        if line.trim_end() == fence || fence == "---" && line.trim_end() == "..." {
            return Some((first_line.len()..at, at + line.len()));
        }
        at += line.len();
    }
    None
}

fn entries(source: &str, inside: Range<usize>, is_toml: bool) -> Vec<TypedField<'_>> {
    let mut entries = Vec::<TypedField<'_>>::new();
    let mut table = String::new();
    let mut arrays = HashMap::default();
    let mut at = inside.start;
    let mut open = None::<usize>;
    // The whole front matter may be indented, so find the indentation that all fields share.
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let is_field = |line: &&str| !matches!(line.trim_start().bytes().next(), None | Some(b'#'));
    let margin =
        whole_lines(&source[inside.clone()]).filter(is_field).map(indent).min().unwrap_or(0);
    for line in whole_lines(&source[inside]) {
        let start = at + indent(line).min(margin);
        let end = at + line.trim_end().len();
        at += line.len();
        let line = &source[start..end.max(start)];
        if line.is_empty() {
            continue;
        }
        let keyless = TypedField { key: "".into(), start, value: start..end, block: 0 };
        if is_toml && line.starts_with('[') {
            table = key_prefix(line, &mut arrays);
            open = None;
            entries.push(keyless);
        } else if let Some((key, length)) = key(line, is_toml) {
            let key = if table.is_empty() { key.into() } else { format!("{table}.{key}").into() };
            open = Some(entries.len());
            entries.push(TypedField { key, start, value: start + length..end, block: 0 });
        } else if let Some(open) = open
            && !line.starts_with('#')
        {
            // Comment lines in the middle of a value are part of it.
            entries.truncate(open + 1);
            entries[open].value.end = end;
        } else {
            entries.push(keyless);
        }
    }
    entries
}

/// The prefix for the keys of the TOML table that `line` opens: `a` for `[a]`, or `a[2]` for the second
/// `[[a]]`. `arrays` counts the tables seen so far in each array.
fn key_prefix<'a>(line: &'a str, arrays: &mut HashMap<&'a str, usize>) -> String {
    /// A TOML table's name is put before each of its keys. A name longer than this is replaced with a short
    /// hash, to keep the keys small.
    const LONGEST_NAME: usize = 64;
    let name = line.trim_start_matches('[').split(']').next().unwrap_or_default().trim();
    if line.starts_with("[[") {
        *arrays.entry(name).or_default() += 1;
    }
    let array = arrays.get(name).or_else(|| arrays.get(name.split('.').next()?));
    let nth = array.map(|nth| format!("[{nth}]")).unwrap_or_default();
    if name.len() > LONGEST_NAME {
        format!("{:.16}{nth}", Digest::of(name).to_string())
    } else {
        format!("{name}{nth}")
    }
}

/// Returns the key that `line` starts with, and the number of bytes up to and including the `:` or `=` after it.
fn key(line: &str, is_toml: bool) -> Option<(&str, usize)> {
    if line.starts_with([' ', '\t', '#', '-', '[', '{']) {
        return None;
    }
    let separator = if is_toml {
        line.find('=')?
    } else {
        memchr::memchr_iter(b':', line.as_bytes())
            .find(|at| matches!(line.as_bytes().get(at + 1), None | Some(b' ' | b'\t')))?
    };
    let key = line[..separator].trim_end();
    let unquoted = ['"', '\''].iter().find_map(|&q| key.strip_prefix(q)?.strip_suffix(q));
    Some((unquoted.unwrap_or(key), separator + 1)).filter(|(key, _)| !key.is_empty())
}

fn toml_field(typed: &str) -> Option<Cow<'_, str>> {
    let table: toml::Table = format!("value = {typed}").parse().ok()?;
    let value = table.get("value")?;
    (table.len() == 1).then(|| toml_value(value, false).into())
}

/// Formats a TOML value the way [`yaml::value`] formats the equal YAML value.
fn toml_value(value: &toml::Value, nested: bool) -> String {
    match value {
        toml::Value::String(text) => yaml::string(text, nested).into_owned(),
        toml::Value::Array(items) => yaml::list(items.iter().map(|item| toml_value(item, true))),
        toml::Value::Table(table) => {
            yaml::map(table.iter().map(|(key, value)| (key.clone(), toml_value(value, true))))
        }
        other => other.to_string(),
    }
}
