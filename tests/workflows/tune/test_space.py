import itertools

import numpy as np
import pytest

import deadheat as dh
from deadheat.workflows._space import parse, read_configurations, read_parameters, read_space

pytestmark = pytest.mark.lowest
NA = np.nan
COLUMNS = {"x": np.array([1, 2.5, NA]), "my.mode": np.array(["1", "b", None], object)}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('my.mode == "b"', [0, 1, NA]),
        ("my.mode %in% c(1, 2)", [1, 0, 0]),
        ("!my.mode %in% c('b')", [1, 0, 1]),
        ("x > 2 | TRUE", [1, 1, 1]),
        ("x > 2 && FALSE", [0, 0, 0]),
        ("!x == 1 & x < 3", [0, 1, NA]),
        ("x < 2 | x > 9 & x > 0", [1, 0, NA]),
        ("-x^2 + 7 %% 4", [2, -3.25, NA]),
        ("x %in% 0:2", [1, 0, 0]),
        ("round(max(x, 2L)) + is.na(my.mode)", [2, 2, NA]),
        ("x >= 1e0 and my.mode not in ['b']", [1, 0, NA]),
    ],
)
def test_expressions_follow_r(text, wanted):
    np.testing.assert_array_equal(parse(text, "", COLUMNS, ["my.mode"]).value(COLUMNS), wanted)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("system('touch made')", r"uses system\(\)"),
        ("__import__('os').getcwd()", "no expression|not supported"),
        ("x <- 3; x", "uses ;"),
        ("x[1] == 2", "indexing"),
        ("x %o% x", "uses %o%"),
        ("1 < x < 3", "chain"),
        ("my.mode > 0", "as.numeric"),
        ("my.mode == b", "names b, which is no parameter"),
        ("(" * 2000, "no expression"),
    ],
)
def test_what_is_not_supported_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text, "", COLUMNS, ["my.mode"])


def drawn(space, count=3000):
    rows = space.realise(space.sample(count, np.random.default_rng(0)))[0]
    return [space.configuration(row) for row in rows]


def forms(tmp_path):
    import ConfigSpace as cs

    (tmp_path / "p.txt").write_text(
        'depth "-d " i (1, 4) | kind %in% c("tree")  # before its parent\n'
        'kind "--" c (tree, "a, #b")\nrate "" r,log (0.001, 10)\nsize "" o (s, m, l)\n'
        'fixed "" c (yes)\n[forbidden]\nsize == "l" & depth == 4\n[global]\ndigits = 6\n'
    )
    plain = {"kind": ["tree", "a, #b"], "rate": (0.001, 10, "log"), "fixed": "yes"}
    plain["size"] = dh.Parameter(list("sml"), ordered=True)
    theirs = cs.ConfigurationSpace({"kind": plain["kind"], "depth": (1, 4), "fixed": "yes"})
    theirs.add(
        cs.Float("rate", (0.001, 10), log=True), cs.Categorical("size", list("sml"), ordered=True)
    )
    theirs.add(cs.EqualsCondition(theirs["depth"], theirs["kind"], "tree"))
    both = (cs.ForbiddenEqualsClause(theirs[k], v) for k, v in (("size", "l"), ("depth", 4)))
    theirs.add(cs.ForbiddenAndConjunction(*both))
    yield from (read_space(tmp_path / "p.txt"), read_space(theirs))
    for when, forbidden in (
        ({"kind": "tree"}, {"size": ["l"], "depth": 4}),
        ("kind == 'tree'", "size == 'l' and depth > 3"),
        ({"kind": ["tree"]}, lambda c: (c["size"], c.get("depth")) == ("l", 4)),
    ):
        yield read_space(plain | {"depth": dh.Parameter((1, 4), when=when)}, [forbidden])


def test_every_form_gives_the_same_space(tmp_path):
    wanted = {
        *itertools.product(["tree"], "sml", [1, 2, 3, 4]),
        *itertools.product(["a, #b"], "sml", [None]),
    }
    for space in forms(tmp_path):
        found = drawn(space)
        assert {(c["kind"], c["size"], c.get("depth")) for c in found} == wanted - {
            ("tree", "l", 4)
        }
        assert np.quantile(np.log10([c["rate"] for c in found]), [0, 0.5, 1]) == pytest.approx(
            [-3, -1, 1], abs=0.15
        )
        assert {type(value) for c in found for value in c.values()} == {str, int, float}
        assert all(space.configuration(space.row(c, "", [])) == c for c in found[:20])


def test_a_range_may_depend_on_a_parameter(tmp_path):
    (path := tmp_path / "p.txt").write_text('ants "" i (2, 4)\nrank "" i (1, "min(ants, 3)")\n')
    space = read_parameters(str(path))
    assert {(*c.values(),) for c in drawn(space)} == {
        (a, r) for a in (2, 3, 4) for r in (1, 2, 3) if r <= a
    }
    path.write_text("ants rank\n2 3\n")
    with pytest.raises(ValueError, match=r"Line 2 .* rank = 3.0, but .* from 1 to min\(ants, 3\)"):
        read_configurations(str(path), space, [])


@pytest.mark.parametrize(
    ("space", "arguments", "message"),
    [
        ({"a": ("x", "y")}, {}, "Write choices as a list"),
        ({"a": (0, 1, "log")}, {}, "above 0 on a log scale"),
        ({"a": {1, 2}}, {}, "a list of choices"),
        ({}, {}, "0 parameters"),
        ([(0, 1)], {}, "space must be a dict"),
        ({"a": ["x"], "b": dh.Parameter((0, 1), when={"a": "X"})}, {}, "must be one of 'x'"),
        ({n: dh.Parameter((0, 1), when=f"{o} > 0") for n, o in ("ab", "ba")}, {}, "each other"),
        ({"a": (0, 5)}, {"forbidden": "a >= 0"}, "are forbidden"),
        ({"a": (0, 5)}, {"default": {"a": 6}}, "default has a = 6, but .* from 0 to 5"),
        ({"a": (0, 5)}, {"default": {"a": 1.5}}, "whole number"),
        ({"a": (0, 5)}, {"start": [{}]}, r"start\[0\] lacks a"),
        ({"a": (0, 5)}, {"default": {"a": 1, "b": 1}}, "'b', which is no parameter"),
        ({"a": (0, 5)}, {"default": {"a": 1}, "forbidden": [{"a": 1}]}, "forbidden by"),
        ({"a": (0, 5)}, {"budget": None}, "Give a budget"),
        ({"a": (0, 5)}, {"budget": 5}, "budget"),
        ({"a": (0, 5)}, {"timeout": 9, "penalty": 1}, "at least that long"),
    ],
)
def test_bad_input(space, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dh.tune(lambda c, i: 0, space, range(50), **{"budget": 50} | arguments)
