"""Screening, the blanket and the conditional tests against their peers."""

import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import kendalltau
from sklearn.feature_selection import f_classif, mutual_info_classif

import deadheat as dh
from benchmarks import networks
from benchmarks.race_fields import DATA
from benchmarks.study_screen import boruta
from deadheat.causal import register_causal_learn

_MEMORY = """
import numpy as np, deadheat as dh
X = np.random.default_rng(0).normal(size=(1000, 100_000))
dh.screen_features(X, X[:, 0] > 0, workers=1).to_frame()
print(1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) - X.nbytes)
"""


def table(rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    return X, X[:, :3].sum(axis=1) > 0


def screen(X, y):
    return lambda: dh.screen_features(X, y, workers=1)


def test_a_hundred_thousand_columns(versus):
    X, y = table(1000, 100_000)

    def batched():
        return kendalltau(X[:, :2000], y[:, None], axis=0)

    def information():
        return mutual_info_classif(X[:, :500], y, random_state=0)

    versus(
        screen(X, y),
        ("screen, 100,000 columns of 1,000: batched kendalltau", batched, 50, "3x"),
        ("screen, 100,000 columns of 1,000: mutual_info_classif", information, 200, "30x"),
        rounds=3,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory(note):
    done = subprocess.run([sys.executable, "-c", _MEMORY], capture_output=True, check=True)
    note(
        "screen, 100,000 columns: peak beyond the input", f"{int(done.stdout) / 1e6:.0f} MB", "400"
    )


@pytest.mark.parametrize("shape", [(150, 40_000), (2000, 4000), (50_000, 200)])
def test_against_the_sort(versus, shape):
    X, y = table(*shape)
    name = "screen, {:,} rows by {:,}".format(*shape)
    versus(
        screen(X, y),
        (f"{name}: np.sort", lambda: np.sort(X, axis=0), 1, "0.5x"),
        (f"{name}: f_classif", lambda: f_classif(X, y), 1, "-"),
    )


@pytest.mark.parametrize("form", ["csr", "csc", "normalised"])
@pytest.mark.parametrize("cells", [1556, 30_000])
def test_markers(versus, cells, form):
    illico, anndata = pytest.importorskip("illico"), pytest.importorskip("anndata")
    if not (DATA / "cells").exists():
        pytest.skip("the public data sets are not in ../shared/data")
    X = sparse.load_npz(DATA / "cells" / "counts.npz").astype(np.float32)
    rows = np.resize(np.arange(X.shape[0]), cells)
    X, kinds = X[rows], pd.read_csv(DATA / "cells" / "cells.csv").cell_type[rows].to_numpy(str)
    if form == "normalised":
        X = sparse.diags_array(1e4 / np.ravel(X.sum(axis=1))) @ X
    X = (sparse.csc_matrix if form == "csc" else sparse.csr_matrix)(X).sorted_indices()
    data = anndata.AnnData(
        X, pd.DataFrame({"kind": pd.Categorical(kinds)}, rows.argsort().astype(str))
    )

    def peer():
        return illico.asymptotic_wilcoxon(data, False, "kind", n_threads=1)

    label = f"markers, {cells:,} cells, {form}: illico"
    versus(lambda: dh.find_markers(X, data.obs.kind, workers=1).to_frame(), (label, peer, 1, "2x"))


def test_scaling(versus):
    versus(
        screen(*table(1000, 5000)),
        ("screen: ten times the columns take", screen(*table(1000, 50_000)), 1, "at most 11x"),
        ("screen: ten times the rows take", screen(*table(10_000, 5000)), 1, "at most 14x"),
    )


def test_one_conditional_test(versus):
    from causallearn.utils.cit import CIT

    data = networks.discrete(np.random.default_rng(0), 5000)[0]
    asked = [(x, y, given) for x, y, *given in itertools.combinations(range(10), 4)]

    def each(name):
        fresh = iter([CIT(data, name) for _ in range(8)])  # Both keep their answers.
        return lambda: [test(*question) for test in [next(fresh)] for question in asked]

    label = "210 tests of 5,000 rows given two columns: causal-learn's G-test"
    versus(each(register_causal_learn()), (label, each("gsq"), 1, "3x"))


@pytest.mark.parametrize("network", ["random", "ALARM"])
def test_pc(versus, network):
    from causallearn.search.ConstraintBased.PC import pc

    sample = networks.discrete if network == "random" else networks.alarm()
    data = sample(np.random.default_rng(0), 5000)[0]

    def learn(test):
        return lambda: pc(data, 0.01, test, show_progress=False)

    label = f"PC on 5,000 rows, {network}: causal-learn's G-test"
    versus(learn(register_causal_learn()), (label, learn("gsq"), 1, "2x"), rounds=3)


def test_the_blanket(versus):
    pytest.importorskip("boruta")
    X, y = table(500, 5000)

    def peer():
        return boruta(X, y, n_estimators=100, max_iter=20)

    label = "blanket among 5,000 columns: Boruta, 100 trees, 20 rounds"
    versus(lambda: dh.markov_blanket(X, y, workers=1), (label, peer, 1, "20x"), rounds=2)
