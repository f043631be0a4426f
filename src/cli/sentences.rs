//! The `sentences` command, which shows how one file is split.

use super::console::{Console, ListFormat, Outcome};
use crate::model::Result;
use crate::model::visible::show;
use crate::report::display::terminal::{FAINT, painted};
use crate::report::json;
use crate::store::read_markdown;

/// Show how a file is split into sentences
#[derive(clap::Args)]
pub struct SentencesFlags {
    /// A Markdown file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    /// How to print them
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

#[derive(serde::Serialize)]
struct SentenceJson<'a> {
    line: usize,
    text: &'a str,
}

impl SentencesFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let document = read_markdown(&self.file)?;
        let mut sentences: Vec<_> = document.sentences().collect();
        sentences.sort_by_key(|sentence| sentence.line());
        match self.format {
            ListFormat::Text => {
                let lines = sentences.iter().map(|s| {
                    format!(
                        "{}  {}\n",
                        painted(FAINT, format_args!("{:>4}", s.line())),
                        show(&s.shown())
                    )
                });
                console.print(&lines.collect::<String>())
            }
            ListFormat::Json => {
                let lines: Vec<_> = sentences
                    .iter()
                    .map(|s| SentenceJson { line: s.line(), text: s.text() })
                    .collect();
                console.emit(json::to_string(&lines))
            }
        }?;
        Ok(Outcome::Passed)
    }
}
