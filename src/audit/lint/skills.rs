//! The rules for `SKILL.md`, and front matter fields that the host does not support.

use foldhash::HashMap;

use crate::audit::finding::{Finding, Location};
use crate::model::{Kind, path};
use crate::text::{Field, LoadedFile};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

/// A row binds by the fault, so that other edits to the field leave it alone.
fn fault(location: Location, note: String) -> Finding {
    Finding::in_port(Kind::FrontMatter, location, &note).bound_by("", note)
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
        .map(|field| {
            fault(
                location(file, Some(&field)),
                format!("the host does not support `{}`", field.key),
            )
        })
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
        None => Some("a skill needs a `name`".to_owned()),
        Some(name) => name_fault(name.value, path::split(folder).1),
    };
    let of_description = match description.as_ref().map(|field| field.value.chars().count()) {
        None => Some("a skill needs a `description`".to_owned()),
        Some(..=LONGEST_DESCRIPTION) => None,
        Some(_) => Some(format!("the description is over {LONGEST_DESCRIPTION} characters")),
    };
    findings.extend(of_name.map(|note| fault(location(file, name.as_ref()), note)));
    findings.extend(of_description.map(|note| fault(location(file, description.as_ref()), note)));
    Some(SkillName {
        name: name.as_ref()?.value.to_owned(),
        location: location(file, name.as_ref()),
    })
}

fn name_fault(name: &str, folder: &str) -> Option<String> {
    if !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        Some(format!("the name `{name}` is not lower-case letters, digits and hyphens"))
    } else if name.len() > LONGEST_NAME {
        Some(format!("the name is over {LONGEST_NAME} characters"))
    } else if name != folder && folder != "." {
        Some(format!("the name `{name}` is not that of its folder, `{folder}`"))
    } else {
        None
    }
}

/// A fault for each skill whose name an earlier one has.
pub fn doubled(skills: Vec<SkillName>) -> Vec<Finding> {
    let mut owners = HashMap::default();
    let check = |SkillName { name, location }| {
        let first = owners.entry(name.clone()).or_insert_with(|| location.path.clone());
        (*first != location.path)
            .then(|| fault(location, format!("{first} has the name `{name}` too")))
    };
    skills.into_iter().filter_map(check).collect()
}
