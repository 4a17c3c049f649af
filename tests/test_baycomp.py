import subprocess
import sys

import baycomp as original
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import deadheat as dh
from deadheat import baycomp
from tests.naive import three

X, Y = np.random.default_rng(0).normal([[0.81], [0.8]], 0.03, (2, 20))


@pytest.mark.parametrize("rope", [0, 0.01])
@pytest.mark.parametrize("name", ["SignTest", "SignedRankTest"])
def test_many_data_sets(name, rope):
    ours, theirs = getattr(baycomp, name), getattr(original, name)
    options = {"nsamples": 20_000, "random_state": 0}
    found, wanted = ours(X, Y, rope, **options), theirs(X, Y, rope, **options)
    np.testing.assert_allclose(found.probs(), wanted.probs(), atol=0.015)
    np.testing.assert_allclose(
        ours.probs(X, Y, rope, **options), wanted.probs(rope > 0), atol=0.015
    )
    assert found.sample.shape == wanted.sample.shape
    theirs_mean = wanted.sample.mean(axis=0)
    if rope == 0:  # The middle part goes half to each side.
        theirs_mean += theirs_mean[1] * np.array([0.5, -1, 0.5])
    np.testing.assert_allclose(found.sample.mean(axis=0), theirs_mean, atol=0.005)
    np.testing.assert_array_equal(ours.sample(X, Y, rope, **options), found.sample)


@pytest.mark.parametrize("prior", [0, 3, (4.0, 0), (4, 2)])
def test_sign_priors(prior):
    wanted = original.SignTest.probs(X, Y, 0.01, prior=prior, random_state=0)
    np.testing.assert_allclose(baycomp.SignTest.probs(X, Y, 0.01, prior=prior), wanted, atol=0.01)


@pytest.mark.parametrize("rope", [0, 0.01])
def test_one_data_set_and_the_short_cuts(rope):
    found, wanted = (
        m.CorrelatedTTest(X, Y, rope, 2, names=("a", "b")) for m in (baycomp, original)
    )
    for member in "mean", "var", "df", "rope", "meanx", "meany", "names", "nsamples":
        assert getattr(found, member) == pytest.approx(getattr(wanted, member))
    assert found.sample.mean() == pytest.approx(wanted.mean, abs=0.001)
    for call, tolerance in (
        (lambda m: m.CorrelatedTTest.probs(X, Y, rope, 2), 1e-12),
        (lambda m: m.CorrelatedTTest.compute_statistics(X, Y, 2), 1e-12),
        (lambda m: m.two_on_single(X, Y, rope, runs=4), 1e-12),
        (lambda m: m.two_on_multiple(X, Y, rope, nsamples=10_000, random_state=0), 0.02),
    ):
        np.testing.assert_allclose(call(baycomp), call(original), atol=tolerance, strict=True)


def test_hierarchical():
    x, y = np.random.default_rng(0).normal([[[0.81]], [[0.8]]], 0.03, (2, 8, 20))
    options = {"runs": 2, "nsamples": 2000, "random_state": 0}
    wanted = three(dh.hierarchical_test(x, y, rope=0.01, rule="largest", folds=10, rng=0))
    assert baycomp.two_on_multiple(x, y, 0.01, **options) == tuple(wanted)
    assert baycomp.HierarchicalTest.sample(x, y, 0.01, chains=2, **options).shape == (4000, 3)
    other = baycomp.HierarchicalTest.probs(x, y, 0.01, lower_beta=2, upper_beta=3, **options)
    assert other != tuple(wanted)


def test_plots_are_figures_with_the_names():
    names = ("first", "second")
    figures = [
        baycomp.two_on_single(X, Y, 0.01, names=names, plot=True)[1],
        baycomp.two_on_multiple(X, Y, 0.01, names=names, plot=True)[1],
        baycomp.CorrelatedTTest.plot(X, Y, names=names),
        baycomp.SignTest.plot(X, Y, 0, names=names),
        baycomp.SignTest.plot_simplex(X, Y, 0.01, names=names),
        baycomp.SignedRankTest.plot_histogram(X, Y, names=list(names)),
    ]
    for figure in figures:
        assert isinstance(figure, Figure)
        assert any("second better" in text.get_text() for text in figure.findobj(plt.Text))
        plt.close(figure)


def test_differences_on_purpose():
    nan = np.full(5, np.nan)
    assert original.SignTest.probs(nan, nan, 0.01, random_state=0)[1] > 0.999
    with pytest.raises(ValueError, match="missing"):
        baycomp.SignTest.probs(nan, nan, 0.01)
    assert original.SignedRankTest.probs(X, X, nsamples=101, random_state=0) != (0.5, 0.5)
    assert baycomp.SignedRankTest.probs(X, X) == (0.5, 0.5)
    x, y = np.full(9, 0.91), np.full(9, 0.9)
    assert original.SignTest.probs(x, y, 0.01, random_state=0)[0] > 0.99
    assert baycomp.SignTest.probs(x, y, 0.01)[1] == 1
    with pytest.raises(ValueError, match="runs=3"):
        baycomp.two_on_single(X, Y, runs=3)


