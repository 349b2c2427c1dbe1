#!/usr/bin/env python3
"""How often does a real security fix remove a cue?

For each commit of LABELS/functions.tsv (repo, fix_commit), the files that it changed are scanned,
alone, before and after it. A rule that sees flaws loses cues to fixes; one that only lists calls
gains as many as it loses. CLONES has a git directory for each project, as OWNER+NAME or
OWNER+NAME/repo.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

from juliet import scan
from later_fixes import NOT_PRODUCT, SOURCE


def count_cues(vulngate: Path, git: list[str], revision: str, paths: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            text = subprocess.check_output([*git, "show", f"{revision}:{path}"])
            (Path(folder) / path.replace("/", "_")).write_bytes(text)
        return sum(len(function["cues"]) for function in scan(vulngate, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    with (options.labels / "functions.tsv").open() as table:
        fixes = {(row["repo"], row["fix_commit"]) for row in csv.DictReader(table, delimiter="\t")}

    counts = {"commits": 0, "fewer": 0, "more": 0}
    for repo, commit in sorted(fixes):
        clone = options.clones / repo.replace("/", "+")
        git = ["git", "-C", str(clone / "repo" if (clone / "repo").is_dir() else clone)]
        listing = ["diff-tree", "-r", "--no-commit-id", "--name-only", "--diff-filter=M", commit]
        changed = subprocess.check_output([*git, *listing], text=True).splitlines()
        paths = [path for path in changed if SOURCE.search(path) and not NOT_PRODUCT.search(path)]
        if paths:
            before = count_cues(options.vulngate, git, f"{commit}^", paths)
            after = count_cues(options.vulngate, git, commit, paths)
            counts["commits"] += 1
            counts["fewer"] += after < before
            counts["more"] += after > before
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
