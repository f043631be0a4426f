//! Checks that each `SKILL.md` has valid front matter, and that no file has a front matter field which the host does
//! not support.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::SkillAllowance;
use crate::model::{Kind, path};
use crate::text::front_matter::values::{self, Value};
use crate::text::{Field, LoadedFile, Role, Syntax};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
const LONGEST_COMPATIBILITY: usize = 500;

/// What can be wrong with a skill's folder or with a file's front matter.
enum Fault<'a> {
    Unsupported(&'a str),
    NoFile,
    /// What keeps a host from recognising the opening `---`, such as `a byte order mark`.
    FirstLine(&'a str),
    Invalid,
    Missing(&'a str),
    NoText(&'a str),
    /// The key of a field, and the most characters that it may have.
    Long(&'a str, usize),
    MalformedName(&'a str),
    /// The name of the skill, and the different name of its folder.
    FolderName(&'a str, &'a str),
    /// The name of the skill, and the path of an earlier `SKILL.md` that gives its skill the same name.
    SharedName(&'a str, &'a str),
}

/// Builds the finding for `fault`. A row for it stores a short code such as `missing:name` instead of the field's text,
/// so the row stays valid when the field is edited in other ways.
fn finding(location: Location, fault: &Fault<'_>) -> Finding {
    let (key, note) = match fault {
        Fault::Unsupported(key) => {
            (format!("unsupported:{key}"), format!("the host does not support `{key}`"))
        }
        Fault::NoFile => {
            ("no-file".to_owned(), "this folder of a skill has no SKILL.md".to_owned())
        }
        Fault::FirstLine(cause) => {
            ("first-line".to_owned(), format!("some hosts skip a skill that starts with {cause}"))
        }
        Fault::Invalid => (
            "invalid".to_owned(),
            "the front matter is not valid YAML, or has a key twice".to_owned(),
        ),
        Fault::NoText(key) => (
            format!("no-text:{key}"),
            format!("YAML reads the `{key}` as something else than a text; put it in quotes"),
        ),
        Fault::Missing(key) => (format!("missing:{key}"), format!("a skill needs a `{key}`")),
        Fault::Long(key, most) => {
            (format!("long:{key}"), format!("the {key} is over {most} characters"))
        }
        Fault::MalformedName(name) => (
            format!("malformed-name:{name}"),
            format!("the name `{name}` is not lower-case letters, digits and single inner hyphens"),
        ),
        Fault::FolderName(name, folder) => (
            format!("folder-name:{name}"),
            format!("the name `{name}` is not that of its folder, `{folder}`"),
        ),
        Fault::SharedName(name, first) => {
            (format!("shared-name:{name}"), format!("{first} has the name `{name}` too"))
        }
    };
    Finding::in_port(Kind::FrontMatter, location, note).with_cells("", key)
}

fn location(file: &LoadedFile, field: Option<&Field<'_>>) -> Location {
    field.map_or_else(
        || Location::of_file(&file.path),
        |field| Location::of_sentence(file, field.lead),
    )
}

pub fn unsupported_fields(file: &LoadedFile, unsupported: &[String]) -> Vec<Finding> {
    if unsupported.is_empty() {
        return Vec::new();
    }
    let fields =
        file.document().fields().filter(|field| unsupported.iter().any(|key| key == field.key));
    fields
        .map(|field| finding(location(file, Some(&field)), &Fault::Unsupported(field.key)))
        .collect()
}

/// The `name` in the front matter of a `SKILL.md`, and the location of that field.
#[derive(Debug, Clone)]
pub struct SkillName {
    name: String,
    location: Location,
}

/// If `file` is a `SKILL.md`, adds the faults of its front matter to `findings`, and returns the skill's name.
pub fn check(
    file: &LoadedFile,
    allowed: &[SkillAllowance],
    findings: &mut Vec<Finding>,
) -> Option<SkillName> {
    let (folder, "SKILL.md") = path::split(&file.path) else { return None };
    if !file.is_markdown() {
        return None;
    }
    let at = |key: &str| {
        location(file, file.document().fields().find(|field| field.key == key).as_ref())
    };
    let cause = first_line_fault(file);
    findings.extend(cause.map(|it| finding(location(file, None), &Fault::FirstLine(it))));
    let yaml = file.document().yaml().unwrap_or_default();
    let lenient = || {
        allowed
            .contains(&SkillAllowance::UnquotedColon)
            .then(|| values::parse(&values::with_colons_quoted(yaml)))?
    };
    let Some(values) = values::parse(yaml).or_else(lenient) else {
        let invalid =
            file.document().fields().find(|it| it.lead.role() == Role::Field(Syntax::Invalid));
        findings.push(finding(location(file, invalid.as_ref()), &Fault::Invalid));
        return None;
    };
    let value = |key: &str| match values.iter().find(|(name, _)| name == key) {
        Some((_, Value::Text(text))) if text.trim().is_empty() => &Value::Null,
        found => found.map_or(&Value::Null, |(_, value)| value),
    };
    let mut name = None;
    for (key, longest, is_needed) in [
        ("name", LONGEST_NAME, !allowed.contains(&SkillAllowance::NoName)),
        ("description", LONGEST_DESCRIPTION, !allowed.contains(&SkillAllowance::NoDescription)),
        ("compatibility", LONGEST_COMPATIBILITY, false),
    ] {
        let fault = match (key, value(key)) {
            (_, Value::Null) => is_needed.then_some(Fault::Missing(key)),
            ("name", Value::Text(text) | Value::Scalar(text)) => {
                name = Some(SkillName { name: text.clone(), location: at(key) });
                name_fault(text, path::split(folder).1, allowed)
            }
            (_, Value::Text(text)) => {
                (text.chars().count() > longest).then_some(Fault::Long(key, longest))
            }
            (_, Value::Scalar(_) | Value::Collection) => Some(Fault::NoText(key)),
        };
        findings.extend(fault.map(|fault| finding(at(key), &fault)));
    }
    name
}

/// Describes what would keep a host from seeing the front matter of `file`, if anything. Hosts look for exactly `---`
/// and a line end at the start of the file, before they parse any YAML.
fn first_line_fault(file: &LoadedFile) -> Option<&'static str> {
    let bytes = file.blob().ok()?.bytes;
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        Some("a byte order mark")
    } else {
        matches!(bytes.strip_prefix(b"---")?, [b' ' | b'\t', ..]).then_some("a space after `---`")
    }
}

fn name_fault<'a>(name: &'a str, folder: &'a str, allowed: &[SkillAllowance]) -> Option<Fault<'a>> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'))
    };
    if !name.split('-').all(is_word) {
        Some(Fault::MalformedName(name))
    } else if name.len() > LONGEST_NAME {
        Some(Fault::Long("name", LONGEST_NAME))
    } else {
        let may_differ = folder == "." || allowed.contains(&SkillAllowance::OtherName);
        (name != folder && !may_differ).then_some(Fault::FolderName(name, folder))
    }
}

/// Returns a finding for each skill folder of the port that has files but no `SKILL.md`. A folder counts as a skill
/// folder if upstream has a skill there, or if its parent is named `skills`.
pub fn without_their_file(
    Snapshot { port, excluded_port, upstream, config, .. }: &Snapshot,
) -> Vec<Finding> {
    let skills =
        || port.iter().chain(excluded_port.iter()).filter(|file| file.path.ends_with("/SKILL.md"));
    let has_skill: HashSet<_> = skills().flat_map(|file| path::folders(&file.path)).collect();
    let homes: HashSet<_> = skills().map(|file| path::split(&file.path).0).collect();
    let theirs = upstream.iter().filter(|file| file.path.ends_with("/SKILL.md"));
    let theirs = theirs.filter_map(|file| config.destination(&file.path));
    let theirs: HashSet<_> = theirs.map(|file| path::split(&file).0.to_owned()).collect();
    let is_skills = |folder: &str| {
        let (parent, name) = path::split(folder);
        let is_among_skills = path::split(parent).1 == "skills"
            && (has_skill.contains(parent) || has_skill.is_empty());
        theirs.contains(folder)
            || is_among_skills
                && !name.starts_with(['.', '_'])
                && !path::folders(folder).any(|it| homes.contains(it))
    };
    let folders: BTreeSet<_> = port.iter().flat_map(|file| path::folders(&file.path)).collect();
    let lacking =
        folders.into_iter().filter(|folder| !has_skill.contains(folder) && is_skills(folder));
    lacking
        .map(|folder| {
            finding(Location::of_file(&path::join(folder, "SKILL.md").into()), &Fault::NoFile)
        })
        .collect()
}

/// Returns a finding for each of `skills` that has the same name as an earlier one.
pub fn duplicate_names(skills: Vec<SkillName>) -> Vec<Finding> {
    let mut owners = HashMap::default();
    let check = |SkillName { name, location }| {
        let first = owners.entry(name.clone()).or_insert_with(|| location.path.clone());
        (*first != location.path).then(|| finding(location, &Fault::SharedName(&name, first)))
    };
    skills.into_iter().filter_map(check).collect()
}
