//! The terms that `[[rename]]` and `[[forbid]]` rules search for, and how they are found in a text.

use std::fmt;
use std::ops::Range;

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

use crate::text::{Document, Sentence, canonical, words};

/// A regular expression of the config.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Expression(pub Regex);

impl std::str::FromStr for Expression {
    type Err = String;

    fn from_str(pattern: &str) -> Result<Self, String> {
        Regex::new(pattern).map(Self).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{pattern}` is not a valid pattern: {cause}")
        })
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        pattern.parse()
    }
}

impl From<Expression> for String {
    fn from(pattern: Expression) -> Self {
        pattern.0.to_string()
    }
}

/// The text that a config rule searches for: a literal or a regular expression. It matches only whole words.
#[derive(Debug, Clone)]
pub enum Term {
    /// Matches exactly this text.
    Literal(String),
    /// Matches whatever this regular expression matches.
    Pattern(Regex),
}

impl Term {
    pub(super) fn new(
        literal: Option<&str>,
        pattern: Option<String>,
        key: &str,
    ) -> Result<Self, String> {
        match (literal.map(as_in_a_sentence), pattern) {
            (Some(text), None) if !text.is_empty() => Ok(Self::Literal(text)),
            (Some(_), None) => Err(format!("`{key}` is empty")),
            (None, Some(pattern)) => Ok(Self::Pattern(pattern.parse::<Expression>()?.0)),
            _ => Err(format!("give either `{key}` or `pattern`")),
        }
    }

    /// Returns the byte ranges at which this term occurs in `text` as whole words.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        const SHORT_TEXT_BYTES: usize = 512;
        let mut from = 0;
        std::iter::from_fn(move || {
            while from < text.len() {
                let found = match self {
                    // Most short texts have no match, and `contains` finds that out without `memmem`'s setup cost.
                    Self::Literal(literal)
                        if text.len() < SHORT_TEXT_BYTES && !text.contains(literal) =>
                    {
                        return None;
                    }
                    Self::Literal(literal) => {
                        let at = from
                            + memchr::memmem::find(&text.as_bytes()[from..], literal.as_bytes())?;
                        at..at + literal.len()
                    }
                    Self::Pattern(pattern) => pattern.find_at(text, from)?.range(),
                };
                let counts = !found.is_empty()
                    && words::is_whole(text, &found)
                    && !self.is_excepted(text, &found);
                from = text.ceil_char_boundary(match self {
                    Self::Literal(_) if !counts => found.start + 1,
                    _ => found.end.max(found.start + 1),
                });
                if counts {
                    return Some(found);
                }
            }
            None
        })
    }

    /// Whether to skip this match, because the pattern's `(?<not>...)` group matched too. The `regex` crate has no
    /// negative lookahead, so users write this group instead: `kit(?<not>-cli)?` finds `kit`, but skips `kit-cli`.
    fn is_excepted(&self, text: &str, found: &Range<usize>) -> bool {
        let Self::Pattern(pattern) = self else { return false };
        pattern.capture_names().any(|name| name == Some("not"))
            && pattern
                .captures_at(text, found.start)
                .is_some_and(|groups| groups.name("not").is_some())
    }

    /// Finds each occurrence of this term in `document`. Returns the sentence, and the byte range in the sentence's
    /// text.
    pub fn occurrences<'a>(
        &'a self,
        document: &'a Document,
    ) -> impl Iterator<Item = (Sentence<'a>, Range<usize>)> {
        // Most documents lack the term, and one search of the whole text is much faster than one per sentence.
        let is_absent = matches!(self, Self::Literal(text) if !document.all_text().contains(text));
        let sentences = document.run(0..if is_absent { 0 } else { document.len() });
        sentences.flat_map(|sentence| self.find(sentence.text()).map(move |at| (sentence, at)))
    }

    /// Whether a sentence of `document` contains this term.
    pub fn is_in(&self, document: &Document) -> bool {
        self.occurrences(document).next().is_some()
    }

    /// Returns the words, or parts of words, without which this term cannot match.
    pub fn required_words(&self) -> RequiredWords {
        match self {
            Self::Literal(text) => RequiredWords::of_text(text),
            Self::Pattern(pattern) => regex_syntax::parse(pattern.as_str())
                .map_or(RequiredWords::NONE, |it| RequiredWords::of_pattern(&it)),
        }
    }

    pub(super) fn parts(self) -> (Option<String>, Option<String>) {
        match self {
            Self::Literal(text) => (Some(text), None),
            Self::Pattern(pattern) => (None, Some(pattern.as_str().to_owned())),
        }
    }
}

/// A quick test for a term: the term cannot match a text unless the text contains these words, in any order. For
/// example, `(pot|pan) lid` requires `lid`, and either `pot` or `pan`.
pub enum RequiredWords {
    Word(String),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl RequiredWords {
    const NONE: Self = Self::All(Vec::new());

    fn of_text(text: &str) -> Self {
        Self::All(words::ranges(text).map(|word| Self::Word(text[word].to_owned())).collect())
    }

    fn of_pattern(pattern: &Hir) -> Self {
        match pattern.kind() {
            HirKind::Literal(bytes) => Self::of_text(&String::from_utf8_lossy(&bytes.0)),
            HirKind::Capture(group) => Self::of_pattern(&group.sub),
            HirKind::Concat(parts) => Self::All(parts.iter().map(Self::of_pattern).collect()),
            HirKind::Alternation(parts) => Self::Any(parts.iter().map(Self::of_pattern).collect()),
            _ => Self::NONE,
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        match self {
            Self::Word(word) => text.contains(word),
            Self::All(parts) => parts.iter().all(|it| it.are_in(text)),
            Self::Any(parts) => parts.iter().any(|it| it.are_in(text)),
        }
    }
}

/// A hashed set of the pairs of adjacent bytes in a text. It rules out searches quickly: a term cannot occur in the
/// text if one of the term's byte pairs is not in the set.
pub struct BytePairs([u64; 32]);

impl BytePairs {
    pub fn of(text: &str) -> Self {
        let mut bits = [0; 32];
        Self::slots(text).for_each(|(word, bit)| bits[word] |= bit);
        Self(bits)
    }

    fn slots(text: &str) -> impl Iterator<Item = (usize, u64)> {
        text.as_bytes()
            .array_windows()
            .map(|[byte, next]| (usize::from(byte % 32), 1 << (next % 64)))
    }

    pub fn may_hold(&self, term: &Term) -> bool {
        let Term::Literal(text) = term else { return true };
        Self::slots(text).all(|(word, bit)| self.0[word] & bit != 0)
    }
}

/// Searches for many terms at once, to rule out quickly the documents that hold none of them.
pub struct TermFilter(Option<Regex>);

impl TermFilter {
    pub fn new<'a>(terms: impl Iterator<Item = &'a Term>) -> Self {
        // If any term is a pattern, the filter lets every document pass. A pattern such as `^x` can match at the start
        // of any sentence, and the filter would miss that, because it searches a document's whole text at once.
        let literal = |term: &Term| {
            if let Term::Literal(text) = term { Some(regex::escape(text)) } else { None }
        };
        let literals: Option<Vec<_>> = terms.map(literal).collect();
        Self(literals.filter(|all| !all.is_empty()).and_then(|all| Regex::new(&all.join("|")).ok()))
    }

    pub fn may_hold_any(&self, document: &Document) -> bool {
        self.0.as_ref().is_none_or(|terms| terms.is_match(document.all_text()))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(text) => f.write_str(text),
            Self::Pattern(pattern) => f.write_str(pattern.as_str()),
        }
    }
}

/// Normalises a term from the config in the same way as a sentence's text, so that the two can match. Also removes
/// paired backticks, since users often type them around code.
pub(super) fn as_in_a_sentence(typed: &str) -> String {
    let is_paired = typed.matches('`').count().is_multiple_of(2);
    canonical(&if is_paired { typed.replace('`', "") } else { typed.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_filters_pass_every_document_that_holds_a_term(
            texts in proptest::collection::vec("[ab.|(]{1,3}", 1..4),
            markdown in "[ab.|( \n`]{0,30}",
        ) {
            let terms = Vec::from_iter(texts.into_iter().map(Term::Literal));
            let document = Document::parse(markdown).unwrap();
            let holds_any = terms.iter().any(|term| term.is_in(&document));
            let pairs = BytePairs::of(document.all_text());
            assert!(terms.iter().all(|term| pairs.may_hold(term) || !term.is_in(&document)));
            assert!(TermFilter::new(terms.iter()).may_hold_any(&document) || !holds_any);
        }

        #[test]
        fn a_text_that_a_pattern_matches_has_its_required_words(
            pattern in r"([ab ]{1,3}|\([ab ]{0,2}\|[ab ]{1,3}\)\??|\.){1,3}",
            text in "[ab ]{0,8}",
        ) {
            let term = Term::Pattern(Regex::new(&pattern).unwrap());
            assert!(term.required_words().are_in(&text) || term.find(&text).next().is_none());
        }
    }

    #[test]
    fn a_pattern_with_alternatives_requires_the_words_of_one() {
        let required = Term::Pattern(Regex::new("(pot|frying pan) lid").unwrap()).required_words();
        assert!(required.are_in("the lid of the pot") && !required.are_in("the lid of the pan"));
    }
}
