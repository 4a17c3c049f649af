"""From the cumulants of a posterior's contests to its three probabilities, without draws.

A contest is positive where the quantity that is tested lies beyond one edge of the rope. A
case is one row of a batch with its prior at one place. It is a row of a float32 table, and one lane
of a block while it is settled.
"""

from .._base.aliases import Array
from .primitives import Lanes, load, select, sqrt, store
from .variates import exp_of_minus

# The fields of a contest.
MEAN, VARIANCE, THIRD, FOURTH = range(4)  # its cumulants
FIFTH = 4  # the sum of the weights' absolute fifth powers, which is what the series leaves out
CURVED = 5  # the part of the variance that is not linear in the weights
FIELDS = 6

# The columns of a case.
BETTER = 0  # where the contest at the rope's upper edge begins
WORSE = FIELDS  # and that at its lower edge
SPLIT = 2 * FIELDS  # 1 if the rope is 0
BLUR = SPLIT + 1  # the deviation of an edge that varies with the weights, as that of τ-b does
OF_TAU = BLUR + 1  # 1 if the contests are those of Kendall's τ
COLUMNS = OF_TAU + 1

ERROR = 3
"""The column of an answer that bounds its error, after the three probabilities."""

_LEAST_ERROR = 5e-5  # of float32


def _size(values: Lanes) -> Lanes:
    return select(values < 0.0, 0.0 - values, values)


def _clipped(values: Lanes, low: float, high: float) -> Lanes:
    return select(values > low, select(values < high, values, high), low)


def _normal(score: Lanes) -> Lanes:
    """Return the normal distribution function, by formula 26.2.17 of Abramowitz and Stegun."""
    t = 1.0 / (1.0 + _size(score) * 0.2316419)
    series = 0.31938153 + t * (
        -0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))
    )
    tail = exp_of_minus(score * score * 0.5) * t * series * 0.3989422804
    return select(score > 0.0, 1.0 - tail, tail)


def _error(x: Lanes, score: Lanes, skew: Lanes, fifth: Lanes, curved: Lanes) -> Lanes:
    """Bound a contest's error by the terms that its series leaves out, which fade in the tails.

    The constants are 1.25 times the least that covered the rows they were fitted to. The manual's
    evidence is from other rows.
    """
    fading, curved = exp_of_minus(score * score * (1 / 8)), _clipped(curved, 0.0, 1.0)
    cube, square = skew * skew * skew, curved * curved
    near = curved * (sqrt(curved) * 0.359 + curved * 0.429 + skew * 0.345) + cube * 0.128
    near = near + fifth * (fifth * 0.631 + 0.03)
    middle = curved * (sqrt(curved) * 0.005 + skew * 0.041) + square * square * 0.065
    middle = middle + cube * 0.001 + fifth * 0.004
    far = square * square * 0.199 + cube * 0.002 + fifth * (fifth * 0.063 + 0.009)
    return _clipped(
        fading * (fading * near + middle) + exp_of_minus(_size(x) * 0.6) * far, 0.0, 1.0
    )


def _error_of_tau(x: Lanes, score: Lanes, skew: Lanes, fifth: Lanes, curved: Lanes) -> Lanes:
    """Do the same for τ, whose curved part is spread over many directions and does less harm."""
    fading, curved = exp_of_minus(score * score * (1 / 8)), _clipped(curved, 0.0, 1.0)
    cube, fourth = skew * skew * skew, curved * curved * curved * curved
    centre = curved * sqrt(curved) * 0.094 + fifth * fifth * 0.332
    near = fading * fading * centre + cube * 0.013 + fourth * 1.256
    middle = curved * skew * 0.026 + cube * 0.036 + fifth * 0.074
    far = cube * 0.0045 + fifth * fifth * 0.018 + fourth * 0.269
    return _clipped(
        fading * (fading * near + middle) + exp_of_minus(_size(x) * 0.6) * far, 0.0, 1.0
    )


def _blurred(score: Lanes, blur: Lanes) -> Lanes:
    """Bound the change in a chance whose edge varies by `blur` of the contest's deviation."""
    tail = 0.0 - _clipped(_size(score), 0.0, 6.0)
    own = _normal(tail)
    wider = _normal(tail / (1.0 + blur)) - own
    narrower = own - _normal(tail / _clipped(1.0 - blur, 0.1, 1.0))
    moved = blur * (1.0 + blur) * exp_of_minus(tail * tail * 0.5) * 0.1
    change: Lanes = select(wider > narrower, wider, narrower) + moved
    return change


def _contest(block: Array, at: int) -> tuple[Lanes, Lanes]:
    """Return the chance that a contest is positive, by Cornish and Fisher, and its error."""
    variance = load(block, at + VARIANCE) + 1e-6
    sd = sqrt(variance)
    x = _clipped(load(block, at + MEAN) / sd, -1e3, 1e3)
    skew = load(block, at + THIRD) / variance / sd
    kurtosis = load(block, at + FOURTH) / variance / variance
    # The polynomial is held back in the tails, where it would outgrow what it corrects.
    near = _clipped(x, -3.0, 3.0)
    square, room = near * near, 0.5 + _size(near) * 0.4
    second = skew * skew * (square * (4 / 36) - 7 / 36) - kurtosis * (square - 3.0) * (1 / 24)
    bend = skew * (square - 1.0) * (1 / 6) + near * second / (1.0 + _size(kurtosis) * square * 0.1)
    # Rounding makes a score that is 0 by symmetry exactly that.
    score = ((x + _clipped(bend / room, -1.0, 1.0) * room) + 96.0) - 96.0
    fifth = load(block, at + FIFTH) / variance / variance / sd
    left_out = x, score, _size(skew), fifth, load(block, at + CURVED) / variance
    error = select(load(block, OF_TAU) > 0.5, _error_of_tau(*left_out), _error(*left_out))
    return _normal(score), error + _blurred(score, _clipped(load(block, BLUR) / sd, 0.0, 1e3))


def settle(block: Array) -> None:
    """Overwrite the first rows of `block[column, lane]` with each case's answer."""
    (better, upper_error), (worse, lower_error) = _contest(block, BETTER), _contest(block, WORSE)
    has_rope = load(block, SPLIT) < 0.5
    equivalent = select(has_rope, _clipped(1.0 - (better + worse), 0.0, 1.0), 0.0)
    error = upper_error + select(has_rope, lower_error, 0.0)
    store(block, 0, better)
    store(block, 1, equivalent)
    store(block, 2, worse)
    store(block, ERROR, _clipped(error + _LEAST_ERROR, 0.0, 1.0))
