"""Print the false-alarm tables of docs/evidence.md. Every run is seeded."""

import numpy as np

import deadheat as dh

RUNS = 10_000
POPULATIONS = {
    "normal": lambda rng, shape: rng.normal(3, 1, shape),
    "a die": lambda rng, shape: rng.integers(1, 7, shape),
    "90% zeros": lambda rng, shape: rng.exponential(size=shape) * (rng.random(shape) < 0.1),
    "constant": lambda rng, shape: np.full(shape, 0.1),
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def friedman():
    row("data sets by algorithms", "omnibus", "any joint statement")
    for n, m in (5, 3), (10, 3), (10, 8), (30, 5), (54, 10):
        scores = np.random.default_rng(0).normal(size=(RUNS // 5, n, m))
        results = [dh.friedman_test(table, draws=2000, rng=0) for table in scores]
        rates = np.mean([(r.differ, bool(r.statements())) for r in results], axis=0)
        row(f"{n} by {m}", *(f"{rate:.1%}" for rate in rates))


def median_tree():
    sizes = 64, 200, 640, 4048
    row("population", *sizes)
    for name, draw in POPULATIONS.items():
        cells = []
        for m in sizes:
            rng = np.random.default_rng(m)
            pair = draw(rng, (RUNS, 32)), draw(rng, (RUNS, m))
            tests = (dh.median_tree_test(*pair, distance=d, rng=0) for d in ("relative", "rank"))
            cells.append(" / ".join(f"{1 - test.passed.mean():.2%}" for test in tests))
        row(name, *cells)


if __name__ == "__main__":
    friedman()
    median_tree()
