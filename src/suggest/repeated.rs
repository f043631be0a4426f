//! Findings that occur again and again.

use std::collections::BTreeMap;

use crate::audit::Finding;
use crate::model::Flag;
use crate::text::words;

/// A finding counts as repeated from this many occurrences.
const LEAST_REPEATS: usize = 3;

/// Findings with the same texts. One that turns a sentence's meaning is for a person to see, and
/// so is a `}`, an `OK` or a language in code, whose copies have nothing to do with each other.
pub fn repeated<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let is_plain = |finding: &&Finding| {
        finding.kind.is_wording()
            && !finding.is_label()
            && !finding
                .flags
                .iter()
                .any(|flag| matches!(flag, Flag::Negation | Flag::Obligation | Flag::Number))
            && finding
                .texts()
                .iter()
                .any(|text| is_telling(text, finding.flags.contains(&Flag::Code)))
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    findings
        .filter(is_plain)
        .for_each(|finding| groups.entry(finding.texts()).or_default().push(finding));
    groups.into_values().filter(|group| group.len() >= LEAST_REPEATS).collect()
}

fn is_telling(text: &str, is_code: bool) -> bool {
    const LEAST_WORDS_OF_CODE: usize = 4;
    let least = if is_code { LEAST_WORDS_OF_CODE } else { 1 };
    words::ranges(text).count() >= least
}
