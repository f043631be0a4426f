//! Corrects the parser's reading of table rows. A row that GitHub shows as plain text is treated as plain text. Cells
//! beyond the header's last column, which the parser drops, are kept.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, RefDefs, Tag, TagEnd};

use super::walker::{BLOCK_INDENT, Walker};
use crate::text::split::limits::OverLimit;
use crate::text::tree::record::Role;

impl Walker<'_, '_> {
    /// Decides whether `row` is a table's header, one of its other rows, or plain text. Like GitHub, and
    /// unlike the parser, it reads two cases as plain text: a row that is indented like code, and a header
    /// whose `|---|` row is malformed.
    pub(super) fn row_role(&mut self, is_header: bool, row: &Range<usize>) -> Role {
        let column = self.column(row.end - self.text[row.clone()].trim_start().len());
        if !is_header {
            return if column < self.table_column + BLOCK_INDENT { Role::Row } else { Role::Body };
        }
        self.table_column = column;
        let delimiters =
            self.text[row.end..].trim_start_matches(['\n', ' ', '\t', '>']).lines().next();
        let is_delimiter = |cell: &str| {
            let cell = cell.trim().strip_prefix(':').unwrap_or(cell.trim());
            let hyphens = cell.strip_suffix(':').unwrap_or(cell);
            !hyphens.is_empty() && hyphens.bytes().all(|byte| byte == b'-')
        };
        let cells = delimiters.unwrap_or_default().trim_end();
        let cells = cells.strip_prefix('|').unwrap_or(cells);
        if cells.split_terminator('|').all(is_delimiter) { Role::Header } else { Role::Body }
    }

    /// Ends a table row, adding any cells beyond the header's count. The parser drops those cells, but
    /// an agent that reads the source sees them.
    pub(super) fn end_row(
        &mut self,
        row: &Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        let mut at = self.covered.min(row.end);
        for (nth, cell) in self.text[at..row.end].split('|').enumerate() {
            self.pending_bars += usize::from(nth > 1);
            if !cell.trim().is_empty() {
                self.extra_cell(at..at + cell.len(), references)?;
            }
            at += cell.len() + 1;
        }
        let end = self.text[..row.end].trim_end().len();
        // An empty row shows on the page, so give it a bar as its text.
        if self.role == Role::Row && self.builder.leaf_is_empty() {
            self.builder.prose.literal("|", self.origin.file_range(row.start..end));
        }
        self.builder.prose.close_markup(self.origin.file_range(0..end).end);
        Ok(())
    }

    /// Adds a table cell that lies beyond the header's last column, as raw text. Only its emphasis is
    /// parsed, since formatters rewrite `*a*` as `_a_`.
    fn extra_cell(
        &mut self,
        cell: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        let mut done = cell.start;
        for (event, range) in Parser::new(&self.text[cell.clone()]).into_offset_iter() {
            let range = cell.start + range.start..cell.start + range.end;
            match event {
                Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) => {
                    self.typed_in_row(done..range.start);
                    done = range.start + if tag == Tag::Strong { 2 } else { 1 };
                    self.start(tag, range, references)?;
                }
                Event::End(tag @ (TagEnd::Emphasis | TagEnd::Strong)) => {
                    self.typed_in_row(done..range.end - if tag == TagEnd::Strong { 2 } else { 1 });
                    done = range.end;
                    self.end(tag, range, references)?;
                }
                _ => {}
            }
        }
        self.typed_in_row(done..cell.end);
        Ok(())
    }

    fn typed_in_row(&mut self, range: Range<usize>) {
        self.begin_inline(&range);
        self.builder.prose.words(&self.text[range.clone()], self.origin.file_range(range));
    }
}
