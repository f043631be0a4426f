"""What a careful script does: a regex split, an exact match, then RapidFuzz on what is left."""

import re
import sys
from collections import Counter
from pathlib import Path

from rapidfuzz import fuzz, process

BOUNDARY = re.compile(r"(?<=[.!?])\s+|\n+")
CARRIED = 60


def sentences(file: Path) -> Counter[str]:
    if not file.is_file():
        return Counter()
    parts = BOUNDARY.split(file.read_text(encoding="utf-8", errors="replace"))
    return Counter(filter(None, map(str.strip, parts)))


def main(upstream: Path, port: Path) -> None:
    total = carried = 0
    for file in [*upstream.rglob("*.md"), *upstream.rglob("*.mdx")]:
        before, after = sentences(file), sentences(port / file.relative_to(upstream))
        dropped, added = list((before - after).elements()), list(after - before)
        total += before.total()
        carried += before.total() - len(dropped)
        if dropped and added:
            scores = process.cdist(dropped, added, scorer=fuzz.ratio, workers=-1)
            carried += int((scores.max(axis=1) >= CARRIED).sum())
    print(f"{carried} of {total} carried")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
