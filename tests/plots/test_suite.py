import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import deadheat as dh
from deadheat.plots._canvas import COLOURS
from deadheat.plots._suite import cliques, labels

pytestmark = pytest.mark.lowest


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    noise = rng.normal(0, [0.002, 0.002, 0.05, 0.002, 0.002], (40, 5))
    scores = 0.7 + noise + [0, 0.007, 0.007, 0.014, 0.1]
    return dh.compare(pd.DataFrame(scores, columns=list("abcde")), rope=0.01, draws=2000, rng=0)


def test_the_rank_diagram_joins_the_equivalent_pairs_and_no_others(result):
    ax = result.plot(Figure().add_subplot(), kind="ranks")
    names = [label.get_text() for label in ax.get_yticklabels()]
    bars = [sorted(names[k] for k in line.get_ydata()) for line in ax.lines]
    assert names == result.ranking.algorithm.tolist()
    assert sorted(bars) == [["a", "b"], ["b", "d"]]
    assert (
        sorted(bars) == result.pairs.query("decision == 'equivalent'")[["a", "b"]].values.tolist()
    )


def test_the_heat_map_colours_each_verdict(result):
    ax = result.plot(Figure().add_subplot())
    at = {label.get_text(): k for k, label in enumerate(ax.get_yticklabels())}
    cells = np.asarray(ax.collections[0].get_array()).reshape(5, 5, 3)
    colours = dict(zip(["better", "equivalent", "worse"], map(to_rgb, COLOURS), strict=True))
    for pair in result.pairs.itertuples():
        found = [
            word for word, rgb in colours.items() if np.allclose(cells[at[pair.a], at[pair.b]], rgb)
        ]
        assert found == [pair.decision] * (pair.decision != "undecided")
    assert np.allclose(cells[at["e"], at["a"]], colours["better"])


@pytest.mark.parametrize("density", [0, 0.2, 0.8, 1])
def test_cliques_cover_exactly_the_joined_pairs(density):
    upper = np.triu(np.random.default_rng(0).random((15, 15)) < density, 1)
    covered = {p for group in cliques(upper | upper.T) for p in itertools.combinations(group, 2)}
    assert covered == set(map(tuple, np.argwhere(upper).tolist()))


def test_shortened_labels_stay_distinct():
    names = [f"{'x' * 30}{k}{'y' * 30}" for k in range(2)]
    assert len(set(labels(names, np.array([1, 2])))) == 2
