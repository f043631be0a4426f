"""Small edits of bytes and lines, made with no knowledge of what they do to the Markdown."""

from random import Random

SIGNS = "\n\n  \t#*_`~-+>|[]()<\\!:\"'$&.1="
STARTS = [
    "    ",
    "  ",
    " ",
    "\t",
    "> ",
    "- ",
    "* ",
    "1. ",
    "# ",
    "#",
    "\\",
    "```\n",
    "\n",
    "---\n",
    "<!-- -->\n",
]


def mutated(text: str, rng: Random) -> str:
    if rng.random() < 0.45:
        signs = [
            at
            for at, sign in enumerate(text)
            if sign in SIGNS and (sign != " " or rng.random() < 0.05)
        ]
        at = rng.choice(signs) if signs else 0
        removed, added = rng.choice([(1, 0), (0, 1), (1, 1)])
        return text[:at] + rng.choice(SIGNS) * added + text[at + removed :]
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    line = lines[at]
    match rng.randrange(9):
        case 0:
            del lines[at]
        case 1:
            lines.insert(at, line)
        case 2:
            lines[at : at + 2] = reversed(lines[at : at + 2])
        case 3:
            lines[at : at + 2] = [" ".join(lines[at : at + 2])]
        case 4:
            lines.insert(rng.randrange(len(lines)), lines.pop(at))
        case 5:
            lines[at] = line.lstrip(" \t") if line[:1].isspace() else line.lstrip("#>-*+1. ")
        case 6:
            lines[at] = line.replace(rng.choice("`\"'*\\"), "", 2)
        case _:
            lines[at] = rng.choice(STARTS) + line
    return "\n".join(lines)
