//! Markdown that the parser does not know, masked as Markdown of the same shape that it does know.
//!
//! | Typed | Parsed as | So that |
//! |---|---|---|
//! | `!!! note "Title"` | `-   #` | what is indented below it lies in it, and is no code |
//! | `:::tip Title` | `#` | the line stands alone |
//! | `+ b` between `$$` lines | `x b` | it starts no list |
//! | the first `$` of `$HOME/$USER` | another character | it starts no math |
//! | a tab before `>`, below a quote | `x` | the sign is text, as it is on GitHub |
//! | a tab after `\|---\|` | a space | the table is one, as it is on GitHub |
//!
//! A mask has the length of what it covers, so every offset stays. Text is always taken from what
//! was typed, so a mask that falls inside a code block changes nothing.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::scan;
use crate::text::words::joins;

/// Stands for a `$` that starts no math.
const DOLLAR: &str = "\u{1}";

/// Where a text is masked.
#[derive(Default)]
pub struct Masks {
    /// In order.
    ranges: Vec<Range<usize>>,
    has_dollars: bool,
}

impl Masks {
    /// Text from the parser, with its dollar signs again.
    #[inline]
    pub fn undone<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        if self.has_dollars && text.contains(DOLLAR) {
            text.replace(DOLLAR, "$").into()
        } else {
            text
        }
    }

    /// The first mask that has a byte in `range`.
    pub fn within(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let next = self.ranges.get(self.ranges.partition_point(|mask| mask.end <= range.start))?;
        (next.start < range.end).then(|| next.clone())
    }
}

/// The text to parse in place of `text`, and where it differs.
pub fn masked(text: &str) -> (Cow<'_, str>, Masks) {
    let signs = scan::positions(text, |[own, second, third]| {
        let is_mark = own.are(b':') | own.are(b'!') | own.are(b'?') | own.are(b'=');
        let is_doubled = own.are_those_of(second);
        is_doubled & (is_mark & own.are_those_of(third) | own.are(b'$')) | own.are(b'\t')
    });
    let (mut masks, mut at) = (Vec::<(Range<usize>, &str)>::new(), 0);
    for sign in signs {
        if sign < at {
            continue;
        }
        let start = text[..sign].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let content = without_margin(line);
        let range = start + line.len() - content.len()..start + line.len();
        at = range.end;
        if line.starts_with("\t>")
            && text[..start].lines().next_back().is_some_and(|it| it.starts_with('>'))
        {
            masks.push((start + 1..start + 2, "x"));
        } else if is_directive(content) {
            masks.push((range, "#"));
        } else if is_admonition(content) {
            masks.push((range, "-   #"));
        } else if content.starts_with("$$") && content.matches("$$").count() == 1 {
            at = mask_math(text, range.start - start, range.end, &mut masks);
        } else if line.trim_end_matches(' ').ends_with('\t')
            && at < text.len()
            && line.contains('|')
            && line.trim_matches(['|', '-', ':', '>', ' ', '\t']).is_empty()
        {
            masks.push((start + line.trim_end().len()..range.end, ""));
        }
    }
    let dollars = false_openers(text);
    if masks.is_empty() && dollars.is_empty() {
        return (text.into(), Masks::default());
    }
    let mut parsed = String::with_capacity(text.len());
    for (range, mask) in &masks {
        parsed.extend([&text[parsed.len()..range.start], mask]);
        parsed.extend(std::iter::repeat_n(' ', range.len() - mask.len()));
    }
    parsed.push_str(&text[parsed.len()..]);
    for &at in &dollars {
        if parsed.as_bytes()[at] == b'$' {
            parsed.replace_range(at..=at, DOLLAR);
        }
    }
    let ranges = masks.into_iter().map(|mask| mask.0).collect();
    (parsed.into(), Masks { ranges, has_dollars: !dollars.is_empty() })
}

/// The dollar signs that the parser would take for the start of math, and GitHub would not: there,
/// math is no part of a word and holds no backtick.
fn false_openers(text: &str) -> Vec<usize> {
    let (mut signs, mut found) =
        (memchr::memchr_iter(b'$', text.as_bytes()).peekable(), Vec::new());
    while let Some((open, &close)) = signs.next().zip(signs.peek()) {
        let (before, inside, after) = (&text[..open], &text[open + 1..close], &text[close + 1..]);
        let would_pair =
            !inside.is_empty() && inside.trim().len() == inside.len() && !inside.contains("\n\n");
        if !would_pair || before.ends_with(['\\', '$']) || inside.ends_with('\\') {
            continue;
        }
        if before.ends_with(joins)
            || after.starts_with(joins)
            || inside.trim_matches('`').contains('`')
            || inside.starts_with('`') != inside.ends_with('`')
        {
            found.push(open);
        } else {
            signs.next();
        }
    }
    if !found.is_empty() && text.contains(DOLLAR) { Vec::new() } else { found }
}

/// `line` without its indentation, the marks of its quotes, and its bullet or number.
fn without_margin(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t', '>']);
    after_marker(line).map_or(line, str::trim_start)
}

/// What follows the bullet or the number that `text` starts with.
pub fn after_marker(text: &str) -> Option<&str> {
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if numbered.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    numbered
        .strip_prefix(markers)
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\n']))
}

/// One that closes on its own line, such as `:::image a.png:::`, is part of its paragraph.
fn is_directive(line: &str) -> bool {
    line.starts_with(":::") && !line.trim_start_matches(':').contains(":::")
}

fn is_admonition(line: &str) -> bool {
    let after =
        |signs| line.strip_prefix(signs).map(|rest: &str| rest.trim_start_matches(['+', '!', ' ']));
    let kind =
        after("!!!").or(after("???")).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_tab = after("===").is_some_and(|rest| rest.starts_with('"') && rest != &line[3..]);
    line.len() >= "-   #".len() && (kind || is_tab)
}

/// Masks the first sign of each line from `start` to the closing `$$`, and returns where that line
/// ends. `margin` is the column of the opening one.
fn mask_math(
    text: &str,
    margin: usize,
    start: usize,
    masks: &mut Vec<(Range<usize>, &str)>,
) -> usize {
    let (mut at, before) = (start + 1, masks.len());
    for line in text.get(at..).unwrap_or_default().lines() {
        let quotes = line.bytes().take(margin).take_while(|byte| b" \t>".contains(byte)).count();
        let content = line[quotes..].trim_start();
        if content.is_empty() || content.starts_with("```") || content.starts_with("~~~") {
            break;
        }
        let first = at + line.len() - content.len();
        if content.starts_with(|c: char| c.is_ascii_digit() || "+-*>#=_|<:".contains(c)) {
            masks.push((first..first + 1, "x"));
        }
        if content.contains("$$") {
            return at + line.len();
        }
        at += line.len() + 1;
    }
    masks.truncate(before);
    start
}
