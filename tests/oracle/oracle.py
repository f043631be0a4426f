"""Holds the gate to other readers of real files: oracle.py BINARY CORPUS [MUTANTS [SEED]]

The readers are cmark-gfm and PyYAML, the MDX compiler, and Jinja on generated templates.

No mutant that the gate passes may mean something else. No formatter's output that means the same
may fail it. Both are tried against upstream, and against the port's own accepted text.
Prettier must be on the path, and mdformat with its plugins installed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import cmarkgfm
import mdformat
from builders import REFUSED, by_jinja, by_mdx, templated
from meaning import meaning
from mutate import mutated

PAIRS = [
    ("pstack/0.11.3", "pstack-claude/after-sync"),
    ("pstack/0.14.0", "pstack-copilot"),
    ("redis-doc", "valkey-doc"),
    ("trpl-zh/2024", "trpl-zh/2026"),
    ("cpp-docs/2023", "cpp-docs/2026"),
]
LARGEST = 20_000

Edit = Callable[[list[str]], list[str]]
Judge = Callable[[list[str]], list[list[str]]]
Pair = tuple[str | None, str]


def read(file: Path) -> str:
    return file.read_text("utf-8-sig")


def write(folder: Path, texts: list[str | None], ending: str = "md") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for nth, text in enumerate(texts):
        if text is not None:
            (folder / f"{nth}.{ending}").write_text(text)


def failing(
    binary: str, upstream: list[str | None], port: list[str], edited: list[str], ending: str
) -> set[int]:
    """The files that fail the gate once `port`, with all its findings accepted, becomes `edited`."""
    with tempfile.TemporaryDirectory() as root:

        def run(*arguments: str) -> str:
            done = subprocess.run(
                [binary, *arguments], cwd=root, capture_output=True, text=True, check=False
            )
            if done.returncode > 1:
                sys.exit(done.stderr)
            return done.stdout

        write(Path(root, "kit"), upstream, ending)
        write(Path(root, "port"), list(port), ending)
        # An upstream with no sentence at all is refused.
        for side in ("kit", "port"):
            Path(root, side, "same.md").write_text("Stir.\n")
        Path(root, "parity").mkdir()
        Path(root, "parity/config.toml").write_text("[[map]]\nupstream = 'kit'\nport = 'port'\n")
        run("accept", "--all", "--reason", "Ours.")
        write(Path(root, "port"), list(edited), ending)
        findings = json.loads(run("score", "--format", "json"))["findings"]
    unexplained = [finding for finding in findings if finding["status"] == "unexplained"]
    paths = [
        it["port"]["text"].split(" | ")[0] if it["kind"] == "stale" else it["file"]
        for it in unexplained
    ]
    return {int(Path(path).stem) for path in paths}


def with_prettier(texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as root:
        write(Path(root), list(texts))
        flags = ["--write", "--log-level=silent", "--embedded-language-formatting=off"]
        subprocess.run([shutil.which("prettier") or "prettier", *flags, "."], cwd=root, check=False)
        return [read(Path(root, f"{nth}.md")) for nth in range(len(texts))]


def with_mdformat(texts: list[str]) -> list[str]:
    return [mdformat.text(text, extensions={"gfm", "frontmatter", "footnote"}) for text in texts]


def by_cmark(texts: list[str]) -> list[list[str]]:
    return [meaning(text) for text in texts]


def words(text: str) -> Counter[str]:
    spaced = re.sub(r"[\n|_*]", " ", text.lower())
    ticks_in_rows = re.findall(r"`(?=.*\|)", text)
    directives = re.findall(r"(?m)^:::|\[!\w+\](?= *$)", text)
    globs = re.findall(r"\*\.\w", text)
    plain = re.findall(r"(?<![&\w])[a-z]{3,}(?= )", spaced)
    return Counter(plain + ticks_in_rows + directives + globs)


def stars(text: str) -> int:
    return str(cmarkgfm.github_flavored_markdown_to_html(text)).count("*")


def keep(name: str, nth: int, texts: list[str | None]) -> None:
    """Saves a wrong case where ORACLE_KEEPS says, to look at."""
    if folder := os.environ.get("ORACLE_KEEPS"):
        write(Path(folder, f"{name}-{nth}".replace(" ", "-").replace(",", "")), texts)


def sample(
    corpus: Path, upstream: str, port: str, ending: str, rng: Random, most: int
) -> list[Pair]:
    """Files of the port, each with the upstream file at its path."""
    found = (corpus / port).rglob(f"*.{ending}")
    paths = sorted(path for path in found if 0 < path.stat().st_size < LARGEST)
    chosen = rng.sample(paths, min(most, len(paths)))
    twins = [(corpus / upstream / path.relative_to(corpus / port), path) for path in chosen]
    return [(read(twin) if twin.exists() else None, read(path)) for twin, path in twins]


def buildable(pairs: list[Pair], judge: Judge) -> list[Pair]:
    built = judge([port for _, port in pairs])
    return [pair for pair, page in zip(pairs, built, strict=True) if page != REFUSED]


def main(binary: str, corpus: Path, mutants: int, seed: int) -> int:
    rng = Random(seed)
    files = [sample(corpus, upstream, port, "md", rng, mutants) for upstream, port in PAIRS]
    for_mutants = [rng.choice(files[nth % len(files)]) for nth in range(mutants)]
    for_formatters = [pair for of_port in files for pair in of_port[: mutants // 20]]
    mdx = buildable(sample(corpus, "vault-docs", "openbao-docs", "mdx", rng, mutants), by_mdx)
    templates: list[Pair] = [
        (templated(port, rng), templated(port, rng)) for _, port in for_mutants[: mutants // 2]
    ]

    def mutate(texts: list[str]) -> list[str]:
        return [mutated(text, rng) for text in texts]

    trials: list[tuple[str, list[Pair], Edit, Judge, str]] = [
        ("mutants", for_mutants, mutate, by_cmark, "md"),
        ("MDX mutants", rng.choices(mdx, k=mutants // 4), mutate, by_mdx, "mdx"),
        ("template mutants", buildable(templates, by_jinja), mutate, by_jinja, "md"),
        ("Prettier", for_formatters, with_prettier, by_cmark, "md"),
        ("mdformat", for_formatters, with_mdformat, by_cmark, "md"),
    ]
    faults = 0
    print("| Edit | Files | Mean something else | Fail the gate | Wrong |\n|---|--:|--:|--:|--:|")
    for name, pairs, edit, judge, ending in trials:
        before = [pair[1] for pair in pairs]
        after = edit(before)
        meanings = zip(judge(before), judge(after), strict=True)
        changed = {nth for nth, (old, new) in enumerate(meanings) if old != new}
        # An agent reads the cells past a header's count and the star of `*.py`. A site's generator
        # sees an indented `:::`, and a backslash after `[!NOTE]`. cmark-gfm ignores all of these.
        damaged = {nth for nth in range(len(before)) if words(before[nth]) - words(after[nth])}
        # Emphasis that a formatter broke leaves its stars on the page, which `meaning` ignores.
        damaged |= {nth for nth in range(len(before)) if stars(before[nth]) != stars(after[nth])}
        for against, base in [
            ("a copy", list[str | None](before)),
            ("accepted", [pair[0] for pair in pairs]),
        ]:
            red = failing(binary, base, before, after, ending)
            # A sentence that one mutant lost may pair with the copy that another gained.
            alone = {nth: ([base[nth]], [before[nth]], [after[nth]]) for nth in changed - red}
            red |= {nth for nth, texts in alone.items() if failing(binary, *texts, ending)}
            # The gate knows more readers than one, so it may fail a mutant that this one passes.
            missed = changed - red
            wrong = missed if edit == mutate else missed | red - changed - damaged
            print(
                f"| {name}, {against} | {len(before)} | {len(changed)} | {len(red)} | {len(wrong)} |"
            )
            for nth in wrong:
                keep(f"{name} {against}", nth, [base[nth], before[nth], after[nth]])
            faults += len(wrong)
    return faults


if __name__ == "__main__":
    numbers = [int(number) for number in sys.argv[3:]] + [4000, 1][len(sys.argv) - 3 :]
    sys.exit(main(os.path.abspath(sys.argv[1]), Path(sys.argv[2]), *numbers) > 0)
