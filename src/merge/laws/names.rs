//! Checks that a merge defines no name twice, and leaves no reference to a name that is gone or has changed meaning.
//! Names are link labels, step numbers, the first cells of table rows, and identifiers in code.
//!
//! A fault that the new upstream or the port already had is allowed. Links to other files are checked later.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::code::CodeNames;
use super::duplicates;
use super::lineage::{Lineage, Side};
use super::violation::{Text, Violation};
use crate::merge::cause::Cause;
use crate::text::lookup::citations::{Steps, cited};
use crate::text::{BlockKind, Document, MarkKind, Medium, Role, Sentence, Step};

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let definitions = [new.document, port.document, result].map(definitions);
    let mut violations = defined_twice(&definitions);
    violations.extend(duplicates::check(lineage));
    violations.extend(labels(lineage, &definitions));
    violations.extend(unused_footnotes(lineage, &definitions));
    violations.extend(steps(lineage));
    violations.extend(code(lineage));
    violations.sort_by_key(|violation| violation.at);
    violations
}

/// A link label, a step number or the first cell of a table row, which may be defined only once within `scope`.
#[derive(PartialEq, Eq, Hash)]
struct Name<'a> {
    kind: NameKind,
    text: Cow<'a, str>,
    /// The text of the heading or table header under which the name must be unique. Empty for the label of a link or
    /// a footnote, which must be unique in the whole file.
    scope: &'a str,
}

#[derive(PartialEq, Eq, Hash)]
enum NameKind {
    /// A step's number in a heading, such as `Step 2`.
    Step,
    /// The first cell of a table row.
    Row,
    /// The label of a link definition or a footnote, such as `docs` in `[docs]: /guide`.
    Label,
}

impl Name<'_> {
    fn label(label: &str) -> Self {
        Self { kind: NameKind::Label, text: label.to_lowercase().into(), scope: "" }
    }
}

/// Where a document defines each link label, step number and table row key, as
/// `(byte offset, text of the definition)`.
type Definitions<'a> = HashMap<Name<'a>, Vec<(usize, &'a str)>>;

fn definitions(document: &Document) -> Definitions<'_> {
    let mut all = Definitions::default();
    for sentence in document.sentences().filter(|it| it.starts_block()) {
        let scope = sentence.parent().map_or("", Sentence::text);
        let cell = sentence.text().split_once(" | ").filter(|_| sentence.role() == Role::Row);
        let row = cell.map(|(key, _)| (NameKind::Row, key));
        if let Some((kind, text)) = sentence.step_label().map(|it| (NameKind::Step, it)).or(row) {
            all.entry(Name { kind, text: text.into(), scope })
                .or_default()
                .push((sentence.span().start, sentence.text()));
        }
    }
    for it in document.link_definitions() {
        all.entry(Name::label(&it.label)).or_default().push((it.at, it.value));
    }
    all
}

