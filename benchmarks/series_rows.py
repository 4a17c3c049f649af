"""Varied rows for checking the series against many draws: ties, outliers, rare labels."""

import numpy as np

import deadheat as dh

TESTS = {
    "signed-rank": dh.signed_rank_test,
    "rank-sum": dh.rank_sum_test,
    "kendall": dh.kendall_test,
}


def noise(rng, n):
    z, kind = rng.normal(size=n), rng.integers(9)
    if kind == 1:
        return rng.standard_t(2, n)
    if kind == 2:
        return rng.exponential(size=n) - 0.8
    if kind == 3:
        return np.round(z * rng.choice([0.5, 1, 3]))
    if kind == 4:
        return z * (rng.random(n) < rng.choice([0.03, 0.1, 0.4]))
    if kind == 5:
        return np.append(z[1:], rng.choice([-1, 1]) * 10 ** rng.uniform(1, 3))
    if kind == 6:
        return 0.2 * z + rng.choice([-1, 1], n)
    if kind == 7:
        return rng.choice([-1.0, 0, 1], n, p=rng.dirichlet([2, 2, 2]))
    return z


def _rope_near_a_contest(rng, sums, n):
    """Return a rope at which the larger side has about half of the weight."""
    ropes = np.unique(np.quantile(np.abs(sums), np.linspace(0.02, 0.98, 49))) + 1e-9
    better, worse = (np.mean(side * sums > ropes[:, None], axis=1) for side in (1, -1))
    lead = 1 - 2 * np.maximum(better, worse)
    if rng.random() < 0.1:
        return float(np.abs(sums).max() * rng.uniform(0.5, 1.2))
    return float(ropes[np.abs(lead - rng.normal(0, rng.choice([2.2, 2.2, 6]) / n**0.5)).argmin()])


def row(rng, test, n):
    """Return `x`, `y` and a rope for which the answer is seldom obvious."""
    shift = rng.normal(0, 1.5 / n**0.5) if rng.random() < 0.5 else rng.normal(0, 0.8)
    no_rope = rng.random() < 0.2
    x = noise(rng, n) + shift * (rng.random() < 0.8)
    if test == "kendall":
        y = noise(rng, n) + x * rng.choice([0, 0.1, 0.5, 3]) * rng.choice([-1, 1])
        y = y if rng.random() < 0.6 else 1.0 * (y > np.quantile(y, rng.choice([0.5, 0.9, 0.98])))
        drawn = dh.kendall_test(x, y, draws=64, rng=0).samples()
    else:
        y = noise(rng, max(2, int(n * rng.choice([0.1, 0.5, 1, 1])))) if test == "rank-sum" else x
        sums = rng.choice(x, 4000) + rng.choice(y, 4000) * (-1 if test == "rank-sum" else 1)
        rope = _rope_near_a_contest(rng, sums / (1 if test == "rank-sum" else 2), len(y))
        return x, y if test == "rank-sum" else np.zeros(n), 0.0 if no_rope else rope
    rope = abs(drawn.mean() + rng.normal(0, rng.choice([2, 2, 6])) * drawn.std())
    return x, y, 0.0 if no_rope else float(min(rope, 0.99))


def batch(rng, test, n, rows):
    """Return the arguments of one call, with short rows padded."""
    xs, ys, ropes = zip(*(row(rng, test, n) for _ in range(rows)), strict=True)
    y = np.array([np.pad(each, (0, n - len(each)), constant_values=np.nan) for each in ys])
    return {"x": np.array(xs), "y": y, "rope": np.array(ropes), "nan_policy": "omit"}
