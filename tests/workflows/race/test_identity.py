"""A journal resumes its own race, and no other."""

import functools
import json
import math
import os
import shutil
import subprocess
import sys
import threading
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import VotingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import deadheat as dh
from deadheat._stored.journals import Digester
from tests.release import stored

pytestmark = [pytest.mark.lowest, pytest.mark.filterwarnings("error", "ignore:1 of .* failed")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "race.jsonl"


def begin(path, candidates, instances=range(9), **options):
    dh.Race(candidates, instances, journal=path, **options).close()
    return json.loads(path.read_text().splitlines()[0])


def voting(k):
    return VotingClassifier([("knn", make_pipeline(StandardScaler(), KNeighborsClassifier(k)))])


def closure(k):
    def scaled(x):
        return k * x

    return scaled


def local_class(k):
    class Model:
        depth = k

    return Model()


class Plain:
    def __init__(self, value):
        self.value, self.itself, self.library = value, self, np

    def method(self):
        return self.value


def long(k):
    return np.r_[np.zeros(2000), k, np.zeros(2000)]


MAKERS = {
    "nested estimator": voting,
    "fitted estimator": lambda k: DecisionTreeRegressor(random_state=0).fit([[0], [1]], [0, k]),
    "fitted pipeline": lambda k: make_pipeline(StandardScaler()).fit([[0], [k]]),
    "closure": closure,
    "lambda's default": lambda k: lambda x, k=k: x,
    "lambda's code": lambda k: (lambda x: x + 1) if k == 1 else (lambda x: x - 1),
    "namesakes": lambda k: math.sin if k == 1 else np.sin,
    "deep list": lambda k: functools.reduce(lambda inner, _: [inner, inner], range(60), k),
    "array": long,
    "frame": lambda k: pd.DataFrame({"a": long(k)}),
    "sparse": lambda k: sparse.csr_array(long(k)[None]),
    "masked": lambda k: np.ma.masked_equal([1, 2], k),
    "object": Plain,
    "method": lambda k: Plain(k).method,
    "local class": local_class,
    "partial": lambda k: functools.partial(max, key=k),
    "long text": lambda k: "x" * 999 + str(k),
    "generator": np.random.default_rng,
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_tells_apart(path, make):
    assert begin(path, [0, make(1)]) == begin(path, [0, make(1)])
    with pytest.raises(ValueError, match=r"other candidates \(position 1 is"):
        begin(path, [0, make(2)])


def test_an_estimator_reads_as_its_parameters_under_any_release(path, monkeypatch):
    header = begin(path, [KNeighborsClassifier(7), {"depth": 3}], ["a.txt"])
    assert header["candidates"]["names"] == [
        "sklearn.neighbors.KNeighborsClassifier(n_neighbors=7)",
        "{'depth': 3}",
    ]
    monkeypatch.setattr("sklearn.base.__version__", "9.0")
    assert begin(path, [KNeighborsClassifier(7), {"depth": 3}], ["a.txt"]) == header


def test_every_process_agrees(path):
    code = (
        "import sys, deadheat as dh;"
        "dh.Race([set('abcdef'), object(), lambda x: x in {'a', 'b'}, len, {'a': int}], [1], "
        "journal=sys.argv[1])"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        assert subprocess.run([sys.executable, "-c", code, path], env=environment).returncode == 0


def test_names_stand_for_their_objects(path):
    named = {"names": ["old", "new"], "instance_names": ["only"]}
    header = begin(path, [threading.Lock(), 1], [object()], **named)
    assert header["candidates"]["names"] == ["old", "new"]
    assert begin(path, [2, 3], [4], **named) == header
    with pytest.raises(ValueError, match="position 0 is old there, new here"):
        begin(path, [2, 3], [4], **named | {"names": ["new", "old"]})
    for names, message in (["a"], "2 strings"), ("ab", "2 strings"), (["a", "a"], "'a' 2 times"):
        with pytest.raises(ValueError, match=message):
            dh.Race([1, 2], [1], names=names)


def test_says_what_it_cannot_see(path):
    with pytest.warns(UserWarning, match="cannot see into.*lock.*Pass names="):
        begin(path, [Plain(threading.Lock())])


def test_a_long_list_is_digested(path):
    assert "names" not in begin(path, [1, 2], list(range(10_001)))["instances"]
    with pytest.raises(ValueError, match="other instances"):
        begin(path, [1, 2], [*range(10_000), 0])


def test_version_1_says_what_it_never_recorded(path):
    header = begin(path, [1]) | {"version": 1}
    for kind, items in ("candidates", [closure(1)]), ("instances", range(9)):
        header[kind] = {"count": len(items), "digest": Digester()(items)}
    path.write_text(json.dumps(header) + "\n")
    with pytest.warns(UserWarning, match="format version 1, which does not record"):
        assert begin(path, [closure(2)]) == header
    with pytest.raises(ValueError, match="other candidates"):
        begin(path, [voting(1)])


@pytest.mark.parametrize("kind", stored.CANDIDATES)
def test_a_stored_journal_of_version_2_resumes(path, kind):
    shutil.copy(Path(stored.__file__).with_name("b65957d") / f"{kind}.jsonl", path)
    calls, kept = [], len(path.read_text().splitlines()) - 1
    result = stored.race(kind, path, lambda *pair: calls.append(pair) or stored.score(*pair))
    assert stored.summary(result) == stored.summary(stored.race(kind, None))
    assert len(calls) == result.evaluations - kept


def test_a_tie_does_not_look_into_objects():
    class Private:
        def __reduce_ex__(self, protocol):
            pytest.fail("looked into")

    tied = [types.SimpleNamespace(library=np), [Private()], Private()]
    assert dh.race(lambda c, i: i % 3, tied, range(20)).best_index == 0
    assert len(dh.select_features(lambda s, i: i % 3, tied, range(20)).selected) == 1
