//! Recognises a `.`, `!` or `?` that ends no sentence, as in abbreviations, initials, ellipses and names.

use crate::text::words::is_spaceless;

/// Abbreviations that never end a sentence.
const NEVER_LAST: &[&str] = &[
    "a.k.a", "cf", "dr", "e.g", "eg", "esp", "excl", "i.e", "ie", "incl", "messrs", "mr", "mrs",
    "mt", "prof", "resp", "st", "viz", "vs", "w.r.t",
];

/// Abbreviations that end a sentence only when a capital follows.
const MAYBE_LAST: &[&str] = &[
    "al", "approx", "apr", "aug", "avg", "ca", "ch", "dec", "eq", "est", "etc", "feb", "fig",
    "figs", "jan", "nov", "oct", "p", "pp", "sept", "vol",
];

/// Abbreviations within names, such as "Inc.". They end a sentence only before one of the [`OPENERS`], such
/// as "The".
const IN_NAMES: &[&str] = &["ave", "co", "corp", "dept", "inc", "jr", "ltd", "sr"];

/// Common first words of a sentence. After an abbreviation or an initial, one of these starts a new
/// sentence, while any other capitalised word is taken as part of a name.
const OPENERS: &[&str] = &[
    "A",
    "Add",
    "After",
    "All",
    "Also",
    "Always",
    "An",
    "And",
    "Any",
    "As",
    "Ask",
    "At",
    "Before",
    "Both",
    "But",
    "By",
    "Call",
    "Check",
    "Do",
    "Each",
    "Every",
    "For",
    "From",
    "He",
    "Here",
    "How",
    "However",
    "I",
    "If",
    "In",
    "Is",
    "It",
    "Its",
    "Keep",
    "Make",
    "Most",
    "Never",
    "Next",
    "No",
    "Not",
    "Note",
    "Now",
    "On",
    "Once",
    "Only",
    "Open",
    "Or",
    "Otherwise",
    "Our",
    "Read",
    "Run",
    "See",
    "Set",
    "She",
    "Since",
    "So",
    "Some",
    "Tell",
    "That",
    "The",
    "Their",
    "Then",
    "There",
    "These",
    "They",
    "This",
    "Those",
    "To",
    "Use",
    "We",
    "What",
    "When",
    "Where",
    "Which",
    "While",
    "Who",
    "Why",
    "With",
    "Write",
    "You",
    "Your",
];

/// Words after which a letter is a label, as in `Plan B`, and not an initial.
const LABELLED: &[&str] = &[
    "annex", "appendix", "case", "class", "drive", "figure", "group", "model", "option", "part",
    "path", "phase", "plan", "section", "step", "table", "type", "variant",
];

/// Everyday words that are abbreviations when a number follows.
const BEFORE_A_NUMBER: &[&str] = &["art", "max", "min", "no", "ref", "rev", "sec", "v", "ver"];

/// The maximum length in bytes of an abbreviation or a list number.
const LONGEST_ABBREVIATION: usize = 8;

/// The maximum length in bytes of a footnote reference such as `[^note]`, or a citation such as `(Lee 12)`.
const LONGEST_CITATION: usize = 40;

pub fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?')
}

pub fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '(' | ')' | '[' | ']' | '{' | '}' | '~')
}

/// Returns `text` without its leading footnote references (`[^1]`) and citations (`(Lee 12)`). Closing
/// quotes are removed too, if a reference or a citation follows them.
pub fn after_citations(text: &str) -> &str {
    let unquoted = text.trim_start_matches(['"', '\'', ')']);
    // A space before the citation is allowed only after a closing quote, as in `." (Lee 12)`.
    let first =
        if text.starts_with(['"', '\'']) { unquoted.trim_start_matches(' ') } else { unquoted };
    std::iter::successors(after_citation(first), |rest| after_citation(rest)).last().unwrap_or(text)
}

