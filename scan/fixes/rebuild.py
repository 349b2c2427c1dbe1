#!/usr/bin/env python3
"""Rebuilds builtin.vgf from projects.toml and advisories.tsv.

rebuild.py CLONES [VULNGATE]

Projects that the folder CLONES lacks are cloned into it first, which takes about 10 GB in all.
"""

import argparse
import subprocess
import tomllib
from pathlib import Path

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("vulngate", nargs="?", default="vulngate")
    options = parser.parse_args()
    manifest = HERE / "projects.toml"
    for project in tomllib.loads(manifest.read_text())["projects"]:
        clone = options.clones / project["name"]
        if not clone.exists():
            # A mirror has pull requests too, whose commits some advisories name.
            subprocess.run(["git", "clone", "--mirror", project["address"], clone], check=True)
    command = [options.vulngate, "fixes", "--manifest", manifest, "--clones", options.clones]
    command += ["--advisories", HERE / "advisories.tsv", "--out", HERE / "builtin.vgf"]
    subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
