//! Masks: syntax that the parser does not know is replaced with similar Markdown that it does know.
//!
//! | Typed | Parsed as | So that |
//! |---|---|---|
//! | `!!! note "Title"` | `-   #` | what is indented below it lies in it, and is no code |
//! | `:::tip`, or `{{< note >}}` on a line of its own | `#` | the line stands alone |
//! | `{% if a %}` on a line of its own | a blank line | the blocks are those of the built page |
//! | `{{ a * b }}` in a sentence | `xxxxxxxxxxx` | nothing in it is markup |
//! | `+ b` between `$$` lines | `x b` | it starts no list |
//! | the first `$` of `$HOME/$USER` | another character | it starts no math |
//! | a tab before `>`, below a quote | `x` | the sign is text, as it is on GitHub |
//! | a tab after `\|---\|` | a space | the table is one, as it is on GitHub |
//!
//! A mask is as long as the text that it covers, so offsets do not change. Sentences take their text
//! from the original source, so a mask that falls inside a code block does no harm.

use std::borrow::Cow;
use std::ops::Range;

use super::dollars::{DOLLAR, non_math_dollars};

/// The kind of syntax that a mask covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaskKind {
    /// A character that must be read as plain text, and not as markup.
    Sign,
    /// Whitespace with a tab after a table's `|---|` row, which the parser must see as spaces.
    Space,
    /// The first line of an admonition.
    Admonition,
    /// The first line of a callout.
    Callout,
    /// A line that opens or closes a directive.
    Directive,
    /// A shortcode or an include that is alone on its lines.
    Statement,
    /// A tag such as `{% endif %}` that is alone on its lines, which are blank in the built page.
    Control,
    /// Template syntax in a sentence.
    Inline,
    /// An attribute list that has a line to itself.
    Attributes,
    /// The colon that starts a definition.
    Colon,
    /// A tag, lines of code, and the tag that closes them.
    TaggedCode,
    /// Lines of code that the generator runs or reads.
    Script,
    /// The lines of a table that a statement cuts through.
    CutTable,
}

#[derive(Debug, Clone)]
pub struct Mask {
    pub kind: MaskKind,
    pub range: Range<usize>,
    /// The column at which the text of its first line starts.
    pub margin: usize,
}

impl Mask {
    /// The range of each masked line in `text`. Later lines lose up to `margin` bytes of indentation and `>`.
    pub fn lines(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut end = self.range.start;
        text[self.range.clone()].split('\n').map(move |line| {
            let margin = if end == self.range.start { 0 } else { self.margin };
            let start = end + line.len() - without_indent(line, margin).len();
            end += line.len() + 1;
            start..end - 1
        })
    }

    /// Whether the parser sees each masked line as a heading.
    pub fn is_heading(&self) -> bool {
        let (prefix, _) = self.replacement();
        prefix.ends_with('#')
    }

    /// What the parser sees in place of each masked line: a prefix, and the character that fills the rest.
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

/// `line` without up to `most` bytes of indentation and quote marks.
pub fn without_indent(line: &str, most: usize) -> &str {
    &line[line.bytes().take(most).take_while(|byte| b" \t>".contains(byte)).count()..]
}

/// The masks of one text.
#[derive(Default)]
pub struct Masks {
    /// Sorted by position.
    all: Vec<Mask>,
    has_dollars: bool,
}

impl Masks {
    /// Applies the masks in `all` to `text`, and hides the dollar signs that start no math.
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
                // Keep the leading whitespace unmasked, since indentation matters in a code block.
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

    /// Puts the hidden dollar signs back into text that came from the parser.
    #[inline]
    pub fn restore_dollars<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        if self.has_dollars && text.contains(DOLLAR) {
            text.replace(DOLLAR, "$").into()
        } else {
            text
        }
    }

    /// The first control tag that starts in `range`.
    pub fn control_in(&self, range: &Range<usize>) -> Option<&Mask> {
        let later = &self.all[self.all.partition_point(|it| it.range.start < range.start)..];
        later
            .iter()
            .take_while(|it| it.range.start < range.end)
            .find(|it| it.kind == MaskKind::Control)
    }

    /// The first mask that has a byte in `range`.
    #[inline]
    pub fn first_in(&self, range: &Range<usize>) -> Option<&Mask> {
        let next = self.all.get(self.all.partition_point(|it| it.range.end <= range.start))?;
        (next.range.start < range.end).then_some(next)
    }
}