/// Returns the rest of `text` after a leading `[^note]`, `[12]` or `(Lee 12)`. `None` if it starts with no
/// such thing.
fn after_citation(text: &str) -> Option<&str> {
    let close = match text.bytes().next()? {
        b'[' => b']',
        b'(' => b')',
        _ => return None,
    };
    let end = text.bytes().take(LONGEST_CITATION).position(|byte| byte == close)?;
    let inside = &text[1..end];
    let rest = &text[end + 1..];
    let cites = inside.starts_with('^') || inside.ends_with(|c: char| c.is_ascii_digit());
    (cites && !rest.starts_with('(')).then_some(rest)
}

/// Whether `sentence` really ends before `next`. Unicode's rules (UAX #29) also suggest breaks where no
/// sentence ends, such as after "e.g.".
pub fn ends_sentence(sentence: &str, next: &str) -> bool {
    let unclosed = sentence.trim_end_matches(is_closer);
    let lower_case = next.starts_with(char::is_lowercase)
        || unclosed.ends_with(is_stop) && next.starts_with(is_spaceless);
    let continues = next.starts_with([',', ';', ')'])
        || next.starts_with("- ")
        || next.starts_with(". ")
        || next == "."
        || sentence.ends_with(['"', '\'']) && after_citation(next).is_some();
    if continues || lower_case && (unclosed.len() < sentence.len() || unclosed.ends_with("..")) {
        return false;
    }
    if unclosed.ends_with(" . . .") {
        // The ellipsis `. . .` marks omitted words, and ends no sentence. In `. . . .`, one dot is a full stop.
        return unclosed.ends_with(". . . .") && !lower_case;
    }
    if let Some(stem) = sentence.strip_suffix('!') {
        // The `!` may be part of a name, as in `Yahoo! Mail` or `println! and`.
        let is_name =
            stem.rsplit_once(' ').is_some_and(|(_, word)| word.starts_with(char::is_uppercase));
        return !(next.starts_with(char::is_lowercase) || is_name && continues_a_name(next));
    }
    unclosed.strip_suffix('.').is_none_or(|stem| !is_abbreviated(stem, next))
}

/// Whether the full stop between `stem` and `next` is part of an abbreviation, an initial or a list number,
/// and so ends no sentence.
fn is_abbreviated(stem: &str, next: &str) -> bool {
    let is_short = |text: &str| text.len() <= LONGEST_ABBREVIATION;
    if !stem.is_empty()
        && is_short(stem)
        && stem.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        return true;
    }
    let tail = stem.bytes().rev().take(LONGEST_ABBREVIATION + 1);
    let length = tail.take_while(|&byte| byte.is_ascii_alphabetic() || byte == b'.').count();
    let (before, word) = stem.split_at(stem.len() - length);
    let stands_alone = before.is_empty() || before.ends_with([' ', '(', '[', '"', '\'']);
    if !stands_alone || !is_short(word) {
        return false;
    }
    let dotted = word.contains('.') && word.split('.').all(|letter| letter.len() == 1);
    let opens_sentence = next.starts_with(char::is_uppercase);
    let is_letter = matches!(word.as_bytes(), [b'A'..=b'Z']);
    if is_among(NEVER_LAST, word) || word == "Ms" || is_letter && is_initial(before, next) {
        true
    } else if is_among(IN_NAMES, word) || dotted && word.starts_with(char::is_uppercase) {
        !opens_sentence || continues_a_name(next)
    } else if is_among(MAYBE_LAST, word) || dotted {
        !opens_sentence
    } else {
        is_among(BEFORE_A_NUMBER, word) && next.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// Whether the capital letter between `before` and `next` is part of a person's name.
fn is_initial(before: &str, next: &str) -> bool {
    let is_letter = |word: &str| matches!(word.as_bytes(), [b'A'..=b'Z', b'.']);
    let last = before.trim_end().rsplit(' ').next().unwrap_or_default();
    let is_first_name = last.starts_with(char::is_uppercase) && !is_among(LABELLED, last);
    is_letter(last)
        || next.split(' ').next().is_some_and(is_letter)
        || (is_first_name || last == "by") && continues_a_name(next)
}

fn continues_a_name(next: &str) -> bool {
    let word = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    word.starts_with(char::is_uppercase) && !OPENERS.contains(&word)
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}
