"""What a file says once a site generator has built it: the MDX compiler, and Jinja."""

import json
import os
import re
import subprocess
from itertools import accumulate
from pathlib import Path
from random import Random

import jinja2
from meaning import meaning, meaning_of_page

REFUSED = ["refused"]
CONTEXTS = [
    {"hot": True, "name": "Wok", "pots": ["one", "two"]},
    {"hot": False, "name": "Pan", "pots": []},
]
STATEMENTS = [
    ["{% if hot %}", "{% endif %}"],
    ["{% if not hot %}", "{% else %}", "{% endif %}"],
    ["{% for pot in pots %}", "{% endfor %}"],
    ["{% set name = 'Lid' %}"],
]
VALUES = ["{{ name }}", '{{ name | replace("a", "*") }}', "{{ 2 * 3 * 4 }}", "{# a note #}"]


def by_mdx(sources: list[str]) -> list[list[str]]:
    """NODE_PACKAGES names the folder in which npm has installed the compiler."""
    command = ["node", str(Path(__file__).with_name("mdx.mjs")), os.environ["NODE_PACKAGES"]]
    done = subprocess.run(
        command, input=json.dumps(sources), capture_output=True, text=True, check=True
    )
    pages = json.loads(done.stdout)
    return [REFUSED if page is None else meaning_of_page(page) for page in pages]


def by_jinja(sources: list[str]) -> list[list[str]]:
    def built(source: str) -> list[str]:
        try:
            template = jinja2.Template(source, keep_trailing_newline=True)
            return [line for values in CONTEXTS for line in meaning(template.render(values))]
        except (jinja2.TemplateError, TypeError, ArithmeticError):
            return REFUSED

    return [built(source) for source in sources]


def templated(text: str, rng: Random) -> str:
    """The first lines of the body of `text`, with statements between and values in them."""
    lines = re.sub(r"\A---\n.*?\n---\n|\{[{%#]", "", text, flags=re.DOTALL).split("\n")[:24]
    fence_lines = [line for line in lines if line.lstrip().startswith("```")]
    if len(fence_lines) % 2:
        lines.append(fence_lines[-1].split("```")[0] + "```")
    for at in rng.choices(range(len(lines)), k=3):
        lines[at] = re.sub(r"(?<=\w )(?=\w)", rng.choice(VALUES) + " ", lines[at], count=1)
    for tags in rng.choices(STATEMENTS, k=2):
        # No branch holds half a block of code: all tags are in one such block, or in none.
        fences = accumulate((line.lstrip().startswith("```") for line in lines), initial=0)
        blocks = [count if count % 2 else 0 for count in fences]
        chosen = rng.choice(blocks)
        gaps = [at for at, block in enumerate(blocks) if block == chosen]
        places = sorted(rng.choices(gaps, k=len(tags)))
        for at, tag in reversed(list(zip(places, tags, strict=True))):
            # A blank line would end a table, so there the tag takes its line end with it.
            is_in_table = any(
                line.lstrip().startswith("|") for line in lines[max(at - 1, 0) : at + 1]
            )
            lines.insert(at, tag.replace(" %}", " -%}") if is_in_table else tag)
    return "\n".join(lines) + "\n"
