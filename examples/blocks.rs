//! Prints the blocks of each Markdown file as one line of JSON: `cargo run --example blocks FILE...`

#![expect(clippy::print_stdout, reason = "the blocks are the result")]

use pstack_parity::text::{Block, Document};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let document = Document::parse(std::fs::read_to_string(path)?)?;
        let blocks = document.blocks().map(|block| {
            serde_json::json!({
                "kind": format!("{:?}", block.kind()),
                "parent": block.parent().map(Block::index),
                "bytes": [block.span().start, block.span().end],
            })
        });
        println!("{}", serde_json::Value::from_iter(blocks));
    }
    Ok(())
}
