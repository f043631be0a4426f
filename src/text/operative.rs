//! The few words that turn what a sentence asks for: negations, obligations and numbers.

use super::words::is_spaceless;

/// The operative words of a text, in order, in one spelling each.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Operative<'a> {
    pub negations: Vec<&'static str>,
    pub obligations: Vec<&'static str>,
    pub numbers: Vec<&'a str>,
}

const NEGATIONS: [&str; 10] =
    ["not", "no", "never", "none", "nothing", "nobody", "nowhere", "neither", "nor", "without"];
const OBLIGATIONS: [&str; 6] = ["must", "may", "always", "only", "should", "shall"];
const CJK_NEGATIONS: [(char, &str); 4] = [('不', "不"), ('没', "没"), ('未', "未"), ('勿', "勿")];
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

/// No operative word is longer: `shouldn't`, `seventeen`.
const LONGEST: usize = 9;

impl<'a> Operative<'a> {
    /// Only words that stand alone count: not the `no` of `no-op` or the `2` of `v2`.
    pub fn of(text: &'a str) -> Self {
        let mut found = Self::default();
        let parts = |c: char| matches!(c, ' ' | '—' | '|') || is_spaceless(c);
        for token in text.split(parts).filter(|token| !token.is_empty()) {
            let token = token.trim_end_matches(|c| ".,;:!?\"')]~…".contains(c));
            found.note(token.trim_start_matches(['"', '\'', '(', '[', '~']));
        }
        if !text.is_ascii() {
            let negation = |c: char| Some(CJK_NEGATIONS.iter().find(|word| word.0 == c)?.1);
            found.negations.extend(text.chars().filter_map(negation));
            found.obligations.extend(text.matches(CJK_OBLIGATION).map(|_| CJK_OBLIGATION));
        }
        found
    }

    fn note(&mut self, token: &'a str) {
        if token.contains(|c: char| c.is_ascii_digit()) {
            if !token.contains(|c: char| c.is_alphabetic() || c == '_') {
                self.numbers.push(token);
            }
            return;
        }
        let number = |word: &str| NUMBERS.iter().find(|n| n.0.eq_ignore_ascii_case(word));
        if let Some((tens, units)) = token.split_once('-') {
            let both = number(tens).zip(number(units));
            self.numbers.extend(both.into_iter().flat_map(|(tens, units)| [tens.1, units.1]));
        } else if token.len() <= LONGEST {
            let contracted = token.strip_suffix("n't").or(token.strip_suffix("N'T"));
            let among = |words: &[&'static str]| {
                words.iter().copied().find(|w| w.eq_ignore_ascii_case(contracted.unwrap_or(token)))
            };
            let is_not = contracted.is_some() || token.eq_ignore_ascii_case("cannot");
            self.negations.extend(if is_not { Some("not") } else { among(&NEGATIONS) });
            self.obligations.extend(among(&OBLIGATIONS));
            self.numbers.extend(number(token).map(|&(_, digits)| digits));
        }
    }

    /// Whether both forbid and demand alike.
    pub fn binds_like(&self, other: &Operative<'_>) -> bool {
        self.negations == other.negations && self.obligations == other.obligations
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_meaning_are_equal() {
        assert_eq!(Operative::of("You mustn't try two."), Operative::of("You MUST not (try 2)."));
    }

    #[test]
    fn parts_of_names_do_not_count() {
        assert_eq!(Operative::of("A no-op, read-only v2 in one_off/3d"), Operative::default());
    }
}
