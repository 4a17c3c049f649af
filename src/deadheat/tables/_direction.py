"""Whether higher or lower scores are better on each data set."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.words import listed
from .._inputs import options
from ._errors import Arguments, ReadError, option, quoted
from ._metrics import metric_of
from ._results import Results, outcome
from ._table import listing, stated

_WAYS = {True: "higher", False: "lower"}
_DEFAULT = "by default"


class Directions(NamedTuple):
    """Whether greater is better on each data set, and why."""

    greater: dict[str, bool]
    reason: str
    assumed: bool
    """Some direction is only the default."""


def overruled(results: Results, asked: dict[str, bool], given: object) -> dict[str, bool]:
    """Add a direction for all the data sets that were not `asked` for by name."""
    greater = options.flag("greater_is_better", given)
    for name, fixed in results.greater_is_better.items():
        if name not in asked and fixed != greater:
            flag = option(f"{_WAYS[greater]}_is_better_for", name or "*")
            raise ValueError(
                f"This format fixes the direction: {_WAYS[fixed]} is better"
                f"{f' on {name}' if name else ''}. Leave out "
                f"{option('greater_is_better', greater)}, or overrule it with {flag}."
            )
    return dict.fromkeys(results.scores["dataset"].unique(), greater) | asked


def _mentioned(results: Results) -> list[Any]:
    """List the metrics in the title, the files' names and an ending that all columns share."""
    columns = [each["column"] for each in results.columns if each["role"] == "scores"]
    endings = {re.split(r"[\W_]+", name.rstrip(")]"))[-1] for name in columns}
    stems = {re.sub(r"\..*", "", PurePath(name).name) for name in results.sources}
    texts = [*stems, *(endings if len(endings) == 1 < len(columns) else ())]
    found = [metric_of(results.title, title=True), *map(metric_of, sorted(texts))]
    return [metric for metric in found if metric]


def _by_metric(results: Results, name: str, scores: Any) -> tuple[bool, str, str]:
    """Return the likelier direction, why it holds, and the doubt that makes it a question."""
    titled = metric_of(results.title, title=True)
    if not (metric := metric_of(name)) and titled and titled.phrase.endswith("better"):
        return bool(titled.greater), "as the title says", ""
    if metric:
        greater, negative = metric.greater != metric.negated, (scores < 0).any()
        logged = "log" in re.split(r"[\W\d_]+", name.lower()) and "log" not in metric.name
        signed = logged or (metric.kind in ("", "signed") and metric.name != "loss")
        if not signed and metric.negated and not negative and scores.any():
            return (
                not greater,
                "",
                f"no score of {quoted(name)} is below 0, so it may be negated back",
            )
        if not (signed or metric.negated) and negative and not (scores > 0).any():
            return not greater, "", f"no score of {quoted(name)} is above 0, so it may be negated"
        return greater, f"as the metric is {name}", ""
    costs = [m.phrase for m in _mentioned(results) if m.greater == m.negated]
    if name:
        return not costs, "", f"the metric {quoted(name)} is not known"
    if results._stored and costs:
        return False, "", f"the scores have no name, but {quoted(costs[0])} stands beside them"
    if results._stored and ((scores < 0) | (scores > 1)).any():
        return (
            bool(scores.max() <= 100),
            "",
            "the scores have no name, and are not all between 0 and 1",
        )
    return True, _DEFAULT, ""


def _reversed_group(results: Results) -> str:
    """Find a group that agrees on a ranking, while the other data sets agree on its reverse."""
    ranks = results.scores.groupby(["dataset", "algorithm"])["score"].mean().unstack().rank(axis=1)
    ranks = ranks.sub(ranks.mean(axis=1), axis=0).fillna(0)
    lengths = np.linalg.norm(ranks, axis=1)
    units, least = (
        ranks[lengths > 0].div(lengths[lengths > 0], axis=0),
        2 if ranks.shape[1] > 2 else 4,
    )
    for column, groups in (results.groups or {}).items():
        values = pd.Series(groups).reindex(units.index).fillna("")
        for value in sorted(set(values) - {""}) if values.nunique() < 7 else ():
            own, rest = units[values == value], units[values != value]
            if min(len(own), len(rest)) >= least and own.mean() @ rest.mean() < -0.6:
                return column
    return ""


