import numpy as np
import pytest

from deadheat._engine.execution import Execution
from deadheat._inputs.scores import PairedScores
from deadheat._methods import summary


@pytest.mark.parametrize("dtype", [float, np.float32, int])
@pytest.mark.parametrize("greater", [True, False])
def test_a_summary_equals_the_literal_sums(backend, dtype, greater):
    x, y = np.random.default_rng(0).integers(0, 9, (2, 5, 37)).astype(dtype)
    if dtype is not int:
        x[1, :4] = np.nan
    scores = PairedScores.read(x, y[0], 2, greater, -1, "omit")
    found = summary.of_pairs(scores, None, Execution.check(0, 1, backend))
    for row, z in zip(found.T, (x - y[0]) * (1 if greater else -1), strict=True):
        u = z[~np.isnan(z)].astype(float) / 2
        counts = len(u), sum(u > 1), sum(u < -1), sum(u == 0)
        wanted = *counts, u.sum(), (u**2).sum(), (u**3).sum(), np.abs(u).max(), 0, 1
        assert row == pytest.approx(wanted, rel=1e-5, abs=1e-4)
