"""What the benchmarks of missing fixes share."""

import json
import subprocess
from pathlib import Path


def missing_fixes(vulngate: str, tree: Path, flags: list[str]) -> list[dict[str, str]]:
    """Each fix that a scan of the tree reports, once for every function that lacks it."""
    command = [vulngate, "scan", str(tree), "--all", "--no-ignore", "--format", "jsonl", *flags]
    scan = subprocess.run(command, capture_output=True, check=True)
    return [fix for line in scan.stdout.splitlines() for fix in json.loads(line)["missing_fixes"]]


def builtin(vulngate: str) -> dict[str, list[dict[str, str]]]:
    """The built-in set's `projects`, and the fixes that are `signed`."""
    return json.loads(subprocess.check_output([vulngate, "inspect", "--fixes", "--json"]))


def unpack(clone: Path, revision: str, paths: list[str], tree: Path) -> None:
    archive = subprocess.check_output(["git", "-C", clone, "archive", revision, *paths])
    subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
