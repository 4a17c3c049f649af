"""Whether higher or lower scores are better on each data set."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.words import listed, option
from ..._inputs import options
from ...tables import Results, _failure_marks, _metric_of

_WAYS = {True: "higher", False: "lower"}
_TIME_OUT = re.compile(r"(?i)time.?(d.)?out|t/?o|tle")


class _Way(NamedTuple):
    """A direction, why it holds, and what may be wrong with it."""

    greater: bool
    why: str
    doubt: str = ""


def _by_metric(name: str, scores: Array) -> _Way | None:
    """Take the direction of a known metric, which the signs of its scores may show negated."""
    if (metric := _metric_of(name)) is None or metric.greater is None:
        return None
    greater, negative = metric.greater != metric.negated, (scores < 0).any()
    logged = "log" in re.split(r"[\W\d_]+", name.lower()) and "log" not in metric.name
    if metric.kind in ("", "signed") or logged:
        if (
            not greater
            and metric.name == "loss"
            and not logged
            and negative
            and not (scores > 0).any()
        ):
            return _Way(
                greater,
                f"as the metric is {name}",
                f"No score of {name} is above 0, so it may be negated",
            )
        return _Way(greater, f"as the metric is {name}")
    if metric.negated and not negative and scores.any():
        doubt = f"No score of {name} is below 0, so it seems to be negated back"
        return _Way(metric.greater, f"as {name} is not negated after all", doubt)
    if not metric.negated and negative and not (scores > 0).any():
        return _Way(not greater, f"as the scores of {name} are negated")
    return _Way(greater, f"as the metric is {name}")


def _in_names(results: Results) -> list[Any]:
    """Return the metric in each file's name, unless the word is there for one of the algorithms."""
    found = [_metric_of(PurePath(source).name, title=True) for source in results.sources]
    names = [name.casefold() for name in results.scores["algorithm"].unique()]
    return [m if m and len({m.phrase in name for name in names}) < 2 else None for m in found]


def _hint(results: Results) -> tuple[str, str]:
    """Return the metric that the title or every file's name mentions, and which of them does."""
    if metric := _metric_of(results.title, title=True):
        return metric.phrase, "title"
    found = _in_names(results)
    if found and found[0] and all(m and m.greater == found[0].greater for m in found):
        return found[0].phrase, "file's name"
    return "", ""


def _shared_ending(results: Results) -> str:
    """Return the last word of the columns of scores, if there are several and all have the same."""
    names = {each["column"] for each in results.columns if each["role"] == "scores"}
    endings = {re.split(r"[\W_]+", name.rstrip(")]"))[-1] for name in names}
    return re.sub("^s$", "sec", endings.pop()) if len(endings) == 1 < len(names) else ""


def _by_hint(results: Results, name: str, scores: Array) -> _Way:
    """Choose a direction where the metric has no name, or one that is not known."""
    phrase, where = _hint(results)
    statistic = phrase and re.fullmatch("(?i)mean|avg|average|median|min|max|best", name)
    if name and not (phrase.endswith("better") or statistic):
        return _Way(True, f"by default, as {name} is not known", f"The metric {name} is not known")
    if way := _by_metric(phrase, scores):
        guessed = not way.greater and not phrase.endswith("better")
        doubt = way.doubt or f"Only the {where} says what the scores are" * guessed
        return _Way(way.greater, f"as the {where} says {phrase!r}", doubt)
    if suspect := next(
        (m.phrase for m in _in_names(results) if m and not m.greater and not m.negated), ""
    ):
        return _Way(True, "by default", f"A file's name says {suspect!r}")
    # A short name such as MAD or gap may mean other things too.
    loose = (_metric_of(re.sub(r"\..*", "", PurePath(name).name)) for name in results.sources)
    if (
        len(found := set(loose)) == 1
        and (metric := found.pop())
        and not metric.greater
        and metric.vague
    ):
        return _Way(True, "by default", f"The file's name says {metric.phrase!r}")
    sizes = scores[scores > 0]
    positive = len(sizes) > max(3, 4 * int((scores < 0).sum()))
    large = positive and sizes.max() > 100
    if way := _by_metric(ending := _shared_ending(results), scores):
        if large and not way.greater:
            doubt = "Only the ending of the columns' names says what the scores are"
            return _Way(False, f"as the columns' names end in {ending!r}", doubt)
        return _Way(True, "by default", f"The columns' names end in {ending!r}" * (not way.greater))
    if "inf" in _failure_marks(results):
        return _Way(
            True, "by default", "No metric is named, and some scores are 'inf' as costs are"
        )
    late = (_TIME_OUT.fullmatch(mark) for mark in _failure_marks(results))
    if sizes.max(initial=0) > 1 and any(late):
        return _Way(
            True, "by default", "No metric is named, and runs time out as if the scores were times"
        )
    if positive and sizes.max() / 50 > max(2, sizes.min()):
        return _Way(
            True, "by default", "No metric is named, and the scores spread as times or costs do"
        )
    unbounded = "No metric is named, the scores are no fractions or percentages"
    # Scores on environments or games, and runs with no data sets, are mostly an agent's returns.
    labels = (each["column"] for each in results.columns if each["role"] == "data set")
    named = results.layout == "transposed" or any(not re.match("(?i)env|game", n) for n in labels)
    suite = results.paired and named
    return _Way(True, "by default", unbounded * bool(large and suite))


