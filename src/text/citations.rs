//! Which step the words "step 2" mean.

use std::sync::LazyLock;

use regex::Regex;

use super::document::Document;
use super::outline::Step;
use super::record::{Medium, Role};
use super::sentence::Sentence;

/// After any other word, such as a name, the steps of some other list may be meant.
const BEFORE: [&str; 36] = [
    "", "after", "and", "as", "at", "before", "by", "do", "during", "for", "from", "if", "in",
    "is", "of", "on", "once", "or", "per", "redo", "repeat", "rerun", "run", "see", "skip", "than",
    "then", "through", "to", "under", "unless", "until", "when", "where", "while", "with",
];
const AFTER: [&str; 4] = ["of", "in", "from", "there"];

/// The numbers of the steps of its own file that `sentence` names.
pub fn cited(sentence: Sentence<'_>) -> impl Iterator<Item = u32> {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[Ss]teps? ([0-9]+(?:(?:,| and| or| to| through) [0-9]+|[-–][0-9]+)*)\b")
            .expect("valid")
    });
    let text = sentence.text();
    let may_cite = text.contains("tep")
        && sentence.container().medium == Medium::Prose
        && sentence.role() != Role::Heading
        && !text.contains(".md");
    let found = may_cite.then(|| CITATION.captures_iter(text)).into_iter().flatten().filter_map(
        move |found| {
            let (whole, numbers) = (found.get(0)?, found.get(1)?);
            let (before, after) = (text[..whole.start()].trim_end(), &text[whole.end()..]);
            let before = before.rsplit([' ', '(', ',', ';', ':']).next()?.to_lowercase();
            let is_label = whole.start() == 0 && after.starts_with([':', '.']);
            let has_fraction = after
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            let next =
                after.strip_prefix(' ').and_then(|it| it.split(' ').next()).unwrap_or_default();
            (BEFORE.contains(&&*before)
                && !AFTER.contains(&next.trim_end_matches('.'))
                && !is_label
                && !has_fraction)
                .then_some(numbers.as_str())
        },
    );
    found.flat_map(|numbers| {
        numbers.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok())
    })
}

/// The step with this `number`, if only one can be meant: the only one of the file, of the list that
/// `sentence` is in, or of its section.
pub fn meant<'a>(
    sentence: Sentence<'_>,
    number: u32,
    steps: &'a [Step],
    document: &Document,
) -> Option<&'a Step> {
    let all = Vec::from_iter(steps.iter().filter(|step| step.number == number));
    let only = |fits: &dyn Fn(&Step) -> bool| match Vec::from_iter(
        all.iter().copied().filter(|it| fits(it)),
    )[..]
    {
        [only] => Some(only),
        _ => None,
    };
    if all.len() < 2 || all.iter().any(|step| step.list.is_none()) {
        return only(&|_| true);
    }
    let around = Vec::from_iter(
        steps.iter().filter(|it| it.bytes.contains(&sentence.span().start)).map(|it| it.list),
    );
    let section = |it: Sentence<'_>| it.heading().map(Sentence::index);
    let is_beside = |step: &Step| {
        inside(step, document).next().is_some_and(|it| section(it) == section(sentence))
    };
    only(&|step| around.contains(&step.list)).or_else(|| only(&is_beside))
}

/// The sentences of `step`.
pub fn inside<'a>(step: &Step, document: &'a Document) -> impl Iterator<Item = Sentence<'a>> {
    document.run(step.sentences.clone())
}
