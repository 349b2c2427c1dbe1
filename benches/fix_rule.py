#!/usr/bin/env python3
"""How many of the commits that advisories list does `vulngate mine` find without them?

TABLE has `repo` and `fix_commit`. Each REPO is mined with no advisories, and compared with a search
of the same commits' messages for plain keywords. Only the ancestors of HEAD count.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

KEYWORDS = re.compile(
    r"cve-|vulnerab|overflow|overrun|over-?read|out.of.bounds|\boob\b|use.after.free|double.free"
    r"|oss-?fuzz|asan|sanitizer",
    re.I,
)
# Shorter hashes are left out, because they might be another project's.
DIGITS = 12


def messages(repository: Path) -> dict[str, str]:
    command = ["git", "-C", str(repository), "log", "-z", "--format=%H%n%B"]
    log = subprocess.check_output(command).decode(errors="replace")
    return {record[:DIGITS]: record for record in log.split("\0") if record}


def mined(vulngate: Path, repository: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "mined.jsonl"
        command: list[str | Path] = [vulngate.resolve(), "mine", repository, "--out", out]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        with out.open() as rows:
            return {json.loads(row)["commit_id"][:DIGITS] for row in rows}


def report(name: str, counts: Counter[str]) -> None:
    cells = [f"{counts['listed']} listed"]
    for method in ("keywords", "rule"):
        recall = counts[f"{method} listed"] / max(counts["listed"], 1)
        cells.append(f"{method}: {recall:.1%} in {counts[method]} commits")
    print(f"{name:50}", "; ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+", metavar="repo")
    options = parser.parse_args()
    with options.table.open() as file:
        table = {row["fix_commit"][:DIGITS] for row in csv.DictReader(file, delimiter="\t")}

    total: Counter[str] = Counter()
    for repository in options.repositories:
        commits = messages(repository)
        listed = table & commits.keys()
        taken = {
            "keywords": {commit for commit, text in commits.items() if KEYWORDS.search(text)},
            "rule": mined(options.vulngate, repository),
        }
        counts = Counter(listed=len(listed))
        for method, found in taken.items():
            counts.update({method: len(found), f"{method} listed": len(found & listed)})
        report(str(repository), counts)
        total += counts
    report("all", total)


if __name__ == "__main__":
    main()