def _ways(results: Results, datasets: Sequence[str], given: object) -> list[_Way]:
    """Let the user's word for a data set outrank the format, then the flag, then the metric."""
    asked = dict(results.directions_given or {})
    if isinstance(given, Mapping):
        asked |= {str(k): options.flag("greater_is_better", v) for k, v in given.items()}
        if unset := [n for n in datasets if n not in asked and n not in results.greater_is_better]:
            raise ValueError(f"greater_is_better gives no direction for {listed(unset)}. Add them.")
        if unknown := sorted(set(asked) - set(results.scores["dataset"].unique())):
            raise ValueError(f"greater_is_better names {listed(unknown)}, which the scores lack.")
    flag = (
        None
        if given is None or isinstance(given, Mapping)
        else options.flag("greater_is_better", given)
    )
    ways, rest = {}, dict[str, list[str]]()
    for name in datasets:
        fixed = results.greater_is_better.get(name)
        if name not in asked and None not in (fixed, flag) and fixed != flag:
            raise ValueError(
                f"This format fixes the direction: {_WAYS[not flag]} is better"
                f"{f' on {name}' if name else ''}. Leave out {option('greater_is_better', flag)}, "
                f"or overrule it with {option(f'{_WAYS[bool(flag)]}_is_better_for', name or '*')}."
            )
        if (chosen := asked.get(name, flag)) is not None:
            ways[name] = _Way(chosen, "as asked")
        elif fixed is not None:
            ways[name] = _Way(fixed, "as the format says")
        else:
            rest.setdefault(results.metrics.get(name, ""), []).append(name)
    for metric, names in rest.items():
        scores = results.scores["score"][results.scores["dataset"].isin(names)].dropna().to_numpy()
        way = _by_metric(metric, scores) or _by_hint(results, metric, scores)
        columns = [each["column"].lower() for each in results.columns if each["role"] == "scores"]
        if (
            metric.lower() == "loss"
            and results.layout != "long"
            and columns
            and "loss" not in columns
        ):
            way = way._replace(doubt="The word loss may belong to the algorithms' names")
        ways |= dict.fromkeys(names, way)
    return [ways[name] for name in datasets]


def directions(results: Results, datasets: list[str], given: object) -> Array:
    """Return, for each data set, whether greater is better."""
    return np.array([way.greater for way in _ways(results, datasets, given)], dtype=bool)


def reason(results: Results, datasets: Sequence[str], given: object) -> str:
    """Say which direction was used and why, as a phrase."""
    ways = _ways(results, datasets, given)
    higher = sum(way.greater for way in ways)
    used = f"{_WAYS[higher > 0]} is better"
    if 0 < higher < len(ways):
        used += f" on {higher:,} and lower on {len(ways) - higher:,} data sets"
    return f"{used}, {listed(sorted({way.why for way in ways}), 3)}"


def is_assumed(results: Results, datasets: Sequence[str], given: object) -> bool:
    """Say whether any direction is only a default or a guess."""
    ways = _ways(results, datasets, given)
    return any(way.doubt or way.why.startswith("by default") for way in ways)


def doubts(results: Results, datasets: Sequence[str], given: object = None) -> list[str]:
    """Warn of each direction that was guessed, and of groups whose directions seem to differ."""
    ways = _ways(results, datasets, given)
    found = [
        f"{way.doubt}, and {_WAYS[way.greater]} scores were taken to be better. If "
        f"{_WAYS[not way.greater]} is better, every verdict is reversed: pass "
        f"{option('greater_is_better', not way.greater)}. "
        f"{option('greater_is_better', way.greater)} silences this."
        for way in sorted(set(ways))[:3]
        if way.doubt
    ]
    if isinstance(given, Mapping) or results.directions_given or not results.groups:
        return found
    signs = pd.Series([1 if way.greater else -1 for way in ways], list(datasets))
    means = results.scores.groupby(["dataset", "algorithm"])["score"].mean().unstack()
    ranks = means.loc[signs.index].mul(signs, axis=0).rank(axis=1)
    ranks = ranks.sub(ranks.mean(axis=1), axis=0).fillna(0)
    reversals = (_reversal(ranks, *group, signs) for group in results.groups.items())
    return found + list(filter(None, reversals))[:1]


def _reversal(
    ranks: pd.DataFrame, column: str, groups: dict[str, str], signs: "pd.Series[int]"
) -> str:
    """Find a group that agrees on a ranking, while the other data sets agree on its reverse."""
    lengths = np.linalg.norm(ranks, axis=1)
    units = ranks[lengths > 0].div(lengths[lengths > 0], axis=0)
    values = units.index.map(lambda name: groups.get(name, ""))
    least = 2 if ranks.shape[1] > 2 else 4
    for value in sorted(set(values) - {""}, reverse=True) if values.nunique() < 7 else ():
        own, rest = units[values == value], units[values != value]
        if min(len(own), len(rest)) >= least and own.mean() @ rest.mean() < -0.6:
            way = _WAYS[bool(signs[own.index[0]] < 0)]
            return (
                f"The ranking reverses between the values of {column}: {value} and the rest. If "
                "their scores are in metrics of opposite directions, set a group's direction, as "
                f"with {option(f'{way}_is_better_for', f'{column}={value}')}."
            )
    return ""


def quantity(results: Results, datasets: Sequence[str]) -> str:
    """Say what the scores are: "time", "share", "other", or "" if that is unknown."""
    kinds = set()
    for name in {results.metrics.get(name, "") for name in datasets}:
        metric = _metric_of(name := name or _hint(results)[0])
        kind = metric.kind if metric else ""
        plain = kind in ("time", "share", "") and not re.search(r"(?i)(\b|_)log", name)
        kinds.add(kind if plain else "other")
    return kinds.pop() if len(kinds) == 1 else "" if "" in kinds else "other"
