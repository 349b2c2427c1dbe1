#!/usr/bin/env python3
"""Does a ranking put first the functions that later needed a security fix?

Each project of LABELS/projects.tsv (repo, snapshot) is checked out under WORK at its snapshot, with
no later commit in reach, and scanned. LABELS/functions.tsv (repo, path, name) lists the functions
that were fixed afterwards. CLONES has a git directory for each project, as OWNER+NAME or
OWNER+NAME/repo. Prints two Markdown tables: each project's PR-AUC, and the means over projects.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
from pathlib import Path
from statistics import mean, quantiles
from typing import Any, NamedTuple

SOURCE = re.compile(r"\.(c|cc|cpp|cxx|h|hpp)$")
NOT_PRODUCT = re.compile(
    r"(^|/)(tests?|testing|examples?|docs?|fuzz\w*|samples?|demos?|contrib|third_?party"
    r"|benchmarks?|bench|\w+[-_]tests?)/",
    re.I,
)
# Each ranking's flags, and the field that it sorts by.
RANKINGS = {
    "length": ((), "length"),
    "logit": ((), "logit"),
    "priority": ((), "priority"),
    "--history": (("--history",), "priority"),
    "--per-line": (("--per-line",), "priority"),
    "--history --per-line": (("--history", "--per-line"), "priority"),
}


class Figures(NamedTuple):
    pr_auc: float
    top_20: float
    recall_top_5_percent: float
    recall_top_20_percent: float
    recall_at_20_percent_of_lines: float


def table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def check_out(clone: Path, commit: str, tree: Path) -> None:
    """Writes the commit's C and C++ files, in a repository that borrows the clone's objects."""
    if (tree / ".git/done").exists():
        return
    objects = next(
        path for name in ("repo", ".git", ".") if (path := clone / name / "objects").is_dir()
    )
    git = ["git", "-C", str(tree)]
    subprocess.run(["git", "init", "-q", tree], check=True)
    (tree / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n")
    subprocess.run([*git, "update-ref", "HEAD", commit], check=True)
    subprocess.run([*git, "read-tree", commit], check=True)
    names = subprocess.check_output([*git, "ls-files", "-z"]).split(b"\0")
    wanted = b"\0".join(name for name in names if SOURCE.search(os.fsdecode(name)))
    # A partial clone may lack its largest files, which makes this fail once it has done the rest.
    command = [*git, "checkout-index", "-f", "-u", "-z", "--stdin"]
    subprocess.run(command, input=wanted, stderr=subprocess.DEVNULL)
    (tree / ".git/done").touch()


def scan(command: list[str], tree: Path) -> list[dict[str, Any]]:
    """The product's functions, shuffled so that ties fall at random."""
    output = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=True).stdout
    functions = [
        f for f in map(json.loads, output.splitlines()) if not NOT_PRODUCT.search(f["path"])
    ]
    functions.sort(key=lambda function: (function["path"], function["line"]))
    random.Random(0).shuffle(functions)
    for function in functions:
        function["length"] = function["end_line"] - function["start_line"] + 1
    return functions


def figures(functions: list[dict[str, Any]], key: str, fixed: set[tuple[str, str]]) -> Figures:
    order = sorted(functions, key=lambda function: -function[key])
    labels = [(function["path"], function["qualified_name"]) in fixed for function in order]
    budget = 0.2 * sum(function["length"] for function in order)
    hits = read = within = 0
    precision = 0.0
    for rank, (function, is_fixed) in enumerate(zip(order, labels, strict=True), 1):
        read += function["length"]
        if is_fixed:
            hits += 1
            precision += hits / rank
            within += read <= budget
    return Figures(
        precision / hits,
        mean(labels[:20]),
        sum(labels[: len(labels) // 20]) / hits,
        sum(labels[: len(labels) // 5]) / hits,
        within / hits,
    )


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def print_means(results: dict[str, list[Figures]]) -> None:
    shares = ("top 20", "recall in 5%", "recall in 20%", "recall in 20% of lines")
    header("Ranking", "PR-AUC", "middle half", "ahead of length", *shares)
    for name, each in results.items():
        pr_auc, *others = (mean(column) for column in zip(*each, strict=True))
        low, _, high = quantiles(one.pr_auc for one in each)
        ahead = sum(a.pr_auc > b.pr_auc for a, b in zip(each, results["length"], strict=True))
        spread = (f"{low:.3f} to {high:.3f}", f"{ahead} of {len(each)}")
        row(name, f"{pr_auc:.3f}", *spread, *(f"{share:.1%}" for share in others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("vulngate", "clones", "work"):
        parser.add_argument(name, type=Path)
    default_labels = Path(os.environ.get("VULNGATE_DATA", ".")) / "later-fixes"
    parser.add_argument("--labels", type=Path, default=default_labels)
    parser.add_argument("--history", action="store_true", help="also rank with the history")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()

    command = [str(options.vulngate.resolve()), "scan", ".", "--all", "--no-ignore"]
    command += ["--format", "jsonl"]
    if options.model:
        command += ["--model", str(options.model.resolve())]
    rankings = {n: r for n, r in RANKINGS.items() if options.history or "--history" not in r[0]}
    labels = table(options.labels / "functions.tsv")
    results: dict[str, list[Figures]] = {name: [] for name in rankings}
    header("Project", *rankings)
    for project in table(options.labels / "projects.tsv"):
        folder = project["repo"].replace("/", "+")
        tree = options.work / folder
        check_out(options.clones / folder, project["snapshot"], tree)
        fixed = {(it["path"], it["name"]) for it in labels if it["repo"] == project["repo"]}
        needed = {flags for flags, _ in rankings.values()}
        scans = {flags: scan([*command, *flags], tree) for flags in needed}
        for name, (flags, key) in rankings.items():
            results[name].append(figures(scans[flags], key, fixed))
        row(project["repo"], *(f"{each[-1].pr_auc:.3f}" for each in results.values()))
    print()
    print_means(results)


if __name__ == "__main__":
    main()
