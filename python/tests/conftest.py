import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

COMMAND = Path(sys.executable).with_name("vulngate")
FLAWED = "void ask(char *name)\n{\n\tgets(name);\n}\n"


def command(*arguments: object, check: bool = True) -> subprocess.CompletedProcess:
    return subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, check=check
    )


def lines(*arguments: object) -> list[dict]:
    return [json.loads(line) for line in command(*arguments).stdout.splitlines()]


@pytest.fixture(scope="session")
def frame(tmp_path_factory: pytest.TempPathFactory) -> pd.DataFrame:
    """Generated functions, with the family of templates that each comes from."""
    path = tmp_path_factory.mktemp("data") / "generated.jsonl"
    command("generate", "--rows=1500", "--sample=600", "--out", path)
    rows = pd.read_json(path, lines=True).rename(columns={"func_before": "func", "vul": "target"})
    return rows[["func", "target", "lineage"]]


@pytest.fixture
def data(frame: pd.DataFrame, tmp_path: Path) -> Path:
    frame[["func", "target"]].to_json(tmp_path / "data.jsonl", orient="records", lines=True)
    return tmp_path / "data.jsonl"
