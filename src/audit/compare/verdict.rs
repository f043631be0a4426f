//! Decides whether an upstream sentence and its port are verbatim, renamed, reworded or altered.

use std::borrow::Cow;
use std::ops::Range;

use crate::align::{Pair, Renames, Run, Similarity};
use crate::formats::config::Rename;
use crate::model::{Flag, Verdict};
use crate::text::flow::same_text;
use crate::text::operative::Operative;
use crate::text::{Container, Document, MarkKind, Medium, Sentence, words};

/// The upstream half or the port half of a pair of sentences. It may be several consecutive sentences, whose joined
/// text is `text`.
struct PairSide<'a> {
    document: &'a Document,
    run: Range<usize>,
    text: Cow<'a, str>,
    container: Container,
}

pub struct Judgement {
    pub verdict: Verdict,
    pub flags: Vec<Flag>,
    /// The indices of the `[[rename]]` rules that explain the difference, if the verdict is `renamed`.
    pub rules: Vec<usize>,
    /// Whether the two texts are equal after renames. Any difference is then in the markup or in the kind of block, and
    /// showing the texts would not reveal it.
    pub is_same_text: bool,
}

impl<'a> PairSide<'a> {
    fn new(document: &'a Document, run: Run) -> Self {
        let container = document.sentence(run.start()).container();
        Self { document, run: run.range(), text: document.joined(run.range()), container }
    }

    fn marked(&self, wanted: MarkKind) -> impl Iterator<Item = &'a str> {
        self.document.run(self.run.clone()).flat_map(move |sentence| {
            let marks = sentence.marks().filter(move |(kind, _)| *kind == wanted);
            marks.map(move |(_, range)| &sentence.text()[range])
        })
    }

    /// Finds the sentence where a byte range of `self.text` starts. Returns that sentence, and the same range counted
    /// from the start of the sentence.
    fn locate(&self, range: &Range<usize>) -> Option<(Sentence<'a>, Range<usize>)> {
        let mut start = 0;
        self.document.run(self.run.clone()).find_map(|sentence| {
            let own = start + self.text[start..].find(sentence.text())?;
            start = own + sentence.text().len();
            let inside = range.start.saturating_sub(own)..range.end.clamp(own, start) - own;
            (range.start < start).then_some((sentence, inside))
        })
    }

    /// Returns the kind of each link, tag or other live markup in these sentences. The markup's text is left out, since
    /// a rename may change it.
    fn live(&self) -> impl Iterator<Item = MarkKind> {
        self.document.run(self.run.clone()).flat_map(Sentence::live).map(|(kind, _)| kind)
    }

    /// Returns the text with only its prose left: link targets and tags become a space, and other markup such as code
    /// spans becomes `_`. Formulas are kept.
    fn prose(&self) -> String {
        let mut prose = String::with_capacity(self.text.len() + 1);
        for sentence in self.document.run(self.run.clone()) {
            let mut done = 0;
            for (kind, range) in sentence.marks().filter(|(kind, _)| *kind != MarkKind::Math) {
                prose.extend([
                    &sentence.text()[done..range.start],
                    if matches!(kind, MarkKind::Target | MarkKind::Tag) { " " } else { "_" },
                ]);
                done = range.end;
            }
            prose.extend([&sentence.text()[done..], " "]);
        }
        prose
    }

    fn destinations(&self) -> Vec<&str> {
        /// The most URLs to take from plain text. Each is scanned to its end, so with no limit this could take
        /// quadratic time.
        const MOST_BARE_URLS: usize = 64;
        let in_tags = self.marked(MarkKind::Tag).flat_map(|tag| tag.split(' '));
        let in_tags = in_tags.filter(|part| part.starts_with("href=") || part.starts_with("src="));
        let bare = self
            .text
            .match_indices("://")
            .filter_map(|(at, _)| self.text[at..].split([' ', ')']).next());
        let bare = bare.take(MOST_BARE_URLS).map(|url| url.trim_end_matches(['.', ',', ';', ':']));
        self.marked(MarkKind::Target).chain(in_tags).chain(bare).collect()
    }

    fn is_struck_by_tag(&self) -> bool {
        let strikes =
            |tag: &str| ["<del>", "<s>", "<strike>"].iter().any(|t| t.eq_ignore_ascii_case(tag));
        self.marked(MarkKind::Tag).any(strikes)
    }
}

