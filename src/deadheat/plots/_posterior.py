"""The posterior of θ: on the simplex, and part by part."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.aliases import Array
from ._canvas import COLOURS, PLAIN, axes, legend, outcomes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CORNERS = np.array([[0, 0], [0.5, 3**0.5 / 2], [1, 0]])


def simplex(
    theta: Array, probabilities: Array, names: tuple[str, str], rule: str, ax: "Axes | None"
) -> "Axes":
    """Draw the density of `theta[draw, part]` over the regions that the rule gives each outcome."""
    ax = axes(ax, (5.2, 4.8))
    meeting = (_CORNERS[::2] if rule == "shift" else _CORNERS).mean(axis=0)
    for k, (corner, words) in enumerate(zip(_CORNERS, outcomes(names), strict=True)):
        left, right = (corner + np.delete(_CORNERS, k, axis=0)) / 2
        region = np.array([corner, left, meeting, right]).T
        ax.fill(*region, facecolor=(COLOURS[k], 0.12), linewidth=0)
        ax.fill(*region, fill=False, edgecolor="0.35", linewidth=0.8, zorder=3)
        ax.text(
            corner[0] + (-0.06, 0, 0.06)[k],
            corner[1] + (0.03 if k == 1 else -0.03),
            f"{words}\np = {probabilities[k]:.3f}",
            color=COLOURS[k],
            weight="bold",
            ha=("left", "center", "right")[k],
            va="bottom" if k == 1 else "top",
            **PLAIN,
        )
    x, y = (theta @ _CORNERS).T
    ax.hexbin(x, y, gridsize=(56, 32), extent=(0, 1, 0, 1), mincnt=1, cmap="magma_r", linewidths=0)
    ax.set(xlim=(-0.08, 1.08), ylim=(-0.16, 1.02), aspect="equal")
    ax.set_axis_off()
    return ax


def marginals(
    theta: Array, probabilities: Array, names: tuple[str, str], ax: "Axes | None"
) -> "Axes":
    """Draw one histogram for each part of `theta[draw, part]` that is not always 0."""
    ax = axes(ax)
    entries = []
    for part, p, colour, words in zip(
        theta.T, probabilities, COLOURS, outcomes(names), strict=True
    ):
        counts, edges = np.histogram(np.clip(part, 0, 1), bins=80, range=(0, 1), density=True)
        bars = ax.stairs(counts * part.any(), edges, fill=True, color=colour, alpha=0.55)
        entries.append((bars, f"{words} (p = {p:.3f})"))
    legend(ax, entries)
    ax.set(xlim=(0, 1), xlabel="share θ of each outcome", ylabel="posterior density")
    return ax


def density(
    values: Array, probabilities: Array, rope: float, texts: Sequence[str], ax: "Axes | None"
) -> "Axes":
    """Draw a histogram, coloured by its side of the rope. `texts` name the three, then the axis."""
    ax = axes(ax)
    low, high = np.quantile(values, [0.0005, 0.9995])
    least = max(1e-6 * max(abs(low), abs(high), rope), 1e-300)
    edges = np.linspace(low - least, high + least, 61)
    sides = values > rope, np.abs(values) <= rope, values < -rope
    entries, floor = [], np.zeros(60)
    for side, p, colour, word in zip(sides, probabilities, COLOURS, texts[:3], strict=True):
        top = floor + np.histogram(values[side], edges)[0] / (len(values) * (edges[1] - edges[0]))
        bars = ax.stairs(top, edges, baseline=floor, fill=True, color=colour, alpha=0.6)
        entries.append((bars, f"{word} (p = {p:.3f})"))
        floor = top
    ax.axvline(0, color="0.3", linewidth=0.6)
    band = ax.axvspan(-rope, rope, color=COLOURS[1], alpha=0.18, linewidth=0)
    legend(ax, [*entries, (band, f"rope ±{rope:g}")])
    ax.set_xlabel(texts[3], **PLAIN)
    ax.set(ylabel="posterior density", ylim=(0, 1.05 * floor.max()))
    return ax
