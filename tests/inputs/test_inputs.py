"""Every paired test reads its input the same way."""

import functools
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from tests.naive import three

pytestmark = pytest.mark.lowest

TESTS = {
    "signed_rank": functools.partial(dh.signed_rank_test, draws=500, rng=0),
    "sign": dh.sign_test,
    "correlated_t": functools.partial(dh.correlated_t_test, folds=10),
}
X, Y = np.array([3.0, 1, 4, 1, 5, 9]), np.array([2.0, 7, 1, 1, 2, 8])


@pytest.fixture(params=TESTS)
def compare(request):
    return TESTS[request.param]


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, np.nan], [1, 2], {}, r"x\[1\] is missing.*nan_policy='omit'"),
        ([1, 2], [[1, 2], [None, 2]], {}, r"y\[1, 0\] is missing"),
        ([[1, 2], [3, 4], [5, np.nan]], None, {"axis": 0}, r"x\[2, 1\] is missing"),
        (pd.Series([1, pd.NA], ["a", "b"], "Int64"), None, {}, r"x\['b'\] is missing"),
        (np.ma.array([1, 2], mask=[0, 1]), None, {}, r"x\[1\] is missing"),
        ([np.ma.array([1, 2], mask=[0, 1])], None, {}, r"x\[0, 1\] is missing"),
        ([np.nan] * 3, None, {"nan_policy": "omit"}, "x has 0 usable observations"),
        ([1, 2], [1, np.inf], {"nan_policy": "omit"}, r"y\[1\] is infinite"),
        ([], [], {}, "x is empty"),
        (3.0, None, {}, "x is a single value"),
        ([1, 2, 3], [1], {}, "unequal lengths, 3 and 1"),
        ([[1, 2], [3]], None, {}, "x has rows of unequal length"),
        (np.ones((2, 4)), np.ones((3, 4)), {}, "do not broadcast"),
        ([1, "0.9"], None, {}, r"x\[1\] is text \('0.9'\)"),
        ([1, 2], pd.Series(["a", "b"]), {}, r"y\[0\] is text"),
        ([1, 2j], None, {}, r"x\[0\] is a complex"),
        (np.array([1, 2], "m8[s]"), None, {}, r"x\[0\] is a timedelta"),
        (
            pd.Series([1, 2], ["a", "b"]),
            pd.Series([1, 2], ["a", "c"]),
            {},
            "only x has 'b'; only y has 'c'",
        ),
        (
            pd.Series([1, 2], ["a", "a"]),
            pd.Series([1, 2], ["a", "b"]),
            {},
            "x repeats the label 'a'",
        ),
        (X, Y, {"rope": -1}, "rope must be finite and not negative"),
        (X, Y, {"rope": np.nan}, "rope must be finite"),
        (X, Y, {"nan_policy": "propagate"}, "nan_policy must be one of"),
        (X, Y, {"backend": "gpu"}, "backend must be one of"),
        (X, Y, {"workers": 0}, "workers must be at least 1"),
        (X, Y, {"rng": -1}, "rng must be"),
        (np.ones((2, 2)), None, {"axis": 2}, "axis is 2"),
        (np.broadcast_to(1.0, 10**6 + 1), None, {}, "past the limit of 1,000,000"),
        (np.broadcast_to(1.0, (10**9, 50)), None, {}, "past the limit"),
        (np.ones((10**5, 1, 2)), np.ones((10**5, 2)), {}, "past the limit"),
    ],
)
def test_bad_values(compare, x, y, options, message):
    with pytest.raises(ValueError, match=message):
        compare(x, y, **options)


