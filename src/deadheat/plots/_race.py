"""The course of a race, and of a search."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.aliases import Array
from ._canvas import BETTER, EQUIVALENT, WORSE, axes, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES = {
    "dropped": (EQUIVALENT, 0.7, "o"),
    "failed": (WORSE, 0.7, "x"),
    "survivor": (BETTER, 1.0, "o"),
    "best": ("black", 2.0, "o"),
}


def running_means(scores: Array, fates: list[str], best: str, ax: "Axes | None") -> "Axes":
    """Draw each row's running mean, with a mark at its last score and a colour for its fate."""
    ax = axes(ax)
    present = ~np.isnan(scores)
    means = np.nancumsum(scores, axis=1) / np.maximum(present.cumsum(axis=1), 1)
    counts = np.arange(1, scores.shape[1] + 1)
    entries = []
    for fate, (colour, width, marker) in _STYLES.items():
        rows = np.flatnonzero(np.array(fates) == fate)
        if len(rows) == 0:
            continue
        # One line broken by NaN draws a thousand candidates as quickly as one.
        x = np.concatenate([[*counts[present[row]], np.nan] for row in rows])
        y = np.concatenate([[*means[row, present[row]], np.nan] for row in rows])
        alpha = float(np.clip(4 / np.sqrt(len(rows)), 0.2, 1))
        ends = np.flatnonzero(np.isnan(x[1:]) & ~np.isnan(x[:-1])).tolist()
        (line,) = ax.plot(
            x,
            y,
            color=colour,
            linewidth=width,
            alpha=alpha,
            marker=marker,
            markersize=4,
            markevery=ends,
        )
        entries.append((line, f"best: {best}" if fate == "best" else f"{fate} ({len(rows):,})"))
    ax.set(xlabel="instances seen", ylabel="mean score so far")
    ax.locator_params(axis="x", integer=True)
    legend(ax, entries[::-1])
    return ax


def progress(
    estimates: Array, stages: list[str], sign: int, default: float | None, ax: "Axes | None"
) -> "Axes":
    """Draw each run's estimated mean score, and the best so far. The worst are cut off."""
    ax, runs = axes(ax), np.arange(1, len(estimates) + 1)
    searched = np.array(stages) == stages[0]
    best = sign * np.maximum.accumulate(sign * estimates)
    style: dict[str, Any] = {
        "markersize": 3,
        "alpha": float(np.clip(15 / len(runs) ** 0.5, 0.1, 1)),
        "mew": 0,
    }
    (dots,) = ax.plot(runs[searched], estimates[searched], "o", color=EQUIVALENT, **style)
    (last,) = ax.plot(runs[~searched], estimates[~searched], "o", color=BETTER, **style)
    (line,) = ax.plot(runs, best, color="black", drawstyle="steps-post")
    entries = [(dots, "search"), (last, "race and check"), (line, "best so far")]
    ends = [
        best[-1],
        *np.quantile(estimates, [0.05, 0.95]),
        best[0] if default is None else default,
    ]
    if default is not None:
        entries.append((ax.axhline(default, color=WORSE, linestyle="--"), "default"))
    if room := 0.08 * np.ptp(ends):
        ax.set_ylim(min(ends) - room, max(ends) + room)
    ax.set(xlabel="runs", ylabel="mean score, as the final model estimates it")
    legend(ax, entries, loc="lower right" if sign > 0 else "upper right", markerscale=2)
    return ax
