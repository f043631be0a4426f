//! Turns each block's prose into sentences.

use std::ops::Range;
use std::sync::OnceLock;

use super::prose::Prose;
use super::stops;
use crate::model::composed;
use crate::text::tree::nodes::{BlockKind, TreeBuilder};
use crate::text::tree::parents;
use crate::text::tree::record::{
    Checkpoint, CodeBreak, Container, DocumentData, Mark, MarkKind, Medium, Record, Role,
    Unrendered, narrow, widen,
};

/// Rough averages, used only to reserve memory.
const BYTES_PER_SENTENCE: usize = 32;
const BYTES_PER_CHECKPOINT: usize = 64;

/// Collects the blocks and sentences of one file while it is parsed.
pub struct Builder {
    pub prose: Prose,
    pub tree: TreeBuilder,
    pub records: Vec<Record>,
    pub checkpoints: Vec<Checkpoint>,
    pub fields: Vec<[Checkpoint; 2]>,
    /// A buffer for the possible sentence ends of one block. Like `sentences`, it is reused to avoid allocating.
    ends: Vec<usize>,
    sentences: Vec<Range<usize>>,
}

impl Builder {
    pub fn new(source_length: usize) -> Self {
        Self {
            prose: Prose::with_capacity(source_length),
            tree: TreeBuilder::new(source_length),
            records: Vec::with_capacity(source_length / BYTES_PER_SENTENCE),
            checkpoints: Vec::with_capacity(source_length / BYTES_PER_CHECKPOINT),
            fields: Vec::new(),
            ends: Vec::new(),
            sentences: Vec::new(),
        }
    }

    pub fn finish(mut self, source: String) -> DocumentData {
        let nodes = self.tree.finish(self.records.iter().map(|record| record.block));
        parents::assign(&nodes, &mut self.records, &self.prose.text);
        DocumentData {
            source,
            text: self.prose.text,
            records: self.records,
            marks: self.prose.marks,
            nodes,
            checkpoints: self.checkpoints,
            fields: self.fields,
            newlines: OnceLock::new(),
        }
    }

    /// Returns a checkpoint for byte `source` of the file. It holds the current lengths of the builder's arrays.
    pub fn checkpoint(&self, source: usize) -> Checkpoint {
        Checkpoint {
            source,
            text: self.prose.text.len(),
            record: self.records.len(),
            mark: self.prose.marks.len(),
            node: self.tree.nodes.len(),
        }
    }

    pub fn add_checkpoint(&mut self, source: usize) {
        self.checkpoints.push(self.checkpoint(source));
    }

    /// Copies the blocks and sentences between two checkpoints of another file (`similar`). In this file,
    /// the same text starts at byte `source`.
    pub fn copy(&mut self, similar: &DocumentData, [from, to]: [Checkpoint; 2], source: usize) {
        let first = self.tree.nodes.len() as u32;
        let shift = |offset: u32| offset - from.source as u32 + source as u32;
        self.tree.copy(&similar.nodes, from.node..to.node, shift);
        self.copy_sentences(similar, [from, to], source, |block| block - from.node as u32 + first);
    }

    /// Copies the sentences between two checkpoints of another file (`similar`), without their blocks. In
    /// this file, the same text starts at byte `source`. The `block` callback converts the other file's
    /// block indices to this file's.
    pub fn copy_sentences(
        &mut self,
        similar: &DocumentData,
        [from, to]: [Checkpoint; 2],
        source: usize,
        block: impl Fn(u32) -> u32,
    ) {
        let shift = |range: &Range<u32>, from: usize, to: usize| {
            range.start - from as u32 + to as u32..range.end - from as u32 + to as u32
        };
        let text = self.prose.text.len();
        let mark = self.prose.marks.len();
        self.prose.text.push_str(&similar.text[from.text..to.text]);
        let marks = similar.marks[from.mark..to.mark].iter();
        self.prose
            .marks
            .extend(marks.map(|it| Mark { kind: it.kind, text: shift(&it.text, from.text, text) }));
        self.records.extend(similar.records[from.record..to.record].iter().map(|it| Record {
            text: shift(&it.text, from.text, text),
            span: shift(&it.span, from.source, source),
            marks: shift(&it.marks, from.mark, mark),
            block: block(it.block),
            ..*it
        }));
        self.prose.next_block();
    }

    /// An HTML block does not render Markdown such as a link, a list, a heading or the backticks of `` `<br>` ``. Flags
    /// the sentences that use such Markdown. `first` is the index of the HTML block's first sentence.
    pub fn flag_unrendered_in_html(&mut self, first: usize) {
        let depth = |block: u32| self.tree.nodes[block as usize].depth;
        let outside = self.records[first..].iter().map(|it| depth(it.block)).min();
        for Record { container, marks, block, .. } in &mut self.records[first..] {
            let needs_markdown =
                self.prose.marks[widen(marks)].iter().any(|mark| match mark.kind {
                    MarkKind::Code => self.prose.text[widen(&mark.text)].contains('<'),
                    kind => kind == MarkKind::Target,
                });
            let is_listed = Some(depth(*block)) > outside;
            if needs_markdown
                || is_listed
                || container.role != Role::Body
                || container.medium == Medium::Code
            {
                container.unrendered = Some(Unrendered::InHtml);
            }
        }
    }

