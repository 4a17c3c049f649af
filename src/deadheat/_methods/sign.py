"""The sign test's posterior: a Dirichlet on the counts of wins, ties and losses."""

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import chunks
from .._engine.execution import Execution
from .._engine.threads import Work, run
from .._inputs.scores import PairedScores
from . import dirichlet


def count(scores: PairedScores, sizes: Array, execution: Execution, with_rope: bool) -> Array:
    """Return each row's wins, ties and losses, and whether its rope is 0."""
    counts = np.empty((len(sizes), 4), np.int64)

    def task(rows: slice) -> Work:
        z, margin = scores.differences(rows, at_edge=with_rope)
        ropes = scores.ropes(rows)
        margin += ropes if with_rope else 0
        counts[rows, 0] = (z > margin).sum(axis=1)
        counts[rows, 2] = (z < -margin).sum(axis=1)
        counts[rows, 3] = ropes[:, 0] == 0
        yield

    run(
        map(task, chunks(scores)),
        execution.threads(costs.VALUE_SECONDS * len(sizes) * scores.width),
    )
    counts[:, 1] = sizes - counts[:, 0] - counts[:, 2]
    return counts


def shapes(counts: Array, strength: float, place: int) -> tuple[Array, Array]:
    """Return the Dirichlet's shapes, and which rows split their ties between the sides."""
    return counts[:, :3] + strength * (np.arange(3) == 1 - place), counts[:, 3] == 1


def probabilities(counts: Array, strength: float, place: int, rule: str) -> Array:
    """Integrate once for each distinct row of counts. They are below 2**20, so they pack."""
    integral = dirichlet.shift if rule == "shift" else dirichlet.largest
    if len(counts) == 1:
        return integral(*shapes(counts, strength, place))
    packed = counts @ (1 << np.array([0, 20, 40, 60]))
    _, distinct, spread = np.unique(packed, return_index=True, return_inverse=True)
    return integral(*shapes(counts[distinct], strength, place))[spread]
