import json
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import vulngate
from conftest import FLAWED, command, lines

MODEL = vulngate.Model.builtin()


def test_scores_equal_the_commands_from_any_column(frame: pd.DataFrame, data: Path) -> None:
    expected = pd.DataFrame(lines("score", data))
    functions = frame.func.tolist()
    for column in (
        functions,
        frame.func,
        frame[["func"]],
        pl.Series(functions),
        np.array(functions),
    ):
        assert MODEL.score(column).tolist() == expected.logit.tolist()
    # Enough code to be shared among threads.
    assert MODEL.score(functions * 20).tolist() == expected.logit.tolist() * 20
    assert MODEL.probability(functions).tolist() == expected.probability.tolist()
    assert MODEL.flagged(functions).tolist() == expected.flagged.tolist()
    assert MODEL.gates(functions).tolist() == expected.gates.tolist()


def test_missing_code_is_nan_and_other_types_are_errors() -> None:
    assert np.isnan(MODEL.score([None, " ", float("nan"), pd.NA])).all()
    assert MODEL.score([]).shape == (0,)
    latin1 = b"int caf\xe9(void) { return 1; }"
    assert MODEL.score([latin1]) == MODEL.score([latin1.decode("utf-8", "surrogateescape")])
    for wrong in (FLAWED, [1]):
        with pytest.raises(TypeError):
            MODEL.score(wrong)


def test_a_model_survives_files_and_pickles(tmp_path: Path) -> None:
    MODEL.save(tmp_path / "m.vgm")
    for copy in (vulngate.Model.load(tmp_path / "m.vgm"), pickle.loads(pickle.dumps(MODEL))):
        assert copy.to_bytes() == MODEL.to_bytes()
        assert copy.score([FLAWED]) == MODEL.score([FLAWED])


def test_errors_are_the_commands(tmp_path: Path) -> None:
    cut = tmp_path / "cut.vgm"
    cut.write_bytes(MODEL.to_bytes()[:500])
    for path, kind in [(cut, vulngate.Error), (tmp_path / "none.vgm", FileNotFoundError)]:
        with pytest.raises(kind) as raised:
            vulngate.Model.load(path)
        assert command("inspect", path, check=False).stderr == f"error: {raised.value}\n"
    (tmp_path / "a.c").write_text(FLAWED)
    with pytest.raises(vulngate.Error, match="is not a model"):
        MODEL.save(tmp_path / "a.c")


def test_features_count_terms_and_embed_three_branches() -> None:
    term = next(term for term in MODEL.terms if term.startswith("word") and term[6:-1].isalpha())
    counts = MODEL.term_counts([f"{term[6:-1]};" * times for times in (1, 3)])
    assert counts[:, MODEL.terms.index(term)].tolist() == [1, 3]
    first, same, other = MODEL.embeddings([FLAWED, "/* note */" + FLAWED, "int one(void) {}"])
    assert first.shape[0] == 3 and (first == same).all() and (first != other).any()


def test_an_explanation_equals_the_commands(tmp_path: Path) -> None:
    (tmp_path / "a.c").write_text(FLAWED)
    expected = json.loads(command("explain", tmp_path / "a.c", "--json").stdout)
    explained = MODEL.explain(FLAWED.strip())
    assert explained == {
        key: expected[key] for key in ("score", "baseline_logit", "lines", "inputs")
    }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_can_score(frame: pd.DataFrame) -> None:
    functions = frame.func.tolist() * 20
    expected = MODEL.score(functions)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(MODEL.score, [functions]).get(60) == expected).all()


def test_a_dask_cluster_gives_the_same_scores(frame: pd.DataFrame) -> None:
    import dask.dataframe as dd
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        scored = dd.from_pandas(frame, npartitions=4).map_partitions(
            lambda part, model=MODEL: part.assign(logit=model.score(part.func))
        )
        assert scored.compute().logit.tolist() == MODEL.score(frame.func).tolist()
