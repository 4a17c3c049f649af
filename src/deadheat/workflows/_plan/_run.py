"""How many observations a verdict will take: after some, or before any."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..._base.aliases import Array, Backend, Rule, Seed
from ..._base.records import Record, plain
from ..._base.words import counted, option
from ..._engine.execution import Repeatable
from ..._inputs import options
from ...report._document import visible
from ...stats._mean import mean_test
from ...stats._rank_sum import rank_sum_test
from ...stats._sign import sign_test
from ...stats._signed_rank import signed_rank_test
from ._forecast import Forecast, MeanForecast, Seen, quick

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FUTURES = 1_000
CHANCE = 0.8
_MAX_MORE = 10**9
_MAX_VALUES = 5e8  # futures times their observations, over the whole curve
_SHARES = 0.25, 0.5, 1, 1.5, 2, 3, 5, 7, 10, 15
"""The default sizes of a curve, as multiples of what there is."""
_BRIEF_SHARES, _BRIEF_FUTURES, _BRIEF_VALUES = (1, 3, 7), 200, 100_000


def _before(test: str, rule: Rule, threshold: float, **shared: Any) -> Forecast:
    """Return the forecast of a test that has no scores yet."""
    shared |= {"test": test, "threshold": threshold}
    if test == "mean":
        function = functools.partial(mean_test, method="expand")
        return MeanForecast(function=function, unit="item", **shared)
    if test == "rank-sum":
        function = quick(rank_sum_test, rule, threshold)
        return Forecast(function=function, unit="run", each=" of each", **shared)
    if test == "sign":
        return Forecast(function=functools.partial(sign_test, rule=rule), unit="data set", **shared)
    return Forecast(function=quick(signed_rank_test, rule, threshold), unit="data set", **shared)


def _sentence(f: Forecast, more: int, p: float, enough: bool, names: tuple[str, str]) -> str:
    units, pair = counted(more, f.unit), ""
    if f.seen.n:
        units, pair = counted(more, f"more {f.unit}"), f" on {names[0]} against {names[1]}"
    share = "over 95%" if p > 0.975 else "under 5%" if p < 0.025 else f"about {5 * round(20 * p)}%"
    start = "With" if enough else "Even with"
    return f"{start} {units}{f.each}, the chance of a verdict{pair} is {share}{f.caveat}."


@dataclass(frozen=True, eq=False, repr=False)
class PlanResult(Record):
    """The chance of a verdict at each size of an experiment. `print` gives a sentence and a table.

    Attributes
    ----------
    curve : DataFrame
        One row a size: the `more` observations, the `total`, and `p_verdict`, which is the sum of
        the chances of ending as `p_better`, `p_equivalent` and `p_worse`.
    needed
        The least `more` of the curve whose `p_verdict` reaches `chance`, or None.
    a, b, test, unit, n
        The pair, the test that was simulated, what the sizes count, and how many there are already.
    chance, futures, mc_error, seed
        The settings, and the largest standard error of a chance.
    sentence
        The answer in words.
    """

    curve: pd.DataFrame
    needed: int | None
    a: str
    b: str
    test: str
    unit: str
    n: int
    chance: float
    futures: int
    mc_error: float
    seed: int
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as numbers, text and lists, ready for `json.dumps`."""
        return {**super().to_dict(), "curve": plain(self.curve.to_dict("records"))}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the chance of a verdict, and of each one, against the size. Return the Axes."""
        from ...plots._paper import forecast

        chances = self.curve[["p_better", "p_equivalent", "p_worse"]].to_numpy()
        label = f"{'more ' * bool(self.n)}{self.unit}s"
        names = visible(self.a), visible(self.b)
        return forecast(self.curve["more"].to_numpy(), chances, self.chance, names, label, ax)

    def _in_a_table(self) -> tuple[str, Any]:
        return self.sentence, self.curve

    def __repr__(self) -> str:
        return f"{self.sentence}\n{self.curve.to_string(index=False, float_format='{:.2f}'.format)}"


def _sizes(more: int | Iterable[int], least: int) -> list[int]:
    given = more if isinstance(more, Iterable) and not isinstance(more, str) else [more]
    if not (sizes := sorted({options.whole("A size", size, least, _MAX_MORE) for size in given})):
        raise ValueError("There are no sizes to forecast. Pass some, such as [10, 20, 40].")
    return sizes


def _run(
    f: Forecast, sizes: list[int], chance: float, futures: int, names: tuple[str, str]
) -> PlanResult:
    chance = options.between("chance", chance, 0, 1)
    futures = options.whole("futures", futures, 10, 10**6)
    if (work := futures * sum(f.seen.n + k for k in sizes if not f.is_quick(k))) > _MAX_VALUES:
        raise ValueError(
            f"This forecast would simulate {work:,} scores, which is past the limit of "
            f"{_MAX_VALUES:,.0f}. Ask for smaller sizes, or fewer futures."
        )
    parts = np.array([f.chances(more, futures) for more in sizes])
    p = parts.sum(axis=1).clip(max=1)
    enough = bool((p >= chance).any())
    at = int((p >= chance).argmax()) if enough else len(p) - 1
    columns = dict(zip(("p_better", "p_equivalent", "p_worse"), parts.T, strict=True))
    return PlanResult(
        curve=pd.DataFrame(
            {"more": sizes, "total": np.add(sizes, f.seen.n), "p_verdict": p, **columns}
        ),
        needed=sizes[at] if enough else None,
        a=names[0],
        b=names[1],
        test=f.test,
        unit=f.unit,
        n=f.seen.n,
        chance=chance,
        futures=futures,
        mc_error=float(np.sqrt(p * (1 - p) / futures).max()),
        seed=f.running.seed,
        sentence=_sentence(f, sizes[at], p[at], enough or len(p) == 1, names),
    )


def for_pair(
    f: Forecast | None,
    names: tuple[str, str],
    more: int | Iterable[int] | None,
    chance: float,
    futures: int,
) -> PlanResult:
    """Forecast the verdict on one pair. Without a forecast, it has too few scores."""
    if f is None:
        raise ValueError(
            f"{names[0]} and {names[1]} have too few scores in common to forecast from. To plan "
            "from an assumed effect, call deadheat.plan."
        )
    if more is None:
        more = [math.ceil(share * max(f.seen.n, 4)) for share in _SHARES]
    return _run(f, _sizes(more, 1), chance, futures, names)


def in_brief(f: Forecast | None, names: tuple[str, str]) -> str:
    """Give a report's one line, from as many futures as take no noticeable time."""
    pair = f"on {names[0]} against {names[1]}"
    if f is None:
        return f"A verdict {pair} needs more scores that both have."
    found, left = None, _BRIEF_VALUES
    for more in (share * max(f.seen.n, 4) for share in _BRIEF_SHARES):
        left -= 0 if f.is_quick(more) else _BRIEF_FUTURES * (f.seen.n + more)
        if left < 0:
            break
        found = more, float(f.chances(more, _BRIEF_FUTURES).sum())
        if found[1] >= CHANCE:
            break
    if found is None:
        return f"For the chance of a verdict {pair} after more {f.unit}s, see {option('plan')}."
    return _sentence(f, *found, found[1] >= CHANCE, names)


