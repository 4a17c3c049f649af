"""The figures that papers ask for. Each tells its parts by shape too, so that it reads in grey."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.aliases import Array
from ._canvas import (
    BETTER,
    COLOURS,
    EQUIVALENT,
    MARKERS,
    PLAIN,
    axes,
    legend,
    legend_below,
    outcomes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PROFILES = 8
_LINES = "#0072B2", "#D55E00", "#009E73", "#000000", "#A8457F", "#2B8CBE", "#A67300", "#666666"
_DASHES = "-", "--", "-.", ":"
_SHAPES = "osD^vPX*"
_OUTLYING = 5
_MOST_DOTS = 2_000
"""More dots than this are drawn as an image, which keeps the file small."""


def _plain_logarithms(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers, few enough for one column."""
    from matplotlib import ticker

    low, high = axis.get_view_interval()
    if high / low < 8:
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3) if high / low < 200 else (1,)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())


def unseparated(ranks: Array, critical: float) -> list[tuple[int, int]]:
    """Return the first and last of each longest run of ascending ranks within `critical`."""
    last = np.searchsorted(ranks, ranks + critical, "right") - 1
    return [(k, end) for k, end in enumerate(last.tolist()) if end > max([k, *last[k - 1 : k]])]


def critical_difference(
    ranks: Array, critical: float, count: int, names: Sequence[str], title: str, ax: "Axes | None"
) -> "Axes":
    """Draw Demšar's diagram of ascending mean `ranks`, among `count` algorithms."""
    ax = axes(ax)
    from matplotlib.ticker import MaxNLocator

    bars, half = unseparated(ranks, critical), -(-len(ranks) // 2)
    ends: list[float] = []
    for first, last in bars:
        lane = next((j for j, end in enumerate(ends) if end < ranks[first] - count / 40), len(ends))
        ends[lane : lane + 1] = [ranks[last]]
        height = [0.5 * (lane + 1)] * 2
        ax.plot(ranks[[first, last]], height, color="black", lw=2.4, gid="unseparated", zorder=3)
    top, right = 0.5 * len(ends) + 1, min(count, max(np.ceil(ranks[-1]), 2))
    for k, (rank, name) in enumerate(zip(ranks, names, strict=True)):
        left = k < half
        y, edge = top + (k if left else len(ranks) - 1 - k), 1 if left else right
        ax.plot([rank, rank, edge], [0, y, y], color="0.35", lw=0.6, clip_on=False)
        ax.annotate(
            f"{name} ({rank:.2f})" if left else f"({rank:.2f}) {name}",
            (edge, y),
            (-3 if left else 3, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            fontsize="small",
            **PLAIN,
        )
    foot = top + half + 0.2
    ax.plot([1, min(1 + critical, right)], [foot] * 2, "|-", color="black", lw=1, clip_on=False)
    longer = ", longer than the axis" * bool(1 + critical > right)
    ax.text(1, foot + 0.4, f"CD = {critical:.2f}{longer}", va="top", fontsize="small")
    ticks = MaxNLocator(6, integer=True).tick_values(1, right)
    ax.set_xticks([1, *(t for t in ticks if 1 + (right - 1) / 15 < t <= right)])
    ax.set(xlim=(1, right), ylim=(foot + 1.3, 0), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.set_title(title, fontsize="small")
    return ax


def profiles(
    grid: Array,
    curves: Array,
    names: Sequence[str],
    texts: Sequence[str],
    log: bool,
    ax: "Axes | None",
) -> "Axes":
    """Draw `curves[algorithm, (share, lower, upper), point]` against `grid`.

    Those beyond the `names` are grey, and then none has a band.
    """
    ax, entries, crowd = axes(ax), [], curves[len(names) :, 0]
    others = ax.plot(grid, crowd.T, color="0.75", lw=0.5) if len(crowd) else []
    for k, (name, (share, lower, upper)) in enumerate(zip(names, curves, strict=False)):
        look = {"color": _LINES[k], "linestyle": _DASHES[k % 4], "marker": _SHAPES[k]}
        every = (5 * k + 4) % 40, 40
        entries.append((ax.plot(grid, share, markevery=every, ms=3.5, lw=1.1, **look)[0], name))  # type: ignore[arg-type]
        if not others:
            alpha = min(0.1, 0.25 / len(names))
            ax.fill_between(grid, lower, upper, color=_LINES[k], alpha=alpha, linewidth=0)
    entries += [(line, f"{len(others)} others") for line in others[:1]]
    ax.set(xscale="log" if log else "linear", ylim=(-0.02, 1.02), ylabel=texts[1])
    ax.set_xlabel(texts[0], **PLAIN)
    if log:
        _plain_logarithms(ax.xaxis)
    legend_below(ax, entries, 2)
    return ax


def _window(sizes: Array, rope: tuple[float, float] | None, log: bool) -> Array:
    """Return limits that hold the rope and most intervals, however far off a few others lie."""
    ends, edges = (np.log(own) if log else np.array(own) for own in (sizes, rope or [int(log)]))
    reach = np.fmax.reduce(np.abs(ends), axis=1, initial=0)
    usual = max(np.quantile(reach, 0.7, method="lower"), np.abs(edges).max())
    kept = np.append(ends[reach <= _OUTLYING * usual] if usual else ends, edges)
    low, high = np.nanmin(kept), np.nanmax(kept)
    limits: Array = np.array([low, high]) + np.array([-0.06, 0.06]) * (high - low or 1)
    return np.exp(limits) if log else limits


def effects(
    sizes: Array,
    codes: Array,
    names: Sequence[str],
    rope: tuple[float, float] | None,
    label: str,
    log: bool,
    ax: "Axes | None",
) -> "Axes":
    """Draw rows of (size, lower, upper), marked by their verdicts' `codes`, over the rope."""
    ax, rows = axes(ax), np.arange(len(names))
    entries: list[tuple[Any, str]] = []
    window = _window(sizes, rope, log)
    edges = window + np.array([0.02, -0.02]) * (window if log else np.ptp(window))
    at = sizes[:, 0].clip(*edges)
    for row in np.flatnonzero(np.abs(at - sizes[:, 0]) > 0).tolist():
        left, size = sizes[row, 0] < at[row], f"{sizes[row, 0]:.3g}"
        place: dict[str, Any] = {
            "ha": "left" if left else "right",
            "va": "center",
            "fontsize": "x-small",
        }
        box = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
        text, step = (f"← {size}", 7) if left else (f"{size} →", -7)
        ax.annotate(text, (at[row], row), (step, 0), textcoords="offset points", bbox=box, **place)
    ax.hlines(rows, sizes[:, 1], sizes[:, 2], color="0.2", linewidth=1)
    for code, words in enumerate(("better", "equivalent", "worse", "undecided")):
        if (own := codes == code).any():
            colour, shape = (*COLOURS, "white")[code], (*MARKERS, "o")[code]
            dots = ax.scatter(at[own], rows[own], 24, colour, marker=shape, zorder=3)
            dots.set(edgecolor="black", linewidth=0.6)
            entries.append((dots, words))
    ax.axvline(int(log), color="0.3", linewidth=0.6)
    if rope is not None:
        entries.append((ax.axvspan(*rope, color=EQUIVALENT, alpha=0.25, linewidth=0), "rope"))
    ax.set_yticks(rows, names, fontsize="small", **PLAIN)
    ax.set(xscale="log" if log else "linear", xlim=window, ylim=(len(names) - 0.4, -0.6))
    if log:
        _plain_logarithms(ax.xaxis)
    else:
        ax.locator_params(axis="x", nbins=5)
    ax.set_xlabel(label, **PLAIN)
    legend_below(ax, entries, 3)
    return ax


def scatter(
    scores: Array, sides: Array, rope: float, names: tuple[str, str], log: bool, ax: "Axes | None"
) -> "Axes":
    """Draw `scores[side, point]`, the first against the second. With `log`, the rope is a ratio."""
    ax = axes(ax, (4.8, 4.8))
    entries: list[tuple[Any, str]] = []
    for code, words in enumerate(outcomes(names)):
        y, x = scores[:, sides == code]
        dots = ax.scatter(x, y, 14, COLOURS[code], marker=MARKERS[code], linewidths=0, zorder=3)
        dots.set_rasterized(len(x) > _MOST_DOTS)
        entries.append((dots, f"{words}: {len(x):,}"))
    low, high = (np.log if log else np.asarray)([scores.min(), scores.max()])
    margin = 0.06 * ((high - low) or abs(high) or 1)
    line = np.array([low - margin, high + margin])
    line, below, above = (np.exp if log else np.asarray)([line, line - rope, line + rope])
    ax.plot(line, line, color="0.3", linewidth=0.6)
    if rope:
        band = ax.fill_between(line, below, above, color=EQUIVALENT, alpha=0.25, linewidth=0)
        entries.append((band, "rope"))
    scale = "log" if log else "linear"
    ax.set(xscale=scale, yscale=scale, xlim=line, ylim=line)
    for axis in (ax.xaxis, ax.yaxis) if log else ():
        _plain_logarithms(axis)
    ax.set_xlabel(names[1], **PLAIN)
    ax.set_ylabel(names[0], **PLAIN)
    legend_below(ax, entries, 2 if max(map(len, names)) < 14 else 1)
    return ax


def forecast(
    sizes: Array, chances: Array, aim: float, names: tuple[str, str], label: str, ax: "Axes | None"
) -> "Axes":
    """Draw `chances[size, outcome]` and their sum."""
    ax = axes(ax)
    entries = [(ax.plot(sizes, chances.sum(axis=1), "o-", color="black", ms=3)[0], "any verdict")]
    for own, colour, shape, words in zip(chances.T, COLOURS, MARKERS, outcomes(names), strict=True):
        line = ax.plot(sizes, own, "--", color=colour, marker=shape, ms=3.5, lw=1)[0]
        entries.append((line, words))
    ax.axhline(aim, color=BETTER, linewidth=0.6, linestyle=":")
    ax.set(xlabel=label, ylabel="chance", xlim=(0, None), ylim=(-0.02, 1.02))
    legend(ax, entries)
    return ax
