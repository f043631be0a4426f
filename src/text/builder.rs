//! Turns each block's prose into sentences.

use std::ops::Range;
use std::sync::OnceLock;

use super::prose::Prose;
use super::record::{
    CodeBreak, Container, Mark, MarkKind, Medium, Record, Role, Seam, Sentences, narrow, widen,
};
use super::{parents, stops};
use crate::model::composed;

#[derive(Default)]
pub struct Builder {
    pub prose: Prose,
    /// Where the link definitions are, used or not.
    pub definitions: Vec<Range<usize>>,
    pub nest: Nest,
    /// The level of the heading that is being gathered.
    pub level: u8,
    pub records: Vec<Record>,
    pub seams: Vec<Seam>,
    pub fields: Vec<[Seam; 2]>,
    /// The records of each footnote, and what was open around it.
    footnotes: Vec<Range<usize>>,
    around_footnotes: Vec<(Nest, usize)>,
    /// Room for the ends and the sentences of one block, which is used again for the next.
    ends: Vec<usize>,
    sentences: Vec<Range<usize>>,
}

/// What is open around the block that is being gathered.
#[derive(Default, Clone, Copy)]
pub struct Nest {
    pub quotes: u8,
    /// List items, admonitions and footnotes.
    pub depth: u8,
    /// How many of those have no sentence yet.
    empty: u8,
}

impl Nest {
    pub fn open(&mut self) {
        (self.depth, self.empty) = (self.depth + 1, self.empty + 1);
    }

    /// Closes all but the outermost `depth`.
    pub fn close_to(&mut self, depth: u8) {
        self.empty = self.empty.saturating_sub(self.depth.saturating_sub(depth));
        self.depth = self.depth.min(depth);
    }
}

impl Builder {
    pub fn new(source_length: usize) -> Self {
        let mut builder = Self { prose: Prose::with_room(source_length), ..Self::default() };
        builder.records.reserve(source_length / 32);
        builder.seams.reserve(source_length / 64);
        builder
    }

    pub fn finish(mut self, source: String) -> Sentences {
        parents::assign(&mut self.records, &self.prose.text);
        let (text, marks) = (self.prose.text, self.prose.marks);
        Sentences {
            source,
            text,
            records: self.records,
            marks,
            seams: self.seams,
            fields: self.fields,
            newlines: OnceLock::new(),
        }
    }

    /// How far all has come, at this byte of the source.
    pub fn seam(&self, source: usize) -> Seam {
        let Self { prose, records, .. } = self;
        Seam { source, text: prose.text.len(), record: records.len(), mark: prose.marks.len() }
    }

    pub fn note_seam(&mut self, source: usize) {
        self.seams.push(self.seam(source));
    }

    /// Takes over the sentences that `like` has between two seams, for the same bytes at `source`.
    pub fn copy(&mut self, like: &Sentences, [from, to]: [Seam; 2], source: usize) {
        let shift = |range: &Range<u32>, from: usize, to: usize| {
            range.start - from as u32 + to as u32..range.end - from as u32 + to as u32
        };
        let (text, mark) = (self.prose.text.len(), self.prose.marks.len());
        self.prose.text.push_str(&like.text[from.text..to.text]);
        let marks = like.marks[from.mark..to.mark].iter();
        self.prose
            .marks
            .extend(marks.map(|it| Mark { kind: it.kind, text: shift(&it.text, from.text, text) }));
        self.records.extend(like.records[from.record..to.record].iter().map(|it| Record {
            text: shift(&it.text, from.text, text),
            span: shift(&it.span, from.source, source),
            marks: shift(&it.marks, from.mark, mark),
            ..*it
        }));
        self.prose.next_block();
    }

    /// Notes that the sentences from `first` on are from an HTML block.
    pub fn unrendered(&mut self, first: usize) {
        for Record { container, marks, .. } in &mut self.records[first..] {
            let has_link =
                self.prose.marks[widen(marks)].iter().any(|mark| mark.kind == MarkKind::Target);
            container.is_unrendered =
                has_link || container.role != Role::Body || container.medium == Medium::Code;
        }
    }

    /// Where a footnote is defined says nothing, so nothing that is open there holds it.
    pub fn open_footnote(&mut self) {
        self.around_footnotes.push((std::mem::take(&mut self.nest), self.records.len()));
        self.nest.open();
    }

    pub fn close_footnote(&mut self) {
        let Some((nest, first)) = self.around_footnotes.pop() else { return };
        self.nest = nest;
        if self.around_footnotes.is_empty() && first < self.records.len() {
            self.footnotes.push(first..self.records.len());
        }
    }

