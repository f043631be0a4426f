//! The shape of a line: whether it is a heading, code, a table row and so on, and how it is nested.

use foldhash::HashMap;

use crate::text::{Block, BlockKind, Document, Medium, Role, Sentence};

/// Describes each line of a document for the HTML page: whether it is a heading, code, a table row and so on, and how
/// it is nested.
pub struct Shapes<'a> {
    document: &'a Document,
    /// The number that a renderer shows for each item of a numbered list, by the item's block index.
    numbers: HashMap<usize, u64>,
}

impl<'a> Shapes<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut numbers = HashMap::default();
        let mut last_of_list = HashMap::default();
        for item in document.blocks().filter(|it| it.kind() == BlockKind::Item) {
            let typed = document.source()[item.span()].trim_start();
            let digits = typed.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
            // Markdown counts up from a list's first number, and ignores the numbers typed after it.
            if let Ok(first) = digits.parse::<u64>() {
                let list = last_of_list.entry(item.parent().map(Block::index));
                numbers.insert(item.index(), *list.and_modify(|last| *last += 1).or_insert(first));
            }
        }
        Self { document, numbers }
    }

    /// Encodes what kind of line the sentence at `index` starts, such as a heading or a list item. Returns an empty
    /// string if the sentence continues a line.
    ///
    /// The format, which `script/shapes.js` parses, is `form|depth|quotes|markers|detail` with zeros left out.
    /// `markers` are list bullets or numbers. `detail` is a heading's level, or the number of blank lines before a line
    /// of code. For example, the third item of a numbered list is `text|1||3.`.
    pub fn of(&self, index: usize) -> String {
        let sentence = self.document.sentence(index);
        let container = sentence.container();
        if container.medium != Medium::Code && !sentence.starts_block() {
            return String::new();
        }
        let is_first = sentence.block().sentences().start == index;
        let blank_lines = sentence.code_break().blank_lines;
        let (form, detail) = match (sentence.role(), container.medium) {
            (Role::Label, _) => ("label", 0),
            (_, Medium::Code) if is_first => ("opening-code", 0),
            (_, Medium::Code) => ("code", blank_lines),
            (Role::Heading, _) => ("heading", sentence.level().into()),
            (Role::Header, _) => ("header", 0),
            (Role::Row, _) => ("row", 0),
            (Role::Field(_), _) => ("field", 0),
            (_, Medium::Comment) => ("comment", 0),
            (Role::Title | Role::Directive | Role::Definition, _) => ("directive", 0),
            _ => ("text", 0),
        };
        let depth = match (sentence.is_unordered(), container.quotes) {
            (true, _) => 0,
            (false, 0) => sentence.depth(),
            // Inside a block quote, only list items count towards the indent. `sentence.depth()` also counts a GitHub
            // alert such as `> [!NOTE]`. An alert is already indented as a quote, so it would be indented twice.
            _ => sentence.block().outward().filter(|it| it.kind() == BlockKind::Item).count() as u8,
        };
        let [depth, quotes, detail] = [depth.into(), container.quotes.into(), detail]
            .map(|it: u16| if it == 0 { String::new() } else { it.to_string() });
        let shape = [form, &depth, &quotes, &self.markers(sentence), &detail].join("|");
        shape.trim_end_matches('|').to_owned()
    }

    /// Returns the bullets and numbers of the list items that start with `sentence`, outermost first.
    fn markers(&self, sentence: Sentence<'_>) -> String {
        let starting = sentence.block().outward();
        let starting = starting.take_while(|it| it.sentences().start == sentence.index());
        let marker = |item: Block<'_>| {
            self.numbers.get(&item.index()).map_or("•".to_owned(), |number| format!("{number}."))
        };
        let mut markers =
            Vec::from_iter(starting.filter(|it| it.kind() == BlockKind::Item).map(marker));
        markers.reverse();
        markers.join(" ")
    }

    /// Whether the sentence at `index` is in the same paragraph, code block or table as its predecessor.
    pub fn continues_block(&self, index: usize) -> bool {
        let block_or_table = |index: usize| {
            let block = self.document.sentence(index).block();
            let is_row = matches!(block.kind(), BlockKind::Header | BlockKind::Row);
            block.parent().filter(|_| is_row).unwrap_or(block).index()
        };
        (1..self.document.len()).contains(&index)
            && block_or_table(index - 1) == block_or_table(index)
    }
}
