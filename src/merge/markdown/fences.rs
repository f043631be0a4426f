//! Gives each run of code lines one opening and one closing fence, when the user takes upstream's side.
//!
//! Fences all look alike, so merging them as text can leave one too many or one too few. This module ignores how they
//! were merged, and works out from the lines of code which fences are needed.

use std::ops::Range;

use super::draft::Part;
use super::segments::Segments;
use super::versions::Versions;
use crate::text::Role;

/// What a segment is, as far as code blocks are concerned.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    OpeningFence,
    FencedLine,
    ClosingFence,
    /// A line of code that needs no fence, such as indented code.
    BareLine,
    NotCode,
}

impl Form {
    fn of(all: &Segments<'_>, at: usize) -> Self {
        let is_fence = |at: usize| all.sentence(at).is_none_or(|it| it.role() == Role::Label);
        // Code in a tag such as `{{< highlight >}}` always has its closing tag, but that may share a line with code.
        let is_tagged = |at: usize| all.source_text(at..at + 1).starts_with('{');
        match all.code(at) {
            None => Self::NotCode,
            Some(code) if !is_fence(code.start) => Self::BareLine,
            Some(code) if at == code.start => Self::OpeningFence,
            Some(code) if at + 1 == code.end && (is_fence(at) || is_tagged(code.start)) => {
                Self::ClosingFence
            }
            Some(_) => Self::FencedLine,
        }
    }

    fn is_line(self) -> bool {
        matches!(self, Self::FencedLine | Self::BareLine)
    }
}

pub fn is_closing_fence(part: &Part<'_>, versions: &Versions<'_>) -> bool {
    part.merged(versions, Form::of) == Some(Form::ClosingFence)
}

/// Removes the surplus fences from `parts`, and adds the missing ones.
pub fn with_fences<'a>(parts: &[Part<'a>], versions: &'a Versions<'_>) -> Vec<Part<'a>> {
    let form = |part: &Part<'_>| part.merged(versions, Form::of).unwrap_or(Form::NotCode);
    let is_same_block = |a: &Part<'_>, b: &Part<'_>| match (form(a), form(b)) {
        (Form::NotCode, _) | (_, Form::NotCode) => false,
        (Form::OpeningFence, _) | (_, Form::ClosingFence) => true,
        (a, b) => a.is_line() && b.is_line(),
    };
    let mut result = Vec::new();
    for block in parts.chunk_by(is_same_block) {
        let having = |wanted: Form| block.iter().filter(move |it| form(it) == wanted);
        // If both sides have a fence here, keep the port's.
        let merged = |fence: Form| having(fence).max_by_key(|it| !it.port.is_empty()).cloned();
        let lines = Vec::from_iter(block.iter().filter(|it| form(it).is_line()).cloned());
        let is_bare = having(Form::BareLine).next().is_some();
        let opening = merged(Form::OpeningFence).or_else(|| {
            original_fence(lines.first().filter(|_| !is_bare)?, Form::OpeningFence, versions)
        });
        result.extend(having(Form::NotCode).cloned());
        match opening {
            None => result.extend(lines),
            Some(opening) => {
                let closing = merged(Form::ClosingFence).or_else(|| {
                    let mut inside = lines.iter().rev().chain([&opening]);
                    inside.find_map(|it| original_fence(it, Form::ClosingFence, versions))
                });
                let is_left_over = lines.is_empty()
                    && having(Form::ClosingFence).next().is_none()
                    && closing.is_some();
                if !is_left_over {
                    result.extend([opening].into_iter().chain(lines).chain(closing));
                }
            }
        }
    }
    result
}

/// Returns the opening or closing fence of the code block that `inside` comes from. That is the port's block
/// if the port has fenced it, and otherwise upstream's.
fn original_fence<'a>(
    inside: &Part<'_>,
    fence: Form,
    versions: &'a Versions<'_>,
) -> Option<Part<'a>> {
    let find = |all: &Segments<'_>, run: &Range<usize>, wanted: Form| {
        let code = all.code(run.clone().next()?)?;
        [code.start, code.end - 1].into_iter().find(|&it| Form::of(all, it) == wanted)
    };
    let Versions { new, port, .. } = versions;
    if find(port, &inside.port, Form::OpeningFence).is_some() {
        return Some(Part::of_port(find(port, &inside.port, fence)?, port));
    }
    let at = find(new, &inside.new, fence)?;
    Some(Part {
        text: new.source_text(at..at + 1),
        old: 0..0,
        new: at..at + 1,
        port: 0..0,
        region: inside.region,
        is_set_apart: false,
    })
}
