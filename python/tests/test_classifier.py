import os
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vulngate
from conftest import command
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def test_a_fit_has_the_bytes_of_the_commands(frame: pd.DataFrame, data: Path) -> None:
    out = data.with_suffix(".vgm")
    command("train", data, "--recipe=paper", "--seed=7", "--out", out)
    fitted = vulngate.Classifier(recipe="paper", random_state=7).fit(frame.func, frame.target)
    assert fitted.model_.to_bytes() == out.read_bytes()
    again = pickle.loads(pickle.dumps(fitted))
    assert (again.decision_function(frame.func) == fitted.model_.score(frame.func)).all()
    assert np.allclose(again.predict_proba(frame.func).sum(axis=1), 1)


def test_it_works_in_a_pipeline_on_grouped_folds(frame: pd.DataFrame) -> None:
    pipeline = make_pipeline(
        FunctionTransformer(lambda rows: rows[["func"]]), vulngate.Classifier(recipe="paper")
    )
    groups = np.arange(len(frame)) // 10
    scores = cross_val_score(
        pipeline, frame, frame.target, groups=groups, cv=GroupKFold(3), scoring="roc_auc"
    )
    assert scores.min() > 0.7


def test_a_clone_fine_tunes_and_keeps_the_labels_as_given(frame: pd.DataFrame) -> None:
    labels = frame.target.map({0: "safe", 1: "vulnerable"})
    tuned = clone(vulngate.Classifier(start=vulngate.Model.builtin())).fit(frame.func, labels)
    assert tuned.model_.terms == vulngate.Model.builtin().terms
    assert set(tuned.predict(frame.func)) == {"safe", "vulnerable"}


def test_mistakes_are_exceptions(frame: pd.DataFrame) -> None:
    with pytest.raises(NotFittedError):
        vulngate.Classifier().predict(frame.func)
    with pytest.raises(vulngate.Error, match="expected a number from 0 to 10"):
        vulngate.Classifier(focal_gamma=-1).fit(frame.func, frame.target)
    with pytest.raises(vulngate.Error, match="two classes"):
        vulngate.Classifier().fit(frame.func, np.zeros(len(frame)))
    with pytest.raises(vulngate.Error, match="row 1 has no code"):
        vulngate.Classifier().fit(["int a;", None], [0, 1])


def test_ctrl_c_stops_a_fit(frame: pd.DataFrame) -> None:
    functions = [f"{code} int a{row};" for row, code in enumerate(frame.func.tolist() * 100)]
    classifier = vulngate.Classifier()
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread needs the GIL to send it.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        classifier.fit(functions, frame.target.tolist() * 100)
    assert not hasattr(classifier, "model_")
