"""Whether a model is close enough to its references, by the mean square of errors in coverage.

At each input, the model's seven medians of depth 3, and the three central intervals between them,
cover some share of the reference. The error is the root mean square over the inputs of that share
less the nominal one, after taking out what the noise of sampling adds. So errors of opposite signs
do not cancel. The model is close enough if a t-test shows all ten errors within the rope, and not
close enough if it shows one beyond it after Bonferroni's correction.
"""

import numpy as np

from ..._base.aliases import Array
from ..._methods import trees
from ._coverage import Closeness, bridge, central
from ._measure import DEPTH


def _contrasts(levels: Array) -> Array:
    """Return the matrix from errors at these levels to those of quantiles and central intervals."""
    lower, upper = central(levels)
    each = np.eye(len(levels))
    return np.vstack([each, each[upper] - each[lower]])


def of_samples(node_errors: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """Return `[input, claim]`: the errors, their variance by chance, and the reference's part."""
    contrasts, (n, m) = _contrasts(np.arange(1, 2**DEPTH) / 2**DEPTH), sizes[..., None]
    spreads = np.empty((len(n), len(contrasts)))
    for size in np.unique(n).tolist():
        levels, both = (
            (trees.positions(size, DEPTH).ravel() + 1) / (size + 1),
            np.tile(contrasts, 2) / 2,
        )
        spreads[n[:, 0] == size] = np.diag(both @ bridge(levels) @ both.T)
    theirs = spreads * (n + 1) / (n + 2) / m
    return node_errors @ contrasts.T, spreads / (n + 2) + theirs, theirs


def of_quantiles(errors: Array, levels: Array, m: Array) -> tuple[Array, Array, Array]:
    """Return the same for quantiles, whose only noise is the reference's."""
    contrasts = _contrasts(levels)
    noise = np.diag(contrasts @ bridge(levels) @ contrasts.T) / m[:, None]
    return errors, noise, noise


def closeness(found: tuple[Array, Array, Array], shared: bool, rope: float) -> Closeness:
    """Test each claim's mean squared error, less what chance adds, against the squared rope."""
    from scipy.special import stdtr

    errors, noise, theirs = found
    squares, count = errors**2 - noise, len(errors)
    # On the rope's edge the squares would vary at least this much, whatever these few show.
    least = (2 * noise**2 + 4 * noise * rope**2).mean(axis=0)
    variance = np.maximum(squares.var(axis=0), least) / count
    if shared:
        variance += (2 * theirs**2 + 4 * theirs * rope**2).mean(axis=0)
    scores = (squares.mean(axis=0) - rope**2) / np.sqrt(variance)
    top, df = float(scores.max()), max(count - 1, 1)
    return Closeness(float(stdtr(df, top)), min(float(stdtr(df, -top)) * len(scores), 1.0))
