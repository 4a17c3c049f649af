"""The weighted means of many rows: drawn over shared weights, or exactly."""

import functools

import numpy as np

from .._base.aliases import Array
from .._lanes import inversion
from .._lanes.inversion import ERROR, LAST_X, NODES, Terms
from .._lanes.mean import margins
from . import sweep

tally = functools.partial(sweep.tally, margins)
record = functools.partial(sweep.record, margins)

_TERMS = 2**12
"""The terms of a row that meet the nodes at a time."""


def _characteristic(c: Array, shapes: Array, u: Array) -> tuple[Array, Array]:
    """Return the modulus and the phase of `φ`, as `[row, node]`."""
    logs, phase = np.zeros((2, *u.shape))
    for first in range(0, c.shape[1], _TERMS):
        some = slice(first, first + _TERMS)
        turns = u[:, :, None] * c[:, None, some]
        logs += np.einsum("rnt,rt->rn", np.log1p(turns * turns), shapes[:, some])
        phase += np.einsum("rnt,rt->rn", np.arctan(turns), shapes[:, some])
    return np.exp(-logs / 2), phase


def chances(terms: Terms, edges: Array, scratch: object, out: Array) -> None:
    """Write each mean's chance to exceed each of its `edges[row, edge]`."""
    values, sizes, shapes = (part.repeat(edges.shape[1], axis=0) for part in terms)
    c = sizes * (values - edges.reshape(-1, 1)) * (shapes > 0)
    weighted = shapes * c
    mean, deviation = weighted.sum(axis=1), np.sqrt((weighted * c).sum(axis=1))
    spread = np.array([mean, deviation, c.min(axis=1, initial=0), c.max(axis=1, initial=0)])
    sign = inversion.certain(*spread)
    found, rows = (1 + sign) / 2, np.flatnonzero((sign == 0) & (deviation > 0))
    c, shapes = c[rows], shapes[rows]
    shape = (shapes * (c != 0)).sum(axis=1)
    step, scale = inversion.spacing(*spread[:, rows], shape)  # type: ignore[call-arg]
    total, last = np.zeros((2, len(rows)))
    going, nodes = np.arange(len(rows)), np.arange(NODES) + 0.5
    while len(going):
        x = step[going, None] * nodes
        modulus, phase = _characteristic(c[going], shapes[going], scale[going, None] * np.sinh(x))
        added = modulus * np.sin(phase) / np.tanh(x)
        total[going] += added.sum(axis=1)
        last[going] = added[:, -1]
        going, nodes = going[(modulus[:, -1] > ERROR) & (x[:, -1] < LAST_X)], nodes + NODES
    found[rows] = inversion.chance(total, last, step, shape)
    out[:] = found.reshape(out.shape)
