"""What a Markdown file says to cmark-gfm and PyYAML, less what the manual lists as formatting.

None of this shares code or ideas with the product's splitter: it reads rendered HTML.
"""

import html
import re
import unicodedata
from html.parser import HTMLParser
from urllib.parse import unquote

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options

FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=\s*\w[\w.-]*:|[^\n])(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
CJK = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff60"
UNSEEN = {"p", "em", "strong", "code", "hr", "br", "ul", "ol", "thead", "tbody", "section", "sup"}


def prose(text: str) -> str:
    text = unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\""))
    # Emphasis and backticks are formatting, also where an HTML block leaves them unrendered.
    text = re.sub(r"\s+", " ", re.sub("[*`]", "", text))
    # A prompt's tag such as `</MY_RULES>` is no HTML. Spaces beside it say as little all the same.
    return re.sub(f" ?([{CJK}\0]|</?[A-Z]+_[A-Z_]+>) ?", r"\1", text).strip()


class Reader(HTMLParser):
    """Rendered HTML as lines, one for each stretch of text with the same surroundings."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []
        self.levels: list[int] = []
        self.depth = {"li": 0, "blockquote": 0, "pre": 0}
        self.heading = ""
        self.links: list[str] = []

    def add(self, text: str) -> None:
        # A bullet is formatting. What nests under another is not.
        around = f"{self.heading} {max(self.depth['li'] - 1, 0)} {self.depth['blockquote']} {self.depth['pre']}"
        if self.lines and (
            self.lines[-1][0] == around or not text.strip() and not self.depth["pre"]
        ):
            if self.lines[-1][0] == around or self.lines[-1][0].endswith("0"):
                self.lines[-1] = (self.lines[-1][0], self.lines[-1][1] + text)
        else:
            self.lines.append((around, text))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        # The description of an image is prose, which may be wrapped in any way.
        if "alt" in values:
            values["alt"] = " ".join(values["alt"].split())
        if tag in self.depth:
            self.depth[tag] += 1
            self.add("\0block\0" if tag == "pre" else " ")
        elif re.fullmatch("h[1-6]", tag):
            self.levels = [level for level in self.levels if level < int(tag[1])] + [int(tag[1])]
            self.heading = f"heading {len(self.levels)}"
        elif tag == "a" and "href" in values:
            self.links.append(unquote(values["href"]))
        elif tag in ("td", "th", "tr"):
            self.add(f"\0{tag}\0")
        elif tag not in UNSEEN or tag == "code" and values:
            self.add(f"\0{tag} {unquote(str(sorted(values.items())))}\0")
        elif tag in ("p", "br"):
            self.add(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in self.depth:
            self.depth[tag] = max(self.depth[tag] - 1, 0)
        elif re.fullmatch("h[1-6]", tag):
            self.heading = ""
        elif tag == "a" and self.links:
            # A link to its own text is that text.
            link = self.links.pop()
            if not unquote(self.lines[-1][1] if self.lines else "").endswith(
                re.sub("^(mailto:|http://)", "", link)
            ):
                self.add(f"\0to {link}\0")
        elif tag in ("del", "table"):
            self.add(f"\0/{tag}\0")

    def handle_data(self, data: str) -> None:
        self.add(data)

    def handle_comment(self, data: str) -> None:
        self.add(f"\0comment {data}\0" if data.strip() else " ")


def fields(value: object) -> object:
    """A value of YAML, in which prose may be wrapped in any way."""
    if isinstance(value, dict):
        return sorted((repr(key), repr(fields(item))) for key, item in value.items())
    if isinstance(value, list):
        return [fields(item) for item in value]
    if isinstance(value, str):
        is_prose = re.search(r"[.!?。][\"')’”]*\s*$", value)
        return repr(prose(value) if is_prose else unicodedata.normalize("NFC", value).rstrip("\n"))
    return value


def meaning(source: str) -> list[str]:
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    lines = []
    if front := FRONT_MATTER.match(source):
        source = source[front.end() :]
        try:
            lines.append(repr(fields(yaml.safe_load(front[1]))))
        except (yaml.YAMLError, ValueError):
            lines.append("invalid front matter")
        # YAML wants the further lines of a list in brackets indented. PyYAML does not mind.
        lines += ["unindented"] * bool(re.search(r"(?m)^\S+: \[.*, *\n\S", front[1]))
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    extensions = ["table", "strikethrough", "autolink", "tasklist"]
    page = cmarkgfm.markdown_to_html_with_extensions(source, options, extensions)
    # An agent reads the source, where a definition that no link uses is text too; and a site's
    # generator reads the line of a directive as typed.
    rendered = unquote(html.unescape(page))
    defined = re.findall(r"(?m)^ {0,3}(?:[-*+] |\d+\. )?\[[^^\]]+\]: +<?([^\s>]+)", source)
    links = {unquote(link.replace("\\", "")) for link in defined}
    lines += sorted(link for link in links if f'"{link}"' not in rendered)
    lines += [" ".join(line.split()) for line in re.findall(r"(?m)^ *(:::(?!.*:::).*)", source)]
    # So does a template engine, before any Markdown is read.
    lines += re.findall(r"\{\{.*?\}\}|\{%.*?%\}", source)
    # Marks that touch a file's name may be its own, as in `*test*.py` or `data/*test*`.
    lines += re.findall(r"[*_]+\w[\w-]*[*_]+[./][^\W_]|(?<![*_])/[*_]+\w[\w-]*[*_]+", source)
    return lines + meaning_of_page(page)


def meaning_of_page(page: str) -> list[str]:
    reader = Reader()
    reader.feed(page)
    reader.close()
    lines = []
    for around, text in reader.lines:
        is_code = not around.endswith("0")
        text = re.sub(r"(?m)^[ \t]+$", "", text) if is_code else prose(text)
        lines += [f"{around}: {text}"] if text else []
    return lines
