import errno
import json
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import deadheat as dh

pytestmark = pytest.mark.lowest

TABLE = np.random.default_rng(0).normal(np.linspace(0, 1.5, 5)[:, None], 1, (5, 60))


def run(path, calls=None, stop_after=None, candidates=range(5), instances=range(60), **options):
    calls = [] if calls is None else calls

    def evaluate(c, i):
        if len(calls) == stop_after:
            raise KeyboardInterrupt
        calls.append((c, i))
        return TABLE[c, i]

    return dh.race(evaluate, candidates, instances, journal=path, **options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "race.jsonl"


def test_format(path):
    result = run(path)
    header, *lines = map(json.loads, path.read_text().splitlines())
    assert (header["format"], header["version"]) == ("deadheat race journal", 2)
    assert len(lines) == result.evaluations
    assert all(line["score"] == TABLE[line["candidate"], line["instance"]] for line in lines)


@pytest.mark.parametrize("stop_after", [0, 1, 45, 52])
def test_resumes_after_ctrl_c(path, stop_after):
    calls = []
    with pytest.raises(KeyboardInterrupt):
        run(path, calls, stop_after)
    result = run(path, calls)
    assert result == run(None) == run(path, calls)
    assert len(calls) == len(set(calls)) == result.evaluations


def test_resumes_from_a_file_torn_anywhere(path):
    expected, whole = run(path), path.read_bytes()
    header = whole.index(b"\n")
    for cut in [0, 9, header, header + 1, header + 9, *range(len(whole) - 4, len(whole))]:
        path.write_bytes(whole[:cut])
        calls = []
        assert run(path, calls) == expected
        assert len(calls) == expected.evaluations - whole[header:cut].count(b"}")
        assert path.read_bytes() == whole


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and fork")
def test_a_forked_worker_that_ends_leaves_the_lock_in_place(path):
    script = """
        import os, sys, deadheat as dh
        with dh.Race(range(5), range(60), journal=sys.argv[1]):
            if os.fork() == 0:
                sys.exit()
            os.wait()
            dh.Race(range(5), range(60), journal=sys.argv[1])
    """
    command = [sys.executable, "-c", textwrap.dedent(script), path]
    assert "in use by another race" in subprocess.run(command, capture_output=True).stderr.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and fork")
def test_resumes_after_sigkill_even_if_a_forked_worker_lives_on(path):
    script = f"""
        import os, signal, sys, deadheat as dh
        table, calls = {TABLE.tolist()}, []
        def evaluate(c, i):
            if len(calls) == 50:
                if os.fork() == 0:
                    print("forked", flush=True)
                    sys.stdin.read()
                    os._exit(0)
                os.kill(os.getpid(), signal.SIGKILL)
            calls.append(i)
            return table[c][i]
        dh.race(evaluate, range(5), range(60), journal=sys.argv[1])
    """
    command = [sys.executable, "-c", textwrap.dedent(script), path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"forked\n"
        assert child.wait() == -signal.SIGKILL
        calls = []
        result = run(path, calls)
    assert result == run(None)
    assert len(calls) == result.evaluations - 50


def test_failures_are_remembered(path):
    def evaluate(c, i):
        if c == 4:
            raise OSError('no "disk"\nleft')
        return TABLE[c, i]

    with pytest.warns(UserWarning, match="failed"):
        first = dh.race(evaluate, range(5), range(60), journal=path)
    with pytest.warns(UserWarning, match="failed"):
        assert run(path, stop_after=0) == first
    assert first.failures[0].cause == 'OSError: no "disk"\nleft'


def test_a_larger_budget_goes_on(path):
    calls = []
    assert run(path, calls, budget=40).stopped == "budget"
    assert run(path, calls) == run(None)
    assert len(calls) == len(set(calls))


@pytest.mark.parametrize(
    "other",
    [
        {"candidates": [4, 3, 2, 1, 0]},
        {"instances": range(59)},
        {"rope": 0.1},
        {"risk": 0.1},
        {"greater_is_better": False},
        {"rho": 0.1},
        {"rng": 1},
    ],
)
def test_refuses_another_race(path, other):
    run(path)
    before = path.read_bytes()[:-5]
    path.write_bytes(before)
    with pytest.raises(ValueError, match=f"another race, with other {next(iter(other))}"):
        run(path, **other)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: b"my notes", "not a race journal"),
        (lambda text: b"\xff\xfe\n" + text, "not a race journal"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3'), "format version 3"),
        (lambda text: text.replace(b'"score"', b'"sc', 1), "damaged at line 2"),
        (lambda text: text.replace(b'"candidate":1', b'"candidate":7', 1), "damaged at line 3"),
    ],
)
def test_refuses_other_files(path, spoil, message):
    run(path)
    path.write_bytes(before := spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        run(path)
    assert path.read_bytes() == before


def test_refuses_a_journal_in_use(path):
    with dh.Race(range(5), range(60), journal=path) as holder:
        first, second = holder.ask(2)
        holder.tell(first, TABLE[first.key])
        before = path.read_bytes()
        with pytest.raises(BlockingIOError, match="in use"):
            run(path)
        assert path.read_bytes() == before
    with pytest.raises(ValueError, match="closed"):
        holder.tell(second, 0.0)
    assert run(path) == run(None)


def test_a_file_system_without_locks(path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("filelock.lock_descriptor", refuse)
    with pytest.warns(UserWarning, match="cannot be locked.*No locks"):
        result = run(path)
    with pytest.warns(UserWarning, match="cannot be locked"):
        assert run(path, stop_after=0) == result == run(None)


def test_the_scores_serve_again_under_bounds(path):
    calls = []
    run(path, calls)
    assert run(path, calls, bounds=(-9, 9)) == run(None, bounds=(-9, 9))
    assert len(calls) == len(set(calls))
    with pytest.raises(ValueError, match="outside the bounds"):
        run(path, bounds=(0, 1))
    assert run(path, stop_after=0) == run(None)
