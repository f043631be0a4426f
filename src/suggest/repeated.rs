//! Finds groups of findings that have the same upstream text and the same port text.

use foldhash::HashMap;

use crate::audit::Finding;
use crate::model::Flag;
use crate::text::words;

/// The fewest findings with the same texts that are suggested as a group.
const MIN_REPEATS: usize = 3;

/// Groups the findings that have the same upstream text and port text, so that one reason can cover each group.
/// Leaves out changes to a negation, a number or a word such as "must", because a person should see each of those.
/// Also leaves out code fence languages and short code such as `}` or `OK`, whose copies are unrelated.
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
                .any(|text| is_distinctive(text, finding.flags.contains(&Flag::Code)))
    };
    let mut groups = HashMap::<_, Vec<_>>::default();
    findings
        .filter(is_plain)
        .for_each(|finding| groups.entry(finding.texts()).or_default().push(finding));
    let mut groups = Vec::from_iter(groups.into_values().filter(|it| it.len() >= MIN_REPEATS));
    groups.sort_by_key(|group| group[0].texts());
    groups
}

fn is_distinctive(text: &str, is_code: bool) -> bool {
    const MIN_WORDS_OF_CODE: usize = 4;
    let least = if is_code { MIN_WORDS_OF_CODE } else { 1 };
    words::ranges(text).nth(least - 1).is_some()
}
