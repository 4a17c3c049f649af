"""The answer as one table: a row for each algorithm, against the leader or the baseline."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import silent
from ..._base.words import counted, listed, option
from ..._inputs import options
from ...report._document import Block, Cell, Marked, Paragraph, Table
from .._suite import Suite
from . import _sentences as say
from ._cautions import WITHHELD
from ._pairs import PROBABILITIES
from ._view import View

_LINES, MOST_ROWS, _MOST_GROUPS = 40, 20, 8
_WIDTH = 92
"""What a wrapped line holds, at least."""
_USUAL = "score", "difference", "verdict"
_OF_PAIRS = "n", *PROBABILITIES, "wins", "ties", "losses"
_OF_THE_BOARD = "iqm", "win_rate", "elo", "skill"
COLUMNS = *_USUAL, "mean_rank", "p_best", *_OF_PAIRS, *_OF_THE_BOARD
_TITLES = {"p_best": "P(best)", "p_better": "P(better)", "p_equivalent": "P(equiv.)"}
_TITLES |= {"p_worse": "P(worse)", "iqm": "IQM", "elo": "Elo"}
_SPECS = dict.fromkeys(("mean_rank", "p_best", "win_rate", "skill", *PROBABILITIES), ".2f")
_SPECS |= dict.fromkeys(("elo", "n", "wins", "ties", "losses"), ".0f")
_SIGNS = {"better": "▲", "better or equivalent": "≥", "equivalent": "≈", "undecided": "?"}
_SIGNS |= {"worse": "▼", "worse or equivalent": "≤", "not tested": "–"}


def spec(values: Array, step: float = 0) -> str:
    """Choose the decimals that show three digits of the largest value, or a tenth of `step`."""
    peak = np.fmax.reduce(np.abs(values), axis=None, initial=0)
    if not 1e-3 <= peak < 1e7:
        return ".3g"
    digits = 2 - int(np.floor(np.log10(peak * (1 - 1e-9))))
    wanted = 1 - np.floor(np.log10(step)) if step else 0
    return f".{np.clip(wanted, digits, digits + 3).clip(0):.0f}f"


class Scores(NamedTuple):
    """Each algorithm's mean, which is NaN if directions differ, and the data sets behind it."""

    means: Array
    common: int
    """0 if too few are common to all, so that each has its own."""

    @classmethod
    def of(cls, suite: Suite) -> "Scores":
        """Average over the data sets that all have."""
        means = suite.like_for_like.means
        has = ~np.isnan(means)
        common = np.asarray(has[has.any(axis=1)].all(axis=0))
        size = int(common.sum()) if 2 * common.sum() >= len(common) else 0
        if size:
            has &= common
        found = (np.where(has, means, 0) / np.maximum(has.sum(axis=1), 1)[:, None]).sum(axis=1)
        found = np.where(has.any(axis=1) & (not suite.mixed), found, np.nan)
        found = found * (1 if suite.greater.all() else -1) + 0.0
        return cls(np.exp(found) if suite.relative else found, size)


def _size_name(view: View) -> str:
    return "ratio" if view.pairs.suite.relative else "difference"


def frame(view: View, top: int | None) -> pd.DataFrame:
    """Return the best algorithms and the baseline, with every column but the leaderboard's."""
    found, order = view.rivals(), np.argsort(view.places)
    shown = order[:top] if found.reference in order[:top] else np.r_[order[:top], found.reference]
    some = np.flatnonzero(np.isin(found.rivals, shown))
    (sizes, kind), rows = view.rival_sizes(some), found.rows[some]
    own, turned = view.table.iloc[rows], view.pairs.b[rows] == found.rivals[some]
    names = _size_name(view), "lower", "upper"
    columns: dict[str, Any] = dict(zip(names, sizes.T, strict=True))
    columns |= {"verdict": view.rival_verdicts[some], "n": own["n"].to_numpy()}
    for three in PROBABILITIES, _OF_PAIRS[-3:]:
        values = own[list(three)].to_numpy()
        columns |= zip(three, np.where(turned, values.T[::-1], values.T), strict=True)
    rivals = pd.DataFrame(columns | {"withheld": own["withheld"].to_numpy()}, found.rivals[some])
    ranking, scores = view.ranking.table.iloc[view.places[shown]], Scores.of(view.pairs.suite)
    first = {"algorithm": ranking["algorithm"], "score": scores.means[shown]}
    first |= {"mean_rank": ranking["observed_rank"], "p_best": ranking["p_best"]}
    table = pd.DataFrame({name: np.asarray(own) for name, own in first.items()}, shown).join(rivals)
    role = "leader" if view.pairs.baseline is None else "baseline"
    table = table.fillna({"verdict": role, "withheld": ""}).reset_index(drop=True)
    table.attrs["kind"] = kind
    table.attrs["common"] = scores.common
    return table


