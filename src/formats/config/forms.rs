//! Implements a rename's `forms = true`, which also renames the term in other letter cases and in the plural, and
//! corrects "a" or "an" before it.

use std::ops::Range;

/// Returns `(from, to)` in other letter cases and in the plural, such as `("Tools", "Agents")` for `("tool", "agent")`.
/// The given pair itself is left out, and no two pairs have the same first term.
pub fn other_forms(from: &str, to: &str) -> Vec<(String, String)> {
    let cases: [fn(&str) -> String; 5] =
        [str::to_owned, capitalised, title_case, str::to_lowercase, str::to_uppercase];
    let mut forms = Vec::<(String, String)>::new();
    let mut add = |from: String, to: String| {
        if forms.iter().all(|(known, _)| *known != from) {
            forms.push((from, to));
        }
    };
    for case in cases {
        add(case(from), case(to));
        add(case(&plural(from)), case(&plural(to)));
    }
    forms.split_off(1)
}

/// Corrects the article before a renamed term: "a tool" becomes "an agent". The term is `text[term]`, and `to` replaces
/// it. Returns one edit that covers both the article and the term, or `None` if there is nothing to correct.
pub fn with_article(text: &str, term: &Range<usize>, to: &str) -> Option<(Range<usize>, String)> {
    let before = text[..term.start].trim_end_matches(['[', '(', '"', '\'']).strip_suffix(' ')?;
    let rest = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let typed = &before[rest.len()..];
    let is_all_capitals = !text[term.clone()].contains(char::is_lowercase);
    // These two checks rule out lookalikes of an article: the `-a` of a command, and the "A" of "Plan A".
    let is_word = rest.is_empty() || rest.ends_with([' ', '(', '[', '"']);
    let starts_sentence = !rest.trim_end().ends_with(char::is_alphanumeric);
    let fitting = match typed {
        "a" | "an" => article(to).to_owned(),
        "A" | "AN" if is_all_capitals => article(to).to_uppercase(),
        "A" | "An" if starts_sentence => capitalised(article(to)),
        _ => return None,
    };
    let between = &text[before.len()..term.start];
    (is_word && fitting != typed).then(|| (rest.len()..term.end, [&fitting, between, to].concat()))
}

fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

fn title_case(text: &str) -> String {
    Vec::from_iter(text.split(' ').map(capitalised)).join(" ")
}

/// Returns the regular English plural of `text`. Text that does not end in a letter is returned unchanged.
fn plural(text: &str) -> String {
    let is_after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'o', 'u']);
    if let Some(stem) = text.strip_suffix('y').filter(is_after_consonant) {
        format!("{stem}ies")
    } else if ["s", "x", "z", "ch", "sh"].iter().any(|end| text.ends_with(end)) {
        format!("{text}es")
    } else if text.ends_with(|c: char| c.is_ascii_alphabetic()) {
        format!("{text}s")
    } else {
        text.to_owned()
    }
}

/// Chooses "a" or "an" to go before `text`, by how `text` is most likely spoken.
fn article(text: &str) -> &'static str {
    /// A word in capitals that is longer than this is read as a word, and not spelled out.
    const LONGEST_ACRONYM: usize = 4;
    let word = text.split([' ', '-', '_']).next().unwrap_or_default();
    let lower = word.to_lowercase();
    let starts_with_any = |all: &[&str]| all.iter().any(|start| lower.starts_with(start));
    let has_vowel_sound = if word.len() <= LONGEST_ACRONYM && word == word.to_uppercase() {
        word.starts_with(|c| "AEFHILMNORSX8".contains(c))
    } else {
        starts_with_any(&["a", "e", "i", "o", "u", "hour", "honest"])
            && !starts_with_any(&["eu", "one", "unio", "uniq", "unit", "univ", "us", "ut"])
    };
    if has_vowel_sound { "an" } else { "a" }
}
