"""A comparison in plain words: its headline, each verdict, and its methods."""

import math
from collections import defaultdict
from typing import Any, TypeAlias

import pandas as pd

from ... import __version__
from ..._base.words import listed, option, percent, probability
from ..._methods.verdicts import UNDECIDED
from .._plan import in_brief
from ._pairs import Pairs
from ._view import View

Size: TypeAlias = tuple[float, float, float]

OPPOSITE = {"better": "worse", "worse": "better"}
_LONGEST_LIST = 50
_WITHHELD = {
    "prior": "the verdict depends on the prior",
    "mean": "the mean difference does not support the typical one",
    "many": "its lead could be luck among so many pairs",
    "overlap": "the verdict depends on how the folds overlap",
    "failures": "counting failed runs as losses would undo the verdict",
}
_MARKS = {
    "prior": ("*", "The verdict depends on the prior."),
    "mean": (" (mean)", "The mean difference does not support the verdict."),
    "many": (" (many)", "The lead could be luck among so many pairs."),
    "overlap": (" (overlap)", "The verdict depends on how the folds overlap."),
    "failures": (" (failures)", "Failed runs could undo the verdict."),
}


def verdict(pair: Any, decision: str) -> str:
    """Word a decision so that it names the winner."""
    return {"better": f"{pair.a} better", "worse": f"{pair.b} better"}.get(decision, decision)


def cell(pair: Any) -> str:
    """Word a pair's verdict for a table, with a mark if it was withheld."""
    if math.isnan(pair.p_better):
        return "not tested"
    return verdict(pair, pair.decision) + mark(pair.withheld)


def mark(withheld: str) -> str:
    """Return the mark of a verdict that was withheld for this reason."""
    return _MARKS.get(withheld, ("",))[0]


def marks(pairs: pd.DataFrame) -> str:
    """Explain the marks that these pairs' verdicts have."""
    used = set(pairs["withheld"])
    return "".join(f" {sign.strip()} {why}" for key, (sign, why) in _MARKS.items() if key in used)


def _likeliest(pair: Any) -> tuple[float, str]:
    outcomes = (
        (pair.p_better, f"{pair.a} is better than {pair.b}"),
        (pair.p_equivalent, f"{pair.a} and {pair.b} are practically equivalent"),
        (pair.p_worse, f"{pair.b} is better than {pair.a}"),
    )
    return max(outcomes, key=lambda outcome: outcome[0])


def rope_text(pairs: Pairs, rope: float) -> str:
    """Write a rope in three digits, as the caller would give it, and without an exponent."""
    short = float(f"{rope:.3g}")
    return percent(short) if pairs.suite.relative else f"{short:g}"


def _times(log: float) -> str:
    return f"{math.exp(min(log, 700)):.{3 if abs(log) > 0.02 else 4}g}"


def _as_much(pairs: Pairs, wins: bool, dataset: int | None = None) -> str:
    """Word how the winner of a ratio stands to the loser, or the loser to the winner."""
    greater = pairs.suite.greater if dataset is None else pairs.suite.greater[[dataset]]
    words = ("slow", "fast") if pairs.origin.quantity == "time" else ("high", "low")
    if greater.any():
        words = ("low", "high") if greater.all() else ("bad", "good")
    return f"times as {words[bool(wins)]}"


def loss(pairs: Pairs, difference: float, dataset: int | None = None) -> str:
    """Word how the first of a pair stands to the second, on one data set or on average."""
    if math.isnan(difference):
        return "no score"
    if pairs.suite.relative:
        return f"{_times(abs(difference))} {_as_much(pairs, difference > 0, dataset)}"
    return f"{'worse' if difference < 0 else 'better'} by {abs(difference):.3g}"


def _gap(pairs: Pairs, size: Size, *unit: str) -> str:
    """Write how far the one that is behind is so, with an interval."""
    lead, low, high = size
    if lead < 0:
        lead, low, high = -lead, -high, -low
    number = _times if pairs.suite.relative else "{:.3g}".format
    text = " ".join([number(lead), *unit])
    return (
        f"{text} ({number(low + 0.0)} to {number(high + 0.0)})"
        if math.isfinite(low + high)
        else text
    )


def _mean(pair: Any) -> Size:
    return pair.mean_difference, pair.difference_lower, pair.difference_upper


