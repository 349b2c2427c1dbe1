#!/usr/bin/env python3
"""Are the fixes that Debian backports missing before its patches, and not after them?

debian_backports.py VULNGATE PACKAGE.dsc...

`apt-get source --download-only PACKAGE` gives the files. A CVE counts if a patch names it, in its
file name or else its header, and the built-in set has a fix for it.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from missing import builtin, missing_fixes

CVE = re.compile(r"CVE-\d{4}-\d+")


def backported(tree: Path) -> set[str]:
    patches = tree / "debian/patches"
    lines = (patches / "series").read_text().splitlines()
    ids = set()
    for name in (line.split()[0] for line in lines if line.strip() and not line.startswith("#")):
        header = (patches / name).read_text(errors="replace").split("\n--- ")[0]
        ids |= set(CVE.findall(name.upper()) or CVE.findall(header))
    return ids


def scan(vulngate: str, package: Path, flags: list[str]) -> tuple[set[str], set[str]]:
    """The ids that the package's patches fix, and those that are reported when it is unpacked."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        unpack = ["dpkg-source", "--no-check", "--no-copy", *flags, "-x", str(package), str(tree)]
        subprocess.run(unpack, capture_output=True, check=True)
        # There, dpkg-source keeps each file as it was before a patch.
        fixes = missing_fixes(vulngate, tree, ["--exclude", ".pc"])
        return backported(tree), {fix["id"] for fix in fixes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate")
    parser.add_argument("packages", type=Path, nargs="+")
    options = parser.parse_args()
    signed = {fix["id"] for fix in builtin(options.vulngate)["signed"]}
    totals = [0, 0, 0, 0]
    for package in options.packages:
        patched, before = scan(options.vulngate, package, ["--skip-patches"])
        _, after = scan(options.vulngate, package, [])
        counts = [len(patched), *(len(patched & ids) for ids in (signed, before, after))]
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        print(package.name, *counts, *sorted(patched & after))
    print("{} patched, {} covered, {} reported before the patches, {} after".format(*totals))


if __name__ == "__main__":
    main()
