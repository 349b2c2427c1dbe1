"""Replays a repository's last commits through the gate: replay.py VULNGATE CLONE [--commits N]

Each commit of the first-parent line is checked out in a scratch clone and scanned with
`scan --since PARENT --fail`. It prints what blocked each commit that was blocked.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", str(folder), *arguments], text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vulngate", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--end", default="HEAD", help="the last commit to replay")
    options = parser.parse_args()
    count = f"--max-count={options.commits}"
    commits = git(
        options.clone, "rev-list", "--first-parent", "--reverse", count, options.end
    ).split()
    gate = [options.vulngate.resolve(), "scan", "--since", "HEAD~", "--fail", "--top", "0"]
    blocked = 0
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        git(tree, "clone", "-q", "--shared", "--no-checkout", str(options.clone.resolve()), ".")
        for commit in commits:
            git(tree, "checkout", "-q", "--force", "--detach", commit)
            scan = subprocess.run(gate, cwd=tree, capture_output=True, text=True, check=False)
            if scan.returncode == 2:
                raise SystemExit(f"{commit}: {scan.stderr}")
            if scan.returncode == 1:
                blocked += 1
                print(git(tree, "log", "-1", "--format=%h %s"), scan.stdout, sep="", flush=True)
    print(f"{blocked} of {len(commits)} commits were blocked")


if __name__ == "__main__":
    main()