/// Returns the verdict for a `pair` that is not verbatim, with flags for what changed, such as a number.
///
/// Set `code_break_differs` if the blank lines or the code block boundary above the pair differ. A rename cannot
/// explain that.
pub fn judge(
    pair: &Pair,
    (upstream, port): (&Document, &Document),
    renames: &Renames<'_>,
    code_break_differs: bool,
) -> Judgement {
    let upstream = &PairSide::new(upstream, pair.upstream);
    let port = &PairSide::new(port, pair.port);
    let rules = renames_between(upstream, port, renames);
    let is_same_text = upstream.text == port.text || rules.is_some();
    if let Some(rules) = rules
        && !code_break_differs
    {
        return Judgement { verdict: Verdict::Renamed, flags: Vec::new(), rules, is_same_text };
    }
    let mut flags = operative_flags(upstream, port, renames);
    let is_alike = pair.similarity.is_none_or(|similarity| similarity >= Similarity::CARRIED);
    let carried = has_same_voice(upstream, port) && flags.is_empty() && is_alike;
    // If the two texts use different writing systems, only their numbers can be compared: a negation may be a word in
    // one language, and a suffix in the other.
    if !flags.is_empty() && words::differ_in_script(&upstream.text, &port.text) {
        flags.retain(|flag| *flag == Flag::Number);
    }
    let in_code = |side: &PairSide<'_>| side.container.medium == Medium::Code;
    if in_code(upstream)
        || in_code(port)
        || has_own_code(upstream, port)
        || has_own_code(port, upstream)
    {
        flags.push(Flag::Code);
    }
    if upstream.destinations() != port.destinations() {
        flags.push(Flag::Link);
    }
    Judgement {
        verdict: if carried { Verdict::Reworded } else { Verdict::Altered },
        flags,
        rules: Vec::new(),
        is_same_text,
    }
}

/// Whether the upstream and port sentences of `pair` differ in nothing but formatting.
pub fn is_verbatim(pair: &Pair, (upstream, port): (&Document, &Document)) -> bool {
    let from = pair.upstream.range();
    let to = pair.port.range();
    if pair.similarity.is_none() && (from.len(), to.len()) == (1, 1) {
        return upstream.sentence(from.start).has_markup_of(port.sentence(to.start));
    }
    (pair.similarity.is_none() || same_text((upstream, from.clone()), (port, to.clone())))
        && upstream.run(from).flat_map(Sentence::live).eq(port.run(to).flat_map(Sentence::live))
}

/// Whether a pair is verbatim or renamed, and so needs no reason.
pub fn is_plain(
    pair: &Pair,
    (upstream, port): (&Document, &Document),
    renames: &Renames<'_>,
) -> bool {
    if is_verbatim(pair, (upstream, port)) {
        return true;
    }
    let upstream = PairSide::new(upstream, pair.upstream);
    let port = PairSide::new(port, pair.port);
    renames_between(&upstream, &port, renames).is_some()
}

/// Returns the indices of the rename rules that turn `upstream` into `port`. `None` if the texts are equal, or if
/// anything else differs, such as the kind of block.
fn renames_between(
    upstream: &PairSide<'_>,
    port: &PairSide<'_>,
    renames: &Renames<'_>,
) -> Option<Vec<usize>> {
    let allows = |rule: Option<&Rename>, range: &Range<usize>| {
        rule.is_some_and(|it| it.sites.is_empty())
            || upstream.locate(range).is_some_and(|(it, at)| Renames::reaches(rule, it, &at))
    };
    let rules = renames.explain(&upstream.text, &port.text, allows)?;
    let is_set_alike = upstream.container == port.container && upstream.live().eq(port.live());
    (upstream.text != port.text && is_set_alike && has_same_voice(upstream, port)).then_some(rules)
}

/// Whether both sides present their text in the same way. False if only one side is struck out, in a block quote, in a
/// comment or in code.
fn has_same_voice(upstream: &PairSide<'_>, port: &PairSide<'_>) -> bool {
    let voice = |Container { medium, quotes, struck, .. }| (medium, quotes, struck);
    voice(upstream.container) == voice(port.container)
        && upstream.is_struck_by_tag() == port.is_struck_by_tag()
}

/// Whether `side` has a code span whose text is nowhere in `other`. Merely adding backticks is formatting.
fn has_own_code(side: &PairSide<'_>, other: &PairSide<'_>) -> bool {
    /// Each span is searched for in the other text, so with no limit this would take quadratic time.
    const MOST_SPANS: usize = 64;
    side.marked(MarkKind::Code).take(MOST_SPANS).any(|code| !other.text.contains(code))
}

/// Returns a flag for each of these that differs between `upstream` and `port`: negations such as "not", obligations
/// such as "must", and numbers. A change that comes only from a rename, or from adding or removing backticks, gets no
/// flag.
fn operative_flags(
    upstream: &PairSide<'_>,
    port: &PairSide<'_>,
    renames: &Renames<'_>,
) -> Vec<Flag> {
    if upstream.container.medium == Medium::Code && port.container.medium == Medium::Code {
        return Vec::new();
    }
    let changed = |before: &str, after: &str| {
        let before = Operative::of(before);
        let after = Operative::of(after);
        [
            before.negations != after.negations,
            before.obligations != after.obligations,
            !before.has_same_numbers(&after),
        ]
    };
    let before = upstream.prose();
    let after = port.prose();
    if !Operative::may_differ(&before, &after) {
        return Vec::new();
    }
    let in_prose = changed(&before, &after);
    if !in_prose.contains(&true) {
        return Vec::new();
    }
    let renamed = changed(&renames.apply(&before), &after);
    let with_code = changed(&upstream.text, &port.text);
    let flags = [Flag::Negation, Flag::Obligation, Flag::Number].into_iter().enumerate();
    flags
        .filter(|&(nth, _)| in_prose[nth] && renamed[nth] && with_code[nth])
        .map(|(_, flag)| flag)
        .collect()
}