def chosen(
    view: View, top: object, columns: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """Check a caller's request. Return the table with all that it needs, and the columns' names."""
    table = frame(view, None if top is None else options.whole(option("top"), top, 1, 2**62))
    names = [columns] if isinstance(columns, str) else list(_USUAL if columns is None else columns)
    names = ["difference" if name == "ratio" else name for name in names if name != "algorithm"]
    for name in names:
        options.choice(option("columns"), name, COLUMNS)
    if columns is None and view.pairs.suite.mixed:
        names[0] = "mean_rank"
    if set(names) & set(_OF_THE_BOARD):
        board = view.leaderboard().table.set_index("algorithm")[list(_OF_THE_BOARD)]
        table[list(_OF_THE_BOARD)] = board.reindex(table["algorithm"]).to_numpy()
    return table, list(dict.fromkeys(names))


def as_frame(view: View, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Keep these columns. A difference brings its interval."""
    size = [_size_name(view), "lower", "upper"]
    return table[
        ["algorithm", *(n for own in names for n in (size if own == "difference" else [own]))]
    ]


def _score_title(view: View) -> str:
    origin = view.pairs.origin
    plain = len(origin.metrics) == 1 and len(origin.metrics[0]) <= 14 and not origin.scale
    return origin.metrics[0] if plain else "score"


def _sizes(view: View, table: pd.DataFrame) -> tuple[list[Cell], list[Cell]]:
    """Write each size and its interval, with the decimals that the typical one needs."""
    pairs, values = view.pairs, table[[_size_name(view), "lower", "upper"]].to_numpy()
    known = np.abs(values[np.isfinite(values)])
    form = spec(10 * np.median(known) if len(known) else known, pairs.origin.rope)
    if pairs.suite.relative:
        form = ".3f" if 0 < pairs.origin.rope < 0.03 else ".2f"

    def number(value: float, sign: str = "") -> str:
        tiny = pairs.suite.relative and value < 0.05
        return f"{value:{sign}.2g}" if tiny or abs(value) >= 1e7 else f"{value:{sign}z{form}}"

    sign = "" if pairs.suite.relative else "+"
    return (
        [None if math.isnan(size) else Marked(number(size, sign)) for size in values[:, 0]],
        [
            None if math.isnan(a + b) else Marked(f"{number(a)} to {number(b)}")
            for _, a, b in values
        ],
    )


def _caption(view: View, table: pd.DataFrame, names: list[str]) -> str:
    pairs, suite, parts = view.pairs, view.pairs.suite, []
    if len(table) < len(view.names):
        parts.append(f"These are {len(table)} of {len(view.names):,}.")
    if "score" in names:
        mean, common = "geometric mean" if suite.relative else "mean", table.attrs["common"]
        over = f" over the {common:,} of {say.scope(pairs)} that all have"
        over = over if common else " over each algorithm's own scores"
        parts.append(f"A score is the {mean}{over if common < len(suite.datasets) else ''}.")
    if "difference" in names:
        reference, kind = view.names[view.rivals().reference], table.attrs["kind"]
        kind = "geometric mean" if suite.relative and kind == "mean" else kind
        to, larger = "to" if suite.relative else "from", ", and larger is better" * suite.mixed
        parts.append(f"A verdict is about the {kind} {_size_name(view)} {to} {reference}{larger}.")
    return " ".join(parts) + say.marks(table)


def written(view: View, table: pd.DataFrame, names: list[str], narrow: bool = False) -> Table:
    """Lay the table out. In a `narrow` one, a verdict is a sign."""
    cells: dict[str, list[Cell]] = {"algorithm": table["algorithm"].tolist()}
    caption = _caption(view, table.assign(withheld="") if narrow else table, names)
    for name in names:
        if name == "difference":
            sizes, ends = _sizes(view, table)
            cells |= {_size_name(view): sizes, "95% interval": ends}
        elif name == "verdict" and narrow:
            cells[""] = [_SIGNS.get(word, "") for word in table[name]]
            used = (f"{sign} {word}" for word, sign in _SIGNS.items() if word in {*table[name]})
            rope = say.rope_text(view.pairs, view.pairs.origin.rope)
            caption += f" At a rope of {rope}: {', '.join(used)}."
        elif name == "verdict":
            cells[name] = (table[name] + table["withheld"].map(say.mark)).tolist()
        else:
            step = 0 if view.pairs.suite.relative else view.pairs.origin.rope
            values = table[name].to_numpy(float)
            form = _SPECS.get(name) or spec(
                np.quantile(np.nan_to_num(np.abs(values)), 0.5, method="higher"), step
            )
            title = _score_title(view) if name == "score" else name.replace("_", " ")
            title = _TITLES.get(name, "score" if title in cells or title in _USUAL[1:] else title)
            cells[title] = [None if np.isnan(own) else Marked(f"{own:{form}}") for own in values]
    return Table(list(cells), list(zip(*cells.values(), strict=True)), caption=caption)


def overview(view: View, top: int | None) -> Table:
    """Return the table of a report. It has the mean rank if that sets the order."""
    table, names = chosen(view, top, None)
    if view.design.rank_title == "mean rank" and len(view.names) > 2 and "score" in names:
        names.insert(1, "mean_rank")
    if set(table["n"].dropna()) != {view.table["n"].max()} or view.table["datasets_left_out"].any():
        names.insert(-1, "n")
    return written(view, table, names)


def _labels(view: View, column: str) -> list[str]:
    groups = (view.pairs.origin.groups or {})[column]
    return [groups.get(name, "") for name in view.pairs.suite.datasets]


def grouping(view: View) -> str | None:
    """Return the coarsest column that sorts the data sets, or their clusters, into groups."""
    counts = {column: len({*_labels(view, column)}) for column in view.pairs.origin.groups or {}}
    suite = view.pairs.suite
    most = len({*(suite.datasets if suite.clusters is None else suite.clusters)}) / 2
    return min((c for c in counts if 2 <= counts[c] <= most), key=counts.__getitem__, default=None)


def _parts(view: View, column: str) -> Iterator[tuple[str, View]]:
    """Yield each group, the largest first, as a comparison with the whole suite's reference."""
    pairs, reference = view.pairs, view.rivals().reference
    groups = np.array(_labels(view, column))
    a = np.delete(np.arange(len(view.names)), reference)
    b = np.full(len(a), reference)
    for name, _ in sorted(Counter(groups.tolist()).items(), key=lambda own: (-own[1], own[0])):
        suite = pairs.suite.within(groups == name)
        common = suite.overlap(a, b)
        usable = pairs.test.usable(suite, a, b, *common[:2])
        own = replace(pairs, suite=suite, a=a, b=b, usable=usable, baseline=view.names[reference])
        yield (
            name,
            replace(view, pairs=own, table=own.test_all(common, silent).table, shifts=own.shifts),
        )


def by_group(view: View, column: str | None) -> pd.DataFrame:
    """Return the usual table for each group."""
    known = [
        name for name, own in (view.pairs.origin.groups or {}).items() if len({*own.values()}) > 1
    ]
    if (column := column or grouping(view)) is None or not known:
        raise ValueError("No column sorts the data sets into groups. Add one to the long table.")
    parts = _parts(view, options.choice("column", column, known))
    tables = {name: as_frame(part, frame(part, None), [*_USUAL, "n"]) for name, part in parts}
    table = pd.concat(tables, names=["group", None]).reset_index(0).reset_index(drop=True)
    return table if view.pairs.baseline else table.replace({"verdict": {"baseline": "leader"}})


def breakdown(view: View, most: int | None) -> Table | None:
    """Set the reference against its best-scoring rival in each group."""
    if (column := grouping(view)) is None:
        return None
    reference, rows = view.rivals().reference, list[list[Cell]]()
    for name, part in _parts(view, column):
        if view.pairs.suite.mixed:  # As in the whole table, a larger size is then a better one.
            upward = replace(part.pairs.suite, greater=part.pairs.suite.greater | True)
            part = replace(part, pairs=replace(part.pairs, suite=upward))
        suite, found = part.pairs.suite, part.rivals()
        lead = np.nan_to_num(part.table["mean_difference"].to_numpy()[found.rows], nan=-np.inf)
        best = np.array([lead.argmax()])
        sizes = pd.DataFrame(
            part.rival_sizes(best)[0], columns=[_size_name(view), "lower", "upper"]
        )
        rival, size = view.names[found.rivals[best[0]]], [own[0] for own in _sizes(part, sizes)]
        rows.append(
            [name or "(none)", len(suite.datasets), rival, *size, part.rival_verdicts[best[0]]]
        )
        if len(rows) == most:
            break
    caption = f"The strongest rival of {view.names[reference]} in each group, judged in it alone."
    if len(rows) < (count := len({*_labels(view, column)})):
        caption += f" These are the {len(rows)} largest of {count:,}."
    return Table(
        [column, "n", "rival", _size_name(view), "95% interval", "verdict"], rows, caption=caption
    )


def reading(view: View) -> str:
    """Say in one line what was read and how it was tested."""
    pairs, origin = view.pairs, view.pairs.origin
    scores = counted(int(pairs.suite.present.sum()), "score")
    metrics = f" of {listed(origin.metrics, 2)}" if origin.metrics else ""
    datasets = f" on {listed(origin.datasets, 2)}" if any(origin.datasets) else ""
    way = "normalised" if origin.scale else say.direction(pairs)
    way += ", as assumed" if origin.direction_assumed else ""
    test = f"{pairs.test.title}, seed {pairs.test.running.seed}"
    return f"Read {scores}{metrics} ({way}){datasets}. {test}."


def many_groups(view: View) -> bool:
    """Say whether the answer leaves some groups out."""
    column = grouping(view)
    return column is not None and len({*_labels(view, column)}) > _MOST_GROUPS


def warnings(every: Sequence[str]) -> list[str]:
    """Leave out the warnings about withheld verdicts, which the table marks where they matter."""
    return [text for text in every if not text.startswith(WITHHELD)]


def _height(block: Block) -> int:
    if isinstance(block, Table):
        return len(block.rows) + 3 + math.ceil(len(block.caption) / _WIDTH)
    return 1 + math.ceil(len(f"Warning: {getattr(block, 'text', '')}") / _WIDTH)


def answer(view: View, pointer: bool) -> list[Block]:
    """Return what fits one screen. A `pointer` says where the notes and the rest are."""
    after: list[Block] = [*filter(None, [breakdown(view, _MOST_GROUPS)])]
    after += [Paragraph(text) for text in (reading(view), say.remedy(view)) if text]
    after += [Paragraph(text, warning=True) for text in warnings(view.warnings)]
    if pointer and view.notes:
        see = "deadheat read or --full" if option("full").startswith("-") else ".notes"
        after.append(Paragraph(f"{counted(len(view.notes), 'note')} on reading: see {see}."))
    first = Paragraph(say.headline(view))
    room = _LINES - 7 - sum(map(_height, [first, *after]))
    return [first, overview(view, int(np.clip(room, 3, MOST_ROWS))), *after]
