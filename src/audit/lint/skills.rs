//! The rules for `SKILL.md`, and front matter fields that the host does not support.

use foldhash::HashMap;

use crate::audit::{Finding, Kind, Place};
use crate::text::Field;
use crate::{File, path};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

/// A row binds by the fault, so that other edits to the field leave it alone.
fn fault(file: &File, field: Option<&Field<'_>>, note: String) -> Finding {
    let place = field
        .map_or_else(|| Place::of_file(&file.path), |field| Place::of_sentence(file, field.lead));
    Finding::in_port(Kind::FrontMatter, place, &note).bound_by("", note)
}

pub fn unsupported_fields(file: &File, unsupported: &[String]) -> Vec<Finding> {
    if unsupported.is_empty() {
        return Vec::new();
    }
    let fields =
        file.document().fields().filter(|field| unsupported.iter().any(|key| key == field.key));
    fields
        .map(|field| {
            fault(file, Some(&field), format!("the host does not support `{}`", field.key))
        })
        .collect()
}

pub fn check(port: &[File]) -> Vec<Finding> {
    let (mut findings, mut names) = (Vec::new(), HashMap::default());
    for file in
        port.iter().filter(|file| file.is_markdown() && path::split(&file.path).1 == "SKILL.md")
    {
        let field = |key: &str| {
            file.document().fields().find(|field| field.key == key && !field.value.is_empty())
        };
        let (name, description) = (field("name"), field("description"));
        let mut report = |field: &Option<Field<'_>>, note: String| {
            findings.push(fault(file, field.as_ref(), note));
        };
        match name.as_ref().map(|field| field.value) {
            None => report(&None, "a skill needs a `name`".to_owned()),
            Some(value) => {
                let is_slug =
                    value.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
                let folder = path::split(path::split(&file.path).0).1;
                if !is_slug {
                    report(
                        &name,
                        format!("the name `{value}` is not lower-case letters, digits and hyphens"),
                    );
                } else if value.len() > LONGEST_NAME {
                    report(&name, format!("the name is over {LONGEST_NAME} characters"));
                } else if value != folder && folder != "." {
                    report(
                        &name,
                        format!("the name `{value}` is not that of its folder, `{folder}`"),
                    );
                }
                let first = *names.entry(value).or_insert(&file.path);
                if *first != file.path {
                    report(&name, format!("{first} has the name `{value}` too"));
                }
            }
        }
        match description.as_ref().map(|field| field.value.chars().count()) {
            None => report(&None, "a skill needs a `description`".to_owned()),
            Some(..=LONGEST_DESCRIPTION) => {}
            Some(_) => report(
                &description,
                format!("the description is over {LONGEST_DESCRIPTION} characters"),
            ),
        }
    }
    findings
}
