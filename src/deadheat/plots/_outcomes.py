"""A model against real outcomes: their places within the predictions, and intervals' coverage."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.aliases import Array
from ._canvas import BETTER, EQUIVALENT, PLAIN, WORSE, axes, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = (9.6, 4.6)
_SIMULATED = 4000


def band(levels: Array, n: int) -> Array:
    """Return the least and greatest shares that 95% of true models keep to at every level."""
    rng = np.random.default_rng(0)
    counts = rng.multinomial(n, np.diff(levels, prepend=0, append=1), _SIMULATED).cumsum(axis=1)
    counts = counts[:, :-1]
    ordered = np.sort(counts, axis=0)
    for skipped in range(_SIMULATED // 40, -1, -1):
        ends = ordered[[skipped, -1 - skipped]]
        if ((counts >= ends[0]) & (counts <= ends[1])).all(axis=1).mean() >= 0.95:
            break
    shares: Array = ends / n
    return shares


def _places(ax: "Axes", levels: Array, errors: Array, n: int) -> None:
    at, ends = np.r_[0, levels, 1], np.pad(100 * (band(levels, n) - levels), ((0, 0), (1, 1)))
    shaded = ax.fill_between(at, *ends, color=EQUIVALENT, alpha=0.25, linewidth=0)
    ax.axhline(0, color=BETTER, linestyle="--")
    (line,) = ax.plot(levels, 100 * errors, "o-" if len(levels) < 30 else "-", color=WORSE)
    reach = 1.5 * max(np.abs(ends).max(), 100 * np.abs(errors).max())
    ax.set(xlim=(0, 1), ylim=(-reach, reach), xlabel="level of the predicted quantile")
    ax.set_ylabel("outcomes below it, less the level (points)")
    legend(ax, [(line, "this model"), (shaded, "95% of true models stay inside")])


def _coverage(
    ax: "Axes", table: Array, words: tuple[str, str] = ("should cover", "covers")
) -> None:
    level, covered, lower, upper = 100 * table
    (even,) = ax.plot([0, 100], [0, 100], color=BETTER, linestyle="--")
    bars = ax.vlines(level, lower, upper, color=WORSE)
    (dots,) = ax.plot(level, covered, "o", color=WORSE, markersize=5)
    ax.set(xlim=(-2, 102), ylim=(-2, 102), ylabel=f"{words[1]} (%)")
    ax.set_xlabel(f"{words[0]} (%)", **PLAIN)
    legend(ax, [(dots, "this model"), (bars, "95% interval"), (even, "a true model")])


def _steps(ax: "Axes", table: Any) -> None:
    levels, names = table.level.unique(), table.step.unique()
    for level in {levels[np.abs(levels - usual).argmin()] for usual in (0.5, 0.9)}:
        own, at = table[table.level == level], np.arange(len(names))
        even = ax.axhline(100 * level, color=BETTER, linestyle="--")
        shaded = ax.fill_between(at, 100 * own.lower, 100 * own.upper, color=WORSE, alpha=0.2, lw=0)
        (line,) = ax.plot(at, 100 * own.coverage, "o-", color=WORSE, markersize=3)
    every = -(-len(names) // 8)
    ax.set_xticks(range(0, len(names), every), map(str, names[::every]), **PLAIN)
    ax.set(ylim=(0, 100), xlabel="step", ylabel="central intervals cover (%)")
    legend(ax, [(line, "this model"), (shaded, "95% interval"), (even, "a true model")])


def outcomes(
    verdict: str, places: tuple[Array, Array, int], coverage: Array, steps: Any, ax: "Axes | None"
) -> "Axes":
    """Draw both panels inside `ax`, from the levels, their errors and what the inputs are worth.

    The second is of `steps` if that is a table of the coverage by step.
    """
    ax = axes(ax, SIZE)
    ax.set_axis_off()
    ax.set_title(textwrap.fill(verdict, 100), pad=10, fontsize="medium", **PLAIN)
    _places(ax.inset_axes((0, 0, 0.5, 1)), *places)
    second = ax.inset_axes((0.6, 0, 0.4, 1))
    if steps is None:
        _coverage(second, coverage)
    else:
        _steps(second, steps)
    return ax


def reliability(verdict: str, event: str, table: Array, ax: "Axes | None") -> "Axes":
    """Draw how often an event occurred against its predicted probability."""
    ax = axes(ax, (6.4, 5.4))
    ax.set_title(textwrap.fill(verdict, 70), pad=10, fontsize="medium", **PLAIN)
    _coverage(ax, table, (f"predicted probability of {event}", "how often it occurred"))
    return ax
