"""Draw docs/scaling.png: the signed-rank test's time against n, draws, rows and threads."""

import timeit
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import deadheat as dh


def seconds(n=54, draws=50_000, rows=1, workers=1, stop_at=None):
    rng = np.random.default_rng(0)
    z = rng.normal(0, 1, (rows, 1)) * (54 / n) ** 0.5 + rng.normal(0, 3, (rows, n))
    options = {"draws": draws, "workers": workers, "stop_at": stop_at, "backend": "numba"}
    return min(
        timeit.repeat(
            lambda: dh.signed_rank_test(z, rope=1, rng=0, **options).p_better, number=1, repeat=3
        )
    )


if __name__ == "__main__":
    sizes = {
        "n": [10, 100, 1000, 10_000],
        "draws": [10**k for k in range(2, 8)],
        "rows": [10**k for k in range(5)],
    }
    lines = {
        "1 thread": {},
        "2 threads": {"workers": 2},
        "1 thread, stop_at=0.95": {"stop_at": 0.95},
    }
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
    for ax, (name, values) in zip(axes, sizes.items(), strict=True):
        for label, options in lines.items():
            if name == "rows" or "stop_at" not in options:
                times = [1e3 * seconds(**{name: value}, **options) for value in values]
                ax.loglog(values, times, "o-", label=label)
                print(name, label, np.round(times, 2))
        ax.set_xlabel(name)
        ax.grid(alpha=0.3)
    axes[0].set_ylabel("milliseconds a call")
    axes[2].legend(fontsize="small")
    figure.savefig(Path(__file__).parent.parent / "docs" / "scaling.png", dpi=100)
