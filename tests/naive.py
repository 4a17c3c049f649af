"""The literal, slow formulas that the kernels are tested against."""

import itertools
import math
from collections import Counter

import numpy as np
from scipy import integrate, special, stats

from deadheat._engine.execution import Execution
from deadheat._lanes import variates

MASK = 2**32 - 1


def xoshiro128plus(s0, s1, s2, s3):
    while True:
        yield (s0 + s3) & MASK
        shifted = (s1 << 9) & MASK
        s2 ^= s0
        s3 ^= s1
        s1 ^= s2
        s0 ^= s3
        s2 ^= shifted
        s3 = ((s3 << 11) | (s3 >> 21)) & MASK


def weights(seed, n, draws, strength, side=0):
    """The engine's own draws as [draw, observation], normalised, with the prior's first."""
    block = np.empty((n + 2, draws), np.float32)
    variates.fill(block, Execution.check(seed, 1, "numpy").key[side], 0, strength, np.ones(n))
    raw = np.vstack([block[:1], np.diff(block[1:].astype(float), axis=0)]).T
    return raw / raw.sum(axis=1, keepdims=True)


def _theta(better, worse, rope):
    equivalent = 1 - better - worse
    if rope == 0:
        return np.column_stack([better + equivalent / 2, 0 * better, worse + equivalent / 2])
    return np.column_stack([better, equivalent, worse])


def signed_rank_theta(z, rope, w, place=0):
    z = np.append(place and place * np.inf, z)
    sums = z[:, None] + z
    parts = (np.einsum("di,ij,dj->d", w, 1.0 * m, w) for m in (sums > 2 * rope, sums < -2 * rope))
    return _theta(*parts, rope)


def rank_sum_theta(x, y, rope, w, v, place=0):
    z = np.full((len(x) + 1, len(y) + 1), float(place and place * np.inf))
    z[1:, 1:] = np.subtract.outer(x, y)
    return _theta(*(np.einsum("di,ij,dj->d", w, 1.0 * m, v) for m in (z > rope, z < -rope)), rope)


def kendall_tau(x, y, w, place=0):
    signs = np.full((len(x) + 1, len(x) + 1), float(place))
    signs[1:, 1:] = np.sign(np.subtract.outer(x, x)) * np.sign(np.subtract.outer(y, y))
    return np.einsum("di,ij,dj->d", w, signs, w)


def mean_terms(x, y, groups, place, merge):
    """The widened Bayesian bootstrap: the prior's halves and the values, sizes and shapes."""
    z, span = x - y, np.ptp([x, y])
    if groups is None:
        values, shapes = np.unique(z, return_counts=True) if merge else (np.sort(z), 1 + 0 * z)
        sizes, count = np.ones(len(values)), len(z)
    else:
        values, sizes = np.array(
            sorted((z[groups == g].mean(), sum(groups == g)) for g in {*groups})
        ).T
        shapes, count, sizes = (
            1 + 0 * sizes,
            sizes.sum() ** 2 / (sizes**2).sum(),
            sizes / sizes.mean(),
        )
    mean, reach = z.mean(), np.abs(values - z.mean()).max()
    widen = stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975) * (1 + 2 / (count - 1) ** 2)
    values = np.append(np.clip([mean - reach, mean + reach], -span, span), values)
    values = mean + widen * (values - mean)
    if place != "equivalent":
        values[:2] = max(span, values[1]) if place == "better" else min(-span, values[0])
    return values, sizes, shapes


def outlasts(c):
    """`P(Σ c_i e_i > 0)` for unit exponentials, as a race between two chains of waiting times."""
    ours, theirs = c[c > 0], -c[c < 0]
    wins = np.zeros((len(ours) + 1, len(theirs) + 1))
    wins[1:, 0] = 1
    for i, a in enumerate(ours, 1):
        for j, b in enumerate(theirs, 1):
            wins[i, j] = (a * wins[i, j - 1] + b * wins[i - 1, j]) / (a + b)
    return wins[-1, -1]


def mean_draws(x, y, groups, place, merge, seed, draws):
    """The draws of a positive mean difference, on the engine's own weights."""
    values, sizes, shapes = mean_terms(x, y, groups, place, merge)
    block = np.empty((len(values) + 1, draws), np.float32)
    variates.fill(block, Execution.check(seed, 1, "numpy").key[0], 0, 0.25, np.append(0.25, shapes))
    w = np.vstack([block[:1], np.diff(block[1:].astype(float), axis=0)]).T * np.append(
        [1, 1], sizes
    )
    return w @ values / w.sum(axis=1)


