import functools
import io

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import deadheat as dh

pytestmark = pytest.mark.lowest

RNG = np.random.default_rng(0)
NAMES = r"_a$\oops$", "b&<i>"
X, Y = (pd.Series(RNG.normal(m, 1, 40), name=n) for m, n in zip((0.4, 0), NAMES, strict=True))
FOLDS = RNG.normal(size=(6, 10))


def texts(ax):
    ax.figure.savefig(io.BytesIO(), format="png")
    plt.close(ax.figure)
    return "\n".join(text.get_text() for text in ax.figure.findobj(Text))


@pytest.mark.parametrize(
    ("test", "kinds"),
    [
        (dh.signed_rank_test, ["simplex", "marginals", "differences"]),
        (dh.sign_test, ["simplex", "marginals", "differences"]),
        (dh.rank_sum_test, ["simplex", "marginals", "differences"]),
        (functools.partial(dh.correlated_t_test, folds=10), ["density", "differences"]),
        (dh.kendall_test, ["density"]),
    ],
)
@pytest.mark.parametrize("tied", [False, True])
def test_comparisons_show_the_names_and_change_no_style(test, kinds, tied):
    before = dict(mpl.rcParams)
    result = test(X, X.rename(NAMES[1]) if tied else Y, rope=0.0 if tied else 0.2, rng=0)
    for kind in kinds:
        ax = plt.subplots()[1]
        assert result.plot(ax, kind=kind) is ax
        shown = texts(ax)
        assert all(name in shown for name in NAMES)
        assert kind == "differences" or f"{result.p_better:.3f}" in shown
    assert dict(mpl.rcParams) == before


def test_other_results():
    table = pd.DataFrame(FOLDS[:2], NAMES)
    assert NAMES[0] in texts(dh.hierarchical_test(table, folds=10, rng=0).plot(kind="forest"))
    assert NAMES[0] in texts(dh.friedman_test(table.T).plot())
    assert NAMES[0] in texts(dh.independence_test(NAMES * 20, Y > 0, X > 0).plot())
    assert "Passed" in texts(dh.median_tree_test(X, X).plot())
    assert "Rejected" in texts(dh.median_tree_test([0] * 9, [1] * 500).plot())


def test_a_batch_needs_a_row():
    batch = dh.sign_test(FOLDS, rope=0.3)
    with pytest.raises(ValueError, match="row="):
        batch.plot()
    with pytest.raises(ValueError, match="row=6 is not one row"):
        batch.plot(row=6)
    with pytest.raises(ValueError, match="kind must be one of"):
        batch.plot(row=0, kind="pie")
    assert f"{batch.p_worse[4]:.3f}" in texts(batch.plot(row=4))
