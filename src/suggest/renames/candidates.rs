//! Builds possible rename rules from the words that the port has replaced: literal rules for a single replacement, and
//! regex rules that cover many.

use std::collections::{BTreeMap, BTreeSet};

use regex::escape;

use super::evidence::multi_line_pattern;
use super::meaning::is_sound;
use super::name_groups::{self, GroupMember};
use super::swaps::{Sighting, Swaps, differing_part, first_token};
use crate::formats::config::{Rename, Sites, Term};

/// How often the port must have made a rename before we suggest it.
/// For example, `places: 8, files: 3, percent: 50` asks for 8 replacements in 3 files, and for at least half of the
/// old term's occurrences.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub places: usize,
    pub files: usize,
    pub percent: usize,
}

const FOR_A_NAME: Threshold = Threshold { places: 2, files: 1, percent: 20 };
const FOR_EVERYDAY_WORDS: Threshold = Threshold { places: 8, files: 3, percent: 50 };
/// The evidence needed for one of several names that change in the same way, such as `/plan` and `/ship` to `$plan` and
/// `$ship`. It is low because the other names are evidence too.
const FOR_A_GROUP_MEMBER: Threshold = Threshold { places: 1, files: 1, percent: 1 };
const FOR_A_PROMPT: Threshold = Threshold { places: 4, files: 1, percent: 5 };

/// A change to the start of a name, such as `OldClient` to `NewClient`, may hold for every name that starts with `Old`.
/// Try a regex rule for that once the port has changed this many names in the same way.
const MIN_NAMES: usize = 4;

/// Only this many candidates, the most frequent ones, are checked against all of upstream's text.
pub const MAX_WEIGHED: usize = 400;

impl Threshold {
    /// Raises this threshold for a large port, where a few equal replacements may be ordinary edits.
    /// The arguments count the port's files and its reworded sentences.
    pub fn for_port(self, files: usize, reworded: usize) -> Self {
        const MANY_FILES: usize = 200;
        const PAIRS_FOR_EACH_PLACE: usize = 2000;
        Self {
            places: self.places.max(reworded / PAIRS_FOR_EACH_PLACE),
            files: self.files.max(1 + usize::from(files > MANY_FILES)),
            ..self
        }
    }
}

/// A possible rename rule, not yet checked against the whole port.
#[derive(Clone)]
pub struct Candidate {
    pub rule: Rename,
    pub threshold: Threshold,
    /// How often this replacement was seen in the reworded sentences.
    pub seen: usize,
    /// Set if the rule is for one of several names that change in the same way, such as all getting the prefix `kit-`.
    /// `rule` then matches all of those names, so that it is compiled and searched for only once.
    pub member: Option<GroupMember>,
}

/// Possible literal rules, keyed by their old and new terms.
#[derive(Default)]
struct Literals(BTreeMap<(String, String), Candidate>);

pub fn of(swaps: &Swaps<'_>) -> Vec<Candidate> {
    let mut literals = Literals::default();
    // For each pattern and replacement, how often each name that it covers was replaced.
    let mut starts = BTreeMap::<_, Vec<usize>>::new();
    let mut keys = Vec::new();
    for (&(from, to), sightings) in swaps.iter().filter(|((from, to), _)| is_sound(from, to)) {
        literals.add(from, to, sightings);
        if let Some((noun, new_noun)) = without_article(from).zip(without_article(to)) {
            literals.add(noun, new_noun, sightings);
        }
        let (core, new_core, _) = differing_part(from, to);
        if core != from && is_sound(core, new_core) {
            literals.add(core, new_core, sightings);
        }
        if let Some(rule) = start_of_name(from, to, sightings) {
            starts.entry(rule).or_default().push(sightings.len());
        }
        keys.extend(renamed_key(from, to, sightings));
    }
    literals.0.retain(|_, it| it.seen >= FOR_A_NAME.places);
    let general = literals
        .0
        .values()
        .flat_map(|it| [literals.with_forms(it), literals.as_standalone_word(it)]);
    let general = Vec::from_iter(general.flatten());
    let mut all = Vec::from_iter(literals.0.into_values());
    all.extend(general);
    starts.retain(|_, names| names.len() >= MIN_NAMES);
    all.extend(starts.into_iter().filter_map(|((pattern, to), names)| {
        let threshold = Threshold { places: MIN_NAMES, ..FOR_A_NAME };
        Candidate::pattern(&pattern, &to, threshold, names.into_iter().sum())
    }));
    all.extend(keys);
    all.extend(prompts(swaps));
    for (group, names) in name_groups::groups(swaps) {
        let mut names = Vec::from_iter(names);
        if names.len() > MAX_WEIGHED {
            names.sort_by_key(|&(_, seen)| std::cmp::Reverse(seen));
            names.truncate(MAX_WEIGHED);
        }
        let Some(rule) = group.rule(names.iter().map(|(name, _)| name.as_str())) else { continue };
        all.extend(names.into_iter().map(|(name, seen)| Candidate {
            rule: rule.clone(),
            threshold: FOR_A_GROUP_MEMBER,
            seen,
            member: Some(GroupMember { group: group.clone(), name }),
        }));
    }
    all.extend(
        name_groups::fields(swaps)
            .into_iter()
            .filter_map(|(pattern, to, seen)| Candidate::pattern(&pattern, &to, FOR_A_NAME, seen)),
    );
    all
}

