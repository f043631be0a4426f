//! Masks: syntax that the parser does not know is replaced with similar Markdown that it does know.
//!
//! | Typed | Parsed as | So that |
//! |---|---|---|
//! | `!!! note "Title"` | `-   #` | the indented text below is its content, and not code |
//! | `:::tip`, or `{{< note >}}` on a line of its own | `#` | the line stands alone |
//! | `{% if a %}` on a line of its own | a blank line | the parser sees the blank line that the built page has there |
//! | `{{ a * b }}` in a sentence | `xxxxxxxxxxx` | nothing in it is markup |
//! | `+ b` between `$$` lines | `x b` | the `+` starts no list |
//! | the first `$` of `$HOME/$USER` | another character | the `$` starts no formula |
//! | a tab before `>`, below a quote | `x` | the `>` is text, as it is on GitHub |
//! | a tab after `\|---\|` | a space | the table is recognised, as it is on GitHub |
//!
//! A mask is as long as the text that it covers, so offsets do not change. Sentences take their text from
//! the original source, so masking text inside a code block does no harm.

use std::borrow::Cow;
use std::ops::Range;

use super::dollars::{DOLLAR, non_math_dollars};
use crate::text::split::margin::without_indent;

/// The kinds of syntax that are replaced with a placeholder (a mask) before parsing, because the Markdown
/// parser would misread them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaskKind {
    /// A character that must be read as plain text, and not as markup.
    Sign,
    /// Whitespace with a tab after a table's `|---|` row, which the parser must see as spaces.
    Space,
    /// The first line of a box or a tab whose content is indented below it, such as `!!! note` or `=== "Linux"`.
    Admonition,
    /// A title such as `[!NOTE]` on the first line of a block quote.
    Callout,
    /// A line that opens or closes a site generator's block, such as `:::tip`, `:::` or `/// warning`.
    Directive,
    /// Site generator syntax that is alone on its lines and may output something, such as `{{< note >}}` or
    /// `[TOC]`.
    Statement,
    /// A tag such as `{% endif %}` that stands alone and outputs nothing. It leaves a blank line in the built page.
    Control,
    /// Template syntax inside a sentence, such as `{{ name }}`.
    Inline,
    /// An attribute list, such as `{: .lead }`, that has a line to itself.
    Attributes,
    /// The colon that starts a line of a definition list, as in `: the meaning`.
    Colon,
    /// Lines of code together with the tags around them, such as `{{< highlight >}}` and `{{< /highlight >}}`.
    TaggedCode,
    /// Lines that the site generator runs or reads, such as MDX imports or the options below `/// warning`.
    Script,
    /// A table that a template statement cuts through, as when `{% if %}` covers only the header.
    CutTable,
}

#[derive(Debug, Clone)]
pub struct Mask {
    pub kind: MaskKind,
    pub range: Range<usize>,
    /// How many bytes of indentation, bullets and `>` marks start the mask's first line.
    pub margin: usize,
}

impl Mask {
    /// Returns the byte range in `text` of each line of this mask. From the second line on, the range skips
    /// indentation and `>` marks, up to `margin` bytes.
    pub fn lines(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut end = self.range.start;
        text[self.range.clone()].split('\n').map(move |line| {
            let margin = if end == self.range.start { 0 } else { self.margin };
            let start = end + line.len() - without_indent(line, margin).len();
            end += line.len() + 1;
            start..end - 1
        })
    }

    /// Whether the placeholder that the parser gets for each covered line is a Markdown heading.
    pub fn is_heading(&self) -> bool {
        let (prefix, _) = self.replacement();
        prefix.ends_with('#')
    }

    /// Returns the placeholder that the parser gets for each covered line: a prefix, and a character that
    /// fills the rest.
    fn replacement(&self) -> (&'static str, char) {
        use MaskKind::{Admonition, Attributes, Colon, Control, Inline, Sign, Space};
        match self.kind {
            Sign | Inline | Attributes | Colon => ("", 'x'),
            Space | Control => ("", ' '),
            Admonition => ("-   #", ' '),
            _ => ("#", ' '),
        }
    }
}

/// The parts of one text that were replaced with placeholders (masks), so that the parser does not misread them.
#[derive(Default)]
pub struct Masks {
    /// The replaced parts, sorted by their position in the text.
    all: Vec<Mask>,
    has_dollars: bool,
}

impl Masks {
    /// Replaces each masked range of `text` with a placeholder. Also hides each `$` that must not start a
    /// formula. Returns the text for the parser, and a record of what was replaced.
    pub fn apply(text: &str, all: Vec<Mask>) -> (Cow<'_, str>, Self) {
        let dollars = non_math_dollars(text);
        if all.is_empty() && dollars.is_empty() {
            return (text.into(), Self::default());
        }
        let mut parsed = String::with_capacity(text.len());
        for mask in &all {
            let (start, filler) = mask.replacement();
            let is_blank = |line: &Range<usize>| {
                filler == ' ' && !start.is_empty() && text[line.clone()].trim().is_empty()
            };
            for line in mask.lines(text).filter(|line| !is_blank(line)) {
                // When filling with `x`, leave the leading whitespace as it is, since indentation matters
                // in a code block.
                let own = &text[line.clone()];
                let length = if filler == 'x' { own.trim_start().len() } else { own.len() };
                parsed.extend([&text[parsed.len()..line.end - length], start]);
                parsed.extend(std::iter::repeat_n(filler, length - start.len()));
            }
        }
        parsed.push_str(&text[parsed.len()..]);
        for &at in &dollars {
            if parsed.as_bytes()[at] == b'$' {
                parsed.replace_range(at..=at, DOLLAR);
            }
        }
        (parsed.into(), Self { all, has_dollars: !dollars.is_empty() })
    }

    /// Turns the placeholder for `$` back into `$` in `text`, which came from the parser.
    #[inline]
    pub fn restore_dollars<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        if self.has_dollars && text.contains(DOLLAR) {
            text.replace(DOLLAR, "$").into()
        } else {
            text
        }
    }

    /// Finds the first template tag that starts in `range`, is alone on its lines and outputs nothing, like
    /// `{% endif %}`.
    pub fn control_in(&self, range: &Range<usize>) -> Option<&Mask> {
        let later = &self.all[self.all.partition_point(|it| it.range.start < range.start)..];
        later
            .iter()
            .take_while(|it| it.range.start < range.end)
            .find(|it| it.kind == MaskKind::Control)
    }

    /// Finds the first part of the text that was replaced with a placeholder and overlaps `range`.
    #[inline]
    pub fn first_in(&self, range: &Range<usize>) -> Option<&Mask> {
        let next = self.all.get(self.all.partition_point(|it| it.range.end <= range.start))?;
        (next.range.start < range.end).then_some(next)
    }
}
