"""Say what is wrong with a model that failed.

The squared distance between two quantile functions splits into three parts: the difference of the
means, that of the standard deviations, and one minus the correlation, which no shift or stretch
changes. Each part is compared with that of control samples, which are drawn from the reference.
Errors upwards and downwards are summed apart, so that they cannot cancel between inputs.

A fault is named if it is three standard errors clear and at least 0.4 of the largest. Under very
heavy tails the words describe the central three quarters.
"""

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted
from ..._engine.execution import words
from ._ranks import gather

EVIDENCE_SHAPE = (2, 2, 5)
"""All values or the central ones; the excess over the controls or its variance; the fault."""
_UP, _DOWN, _WIDE, _NARROW, _SHAPE = range(5)
_KINDS = (_UP, _DOWN), (_WIDE, _NARROW), (_SHAPE,)
_WORDS = "shifted", "shifted", "too wide", "too narrow", "wrong shape"

_CLEAR = 3.0
"""A fault is named when it is this many standard errors above the controls, ..."""
_MINOR = 0.4
"""... and at least this share of the largest fault."""
_HEAVY = 3.0
"""Tails are heavy when they make the controls' spread this many times noisier."""
_MOST_SHIFT = 4.0  # standard deviations, so that one input cannot outweigh all others
_NEGLIGIBLE = 1e-12


def controls_for(count: int) -> int:
    """Return how many control samples each of `count` inputs needs."""
    return min(max(1000 // count, 3), 100)


def _parts(rows: Array, target: Array) -> tuple[Array, Array, Array, Array]:
    """Compare `rows[input, sample, :]` with the target quantiles.

    Return the difference of the means, both standard deviations, and the correlation.
    """
    size = rows.shape[-1]
    ours, theirs = (np.einsum("...k->...", values) / size for values in (rows, target))
    rows, target = rows - ours[..., None], target - theirs[..., None]
    own, true, joint = (
        np.einsum("...k,...k->...", a, b) / size
        for a, b in ((rows, rows), (target, target), (rows, target))
    )
    own, true = np.sqrt(own), np.sqrt(true)
    varies = np.minimum(own, true) > _NEGLIGIBLE
    return ours - theirs, own, true, np.divide(joint, own * true, np.ones_like(own), where=varies)


def _evidence(apart: Array, own: Array, true: Array, correlation: Array, noise: float) -> Array:
    """Return each fault's excess over the controls' mean, and the variance of that by chance."""
    shift = (apart / (np.maximum(own, true) + _NEGLIGIBLE)).clip(-_MOST_SHIFT, _MOST_SHIFT)
    spread = 2 * (own - true) / (own + true + _NEGLIGIBLE)
    sides = np.maximum([shift, -shift, spread, -spread], 0) ** 2
    faults = np.concatenate([sides, [2 * (1 - correlation)]])
    controls = noise * faults[..., 1:]
    variance = controls.var(axis=-1, ddof=1) * (1 + 1 / controls.shape[-1])
    return np.array([faults[..., 0] - controls.mean(axis=-1), variance]).transpose(2, 0, 1)


def examine(
    samples: Array, references: Array, keys: Array, controls: int
) -> tuple[Array, Array, Array]:
    """Return each sorted sample's shift, its ratio of spreads, and its evidence for `diagnose`."""
    (count, n), m = samples.shape, references.shape[1]
    picks = np.sort((words(keys, 2**31, controls * n) * m >> 32).reshape(count, controls, n))
    rows = np.concatenate([samples[:, None], gather(references, picks)], axis=1)
    target = references.take(((np.arange(n) + 0.5) * m / n).astype(np.intp), axis=1)[:, None]
    peak = np.maximum(np.abs(samples).max(axis=1), np.abs(references[:, [0, -1]]).max(axis=1))
    scale = np.where(peak > 0, peak, 1)[:, None, None]
    rows, target = rows / scale, target / scale
    central = slice((n + 4) // 8, n - (n + 4) // 8)
    views = _parts(rows, target), _parts(rows[..., central], target[..., central])
    # A true sample also meets the reference's own noise, which the controls do not.
    evidence = np.stack([_evidence(*view, 1 + n / m) for view in views], axis=1)
    apart, own, true = (part[:, 0] for part in views[0][:3])
    unit = np.where(true > _NEGLIGIBLE, true, np.nan)
    return apart / unit, own / unit, evidence


def _faults(excess: Array, error: Array) -> list[int]:
    """Return the faults that are clear and not minor, the largest kind first."""
    clear = excess > _CLEAR * error + _NEGLIGIBLE
    sizes = {}
    for kind in _KINDS:
        sides = list(kind)
        if clear[sides].any():
            # A small error of one sign adds to one side nearly what it takes from the other.
            sizes[kind] = max(excess[sides].sum(), 0.0)
    if clear[_SHAPE] and (_WIDE, _NARROW) in sizes:
        # Other tails alone make a sample's spread stray further than the controls' do.
        sizes[_WIDE, _NARROW] -= excess[_SHAPE]
    return [
        fault
        for kind in sorted(sizes, key=lambda kind: -sizes[kind])
        for fault in sorted(kind, key=lambda fault: -excess[fault])
        if clear[fault]
        and sizes[kind] >= _MINOR * max(sizes.values())
        and excess[fault] >= _MINOR / 2 * excess[list(kind)].max()
    ]


def diagnose(evidence: Array) -> tuple[tuple[str, ...], str]:
    """Name the faults of these inputs, in single terms and in a phrase."""
    excess, variance = evidence.sum(axis=0, dtype=np.float64).transpose(1, 0, 2)
    errors = np.sqrt(variance)
    # Under heavy tails the extreme values drown everything, and only the central ones can tell.
    whole, central = errors[:, [_WIDE, _NARROW]].sum(axis=1)
    views = (1, 0) if whole > _HEAVY * central else (0, 1)
    faults = next(filter(None, (_faults(excess[view], errors[view]) for view in views)), [])
    phrases = {
        _UP: "shifted up",
        _DOWN: "shifted down",
        _WIDE: "too wide",
        _NARROW: "too narrow",
        _SHAPE: "of the wrong shape",
    }
    if _UP in faults and _DOWN in faults:
        phrases[_UP] = phrases[_DOWN] = "shifted up at some inputs and down at others"
    if _WIDE in faults and _NARROW in faults:
        phrases[_WIDE] = phrases[_NARROW] = "too narrow at some inputs and too wide at others"
    terms = tuple(dict.fromkeys(_WORDS[fault] for fault in faults))
    return terms, ", and ".join(dict.fromkeys(phrases[fault] for fault in faults))


def verdict(pvalue: float, alpha: float, count: int, phrase: str, where: str = "") -> str:
    """Say whether the model passed, and if not, what is wrong."""
    p = f"p = {pvalue:.2g}" if pvalue >= 1e-10 else "p < 1e-10"
    test = f"at the {100 * alpha:g}% level ({p}, {counted(count, 'input')})"
    if pvalue > alpha:
        return f"Passed {test}: no error in the model's distributions was found."
    cause = f"the model is {phrase}" if phrase else "the kind of error is not clear"
    return f"Rejected {test}: {where}{cause}."
