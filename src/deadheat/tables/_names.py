"""The usual names of columns and rows, whatever their case, spacing and punctuation."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ._metrics import known, spelt

_ROLES = {
    "algorithm": "algorithm algo alg method model classifier learner estimator regressor framework "
    "solver optimizer approach system agent clf",
    "dataset": "dataset data task problem instance benchmark corpus environment env game question "
    "item prompt query doc example",
    "run": "run repeat repetition rep replicate resample execution seed randomseed randomstate "
    "trial sample",
    "fold": "fold cvfold kfold",
    "metric": "metric measure scorer scoring indicator",
    "direction": "greaterisbetter higherisbetter lowerisbetter",
}
_ROLE_OF = {
    name + end: role
    for role, names in _ROLES.items()
    for name in names.split()
    for end in ("", "s", "name", "id", "no", "number", "idx", "index")
    if not (end == "s" and role in ("run", "fold"))  # Such a column counts them.
}
# The rest only raises questions, and puts their likeliest answers first.
_HINTS = {
    "algorithm": r"config\w*|variant|impl\w*|lib|library|tool|engine|backend|strategy|policy"
    r"|arch\w*|backbone|network|program|compiler|version|commit|pretrained|setting|param\w*|lr|depth"
    r"|technique|heuristic|detector|algorit\w+|m[eé]t+h?od\w*|model+\w*|scheme|encoder|type",
    "dataset": r"scenario|graph|func\w*|workload|file\w*|image|scene|domain|case|subject|user|input"
    r"|size|n|dim\w*|horizon|h|noise|test|nodes|series|block|instan\w+|problem\w*|category|lang\w*",
    "run": r"iter\w*|cutoff|window|split|cv|cycle|round|id|k|epoch|step",
}
_ALGORITHMS = re.compile(
    r"(?i)(?<![a-z])(ours?|proposed|baseline|sv[mcr]|k-?nn|xgb\w*|lightgbm|lgbm|catboost|\w*boost"
    r"|random.?forest|rf|ridge|lasso|logistic\w*|logreg|naive.?bayes|decision.?tree|mlp|[cr]nn|lstm"
    r"|gru|\w*bert\w*|\w*gpt\w*|llama\w*|qwen\w*|mistral|gemma|\w*resnet\w*|vit|\w+former|arima|ppo"
    r"|dqn|sac|pso|nsga\w*|greedy|bm25|model|method|algorithm|solver)(?![a-z])"
)
_DATASETS = re.compile(
    r"(?i)(?<![a-z])(iris|wine|\w*mnist|cifar|svhn|imagenet|coco|mmlu|gsm8k|hellaswag|squad|sst"
    r"|[mq]nli|humaneval|cora|citeseer|ett[hm]|data.?set|task)(?![a-z])"
)
_GENERIC = {"score", "scores", "value", "values", "result", "results", "performance"}
_GENERIC |= {"metricvalue", "indicatorvalue"}
_QUALIFIERS = r"test|train|training|val|valid|validation|eval|cv|mean|avg|average|neg|final|best"
_QUALIFIERS += "|classif|regr"
_ASIDES = {
    "dates": r"(.* )?((start|end) time|timestamp|date|datetime|utc)",
    "spreads": r"(.* )?(std|stdev|stddev|sd|se|sem|stderr|var|variance|ci\d*|deviation|lower|upper)"
    r"|(std|stdev|stderr|sd|ci\d*|score error) .*|std dev|standard error|",
    "times": r"(.* )?((run|wall|cpu|fit|train|training|test|predict)?times?"
    r"|duration|elapsed|seconds|secs|latency|ms)( .*)?",
    "counts": r"(.* )?(id|idx|index|no|nr|n|num|number|count|size|samples|instances|examples|rows"
    r"|features|attributes|classes|dims?|dimensions?|year|epochs?|steps?|iters?|iterations?|threads"
    r"|horizon|runs|folds)|(id|n|num|number|unnamed) .*",
    "descriptions": r"(.* )?(params|parameters|\w*flops|memory|size|perc|ratio|rank|ranking"
    r"|speedup|gain"
    r"|improvement|delta|δ|diff|difference|p ?value|optimum|optimal|bks|best known|bound"
    r"|notes?|comments?|version)( .*)?",
}
_HEADS = r"averages?|avg|means?|median|(sub)?totals?|sum|overall|geomean|std|stdev|stddev|sd|wins?"
_HEADS += r"|losses|ties|w t l|win tie loss|ranks?|summary|min|max|minimum|maximum|best|worst|count"
_HEADS += r"|deviation|all|p ?value|mittelwert|durchschnitt|moyenne|promedio|média|平均"
_SUMMARY = re.compile(rf"(.* )?({_HEADS})( .*)?")
STATISTICS = "mean", "avg", "average", "median", "best", "worst", "min", "max"
REPEAT = re.compile(r"(?i)(fold|split|cv|run|seed|resample|rep|repeat|trial)[ _=-]?(\d+)")
NUMBERED = re.compile(rf"(?i)(.*[^\W_]\S?)(?<![_(/-])[ _(/-]+{REPEAT.pattern[4:]}\)?")
"""Such as "svm_seed3"."""
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0\u200b\u2060\ufeff]|^'(?=\\s*[-=+@])")


def text(cell: object) -> str:
    """Spell a cell without stray spaces, invisible marks or a spreadsheet's guarding quote."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip()
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, list | np.ndarray):
        return f"[{', '.join(text(own) or 'nan' for own in cell)}]"
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell)


