"""A traced function does in compiled code what it does in Python."""

import numba
import numpy as np
import pytest

from deadheat._kernels.tracing import trace

pytestmark = pytest.mark.lowest

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is traced")


def _weighted(pair, weight):
    return 2 - pair[0] / weight, abs(-pair[1]) ** 0.5


def _nested(out, at, pair, weight):
    for k in range(2):
        out[at, k] = _weighted(pair, weight)[k] + (weight == 3)
    return (1 << at, out[at][0] > 0), 0.25


def _branching(x):
    return x if x > 0 else -x


def test_tuples_arrays_constants_and_mixed_types():
    trace(_nested)
    compiled = numba.njit(lambda *arguments: _nested(*arguments))
    found, wanted = np.zeros((2, 2, 2))
    assert compiled(found, 1, (7, 2.25), 3) == _nested(wanted, 1, (7, 2.25), 3)
    assert found.tolist() == wanted.tolist() == [[0, 0], [2 - 7 / 3 + 1, 2.5]]


def test_a_branch_on_the_data_is_refused():
    trace(_branching)
    with pytest.raises(Exception, match="cannot branch on its data"):
        numba.njit(lambda x: _branching(x))(1.0)
