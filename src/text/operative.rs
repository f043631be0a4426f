//! Operative words: the negations, obligations and numbers that decide what a sentence asks for.

use std::ops::Range;
use std::sync::LazyLock;

use super::words::is_spaceless;

/// The words that decide what a text asks for: negations, obligations such as "must", and numbers. They are
/// kept in order and normalised: "two" becomes `2`, and "MUST" becomes `must`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Operative<'a> {
    /// How many negations there are. The wording is ignored, since "Do not" means the same as "Never".
    pub negations: usize,
    pub obligations: Vec<&'static str>,
    pub numbers: Vec<&'a str>,
    /// The positions in `numbers` at which a "one" was left out because it looks like a pronoun.
    pronouns: Vec<usize>,
}

const NEGATIONS: [&str; 11] = [
    "not", "cannot", "no", "never", "none", "nothing", "nobody", "nowhere", "neither", "nor",
    "without",
];
const OBLIGATIONS: [&str; 6] = ["must", "may", "always", "only", "should", "shall"];
const CJK_NEGATIONS: [char; 5] = ['不', '没', '未', '勿', '无'];
const CJK_OBLIGATION: &str = "必须";

#[rustfmt::skip]
const NUMBERS: [(&str, &str); 36] = [
    ("zero", "0"), ("one", "1"), ("two", "2"), ("three", "3"), ("four", "4"), ("five", "5"),
    ("six", "6"), ("seven", "7"), ("eight", "8"), ("nine", "9"), ("ten", "10"), ("eleven", "11"),
    ("twelve", "12"), ("thirteen", "13"), ("fourteen", "14"), ("fifteen", "15"), ("sixteen", "16"),
    ("seventeen", "17"), ("eighteen", "18"), ("nineteen", "19"), ("twenty", "20"), ("thirty", "30"),
    ("forty", "40"), ("fifty", "50"), ("sixty", "60"), ("seventy", "70"), ("eighty", "80"),
    ("ninety", "90"), ("hundred", "100"), ("thousand", "1000"), ("million", "1e6"),
    ("billion", "1e9"), ("half", "1/2"), ("dozen", "12"), ("twice", "2x"), ("thrice", "3x"),
];

/// Whether `word` may be in `NEGATIONS`, `OBLIGATIONS` or `NUMBERS`. This quick filter checks only the
/// length and the first and last letter, so it lets a few other words through.
fn may_be_listed(word: &str) -> bool {
    fn slot(word: &str) -> Option<(usize, u32)> {
        let letter = |byte: u8| usize::from(byte % 32);
        let first = word.bytes().next()?;
        let last = word.bytes().next_back()?;
        Some((32 * letter(first) + letter(last), 1 << word.len().min(31)))
    }
    static LENGTHS: LazyLock<[u32; 1024]> = LazyLock::new(|| {
        let mut lengths = [0; 1024];
        let all = NEGATIONS.into_iter().chain(OBLIGATIONS).chain(NUMBERS.map(|(word, _)| word));
        all.filter_map(slot).for_each(|(letters, length)| lengths[letters] |= length);
        lengths
    });
    slot(word).is_some_and(|(letters, length)| LENGTHS[letters] & length != 0)
}

