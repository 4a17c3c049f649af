"""What a metric's name says: which way is better, and what kind of quantity it is."""

import csv
import functools
import re
import unicodedata
from importlib import resources
from typing import NamedTuple

_INITIALS = {
    "r": "recall",
    "p": "precision",
    "h": "hit rate",
    "n": "ndcg",
    "e": "expected reciprocal rank",
}
_NEGATIONS = ("neg", "negated", "negative")
# In a title or a file's name, these phrases name no metric.
_IDIOMS = r"time series|real time|(over|test|one|\d+) times?\b|(cost|loss) (sensitive|function)s?"
_IDIOMS += r"|time (limit|budget|step|stamp|out|horizon|window)s?|error bars?|standard errors?"
_STATED = r"(?i)↑|↓|\b(?:low|small|less|high|larg|great|more)\w*"
_STATED += r"(?=(?:\W+\w+){0,2}\W+(?:is|are|the)\W+better)"
_RATE = re.compile(r"(.+) (?:/|per) (?:[mnuµ]?s|secs?|seconds?|min|minute|h|hr|hour|day)\b")
_WORK = "bytes", "instructions", "nfev", "expansions", "comparisons"


class Metric(NamedTuple):
    """A line of metrics.csv, as one of its names."""

    name: str
    greater: bool | None
    kind: str
    vague: bool = False
    negated: bool = False
    phrase: str = ""  # The words in which it was found.


@functools.cache
def known() -> dict[str, Metric]:
    """Return the metrics by their names' letters and digits."""
    lines = resources.files(__package__).joinpath("metrics.csv").read_text("utf-8").splitlines()
    return {
        re.sub(r"[ ?]", "", spelling): Metric(
            name.strip("*?"), {"higher": True, "lower": False}.get(better), kind, "?" in name
        )
        for better, kind, names in csv.reader(line for line in lines if line[0] != "#")
        for name in names.split("|")
        for spelling in (name, name.lstrip("*"))
    }


def spelt(name: str) -> str:
    """Write out the metric in a name such as "R@10" or "ERR@20"."""
    short = r"(?i)(?<![a-z])([rpn](?=@)|(h|hr|hits?|err)(?=@|_at_))"
    return re.sub(short, lambda found: _INITIALS[found[0][0].lower()], name)


def _only_describes(after: list[str]) -> bool:
    """Tell whether these words make a common word part of a longer name, as in "short time ..."."""
    unknown = [word for word in after if len(word) > 5 and word not in known()]
    return len(unknown) > 1 and after[0] == unknown[0]


def mentioned(text: str, *, title: bool = False) -> list[Metric]:
    """Find the metrics in a name, longest first from the left; in a `title`, only sure ones."""
    if not title:
        text = re.sub("(?<=[a-z])(?=[A-Z])", " ", spelt(text))
    text = " ".join(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", text).casefold()))
    words = (re.sub(_IDIOMS, "", text) if title else text).split()
    table, found, start = known(), [], 0
    while start < len(words):
        for stop in range(min(start + 5, len(words)), start, -1):
            name = "".join(words[start:stop])
            forms = [name, *(name.removesuffix(end) for end in ("s", "es") if len(name) > 4)]
            forms += [] if title or stop > start + 1 else ["*" + name[-4:], "*" + name[-5:]]
            metric = next((table[form] for form in forms if form in table), None)
            if metric and (metric.vague or name == "time") and _only_describes(words[stop:]):
                metric = metric._replace(greater=None)
            if metric and not (title and metric.vague):
                negated = any(word in _NEGATIONS for word in words[:start] + words[stop:][-1:])
                phrase = "neg " * negated + " ".join(words[start:stop])
                found.append(metric._replace(negated=negated, phrase=phrase))
                start = stop - 1
                break
        start += 1
    return found


def metric_of(text: str, *, title: bool = False) -> Metric | None:
    """Say which metric a name or a title means, unless it names none or several that disagree."""
    found = [m for m in mentioned(text, title=title) if m.kind or not title]
    if any(m.kind and not m.vague for m in found):
        found = [m for m in found if not m.vague]
    stated = {
        word.lower().startswith(("↑", "h", "la", "g", "m")) for word in re.findall(_STATED, text)
    }
    if len(stated) == 1:
        phrase = f"{'higher' if True in stated else 'lower'} is better"
        return Metric("", stated.pop(), found[0].kind if found else "", phrase=phrase)
    if rate := None if title else _RATE.search(" ".join(re.findall(r"[^\W_]+|/", text.casefold()))):
        # More of anything in a unit of time is better, unless it is itself a cost.
        costs = [m for m in mentioned(rate[1]) if m.greater is not True and m.name not in _WORK]
        return None if costs else Metric("throughput", True, "size", phrase=rate[0])
    conditional = not title and re.search(r"(?i)@|[\W_]at[\W_\d]", text)
    if conditional and all(m.greater is not None for m in found):
        found = found[:1]  # As in "TPR at 1% FPR".
    complement = not title and re.match(r"\W*(1|100)\s*[-−]", text)
    if complement or len({m.greater for m in found}) != 1 or found[0].greater is None:
        return None
    return found[0]