def directions(
    results: Results,
    datasets: Sequence[str],
    given: object = None,
    reading: Arguments | None = None,
) -> Directions:
    """Go by the user's word, then the format, then the metric's name, or else ask.

    `reading` has the arguments that gave the results, which a question's choices repeat.
    """
    asked = dict(results.directions_given or {})
    if isinstance(given, Mapping):
        asked |= {str(k): options.flag("greater_is_better", v) for k, v in given.items()}
        if unset := [n for n in datasets if n not in asked and n not in results.greater_is_better]:
            raise ValueError(f"greater_is_better gives no direction for {listed(unset)}. Add them.")
        if unknown := sorted(set(asked) - set(results.scores["dataset"].unique())):
            raise ValueError(f"greater_is_better names {listed(unknown)}, which the scores lack.")
    elif given is not None:
        asked = overruled(results, asked, given)
    greater, why, rest = {}, set[str](), dict[str, list[str]]()
    for name in datasets:
        if (known := asked.get(name, results.greater_is_better.get(name))) is None:
            rest.setdefault(results.metrics.get(name, ""), []).append(name)
        else:
            greater[name] = known
            why.add("as asked" if name in asked else "as the format says")

    def ask(doubt: str, ways: list[tuple[Arguments, str]]) -> ReadError:
        read = stated(reading or {})
        cause = f"{listed(results.sources, 2)}: {doubt}, so it is unclear which way is better"
        return ReadError._asking(
            cause, ((read | own, f"{said}: {outcome(results)}") for own, said in ways)
        )

    ways: list[tuple[Arguments, str]]
    for metric, names in rest.items():
        scores = results.scores["score"][results.scores["dataset"].isin(names)].dropna().to_numpy()
        way, reason, doubt = _by_metric(results, metric, scores)
        if doubt and len(rest) == 1 and not results.greater_is_better:
            raise ask(
                doubt,
                [({"greater_is_better": up}, f"{_WAYS[up]} is better") for up in (way, not way)],
            )
        if doubt:
            which = [f"metric={metric}"] if metric else names
            flags = {up: f"{_WAYS[up]}_is_better_for" for up in (way, not way)}
            ways = [
                (
                    {f: [*listing((reading or {}).get(f)), *which]},
                    f"{_WAYS[up]} is better on {listed(names, 3)}",
                )
                for up, f in flags.items()
            ]
            raise ask(doubt, ways)
        greater |= dict.fromkeys(names, way)
        why.add(reason)
    if (
        why == {_DEFAULT}
        and results._stored
        and results.groups
        and (column := _reversed_group(results))
    ):
        values = dict.fromkeys(results.groups[column].values())
        ways = [
            (
                {"lower_is_better_for": f"{column}={v}", "greater_is_better": True},
                f"lower is better where {column} is {v}",
            )
            for v in values
        ]
        ways += [({"greater_is_better": up}, f"{_WAYS[up]} is better everywhere") for up in _WAYS]
        raise ask(f"the ranking reverses between the values of {quoted(column)}", ways)
    higher = sum(greater.values())
    used = f"{_WAYS[higher > 0]} is better"
    if 0 < higher < len(greater):
        used += f" on {higher:,} and lower on {len(greater) - higher:,} data sets"
    return Directions(greater, f"{used}, {listed(sorted(why), 3)}", _DEFAULT in why)


def quantity(results: Results, datasets: Sequence[str]) -> str:
    """Say what the scores are: "time", "share", "other", or "" if that is unknown."""
    kinds = set()
    for name in {results.metrics.get(name, "") for name in datasets}:
        metric = metric_of(name) if name else metric_of(results.title, title=True)
        kind = metric.kind if metric else ""
        plain = kind in ("time", "share", "") and not re.search(r"(?i)(\b|_)log", name)
        kinds.add(kind if plain else "other")
    return kinds.pop() if len(kinds) == 1 else "" if "" in kinds else "other"