def _doubling(f: Forecast, chance: float) -> list[int]:
    """Return sizes that rise by a quarter or so, up to one at which a verdict is likely."""
    most, likely = 16, 0.5 + options.between("chance", chance, 0, 1) / 2
    while most < f.most and f.chances(most, 100).sum() < likely:
        most *= 2
    return sorted({max(2, round(most * 2 ** (-k / 4))) for k in range(13)})


def plan(
    effect: float,
    sd: float,
    *,
    rope: float = 0.0,
    test: str = "signed-rank",
    rule: Rule = "shift",
    sizes: int | Iterable[int] | None = None,
    span: float | None = None,
    threshold: float = 0.95,
    chance: float = CHANCE,
    futures: int = FUTURES,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> PlanResult:
    """Find the chance of a verdict at each size of an experiment that has not begun.

    The test runs on simulated normal differences. If you have some scores already, see
    `CompareResult.plan`, which assumes no effect and no shape.

    Parameters
    ----------
    effect, sd
        The assumed mean of `a` minus `b`, and the standard deviation of that difference over data
        sets or items. For the rank-sum test, `sd` is that of one algorithm's runs.
    rope, rule, threshold
        As in `compare`. For a relative rope, give it, `effect` and `sd` in logarithms.
    test
        "signed-rank", "sign", "mean" or "rank-sum".
    sizes
        The numbers of data sets, items or runs to try. By default, those around the answer.
    span
        For the mean test, the width of the scores' range, at whose ends its prior is put. By
        default, `effect` plus three times `sd`.
    chance
        The chance of a verdict that `needed` must reach.
    futures
        The simulated experiments of each size.
    rng, workers, backend
        As in `signed_rank_test`.

    Returns
    -------
    PlanResult
        The `curve` of chances, and the size that is `needed`.

    Examples
    --------
    >>> plan(0.03, 0.03, rope=0.01, sizes=[5, 10, 40], rng=0).needed
    40
    """
    effect = options.between("effect", effect, -1e150, 1e150)
    sd = options.between("sd", sd, 0, 1e150)
    options.choice("test", test, ("signed-rank", "sign", "mean", "rank-sum"))
    if span is not None and test != "mean":
        raise ValueError("Only the mean test uses span. Leave it out, or pass test='mean'.")
    running = Repeatable.check(rng, workers, backend)

    def sample(generator: np.random.Generator, rows: int, more: int) -> tuple[Array, Array | None]:
        x = generator.normal(effect, sd, (rows, more))
        return x, generator.normal(0, sd, (rows, more)) if test == "rank-sum" else None

    widest = abs(effect) + 3 * sd if span is None else span
    seen = Seen(
        n=0,
        rope=options.between("rope", rope, 0, math.inf, closed_low=True),
        sample=sample,
        moments=(effect, sd),
        span=options.between("span", widest, abs(effect), math.inf),
    )
    threshold = options.threshold("threshold", threshold)
    f = _before(test, options.rule(rule), threshold, running=running, seen=seen)
    chosen = _doubling(f, chance) if sizes is None else _sizes(sizes, 2)
    return _run(f, chosen, chance, futures, ("a", "b"))