impl Candidate {
    fn pattern(pattern: &str, to: &str, threshold: Threshold, seen: usize) -> Option<Self> {
        let rule = Rename::new(multi_line_pattern(pattern)?, to.to_owned());
        Some(Self { rule, threshold, seen, member: None })
    }

    /// The most times that the old term may occur upstream, if the replacements seen are to make up `threshold.percent`
    /// of its occurrences. For 4 replacements and 20 percent, that is 20.
    pub fn most_matches(&self) -> usize {
        self.seen * 100 / self.threshold.percent
    }

    fn literal(&self) -> Option<&str> {
        if let Term::Literal(from) = &self.rule.from { Some(from) } else { None }
    }
}

impl Literals {
    fn add(&mut self, from: &str, to: &str, sightings: &[Sighting<'_>]) {
        let mut add = |from: String, to: String| {
            let threshold = if is_name(&from, sightings) && !from.eq_ignore_ascii_case(&to) {
                FOR_A_NAME
            } else {
                FOR_EVERYDAY_WORDS
            };
            let known = self.0.entry((from.clone(), to.clone())).or_insert_with(|| {
                let rule = Rename::new(Term::Literal(from), to);
                Candidate { rule, threshold, seen: 0, member: None }
            });
            known.seen += sightings.len();
        };
        // The port may rename `how` only in `/how`. So if the same symbol is always next to the word, also try a rule
        // that includes the symbol.
        let sign = |of: fn(&Sighting<'_>) -> Option<char>| {
            let first = of(&sightings[0]).filter(|sign| "/>$=".contains(*sign));
            String::from_iter(first.filter(|_| sightings.iter().all(|it| of(it) == first)))
        };
        let before = sign(|it| it.before.chars().next_back());
        let after = sign(|it| it.after.chars().next());
        if !before.is_empty() || !after.is_empty() {
            add(format!("{before}{from}{after}"), format!("{before}{to}{after}"));
        }
        // The port may rename `fast` only in the field `model: fast`. Then make the key part of the rule, because
        // `fast` may be an ordinary word elsewhere.
        let key = sightings[0].before;
        if key.ends_with(": ") && sightings.iter().all(|it| it.before == key && it.after.is_empty())
        {
            return add(format!("{key}{from}"), format!("{key}{to}"));
        }
        add(from.to_owned(), to.to_owned());
    }

    /// Widens a rule for `skill` so that it also renames `skills` and `Skill` (`forms = true`).
    /// The port must replace at least two of these forms, and the candidate's own form must be the commonest.
    fn with_forms(&self, candidate: &Candidate) -> Option<Candidate> {
        candidate.literal().filter(|from| from.chars().all(|c| c.is_alphabetic() || c == ' '))?;
        let rule = candidate.rule.clone().with_forms();
        let forms =
            rule.spellings().filter_map(|(from, to)| self.0.get(&(from.to_string(), to.into())));
        let seen = Vec::from_iter(forms.map(|form| form.seen));
        let is_commonest = seen.len() > 1 && seen.iter().all(|&other| other <= candidate.seen);
        is_commonest.then(|| Candidate { rule, seen: seen.into_iter().sum(), ..candidate.clone() })
    }

    /// Returns a variant of `candidate` that matches its word only on its own, like a command, and not in a path or a
    /// longer name. `None` unless the port replaces that word in more than one way.
    fn as_standalone_word(&self, candidate: &Candidate) -> Option<Candidate> {
        let word = candidate.literal().filter(|from| from.chars().all(char::is_lowercase))?;
        let from_there = self.0.range((word.to_owned(), String::new())..);
        from_there.take_while(|((from, _), _)| from == word).nth(1)?;
        let pattern = format!(r"(^|[\s(]){word}(?<not>[-./:=@]\w|/)?");
        let to = format!("${{1}}{}", escape_replacement(&candidate.rule.to));
        let threshold = Threshold { percent: FOR_A_NAME.percent, ..candidate.threshold };
        let is_common = candidate.seen >= threshold.places;
        is_common.then(|| Candidate::pattern(&pattern, &to, threshold, candidate.seen))?
    }
}

/// Returns a possible rule for a renamed key, such as `tools: x` to `allowed: x`.
/// The rule is the regex `^tools:`, so it leaves the ordinary word "tools" alone.
fn renamed_key(from: &str, to: &str, sightings: &[Sighting<'_>]) -> Option<Candidate> {
    let is_key = |it: &&Sighting<'_>| it.before.is_empty() && it.after.starts_with(':');
    let seen = sightings.iter().filter(is_key).count();
    let looks_like_key = |it: &str| it.starts_with(char::is_lowercase) && !it.contains(' ');
    if seen < FOR_A_NAME.places || !looks_like_key(from) || !looks_like_key(to) {
        return None;
    }
    let to = format!("{}:", escape_replacement(to));
    Candidate::pattern(&format!("^{}:", escape(from)), &to, FOR_A_NAME, seen)
}

/// Escapes each `$` in `text`, so that it is literal in the replacement of a pattern.
pub fn escape_replacement(text: &str) -> String {
    text.replace('$', "$$")
}

/// Whether `text` looks like a name and not like an everyday word.
/// `sightings` are its occurrences, which show whether it is capitalised in the middle of a sentence.
pub fn is_name(text: &str, sightings: &[Sighting<'_>]) -> bool {
    text.chars().skip(1).any(char::is_uppercase)
        || text.starts_with(char::is_uppercase) && sightings.iter().any(|it| !it.before.is_empty())
        || text.contains(|c: char| c.is_ascii_digit() || "_./:@->$=".contains(c))
}

fn without_article(text: &str) -> Option<&str> {
    ["a ", "an ", "A ", "An "].into_iter().find_map(|article| text.strip_prefix(article))
}

/// If `from` and `to` differ only in how they start, returns a regex and a replacement for all names with that start.
/// Examples are `OldClient` to `NewClient`, and `old.call` to `new.call`.
fn start_of_name(from: &str, to: &str, sightings: &[Sighting<'_>]) -> Option<(String, String)> {
    let (core, new_core, rest) = differing_part(from, to);
    if from.contains(' ') || core.is_empty() || new_core.is_empty() {
        return None;
    }
    if let Some(sign) = rest.chars().next().filter(|c| ".-:".contains(*c) && from.starts_with(core))
    {
        // If only calls such as `kit.call()` were renamed, match only calls, and leave `kit.conf` alone.
        let call = if sightings.iter().all(|it| it.after.starts_with('(')) { r"\(" } else { "" };
        let pattern = format!(r"{}(\w+{call})", escape(&format!("{core}{sign}")));
        return Some((pattern, format!("{}{sign}${{1}}", escape_replacement(new_core))));
    }
    let is_identifier =
        |it: &str| it.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_identifier(from) || !is_identifier(to) {
        return None;
    }
    let shared = from.bytes().rev().zip(to.bytes().rev()).take_while(|(a, b)| a == b).count();
    let starts_part = |&at: &usize| {
        let (before, next) = (from.as_bytes()[at - 1], from.as_bytes()[at]);
        next == b'_' || next.is_ascii_uppercase() && before.is_ascii_lowercase()
    };
    let cut = ((from.len() - shared).max(1)..from.len()).find(starts_part)?;
    let new_start = to.strip_suffix(&from[cut..]).filter(|it| !it.is_empty())?;
    // After an upper-case prefix, only `_` starts the next part: `OLD_NAME` matches `OLD`, and `OLDER` does not.
    let next = if from[..cut].ends_with(char::is_uppercase) { "_" } else { "[A-Z_]" };
    Some((format!("{}({next}[A-Za-z0-9_]*)", &from[..cut]), format!("{new_start}${{1}}")))
}

/// Returns possible rules for shell prompts, such as `$`, that the port adds before commands or changes.
fn prompts(swaps: &Swaps<'_>) -> Vec<Candidate> {
    /// A rule that adds a shell prompt lists the commands that get the prompt, up to this many.
    /// With more commands, the rule matches any upper-case word of three or more letters instead.
    const MAX_LISTED: usize = 24;
    let is_prompt = |text: &str| text.ends_with(['>', '$', '%', '#']) && !text.contains(' ');
    let mut all = Vec::new();
    for (&(from, to), sightings) in swaps {
        let at_start = Vec::from_iter(sightings.iter().filter(|it| it.before.is_empty()));
        let seen = at_start.len();
        if seen < FOR_A_PROMPT.places {
            continue;
        }
        let commands = BTreeSet::from_iter(at_start.iter().map(|it| first_token(it.after)));
        let mut add = |pattern: String, to: String| {
            all.extend(Candidate::pattern(&pattern, &to, FOR_A_PROMPT, seen));
        };
        if !is_prompt(to) {
            let signs = commands.into_iter().filter(|it| it.len() == 1 && is_prompt(it));
            signs.for_each(|sign| {
                add(
                    format!("^{}{} ", escape(from), escape(sign)),
                    escape_replacement(&format!("{to}{sign} ")),
                );
            });
        } else if is_prompt(from) {
            add(format!("^{} ", escape(from)), format!("{} ", escape_replacement(to)));
        } else if from.is_empty() {
            let names = commands.into_iter().filter(|it| it.starts_with(char::is_alphabetic));
            let names = Vec::from_iter(names);
            let any = if names.len() > MAX_LISTED {
                "[A-Z][A-Z_]{2,}".into()
            } else {
                name_groups::any_of(names)
            };
            add(format!("^({any})"), format!("{} ${{1}}", escape_replacement(to)));
        }
    }
    all.iter_mut().for_each(|it| it.rule.sites = vec![Sites::Blocks]);
    all
}