impl<'a> Operative<'a> {
    /// Finds the negations, obligations (such as "must") and numbers in `text`. Only whole words count: not
    /// the `no` of `no-op` or the `2` of `v2`.
    pub fn of(text: &'a str) -> Self {
        let mut found = Self::default();
        let mut tokens = text.split(separates_words).filter(|token| !token.is_empty()).peekable();
        let mut before = "";
        let mut is_in_brackets = false;
        while let Some(token) = tokens.next() {
            // Most tokens are letters only, and need no checks for punctuation, list markers or pronouns.
            let is_plain = token.bytes().all(|byte| byte.is_ascii_alphabetic());
            if is_plain && !token.eq_ignore_ascii_case("one") {
                found.note_word(token);
                before = token;
                continue;
            }
            is_in_brackets |= token.contains('(');
            let word = token
                .trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'', ')', ']', '~', '…']);
            let is_marker =
                is_list_marker(token, before.is_empty(), is_in_brackets) && tokens.peek().is_some();
            let next = tokens.peek().copied().filter(|_| word.len() == token.len());
            let word = word.trim_start_matches(['"', '\'', '(', '[', '~']);
            if is_pronoun(before, word, next) {
                found.pronouns.push(found.numbers.len());
            } else if !is_marker {
                found.note(word);
            }
            is_in_brackets &= !token.contains(')');
            before = word;
        }
        if !text.is_ascii() {
            found.negations += text.matches(CJK_NEGATIONS).count();
            found.obligations.extend(text.matches(CJK_OBLIGATION).map(|_| CJK_OBLIGATION));
        }
        found
    }

    /// Whether `a` and `b` may differ in their negations, obligations or numbers. False means that they do
    /// not. It is quick because it reads only the part where the texts differ.
    pub fn may_differ(a: &str, b: &str) -> bool {
        let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
        let ends = a.bytes().rev().zip(b.bytes().rev()).take(a.len().min(b.len()) - start);
        let end = ends.take_while(|(a, b)| a == b).count();
        [a, b].into_iter().any(|text| {
            let differing =
                text.floor_char_boundary(start)..text.ceil_char_boundary(text.len() - end);
            let around = &text[with_neighbours(text, differing)];
            // Brackets matter too: they decide whether a later `1)` is a number or a list marker.
            around.contains(|c: char| c.is_ascii_digit() || "()".contains(c))
                || Operative::of(around) != Operative::default()
        })
    }

    fn note(&mut self, token: &'a str) {
        if token.contains(|c: char| c.is_ascii_digit()) {
            if !token.contains(|c: char| c.is_alphabetic() || c == '_') {
                // Count `2^32` as two numbers, so that it matches `2<sup>32</sup>`.
                self.numbers.extend(token.split('^'));
            }
            return;
        }
        if let Some((tens, units)) = token.split_once('-') {
            let both = number(tens).zip(number(units));
            self.numbers.extend(both.into_iter().flat_map(<[_; 2]>::from));
        } else if let Some(verb) = token.strip_suffix("n't").or(token.strip_suffix("N'T")) {
            self.negations += 1;
            self.obligations.extend(among(&OBLIGATIONS, verb));
        } else {
            self.note_word(token);
        }
    }

    fn note_word(&mut self, word: &str) {
        if may_be_listed(word) {
            self.negations += usize::from(among(&NEGATIONS, word).is_some());
            self.obligations.extend(among(&OBLIGATIONS, word));
            self.numbers.extend(number(word));
        }
    }

    /// Whether both texts have the same numbers. A "one" that looks like a pronoun may really be a number.
    /// So both readings are tried: first each such "one" is left out, then each counts as 1.
    pub fn has_same_numbers(&self, other: &Operative<'_>) -> bool {
        self.numbers == other.numbers || self.with_pronouns() == other.with_pronouns()
    }

    fn with_pronouns(&self) -> Vec<&'a str> {
        let mut numbers = self.numbers.clone();
        self.pronouns.iter().rev().for_each(|&at| numbers.insert(at, "1"));
        numbers
    }

    /// Whether both texts have equally many negations, and the same words of obligation, such as "must", in order.
    pub fn has_same_negations_and_obligations(&self, other: &Operative<'_>) -> bool {
        self.negations == other.negations && self.obligations == other.obligations
    }
}

fn separates_words(c: char) -> bool {
    matches!(c, ' ' | '—' | '|') || is_spaceless(c)
}

