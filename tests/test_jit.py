"""The tests for users' own compiled code agree with the ordinary ones."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from benchmarks.series_rows import noise
from deadheat import jit
from deadheat._kernels import workspace
from tests.naive import three

NAMES = "sign_test", "signed_rank_test", "mean_test", "kendall_test"
compiled = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="too slow without the JIT")


def rows(n, count):
    rng = np.random.default_rng(n)
    for _ in range(count):
        y = np.round(rng.normal(size=n), 1) * rng.integers(2)
        yield y + noise(rng, n) + rng.normal(0, 0.4), y, rng.choice([0, 0.05, 0.3, 0.9])


@compiled
@pytest.mark.filterwarnings("ignore:A verdict.* was withheld")
@pytest.mark.parametrize("threshold", [0.9, 0.995])
@pytest.mark.parametrize("n", [2, 7, 54, 300])
@pytest.mark.parametrize("name", NAMES)
def test_agrees_with_the_ordinary_test(name, n, threshold):
    work, differing = jit.workspace(300, threshold=threshold, rng=0), 0
    settings = {} if name == "sign_test" else {"stop_at": threshold}
    for x, y, rope in rows(n, 40):
        found = getattr(jit, name)(x, y, rope, work)
        wanted = getattr(dh, name)(x, y, rope=rope, rng=0, backend="numba", **settings)
        same_draws = name != "kendall_test"
        error = 1e-9 if same_draws else 4 * (found.mc_error + wanted.mc_error)
        assert found[:3] == pytest.approx(three(wanted), abs=error)
        assert found.effect == pytest.approx(getattr(wanted, "tau", np.mean(x - y)), abs=1e-9)
        differing += jit.DECISIONS[found.decision] != wanted.decision(threshold)
    assert differing <= (0 if same_draws else 1)


@compiled
@pytest.mark.parametrize("room", [54, 3000, 200_000])
def test_kept_weights_change_no_answer(room):
    used = jit.workspace(room, threshold=0.995, rng=0)
    for k, (x, y, rope) in enumerate([*rows(20, 6), *rows(54, 6)]):
        test, fresh = getattr(jit, NAMES[1 + k % 3]), jit.workspace(len(x), threshold=0.995, rng=0)
        assert test(x, y, rope, used) == test(x, y, rope, fresh)
    assert used.nbytes < 400 * room + 2**24 + 30_000


@compiled
@pytest.mark.parametrize("n", [2, 9, 120, 1001])
def test_no_test_writes_past_its_scratch(n):
    work = jit.workspace(n, threshold=0.995, rng=0)
    last_line = workspace.cut(work, n).scratch[-8:]
    last_line[:] = 7
    for name, row in zip(NAMES * 3, rows(n, 12), strict=True):
        getattr(jit, name)(*row, work)
    assert (last_line == 7).all()


@pytest.mark.parametrize("name", NAMES[:2])
def test_the_mean_withholds_a_verdict(name):
    x, y = 1.0 * (np.arange(200) < 112), 1.0 * (np.arange(200) < 160)
    found = getattr(jit, name)(x, y, 0.01, jit.workspace(200))
    assert (found.p_equivalent > 0.95, found.decision) == (True, jit.UNDECIDED)
    assert jit.mean_test(x, y, 0.01, jit.workspace(200)).decision == jit.WORSE


@compiled
@pytest.mark.lowest
def test_runs_in_prange_on_columns_of_any_dtype_without_allocating():
    from numba.core.runtime import _nrt_python, rtsys

    @numba.njit(parallel=True)
    def verdicts(table, baseline, work, out):
        for k in numba.prange(table.shape[1]):
            own = work[numba.get_thread_id()]
            out[k] = jit.signed_rank_test(table[:, k], baseline, 1, own).decision

    rng = np.random.default_rng(0)
    baseline = rng.integers(50, 90, 30)
    table = baseline[:, None] + rng.integers(-4, 5, (30, 400)) + rng.integers(-2, 3, 400)
    work, out = jit.workspace(30, threads=numba.get_num_threads(), rng=0), np.empty(400, np.int64)
    verdicts(table, baseline, work, out)
    wanted = dh.signed_rank_test(table, baseline, rope=1, axis=0, stop_at=0.95, rng=0).decision()
    assert [jit.DECISIONS[code] for code in out] == wanted.tolist()
    assert len(set(out)) == 4

    _nrt_python.memsys_enable_stats()
    before = rtsys.get_allocation_stats().alloc
    jit.signed_rank_test(table[:, 0], baseline, 1, work[0])
    assert rtsys.get_allocation_stats().alloc == before


@pytest.mark.parametrize(
    ("x", "y", "rope", "message"),
    [
        ([1.0, 2.0], [1.0], 0.1, "unequal lengths"),
        ([1.0] * 5, [1.0] * 5, 0.1, "too small"),
        ([1.0], [1.0], 0.1, "too short"),
        ([1.0, np.nan], [1.0, 2.0], 0.1, "NaN"),
        ([1.0, 2.0], [1.0, 2.0], -0.1, "not negative"),
        ([1.0, 2.0], [1.0, 2.0], 1.0, "below 1"),
    ],
)
def test_bad_input(x, y, rope, message):
    work = jit.workspace(4)
    with pytest.raises(ValueError, match=message):
        jit.kendall_test(np.array(x), np.array(y), rope, work)
    assert jit.kendall_test(np.arange(4.0), np.arange(4.0), 0.1, work).effect > 0.7
    with pytest.raises(ValueError, match="no workspace"):
        jit.kendall_test(np.ones(2), np.ones(2), 0.1, np.zeros(10**4))


@compiled
@pytest.mark.lowest
@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({0: pd.Series([1.0, 2.0])}, "x must be one row"),
        ({0: np.ones((2, 2))}, "x must be one row"),
        ({1: None}, "y must be one row"),
        ({1: np.array(["a", "b"])}, "y must be one row"),
        ({1: np.ones(2, complex)}, "y must be one row"),
        ({2: "0.1"}, "rope must be one real number"),
        ({2: np.ones(2)}, "rope must be one real number"),
        ({3: np.ones((2, 9))}, "no workspace"),
        ({3: None}, "no workspace"),
    ],
)
def test_wrong_types(wrong, message):
    arguments = dict(enumerate((np.ones(2), np.ones(2), 0.1, jit.workspace(2)))) | wrong
    for name in NAMES:
        with pytest.raises(ValueError, match=message):
            getattr(jit, name)(*arguments.values())


@compiled
@pytest.mark.lowest
def test_wrong_types_in_compiled_code_and_the_sign_tests_binding():
    call, work = numba.njit(lambda x, work: jit.sign_test(x, 0 * x, 0.0, work)), jit.workspace(9)
    with pytest.raises(ValueError, match="x must be one row"):
        call(np.ones((3, 3)), work)
    assert call(np.array([1.0, 1, 1, -1]), work).p_better == pytest.approx(7 / 8, abs=1e-14)


@compiled
@pytest.mark.parametrize("name", NAMES)
def test_threads_that_share_a_workspace_get_the_right_answers(name):
    test, work, cases = (
        getattr(jit, name),
        jit.workspace(300, rng=0),
        [*rows(30, 40), *rows(300, 40)],
    )
    wanted = [test(*case, work) for case in cases]
    with ThreadPoolExecutor(2) as pool:
        orders = cases, cases[::-1]
        found = [*pool.map(lambda order: [test(*case, work) for case in order * 5], orders)]
    assert found == [wanted * 5, wanted[::-1] * 5]
