//! Makes the Markdown parser close a code block where MDX does.
//!
//! MDX accepts a closing fence at any indentation. The parser reads a fence that is indented by four spaces or more as
//! a line of the code, and so would take all the text below it for code.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::model::whole_lines;
use crate::text::split::limits::{MAX_DEEP_FENCES, OverLimit};
use crate::text::split::syntax::Dialect;

/// In MDX, moves each closing fence that is indented too far to the column of its opening fence. The length of each
/// line stays the same, and so does the offset of all other text.
pub fn with_closing_fences_aligned(
    mut text: Cow<'_, str>,
    dialect: Dialect,
) -> Result<Cow<'_, str>, OverLimit> {
    // Most files have no fence that is indented so far, and need no run of the parser.
    if dialect != Dialect::Mdx || !text.contains("    ```") && !text.contains("    ~~~") {
        return Ok(text);
    }
    for _ in 0..=MAX_DEEP_FENCES {
        let Some((range, aligned)) = first_overlooked_fence(&text) else { return Ok(text) };
        text.to_mut().replace_range(range, &aligned);
    }
    Err(OverLimit::DeepFences)
}

/// Finds the first closing fence that the parser takes for code. Returns the bytes to replace, and their replacement.
fn first_overlooked_fence(text: &str) -> Option<(Range<usize>, String)> {
    let events = Parser::new_ext(text, Options::empty()).into_offset_iter();
    let is_fenced =
        |event: &Event<'_>| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    events.filter(|(event, _)| is_fenced(event)).find_map(|(_, block)| {
        let column = text[..block.start].bytes().rev().take_while(|&it| it != b'\n').count();
        let mut lines = whole_lines(&text[block.clone()]);
        let first = lines.next()?;
        let sign = first.chars().next()?;
        let opening = &first[..first.len() - first.trim_start_matches(sign).len()];
        let mut start = block.start + first.len();
        lines.find_map(|line| {
            let range = start + column..start + line.trim_end().len();
            start += line.len();
            let (margin, rest) = line.trim_end().split_at_checked(column)?;
            let fence = rest.trim_start_matches(' ');
            let closes = margin.trim_matches([' ', '>']).is_empty()
                && fence.starts_with(opening)
                && fence.trim_start_matches(sign).is_empty();
            (closes && fence.len() < rest.len())
                .then(|| (range, format!("{fence:width$}", width = rest.len())))
        })
    })
}
