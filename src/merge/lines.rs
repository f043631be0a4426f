//! The merge of scripts, JSON and other text that is not Markdown: by line, as git does it.

use std::ops::Range;

use super::splice;
use crate::align::lines::hunks;
use crate::formats::conflicts::Conflict;
use crate::model::whole_lines;
use crate::text::is_valid_yaml;

/// Lines of `old` that either side changed, and what each has for them.
struct Stretch<'a> {
    texts: [&'a str; 3],
    /// Its bytes in the port.
    port: Range<usize>,
    is_conflict: bool,
}

/// The merged text, and its conflicts, where the port's lines stay. All three end lines with LF.
pub fn merged(path: &str, texts: [&str; 3]) -> (String, Vec<Conflict>) {
    let mut stretches = stretches(texts);
    // An `if` must not come without its `fi`.
    let is_half = |it: &Stretch<'_>| nesting(it.texts[0]) != nesting(it.texts[1]);
    if stretches.iter().any(|it| it.is_conflict && is_half(it)) {
        stretches.iter_mut().filter(|it| is_half(it)).for_each(|it| it.is_conflict = true);
    }
    let merged = written(texts[2], &stretches);
    if texts.iter().all(|text| is_valid(path, text)) && !is_valid(path, &merged.0) {
        stretches.iter_mut().for_each(|it| it.is_conflict = true);
        return written(texts[2], &stretches);
    }
    merged
}

/// The stretches that upstream changed, and the port does not have already.
fn stretches([old, new, port]: [&str; 3]) -> Vec<Stretch<'_>> {
    let starts = [old, new, port].map(|text| {
        let ends = whole_lines(text).scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter(std::iter::once(0).chain(ends))
    });
    let side = |side: usize, text| hunks(old, text).into_iter().map(move |hunk| (side, hunk));
    let mut all: Vec<_> = side(1, new).chain(side(2, port)).collect();
    all.sort_by_key(|(_, hunk)| hunk.0.start);
    // For each side, a line of `old` and the line that it is there.
    let (mut all, mut level, mut stretches) = (all.into_iter().peekable(), [(0, 0); 3], Vec::new());
    while let Some((_, (first, _))) = all.peek() {
        let line = |level: &[(usize, usize); 3], side: usize, at: usize| {
            starts[side][level[side].1 + at - level[side].0]
        };
        let (from, mut end) = ([0, 1, 2].map(|side| line(&level, side, first.start)), first.end);
        while let Some((side, (before, after))) = all.next_if(|(_, hunk)| hunk.0.start <= end) {
            (end, level[side]) = (end.max(before.end), (before.end, after.end));
        }
        let bytes = [0, 1, 2].map(|side| from[side]..line(&level, side, end));
        let texts = [0, 1, 2].map(|side| &[old, new, port][side][bytes[side].clone()]);
        if texts[1] != texts[0] && texts[1] != texts[2] {
            stretches.push(Stretch {
                texts,
                port: bytes[2].clone(),
                is_conflict: texts[2] != texts[0],
            });
        }
    }
    stretches
}

fn written(port: &str, stretches: &[Stretch<'_>]) -> (String, Vec<Conflict>) {
    let (mut text, mut done, mut held) = (String::new(), 0, Vec::new());
    for stretch in stretches {
        text += &port[done..stretch.port.start];
        let start = text.len();
        text += stretch.texts[if stretch.is_conflict { 2 } else { 1 }];
        held.extend(stretch.is_conflict.then_some((stretch, start..text.len())));
        done = stretch.port.end;
    }
    text += &port[done..];
    let noter = splice::Noter::new(&text);
    let conflict = |(stretch, bytes): (&Stretch<'_>, Range<usize>)| {
        let [old, new, _] = stretch.texts;
        noter.conflict(bytes, [old, new], new)
    };
    let conflicts = held.into_iter().map(conflict).collect();
    (text, conflicts)
}

/// How many more brackets and shell blocks some code opens than it closes.
pub fn nesting(code: &str) -> isize {
    let brackets = code.matches(['(', '[', '{']).count() as isize
        - code.matches([')', ']', '}']).count() as isize;
    let words = code.split(|c: char| c.is_whitespace() || c == ';').map(|word| match word {
        "then" | "case" | "do" => 1,
        "fi" | "elif" | "esac" | "done" => -1,
        _ => 0,
    });
    brackets + words.sum::<isize>()
}

fn is_valid(path: &str, text: &str) -> bool {
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("json") => serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
        Some("toml") => text.parse::<toml::Table>().is_ok(),
        Some("yml" | "yaml") => is_valid_yaml(text),
        _ => true,
    }
}
