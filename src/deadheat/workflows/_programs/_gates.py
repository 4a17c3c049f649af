"""Gates, which fail if a timed command is slower than the baseline by more than the rope."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._base.words import listed, option
from .._race import Field, GateRule, Gates
from ._scoring import Scoring


class Gate(NamedTuple):
    """A gated command, and "pass", "fail" or "inconclusive"."""

    name: str
    outcome: str
    sentence: str


def position(flag: str, name: str, names: Sequence[str]) -> int:
    """Find a command by its text, or by its number from 1."""
    numbers = [str(k + 1) for k in range(len(names))]
    if name not in (*names, *numbers):
        raise ValueError(
            f"{option(flag)} names {name!r}, which is neither one of the commands nor a number "
            f"from 1 to {len(names)}. They are {listed(map(repr, names), 10)}."
        )
    return (names if name in names else numbers).index(name)


def with_gates(scoring: Scoring, names: Sequence[str]) -> Scoring:
    """Check the baseline and the gates, and let them choose the rule."""
    request, flag = scoring.request, option("require_not_worse")
    if request.baseline is None:
        if request.require_not_worse:
            raise ValueError(f"{flag} needs {option('baseline')}, the command to compare with.")
        return scoring
    if not scoring.timing:
        raise ValueError(
            f"{option('baseline')} is for timing bare commands, without candidates, instances or a "
            f"{option('penalty')}. Leave those out, or gate saved scores with deadheat compare."
        )
    baseline = position("baseline", request.baseline, names)
    gated = {position("require_not_worse", name, names) for name in request.require_not_worse}
    if baseline in gated:
        raise ValueError(f"{flag} names the baseline, {names[baseline]!r}. Name its rival.")
    rule = GateRule(scoring.rule.settings, baseline, (*sorted(gated),)) if gated else scoring.rule
    return replace(scoring, rule=rule, baseline=baseline)


def gates(field: Field, scoring: Scoring, names: Sequence[str]) -> list[Gate]:
    """Return the gates of a race that has stopped."""
    rule, referee, found = field.rule, field.referee, []
    if not (isinstance(rule, GateRule) and isinstance(referee, Gates)):
        return []
    slower = f"slower than {names[rule.baseline]!r}"
    slower += f" by more than {scoring.rope}" if rule.settings.rope else ""
    for gated in rule.gated:
        outcome = referee.outcomes.get(gated, "inconclusive")
        if gated in field.exits:
            outcome, why = "fail", "failed in a run"
        elif outcome != "inconclusive":
            why = f"is {slower}" if outcome == "fail" else f"is not {slower}"
        elif rule.baseline in field.exits:
            why = "cannot be judged, because the baseline failed"
        else:
            why = f"may be {slower}. Pass more {option('runs')}, or a wider {option('rope')}"
        found.append(Gate(names[gated], outcome, f"{outcome.title()}: {names[gated]!r} {why}."))
    return found
