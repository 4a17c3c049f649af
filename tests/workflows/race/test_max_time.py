import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import deadheat as dh
from tests.workflows.race.test_race import noisy, run

pytestmark = pytest.mark.filterwarnings("error", r"ignore:1 of \d+ evaluations failed")


@pytest.fixture
def calls(monkeypatch):
    """A list whose length is the race's clock."""
    made = []

    class Clock:
        monotonic = made.__len__

    monkeypatch.setattr("deadheat.workflows._race._contest.time", Clock)
    return made


@pytest.mark.parametrize("seconds", [3, 10, 24, 40])
def test_max_time_ends_on_whole_instances_and_the_journal_keeps_the_rest(calls, seconds, tmp_path):
    table, path = noisy([0, 0, 0.1], 30), tmp_path / "race.jsonl"

    def race(**options):
        def evaluate(c, i):
            return calls.append((c, i)) or table[c, i]

        return dh.race(evaluate, range(3), range(30), journal=path, **options)

    result = race(max_time=seconds)
    assert (result.stopped, len(calls)) == ("time", seconds)
    assert divmod(seconds, 3) == (result.evaluations / 3, result.extra_evaluations)
    assert (result.scores == table[:, : seconds // 3]).all()
    assert result.best == result.scores.mean(axis=1).argmax()
    assert race() == run(table)
    assert len(calls) == len(set(calls))


def test_max_time_in_ask_and_tell(calls):
    contest, early = dh.Race([1, 2], range(50), max_time=5), dh.Race([1, 2], [0], max_time=5)
    for task in contest.ask():
        calls.append(contest.done)
        contest.tell(task, task.candidate)
    assert (contest.ask(), contest.pending, contest.result().evaluations) == ([], [], 4)
    assert early.done
    with pytest.raises(TimeoutError, match="before every candidate had one score"):
        early.result()


def test_max_time_does_not_wait_for_a_worker_that_hangs():
    release = threading.Event()

    def evaluate(c, i):
        return release.wait() if i == 2 else c

    with ThreadPoolExecutor(2) as pool:
        try:
            result = dh.race(evaluate, [1, 2], range(99), executor=pool, max_time=1)
        finally:
            release.set()
    assert (result.stopped, result.best, result.evaluations) == ("time", 2, 4)