def are_tidy(names: list[str]) -> bool:
    """Tell at one glance that `text` would change none of many names."""
    every = f"|{'|'.join(names)}|"
    return (
        every.isascii() and every.isprintable() and not any(m in every for m in ("| ", " |", "|'"))
    )


def words(name: str) -> list[str]:
    """Split a name into lower-case words, also where a capital follows a small letter."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


@functools.lru_cache(2**14)
def key(name: str) -> str:
    """Reduce a name to its letters and digits, so that "Data set" equals "data_set"."""
    return "".join(words(name))


def bare(name: str) -> str:
    """Drop the prefix of a nested field, as in `params.model`."""
    return re.sub(r"(?i)^(params|tags|metrics|config|scores|results)[./](?=\w)", "", name)


def role(name: str) -> str:
    """Return what a column of this name usually labels, or ""."""
    return _ROLE_OF.get(key(bare(name)), "run" * (words(name)[-1:] == ["seed"]))


def repeat_key(word: str) -> str:
    """Return the key that the word in a name such as "fold3" or "seed3" stands for."""
    return "fold" if word.lower() in ("fold", "split", "cv") else "run"


def hint(name: str) -> str:
    """Return what a column of this name is likeliest to label, or ""."""
    for word in reversed(words(name)):
        for own, pattern in _HINTS.items():
            if _ROLE_OF.get(word) == own or re.fullmatch(pattern, word):
                return own
    return ""


def like_algorithms(names: Iterable[str]) -> int:
    """Count the names such as "SVM" among the first, less those such as "MNIST"."""
    first = "\n".join(itertools.islice(names, 200))
    return len(_ALGORITHMS.findall(first)) - len(_DATASETS.findall(first))


def _core(name: str) -> str:
    plain = re.sub(
        r"[(\[].*|(@|[ _]at[ _]?)(\d+|[kK])$|[ _]([mnuµ]?s|secs?)$", "", spelt(bare(name))
    )
    return "".join(word for word in words(plain) if not re.fullmatch(_QUALIFIERS, word))


def is_generic(name: str) -> bool:
    """Tell whether a name says "score" without saying which."""
    return _core(name) in _GENERIC


@functools.lru_cache(2**14)
def is_metric(name: str) -> bool:
    """Tell whether a name is "score", or is wholly that of a known metric and of nothing else."""
    own = _core(name)
    forms = own, f"mean{own}" * (len(own) > 2), own.replace("root", "rootmean")
    found = map(known().get, (*forms, own.removesuffix("score")))
    return own in _GENERIC or any(m and not m.vague and m.greater is not None for m in found)


@functools.lru_cache(2**14)
def aside(name: str) -> str:
    """Say what a column holds if it is named as no score: "spreads", "times" and so on."""
    own = " ".join(re.findall(r"[^\W_]+", name.replace("#", "n ").casefold()))
    for spelling in own, " ".join(words(name)) if name[:1].islower() or " " in name else own:
        for kind, pattern in _ASIDES.items():
            if re.fullmatch(pattern, spelling) and (kind == "times" or not is_metric(name)):
                return kind
    return "times" if re.fullmatch(r"(?i)((train|test|fit|cpu|wall|total)\w*time\w*)", name) else ""


def summaries(names: Any) -> list[str]:
    """Find the names with a word such as "Average" or "Total"."""
    # Among very many, a summary stands first or last.
    every = names if len(names) <= 1000 else [*names[:50], *names[-50:]]
    return [name for name in every if _SUMMARY.fullmatch(" ".join(words(name)))]


def is_summary(name: str) -> bool:
    """Tell whether a name is wholly such as "Average" or "Mean rank"."""
    filler = r"of|over|across|the|data|sets?|datasets|tasks|folds|grand|standard|geometric|dev|\d+"
    rest = re.sub(rf"\b({_HEADS})\b", "", own := " ".join(words(re.sub(r"\(.*\)", "", name))))
    return rest != own and all(re.fullmatch(filler, w) or is_metric(w) for w in rest.split())


def halves(name: str) -> list[tuple[str, str]]:
    """Cut a name at each of its gaps, and give each pair of halves in both orders."""
    gaps = r"[\s_./:(~-]+" + "|(?<=[a-z])(?=[A-Z][a-z])" * name[:1].islower()
    pairs = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(gaps, name)]
    pairs = [(a, b if "(" in b else b.removesuffix(")")) for a, b in pairs]
    return [pair for pair in (*pairs, *(pair[::-1] for pair in reversed(pairs))) if all(pair)]


def two_parts(names: list[str]) -> list[tuple[str, ...]]:
    """Cut all names in two, at the gap that leaves the fewest pairs, and return both lists."""
    plain = [re.sub(r"^\(|['\"]|[)\]]$", "", name) for name in names]
    ways = []
    for gap, cut in itertools.product("/[,:~ _-", (str.partition, str.rpartition)):
        parts = [tuple(map(str.strip, cut(name, gap)[::2])) for name in plain]
        if parts and all(map(all, parts)):
            ways.append(list(zip(*parts, strict=True)))
    return min(ways, key=lambda way: len(set(way[0])) * len(set(way[1])), default=[])


def twins(names: Iterable[str], ignored: str) -> list[str]:
    """Find the names that differ only in case, in the form of a letter, or in what is `ignored`."""
    every = list(names)
    folded = unicodedata.normalize("NFKC", "\0".join(every)).casefold()
    plain = pd.Index(re.sub(ignored, "", folded).split("\0"), dtype=object)
    return sorted(itertools.compress(every, plain.duplicated(keep=False)))