fn defined_twice([new, port, result]: &[Definitions<'_>; 3]) -> Vec<Violation> {
    let doubled = result.iter().filter(|(name, made)| {
        made.len()
            > [new, port]
                .map(|side| side.get(name).map_or(1, Vec::len))
                .into_iter()
                .fold(1, usize::max)
    });
    let violation = |(name, made): (&Name<'_>, &Vec<(usize, &str)>)| Violation {
        culprits: made.iter().map(|it| (Text::Result, it.0)).collect(),
        ..Violation::at(Cause::NameTwice, &name.text, made[0].0)
    };
    doubled.map(violation).collect()
}

/// Checks that each link or footnote `[label]` in the merged text keeps its definition. The expected definition is on
/// the side that the sentence came from: the new upstream or the port.
fn labels(
    lineage: &Lineage<'_>,
    [in_new, in_port, in_result]: &[Definitions<'_>; 3],
) -> Vec<Violation> {
    let in_old = LazyCell::new(|| definitions(lineage.old));
    let relabelled = LazyCell::new(|| {
        HashSet::from_iter([in_new, in_port].into_iter().flat_map(|side| relabelled(&in_old, side)))
    });
    let used_upstream = LazyCell::new(|| references(lineage.new.document));
    let mut violations = Vec::new();
    for sentence in lineage.result.sentences().filter(|it| it.role() != Role::Definition) {
        for label in sentence.labels() {
            let users = lineage.origins(sentence).filter(|(_, own)| own.labels().contains(&label));
            let first = |all: &'_ Definitions<'_>| {
                let (at, value) = *all.get(&Name::label(&label))?.first()?;
                Some((at, value.to_owned()))
            };
            let now = first(in_result);
            let meant = users.map(|(side, _)| {
                (side, first(if side.text == Text::New { in_new } else { in_port }))
            });
            let meant = Vec::from_iter(meant);
            let is_right = |(_, then): &(&Side<'_>, Option<(usize, String)>)| match then
                .as_ref()
                .zip(now.as_ref())
            {
                // `then` is the definition in the version that the sentence came from, and `now` is the merged one. If
                // the old upstream had this label, they may differ, since the other version may have edited the URL.
                // They must be equal if either has moved to another label, as when footnotes are renumbered.
                Some((then, now)) => {
                    let is_relabelled = || [then, now].iter().any(|it| relabelled.contains(&*it.1));
                    then.1 == now.1 || in_old.contains_key(&Name::label(&label)) && !is_relabelled()
                }
                None => then.is_none(),
            };
            // A sentence's text includes the URLs of its links. So if the sentence still equals upstream's, the
            // link's URL differs from upstream's at most by a rename.
            let is_renamed = now.is_some()
                && !label.starts_with('^')
                && lineage.new.source_of(sentence).is_some();
            if !is_renamed && !meant.is_empty() && !meant.iter().any(is_right) {
                let mut violation =
                    Violation::at(Cause::NameGone, &format!("[{label}]"), sentence.span().start);
                violation.culprits.extend(
                    meant.iter().filter_map(|(side, then)| Some((side.text, then.as_ref()?.0))),
                );
                violation.culprits.extend(now.map(|it| (Text::Result, it.0)));
                // A definition is not a sentence, and so cannot be a conflict alone. Add a sentence that uses it.
                violation.culprits.extend(used_upstream.get(&label).map(|&at| (Text::New, at)));
                violations.push(violation.blaming(Text::Result, [sentence]));
            }
        }
    }
    violations
}

/// Returns the definitions, such as URLs, that have one label in the `old` upstream and another in `side`.
fn relabelled<'a>(old: &Definitions<'a>, side: &Definitions<'a>) -> Vec<&'a str> {
    let changed = |own: &Definitions<'a>, other: &Definitions<'a>| {
        let labels = own.iter().filter(|(name, _)| name.kind == NameKind::Label);
        let values = labels.map(|(name, own)| (own[0].1, other.get(name).map(|it| it[0].1)));
        HashSet::from_iter(values.filter(|&(own, other)| Some(own) != other).map(|(own, _)| own))
    };
    changed(old, side).intersection(&changed(side, old)).copied().collect()
}

/// Returns the byte offset of a reference to each label of a link or a footnote.
fn references(document: &Document) -> HashMap<String, usize> {
    let in_sentence = |it: Sentence<'_>| {
        let is_definition = it.is_unordered() && it.parent().is_none();
        let labels = it.labels().into_iter().skip(is_definition.into());
        let at = it.span().start;
        labels.map(move |label| (label, at))
    };
    document.sentences().flat_map(in_sentence).collect()
}

/// Checks that the merge leaves no footnote without a reference to it. A renderer leaves such a footnote out.
fn unused_footnotes(
    Lineage { new, port, result, .. }: &Lineage<'_>,
    [in_new, in_port, in_result]: &[Definitions<'_>; 3],
) -> Vec<Violation> {
    let references = LazyCell::new(|| [new.document, port.document, result].map(references));
    let footnotes = in_result
        .iter()
        .filter(|(name, _)| name.kind == NameKind::Label && name.text.starts_with('^'));
    let violations = footnotes.filter_map(|(name, made)| {
        let [by_new, by_port, by_result] =
            references.each_ref().map(|it| it.get(&*name.text).copied());
        let was_unused = in_new.contains_key(name) && by_new.is_none()
            || in_port.contains_key(name) && by_port.is_none();
        let (at, _) = made[0];
        let culprits = [by_port.map(|at| (Text::Port, at)), Some((Text::Result, at))];
        (by_result.is_none() && !was_unused).then(|| Violation {
            culprits: culprits.into_iter().flatten().collect(),
            related: Vec::from_iter(by_new.map(|at| (Text::New, at))),
            ..Violation::at(Cause::NameGone, &format!("[{}]", name.text), at)
        })
    });
    violations.collect()
}

/// Checks that each reference like "step 2" still points to the same step after the merge. The expected step is on the
/// side that the reference came from: the new upstream or the port.
fn steps(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    // Return early if the text mentions no step. Searching for "tep" finds both "Step" and "step".
    if !result.all_text().contains("tep") {
        return Vec::new();
    }
    let [in_new, in_port, in_result] = [new.document, port.document, result].map(Steps::of);
    let first = |document: &'_ Document, step: &Step| {
        step.sentences.clone().next().map(|it| document.sentence(it).span().start)
    };
    let mut violations = Vec::new();
    for (sentence, number) in result.sentences().flat_map(|it| cited(it).map(move |nth| (it, nth)))
    {
        let users = lineage.origins(sentence).filter(|(_, own)| cited(*own).any(|it| it == number));
        let then = Vec::from_iter(users.map(|(side, own)| {
            let steps = if side.text == Text::New { &in_new } else { &in_port };
            // If the reference is ambiguous, check the step that it most likely means.
            (side, steps.meant(own, number).or_else(|| steps.titled(number)))
        }));
        let is_right = |(side, then): &(&Side<'_>, Option<&Step>)| {
            let Some(then) = then else { return true };
            let mut made =
                side.document.run(then.sentences.clone()).filter_map(|it| side.to_result.of(it));
            made.any(|made| {
                in_result
                    .near(made)
                    .any(|now| now.number == number && now.sentences.contains(&made.index()))
            })
        };
        if then.is_empty() || then.iter().any(is_right) {
            continue;
        }
        let mut violation =
            Violation::at(Cause::NameGone, &format!("step {number}"), sentence.span().start);
        if port.source_of(sentence).is_none() {
            violation = violation.blaming(Text::Result, [sentence]);
            violation.related.extend(
                then.iter()
                    .filter_map(|(side, step)| Some((side.text, first(side.document, (*step)?)?))),
            );
        } else if let Some((_, Some(step))) = then.first() {
            // The port wrote this reference. So blame upstream's edits that removed or added this step or an earlier
            // step.
            let is_before =
                |it: &&Step| it.number <= number && it.list.is_some() == step.list.is_some();
            let lead = port.document.sentence(step.sentences.start);
            let gone = in_port.near(lead).filter(is_before).filter(|it| it.list == step.list);
            let gone = gone.filter_map(|it| port.document.run(it.sentences.clone()).next());
            let gone = gone.filter(|it| step.list.is_none() || port.to_result.of(*it).is_none());
            let made = port.to_result.of(lead);
            let near = made.into_iter().flat_map(|made| in_result.near(made));
            let list =
                near.clone().find(|now| made.is_some_and(|it| now.sentences.start == it.index()));
            let come = near.filter(is_before).filter(|it| Some(it.list) == list.map(|it| it.list));
            let come = come.filter_map(|it| result.run(it.sentences.clone()).next());
            violation = violation
                .blaming(Text::Port, gone)
                .blaming(Text::Result, come.filter(|it| port.from_result.of(*it).is_none()));
            violation = violation.relating(Text::Result, [sentence]);
        }
        violations.push(violation);
    }
    violations
}

/// Checks that the merge leaves no identifier declared twice or undefined in code blocks, templates and MDX.
fn code(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
    fn names(document: &Document) -> CodeNames<'_> {
        let code = document
            .sentences()
            .filter(|it| it.container().medium == Medium::Code && it.role() == Role::Body);
        // Two code blocks may each declare their own `main`. So check for repeated declarations only outside code
        // blocks, as in an MDX `import`.
        let code =
            code.map(|it| (it.text(), it.span().start, it.block().kind() == BlockKind::Line));
        let templates = document.marked().filter(|it| it.0 == MarkKind::Template);
        let templates = templates.filter(|it| it.2.container().medium != Medium::Code);
        let mut names =
            CodeNames::of(code.chain(templates.map(|it| (it.1, it.2.span().start, false))));
        for (_, tag, sentence) in document.marked().filter(|it| it.0 == MarkKind::Tag) {
            let name = tag[1..]
                .split([' ', '>', '/', '.'])
                .next()
                .filter(|it| it.starts_with(char::is_uppercase));
            name.into_iter().for_each(|name| names.note_use(name, sentence.span().start));
        }
        names
    }
    names(result).violations(&names(new.document), &names(port.document))
}
