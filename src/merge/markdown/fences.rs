//! Gives each run of code lines one opening and one closing fence, when the user takes upstream's side.
//!
//! Fences all look alike, so merging them as text can leave one too many or one too few. This module ignores how they
//! were merged, and works out from the lines of code which fences are needed.

use std::ops::Range;

use super::draft::Part;
use super::segments::Segments;
use super::versions::Versions;
use crate::text::Role;
use crate::text::split::syntax::is_fence;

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
        let is_delimiter = |at: usize| all.sentence(at).is_none_or(|it| it.role() == Role::Label);
        // Code in a tag such as `{{< highlight >}}` always has its closing tag, but that may share a line with code.
        let is_tagged = |at: usize| all.source_text(at..at + 1).starts_with('{');
        match all.code(at) {
            None => Self::NotCode,
            Some(code) if !is_delimiter(code.start) => Self::BareLine,
            Some(code) if at == code.start => Self::OpeningFence,
            Some(code) if at + 1 == code.end && (is_delimiter(at) || is_tagged(code.start)) => {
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
    let unclosed = versions.new.unclosed_fence();
    let mut result = Vec::new();
    let mut blocks = parts.chunk_by(is_same_block).peekable();
    while let Some(block) = blocks.next() {
        let having = |wanted: Form| block.iter().filter(move |it| form(it) == wanted);
        // If both sides have a fence here, keep the port's.
        let merged = |fence: Form| having(fence).max_by_key(|it| !it.port.is_empty()).cloned();
        let lines = Vec::from_iter(block.iter().filter(|it| form(it).is_line()).cloned());
        let is_bare = having(Form::BareLine).next().is_some();
        let opening = merged(Form::OpeningFence).or_else(|| {
            original_fences(lines.first().filter(|_| !is_bare)?, Form::OpeningFence, versions)
                .next()
        });
        result.extend(having(Form::NotCode).cloned());
        match opening {
            None => result.extend(lines),
            Some(opening) => {
                // A tag such as `{{< highlight >}}` needs its closing tag, and a fence needs a fence.
                let fits = |it: &Part<'_>| is_fence(it.text) == is_fence(opening.text);
                let inside = lines.iter().rev().chain([&opening]);
                let originals =
                    inside.flat_map(|it| original_fences(it, Form::ClosingFence, versions));
                let closing = merged(Form::ClosingFence).into_iter().chain(originals).find(fits);
                let is_left_over = lines.is_empty()
                    && having(Form::ClosingFence).next().is_none()
                    && closing.is_some();
                // A fence that is open until the end of its own file must not swallow the text that now follows it.
                let swallows = blocks.peek().is_some()
                    && opening.new.clone().next().is_some_and(|it| unclosed == Some(it));
                let closing = closing.or_else(|| closing_for(&opening).filter(|_| swallows));
                if !is_left_over {
                    result.extend([opening].into_iter().chain(lines).chain(closing));
                }
            }
        }
    }
    result
}

/// Returns the opening or closing fence of the code block that `inside` comes from: first the port's, then upstream's.
fn original_fences<'a>(
    inside: &Part<'_>,
    fence: Form,
    Versions { new, port, .. }: &'a Versions<'_>,
) -> impl Iterator<Item = Part<'a>> + use<'a> {
    let find = |all: &Segments<'_>, run: &Range<usize>| {
        let code = all.code(run.clone().next()?)?;
        [code.start, code.end - 1].into_iter().find(|&it| Form::of(all, it) == fence)
    };
    let own = find(port, &inside.port).map(|at| Part::of_port(at, port));
    let theirs = find(new, &inside.new).map(|at| Part {
        new: at..at + 1,
        ..Part::of_text(new.source_text(at..at + 1), inside.region)
    });
    own.into_iter().chain(theirs)
}

/// Makes a closing fence for the backticks or tildes of `opening`.
fn closing_for<'a>(opening: &Part<'a>) -> Option<Part<'a>> {
    let language = opening.text.trim_start_matches(['`', '~']);
    let fence = opening.text.strip_suffix(language).filter(|it| is_fence(it))?;
    Some(Part::of_text(fence, opening.region))
}
