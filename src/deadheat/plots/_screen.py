"""The effects of screened columns against the rope, and the markers of classes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.aliases import Array
from ._canvas import BETTER, EQUIVALENT, PLAIN, axes, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST = 28


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…"


def effects(
    names: Sequence[tuple[str, str]],
    ends: Array,
    selected: Array,
    rope: float,
    title: str,
    ax: "Axes | None",
) -> "Axes":
    """Draw `ends[effect or lower or upper, column]`. `names` has each column's name and test."""
    ax, rows = axes(ax, (6.4, 1.6 + 0.22 * len(names))), np.arange(len(names))
    entries: list[tuple[object, str]] = []
    for kept, colour, words in (selected, BETTER, "selected"), (~selected, EQUIVALENT, "left out"):
        if kept.any():
            ax.hlines(rows[kept], ends[1, kept], ends[2, kept], color=colour)
            entries.append((ax.plot(ends[0, kept], rows[kept], "o", color=colour, ms=4)[0], words))
    entries.append((ax.axvspan(-rope, rope, color=EQUIVALENT, alpha=0.15, lw=0), "rope"))
    ax.axvline(0, color=EQUIVALENT, lw=0.6)
    texts = [_short(name) + ("" if test == "trend" else f" ({test})") for name, test in names]
    ax.set_yticks(rows, texts, fontsize="small", **PLAIN)
    ax.set(ylim=(len(names) - 0.4, -0.6), title=title)
    ax.set_xlabel("correlation of ranks, with its 95% interval")
    legend(ax, entries)
    return ax


def dots(
    labels: Sequence[str], names: Sequence[str], shares: Array, auc: Array, ax: "Axes | None"
) -> "Axes":
    """Draw `[label, column]` as dots, whose areas are the `shares` and whose colours the `auc`."""
    ax = axes(ax, (max(6.4, 3 + 0.22 * len(labels)), 2.4 + 0.2 * len(names)))
    across, down = np.indices(shares.shape).reshape(2, -1)
    drawn = ax.scatter(
        across,
        down,
        110 * shares.ravel(),
        auc.ravel(),
        cmap="RdBu_r",
        vmin=0,
        vmax=1,
        ec="0.5",
        lw=0.4,
    )
    ax.figure.colorbar(drawn, ax=ax, label="AUC against the rest", shrink=0.6)
    ax.set_xticks(range(len(labels)), map(_short, labels), rotation=40, ha="right", **PLAIN)
    ax.set_yticks(range(len(names)), map(_short, names), fontsize="small", **PLAIN)
    ax.set(xlim=(-0.6, len(labels) - 0.4), ylim=(max(len(names), 1) - 0.4, -0.6))
    ax.set_title("Area: the share of nonzero values" if names else "No markers", fontsize="medium")
    return ax