@pytest.mark.parametrize(
    "options", [{"rope": "1"}, {"rope": None}, {"greater_is_better": "False"}, {"workers": "2"}]
)
def test_bad_types(compare, options):
    with pytest.raises(TypeError, match=next(iter(options))):
        compare(X, Y, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"draws": 0},
        {"draws": 1.5},
        {"draws": 10**12},
        {"stop_at": 1},
        {"stop_at": 0.05},
        {"prior_strength": 0},
        {"prior_at": "left"},
    ],
)
def test_bad_settings(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        dh.signed_rank_test(X, Y, **options)


def test_requests_past_the_limits():
    with pytest.raises(ValueError, match="values times draws"):
        dh.signed_rank_test(np.ones((1000, 1000)), draws=10**9)
    with pytest.raises(ValueError, match="past the limit"):
        dh.sign_test(np.ones((10**5, 2))).samples()
    with pytest.raises(ValueError, match="threshold"):
        dh.sign_test(X).decision(95)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        lambda v: v.astype(np.uint8),
        lambda v: v.astype(np.uint64) + np.uint64(2**63),
        lambda v: v.astype(np.int64) - 2**62,
        lambda v: v.astype(np.float16),
        lambda v: v.astype(">f4"),
        lambda v: np.repeat(v, 2)[::2],
        lambda v: [Decimal(k) for k in v],
        lambda v: pd.Series(v, dtype="Float64"),
        np.ma.array,
    ],
)
def test_every_kind_of_number(compare, convert):
    found, wanted = compare(convert(X), convert(Y), rope=1), compare(X, Y, rope=1)
    np.testing.assert_allclose(three(found), three(wanted), atol=1e-12)


@pytest.mark.parametrize("scale", [1e-300, 0.01, 1e300, 1.9e307])
def test_the_unit_does_not_matter(compare, scale):
    found = compare(X * scale, -Y * scale, rope=5 * scale)
    np.testing.assert_allclose(three(found), three(compare(X, -Y, rope=5)), atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_ropes_edge_is_inside(compare, dtype):
    y = np.arange(50, 99) / 100
    x, y = np.round(y + 0.01, 2).astype(dtype), y.astype(dtype)
    assert compare(x, y, rope=0.01).p_equivalent == 1
    assert compare(list(y), pd.Series(x), rope=0.01).p_equivalent == 1
    assert compare(x, y, rope=0.00999).p_better > 0.99


def test_ready_made_differences_keep_the_edge(compare):
    y = np.arange(50, 99) / 100
    assert compare(np.round(y + 0.01, 2) - y, rope=0.01).p_equivalent == 1


@pytest.mark.parametrize("test", [dh.sign_test, dh.signed_rank_test, dh.rank_sum_test])
def test_rounding_does_not_widen_the_rope(test):
    y = np.full(30, 1000, np.float16)
    with pytest.warns(UserWarning, match="Rounding blurs"):
        assert test(y + np.float16(0.5), y, rope=0.01, rng=0).decision() == "better"


@pytest.mark.filterwarnings("ignore:Rounding blurs")
def test_one_huge_score_does_not_blur_the_others():
    x, y = [1e18, *[0.2] * 20], [1e18, *[0.1] * 20]
    assert dh.signed_rank_test(x, y, rope=0.01, rng=0).decision() == "better"
    assert dh.sign_test(x, y, rope=0.01).decision() == "better"


def test_labels_pair_by_name(compare):
    x, y = pd.Series(X, list("abcdef")), pd.Series(Y, list("abcdef"))
    assert compare(x, y[::-1]) == compare(X, Y)
    table = pd.DataFrame({"p": x, "q": y})
    assert compare(table, y[::-1], axis=0) == compare([X, Y], Y)
    assert compare(table, (table * 0 + [1, 2]).iloc[::-1, ::-1], axis=0) == compare([X - 1, Y - 2])


def test_omit_drops_pairs_row_by_row_and_leaves_the_input(compare):
    x = np.array([X, X])
    x[0, 1] = np.nan
    y = np.ma.array(Y, mask=[0, 0, 0, 0, 0, 1])
    x.flags.writeable = False
    result = compare(x, y, rope=1, nan_policy="omit")
    assert result.n.tolist() == [4, 5]
    np.testing.assert_allclose(
        three(result)[0], three(compare(X[[0, 2, 3, 4]], Y[[0, 2, 3, 4]], rope=1))
    )
    assert (y.data == Y).all()


def test_all_pairs_and_many_ropes_broadcast(compare):
    table = np.array([X, Y, X + Y])
    result = compare(table[:, None], table, rope=np.array([0, 2])[:, None, None])
    assert result.decision().shape == (2, 3, 3)
    assert three(result)[1, 0, 1].tolist() == three(compare(X, Y, rope=2)).tolist()
