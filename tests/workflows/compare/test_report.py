import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import deadheat as dh

pytestmark = pytest.mark.lowest

NAMES = ["SVM&rbf", "<b>x</b>", "[red]", "$a_1$", "=1+1"]


def compared(names, rows=30, **settings):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.5, 0.7, (rows, 1)) + rng.normal(0, 0.003, (rows, len(names)))
    table = pd.DataFrame(scores + 0.007 * np.arange(len(names)), columns=names)
    return dh.compare(table, **{"rope": 0.01, "draws": 1000, "rng": 7, **settings})


def test_the_page_is_self_contained_and_its_pictures_keep_names_as_text():
    page = compared(NAMES).report("html")
    pictures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(pictures) == page.count("src=") == 6 + 10
    assert not re.search("<script|<b>|href=[^#]|https?:", page)
    for picture in pictures[1], pictures[3]:
        assert set(NAMES) <= set(ElementTree.fromstring(base64.b64decode(picture)).itertext())
    assert all(words in page for words in ("with seed 7.", "1,000 draws", "up to 0.01 (the rope)"))


def test_sentences_name_the_winner():
    text = compared(["a1", "a2", "a3"]).report()
    assert "a3 is better than a1 (probability above 0.999)." in text
    assert not re.search(r"\b[ab] better(?!\))", text)
    assert "a1 and a2 are practically equivalent" in text


def test_verdicts_that_depend_on_the_prior_are_listed():
    scores = {"x": [0.8, 0.7, 0.9, 0.6, 0.5], "y": [0.7, 0.6, 0.8, 0.5, 0.4]}
    text = dh.compare(scores, rope=0.01, test="sign").report()
    # With five wins and one prior point, the wins lead with probability 1 - 2**-5.
    assert "x is better than y (probability 0.969)" in text
    with pytest.warns(UserWarning, match="too few"):
        text = dh.compare(pd.DataFrame(scores)[:4], test="sign").report()
    assert "That x is better than y has probability above 0.999, but 0.938" in text
    assert "P(best) overstates" in text
    assert "> **Warning.** No pair has more than 4 data sets" in text


def test_many_algorithms_give_a_summary_on_screen_and_every_pair_in_a_file():
    result = compared([f"m{k}" for k in range(70)], rows=12, rope=0.003)
    assert "These are 20 of 70." in str(result)
    assert "2,415 pairs" in result.report()
    assert "Every pair" not in result.report("latex")
    assert len(re.findall(r"(?m)^\| m\d+ +\| m\d+ +\| +12 ", result.report())) == 2415
    table = pd.read_csv(io.StringIO(result.report("csv")), keep_default_na=False)
    pd.testing.assert_frame_equal(table[result.pairs.columns], result.pairs, check_dtype=False)


@pytest.mark.filterwarnings("ignore::deadheat.ConvergenceWarning")
@pytest.mark.parametrize(
    "settings",
    [
        {"test": "sign", "baseline": "b"},
        {"test": "hierarchical"},
        {"only_datasets": ["3"]},
        {"rope": 0},
    ],
)
def test_every_test_has_every_format(settings, tmp_path):
    index = pd.MultiIndex.from_product([["a", "b"], list("12345678"), range(5)])
    scores = pd.Series(np.random.default_rng(0).uniform(0.7, 0.8, 80), index, name="accuracy")
    data = scores.rename_axis(["algorithm", "dataset", "fold"]).reset_index()
    result = dh.compare(data, **{"rope": 0.01, "draws": 1000, "rng": 0, **settings})
    formats = {"md": "markdown", "tex": "latex", "csv": "csv", "html": "html", "txt": "text"}
    for suffix, format in formats.items():
        if format == "html" and "baseline" not in settings and "rope" not in settings:
            assert result.report(format).count("<figure>") > 4
            continue
        result.save(path := tmp_path / f"r.{suffix}")
        assert path.read_bytes().decode() == result.report(format)
    assert result.test in result.report("latex").replace("t-test", "t").replace("d t", "d-t")


def test_a_notebook_gets_tables_that_mathjax_leaves_alone():
    shown = compared(NAMES)._repr_html_()
    assert shown.startswith('<div class="deadheat tex2jax_ignore mathjax_ignore">')
    assert ">&lt;b&gt;x&lt;/b&gt;</td>" in shown
    assert "<img" not in shown


def test_the_page_opens_with_the_table_and_one_figure_and_folds_the_rest():
    first, rest = compared(NAMES).report("html").split("<nav>")
    assert (first.count("<table"), first.count("<figure>"), first.count("<details")) == (1, 1, 0)
    assert re.findall(r"href=#(\w+)", rest) == re.findall(r'<div id="(\w+)"', rest)
    assert rest.count("<details>") == rest.count("href=#") > 5


def test_every_result_shows_its_verdict_in_a_notebook():
    x = np.linspace(0, 1, 30)
    one = dh.signed_rank_test(x + 0.1, x, rope=0.01, rng=0)
    assert repr(one).startswith("SignedRankResult(decision='better', ")
    assert "<td>better</td>" in one._repr_html_()
    many = dh.sign_test(np.tile(x, (12, 1)), x + 0.1, rope=0.01)._repr_html_()
    assert (many.count("<td>worse</td>"), "10 of 12 rows" in many) == (10, True)
    race = dh.race(lambda name, k: len(name) + k % 3 / 9, ["<i>", "b"], range(40))
    assert "<td>&lt;i&gt;</td>" in race._repr_html_()
    ranks = dh.friedman_test(pd.DataFrame({"a": x, "b": x + 1}), rng=0)._repr_html_()
    assert ("different" in ranks, ranks.count("<tr><td>")) == (True, 2)
    read = dh.read_results(pd.DataFrame({"a": x, "b": x}))._repr_html_()
    assert ("2 algorithms" in read, read.count("<tr><td>")) == (True, 10)
