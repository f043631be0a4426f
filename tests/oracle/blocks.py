"""Holds the tree of blocks to cmark-gfm's: blocks.py EXAMPLE CORPUS [FILES [SEED]]

EXAMPLE is the built `examples/blocks.rs`. Real files and their mutants are tried, less those with
raw HTML or a generator's syntax, in which the tree knows more than cmark-gfm does.
"""

import json
import re
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from itertools import zip_longest
from pathlib import Path
from random import Random

import cmarkgfm
from cmarkgfm.cmark import Options
from meaning import FRONT_MATTER
from mutate import mutated

BEYOND_GFM = re.compile(r"(?m)^[ \t>*+\d.-]*(<|\{|:::|///|!!!|\?\?\?|=== |\$\$|\[\^)|\{[{%]|\0")
# The tree keeps an indented row in its table, as a paragraph. cmark-gfm takes it for code.
INDENTED_ROW = re.compile(r"(?m)^\|.*\n(\t| {4})")
KINDS = {"li": "Item", "blockquote": "Quote", "pre": "Code", "table": "Table", "hr": "Rule"}
KINDS |= {"ul": "List", "ol": "List"} | {f"h{level}": "Heading" for level in range(1, 7)}

# A block's kind, with those of the blocks around it, and its first line.
Block = tuple[tuple[str, ...], int]


class Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.all: list[Block] = []
        self.open: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        position = dict(attrs).get("data-sourcepos")
        if tag in KINDS and position:
            self.open.append(KINDS[tag])
            # A table that interrupts a paragraph is given the first line of that.
            line = 0 if tag == "table" else int(position.split(":")[0])
            self.all.append((tuple(self.open), line))

    def handle_endtag(self, tag: str) -> None:
        if self.open and self.open[-1] == KINDS.get(tag):
            self.open.pop()


def of_cmark(source: str) -> list[Block]:
    page = cmarkgfm.markdown_to_html_with_extensions(source, Options.CMARK_OPT_SOURCEPOS, ["table"])
    reader = Blocks()
    reader.feed(page)
    return reader.all


def of_tree(source: str, printed: str) -> list[Block]:
    chains: list[tuple[str, ...]] = []
    blocks = []
    tree = json.loads(printed)
    for block, following in zip_longest(tree, tree[1:]):
        chain = () if block["parent"] is None else chains[block["parent"]]
        # The parser takes a stray sign in a delimiter row. Such a table has no header in the tree.
        is_false_table = block["kind"] == "Table" and following["kind"] != "Header"
        if block["kind"] in KINDS.values() and not is_false_table:
            chain += (block["kind"],)
            line = source.encode()[: block["bytes"][0]].count(b"\n") + 1
            blocks.append((chain, 0 if block["kind"] == "Table" else line))
        chains.append(chain)
    return blocks


def main(example: str, corpus: Path, count: int, seed: int) -> int:
    rng = Random(seed)
    paths = rng.sample(sorted(corpus.rglob("*.md")), count)
    texts = [path.read_text("utf-8-sig") for path in paths]
    texts = [text[front.end() :] if (front := FRONT_MATTER.match(text)) else text for text in texts]
    texts += [mutated(text, rng) for text in texts if text]
    texts = [text for text in texts if not BEYOND_GFM.search(text) and not text.startswith("---")]
    texts = [text for text in texts if not INDENTED_ROW.search(text)]
    with tempfile.TemporaryDirectory() as root:
        for nth, text in enumerate(texts):
            Path(root, str(nth)).write_text(text)
        command = [example, *map(str, range(len(texts)))]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    wrong = 0
    for text, printed in zip(texts, done.stdout.splitlines(), strict=True):
        theirs, ours = of_cmark(text), of_tree(text, printed)
        if theirs != ours:
            wrong += 1
            first = next(pair for pair in zip_longest(theirs, ours) if pair[0] != pair[1])
            line = max(block[1] for block in first if block)
            print(first, text.split("\n")[max(line - 6, 0) : line + 2])
    print(f"{len(texts) - wrong} passed, {wrong} failed")
    return wrong


if __name__ == "__main__":
    numbers = [int(number) for number in sys.argv[3:]] + [3000, 1][len(sys.argv) - 3 :]
    sys.exit(main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]), *numbers) > 0)
