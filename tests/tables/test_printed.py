"""Tables that tools print, and pages that hold several. Those written out here are made up."""

import pytest

from deadheat.tables import ReadError, read_results
from tests.tables.conftest import direction, names, question
from tests.tables.test_tool_output import TOOLS

JMH = """\
Benchmark           (kind)  (size)  Mode  Cnt    Score   Error  Units
Lists.add            array      10  avgt    5    2.000 ± 0.100  us/op
Lists.add:gc.count   array      10  avgt    5    4.000         counts
Lists.add           a link      10  avgt    5    3,500 ± 0,100  us/op
Lists.get            array     N/A  avgt       400.000          ns/op
Lists.get           a link     N/A  avgt    5    1.000 ± 0.100  ms/op
"""
BENCHSTAT = """\
pkg: example/sorts
        │   old.txt   │               new.txt               │
        │   sec/op    │   sec/op     vs base                │
Order-8   1.500m ± 1%   750.0µ ± 2%  -50.00% (p=0.002 n=6)
Total-8                 2.000n ± 0%
geomean   1.500m        1.225µ       -50.00%

        │   old.txt    │               new.txt               │
        │     B/op     │    B/op     vs base                 │
Order-8   2.000Ki ± 0%   16.00 ± 0%  -99.22% (p=0.002 n=6)
"""


def test_the_table_of_jmh(read, cells):
    results = read(f"# Run complete.\n\n{JMH}\nDone.", algorithm="kind")
    assert list(cells(results).values()) == pytest.approx([2e-6, 3.5e-6, 4e-7, 1e-3])
    assert names(results) == ["array", "a link"]
    assert len(names(results, "dataset")) == 2
    assert set(results.greater_is_better.values()) == {False}


def test_the_tables_of_benchstat(read, cells):
    results = read(BENCHSTAT)
    assert cells(results) == {
        "old.txt Order-8": 1.5e-3,
        "new.txt Order-8": 7.5e-4,
        "old.txt Total-8": None,
        "new.txt Total-8": 2e-9,
    }
    assert direction(results).startswith("lower is better")
    assert list(cells(read(BENCHSTAT, metric="B/op")).values()) == [2048, 16]
    assert len(cells(read(BENCHSTAT + "\n" + BENCHSTAT.replace("sorts", "sums")))) == 8


@pytest.mark.parametrize("metric", [None, "acc_norm"])
def test_the_table_of_the_harness_is_its_summary(metric):
    printed, exact = (
        read_results(TOOLS / f"lm_eval/*/{name}", metric=metric) for name in ("*.md", "results_*")
    )
    assert printed.scores["score"].tolist() == exact.scores["score"].round(4).tolist()
    assert (printed.metrics, printed.greater_is_better) == (exact.metrics, exact.greater_is_better)


def test_several_tables_of_the_harness_on_a_page(read):
    tables = [path.read_text(encoding="utf-8") for path in sorted(TOOLS.glob("lm_eval/*/*.md"))]
    for above in "## {}\n\n", "hf (pretrained={},dtype=auto), limit: None\n":
        page = "\n".join(above.format(name) + own for name, own in zip("ab", tables, strict=True))
        assert names(read(page)) == ["a", "b"]
    with pytest.raises(ReadError, match="Put a heading"):
        read("\n".join(tables))


BLOCK = "```\ntask   a    b\nx    0.1  0.2\ny    0.3  0.4\nz    0.5  0.6\n```\n"


def test_a_table_in_a_code_block(read):
    page = (
        f"# Scores\n\nRun it, 2 times:\n\n```sh\nrun --n 3\n```\n\n## Runtime\n\n{BLOCK}\nThe end."
    )
    results = read(page)
    assert (names(results), results.title) == (["a", "b"], "Runtime")
    with pytest.raises(ReadError, match="line 14"):
        read(page.replace("0.4", "0.4x"))


def test_tables_in_several_code_blocks(read):
    page = f"First\n{BLOCK}\nSecond\n{BLOCK.replace(' b', ' c')}"
    with pytest.raises(ReadError, match="2 tables, under 'First', 'Second'"):
        read(page)
    assert names(read(page, table=2)) == ["a", "c"]


SCORES = "| task | a | b |\n|-|-|-|\n| x | 0.1 | 0.2 |\n| y | 0.3 | 0.4 |\n\n"
SUMMARY = "| model | mean rank | accuracy |\n|-|-|-|\n| a | 2 | 0.2 |\n| b | 1 | 0.3 |\n\n"


def test_a_table_that_can_be_compared_is_offered_first(read):
    assert question(read, SUMMARY + SCORES).choices[0] == {"table": 2}


def test_a_table_with_a_fault_is_not_passed_over(read):
    with pytest.raises(ReadError, match=r"With table=1: .*'0.4x'"):
        read(SCORES.replace("0.4", "0.4x").replace(" b", " c") + SCORES)


def test_a_code_block_in_a_cell_is_text(read):
    content = f'task,model,answer,f1\nx,a,"See\n{BLOCK}",0.1\nx,b,none,0.2'
    assert read(content).scores["score"].tolist() == [0.1, 0.2]


@pytest.mark.parametrize("text", [JMH, BENCHSTAT, f"Scores\n\n{BLOCK}\nThe end."])
def test_colours_and_trailing_spaces_make_no_difference(text, read, cells):
    marked = "".join(f"\x1b[1m{line}\x1b[0m  \n" for line in text.splitlines())
    assert cells(read(marked)) == cells(read(text))


def test_a_row_of_jmh_without_a_score_is_refused(read):
    with pytest.raises(ReadError, match=r"'Lists\.get.*-rf json"):
        read(JMH.replace("400.000", " ≈ 10⁻⁶"))


def test_the_one_table_may_need_a_metric(read):
    rows = "".join(f"| {t} | {m} | 0.1 | 0.2 |\n" for t in "xy" for m in "ab")
    page = f"{SUMMARY}| task | model | f1 | mae |\n|-|-|-|-|\n{rows}"
    assert question(read, page).choices[:2] == (
        {"table": 2, "metric": "f1"},
        {"table": 2, "metric": "mae"},
    )