def _behind(pairs: Pairs, pair: Any, typical: bool = False) -> str:
    """State who has the better mean or shift and by how much, as a clause in lower case."""
    size = (pair.shift, pair.shift_lower, pair.shift_upper) if typical else _mean(pair)
    ahead, last = (pair.b, pair.a) if size[0] < 0 else (pair.a, pair.b)
    if not pairs.suite.relative:
        return f"{'typically' if typical else 'on average'} {ahead} leads by {_gap(pairs, size)}"
    how = " typically" if typical else ""
    if pairs.suite.greater.all():
        return f"against {last}, {ahead}{how} scores {_gap(pairs, size, 'times as high')}"
    return f"against {ahead}, {last} is{how} {_gap(pairs, size, _as_much(pairs, False))}"


def _capital(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _standing(pair: Any) -> str:
    p, claim = _likeliest(pair)
    if pair.decision != "undecided":
        return f"{claim} (probability {probability(p)})."
    start = f"{pair.a} against {pair.b} is undecided"
    if pair.withheld:
        return f"{start}, since {_WITHHELD[pair.withheld]}."
    if pair.p_better == pair.p_worse == p:
        return f"{start}, and leans neither way."
    leans = {pair.p_worse: "worse", pair.p_equivalent: "equivalent", pair.p_better: "better"}
    return f'{start}, leaning to "{verdict(pair, leans[p])}" ({probability(p)}).'


def sentence(pairs: Pairs, pair: Any) -> str:
    """State one pair's verdict."""
    if math.isnan(pair.p_better):
        return f"{pair.a} against {pair.b} was not tested: they have too few scores in common."
    parts, mean = [_standing(pair)], _capital(_behind(pairs, pair))
    if hasattr(pair, "shift"):
        parts.append(_capital(_behind(pairs, pair, typical=True)))
    if pair.withheld == "mean" or (pairs.suite.relative and len(parts) == 1):
        return " ".join([*parts, mean])
    return " ".join([*parts, *pairs.test.beside_a_verdict(mean)])


def scope(pairs: Pairs) -> str:
    """Count what the algorithms were compared on."""
    return pairs.test.scope(pairs.suite, len(pairs.origin.datasets))


def withheld(pair: Any, lowest: float) -> str:
    """State a verdict that the prior can overturn."""
    p, claim = _likeliest(pair)
    return (
        f"That {claim} has probability {probability(p)}, but {probability(lowest)} under the "
        "least favourable prior."
    )


def standings(view: View) -> list[str]:
    """State the verdicts with one sentence an algorithm, best first."""
    rivals: dict[tuple[str, str], list[str]] = defaultdict(list)
    place = {name: k for k, name in enumerate(view.ranking.table["algorithm"])}
    for a, b, decision in view.table[["a", "b", "decision"]].to_numpy().tolist():
        rivals[a, decision].append(b)
        rivals[b, OPPOSITE.get(decision, decision)].append(a)
    phrases = {
        "better": "better than",
        "equivalent": "practically equivalent to",
        "worse": "worse than",
        "undecided": "undecided against",
    }
    sentences = []
    for name in place if view.pairs.baseline is None else [view.pairs.baseline]:
        parts = [
            f"{phrase} {listed(sorted(rivals[name, decision], key=place.__getitem__), 4)}"
            for decision, phrase in phrases.items()
            if rivals[name, decision]
        ]
        sentences.append(f"{name} is {'; '.join(parts)}.")
    return sentences


def direction(pairs: Pairs) -> str:
    """Say which scores are the better ones."""
    if pairs.suite.mixed:
        return "each data set has its own direction"
    return f"{'higher' if pairs.suite.greater.all() else 'lower'} is better"


def _few(names: list[str]) -> str:
    """Name some algorithms, or count them if that would be long."""
    text = listed(names, len(names) or 1)
    return text if len(names) == 1 or len(text) <= _LONGEST_LIST else f"{len(names):,} others"


def _lead(view: View) -> str:
    """Say who ranks first."""
    ranking, pairs = view.ranking.table, view.pairs
    first = ranking["algorithm"][ranking["observed_rank"] == ranking["observed_rank"].iloc[0]]
    over = pairs.test.ranked_on(pairs.suite, len(pairs.origin.datasets), int(ranking["n"].iloc[0]))
    if len(first) > 1:
        return f"{listed(first, 3)} share first place over {over}."
    among = f" of {len(view.names):,}" if len(view.names) > 2 else ""
    return f"{first.iloc[0]} ranks first{among} over {over}."


def remedy(view: View) -> str:
    """Say what would settle the nearest open pair, if there is one."""
    found = view.rivals()
    if not len(open_ := found.rows[found.codes == UNDECIDED]):
        return ""
    row = open_[0]
    a, b = sorted((view.pairs.a[row], view.pairs.b[row]), key=view.places.__getitem__)
    pair, reason = f"{view.names[a]} against {view.names[b]}", view.table["withheld"].iloc[row]
    if reason == "failures":
        flag = option("missing", "worst")
        return f"Failed runs leave {pair} open: give them a score, as {flag} does."
    if reason == "mean":
        flag = option("test", "mean")
        return f"On {pair} the mean does not bear out the typical difference: {flag} tests it."
    if reason == "overlap":
        return f"On {pair} the verdict depends on how the folds overlap: give {option('folds')}."
    return in_brief(view.pairs.forecast(a, b, view.codes), (view.names[a], view.names[b]))


def headline(view: View) -> str:
    """Say who leads, and how the leader or the baseline stands to its rivals."""
    pairs, found = view.pairs, view.rivals()
    phrases = {
        "better": "worse than",
        "better or equivalent": "worse than or equivalent to",
        "worse": "better than",
        "worse or equivalent": "better than or equivalent to",
        "equivalent": "practically equivalent to",
        "undecided": "undecided against",
        "not tested": "not tested against",
    }
    parts = [
        f"{phrase} {_few([view.names[k] for k in rivals])}"
        for word, phrase in phrases.items()
        if len(rivals := found.rivals[view.rival_verdicts == word])
    ]
    alone = (view.ranking.table["observed_rank"].iloc[:2].nunique() > 1) and pairs.baseline is None
    name = view.names[found.reference]
    subject = "it" if alone else name if pairs.baseline is None else f"the baseline {name}"
    rope = rope_text(pairs, pairs.origin.rope)
    return f"{_lead(view)} At a rope of {rope}, {subject} is {'; '.join(parts)}."


def _on_the_scores(pairs: Pairs) -> list[str]:
    origin = pairs.origin
    if origin.metrics:
        name = f"normalised {listed(origin.metrics)}" if origin.scale else listed(origin.metrics)
        parts = [f"The score is {name}, and {direction(pairs)}."]
    else:
        parts = [f"For the scores, {direction(pairs)}."]
    if origin.scale:
        parts.append(origin.scale)
    parts.append(pairs.test.pairing(pairs.suite))
    small = f"Differences of up to {origin.rope:g}"
    if pairs.suite.relative:
        parts.append("We compare the logarithms of the scores.")
        small = f"Ratios of up to {1 + origin.rope:g}"
    if not origin.rope:
        return [*parts, "The rope is 0, so no difference counts as practically equivalent."]
    return [*parts, f"{small} (the rope) count as practically equivalent."]


def methods(view: View) -> str:
    """Write a paragraph from which the comparison can be repeated."""
    pairs, test, missing = view.pairs, view.pairs.test, view.pairs.origin.missing
    against = "pairwise" if pairs.baseline is None else f"against the baseline {pairs.baseline}"
    parts = [
        f"We compared {len(view.names):,} algorithms {against} on {scope(pairs)} with the "
        f"{test.title} ({test.source}).",
        *_on_the_scores(pairs),
    ]
    if test.rho is not None:
        parts.append(f"The correlation between folds is taken as {test.rho:.4g}.")
        if pairs.origin.overlap_assumed:
            parts.append("That is an assumption, so a verdict must also hold at 0.5.")
    parts += test.method(f"A verdict needs a probability above {test.threshold:g}")
    if missing == "common":
        parts.append("Only the scores that every algorithm has are used.")
    elif missing != "omit":
        score = "the worst score of the table" if missing == "worst" else f"{missing:g}"
        parts.append(f"A failed run counts as {score}.")
    elif pairs.suite.failed.any():
        parts.append("A verdict is withheld if counting failed runs as losses would undo it.")
    if pairs.family > 1:
        parts.append(
            "The probabilities hold for each pair alone. A winner must also pass Holm's steps over "
            f"the {pairs.family:,} pairs, on the one-sided p-values of the classical test at a "
            f"level of {1 - test.threshold:.2g}."
        )
    elif len(view.table) > 1:
        parts.append("The probabilities hold for each pair alone, not for all verdicts jointly.")
    parts.append(test.accuracy(view.draws, view.table["mc_error"].max()))
    parts += [view.ranking.method, f"We used deadheat {__version__} with seed {test.running.seed}."]
    return " ".join(parts)
