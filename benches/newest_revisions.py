#!/usr/bin/env python3
"""How many of its own fixes is each covered project said to lack, at the revision that was read?

newest_revisions.py VULNGATE CLONES

CLONES is the folder of scan/fixes/rebuild.py. Other projects' fixes are listed apart: each should
be in a library that the project really copies.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from missing import builtin, missing_fixes, unpack


def sources(clone: Path, revision: str) -> list[str]:
    """A pattern for each usual extension that the revision has. Git refuses one that it lacks."""
    paths = subprocess.check_output(["git", "-C", clone, "ls-tree", "-r", "--name-only", revision])
    present = {Path(path).suffix for path in paths.decode().splitlines()}
    return [f"*{suffix}" for suffix in present & {".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp"}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate")
    parser.add_argument("clones", type=Path)
    options = parser.parse_args()
    projects = builtin(options.vulngate)["projects"]
    own = 0
    for project in projects:
        clone = options.clones / project["name"]
        with tempfile.TemporaryDirectory() as tree:
            unpack(clone, project["revision"], sources(clone, project["revision"]), Path(tree))
            fixes = missing_fixes(options.vulngate, Path(tree), [])
        counts = Counter(name for name, _ in {(fix["project"], fix["commit"]) for fix in fixes})
        own += counts[project["name"]]
        if counts:
            print(project["name"], "lacks", dict(counts), flush=True)
    print(f"{own} of {sum(int(project['fixes']) for project in projects)} own fixes are reported")


if __name__ == "__main__":
    main()
