#!/usr/bin/env python3
"""Are the fixes that old releases of curl lack the ones that its advisories name?

curl_releases.py VULNGATE CURL_CLONE [--releases 7.50.0,...]

A report counts if VULNGATE_DATA/curl-advisories.tsv has its id, and is right if the release lies in
the affected range. It is measured three ways: with the built-in set; on a copy that is edited as a
vendor might; and with signatures that were built without the column `introduced`.
"""

import argparse
import csv
import os
import re
import subprocess
import tempfile
from pathlib import Path

from missing import missing_fixes, unpack

Advisories = list[dict[str, str]]


def version(text: str) -> tuple[int, ...]:
    return (*map(int, text.split(".")), 0)[:3]


def affects(advisory: dict[str, str], release: str) -> bool:
    first = version(advisory["first_affected"])
    return first <= version(release) <= version(advisory["last_affected"])


def edit(tree: Path) -> None:
    """A new prefix, moved files, and a trace call in every function."""
    for number, path in enumerate(sorted(tree.rglob("*.c"))):
        text = re.sub(rb"\bCurl_", b"vnd_net_", path.read_bytes())
        (tree / f"net{number}.c").write_bytes(re.sub(rb"\)\n\{\n", b") {\n  VND_TRACE();\n", text))
        path.unlink()


def sign_undated(vulngate: str, clone: Path, advisories: Advisories, folder: Path) -> list[str]:
    """The flags of a scan that uses only signatures which were built without `introduced`."""
    table = folder / "undated.tsv"
    rows = [f"{advisory['fix_commit']}\t{advisory['id']}\n" for advisory in advisories]
    table.write_text("fix_commit\tid\n" + "".join(rows))
    signatures = str(folder / "undated.vgf")
    options = ["--advisories", str(table), "--take", "named", "--out", signatures]
    subprocess.run([vulngate, "fixes", str(clone), *options], check=True)
    return ["--no-builtin-fixes", "--fixes", signatures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate")
    parser.add_argument("clone", type=Path)
    parser.add_argument("--releases", default="7.50.0,7.64.0,7.79.1,7.88.1,8.6.0,8.14.1")
    options = parser.parse_args()
    with (Path(os.environ["VULNGATE_DATA"]) / "curl-advisories.tsv").open() as file:
        advisories = list(csv.DictReader(file, delimiter="\t"))
    known = {advisory["id"] for advisory in advisories}
    wanted: set[tuple[str, str]] = set()
    reported: dict[str, set[tuple[str, str]]] = {
        "built-in": set(),
        "undated": set(),
        "edited": set(),
    }
    with tempfile.TemporaryDirectory() as scratch:
        undated = sign_undated(options.vulngate, options.clone, advisories, Path(scratch))
        for release in options.releases.split(","):
            wanted |= {(release, row["id"]) for row in advisories if affects(row, release)}
            tree = Path(scratch) / release
            tree.mkdir()
            unpack(options.clone, "curl-" + release.replace(".", "_"), ["lib", "src"], tree)
            for way, pairs in reported.items():
                if way == "edited":
                    edit(tree)
                fixes = missing_fixes(options.vulngate, tree, undated if way == "undated" else [])
                pairs |= {(release, fix["id"]) for fix in fixes if fix["id"] in known}
    for way, pairs in reported.items():
        right = len(pairs & wanted)
        precision = f"precision {right / max(len(pairs), 1):.1%} of {len(pairs)}"
        print(f"{way}: {precision}, recall {right / len(wanted):.1%} of {len(wanted)}")


if __name__ == "__main__":
    main()
