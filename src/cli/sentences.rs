//! `sentences`.

use pstack_parity::Result;
use pstack_parity::report::json;
use pstack_parity::report::terminal::{FAINT, painted};
use pstack_parity::text::visible::show;
use pstack_parity::workspace::read_markdown;

use super::{Console, Outcome};

/// Show how a file is split into sentences
#[derive(clap::Args)]
pub struct Sentences {
    /// A Markdown file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    /// How to print them
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    line: usize,
    text: &'a str,
}

impl Sentences {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let document = read_markdown(&self.file)?;
        let mut sentences: Vec<_> = document.sentences().collect();
        sentences.sort_by_key(|sentence| sentence.line());
        match self.format {
            Format::Text => {
                let lines = sentences.iter().map(|s| {
                    format!(
                        "{}  {}\n",
                        painted(FAINT, format_args!("{:>4}", s.line())),
                        show(&s.shown())
                    )
                });
                console.print(&lines.collect::<String>())
            }
            Format::Json => {
                let lines: Vec<_> =
                    sentences.iter().map(|s| Line { line: s.line(), text: s.text() }).collect();
                console.emit(&json::to_string(&lines))
            }
        }?;
        Ok(Outcome::Passed)
    }
}