/// Widens `range` to whole words, plus one more word on each side. The neighbouring words are needed to
/// tell whether a "one" is a pronoun or a number.
fn with_neighbours(text: &str, range: Range<usize>) -> Range<usize> {
    let word_start = |text: &'_ str| text.trim_end_matches(|c| !separates_words(c)).len();
    let own = word_start(&text[..range.start]);
    let start = word_start(text[..own].trim_end_matches(separates_words));
    let rest = text[range.end..]
        .trim_start_matches(|c| !separates_words(c))
        .trim_start_matches(separates_words);
    start..text.len() - rest.trim_start_matches(|c| !separates_words(c)).len()
}

fn among(words: &[&'static str], word: &str) -> Option<&'static str> {
    words.iter().copied().find(|it| it.eq_ignore_ascii_case(word))
}

/// Converts a number that is spelled out to digits: "two" gives `2`.
fn number(word: &str) -> Option<&'static str> {
    NUMBERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, digits)| digits)
}

/// Whether `token` is a list number. `1.` and `(1)` count only at the start of a text, and `1)` only outside
/// brackets.
fn is_list_marker(token: &str, is_first: bool, is_in_brackets: bool) -> bool {
    let digits = token.strip_suffix(')').filter(|_| !is_in_brackets);
    let leading =
        token.strip_suffix('.').or(token.strip_prefix('(').and_then(|it| it.strip_suffix(')')));
    let digits = digits.or(leading.filter(|_| is_first));
    digits.is_some_and(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether `word` is "one" used as a pronoun, as in "the old one" or "one of them". `before` is the
/// previous word. `next` is the following word, or `None` at the end of a clause.
fn is_pronoun(before: &str, word: &str, next: Option<&str>) -> bool {
    /// After these words "one" is a quantity, as in "at least one".
    const BEFORE_A_QUANTITY: [&str; 8] =
        ["least", "most", "than", "exactly", "only", "just", "to", "by"];
    const DETERMINERS: [&str; 10] =
        ["the", "this", "that", "each", "every", "any", "no", "which", "another", "some"];
    /// "One" before these words is a pronoun, since a number would be followed by a noun.
    const NOT_NOUNS: [&str; 23] = [
        "of", "that", "which", "who", "another", "is", "was", "has", "can", "may", "must",
        "should", "will", "with", "in", "for", "if", "unless", "when", "where", "because", "but",
        "exists",
    ];
    let is_among = |word, all| among(all, word).is_some();
    word.eq_ignore_ascii_case("one")
        && !is_among(before, &BEFORE_A_QUANTITY)
        && (is_among(before, &DETERMINERS) || next.is_none_or(|next| is_among(next, &NOT_NOUNS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_meaning_are_equal() {
        assert_eq!(Operative::of("You mustn't try two."), Operative::of("You MUST not (try 2)."));
    }

    #[test]
    fn a_marker_and_a_pronoun_are_no_numbers() {
        for (text, numbers) in [
            ("1) \"a\" 2) \"b\"", &[][..]),
            ("Peel the old one, or one of those.", &[]),
            ("(1) Add one if there is room.", &[]),
            ("Stir (up to 3) times.", &["3"]),
            ("Add one egg, and at most one.", &["1", "1"]),
            ("Count to 4.", &["4"]),
        ] {
            assert_eq!(Operative::of(text).numbers, numbers, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 4000, ..crate::testing::seeded() })]

        #[test]
        fn texts_that_plainly_agree_do_agree(
            parts in [(); 4].map(|()| "(one|the|of|no|t|2|\\(|\\)|\\.|pot|不|必|须| | | ){0,4}"),
        ) {
            let [start, a, b, end] = parts;
            let [a, b] = [a, b].map(|middle| [&*start, &middle, &end].concat());
            assert!(Operative::may_differ(&a, &b) || Operative::of(&a) == Operative::of(&b));
        }
    }

    #[test]
    fn parts_of_names_do_not_count() {
        assert_eq!(Operative::of("A no-op, read-only v2 in one_off/3d"), Operative::default());
    }
}
