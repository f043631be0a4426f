//! Types a page, making each choice of formatting at random.

use fastrand::Rng;

use super::page::{Block, Page, Sentence, Shape, Word};

pub fn render(page: &Page, rng: &mut Rng) -> String {
    let mut typist = Typist { rng: rng.fork(), definitions: String::new() };
    let (bom, newline) = (typist.pick(&["", "", "\u{FEFF}"]), typist.pick(&["\n", "\n", "\r\n"]));
    let level = typist.rng.usize(1..4);
    let mut parts = vec![typist.front_matter(&page.fields)];
    for (nth, block) in page.blocks.iter().enumerate() {
        let rule = typist.pick(&["", "", "", "***\n\n", "___\n\n"]);
        parts.extend([rule.repeat(nth.min(1)), typist.block(block, level), "\n\n".to_owned()]);
    }
    format!("{bom}{}{}", parts.concat(), typist.definitions).replace('\n', newline)
}

struct Typist {
    rng: Rng,
    definitions: String,
}

/// Where Markdown is not read: in code, comments and fields.
fn literal(sentence: &Sentence) -> String {
    let words = sentence.words.iter().map(|word| match word {
        Word::Plain(text) => text.clone(),
        Word::Link(text, destination) => format!("[{text}]({destination})"),
    });
    let mark = if sentence.struck { "~~" } else { "" };
    format!("{mark}{}{}{mark}", words.collect::<Vec<_>>().join(" "), sentence.stop)
}

impl Typist {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn front_matter(&mut self, fields: &[Sentence]) -> String {
        let mut field = |(nth, value): (usize, &Sentence)| match (self.rng.u8(..3), literal(value))
        {
            (0, text) => format!("key{nth}: '{}'\n", text.replace('\'', "''")),
            (1, text) => format!("key{nth}: >-\n  {}\n", text.replacen(' ', "\n  ", 1)),
            (_, text) => format!("key{nth}: {text}\n"),
        };
        let mut lines: Vec<_> = fields.iter().enumerate().map(&mut field).collect();
        self.rng.shuffle(&mut lines);
        if lines.is_empty() { String::new() } else { format!("---\n{}---\n", lines.concat()) }
    }

    fn word(&mut self, word: &Word) -> String {
        match (word, self.rng.u8(..14)) {
            (Word::Link(text, destination), 0..7) => format!("[{text}]({destination})"),
            (Word::Link(text, destination), _) => {
                let label = format!("r{}", self.definitions.lines().count());
                self.definitions += &format!("[{label}]: {destination}\n");
                format!("[{text}][{label}]")
            }
            (Word::Plain(text), 0) => format!("`{text}`"),
            (Word::Plain(text), 1) => format!("*{text}*"),
            (Word::Plain(text), 2) => format!("__{text}__"),
            (Word::Plain(text), 3..6) => text.replace('é', "e\u{301}").replace('&', "&amp;"),
            (Word::Plain(text), 6..9) => text.replace('\'', "’").replace('<', "\\<"),
            (Word::Plain(text), _) => text.clone(),
        }
    }

    /// `margin` starts each wrapped line; with none, it stays on one line.
    fn sentence(&mut self, sentence: &Sentence, margin: Option<&str>) -> String {
        let mut text = String::new();
        for word in &sentence.words {
            let space = match (self.rng.u8(..8), margin) {
                _ if text.is_empty() => String::new(),
                (0, Some(margin)) => format!("\n{margin}"),
                (1, _) => "  ".to_owned(),
                _ => " ".to_owned(),
            };
            text.extend([space, self.word(word)]);
        }
        let mark = if sentence.struck { "~~" } else { "" };
        format!("{mark}{text}{}{mark}", sentence.stop)
    }

    fn each(&mut self, block: &Block, line: impl Fn(&mut Self, &Sentence) -> String) -> String {
        let lines: String = block.sentences.iter().map(|sentence| line(self, sentence)).collect();
        lines.trim_end().to_owned()
    }

    fn block(&mut self, block: &Block, level: usize) -> String {
        match block.shape {
            Shape::Heading => match (self.sentence(&block.sentences[0], None), self.rng.bool()) {
                (text, true) if level < 3 => format!("{text}\n{}", ["===", "---"][level - 1]),
                (text, _) => format!("{} {text}", "#".repeat(level)),
            },
            Shape::Paragraph => self.each(block, |me, text| {
                me.sentence(text, Some("")) + me.pick(&[" ", "\n", "\n\n"])
            }),
            Shape::List => {
                let (marker, end) =
                    (self.pick(&["-", "*", "1.", "7)"]), self.pick(&["\n", "\n\n"]));
                self.each(block, |me, text| {
                    format!("{marker} {}{end}", me.sentence(text, Some("   ")))
                })
            }
            Shape::Quote => {
                self.each(block, |me, text| format!("> {}\n", me.sentence(text, Some("> "))))
            }
            Shape::Comment => {
                format!(
                    "<!-- {} -->",
                    self.each(block, |me, text| literal(text) + me.pick(&[" ", "\n"]))
                )
            }
            Shape::Code => {
                let fence = self.pick(&["```", "~~~", "````"]);
                format!("{fence}sh\n{}\n{fence}", self.each(block, |_, text| literal(text) + "\n"))
            }
            Shape::Table => {
                let pad = self.pick(&["", " ", "   "]);
                let rows = self.each(block, |me, text| {
                    format!("|{pad}x{pad}|{pad}{}|\n", me.sentence(text, None))
                });
                format!("|{pad}Key{pad}|Value|\n|{}|\n{rows}", self.pick(&["-|-", ":---|---:"]))
            }
        }
    }
}
