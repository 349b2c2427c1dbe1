"""Draws the sample of PrimeVul that docs/baselines.md measures the pretrained encoder on.

    sample.py PRIMEVUL OUT

PRIMEVUL holds train.jsonl.zst, valid.jsonl.zst and test.jsonl.zst. It needs zstandard.
"""

import json
import random
import sys
from pathlib import Path

import zstandard

VULNERABLE_ROWS = {"train": 170, "valid": 40, "test": 150}
SAFE_PER_VULNERABLE = 2
SEED = 42


def main() -> None:
    source, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    for split, count in VULNERABLE_ROWS.items():
        with zstandard.open(source / f"{split}.jsonl.zst", "rt", encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        random.Random(SEED).shuffle(rows)
        vulnerable = [row for row in rows if row["target"] == 1][:count]
        safe = [row for row in rows if row["target"] == 0][: SAFE_PER_VULNERABLE * count]
        kept = vulnerable + safe
        random.Random(SEED).shuffle(kept)
        (out / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in kept))


if __name__ == "__main__":
    main()
