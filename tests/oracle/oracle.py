"""Holds the gate to cmark-gfm and PyYAML on real files: oracle.py BINARY CORPUS [MUTANTS [SEED]]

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

import mdformat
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


def read(file: Path) -> str:
    return file.read_text("utf-8-sig")


def write(folder: Path, texts: list[str | None]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for nth, text in enumerate(texts):
        if text is not None:
            (folder / f"{nth}.md").write_text(text)


def failing(
    binary: str, upstream: list[str | None], port: list[str], edited: list[str]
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

        write(Path(root, "kit"), upstream)
        write(Path(root, "port"), list(port))
        Path(root, "parity").mkdir()
        Path(root, "parity/config.toml").write_text("[[map]]\nupstream = 'kit'\nport = 'port'\n")
        run("accept", "--all", "--reason", "Ours.")
        write(Path(root, "port"), list(edited))
        findings = json.loads(run("score", "--format", "json"))["findings"]
    unexplained = [finding for finding in findings if finding["status"] == "unexplained"]
    paths = [
        it["port"]["text"].split(" | ")[0] if it["kind"] == "stale" else it["file"]
        for it in unexplained
    ]
    # A sentence that one mutant lost may pair with the copy that another gained.
    paths += [it["upstream"]["path"] for it in unexplained if it["upstream"]]
    return {int(Path(path).stem) for path in paths}


def with_prettier(texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as root:
        write(Path(root), list(texts))
        flags = ["--write", "--log-level=silent", "--embedded-language-formatting=off"]
        subprocess.run([shutil.which("prettier") or "prettier", *flags, "."], cwd=root, check=False)
        return [read(Path(root, f"{nth}.md")) for nth in range(len(texts))]


def with_mdformat(texts: list[str]) -> list[str]:
    return [mdformat.text(text, extensions={"gfm", "frontmatter", "footnote"}) for text in texts]


def reorders_own_lines(upstream: str | None, before: str, after: str) -> bool:
    """The manual says that a row does not hold the order of the port's own text under one parent."""
    old, new = before.split("\n"), after.split("\n")
    shifted = [
        line for line, other in zip(old, new, strict=False) if line != other and line.strip()
    ]
    carried = set((upstream or "").split("\n"))
    return upstream is not None and sorted(old) == sorted(new) and not carried.intersection(shifted)


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"(?<![&\w])[a-z]{3,}(?= )", re.sub(r"[\n|_*]", " ", text.lower())))


def keep(name: str, nth: int, texts: list[str | None]) -> None:
    """Saves a wrong case where ORACLE_KEEPS says, to look at."""
    if folder := os.environ.get("ORACLE_KEEPS"):
        write(Path(folder, f"{name}-{nth}".replace(" ", "-").replace(",", "")), texts)


def main(binary: str, corpus: Path, mutants: int, seed: int) -> int:
    rng, files = Random(seed), list[list[tuple[str | None, str]]]()
    for upstream, port in PAIRS:
        paths = sorted(
            path for path in (corpus / port).rglob("*.md") if 0 < path.stat().st_size < LARGEST
        )
        twins = [
            (corpus / upstream / path.relative_to(corpus / port), path)
            for path in rng.sample(paths, len(paths))
        ]
        files.append(
            [(read(twin) if twin.exists() else None, read(path)) for twin, path in twins[:mutants]]
        )
    for_mutants = [rng.choice(files[nth % len(files)]) for nth in range(mutants)]
    for_formatters = [pair for of_port in files for pair in of_port[: mutants // 20]]
    trials: list[tuple[str, list[tuple[str | None, str]], Edit]] = [
        ("mutants", for_mutants, lambda texts: [mutated(text, rng) for text in texts]),
        ("Prettier", for_formatters, with_prettier),
        ("mdformat", for_formatters, with_mdformat),
    ]
    faults = 0
    print("| Edit | Files | Mean something else | Fail the gate | Wrong |\n|---|--:|--:|--:|--:|")
    for name, pairs, edit in trials:
        before = [pair[1] for pair in pairs]
        after = edit(before)
        changed = {nth for nth in range(len(before)) if meaning(before[nth]) != meaning(after[nth])}
        # The cells past a header's count are not rendered, but an agent reads them.
        shortened = {nth for nth in range(len(before)) if words(before[nth]) - words(after[nth])}
        for against, base in [
            ("a copy", list[str | None](before)),
            ("accepted", [pair[0] for pair in pairs]),
        ]:
            red = failing(binary, base, before, after)
            # The gate knows more readers than these two, so it may fail a mutant that they pass.
            missed = {
                nth
                for nth in changed - red
                if not reorders_own_lines(base[nth], before[nth], after[nth])
            }
            wrong = missed if name == "mutants" else missed | red - changed - shortened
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
