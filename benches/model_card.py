#!/usr/bin/env python3
"""The two figures of docs/model.md that `vulngate evaluate` does not give.

Needs scikit-learn, zstandard, flawfinder and a release build. Takes the PrimeVul folder.
"""

import csv
import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from reference import load
from sklearn import metrics

VULNGATE = Path(__file__).resolve().parent.parent / "target/release/vulngate"
NOT_A_TYPE = r"(?!return\b|goto\b|else\b|delete\b|case\b|new\b|throw\b)"
DECLARATION = re.compile(
    rf"[;{{(,]\s*{NOT_A_TYPE}(?:\w+\s+)*\w+(?:\s+\**|\*+\s+)([a-z]\w*)\s*(?=[=;,)\[])"
)
KEYWORDS = {"int", "long", "char", "short", "const", "void", "unsigned", "double", "float"}


def rename_locals(code: str) -> str:
    """Names parameters and local variables v0, v1 and so on. A pattern finds them, not a parser."""
    found = dict.fromkeys(name for name in DECLARATION.findall(code) if name not in KEYWORDS)
    names = {name: f"v{at}" for at, name in enumerate(found)}
    return re.sub(r"(?<![.>\w%])\w+", lambda word: names.get(word[0], word[0]), code)


def score(codes: list[str], scratch: Path) -> tuple[np.ndarray, np.ndarray]:
    rows = scratch / "rows.jsonl"
    rows.write_text("\n".join(json.dumps({"func": code}) for code in codes))
    lines = subprocess.check_output([VULNGATE, "score", rows]).splitlines()
    scores = [json.loads(line) for line in lines]
    return np.array([s["logit"] for s in scores]), np.array([s["flagged"] for s in scores])


def renaming(data: Path, scratch: Path) -> None:
    codes, labels = load([str(data)])
    before, flagged = score(codes, scratch)
    after, still_flagged = score([rename_locals(code) for code in codes], scratch)
    median, most = np.percentile(abs(after - before), [50, 95])
    areas = [metrics.average_precision_score(labels, logits) for logits in (before, after)]
    print(f"renaming: logit moves by {median:.2f} (median) and {most:.2f} (95th percentile)")
    print(f"  {still_flagged[flagged].mean():.0%} of flagged functions stay flagged")
    print(f"  PR-AUC goes from {areas[0]:.3f} to {areas[1]:.3f}")


def flawfinder(data: Path, scratch: Path) -> None:
    codes, labels = load([str(data)])
    for at, code in enumerate(codes):
        (scratch / f"{at}.c").write_text(code, errors="replace")
    out = subprocess.check_output(["flawfinder", "--csv", scratch], text=True, errors="replace")
    levels = np.zeros(len(codes))
    for hit in csv.DictReader(io.StringIO(out)):
        levels[int(Path(hit["File"]).stem)] += int(hit["Level"])
    false_alarms, caught, _ = metrics.roc_curve(labels, levels, drop_intermediate=False)
    print(f"flawfinder: F1 {metrics.f1_score(labels, levels > 0):.3f} (any hit)")
    print(f"  PR-AUC {metrics.average_precision_score(labels, levels):.3f} (sum of levels)")
    print(f"  VD-S {1 - caught[false_alarms <= 0.005].max():.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        renaming(Path(sys.argv[1], "valid.jsonl.zst"), Path(folder))
        flawfinder(Path(sys.argv[1], "test.jsonl.zst"), Path(folder))
