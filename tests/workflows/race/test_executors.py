import multiprocessing
import operator
import os
import signal
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)

import numpy as np
import pytest

import deadheat as dh
from deadheat.workflows._race._executors import slots

pytestmark = pytest.mark.lowest

TABLE = np.random.default_rng(1).normal(np.linspace(0, 1.5, 5)[:, None], 1, (5, 40))
ROWS = TABLE.tolist()


def serial():
    return dh.race(operator.getitem, ROWS, range(40))


@pytest.mark.parametrize(
    "make",
    [
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    ],
)
def test_pools_give_the_serial_result(make):
    with make() as pool:
        assert dh.race(operator.getitem, ROWS, range(40), executor=pool) == serial()
        with pytest.warns(UserWarning, match="IndexError"):
            result = dh.race(operator.getitem, [*ROWS, [9.0]], range(40), executor=pool)
        assert result.best == serial().best
        with pytest.raises(IndexError):
            dh.race(operator.getitem, [*ROWS, [9.0]], range(40), executor=pool, on_error="raise")


def test_a_broken_executor_is_not_blamed_on_a_candidate(tmp_path):
    class Breaking(Executor):
        calls = 0

        def submit(self, function, *arguments):
            self.calls += 1
            future = Future()
            if self.calls > 20:
                future.set_exception(BrokenExecutor())
            else:
                future.set_result(function(*arguments))
            return future

    path = tmp_path / "race.jsonl"
    with pytest.raises(BrokenExecutor):
        dh.race(operator.getitem, ROWS, range(40), executor=Breaking(), journal=path)
    assert path.read_text().count("score") == 20
    assert dh.race(operator.getitem, ROWS, range(40), journal=path) == serial()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_dask_with_a_worker_killed_midway(tmp_path):
    distributed = pytest.importorskip("distributed")
    killed = tmp_path / "killed"

    def evaluate(row, instance):
        if instance == 10 and row == ROWS[-1] and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return row[instance]

    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **loopback
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        result = dh.race(evaluate, ROWS, range(40), executor=client.get_executor(pure=False))
    assert killed.exists()
    assert result == serial()


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    sizes = {"processes": False, "n_workers": 1, "threads_per_worker": 4, "set_as_default": False}
    with distributed.Client(scheduler_kwargs=scheduler, **sizes, **loopback) as client:
        yield client


def test_dask_runs_no_candidate_as_a_task_and_still_fetches_its_futures(client):
    def evaluate(candidate, instance):
        kind, settings = candidate
        return kind(settings["level"]) + instance[1]

    levels = [1, 3, client.scatter(2)]
    candidates = [(float, {"level": level}) for level in levels]
    instances = [(abs, -j) for j in range(10)]
    executor = client.get_executor(pure=False)
    result = dh.race(evaluate, candidates, instances, executor=executor, on_error="raise")
    assert result.scores[:, 1].tolist() == [0, 2, 1]


def test_looking_ahead_knows_the_size_of_pools_and_of_dask(client):
    executor = client.get_executor(pure=False)
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2) as processes:
        assert [slots(True, each) for each in (threads, processes, executor)] == [3, 2, 4]
    assert dh.race(operator.getitem, ROWS, range(40), executor=executor, lookahead=True) == serial()
