"""Exact probabilities for a three-part Dirichlet: where the shift is, and which part leads."""

import numpy as np

from .._base.aliases import Array
from .._engine.blocks import spans
from .._lanes import signs
from .._lanes.signs import outweighs

_NODES = 96


def _quadrature(shapes: Array) -> Array:
    """Integrate `pdf_k(t) · Π cdf_j(t)` over the gamma variables, by the trapezoid rule.

    The substitution `t = log(1 + e^v)²` makes the integrand decay at both ends and gives its peak
    about the same width for every shape, so a fixed number of nodes is good to 1e-10.
    """
    from scipy import special

    root = np.sqrt(shapes.max(axis=1))
    low = np.maximum(root - 6.5, 0) - np.where(root < 7, 2 + 12 / root**2, 0)
    v = np.linspace(low, root + 6, _NODES, axis=-1)[:, None, :]
    softplus = np.logaddexp(0, v)
    t, a = softplus**2, shapes[:, :, None]
    safe = np.where(a > 0, a, 1)
    cdf = np.where(a > 0, special.gammainc(safe, t), 1)
    pdf = np.exp((safe - 1) * np.log(t) - t - special.gammaln(safe)) * (a > 0)
    others = cdf[:, [1, 0, 1]] * cdf[:, [2, 2, 0]]
    mass = (pdf * others * (softplus * special.expit(v))).sum(axis=2)
    result: Array = mass / (mass[:, 0] + mass[:, 2] + mass[:, 1])[:, None]
    return result


def _two_sides(shapes: Array) -> Array:
    better, worse = shapes[:, 0], shapes[:, 2]
    return np.column_stack([outweighs(better, worse), 0 * better, outweighs(worse, better)])


def largest(shapes: Array, split: Array) -> Array:
    """Return the probability that each part is the largest.

    Rows with `split` share the middle part evenly between the sides, where it cancels.
    """
    out = np.empty(shapes.shape)
    out[split] = _two_sides(shapes[split])
    rest = np.flatnonzero(~split)
    for chunk in spans(len(rest), 256):
        out[rest[chunk]] = _quadrature(shapes[rest[chunk]])
    return out


def majority(shapes: Array, split: Array) -> Array:
    """Return the probability that each part exceeds ½."""
    sides = _two_sides(shapes) * (shapes[:, [0]] + shapes[:, [2]] > 0)
    return np.where(
        split[:, None], sides, outweighs(shapes, shapes[:, [1, 0, 1]] + shapes[:, [2, 2, 0]])
    )


def shift(shapes: Array, split: Array) -> Array:
    """Return the probability that each side exceeds ½, and between them that neither does."""
    return np.column_stack(signs.shift(shapes[:, 0], shapes[:, 1], shapes[:, 2], ~split))
