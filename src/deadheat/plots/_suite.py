"""Many algorithms at once: a heat map of the verdicts, and a diagram of the ranks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.aliases import Array
from ._canvas import BETTER, COLOURS, MARKERS, PLAIN, axes, legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_LABEL = 34
_LETTER = 0.075  # inches, at the labels' size
_MOST_ANNOTATED = 14
_PALE = 0.3
COLUMN, PAGE = 3.4, 7.0
"""A journal's widths in inches: one column, and both."""


def shortened(name: str, most: int) -> str:
    """Cut the middle out of a long name."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


def labels(names: Sequence[str], places: Array, longest: int = LONGEST_LABEL) -> list[str]:
    """Fit names to an axis. If any is cut, all get their place in the ranking to tell them by."""
    if max(map(len, names)) <= longest:
        return list(names)
    both = zip(places, names, strict=True)
    return [f"{place}. {shortened(name, longest)}" for place, name in both]


def _margin(names: Sequence[str]) -> float:
    return _LETTER * max(map(len, names))


def width(names: Sequence[str], longest: int) -> float:
    """Return one column's width if the names are few and no longer than this, or else two."""
    return COLUMN if len(names) <= 20 and max(map(len, names)) <= longest else PAGE


def printed_sizes(names: Sequence[str], columns: int) -> tuple[tuple[float, float], ...]:
    """Return the sizes in print of the heat map and of the rank diagram."""
    few, margin = len(names) <= _MOST_ANNOTATED, 0.7 * _margin(names)
    heat = width(names, 10) if columns <= 8 else PAGE, len(names) * (0.3 if few else 0.115)
    rows = len(names) * (0.17 if few else 0.115)
    return (heat[0], heat[1] + 0.75 * margin + 0.6), (width(names, 16), max(rows, 0.6) + 0.85)


def heatmap_size(names: Sequence[str], columns: int) -> tuple[float, float]:
    """Return a figure's size in inches."""
    cell = 0.55 if len(names) <= _MOST_ANNOTATED else 0.19
    width = _margin(names) + max(cell * columns, 2.6) + 0.9
    return width, 0.75 * _margin(names) + max(cell * len(names), 1.3) + 0.9