def quadratic_form(matrix):
    """The mean and variance of `w'Aw` under flat Dirichlet weights, and its next two cumulants.

    The first two sum the Dirichlet's moments over every pair of pairs. The others are the leading
    terms, from the slopes and the curvature at equal weights.
    """
    n = len(matrix)
    first = (matrix.sum() + np.trace(matrix)) / (n * (n + 1))
    second = 0.0
    for at in itertools.product(range(n), repeat=4):
        repeats = math.prod(map(math.factorial, Counter(at).values()))
        second += matrix[at[:2]] * matrix[at[2:]] * repeats / math.perm(n + 3, 4)
    centre = np.eye(n) - 1 / n
    slope = 2 * centre @ matrix.mean(axis=1) / n
    bend = 2 * centre @ matrix @ slope / n**2
    third = (2 * slope**3 + 3 * slope * bend).sum()
    fourth = (6 * slope**4 + 24 * slope**2 * bend + 12 * bend**2).sum() - 12 * (
        slope @ slope
    ) ** 2 / n
    shrink = n * n / ((n + 1) * (n + 2))
    return first, second - first**2, third * shrink, fourth * shrink * n / (n + 3)


def bilinear_form(matrix):
    """The same for `w'Av`, with independent weights."""
    (n, m), mean = matrix.shape, matrix.mean()
    moments = [(1 + np.eye(k)) / (k * (k + 1)) for k in (n, m)]
    variance = np.einsum("ij,kl,ik,jl", matrix, matrix, *moments) - mean**2
    slopes = (matrix.mean(axis=1) - mean) / n, (matrix.mean(axis=0) - mean) / m
    third = fourth = 0.0
    for slope, bend in (slopes[0], matrix @ slopes[1]), (slopes[1], slopes[0] @ matrix):
        k, bend = len(slope), (bend - bend.mean()) / (n * m)
        shrink = k * k / ((k + 1) * (k + 2))
        third += (2 * slope**3 + 3 * slope * bend).sum() * shrink
        own = (6 * slope**4 + 24 * slope**2 * bend + 12 * bend**2).sum() - 12 * (
            slope @ slope
        ) ** 2 / k
        fourth += own * shrink * k / (k + 3)
    return mean, variance, third, fourth


def largest(theta):
    won = theta == theta.max(axis=1, keepdims=True)
    return (won / won.sum(axis=1, keepdims=True)).mean(axis=0)


def shift(theta):
    """The shift is beyond an edge where that side has over half of θ. With no rope, ties split."""
    better, worse = theta[:, 0] - theta[:, 1:].sum(axis=1), theta[:, 2] - theta[:, :2].sum(axis=1)
    sides = np.mean((np.sign([better, worse]) + 1) / 2, axis=1)
    return np.array([sides[0], 1 - sides.sum(), sides[1]])


RULES = {"shift": shift, "largest": largest}


def three(result):
    return np.stack([result.p_better, result.p_equivalent, result.p_worse], axis=-1)


def dirichlet_largest(shapes):
    def probability(k):
        others = [a for j, a in enumerate(shapes) if j != k and a > 0]

        def at_log(u):
            t = math.exp(u)
            density = math.exp(shapes[k] * u - t - math.lgamma(shapes[k]))
            return density * math.prod(special.gammainc(a, t) for a in others)

        top = max(shapes)
        points = np.log(np.clip(top + top**0.5 * np.array([-10, -3, 0, 3, 10, 50]), 0.01, None))
        return integrate.quad(at_log, -50, points[-1], points=points[:-1])[0] if shapes[k] else 0

    return [probability(k) for k in range(3)]


def median_tree(values, depth):
    if depth == 0:
        return []
    values = sorted(values)
    half = len(values) // 2
    left, right = values[:half], values[len(values) - half :]
    return [*median_tree(left, depth - 1), np.median(values), *median_tree(right, depth - 1)]


def tree_distance(sample, reference, depth, distance):
    if distance == "relative":
        x, y = np.array(median_tree(sample, depth)), np.array(median_tree(reference, depth))
        size = np.linalg.norm(x) + np.linalg.norm(y)
        return 2 * np.linalg.norm(x - y) / size if size else 0.0
    n, m = len(sample), len(reference)
    shares = [((reference < v).sum() + (reference == v).sum() / 2 + 0.5) / (m + 1) for v in sample]
    t = np.array(median_tree(shares, depth))
    e = np.array(median_tree((np.arange(n) + 0.5) / n, depth))
    total = -(np.log(t / e) / (1 - e) + np.log((1 - t) / (1 - e)) / e).sum()
    if distance == "gaps":
        least = 1 / (4 * (m + 1))
        total -= 2 * np.log((t[2:] - t[:-2] + least) / (e[2:] - e[:-2] + least)).sum()
    return total


def friedman_level(scores, strength=1):
    ranks = stats.rankdata(-scores, axis=1)
    n, m = ranks.shape
    centre = np.full(m, (m + 1) / 2)
    mean = (strength * centre + ranks.sum(axis=0)) / (strength + n)
    second = (strength * np.outer(centre, centre) + ranks.T @ ranks) / (strength + n)
    covariance = (second - np.outer(mean, mean)) / (strength + n + 1)
    gap = (mean - centre)[:-1]
    distance = gap @ np.linalg.inv(covariance[:-1, :-1]) @ gap
    return mean, stats.f.cdf(distance * (n - m + 1) / ((n - 1) * (m - 1)), m - 1, n - m + 1)


