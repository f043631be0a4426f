//! What kind of line a sentence starts on its own side, read from the tree.

use foldhash::HashMap;

use crate::text::{Block, BlockKind, Document, Medium, Role, Sentence};

/// The shapes of one document.
pub struct Shapes<'a> {
    document: &'a Document,
    /// The number that a renderer gives each item of a numbered list, by its block.
    numbers: HashMap<usize, u64>,
}

impl<'a> Shapes<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut numbers = HashMap::default();
        let mut last_of_list = HashMap::default();
        for item in document.blocks().filter(|it| it.kind() == BlockKind::Item) {
            let typed = document.source()[item.span()].trim_start();
            let digits = typed.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
            // Only the first number of a list counts.
            if let Ok(first) = digits.parse::<u64>() {
                let list = last_of_list.entry(item.parent().map(Block::index));
                numbers.insert(item.index(), *list.and_modify(|last| *last += 1).or_insert(first));
            }
        }
        Self { document, numbers }
    }

    /// The shape of the line that the sentence at `index` starts, as `script/shapes.js` reads it:
    /// `form|depth|quotes|markers|detail`. Empty if it goes on with a line.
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
            // An alert such as `> [!NOTE]` has a depth, but its quote sets it off already.
            _ => sentence.block().outward().filter(|it| it.kind() == BlockKind::Item).count() as u8,
        };
        let [depth, quotes, detail] = [depth.into(), container.quotes.into(), detail]
            .map(|it: u16| if it == 0 { String::new() } else { it.to_string() });
        let shape = [form, &depth, &quotes, &self.markers(sentence), &detail].join("|");
        shape.trim_end_matches('|').to_owned()
    }

    /// The bullets and numbers of the items that start with `sentence`, from the outside in.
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

    /// Whether the sentence at `index` is in the paragraph, the code or the table of the one before.
    pub fn goes_on(&self, index: usize) -> bool {
        let whole = |index: usize| {
            let block = self.document.sentence(index).block();
            let is_row = matches!(block.kind(), BlockKind::Header | BlockKind::Row);
            block.parent().filter(|_| is_row).unwrap_or(block).index()
        };
        (1..self.document.len()).contains(&index) && whole(index - 1) == whole(index)
    }
}
