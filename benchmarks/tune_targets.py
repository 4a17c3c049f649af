"""Simulated programs to tune, each with a known best mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

TIMEOUT, PENALTY, HARDNESS = 100.0, 1000.0, 1.0
KINDS = "real", "category", "log", "integer", "real", "conditional", "ordered", "real"


@dataclass(frozen=True)
class Target:
    """`form` shapes the loss, and `score` is "quality", "PAR10", or "capped" for PAR10 by time."""

    form: str
    size: int
    score: str
    budget: int
    seed: int
    noise: float = 0.3

    def __str__(self):
        unit = "s" if self.score == "capped" else "runs"
        return f"{self.form}, {self.size} parameters, {self.score}, {self.budget:,} {unit}"

    @cached_property
    def kinds(self):
        return np.resize(KINDS, self.size)

    def parameters(self):
        """Return the space as irace's parameter file."""
        domains = {"real": "r (0, 1)", "log": "r,log (0.01, 100)", "integer": "i (0, 50)"}
        domains |= {"category": "c (a, b, c, d)", "ordered": "o (a, b, c, d, e)"}
        lines = [
            f'p{k} "" ' + domains.get(kind, f'r (0, 1) | p{k - 4} %in% c("a", "b")')
            for k, kind in enumerate(self.kinds)
        ]
        return "\n".join(lines) + "\n"

    @cached_property
    def _shape(self):
        rng, d = np.random.default_rng(self.seed), self.size
        weights = 6 * rng.permutation(np.arange(1, d + 1) ** -0.8)
        best = rng.uniform(0.1, 0.9, d)
        best = np.where(self.kinds == "integer", np.round(best * 50) / 50, best)
        best = np.where(self.kinds == "ordered", np.round(best * 4) / 4, best)
        costs = rng.uniform(0.03, 0.2, (d, 4))
        costs[np.arange(d), rng.integers(0, 2, d)] = 0
        moves = rng.normal(0, 0.15, (4, d)) * (costs[1] > 0)[:, None]
        turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
        return weights, best, costs, moves, turn, rng.uniform(2, 5, d)

    def _apart(self, configuration):
        """Return each number's distance from its best value, and the cost of the categories."""
        weights, best, costs, moves, *_ = self._shape
        if self.form == "rugged":
            best = best + moves["abcd".index(configuration["p1"])]
        apart, cost = np.zeros(self.size), 0.0
        for k, kind in enumerate(self.kinds):
            if (value := configuration.get(f"p{k}")) is None:
                continue
            if kind == "category":
                cost += weights[k] * costs[k, "abcd".index(value)]
            elif kind == "ordered":
                apart[k] = "abcde".index(value) / 4 - best[k]
            else:
                value = float(value) / (50 if kind == "integer" else 1)
                apart[k] = ((np.log10(value) + 2) / 4 if kind == "log" else value) - best[k]
        return apart, cost

    def loss(self, configuration):
        (weights, _, _, _, turn, waves), (apart, cost) = self._shape, self._apart(configuration)
        if self.form == "rugged":
            return cost + weights @ (apart**2 + 0.04 * (1 - np.cos(2 * np.pi * waves * apart)))
        if self.form == "valley":
            return cost + weights @ (turn @ apart) ** 2
        if self.form == "cliffs":
            return cost + weights @ np.where(apart > 0, 0.5 * np.tanh(6 * apart), -0.2 * apart)
        if self.form == "plateau":
            return 2 * -np.expm1(-cost - weights @ apart**2)
        return cost + weights @ apart**2

    def _hangs(self, configuration):
        """Return the chance of hanging and the gain in speed. In a trap, p1 = "d" has both."""
        return (0.08, 1.5) if self.form == "trap" and configuration["p1"] == "d" else (0.0, 0.0)

    def run(self, configuration, instance, cutoff=TIMEOUT):
        """Return a cost, or the seconds until the end or the cutoff."""
        about = np.random.default_rng([self.seed, instance]).normal(size=self.size + 2)
        apart, loss = self._apart(configuration)[0], self.loss(configuration)
        rng = np.random.default_rng([instance, int(1e9 * loss), int(1e9 * abs(apart.sum()))])
        liking = 0.5 * about[2:] @ apart / self.size**0.5 if self.score == "quality" else 0
        value = loss + liking + self.noise * rng.normal()
        if self.score == "quality":
            return 50 + 5 * about[0] + value * (1 + 0.4 * np.tanh(about[1]))
        chance, gain = self._hangs(configuration)
        seconds = (
            np.inf if rng.random() < chance else 3 * np.exp(value - gain + HARDNESS * about[0])
        )
        return min(float(seconds), cutoff)

    def _par10(self, loss, chance):
        centre, sd = np.log(3) + loss, np.hypot(HARDNESS, self.noise)
        z = (np.log(TIMEOUT) - centre) / sd
        usual = np.exp(centre + sd * sd / 2) * ndtr(z - sd) + PENALTY * ndtr(-z)
        return (1 - chance) * usual + chance * PENALTY

    def regret(self, configuration):
        """Return the mean's excess over the best one: as a cost, or as a share of a time."""
        if self.score == "quality":
            return self.loss(configuration)
        chance, gain = self._hangs(configuration)
        return self._par10(self.loss(configuration) - gain, chance) / self._par10(0, 0) - 1


TUNED_ON = [
    Target("smooth", 10, "quality", 1000, 0),
    Target("rugged", 10, "quality", 1000, 1),
    Target("smooth", 30, "PAR10", 1000, 2, 0.6),
    Target("valley", 6, "quality", 300, 3, 0.1),
    Target("rugged", 20, "PAR10", 2000, 4),
    Target("trap", 8, "PAR10", 1000, 5),
    Target("smooth", 12, "capped", 15_000, 6, 0.5),
    Target("trap", 8, "capped", 15_000, 7),
]
HELD_OUT = [
    Target("smooth", 5, "quality", 300, 100),
    Target("cliffs", 8, "PAR10", 500, 101, 0.5),
    Target("plateau", 12, "quality", 1000, 102, 0.15),
    Target("rugged", 14, "PAR10", 1000, 103, 0.5),
    Target("valley", 20, "quality", 2000, 104),
    Target("rugged", 40, "quality", 5000, 105),
    Target("trap", 10, "PAR10", 1500, 106, 0.4),
    Target("cliffs", 10, "capped", 20_000, 107, 0.5),
    Target("rugged", 16, "capped", 30_000, 108),
]
