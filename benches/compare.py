#!/usr/bin/env python3
"""Times vulngate and its peers side by side, and prints the ratios.

Needs scikit-learn and zstandard; with --tree, Universal Ctags and flawfinder; with --small-tree,
cppcheck. Each part is one run, and may be run alone with --only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import zstandard

ROOT = Path(__file__).resolve().parent.parent
VULNGATE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/vulngate"
REFERENCE = [sys.executable, ROOT / "benches/reference.py"]
PARTS = ["scoring", "folds", "counting", "scanning"]
CTAGS = "ctags -R --languages=C,C++ --kinds-C=f --kinds-C++=f --sort=no -f /dev/null".split()


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    out: str


def run(*command: object, times: int = 1, stdin: Path = Path(os.devnull)) -> Timed:
    """The fastest of some runs, with its peak memory."""
    results = []
    for _ in range(times):
        with stdin.open() as source, tempfile.TemporaryFile("w+", errors="replace") as out:
            start = time.perf_counter()
            words = [str(word) for word in command]
            child = subprocess.Popen(words, stdin=source, stdout=out, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            seconds, child.returncode = time.perf_counter() - start, status
            if status:
                sys.exit(f"failed: {' '.join(words)}")
            out.seek(0)
            results.append(Timed(seconds, usage.ru_maxrss / 1024, out.read()))
    return min(results)


def show(work: str, ours: float, peer: str, theirs: float, unit: str) -> None:
    ratio = ours / theirs if unit == "MB/s" else theirs / ours
    print(
        f"| {work} | {ours:.3g} {unit} | {peer} | {theirs:.3g} {unit} | {ratio:.1f} |", flush=True
    )


def against_the_reference(primevul: Path, scratch: Path, quick: bool) -> None:
    valid, plain = primevul / "valid.jsonl.zst", scratch / "valid.jsonl"
    train = valid if quick else primevul / "train.jsonl.zst"
    with zstandard.open(valid) as packed:
        plain.write_bytes(packed.read())
    reference = run(*REFERENCE, "holdout", train, "--test", valid)
    theirs, paper = json.loads(reference.out), scratch / "paper.vgm"
    trained = run(VULNGATE, "train", train, "--valid", valid, "--recipe=paper", "--out", paper)
    work = f"`train --recipe paper` on {train.name}"
    show(work, trained.seconds, "reference", theirs["fit_s"], "s")
    show("its peak memory", trained.megabytes / 1e3, "reference", reference.megabytes / 1e3, "GB")
    for recipe, model in [("paper", ["--model", paper]), ("default", [])]:
        timed = json.loads(run(VULNGATE, "bench", plain, "--json", *model).out)
        ours, work = timed["indexed"]["mb_per_s"], f"scoring from memory, {recipe} recipe"
        show(work, ours, "reference", theirs["score_mb_per_s"], "MB/s")
    whole = run(VULNGATE, "score", plain, "--threads=1", times=5)
    show("`score` on JSON Lines, whole process", whole.seconds, "reference", theirs["score_s"], "s")


def cross_validation(scratch: Path) -> None:
    data = scratch / "surrogate.jsonl"
    run(VULNGATE, "generate", "--sample=12000", "--out", data)
    rows = [json.loads(line) for line in data.read_text().splitlines()]
    lines = [json.dumps({"func": row["func_before"], "target": row["vul"]}) for row in rows]
    data.write_text("\n".join(lines))
    ours = criterion("folds")["folds/12 runs"]
    show("the paper's 12 fold-local runs", ours, "reference", run(*REFERENCE, "cv", data)[0], "s")


def criterion(group: str) -> dict[str, float]:
    """Runs a group of benches/core.rs. Returns each one's seconds per iteration."""
    command = [
        "cargo",
        "bench",
        "-q",
        "--bench=core",
        "--",
        "--output-format=bencher",
        f"^{group}/",
    ]
    out = subprocess.check_output(command, cwd=ROOT, text=True, stderr=subprocess.DEVNULL)
    lines = [line.removeprefix("test ").split(" ... bench:") for line in out.splitlines() if line]
    return {name: int(rest.split()[0].replace(",", "")) / 1e9 for name, rest in lines}


def scanning(trees: list[Path]) -> None:
    one, two = (run(VULNGATE, "scan", *trees, f"--threads={n}", times=5).seconds for n in (1, 2))
    show("`scan`, one thread", one, "Universal Ctags", run(*CTAGS, *trees, times=3).seconds, "s")
    show("`scan`, one thread", one, "flawfinder", run("flawfinder", *trees).seconds, "s")
    show("`scan`, two threads", two, "one thread", one, "s")


def against_cppcheck(tree: Path) -> None:
    ours = run(VULNGATE, "scan", tree, "--threads=1", times=5).seconds
    theirs = run("cppcheck", "-q", "--enable=warning", tree).seconds
    show(f"`scan` of {tree.name}, one thread", ours, "cppcheck", theirs, "s")


def counting() -> None:
    times = {name.split("/")[1]: 1e3 * seconds for name, seconds in criterion("characters").items()}
    for peer in ("aho-corasick", "daachorse"):
        show("counting 400 character terms", times["vulngate"], peer, times[peer], "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("primevul", type=Path, help="holds train.jsonl.zst and valid.jsonl.zst")
    parser.add_argument("--tree", type=Path, nargs="+", help="source folders to scan")
    parser.add_argument("--small-tree", type=Path, help="one that cppcheck can finish")
    parser.add_argument("--quick", action="store_true", help="fit on valid, not on train")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--no-build", action="store_true", help="use the last release build")
    args = parser.parse_args()
    if not args.no_build:
        subprocess.check_call(["cargo", "build", "-q", "--release"], cwd=ROOT)
    os.environ["VULNGATE_BENCH"] = str(args.primevul.resolve() / "valid.jsonl.zst")
    print("| Work | vulngate | Peer | Its figure | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        if "scoring" in args.only:
            against_the_reference(args.primevul, Path(scratch), args.quick)
            single = run(VULNGATE, "score", "-", times=50, stdin=ROOT / "firmware-sim/sample.c")
            print(f"| `score -`, whole process | {1e3 * single.seconds:.2f} ms | | | |")
        if "folds" in args.only:
            cross_validation(Path(scratch))
    if "counting" in args.only:
        counting()
    if "scanning" in args.only and args.tree:
        scanning(args.tree)
    if "scanning" in args.only and args.small_tree:
        against_cppcheck(args.small_tree)


if __name__ == "__main__":
    main()
