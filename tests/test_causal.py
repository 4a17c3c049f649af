import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from deadheat.causal import ConditionalTest, register_causal_learn

pytestmark = pytest.mark.lowest


def collider(kind, n=1500):
    """a -> c <- b, and c -> d."""
    rng = np.random.default_rng(0)
    a, b, *e = rng.standard_t(2, (4, n)) if kind == "heavy" else rng.normal(size=(4, n))
    if kind == "discrete":
        a, b = np.sign(a), np.digitize(b, [-0.5, 0.5])
    c = np.digitize(a + b + e[0], [0, 1, 2]) if kind == "discrete" else a + b + e[0]
    d = c + e[1] if kind == "heavy" else np.digitize(c + e[1], [0, 1.5])
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d})


@pytest.mark.parametrize("kind", ["discrete", "heavy", "mixed"])
def test_in_the_pc_of_causal_learn(kind):
    from causallearn.search.ConstraintBased.PC import pc

    graph = pc(collider(kind).to_numpy(), 0.01, register_causal_learn(), show_progress=False)
    assert np.argwhere(graph.G.graph == -1).tolist() == [[0, 2], [1, 2], [2, 3]]
    assert pickle.loads(pickle.dumps(graph)).test(0, 1) == graph.test(0, 1)


@pytest.mark.parametrize("rule", [None, "pvalue", "effect"])
def test_in_the_pc_of_pgmpy(rule):
    from pgmpy.causal_discovery import PC

    data = collider("mixed")
    data["d"] = pd.Categorical.from_codes(data.d, ["low", "middle", "high"])
    learner = PC(ci_test=ConditionalTest(data), orient_rule=rule, n_jobs=1, show_progress=False)
    assert set(learner.fit(data).causal_graph_.edges) == {("a", "c"), ("b", "c"), ("c", "d")}


def pooled_pvalue(x, y, z):
    """Cochran, Mantel and Haenszel's test of general association."""
    deviations = covariance = 0
    for stratum in set(z):
        a, b = (np.eye(3)[side[z == stratum], :2] for side in (x, y))
        deviations += ((a - a.mean(axis=0)).T @ b).ravel()
        covariance += np.kron(np.cov(a.T), np.cov(b.T)) * (len(a) - 1)
    return stats.chi2.sf(deviations @ np.linalg.solve(covariance, deviations), 4)


def test_the_kernels_equal_the_table_test_and_the_pooled_formula():
    rng = np.random.default_rng(0)
    data = rng.geometric(0.5, (250, 6)).clip(max=3).astype(float) - 1
    data[rng.random(data.shape) < 0.05] = np.nan
    test = pickle.loads(pickle.dumps(ConditionalTest(data)))
    for x, y, *given in itertools.combinations(range(6), 4):
        own = data[:, [x, y, *given]]
        a, b, c, d = own[~np.isnan(own).any(axis=1)].astype(int).T
        both = dh.independence_test(a, b, [c, d]).pvalue(), pooled_pvalue(a, b, 3 * c + d)
        assert test.pvalue(y, x, given[::-1]) == pytest.approx(min(2 * min(both), 1), rel=1e-5)


@pytest.mark.parametrize("rows", [100, 1000])
def test_the_level_holds_in_sparse_strata(rows):
    rng = np.random.default_rng(0)
    given = rng.geometric(0.4, (rows, 2)).clip(max=5)
    chance = 0.8 / given.max(axis=1, keepdims=True) ** 0.5
    test = ConditionalTest(np.hstack([given, rng.geometric(chance, (rows, 100)).clip(max=5)]))
    p = np.array([test.pvalue(*pair, [0, 1]) for pair in itertools.combinations(range(2, 102), 2)])
    assert 0.015 < np.mean(p < 0.05) < 0.058
    assert np.mean(p < 0.01) < 0.014


def test_g_has_the_moments_of_its_permutations():
    from deadheat._methods.conditional import count

    rng, levels = np.random.default_rng(0), np.array([8, 5], np.int32)
    codes = (rng.geometric([[0.3], [0.5]], (2, 150)).clip(max=levels[:, None]) - 1).astype(np.int32)
    _, _, _, g, mean, variance, *_ = count(codes, levels, [0, 1], 40)[0]
    table = pd.crosstab(*codes).to_numpy()
    expected = stats.contingency.expected_freq(table)
    tables = [table, *stats.random_table(table.sum(1), table.sum(0), seed=0).rvs(20_000)]
    wanted = 2 * (np.log(np.maximum(tables, 1e-9) / expected) * tables).sum(axis=(1, 2))
    assert g == pytest.approx(wanted[0])
    assert mean == pytest.approx(wanted.mean(), rel=0.01)
    assert variance == pytest.approx(wanted.var(), rel=0.1)


def test_the_level_holds_given_two_heavy_tailed_causes():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(300):
        data = rng.standard_t(2, (500, 4))
        data[:, :2] += 0.6 * data[:, 2:].sum(axis=1, keepdims=True)
        pvalues.append(ConditionalTest(data).pvalue(0, 1, [2, 3]))
    assert 0.01 < np.mean(np.array(pvalues) < 0.05) < 0.09


def test_a_rope_ignores_a_weak_link():
    x, e = np.random.default_rng(0).normal(size=(2, 20_000))
    data = np.column_stack([x, 0.05 * x + e, 0.3 * x + e])
    assert ConditionalTest(data).pvalue(0, 1) < 1e-6
    assert ConditionalTest(data, rope=0.1)(0, 1)
    assert not ConditionalTest(data, rope=0.1)(0, 2)


def test_bad_columns():
    test = ConditionalTest(collider("mixed", 50))
    with pytest.raises(ValueError, match="no column 'e'"):
        test.pvalue("a", "e")
    with pytest.raises(ValueError, match="neither of which is given"):
        test.pvalue("a", "b", "a")


@pytest.mark.parametrize("discrete", [False, True])
def test_a_learner_keeps_the_edges_of_proportional_columns(discrete):
    from causallearn.search.ConstraintBased.PC import pc

    a, other = np.random.default_rng(0).normal(size=(2, 500))
    data = np.column_stack([(np.sign(a) if discrete else a)[:, None] * [1, 2.54, -3], other])
    with pytest.warns(UserWarning, match="is an exact function of") as caught:
        graph = pc(data, 0.01, register_causal_learn(), show_progress=False).G.graph
    assert (graph != 0).sum(axis=0).tolist() == [2, 2, 2, 0]
    assert len(caught) == 1
    assert ConditionalTest(data).pvalue(0, 1, [2]) == 1