def heatmap(
    p: Array, decided: Array, names: Sequence[str], columns: Array, ax: "Axes | None"
) -> "Axes":
    """Colour `p[row, column, part]` by its leading part. `columns` are indices of `names`."""
    ax = axes(ax, heatmap_size(names, len(columns)))
    from matplotlib.colors import to_rgb
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    tested, leading = ~np.isnan(p[..., 0]), p.argmax(axis=2)
    leading[tested & (p[..., 0] == p[..., 2])] = 1  # an even pair leans to neither side
    colours = np.array([to_rgb(colour) for colour in COLOURS])
    strength = np.where(decided, 1, _PALE * tested)[..., None]
    ax.pcolormesh(1 - strength * (1 - colours[leading]), edgecolors="white", linewidth=0.6)
    few = len(names) <= _MOST_ANNOTATED
    for part, marker in enumerate(MARKERS):
        y, x = np.nonzero(tested & decided & (leading == part))
        ax.scatter(x + 0.5, y + (0.27 if few else 0.5), 12, "white", marker=marker, linewidths=0)
    for row, column in np.argwhere(tested) if few else ():
        ax.text(
            column + 0.5,
            row + (0.68 if decided[row, column] else 0.5),
            f"{p[row, column].max():.3f}",
            ha="center",
            va="center",
            color="white" if decided[row, column] else "black",
            fontsize="small",
        )
    across = [names[k] for k in columns]
    ax.set_yticks(np.arange(len(names)) + 0.5, names, fontsize="small", **PLAIN)
    ax.xaxis.tick_top()
    ax.set_xticks(
        np.arange(len(columns)) + 0.5,
        across,
        fontsize="small",
        rotation=45 if few else 90,
        ha="left",
        va="baseline" if few else "center",
        rotation_mode="anchor",
        **PLAIN,
    )
    ax.set(xlim=(0, len(columns)), ylim=(len(names), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    words = ("row better", "equivalent", "column better")
    keys: list[tuple[object, str]] = [
        ((Patch(color=colour), Line2D([], [], color="white", marker=shape, ms=3, ls="")), word)
        for colour, shape, word in zip(COLOURS, MARKERS, words, strict=True)
    ]
    keys.append((Patch(color=tuple(1 - _PALE * (1 - colours[1]))), "pale: undecided"))
    legend_below(ax, keys, 2, 4)
    return ax


def cliques(joined: Array) -> list[list[int]]:
    """Cover the joined pairs with groups in which every two are joined.

    Equivalence is not transitive and need not follow the ranks, so a group may skip a row.
    """
    uncovered, groups = np.triu(joined, 1), []
    while uncovered.any():
        group = np.argwhere(uncovered)[0].tolist()
        for other in np.argsort(np.abs(np.arange(len(joined)) - np.mean(group)), kind="stable"):
            if other not in group and joined[other, group].all():
                group.append(int(other))
        uncovered[np.ix_(group, group)] = False
        groups.append(sorted(group))
    return groups


def _lanes(groups: list[list[int]]) -> list[int]:
    """Give each group the first lane in which it touches no other."""
    ends: list[int] = []
    lanes = [0] * len(groups)
    for k in sorted(range(len(groups)), key=groups.__getitem__):
        lanes[k] = next((j for j, end in enumerate(ends) if end < groups[k][0]), len(ends))
        ends[lanes[k] : lanes[k] + 1] = [groups[k][-1]]
    return lanes


def rank_diagram_size(names: Sequence[str]) -> tuple[float, float]:
    """Return a figure's size in inches."""
    return 6 + _margin(names), 1.3 + len(names) * (0.3 if len(names) <= _MOST_ANNOTATED else 0.19)


def rank_diagram(ranks: Array, joined: Array, names: Sequence[str], ax: "Axes | None") -> "Axes":
    """Draw rows of (mean rank, lower, upper, P(best)), and bars for the `joined` pairs."""
    ax = axes(ax, rank_diagram_size(names))
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator

    rows, last = np.arange(len(names)), max(2, np.ceil(np.nanmax(ranks[:, 2])))
    ax.hlines(rows, ranks[:, 1], ranks[:, 2], color=BETTER, linewidth=1.5)
    ax.scatter(ranks[:, 0], rows, s=22, color=BETTER, zorder=3)
    groups = cliques(joined)
    lanes = _lanes(groups)
    width = max(lanes, default=-1) + 1
    step = (last - 1) * min(0.045, 0.8 / max(width, 1))
    edge = last + 0.03 * (last - 1)
    for group, lane in zip(groups, lanes, strict=True):
        x, members = edge + step * (lane + 1), np.array(group)
        adjacent = np.diff(members) == 1
        ax.vlines(
            np.full(len(adjacent), x),
            members[:-1],
            members[1:],
            color="0.15",
            linewidths=np.where(adjacent, 2.2, 0.6).tolist(),
        )
        ax.plot(np.full(len(group), x), group, "o", color="0.15", markersize=4, gid="equivalent")
    right = edge + step * (width + 1) * bool(width)
    if groups:
        ax.axvspan(edge, right, color="0.5", alpha=0.1, linewidth=0)
    keys = [(Line2D([], [], color=BETTER, marker="o", markersize=4), "95% interval")]
    bar = Line2D([], [], color="0.15", marker="|", markersize=9, markeredgewidth=2.2, linestyle="")
    legend_below(ax, keys + [(bar, "found equivalent")] * bool(groups), 2)
    ticks = MaxNLocator(8, integer=True).tick_values(1, last)
    ax.set_xticks([1, *(t for t in ticks if 1 + (last - 1) / 25 < t <= last)])
    ax.set_yticks(rows, names, fontsize="small", **PLAIN)
    ax.set(xlim=(1 - 0.03 * (last - 1), right), ylim=(len(names) - 0.4, -0.6))
    ax.set_xlabel("mean rank (1 is best)")
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    side = ax.secondary_yaxis("right")
    side.set_yticks(
        rows, ["" if np.isnan(p) else f"{p:.3f}" for p in ranks[:, 3]], fontsize="small"
    )
    side.set_ylabel("P(best)")
    return ax
