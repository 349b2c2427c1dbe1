#!/usr/bin/env python3
"""How many of the flaws in NIST's Juliet suite 1.3 get a cue?

It takes the single-file C cases of the weaknesses below and judges whole functions: a `bad` one
should hold a cue of its weakness's family, and a `good` one should not. Prints a Markdown table.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

BOUNDS = {119, 120, 121, 122, 124, 125, 126, 127, 129, 131, 467, 786, 787, 788, 805, 806}
FAMILIES = {
    **{cwe: {cwe} for cwe in (78, 134, 369, 415, 416, 476, 562, 590)},
    **dict.fromkeys((121, 122, 124, 126, 127), BOUNDS),
    680: {190, 680},
    690: {476, 690},
}
CASE = re.compile(r"CWE(\d+)_(?!.*(w32|wchar_t)).*_(0[1-9]|1[0-8])\.c")


def weakness(path: Path) -> int | None:
    case = CASE.fullmatch(path.name)
    return int(case[1]) if case and int(case[1]) in FAMILIES else None


def scan(vulngate: Path, folder: str) -> list[dict[str, Any]]:
    """Every function under the folder, with its cues."""
    command = [str(vulngate.resolve()), "scan", ".", "--all", "--format", "jsonl"]
    output = subprocess.check_output(command, cwd=folder, text=True)
    return [json.loads(line) for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate", type=Path)
    parser.add_argument("juliet", type=Path, help="has testcases/ and testcasesupport/")
    parser.add_argument("--every", type=int, default=5, help="take every Nth case")
    options = parser.parse_args()
    cases = [path for path in sorted(options.juliet.glob("testcases/**/*.c")) if weakness(path)]
    support = options.juliet / "testcasesupport"
    with tempfile.TemporaryDirectory() as folder:
        for path in [*cases[:: options.every], *support.glob("*.h"), support / "io.c"]:
            shutil.copy(path, folder)
        functions = scan(options.vulngate, folder)

    bad: dict[int, list[bool]] = defaultdict(list)
    good: dict[int, list[bool]] = defaultdict(list)
    for function in functions:
        if cwe := weakness(Path(function["path"])):
            found = any(int(cue["cwe"][4:]) in FAMILIES[cwe] for cue in function["cues"])
            if function["name"].endswith("_bad"):
                bad[cwe].append(found)
            elif function["name"].startswith("good"):
                good[cwe].append(found)

    print("| Weakness | Bad functions with a cue | Good ones |\n|---|---|---|")
    for cwe in sorted(bad):
        print(f"| CWE-{cwe} | {mean(bad[cwe]):.0%} | {mean(good[cwe]):.0%} |")
    found_bad, found_good = (mean(map(mean, side.values())) for side in (bad, good))
    print(f"| Mean | {found_bad:.1%} | {found_good:.1%} |")


if __name__ == "__main__":
    main()