    /// Moves the footnotes after the body, sorted by label.
    pub fn gather_footnotes(&mut self) {
        let text = |note: &Range<usize>| &self.prose.text[widen(&self.records[note.start].text)];
        self.footnotes.sort_by_key(|note| text(note).split(']').next());
        let Some(first) = self.footnotes.iter().map(|note| note.start).min() else { return };
        let notes: Vec<_> =
            self.footnotes.drain(..).flat_map(|note| self.records[note].to_vec()).collect();
        self.records.extract_if(first.., |record| record.floats).for_each(drop);
        self.records.extend(notes);
    }

    /// Splits the prose gathered so far into sentences.
    #[inline]
    pub fn end_block(&mut self, medium: Medium, role: Role) {
        if self.prose.is_empty() {
            self.prose.next_block();
        } else {
            self.split_block(medium, role);
        }
    }

    #[inline(never)]
    fn split_block(&mut self, medium: Medium, role: Role) {
        if medium == Medium::Prose {
            self.prose.mark_imports();
        }
        if stops::may_split(&self.prose, &mut self.ends) {
            let mut sentences = std::mem::take(&mut self.sentences);
            stops::split(&self.prose, &self.ends, &mut sentences);
            self.add(sentences.drain(..), medium, role);
            self.sentences = sentences;
            self.prose.next_block();
        } else {
            self.end_whole(medium, role);
        }
    }

    /// Takes the prose gathered so far as one sentence.
    pub fn end_whole(&mut self, medium: Medium, role: Role) {
        if !self.prose.is_empty() {
            self.add(std::iter::once(self.prose.block_start..self.prose.text.len()), medium, role);
        }
        self.prose.next_block();
    }

    /// Takes each line of a code block that is not blank as one sentence. `has_label` says that
    /// the last sentence is the label of this block.
    pub fn code<'a>(
        &mut self,
        lines: impl Iterator<Item = (&'a str, Range<usize>)>,
        has_label: bool,
    ) {
        let mut before = CodeBreak { blank_lines: 0, is_new_block: !has_label };
        let mut last_blank = 0..0;
        for (line, span) in lines {
            let text = line.trim_end_matches([' ', '\t']);
            if text.is_empty() {
                (before.blank_lines, last_blank) = (before.blank_lines.saturating_add(1), span);
                continue;
            }
            self.code_line(&composed(text), &line[text.len()..], span, std::mem::take(&mut before));
        }
        // Blank lines at the end have no line after them to stand before, so they are a sentence.
        if before.blank_lines > 0 {
            before.blank_lines -= 1;
            self.code_line("⏎", "", last_blank, before);
        }
    }

    fn code_line(&mut self, text: &str, margin: &str, span: Range<usize>, code_break: CodeBreak) {
        let (start, first_mark) = (self.prose.text.len(), self.prose.marks.len());
        self.prose.text.push_str(text);
        let end = self.prose.text.len();
        if !margin.is_empty() {
            self.prose.text.push_str(margin);
            self.prose.mark(MarkKind::Margin, end);
        }
        let marks = narrow(first_mark..self.prose.marks.len());
        let record = self.record(start..end, span, Medium::Code, Role::Body);
        self.records.push(Record { marks, code_break, ..record });
        self.prose.next_block();
    }

    fn add(&mut self, texts: impl Iterator<Item = Range<usize>>, medium: Medium, role: Role) {
        let mut mark = self.prose.first_mark;
        for (nth, text) in texts.enumerate() {
            let (strikes, marks) = (&self.prose.strikes, &self.prose.marks);
            let strike = strikes.get(strikes.partition_point(|strike| strike.end <= text.start));
            let struck = strike.is_some_and(|strike| strike.start < text.end);
            let first_mark = mark;
            mark +=
                marks[mark..].iter().take_while(|it| (it.text.start as usize) < text.end).count();
            let span = self.prose.span(&text);
            let mut record = self.record(text, span, medium, role);
            (record.marks, record.container.struck) = (narrow(first_mark..mark), struck);
            record.starts_block = nth == 0;
            self.records.push(record);
        }
    }

    fn record(
        &mut self,
        text: Range<usize>,
        span: Range<usize>,
        medium: Medium,
        role: Role,
    ) -> Record {
        Record {
            text: narrow(text),
            span: narrow(span),
            marks: 0..0,
            parent: 0,
            container: Container {
                medium,
                role,
                quotes: self.nest.quotes,
                hollow_items: 0,
                is_unrendered: false,
                struck: false,
            },
            code_break: CodeBreak::default(),
            level: if role == Role::Heading { self.level } else { 0 },
            depth: self.nest.depth,
            opens: std::mem::take(&mut self.nest.empty),
            starts_block: true,
            floats: matches!(role, Role::Field(_) | Role::Definition)
                || !self.around_footnotes.is_empty(),
        }
    }
}