def log_bayes_factor(x, y, given, strength):
    def evidence(values, categories):
        """Multiply the Pólya urn's predictions, one observation at a time."""
        seen, total = Counter(), 0.0
        for i, value in enumerate(values):
            total += math.log((seen[value] + strength) / (i + strength * categories))
            seen[value] += 1
        return total

    r, c, total = len(set(x)), len(set(y)), 0.0
    for stratum in set(given):
        pairs = [(a, b) for a, b, s in zip(x, y, given, strict=True) if s == stratum]
        xs, ys = zip(*pairs, strict=True)
        total += evidence(pairs, r * c) - evidence(xs, r) - evidence(ys, c)
    return total


def hierarchical(z, rho, rope, centres, spreads):
    """Integrate the hierarchical posterior on a grid, for data sets of equal length.

    With σ_i integrated out under its flat prior, each mean is Student around δ_i.
    """
    q, n = z.shape
    variance = np.where(np.ptp(z, axis=1) > 0, z.var(axis=1, ddof=1), rope**2 / 3)
    error = np.sqrt(variance * (n - 1) / (n - 2) * (1 / n + rho / (1 - rho)))
    deltas = z.mean(axis=1)[:, None] + np.outer(
        error, stats.t.ppf((np.arange(100) + 0.5) / 100, n - 2)
    )
    excess = np.exp(np.linspace(-6, 6, 19))
    pairs = itertools.product(np.linspace(1.025, 1.975, 20), np.linspace(0.011, 0.099, 45))
    prior = sum(stats.gamma.pdf(excess, a, scale=1 / b) for a, b in pairs) * excess
    nu = 1 + excess
    log = np.empty((len(centres), len(spreads), len(nu)))
    for (i, centre), (j, spread) in itertools.product(enumerate(centres), enumerate(spreads)):
        kernel = (1 + ((deltas[..., None] - centre) / spread) ** 2 / nu) ** (-(nu + 1) / 2)
        scale = spread * np.sqrt(nu) * special.beta(0.5, nu / 2)
        log[i, j] = np.log(kernel.mean(axis=1) + 1e-300).sum(axis=0) - q * np.log(scale)
    mass = np.exp(log - log.max()) * prior * np.gradient(spreads)[:, None]
    centre, spread, df = np.meshgrid(centres, spreads, nu, indexing="ij")
    better, worse = stats.t.sf(rope, df, centre, spread), stats.t.cdf(-rope, df, centre, spread)
    winner = np.argmax([better, 1 - better - worse, worse], axis=0)
    return np.array([mass[winner == k].sum() for k in range(3)]) / mass.sum()


def interquartile_mean(values, weights):
    """Lay the sorted values along a line by weight, and average what lies between the cuts."""
    cut, start, total = len(values) // 4 / len(values), 0.0, 0.0
    for value, weight in sorted(zip(values, weights / weights.sum(), strict=True)):
        total += value * max(0, min(start + weight, 1 - cut) - max(start, cut))
        start += weight
    return total / (1 - 2 * cut)


def bradley_terry(wins):
    """Zermelo's iteration on `wins[a, b]`. Return log strengths with a mean of 0."""
    odds = np.ones(len(wins))
    for _ in range(1500):
        odds = wins.sum(axis=1) / ((wins + wins.T) / (odds[:, None] + odds)).sum(axis=1)
    return np.log(odds) - np.log(odds).mean()


def kendall_tau_b(x, y, w, place):
    """τ-b for each draw, where every pair with the prior counts as untied."""
    untied = [kendall_tau(side, side, w, 1) for side in (x, y)]
    return kendall_tau(x, y, w, place) / np.sqrt(untied[0] * untied[1])


def centred_log_bayes_factor(x, y, strata, strength):
    """Draw the observations one by one from urns that are filled as the margins are."""
    factors = []
    for k in range(-1, 6):
        log = 0.0
        for stratum in set(strata):
            pairs = [(a, b) for a, b, s in zip(x, y, strata, strict=True) if s == stratum]
            xs, ys = (list(side) for side in zip(*pairs, strict=True))
            c = strength * 2.0**k * len(set(xs)) * len(set(ys))
            for i, (a, b) in enumerate(pairs):
                p, q = xs.count(a) / len(xs), ys.count(b) / len(ys)
                log += np.log((c * p * q + pairs[:i].count((a, b))) * (c + i))
                log -= np.log((c * p + xs[:i].count(a)) * (c * q + ys[:i].count(b)))
        factors.append(np.exp(log))
    return np.log(np.mean(factors))
