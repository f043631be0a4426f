//! The rules for `SKILL.md`, and front matter fields that the host does not support.

use foldhash::HashMap;

use crate::audit::finding::{Finding, Location};
use crate::model::{Kind, path};
use crate::text::{Field, LoadedFile};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

/// What can be wrong with front matter.
enum Fault<'a> {
    Unsupported(&'a str),
    Missing(&'a str),
    /// With the most characters that the field may have.
    Long(&'a str, usize),
    MalformedName(&'a str),
    /// With the name of the folder.
    FolderName(&'a str, &'a str),
    /// With the file that has the name first.
    SharedName(&'a str, &'a str),
}

/// A row binds by the fault, so that other edits to the field leave it alone.
fn finding(location: Location, fault: &Fault<'_>) -> Finding {
    let (key, note) = match fault {
        Fault::Unsupported(key) => {
            (format!("unsupported:{key}"), format!("the host does not support `{key}`"))
        }
        Fault::Missing(key) => (format!("missing:{key}"), format!("a skill needs a `{key}`")),
        Fault::Long(key, most) => {
            (format!("long:{key}"), format!("the {key} is over {most} characters"))
        }
        Fault::MalformedName(name) => (
            format!("malformed-name:{name}"),
            format!("the name `{name}` is not lower-case letters, digits and hyphens"),
        ),
        Fault::FolderName(name, folder) => (
            format!("folder-name:{name}"),
            format!("the name `{name}` is not that of its folder, `{folder}`"),
        ),
        Fault::SharedName(name, first) => {
            (format!("shared-name:{name}"), format!("{first} has the name `{name}` too"))
        }
    };
    Finding::in_port(Kind::FrontMatter, location, note).bound_by("", key)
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

/// The name of a skill, and where it is given.
pub struct SkillName {
    name: String,
    location: Location,
}

/// Adds the faults of `file`, if it is a skill, and gives its name.
pub fn check(file: &LoadedFile, findings: &mut Vec<Finding>) -> Option<SkillName> {
    let (folder, "SKILL.md") = path::split(&file.path) else { return None };
    if !file.is_markdown() {
        return None;
    }
    let field = |key: &str| {
        file.document().fields().find(|field| field.key == key && !field.value.is_empty())
    };
    let (name, description) = (field("name"), field("description"));
    let of_name = match &name {
        None => Some(Fault::Missing("name")),
        Some(name) => name_fault(name.value, path::split(folder).1),
    };
    let of_description = match description.as_ref().map(|field| field.value.chars().count()) {
        None => Some(Fault::Missing("description")),
        Some(..=LONGEST_DESCRIPTION) => None,
        Some(_) => Some(Fault::Long("description", LONGEST_DESCRIPTION)),
    };
    findings.extend(of_name.map(|fault| finding(location(file, name.as_ref()), &fault)));
    findings
        .extend(of_description.map(|fault| finding(location(file, description.as_ref()), &fault)));
    Some(SkillName {
        name: name.as_ref()?.value.to_owned(),
        location: location(file, name.as_ref()),
    })
}

fn name_fault<'a>(name: &'a str, folder: &'a str) -> Option<Fault<'a>> {
    if !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        Some(Fault::MalformedName(name))
    } else if name.len() > LONGEST_NAME {
        Some(Fault::Long("name", LONGEST_NAME))
    } else if name != folder && folder != "." {
        Some(Fault::FolderName(name, folder))
    } else {
        None
    }
}

/// A fault for each skill whose name an earlier one has.
pub fn doubled(skills: Vec<SkillName>) -> Vec<Finding> {
    let mut owners = HashMap::default();
    let check = |SkillName { name, location }| {
        let first = owners.entry(name.clone()).or_insert_with(|| location.path.clone());
        (*first != location.path).then(|| finding(location, &Fault::SharedName(&name, first)))
    };
    skills.into_iter().filter_map(check).collect()
}
