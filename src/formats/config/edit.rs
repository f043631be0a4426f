//! Edits the text of the config file, and keeps the user's comments and line ends.

use serde::Serialize;
use toml_edit::DocumentMut;

use crate::formats::paths::CONFIG;
use crate::model::{Error, Result, with_line_ends_of};

/// Writes `rule` as a TOML table under the header `[[name]]`.
pub fn table(name: &str, rule: &impl Serialize) -> String {
    format!("\n[[{name}]]\n{}", toml::to_string(rule).expect("a rule is a flat table"))
}

/// Returns the text `config` with the TOML `tables` appended.
pub fn appended(config: &str, tables: &str) -> Result<String> {
    if tables.is_empty() {
        return Ok(config.to_owned());
    }
    let append = |config: &str| {
        let line_end = if config.ends_with('\n') { "" } else { "\n" };
        config.to_owned() + &with_line_ends_of(config, &format!("{line_end}{tables}"))
    };
    let appended = append(config);
    if appended.parse::<DocumentMut>().is_ok() {
        return Ok(appended);
    }
    // TOML forbids a `[[rename]]` table after an inline `rename = [...]`, so turn inline lists into tables first.
    let with_tables = edited(config, |document| {
        for name in ["map", "rename", "forbid"] {
            if document.get(name).is_some_and(toml_edit::Item::is_array)
                && let Some(Ok(tables)) =
                    document.remove(name).map(toml_edit::Item::into_array_of_tables)
            {
                document.insert(name, tables.into());
            }
        }
    })?;
    Ok(append(&with_tables))
}

pub fn edited(config: &str, edit: impl FnOnce(&mut DocumentMut)) -> Result<String> {
    let mut document: DocumentMut =
        config.parse().map_err(|error| Error::in_file(CONFIG, error))?;
    edit(&mut document);
    Ok(with_line_ends_of(config, &document.to_string()))
}

/// Returns the text `config` without the renames at `indices`. The comments above those renames stay.
pub fn without_renames(config: &str, indices: &[usize]) -> Result<String> {
    if indices.is_empty() {
        return Ok(config.to_owned());
    }
    let document =
        toml_edit::Document::parse(config).map_err(|error| Error::in_file(CONFIG, error))?;
    let Some(tables) = document.get("rename").and_then(toml_edit::Item::as_array_of_tables) else {
        return edited(config, |document| {
            if let Some(inline) = document.get_mut("rename").and_then(toml_edit::Item::as_array_mut)
            {
                indices.iter().rev().for_each(|&index| _ = inline.remove(index));
            }
        });
    };
    let mut text = config.to_owned();
    for table in indices.iter().rev().filter_map(|&index| tables.get(index)) {
        let spans = || table.iter().filter_map(|(_, value)| value.span()).chain(table.span());
        if let Some((start, end)) =
            spans().map(|span| span.start).min().zip(spans().map(|span| span.end).max())
        {
            let end = config[end..].find('\n').map_or(config.len(), |newline| end + newline + 1);
            let blank =
                config[end..].split_inclusive('\n').next().filter(|line| line.trim().is_empty());
            text.replace_range(start..(end + blank.map_or(0, str::len)).min(text.len()), "");
        }
    }
    Ok(text)
}

/// Sets `key` in some of the `[[name]]` tables of `config`. `values` holds each table's index and its new value.
pub fn with_values(
    config: &str,
    [name, key]: [&str; 2],
    values: &[(usize, &str)],
) -> Result<String> {
    if values.is_empty() {
        return Ok(config.to_owned());
    }
    edited(config, |document| {
        for &(index, value) in values {
            document[name][index][key] = toml_edit::value(value);
        }
    })
}
