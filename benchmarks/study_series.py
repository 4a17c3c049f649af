"""Check the series against millions of draws, on rows that its error bound was not fitted to.

Run it with `python -m benchmarks.study_series`.
"""

import numpy as np

from benchmarks.series_rows import TESTS, batch

DRAWS = 4_000_000
SIZES = {8: 1, 20: 1, 54: 1, 200: 2, 1000: 8}
"""Each size of row, and how much thinner its share of the rows is."""
ROWS = {"signed-rank": 160, "rank-sum": 120, "kendall": 64}


def three(result):
    return np.column_stack([result.p_better, result.p_equivalent, result.p_worse])


def measure(rng, name, n, rows):
    """Return each row's true error, its stated error, and whether noise cannot explain the gap."""
    found = []
    for place in "worse", "equivalent", "better":
        call = {"prior_at": place, "rng": rng, "backend": "numba", **batch(rng, name, n, rows)}
        series, drawn = (
            TESTS[name](method="expand", **call),
            three(TESTS[name](draws=DRAWS, **call)),
        )
        gap, noise = (
            np.abs(three(series) - drawn),
            np.sqrt((drawn * (1 - drawn) + 2 / DRAWS) / DRAWS),
        )
        found.append(
            [gap.max(axis=1), series.mc_error, (gap - 4 * noise).max(axis=1) > series.mc_error]
        )
    return np.hstack(found)


def main():
    rng, every = np.random.default_rng(2029), []
    print("| test | n | rows | expanded | their median error | their largest | not covered |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for name, rows in ROWS.items():
        for n, thinner in SIZES.items():
            error, stated, uncovered = found = measure(rng, name, n, rows // thinner)
            every.append(found)
            own = error[stated < 0.002]
            sizes = f"{np.median(own):.4f} | {own.max():.4f}" if len(own) else " | "
            print(
                f"| {name} | {n:,} | {len(error)} | {len(own) / len(error):.0%} | {sizes} | "
                f"{uncovered.sum():.0f} |",
                flush=True,
            )
    error, stated, uncovered = np.hstack(every)
    print(f"{len(error):,} rows: {np.sum(stated < 0.002):,} expanded, {uncovered.sum():.0f} missed")


if __name__ == "__main__":
    main()
