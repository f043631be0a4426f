"""Prints cmark-gfm's HTML for each Markdown file named on standard input, as a JSON list."""

import json
import re
import sys
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options

FRONT_MATTER = re.compile(r"\A---[ \t]*\n.*?^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


def html(path: str) -> str:
    source = FRONT_MATTER.sub("", Path(path).read_text(encoding="utf-8-sig"), count=1)
    return str(
        cmarkgfm.github_flavored_markdown_to_html(source, options=Options.CMARK_OPT_FOOTNOTES)
    )


if __name__ == "__main__":
    json.dump([html(path) for path in json.load(sys.stdin)], sys.stdout)
