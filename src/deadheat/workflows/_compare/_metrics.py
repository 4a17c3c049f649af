"""Compare the same algorithms on several metrics, and find where the metrics disagree."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..._base.aliases import Seed
from ..._base.progress import Progress, silent
from ..._base.records import plain
from ..._base.words import counted, listed
from ..._engine.execution import Repeatable
from ...report._document import Block, Bullets, Cell, Document, Heading, Paragraph, Table
from ...report._reported import Printed, document
from ...tables import Results
from . import _answer
from ._result import SCHEMA, CompareResult, view_of
from ._run import compare
from ._sentences import OPPOSITE
from ._view import View

_MOST_ROWS = 16
_OWN = "a", "b", "agreement"
_KINDS = "conflict", "partial", "open", "agree"


@dataclass(frozen=True, eq=False, repr=False)
class MetricsResult(Printed):
    """The verdicts on several metrics. `print` gives the command's text.

    Attributes
    ----------
    results : dict
        Each metric's `CompareResult`.
    pairs : DataFrame
        One row a pair: `a`, `b`, each metric's decision under its name, and their `agreement`. That
        is "conflict" if each side wins on some metric, "partial" if one wins on some and they are
        equivalent on others, "open" if neither holds and some are undecided, and otherwise "agree".
    """

    results: dict[str, CompareResult]
    pairs: pd.DataFrame

    def _document(
        self,
        format: str,
        progress: Progress = silent,
        leaderboard: bool = False,
        full: bool = False,
    ) -> Document:
        """Return the summary, and then each metric's report under its name."""
        views = {metric: view_of(result) for metric, result in self.results.items()}
        blocks, frames = _summary(views), []
        if format == "text" and not (full or leaderboard):
            return Document(f"Comparison on {listed(self.results)}", blocks[:-2])
        for metric, result in self.results.items():
            part = document(result, format, progress=progress, leaderboard=leaderboard, full=full)
            blocks.append(Heading(f"Results for {metric}"))
            blocks += [
                replace(b, text=f"{b.text} ({metric})") if isinstance(b, Heading) else b
                for b in part.blocks
            ]
            if part.data is not None and format == "csv":
                frame = pd.DataFrame(part.data.rows, columns=list(part.data.header), dtype=object)
                frames.append(frame.assign(metric=metric))
        data = None
        if frames:
            joined = pd.concat(frames)
            data = Table(list(joined.columns), joined.to_numpy().tolist())
        return Document(f"Comparison on {listed(self.results)}", blocks, data, folded=True)

    def _inputs(self) -> Iterable[str]:
        return [
            name for each in self.results.values() for name in view_of(each).pairs.origin.sources
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as numbers, text and lists, ready for `json.dumps`."""
        pairs = plain(self.pairs.to_dict("records"))
        return {"schema": SCHEMA, "results": plain(self.results), "pairs": pairs}

    def __repr__(self) -> str:
        return f"MetricsResult({listed(self.results)})\n{self.pairs.to_string(max_rows=20)}"


def _agreement(decisions: tuple[str, ...]) -> str:
    said = set(decisions)
    if said >= {"better", "worse"}:
        return "conflict"
    if len(said - {"undecided"}) > 1:
        return "partial"
    return "open" if "undecided" in said else "agree"


def _side_by_side(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Line the decisions up by name, since each metric may list its algorithms in its own order."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for metric, table in tables.items():
        for a, b, decision in table[["a", "b", "decision"]].to_numpy().tolist():
            if (b, a) in rows:
                a, b, decision = b, a, OPPOSITE.get(decision, decision)
            rows.setdefault((a, b), dict.fromkeys(tables, "undecided"))[metric] = decision
    cells = [(*pair, *own.values(), _agreement(tuple(own.values()))) for pair, own in rows.items()]
    return pd.DataFrame(cells, columns=["a", "b", *tables, "agreement"])


def _trade(metrics: list[str], a: str, b: str, *decisions: str) -> str:
    def on(decision: str) -> str:
        return listed(m for m, own in zip(metrics, decisions, strict=True) if own == decision)

    return f"{a} is better on {on('better')}, but {b} on {on('worse')}."


def _standings(views: dict[str, View]) -> Table:
    """Give each algorithm's score and verdict on each metric, in the order of the first."""
    cells: dict[str, dict[Cell, Cell]] = {}
    for metric, view in views.items():
        table = _answer.written(view, *_answer.chosen(view, None, ["score", "verdict"]))
        for k, title in (1, metric), (2, f"verdict ({metric})"):
            cells[title] = {row[0]: row[k] for row in table.rows}
    names = list(dict.fromkeys(name for own in cells.values() for name in own))
    rows = [[name, *(own.get(name) for own in cells.values())] for name in names[:_MOST_ROWS]]
    caption = "Each verdict is against that metric's leader, or the baseline."
    if len(rows) < len(names):
        caption += f" These are {len(rows)} of {len(names):,}."
    return Table(["algorithm", *cells], rows, caption=caption)


def _summary(views: dict[str, View]) -> list[Block]:
    table, metrics = (
        _side_by_side({metric: view.table for metric, view in views.items()}),
        list(views),
    )
    counts = table["agreement"].value_counts().reindex(_KINDS, fill_value=0).tolist()
    table = table.sort_values("agreement", key=lambda s: s.map(_KINDS.index), kind="stable")
    leaders: dict[str, list[str]] = {}
    for metric, view in views.items():
        leaders.setdefault(view.ranking.table["algorithm"].iloc[0], []).append(metric)
    lead = "; ".join(f"{name} ranks first on {listed(own)}" for name, own in leaders.items())
    shown = table.to_numpy().tolist()
    rows: list[list[Cell]] = [
        [a, b, *({"better": f"{a} better", "worse": f"{b} better"}.get(d, d) for d in rest)]
        for a, b, *rest in shown
    ]
    caption = "Conflicts come first. Each verdict holds for its pair and its metric alone."
    trades = [_trade(metrics, *row[:-1]) for row in shown[: min(counts[0], 3)]]
    return [
        Paragraph(
            f"{lead}. Of {counted(len(table), 'pair')}, the metrics name opposite winners for "
            f"{counts[0]:,}, and a winner on one but equivalence on another for {counts[1]:,}. "
            f"They all agree on {counts[3]:,}, and {counts[2]:,} are undecided on some."
        ),
        _standings(views),
        *([Bullets(trades)] if trades else []),
        Bullets([_answer.reading(view) for view in views.values()]),
        Heading("Where the metrics disagree"),
        Table(list(table.columns), rows, caption=caption),
    ]


def _each(name: str, value: object, metrics: list[str], default: object) -> list[Any]:
    if not isinstance(value, Mapping):
        return [value] * len(metrics)
    if unknown := [str(key) for key in value if key not in metrics]:
        raise ValueError(f"{name} names {listed(unknown)}, but the metrics are {listed(metrics)}.")
    return [value.get(metric, default) for metric in metrics]


def compare_metrics(
    data: Any,
    ropes: Mapping[str, float | str],
    *,
    greater_is_better: bool | Mapping[str, Any] | None = None,
    missing: str | float | Mapping[str, str | float] = "omit",
    relative: bool | Mapping[str, bool] | None = None,
    rng: Seed = None,
    **settings: Any,
) -> MetricsResult:
    """Run `compare` on several metrics, and set the verdicts side by side.

    Parameters
    ----------
    data
        What `read_results` takes, or a dict with what it returned for each metric.
    ropes
        Each metric's name and its rope, such as `{"accuracy": 0.01, "time": "5%"}`.
    greater_is_better, missing, relative
        As in `compare`: one value for all the metrics, or a dict with values for some of them.
    rng, **settings
        The other arguments of `compare`, which all the metrics share.

    Returns
    -------
    MetricsResult
        Each metric's result, and the pairs on which they disagree.

    Examples
    --------
    >>> rows = [(name, k, score + k / 1e3, time + k) for k in range(9)
    ...         for name, score, time in [("big", 0.9, 80), ("small", 0.8, 20)]]
    >>> table = pd.DataFrame(rows, columns=["algorithm", "dataset", "accuracy", "time"])
    >>> compare_metrics(table, {"accuracy": 0.01, "time": "5%"}, rng=0).pairs
         a      b accuracy   time agreement
    0  big  small   better  worse  conflict
    """
    if not isinstance(ropes, Mapping) or not ropes or not all(isinstance(m, str) for m in ropes):
        raise TypeError("ropes must give each metric's rope, such as {'accuracy': 0.01, 'f1': 0}.")
    metrics, seed = list(ropes), Repeatable.check(rng).seed
    if taken := sorted({"rope", "metric"} & set(settings)):
        raise TypeError(f"ropes names the metrics and their ropes. Leave out {listed(taken)}.")
    if clash := [metric for metric in metrics if metric in _OWN]:
        raise ValueError(f"The summary has its own column {clash[0]!r}. Rename that metric.")
    read = isinstance(data, Mapping) and all(isinstance(own, Results) for own in data.values())
    if isinstance(data, Results) or (read and set(data) != set(metrics)):
        raise TypeError("Scores that were read hold one metric. Pass a dict with each metric's.")
    if isinstance(data, str) and data == "-":
        raise ValueError("Standard input can be read for one metric only. Save it to a file.")
    given = {
        "greater_is_better": _each("greater_is_better", greater_is_better, metrics, None),
        "missing": _each("missing", missing, metrics, "omit"),
        "relative": _each("relative", relative, metrics, None),
    }
    results = {}
    for k, metric in enumerate(metrics):
        own = settings | {name: values[k] for name, values in given.items()}
        own |= {"data": data[metric]} if read else {"data": data, "metric": metric}
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                results[metric] = compare(rope=ropes[metric], rng=seed, **own)
            except ValueError as error:
                error.args = (f"{metric}: {error}",)
                raise
        for each in caught:
            warnings.warn(f"{metric}: {each.message}", each.category, stacklevel=2)
    pairs = _side_by_side({metric: result.pairs for metric, result in results.items()})
    return MetricsResult(results=results, pairs=pairs)
