//! Checks the merge of a script, JSON or other text that is not Markdown.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::code::{CodeNames, without_comment};
use super::comments::{self, OwnText};
use super::violation::{Text, Violation};
use crate::align::lines;
use crate::merge::cause::Cause;
use crate::model::whole_lines;
use crate::text::front_matter::values::is_valid_with_unique_keys;

/// How many lines [`record_name`] searches upwards for a line that identifies a record, such as `name = "npm"`.
const MAX_LINES_SEARCHED: usize = 16;

/// Checks `result`, the merged text of the file at `path`, and returns the problems found.
pub fn check(path: &str, [old, new, port]: [&str; 3], result: &str) -> Vec<Violation> {
    if result == port || result == new && port == old {
        return Vec::new();
    }
    let is_invalid =
        |is_valid: &fn(&str) -> bool| is_valid(new) && is_valid(port) && !is_valid(result);
    let [in_old, in_new, in_port, in_result] = [old, new, port, result].map(nesting);
    let is_half_open = |kind: usize| {
        let both = in_port[kind] + in_new[kind] - in_old[kind];
        in_new[kind] == in_port[kind] && ![in_port[kind], both].contains(&in_result[kind])
    };
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    if validators(extension).iter().any(is_invalid) || (0..in_result.len()).any(is_half_open) {
        return vec![Violation::at(Cause::NotWhole, path, 0)];
    }
    let mut violations = names(result).violations(&names(new), &names(port));
    violations.extend(displaced_lines([old, port, result]));
    violations
}

/// For each line of `code`, returns the index of the line that it is nested under.
pub fn parents(code: &str) -> impl Iterator<Item = Option<usize>> {
    outline(code).into_iter().map(|line| line.parent)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    /// The byte offset of the line in its file.
    start: usize,
    /// The index of the line that this one is nested under.
    parent: Option<usize>,
}

/// Splits `code` into lines, and finds the line that each is nested under. That is the nearest earlier line that is
/// indented less, or else the nearest earlier header such as TOML's `[table]`.
fn outline(code: &str) -> Vec<Line<'_>> {
    let mut all = Vec::new();
    // The lines that the next line could be nested under, outermost first, as `(line index, depth)`.
    let mut open = Vec::<(usize, usize)>::new();
    let mut at = 0;
    for line in whole_lines(code) {
        let text = without_comment(line).trim();
        let is_table = line.starts_with('[') && text.ends_with(']');
        let depth = if is_table { 0 } else { 1 + line.len() - line.trim_start().len() };
        while open.pop_if(|last| !text.is_empty() && last.1 >= depth).is_some() {}
        let parent = open.last().filter(|_| !text.is_empty()).map(|it| it.0);
        open.extend((!text.is_empty()).then_some((all.len(), depth)));
        all.push(Line { text: line.trim(), start: at, parent });
        at += line.len();
    }
    all
}

/// Returns a violation for each line that the port added or edited, if the merge has put that line in another TOML
/// table, mapping or function, or into or out of a comment.
fn displaced_lines([old, port, result]: [&str; 3]) -> Vec<Violation> {
    let [in_port, in_result] = [port, result].map(outline);
    let merged = lines::hunks(port, result);
    let unique = LazyCell::new(|| [&in_port, &in_result].map(|it| unique_lines(it)));
    // For each line that the port added or edited, its index in the port and in the merged text.
    let own = lines::hunks(old, port).into_iter().flat_map(|(_, own)| own);
    let own = Vec::from_iter(own.filter_map(|own| {
        let before = merged[..merged.partition_point(|(gone, _)| gone.start <= own)].last();
        let made =
            before.map_or(Some(own), |(gone, put)| Some(put.end + own.checked_sub(gone.end)?))?;
        (made < in_result.len()).then_some((own, made))
    }));
    let displaced = own.iter().filter_map(|&(own, made)| {
        let Line { text, start: at, parent } = in_result[made];
        let was = in_port[own].parent.map(|nth| in_port[nth]);
        let is = parent.map(|nth| in_result[nth]);
        // If the merge only edited the enclosing line, such as a function's signature, this line has not moved.
        let is_edited = |(gone, put): &(Range<usize>, Range<usize>)| {
            [in_port[own].parent, parent] == [Some(gone.start), Some(put.start)]
                && gone.len() == 1
                && put.len() == 1
        };
        let near =
            merged.get(merged.partition_point(|(gone, _)| Some(gone.start) < in_port[own].parent));
        if was.map(|it| it.text) == is.map(|it| it.text) || near.is_some_and(is_edited) {
            // The line may still be in another record, if upstream has swapped two that look alike.
            let [in_port_once, in_result_once] = &*unique;
            let old_name = record_name(&in_port, own, in_port_once)?;
            let new_name = record_name(&in_result, made, in_result_once)?;
            let old_name_now = (*in_result_once.get(in_port[old_name].text)?)?;
            let new_name_before = (*in_port_once.get(in_result[new_name].text)?)?;
            let is_swapped = !is_in_record_of(&in_result, old_name_now, made)
                && !is_in_record_of(&in_port, new_name_before, own);
            let culprits = vec![
                (Text::Port, in_port[old_name].start),
                (Text::Result, in_result[old_name_now].start),
            ];
            return is_swapped
                .then(|| Violation { culprits, ..Violation::at(Cause::OtherParent, text, at) });
        }
        let culprits = was
            .map(|it| (Text::Port, it.start))
            .into_iter()
            .chain(is.map(|it| (Text::Result, it.start)));
        Some(Violation {
            culprits: culprits.collect(),
            ..Violation::at(Cause::OtherParent, text, at)
        })
    });
    let texts = own.iter().map(|&(own, made)| OwnText {
        text: in_result[made].text,
        in_port: in_port[own].start,
        in_result: in_result[made].start,
    });
    displaced.chain(comments::check(port, result, texts.filter(|it| !it.text.is_empty()))).collect()
}

