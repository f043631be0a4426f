//! What follows from the hunks: list numbers, and link definitions that came or went.

use foldhash::HashSet;

use super::hunk::Splice;
use super::patcher::Patcher;
use super::splice;
use super::verify::Rigour;
use crate::merge::versions::Step;
use crate::text::{Document, LoadedFile, Role, Sentence};

/// The finished text, unless its definitions cannot be put right.
pub fn finish(patcher: &mut Patcher<'_>, steps: &[&Step]) -> Option<String> {
    renumber(patcher);
    let (text, file) = patcher.result()?;
    let (new, port) = (patcher.merge.new.document(), patcher.merge.port.document());
    let going: HashSet<_> = steps.iter().flat_map(|step| step.port.clone()).collect();
    let staying = unused(port)
        .filter(|sentence| !going.contains(&sentence.index()))
        .map(|sentence| sentence.text().into());
    let coming = steps
        .iter()
        .flat_map(|step| new.run(step.new.clone()))
        .filter(|s| s.role() == Role::Definition);
    let mut intended: Vec<String> =
        staying.chain(coming.map(|s| patcher.merge.renames.apply(s.text()).into())).collect();
    intended.sort();

    // A definition that has lost its last link goes with it; one that has found a link is no sentence.
    let (document, mut splices) = (file.document(), Vec::new());
    // Both lists are sorted.
    let (mut missing, mut due) = (Vec::new(), intended.iter().peekable());
    for sentence in unused(document) {
        missing.extend(std::iter::from_fn(|| due.next_if(|text| text.as_str() < sentence.text())));
        if due.next_if(|text| *text == sentence.text()).is_none() {
            splices.push(removal(document, sentence));
        }
    }
    splices.extend(
        missing.into_iter().chain(due).map(|line| splice::appended(document.source(), line)),
    );
    let text = splice::apply(&text, splices.iter().collect())?;
    let file: LoadedFile = (patcher.split)(&text)?;
    let holds = unused(file.document()).map(Sentence::text).eq(&intended);
    (holds && patcher.is_intended(&file, usize::MAX, Rigour::BreaksAside)).then_some(text)
}

fn unused(document: &Document) -> impl Iterator<Item = Sentence<'_>> {
    document.sentences().filter(|sentence| sentence.role() == Role::Definition)
}

fn removal(document: &Document, sentence: Sentence<'_>) -> Splice {
    let span = sentence.span();
    let line_end = usize::from(document.source()[span.end..].starts_with('\n'));
    Splice { range: span.start..span.end + line_end, text: String::new() }
}

/// Agents read the source, so a step that upstream renumbered is renumbered in the port too.
fn renumber(patcher: &mut Patcher<'_>) {
    let (merge, layouts) = (patcher.merge, patcher.layouts);
    let in_place = merge
        .steps
        .iter()
        .filter(|step| step.in_place)
        .map(|step| (step.old.start, step.new.start, step.port.start));
    let unchanged = merge
        .origins
        .iter()
        .enumerate()
        .filter_map(|(own, origin)| origin.map(|(old, new)| (old, new, own)));
    let splices = patcher.chosen.iter().flat_map(|(_, splices)| splices);
    let mut spliced: Vec<_> = splices.map(|splice| splice.range.clone()).collect();
    spliced.sort_by_key(|range| (range.start, range.end));
    let number = |(old, new, own): (usize, usize, usize)| {
        let was = &layouts.old.source[layouts.old.marker(merge.old.document().sentence(old))?];
        let is = &layouts.new.source[layouts.new.marker(merge.new.document().sentence(new))?];
        let range = layouts.port.marker(merge.port.document().sentence(own))?;
        let is_number = |marker: &str| marker.starts_with(|c: char| c.is_ascii_digit());
        let next = spliced.get(spliced.partition_point(|other| other.end <= range.start));
        let is_free = next.is_none_or(|next| range.end <= next.start);
        (is_number(was)
            && is_number(is)
            && was != is
            && layouts.port.source[range.clone()] == *was
            && is_free)
            .then(|| Splice { range, text: is.to_owned() })
    };
    let numbers: Vec<_> = unchanged.chain(in_place).filter_map(number).collect();
    if let Some((_, splices)) = patcher.chosen.first_mut().filter(|_| !numbers.is_empty()) {
        let own = splices.len();
        splices.extend(numbers);
        if !patcher
            .result()
            .is_some_and(|(_, file)| patcher.is_intended(&file, usize::MAX, Rigour::BreaksAside))
        {
            patcher.chosen[0].1.truncate(own);
        }
    }
}
