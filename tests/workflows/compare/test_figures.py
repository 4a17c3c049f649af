import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import deadheat as dh
from tests.workflows.compare.suites import (
    listed,
    opening,
    wide,
)
from tests.workflows.leaderboard import make_peers


def drawn(result, kind, **more):
    return result.plot(Figure().add_subplot(), kind=kind, **more)


def test_the_critical_difference_diagram_is_that_of_scikit_posthocs():
    ax = drawn(dh.compare(make_peers.table(), rng=0), "critical-difference")
    bars = sorted(list(line.get_xdata()) for line in ax.lines if line.get_gid() == "unseparated")
    expected = json.loads(make_peers.FILE.read_text())["bars"]
    assert len(bars) > 1
    assert np.array(bars) == pytest.approx(np.array(expected))
    assert ax.get_title().startswith("Classical")


@pytest.mark.parametrize("relative", [False, True])
def test_profiles_count_the_runs(relative):
    long = make_peers.table().rename(columns={"reward": "seconds"})
    x, y = drawn(dh.compare(long, relative=relative, rng=0), "profiles").lines[0].get_data()
    own = long.seconds[long.algorithm == "a"]
    if relative:
        means = np.exp(
            np.log(long.seconds).groupby([long.dataset, long.algorithm]).mean().unstack()
        )
        own = means.a / means.min(axis=1)
    assert y == pytest.approx([np.mean(own <= at * (1 + 1e-9)) for at in x])


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_profiles_count_a_failure_and_leave_out_what_was_never_run():
    scores = wide([0, 0.05])
    scores.loc[:5, "m1"] = np.nan
    x, y = drawn(dh.compare(scores, rng=0), "profiles").lines[0].get_data()
    assert y == pytest.approx([np.mean(scores.m1 >= at - 1e-9) for at in x])
    x, y = drawn(dh.compare(listed(scores), rng=0), "profiles").lines[1].get_data()
    assert y == pytest.approx([np.mean(scores.m0[6:] >= at - 1e-9) for at in x])
    assert "ranks first over 14 of 20 data sets" in opening(listed(scores))


def test_effects_and_the_scatter_show_the_scores():
    scores = wide([0, 0.03, 0.06])
    result = dh.compare(scores, rope=0.01, greater_is_better=False, rng=0)
    dots = drawn(result, "effects").collections[1].get_offsets()
    leads = (scores[k] - scores.m0 for k in ("m1", "m2"))
    assert dots[:, 0].tolist() == pytest.approx(
        [np.median(np.add.outer(*[z.values] * 2)) / 2 for z in leads]
    )
    worse = drawn(result, "scatter", pair=("m2", "m1")).collections[2].get_offsets()
    assert sorted(worse.tolist()) == sorted(scores[["m1", "m2"]].to_numpy().tolist())
    legend = drawn(dh.compare(scores, rope=0.04, rng=0), "ranks").get_legend()
    assert "found equivalent" in [text.get_text() for text in legend.get_texts()]
    with pytest.raises(ValueError, match="needs scores that pair"):
        drawn(dh.compare(scores, test="rank-sum"), "scatter")


@pytest.mark.filterwarnings("ignore:The chains mixed poorly")
def test_the_forest_plot_names_its_algorithms():
    long = make_peers.table().query("algorithm < 'c' and dataset < 4")
    result = dh.compare(long, test="hierarchical", rho=0, draws=400, rng=0)
    ax = result.pair("b", "a").plot(Figure().add_subplot(), kind="forest")
    assert "favours b over a" in ax.get_xlabel()


def test_one_outlier_does_not_squash_the_effects():
    result = dh.compare(listed(wide([0, -0.01, -0.02, -0.03, -0.5])), rope=0.01, rng=0)
    ax = drawn(result, "effects")
    assert -0.05 < ax.get_xlim()[0] < -0.03
    assert [text.get_text()[:6] for text in ax.texts] in (["← -0.5"], ["← -0.4"])


def test_profiles_of_a_crowd_name_the_best_and_draw_them_all():
    ax = drawn(dh.compare(wide(np.arange(30) / 300), rope=0.01, rng=0), "profiles")
    assert len(ax.lines) == 30
    assert sum(line.get_color() == "0.75" for line in ax.lines) == 25
