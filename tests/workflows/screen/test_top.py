import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import deadheat as dh


def test_the_order_equals_its_formula():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 30)) @ (np.eye(30) + 0.2 * rng.random((30, 30)))
    y = X.sum(axis=1) + 40 * rng.normal(size=500)
    clarity, alike = -np.log(dh.screen_features(X, y).pvalue), abs(stats.spearmanr(X).statistic)
    order = [clarity.argmax()]
    while len(order) < 8:
        near = alike[:, order]
        order.append((clarity * (1 - near.max(axis=1) ** 2) / near.clip(0.1).mean(axis=1)).argmax())
    result = dh.rank_features(X, y, 8)
    assert result.selected == order
    assert result.likeness[3] == pytest.approx(alike[order[3], order[:3]].max(), abs=1e-3)


def test_it_takes_one_of_each_family_of_any_kind():
    rng = np.random.default_rng(0)
    a, b, c, d, e = rng.normal(size=(5, 3000))
    y, codes = 3 * a + b**2 + 0.7 * c + 0.4 * d + e, np.digitize(c, [-1, 0, 1])
    X = pd.DataFrame(rng.normal(size=(3000, 50))).add_prefix("noise")
    X = X.assign(**{f"a{k}": a + 0.05 * rng.normal(size=3000) for k in range(30)}, b=b, b2=b**2)
    X = X.assign(c=np.array(list("qazw"))[codes], c2=np.array(list("plmo"))[codes])
    X = X.assign(d=np.where(d > 0, np.nan, 1), d2=d > 0, constant=1)
    for target in y, np.digitize(y, [-1, 3]):
        result = dh.rank_features(X, target, 4)
        assert [name[0] for name in result.selected] == list("abcd")
    assert (result.to_frame().qvalue < 0.01).all()
    assert json.loads(json.dumps(result.to_dict()))["selected"] == result.selected
    assert "only 1 column" in dh.rank_features(X[["b", "constant"]], y, 2).notes[0]
    assert not dh.rank_features(X[["constant"]], y, 1).selected
    with pytest.raises(ValueError, match="at most 87"):
        dh.rank_features(X, y, 1000)


def test_every_container_gives_the_same_order():
    import dask.array as da

    X = np.random.default_rng(0).poisson(0.5, (200, 3000))
    y = X[:, 2900] * 2 + X[:, 5] + X[:, 17]
    wanted = dh.rank_features(X, y, 10).selected
    assert wanted[0] == 2900
    for table in sparse.csr_array(X), da.from_array(X, (200, 700)):
        assert dh.rank_features(table, y, 10).selected == wanted
    assert 2900 not in dh.rank_features(X, y, 10, given=[2900]).selected


def test_a_dependence_too_clear_for_a_p_value_keeps_its_order():
    y, *noise = np.random.default_rng(0).normal(size=(3, 50_000))
    assert dh.rank_features(np.c_[y + noise[0], y + 0.5 * noise[1]], y, 1).selected == [1]