def test_autorank_runs_on_it(monkeypatch):
    import autorank

    table = pd.DataFrame({"a": X, "b": Y, "c": Y - 0.05})
    options = {"approach": "bayesian", "nsamples": 5000, "random_state": 0}
    wanted = autorank.autorank(table, **options)
    monkeypatch.setattr(autorank._util, "SignedRankTest", baycomp.SignedRankTest)
    found = autorank.autorank(table, **options)
    assert type(found.sample_matrix.iloc[0, 1]) is baycomp.multiple.Posterior
    pd.testing.assert_frame_equal(found.decision_matrix, wanted.decision_matrix)
    np.testing.assert_allclose(
        found.posterior_matrix.iloc[0, 1], wanted.posterior_matrix.iloc[0, 1], atol=0.03
    )
    autorank.create_report(found)


@pytest.mark.parametrize(("mean", "var"), [(0.004, 1e-4), (-0.02, 1e-4), (0.005, 0), (0, 0)])
def test_a_single_posterior_from_its_numbers_follows_its_rope(mean, var):
    made = [m.single.Posterior(mean, var, 9, 0.01, names=("a", "b")) for m in (baycomp, original)]
    tested = [m.CorrelatedTTest(X, Y, 0.01) for m in (baycomp, original)]
    assert isinstance(tested[0], baycomp.single.Posterior)
    for found, wanted in made, tested:
        for rope in 0.01, 0.002, 0:
            found.rope = wanted.rope = rope
            np.testing.assert_allclose(found.probs(), wanted.probs(), atol=1e-12)
        plt.close(found.plot())


def test_a_multiple_posterior_from_samples():
    sample = np.random.default_rng(0).dirichlet([3, 2, 4], 500)
    found, wanted = (m.multiple.Posterior(sample, names=("a", "b")) for m in (baycomp, original))
    tested = baycomp.SignTest(X, Y, 0.01)
    tested.sample = sample
    for with_rope in True, False:
        np.testing.assert_allclose(found.probs(with_rope), wanted.probs(with_rope))
        assert tested.probs(with_rope) == found.probs(with_rope)
    figure = found.plot()
    assert f"b better\np = {wanted.probs()[2]:.3f}" in [t.get_text() for t in figure.axes[0].texts]
    plt.close(figure)
    with pytest.raises(ValueError, match="transpose"):
        baycomp.multiple.Posterior(sample.T)


def test_a_subclass_gives_its_own_sample():
    class Sure(baycomp.multiple.Test):
        @classmethod
        def sample(cls, x, y, rope=0, nsamples=50_000, **kwargs):
            return np.tile([0.1, 0.2, 0.7], (nsamples, 1))

    assert Sure.probs(X, Y, 0.01) == (0, 0, 1)
    assert Sure(X, Y, nsamples=7).sample.shape == (7, 3)


@pytest.mark.parametrize("name", ["SignTest", "SignedRankTest", "CorrelatedTTest"])
def test_numpys_global_seed(name):
    def draws(module, seed):
        np.random.seed(seed)  # noqa: NPY002
        return getattr(module, name).sample(X, Y, nsamples=50)

    np.testing.assert_array_equal(draws(baycomp, 1), draws(baycomp, 1))
    assert (draws(baycomp, 1) != draws(baycomp, 2)).any()
    if name == "CorrelatedTTest":
        np.testing.assert_allclose(draws(baycomp, 1), draws(original, 1))


def test_its_modules_import_under_baycomps_name():
    code = (
        "import sys; from deadheat import baycomp; sys.modules['baycomp'] = baycomp;"
        "from baycomp.single import CorrelatedTTest; from baycomp.multiple import Posterior;"
        "assert CorrelatedTTest is baycomp.CorrelatedTTest;"
        "assert isinstance(baycomp.SignTest([1, 2], [2, 3]), Posterior)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_subclass_supplies_the_statistics():
    class Wider(baycomp.CorrelatedTTest):
        @classmethod
        def compute_statistics(cls, x, y, runs=1):
            mean, var, df = super().compute_statistics(x, y, runs)
            return mean, 4 * var, df

    x, y = np.random.default_rng(0).normal([[0.8], [0.82]], 0.02, (2, 10))
    mean, var, df = baycomp.CorrelatedTTest.compute_statistics(x, y)
    wider = stats.t(df, mean, 2 * var**0.5)
    wanted = wider.cdf(-0.01), wider.cdf(0.01) - wider.cdf(-0.01), wider.sf(0.01)
    assert Wider.probs(x, y, 0.01) == Wider(x, y, 0.01).probs() == pytest.approx(wanted)
    assert Wider.sample(x, y).std() == pytest.approx(wider.std(), rel=0.05)
