//! Files each block's sentences under their heading or list item.

use std::ops::Range;
use std::sync::OnceLock;

use super::prose::Prose;
use super::record::{Container, Medium, Record, Role, Sentences, narrow};
use super::stops;
use crate::model::composed;

#[derive(Default)]
pub struct Builder {
    pub prose: Prose,
    pub quotes: u8,
    /// Where the link definitions are, used or not.
    pub definitions: Vec<Range<usize>>,
    records: Vec<Record>,
    /// The open headings: level and first sentence, counted from 1 as in [`Record::parent`].
    sections: Vec<(u8, u32)>,
    /// The first sentence of each open list item, once it has one.
    items: Vec<Option<u32>>,
    scratch: (Vec<usize>, Vec<Range<usize>>),
}

impl Builder {
    pub fn new(source_length: usize) -> Self {
        let mut builder = Self::default();
        builder.prose.text.reserve(source_length);
        builder.records.reserve(source_length / 32);
        builder
    }

    pub fn finish(self, source: String) -> Sentences {
        let (text, marks) = (self.prose.text, self.prose.marks);
        Sentences { source, text, records: self.records, marks, newlines: OnceLock::new() }
    }

    pub fn open_item(&mut self) {
        self.items.push(None);
    }

    pub fn close_item(&mut self) {
        self.items.pop();
    }

    /// Splits the prose gathered so far into sentences.
    pub fn end_block(&mut self, medium: Medium, role: Role) {
        if !self.prose.is_empty() {
            let (mut ends, mut sentences) = std::mem::take(&mut self.scratch);
            stops::split(&self.prose, &mut ends, &mut sentences);
            self.add(sentences.drain(..), medium, role);
            self.scratch = (ends, sentences);
        }
        self.prose.next_block();
    }

    /// Takes the prose gathered so far as one sentence.
    pub fn end_whole(&mut self, medium: Medium, role: Role) {
        if !self.prose.is_empty() {
            self.add(std::iter::once(self.prose.block_start..self.prose.text.len()), medium, role);
        }
        self.prose.next_block();
    }

    /// Takes the prose gathered so far as one sentence, which no open list item holds.
    pub fn end_outside_items(&mut self) {
        let items = std::mem::take(&mut self.items);
        self.end_whole(Medium::Prose, Role::Body);
        self.items = items;
    }

    /// Takes a line of code as one sentence, unless it is blank.
    pub fn code_line(&mut self, line: &str, span: Range<usize>) {
        let trimmed = line.trim_end_matches([' ', '\t']);
        if trimmed.is_empty() {
            return;
        }
        // A space after a backslash is the one trailing space that changes what code does.
        let kept = if trimmed.ends_with('\\') { line } else { trimmed };
        self.prose.literal(&composed(kept), span);
        self.end_whole(Medium::Code, Role::Body);
    }

    fn add(&mut self, texts: impl Iterator<Item = Range<usize>>, medium: Medium, role: Role) {
        let first = self.records.len() as u32 + 1;
        let level = match role {
            Role::Heading(level) if self.items.is_empty() => Some(level),
            _ => None,
        };
        if let Some(level) = level {
            self.sections.retain(|&(open, _)| open < level);
        }
        let item = self.items.iter().rev().find_map(|&lead| lead);
        let outer = match role {
            Role::Definition => None,
            _ => item.or(self.sections.last().map(|&(_, lead)| lead)),
        };
        let opens_item = self.items.last() == Some(&None);
        let leads = opens_item || matches!(role, Role::Heading(_) | Role::Field);
        for (nth, text) in texts.enumerate() {
            let strikes = &self.prose.strikes;
            let strike = strikes.get(strikes.partition_point(|strike| strike.end <= text.start));
            let struck = strike.is_some_and(|strike| strike.start < text.end);
            self.records.push(Record {
                span: narrow(self.prose.span(&text)),
                text: narrow(text),
                parent: if leads && nth > 0 { first } else { outer.unwrap_or(0) },
                container: Container { medium, quotes: self.quotes, struck },
                role,
                depth: self.items.len() as u8,
                leads: leads && nth == 0,
                starts_block: nth == 0,
            });
        }
        if let Some(item) = self.items.last_mut() {
            item.get_or_insert(first);
        }
        self.sections.extend(level.map(|level| (level, first)));
    }
}
