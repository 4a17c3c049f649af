"""From the inputs' rank distances to a p-value each, and one for all.

With ties ordered at random, the permutation null depends only on the two sizes, so all inputs of
those sizes share one set of null distances. That makes their p-values dependent. But the inputs'
distances and the null's are exchangeable, so a rank test between the two sets is exact.

A set of null distances has 19,999 or more, and at least 999 for a rare size; its count bounds the
smallest p-value. When the verdict hangs on an input beyond every one, up to a few million more are
drawn. An input whose sample and reference are one constant gets `p = 1` and is not pooled.
"""

import math
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from ..._base.aliases import Array
from ..._engine.blocks import spans
from ..._engine.threads import run
from ..._methods import trees
from ..._methods.discoveries import qvalues
from ._measure import Measurements, deepest

_FEW_SHARE = 0.1
"""The part of the level that goes to the test for a few bad inputs. The sum has the rest."""
_DRAWS, _DRAWS_AN_INPUT, _LEAST_DRAWS = 19_999, 20, 999
_MOST_VALUES = 2**27
"""The most ranks that one set of null distances may cost: about a second."""
_DECIMALS = 9  # Distances that agree this far are tied.


@dataclass(frozen=True)
class Pooled:
    """Each input's p-value, the pooled one, and the inputs that a rejection rests on."""

    pvalues: Array
    pvalue: float
    blamed: Array
    few_only: bool
    """Whether the sum over all inputs found nothing."""


def _null(measured: Measurements, n: int, m: int, draws: int, rng: np.random.Generator) -> Array:
    """Return the sorted distances of `draws` random splits of `n + m` distinct values."""
    design, execution = deepest(n, m, measured.kind), measured.execution
    values, out = np.arange(float(n + m))[None], np.empty((1, draws))
    parts = spans(draws, 2**14)
    keys = rng.integers(2**32, size=(len(parts), 1, 4), dtype=np.uint32)

    def job(backend: ModuleType) -> None:
        tasks = (
            design.null(backend, key, values[:, :n], values[:, n:], out[:, part])
            for key, part in zip(keys, parts, strict=True)
        )
        run(tasks, min(len(parts), execution.threads(design.seconds(1, draws, compiled=True))))

    execution.on_backend("trees", design.seconds(1, draws, compiled=False), job)
    return np.sort(out[0].round(_DECIMALS))


def _exceeding(distances: Array, null: Array) -> Array:
    return len(null) - null.searchsorted(distances)


def _savage(distances: Array, null: Array, rng: np.random.Generator) -> tuple[float, float]:
    """Sum the inputs' expected `-log p` by rank among all distances. Also return its variance."""
    count, size = len(distances), len(distances) + len(null)
    shuffled = rng.permutation(size)
    order = shuffled[np.argsort(np.concatenate([distances, null])[shuffled], kind="stable")]
    scores = np.cumsum(1 / np.arange(size, 0, -1))
    return float(scores[order < count].sum()), count * len(null) * float(scores.var()) / (size - 1)


def pool(measured: Measurements, alpha: float) -> Pooled:
    """Test for errors at many inputs and for gross ones at a few, and join the two tests."""
    from scipy.special import gammaincc

    used = np.flatnonzero(measured.informative)
    every, count = np.ones(len(measured.informative)), len(used)
    if count == 0:
        return Pooled(every, 1.0, used, True)
    rng = np.random.default_rng([*measured.execution.key.ravel().tolist(), 2])
    distances, sizes = measured.statistics[used].round(_DECIMALS), measured.sizes[:, used]
    exceeding, draws = np.empty((2, count), np.int64)
    total, variance = 0.0, measured.shared_variance()
    for (n, m), (rows,) in trees.alike(sizes, count):
        own = distances[rows]
        wanted = max(_DRAWS * len(own) // count, _DRAWS_AN_INPUT * len(own))
        null = _null(measured, n, m, max(min(wanted, _MOST_VALUES // n), _LEAST_DRAWS), rng)
        exceeding[rows], draws[rows] = _exceeding(own, null), len(null)
        score, spread = _savage(own, null, rng)
        total, variance = total + score, variance + spread
    # Fisher's sum is gamma distributed. Here the gamma gets the sum's own mean and variance.
    many = float(gammaincc(count**2 / variance, total * count / variance)) / (1 - _FEW_SHARE)

    def few() -> Array:
        return qvalues((1 + exceeding) / (1 + draws)) / (_FEW_SHARE if count > 1 else 1)

    many = many if count > 1 else 1.0
    beyond = np.flatnonzero(exceeding == 0)
    if len(beyond) and min(many, few().min()) > alpha:
        # The verdict may hang on how far the farthest input lies beyond every null distance.
        n, m = farthest = sizes[:, beyond[distances[beyond].argmax()]].tolist()
        rows = beyond[(farthest == sizes[:, beyond].T).all(axis=1)]
        more = min(math.ceil(2 * count / (_FEW_SHARE * alpha)), _MOST_VALUES // n)
        exceeding[rows] = _exceeding(distances[rows], _null(measured, n, m, more, rng))
        draws[rows] += more

    every[used], each = (1 + exceeding) / (1 + draws), few()
    pvalue = min(max(min(many, float(each.min())), 1e-300), 1.0)
    return Pooled(every, pvalue, used if many <= alpha else used[each <= alpha], many > alpha)