    /// Whether the last sentence follows a paragraph that is inside more quotes or lists than the sentence itself. An
    /// example is a `:::` line below `> Stir.`
    pub fn last_follows_deeper_paragraph(&self) -> bool {
        let [.., above, last] = &self.records[..] else { return false };
        let [above, last] = [above, last].map(|it| &self.tree.nodes[it.block as usize]);
        // A top-level list item does not count as deeper than text outside the list, since its bullet is only
        // formatting. A nested item does.
        above.kind == BlockKind::Paragraph
            && (above.quotes > last.quotes || above.depth > last.depth.max(1))
    }

    pub fn set_last_unrendered(&mut self, unrendered: Unrendered) {
        if let Some(last) = self.records.last_mut() {
            last.container.unrendered = Some(unrendered);
        }
    }

    /// Moves the sentences of footnotes to the end, sorted by label. `first` is the index of the first
    /// sentence after the front matter.
    pub fn gather_footnotes(&mut self, first: usize) {
        let nodes = &self.tree.nodes;
        let is_unordered = |record: &mut Record| nodes[record.block as usize].is_unordered;
        let mut notes = Vec::from_iter(self.records.extract_if(first.., is_unordered));
        let footnote = |record: &Record| {
            let mut block = record.block as usize;
            while nodes[block].kind != BlockKind::Footnote {
                block = nodes[block].parent as usize;
            }
            block
        };
        notes.sort_by_key(footnote);
        let mut notes = Vec::from_iter(notes.chunk_by(|a, b| footnote(a) == footnote(b)));
        notes.sort_by_key(|note| self.prose.text[widen(&note[0].text)].split(']').next());
        self.records.extend(notes.into_iter().flatten().cloned());
    }

    /// Whether the block that was added last, such as a heading, has no text yet. Comments do not count.
    pub fn leaf_is_empty(&self) -> bool {
        let last = self.tree.nodes.len() as u32 - 1;
        let mut own = self.records.iter().rev().take_while(|record| record.block == last);
        self.prose.is_empty() && own.all(|record| record.container.medium == Medium::Comment)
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
            self.end_as_one_sentence(medium, role);
        }
    }

    /// Adds the text collected for the current block as one sentence, without looking for sentence ends in it.
    pub fn end_as_one_sentence(&mut self, medium: Medium, role: Role) {
        if !self.prose.is_empty() {
            self.add(std::iter::once(self.prose.block_start..self.prose.text.len()), medium, role);
        }
        self.prose.next_block();
    }

    /// Adds each non-blank line of a code block as one sentence. `has_label` says whether the block's
    /// opening fence, with its language, has just been added as a sentence.
    pub fn code<'a>(
        &mut self,
        lines: impl Iterator<Item = (&'a str, Range<usize>)>,
        has_label: bool,
    ) {
        let mut before = CodeBreak { is_new_block: !has_label, ..CodeBreak::default() };
        let mut last_blank = 0..0;
        for (line, span) in lines {
            let text = line.trim_end_matches([' ', '\t']);
            if text.is_empty() {
                before.blank_lines = before.blank_lines.saturating_add(1);
                last_blank = span;
                continue;
            }
            self.code_line(&composed(text), &line[text.len()..], span, std::mem::take(&mut before));
        }
        // Blank lines are normally recorded on the next line of code. At the end of the block there is no
        // next line, so add a `⏎` sentence for them.
        if before.blank_lines > 0 {
            before.blank_lines -= 1;
            self.code_line("⏎", "", last_blank, before);
        }
    }

    fn code_line(&mut self, text: &str, margin: &str, span: Range<usize>, code_break: CodeBreak) {
        let start = self.prose.text.len();
        let first_mark = self.prose.marks.len();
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
        for text in texts {
            let strikes = &self.prose.strikes;
            let marks = &self.prose.marks;
            let strike = strikes.get(strikes.partition_point(|strike| strike.end <= text.start));
            let struck = strike.is_some_and(|strike| strike.start < text.end);
            let first_mark = mark;
            mark +=
                marks[mark..].iter().take_while(|it| (it.text.start as usize) < text.end).count();
            let span = self.prose.span(&text);
            let mut record = self.record(text, span, medium, role);
            record.marks = narrow(first_mark..mark);
            record.container.struck = struck;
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
        let block = self.tree.leaf(span.start);
        Record {
            text: narrow(text),
            span: narrow(span),
            marks: 0..0,
            parent: 0,
            container: Container {
                medium,
                role,
                quotes: self.tree.nodes[block as usize].quotes,
                textless_items: 0,
                unrendered: None,
                struck: false,
            },
            code_break: CodeBreak::default(),
            block,
        }
    }
}
