"""Time deadheat and a peer in the same run, and print their ratios at the end."""

import os
import statistics
import time

import pytest
from threadpoolctl import threadpool_limits

os.environ.setdefault("MPLBACKEND", "Agg")

_LINES = []


@pytest.fixture(autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


def _finish(function):
    """Call `function`, and read the probabilities, which a comparison leaves until then."""
    getattr(function(), "p_better", None)


def _seconds(function):
    start = time.perf_counter()
    _finish(function)
    return time.perf_counter() - start


@pytest.fixture
def note():
    """Add a measured figure that is not a ratio to the summary."""
    return lambda label, figure, target="": _LINES.append((label, figure, "", target))


@pytest.fixture
def versus(benchmark):
    """Benchmark `ours` against peers, in alternating rounds so that both meet the same noise.

    Each peer is `(label, function, factor, target)`. The ratio is the median time of `function`,
    times `factor` (the rows it stands for), over the median time of `ours`.
    """

    def run(ours, *peers, rounds=5, repeat=1):
        _finish(ours)
        theirs = [[] for _ in peers]
        calls = iter(range(rounds * repeat))

        def between_rounds():
            if next(calls, 1) % repeat == 0:
                for times, peer in zip(theirs, peers, strict=True):
                    times.append(_seconds(peer[1]))

        benchmark.pedantic(lambda: _finish(ours), setup=between_rounds, rounds=rounds * repeat)
        if benchmark.disabled:
            return
        own = benchmark.stats.stats.median
        for times, (label, _, factor, target) in zip(theirs, peers, strict=True):
            peer = statistics.median(times) * factor
            ratio = f"{peer / own:,.0f}x" if peer > 100 * own else f"{peer / own:.2f}x"
            _LINES.append((label, ratio, f"{own * 1e3:,.2f} ms against {peer * 1e3:,.2f}", target))

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("deadheat against its peers")
    for label, figure, detail, target in _LINES:
        goal = f"target {target}" if target else ""
        terminalreporter.line(f"{label:<66} {figure:>10}  {goal:<22} {detail}")
