import matplotlib.pyplot as plt
import numpy as np
import pytest

import deadheat as dh

pytestmark = pytest.mark.lowest


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_the_panels_show_the_result():
    rng = np.random.default_rng(0)
    samples = {f"$\\bad_{k}$": rng.normal(3 * (k == 4), size=20 + k) for k in range(30)}
    result = dh.calibrate(samples, rng.normal(size=(30, 500)), rng=0)
    ax = result.plot()
    ax.figure.canvas.draw()
    pvalues, bias, worst, *rest = ax.child_axes
    assert ax.get_title().startswith("Rejected")
    assert pvalues.patches[0].get_data().values.sum() == 30
    assert bias.lines[-1].get_ydata() == pytest.approx(100 * result.node_bias)
    assert worst.get_title().startswith("input $\\bad_4$ ")
    assert worst.lines[1].get_xdata()[1:].tolist() == sorted(samples["$\\bad_4$"])
    assert len(rest) == 2


def test_one_constant_input_draws_on_given_axes():
    ax = plt.subplots()[1]
    assert dh.calibrate([1] * 7, [1] * 7).plot(ax) is ax
    ax.figure.canvas.draw()
    assert len(ax.child_axes) == 3
