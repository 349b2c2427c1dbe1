#!/usr/bin/env python3
"""Writes a random 2,500 functions of a data set, and its longest, as source files.

Usage: write_sources.py DATA.jsonl.zst FOLDER
"""

import json
import random
import sys
from pathlib import Path

import zstandard

with zstandard.open(sys.argv[1], "rt", encoding="utf-8") as lines:
    functions = [json.loads(line)["func"] for line in lines]
chosen = [*random.Random(1).sample(functions, 2500), max(functions, key=len)]
folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, function in enumerate(chosen):
    (folder / f"{number}.c").write_text(function, encoding="utf-8", errors="replace")
