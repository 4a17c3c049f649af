import operator
import threading
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pytest

import deadheat as dh
from benchmarks.study_lookahead import simulate
from tests.workflows.race.test_race import noisy, run

pytestmark = pytest.mark.filterwarnings("error", r"ignore:1 of \d+ evaluations failed")


@pytest.mark.parametrize("options", [{}, {"bounds": (-5, 7)}, {"folds": 10}])
@pytest.mark.parametrize("budget", [None, 150, 500])
def test_looking_ahead_changes_no_verdict_and_keeps_to_the_budget(options, budget):
    table = noisy([0, 0.5, 1, 2, 1.8, 1.5])
    table[5, 3] = np.nan
    result, _, started = simulate(table, 16, True, 0, budget=budget, **options)
    assert result == run(table, budget=budget, **options)
    assert started == result.evaluations + result.extra_evaluations <= (budget or table.size)
    assert result.extra_evaluations or budget


def test_a_failed_leader_does_not_take_the_race_over_its_budget():
    table = noisy([9, 9, *[0] * 8], 40)
    table[:2, 30] = np.nan, 9
    table[1, 31] = np.nan
    for budget in range(200, 400, 20):
        result, _, started = simulate(table, 16, True, 0, budget=budget, guarantee="measured")
        assert result.stopped == "budget"
        assert started <= budget


def test_looking_ahead_keeps_workers_busy():
    table = noisy(-0.3 * np.arange(10), 200)
    busy = [simulate(table, 16, ahead, 0, guarantee="proven")[1] for ahead in (False, True)]
    assert busy[0] < 0.5 < 0.85 < busy[1]


@pytest.mark.parametrize("bad", [None, 99.0])
def test_an_early_error_counts_only_if_the_serial_race_meets_it(bad):
    rows, needed = noisy([0, 9], sd=0.1).tolist(), threading.Event()
    options = {"on_error": "raise", "bounds": (-1, 10)}
    serial = dh.race(operator.getitem, rows, range(100), **options)
    last = serial.scores.shape[1] - 1

    def race(spoilt):
        def evaluate(row, i):
            if i == 0:
                assert needed.wait(30)
            elif i == last + 5:
                needed.set()
            return bad if i == spoilt else row[i]

        needed.clear()
        with ThreadPoolExecutor(4) as pool:
            return dh.race(evaluate, rows, range(100), executor=pool, lookahead=True, **options)

    assert race(last + 1) == serial
    with pytest.raises(ValueError, match=r"not a number|outside the bounds"):
        race(last)


def test_an_executor_of_unknown_size_needs_a_number():
    with pytest.raises(ValueError, match="lookahead=16"):
        run(noisy([0, 1]), executor=Executor(), lookahead=True)
