"""The engine under threads, fork, joblib, Ctrl-C, no JIT, and kernels that cannot load."""

import os
import re
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numba
import numpy as np
import pytest

import deadheat as dh
from deadheat._engine import threads

Z = np.random.default_rng(0).normal(0.2, 1, (200, 30))
CALL = {"rope": 0.1, "rng": 0, "workers": 2, "backend": "numba"}


def python(code, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment, cwd=cwd, capture_output=True, text=True, timeout=300,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_python_threads_and_joblib():
    wanted = dh.signed_rank_test(Z, **CALL)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: dh.signed_rank_test(Z, **CALL), range(8)))
    results += joblib.Parallel(2)(joblib.delayed(dh.signed_rank_test)(Z, **CALL) for _ in range(2))
    assert all(result == wanted for result in results)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_after_fork():
    code = """
        import multiprocessing, numpy as np, deadheat as dh
        z = np.random.default_rng(0).normal(size=(200, 30))
        def run(seed):
            return dh.signed_rank_test(z, rng=seed, workers=2, backend="numba")
        first = run(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            again, one, other = pool.map(run, [0, None, None], 1)
        print(again == first, one == other)
    """
    assert python(code) == "True False"


@pytest.mark.parametrize("cached", [False, True])
def test_a_small_test_loads_nothing_heavy_and_steady_work_changes_over(cached, tmp_path):
    if cached:
        dh.signed_rank_test(range(54), backend="numba").to_dict()
    code = """
        import sys, deadheat as dh
        from deadheat._engine import costs
        costs.LOAD_SECONDS, costs.COMPILE_SECONDS = 0.02, 0.1
        dh.signed_rank_test(range(54)).to_dict()
        print([m for m in ("numba", "scipy", "pandas", "rich", "matplotlib") if m in sys.modules])
        for calls in 15, 50:
            for _ in range(calls):
                dh.signed_rank_test(range(54)).to_dict()
            print("numba" in sys.modules)
    """
    folder = {} if cached else {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(code, **folder).split() == ["[]", str(cached), "True"]


@pytest.mark.parametrize("terminal", [False, True])
def test_only_a_terminal_is_told_of_a_long_compilation(terminal, monkeypatch, capsys):
    from deadheat._kernels import compiler

    monkeypatch.setattr(compiler, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    compiler._announce.cache_clear()
    for _ in range(2):
        compiler._compile(numba.njit(lambda: 1), ())
    assert capsys.readouterr().err.count("compiling") == terminal


def test_kernels_run_without_the_jit():
    tests = str(Path(__file__).with_name("test_backends.py"))
    code = f"import pytest; pytest.main(['-q', '-p', 'no:cacheprovider', {tests!r}])"
    summary = python(code, NUMBA_DISABLE_JIT="1").splitlines()[-1]
    assert re.fullmatch(r"\d+ passed(, \d+ warnings?)? in .*", summary), summary


@pytest.mark.lowest
def test_numba_still_has_the_private_names_that_the_compiler_uses():
    from numba.core.caching import FunctionCache

    from deadheat._kernels import compiler

    assert callable(FunctionCache._index_key)
    assert callable(FunctionCache(python)._cache_file.load)
    part = compiler.routine(lambda: 1)
    assert compiler.cached(lambda: part() + 1)() == 2
    if not numba.config.DISABLE_JIT:
        assert "define available_externally" in part.inspect_llvm(())
    assert isinstance(numba.njit(cache=False)(lambda: 1)._cache.cache_path, str | None)
    assert numba.njit(_nrt=False)(lambda: 1)() == 1
    with pytest.raises(numba.core.errors.NumbaError, match="NRT"):
        numba.njit(**compiler._FLAGS)(lambda: np.ones(3))()


@pytest.mark.parametrize(
    "damage",
    [
        "sys.modules['numba'] = None",
        "import numba.core.caching as c; del c.FunctionCache",
        "import numba.core.dispatcher as d; d.Dispatcher.compile = None",
    ],
)
def test_auto_warns_once_and_stays_on_numpy_if_the_kernels_cannot_load(damage):
    code = f"""
        import sys, warnings, deadheat as dh
        from deadheat._engine import costs
        costs.LOAD_SECONDS = costs.COMPILE_SECONDS = 0.02
        {damage}
        wanted = dh.signed_rank_test(range(-20, 34), rng=0, backend="numpy")
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            same = {{dh.signed_rank_test(range(-20, 34), rng=0) == wanted for _ in range(25)}}
        print(same, [str(w.message).endswith("NumPy, which is slower.") for w in seen])
        try:
            dh.signed_rank_test(range(54), backend="numba").to_dict()
        except RuntimeError as error:
            print("Install another release of Numba" in str(error))
    """
    assert python(code).split() == ["{True}", "[True]", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_long_work(workers):
    code = f"""
        import os, signal, threading, numpy as np, deadheat as dh
        signal.signal(signal.SIGINT, signal.default_int_handler)
        z = np.random.default_rng(0).normal(size=(200, 30))
        dh.signed_rank_test(z, backend="numba").to_dict()
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            dh.signed_rank_test(z, draws=10**9, workers={workers}).to_dict()
        except KeyboardInterrupt:
            print([t.name for t in threading.enumerate() if t.name.startswith("deadheat")])
    """
    assert python(code) == "[]"


def test_a_failing_task_stops_the_others():
    def endless():
        while True:
            yield

    def failing():
        yield
        raise KeyError("broken")

    with pytest.raises(KeyError, match="broken"):
        threads.run([endless(), failing()], 2)