/// Finds the line that tells which record or function holds the line at `index`, such as `name = "npm"`. That is the
/// nearest line above it, up to its parent, that the file has only once.
fn record_name(
    lines: &[Line<'_>],
    index: usize,
    unique: &HashMap<&str, Option<usize>>,
) -> Option<usize> {
    let mut above = (lines[index].parent?..index).rev().take(MAX_LINES_SEARCHED);
    above.find(|&it| is_in_record_of(lines, it, index) && unique[lines[it].text].is_some())
}

/// Whether the line at `index` is the parent of the line at `other`, or is nested under that parent.
fn is_in_record_of(lines: &[Line<'_>], index: usize, other: usize) -> bool {
    std::iter::successors(Some(index), |&it| lines[it].parent)
        .any(|it| Some(it) == lines[other].parent)
}

/// Maps the text of each line to its index, or to `None` if several lines have that text.
fn unique_lines<'a>(lines: &[Line<'a>]) -> HashMap<&'a str, Option<usize>> {
    let mut indices = HashMap::default();
    for (index, line) in lines.iter().enumerate() {
        indices.entry(line.text).and_modify(|it| *it = None).or_insert(Some(index));
    }
    indices
}

fn names(code: &str) -> CodeNames<'_> {
    CodeNames::of(whole_lines(code).scan(0, |end, line| {
        *end += line.len();
        Some((line, *end - line.len(), !line.starts_with([' ', '\t'])))
    }))
}

/// Returns the count of openers minus closers in `code`, for each of `(`, `[`, `{` and the shell's `if`, `case` and
/// `do`.
pub fn nesting(code: &str) -> [isize; 6] {
    const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];
    const BLOCKS: [[&str; 2]; 3] = [["if", "fi"], ["case", "esac"], ["do", "done"]];
    let mut open = [0; 6];
    for line in code.lines().map(without_comment) {
        let commands =
            || line.split([';', '&', '|']).filter_map(|command| command.split_whitespace().next());
        let brackets = BRACKETS.map(|ends| ends.map(|end| line.matches(end).count()));
        let blocks =
            BLOCKS.map(|ends| ends.map(|end| commands().filter(|word| *word == end).count()));
        for (open, [opens, closes]) in open.iter_mut().zip(brackets.into_iter().chain(blocks)) {
            *open += opens as isize - closes as isize;
        }
    }
    open
}

/// Returns the syntax checks for a `language`, such as `json`. JSON is also read as YAML, because the YAML check
/// detects duplicate keys.
pub fn validators(language: &str) -> &'static [fn(&str) -> bool] {
    match language {
        "json" => &[
            |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
            |text| is_valid_with_unique_keys(&text.replace('\t', " ")),
        ],
        "toml" => &[|text| text.parse::<toml::Table>().is_ok()],
        "yml" | "yaml" => &[is_valid_with_unique_keys],
        _ => &[],
    }
}
