import subprocess
import sys
import textwrap

import baycomp
import numpy as np
import pytest

import deadheat as dh

ROPE = 1.0
ONE = {"rope": ROPE, "rng": 0, "workers": 1, "backend": "numba"}
DRAWN = ONE | {"rule": "largest"}  # the published procedure, which samples, as the peers do


def scores(rows, n=54):
    """Accuracies in percent, with a different true difference in each row."""
    rng = np.random.default_rng(0)
    y = rng.uniform(60, 90, (rows, n))
    return y + rng.normal(0, 1, (rows, 1)) + rng.normal(0, 3, (rows, n)), y


def peer(x, y, test=baycomp.SignedRankTest):
    return lambda: test.probs(x[0], y[0], ROPE)


def test_one_call(versus):
    x, y = scores(1)
    label = "signed-rank, n=54, one call / baycomp"
    versus(
        lambda: dh.signed_rank_test(x[0], y[0], **DRAWN), (label, peer(x, y), 1, "280x"), repeat=40
    )


def test_batch(versus):
    x, y = scores(1000)
    w = np.random.default_rng(0).dirichlet([0.5, *[1] * 54], 50_000).astype(np.float32)

    def matrix_product():
        for z in (x - y)[:20]:
            sums = np.add.outer(np.append(0, z), np.append(0, z))
            better, worse = (
                np.einsum("ij,ij->i", w @ pairs.astype(np.float32), w)
                for pairs in (sums > 2 * ROPE, sums < -2 * ROPE)
            )
            np.bincount(np.argmax([better, 1 - better - worse, worse], axis=0), minlength=3)

    versus(
        lambda: dh.signed_rank_test(x, y, **DRAWN),
        ("signed-rank, 1,000 rows / baycomp", peer(x, y), 1000, "6,000x"),
        ("signed-rank, 1,000 rows / float32 matrix product", matrix_product, 50, "70x"),
        repeat=2,
    )


def test_stop_at(versus, note):
    x, y = scores(100_000)

    def ours():
        return dh.signed_rank_test(x, y, stop_at=0.95, **ONE).decision()

    versus(
        ours, ("signed-rank, 100,000 rows, stop_at / baycomp", peer(x, y), 1e5, "60,000x"), rounds=3
    )
    full = dh.signed_rank_test(x, y, **ONE | {"method": "sample", "workers": None})
    own = [full, full.prior_bounds().lower]
    tops = np.array([[p.p_better, p.p_equivalent, p.p_worse] for p in own]).max(axis=1)
    changed = np.count_nonzero((ours() != full.decision()) & (np.abs(tops - 0.95).min(0) > 0.005))
    note("verdicts that stop_at changes, 0.005 or more from 0.95", f"{changed}", "0")


def test_python_loop(versus):
    x, y = scores(500, 30)

    def loop():
        for a, b in zip(x, y, strict=True):
            result = dh.signed_rank_test(a, b, rope=ROPE, stop_at=0.95, workers=1, backend="numba")
            assert result.p_better >= 0

    versus(
        loop,
        ("signed-rank, loop of n=30 with stop_at / baycomp", peer(x, y), 500, "3,000x"),
        rounds=11,
    )


def test_two_threads(versus):
    x, y = scores(4000)
    versus(
        lambda: dh.signed_rank_test(x, y, **DRAWN | {"workers": 2}),
        ("signed-rank, two threads / one", lambda: dh.signed_rank_test(x, y, **DRAWN), 1, "1.7x"),
        rounds=21,
    )


def test_growth_with_n(versus):
    small, large = (np.subtract(*scores(1, n))[0] for n in (540, 5400))
    label = "signed-rank, time at n=5,400 / at n=540"
    peers = (label, lambda: dh.signed_rank_test(large, **DRAWN), 1, "at most 12x")
    versus(lambda: dh.signed_rank_test(small, **DRAWN), peers, rounds=9)


def test_tied_scores(versus):
    x, y = np.random.default_rng(0).integers(0, 2, (2, 10_000)).astype(float)
    options = ONE | {"rope": 0.01}
    versus(
        lambda: dh.signed_rank_test(x, y, **options),
        (
            "signed-rank, 10,000 scores of 0 or 1 / our sign test",
            lambda: dh.sign_test(x, y, **options),
            1,
            "about 1x",
        ),
        ("the same / baycomp's sign test", lambda: baycomp.SignTest.probs(x, y, 0.01), 1, ""),
        rounds=50,
    )


def test_sign(versus):
    x, y = scores(100_000)
    label = "sign test, 100,000 rows / baycomp"
    versus(
        lambda: dh.sign_test(x, y, **ONE),
        (label, peer(x, y, baycomp.SignTest), 1e5, "2,000x"),
        rounds=9,
    )


def python(code):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_new_process(versus, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    data = "import numpy as np; x, y = np.random.default_rng(0).normal(size=(2, 54)); "
    theirs = data + "import baycomp; baycomp.two_on_multiple(x, y, 0.1)"
    versus(
        lambda: python(
            data + "import deadheat; deadheat.signed_rank_test(x, y, rope=0.1).p_better"
        ),
        ("import and one test, new process, no cache / baycomp", lambda: python(theirs), 1, "1x"),
        rounds=3,
    )


def test_compile_time(note, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    code = """
        import time, deadheat
        start = time.perf_counter()
        deadheat.signed_rank_test([1, 2], backend="numba", method=METHOD).p_better
        print(f"{time.perf_counter() - start:.1f} s", end="")
    """
    for method in "sample", "expand":
        own = code.replace("METHOD", repr(method))
        note(f"first Numba call, method={method}, compiling", python(own), "4 s")
        note("the same, from the cache", python(own))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("rows", "n", "draws", "target"),
    [
        (1, 100_000, 50_000, "under 300 MB"),
        (1, 54, 50_000, ""),
        (1, 54, 50_000_000, "as above"),
        (10**5, 54, 100, ""),
        (10**6, 54, 100, "linear"),
    ],
)
def test_memory(note, rows, n, draws, target):
    dh.signed_rank_test([1, 2], **ONE).to_dict()  # Leave compiled kernels in the cache.
    code = f"""
        import numpy as np, deadheat
        z = np.random.default_rng(0).normal(size=({rows}, {n}))
        deadheat.signed_rank_test(z, rope=0.1, draws={draws}, workers=1, backend="numba").p_better
        print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    note(
        f"peak memory, rows={rows:,}, n={n:,}, {draws:,} draws",
        f"{int(python(code)) / 1000:.0f} MB",
        target,
    )


@pytest.mark.parametrize(
    "call", ["z[:, :54], draws=10**8", "z, draws=10**6", "z, draws=10**6, workers=1"]
)
def test_ctrl_c(note, call):
    code = f"""
        import os, signal, threading, time, numpy as np, deadheat
        signal.signal(signal.SIGINT, signal.default_int_handler)
        z = np.random.default_rng(0).normal(size=(20, 1_000_000))
        deadheat.signed_rank_test([1, 2], backend="numba", draws=9).p_better
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        start = time.perf_counter()
        try:
            deadheat.signed_rank_test({call}).p_better
        except KeyboardInterrupt:
            print(f"{{time.perf_counter() - start - 1:.2f}} s", end="")
    """
    note(f"delay of Ctrl-C, {call}", python(code), "under 0.5 s")
