//! A carried "step 2", where that step has another number in the port.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;

use crate::align::{Alignment, Placement};
use crate::audit::finding::{Finding, Location};
use crate::model::Kind;
use crate::text::{Document, LoadedFile, Medium, Role, Sentence, Step};

/// After any other word, such as a name, the steps of some other list may be meant.
const BEFORE: [&str; 36] = [
    "", "after", "and", "as", "at", "before", "by", "do", "during", "for", "from", "if", "in",
    "is", "of", "on", "once", "or", "per", "redo", "repeat", "rerun", "run", "see", "skip", "than",
    "then", "through", "to", "under", "unless", "until", "when", "where", "while", "with",
];
const AFTER: [&str; 4] = ["of", "in", "from", "there"];

pub fn check(port: &LoadedFile, alignment: &Alignment<'_>) -> Vec<Finding> {
    let (upstream, own) = alignment.documents();
    let cites = |document: &Document| document.all_text().contains("tep");
    if std::ptr::eq(upstream, own) || !cites(upstream) || !cites(own) {
        return Vec::new();
    }
    let (steps, mut findings) = (LazyCell::new(|| [upstream.steps(), own.steps()]), Vec::new());
    for pair in alignment.pairs_here() {
        for (sentence, number) in
            upstream.run(pair.upstream.range()).flat_map(|it| cited(it).map(move |nth| (it, nth)))
        {
            let Some(citing) =
                own.run(pair.port.range()).find(|it| cited(*it).any(|nth| nth == number))
            else {
                continue;
            };
            let now = meant(sentence, number, &steps[0], upstream)
                .and_then(|step| number_in_port(step, &steps[1], alignment));
            if let Some(now) = now.filter(|&now| now != number) {
                let note = format!("upstream's step {number} is step {now} in the port");
                let finding =
                    Finding::in_port(Kind::BrokenLink, Location::of_sentence(port, citing), note);
                findings.push(finding.bound_by(format!("step {number} = {now}"), citing.text()));
            }
        }
    }
    findings
}

/// The numbers of the steps of its own file that `sentence` names.
fn cited(sentence: Sentence<'_>) -> impl Iterator<Item = u32> {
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
fn meant<'a>(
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

fn inside<'a>(step: &Step, document: &'a Document) -> impl Iterator<Item = Sentence<'a>> {
    document.sentences().filter(|it| step.bytes.contains(&it.span().start))
}

/// The number of the port's step that has the first sentence of `step` that the port has.
fn number_in_port(step: &Step, own: &[Step], alignment: &Alignment<'_>) -> Option<u32> {
    let (upstream, port) = alignment.documents();
    let depth = inside(step, upstream).next()?.depth();
    let pair = inside(step, upstream).filter(|it| it.depth() == depth).find_map(|sentence| {
        let pair = alignment
            .pairs
            .get(alignment.pairs.partition_point(|it| it.upstream.end() <= sentence.index()))?;
        (pair.upstream.start() <= sentence.index()
            && !matches!(pair.placement, Placement::Elsewhere(_)))
        .then_some(pair)
    })?;
    let at = port.sentence(pair.port.start()).span().start;
    own.iter()
        .rfind(|it| it.bytes.contains(&at) && it.list.is_some() == step.list.is_some())
        .map(|it| it.number)
}
