"""Tables within Markdown and LaTeX."""

import pytest

from deadheat.tables import ReadError, _read_observations

pytestmark = pytest.mark.lowest

SCORES = {"k_NN x": 91.5, "k_NN y": 0.0012, "A&B x": 90.0, "A&B y": None}
PAGES = [
    r"""# Results

An "open quote, and a | bar.

| Option | Meaning |
|--|--|
| a | b |

Model | x | y
:--|--:|:-:
[k\_NN](docs/knn.md) | **91.5**<br>(1) | $1.2 \times 10^{-3}$
`A&B` | <u>90.0</u> | -
""",
    r"""% A comment & more \\
\begin{table}\caption{Scores}
\begin{tabular}{@{}lp{2cm}r@{}} \toprule
\multirow{2}{*}{Model} & \multicolumn{2}{c}{Tasks} \\ \cmidrule(lr){2-3}
 & \textsc{x} & \makecell{y\\} \\ \midrule
k\_NN~\cite{knn} & \best{91.5}{\tiny $\pm$ 0.2} & $1.2\cdot10^{-3}$ \\[2pt] % 5 & 6
A\&B & \textcolor{red}{\bf 90.0}$^\dagger$
  & -- \\ \bottomrule
\end{tabular}\end{table}
""",
    "Model & x & y \\\\\n\\hline\nk\\_NN & 91.5 & 0.0012 \\\\\nA\\&B & 90.0 & \\\\\n",
]


@pytest.mark.parametrize("page", PAGES)
def test_markup_is_dropped(page, read, cells):
    assert cells(read(page, keep="x")) == SCORES


def test_a_cell_of_several_rows(read, cells):
    rows = r"Task & Model & F1 \\ \multirow{2}{*}{x} & a & 0.1 \\ & b & 0.2 \\"
    assert cells(read(rf"\begin{{tabular}}{{lll}}{rows}\end{{tabular}}")) == {
        "a x": 0.1,
        "b x": 0.2,
    }


def test_a_table_is_chosen_and_its_faults_are_placed(read):
    page = PAGES[1] + PAGES[1].replace("90.0", "about 90.0").replace("Scores", "Errors")
    assert read(page, table=1, keep="x").title.startswith("Scores")
    for table, message in (
        (None, "2 tables.*'Errors'"),
        (3, "no table=.3"),
        (2, "line 16, column 'x'"),
    ):
        with pytest.raises(ReadError, match=message):
            read(page, table=table)


def test_a_leaderboard_with_sizes_footnotes_and_a_legend(read, cells):
    results = read(
        "| Model | Params | x | y | Speedup |\n|-|-|-|-|-|\n"
        "| a | 3.8B | **67.3%** ¹ | 80% | 1.5x |\n"
        "| b | 7B | 44.1% | — | 1.0x |\n\n*Lower is better.*",
        layout="transposed",
    )
    assert cells(results) == {"a x": 67.3, "a y": 80, "b x": 44.1, "b y": None}
    assert "Lower is better" in results.title


def test_a_name_that_is_written_once_for_a_block(read, cells):
    page = "|Task|Metric|a|b|\n|-|-|-|-|\n|x|F1|0.1|0.2|\n||MAE|3|4|\n|y|F1|0.5|0.6|\n||MAE|7|8|"
    assert cells(read(page, metric="MAE")) == {"a x": 3, "b x": 4, "a y": 7, "b y": 8}
    with pytest.raises(ReadError, match="header and its rule differ"):
        read(f"Table 1 {page}")


@pytest.mark.parametrize(
    "answer", [f'"{page}"' for page in PAGES[1:]] + ['"See:\n|p|q|\n|-|-|\n|1|2|"']
)
def test_a_table_within_a_cell_is_only_text(answer, read, cells):
    content = f"model,question,answer,score\na,q,{answer},1\nb,q,no,0"
    assert cells(read(content)) == {"a q": 1, "b q": 0}


def test_verbatim_names_and_marks_of_failure(read, cells):
    results = read("task & a & b \\\\\n\\verb+x_1+ & 0.5 & F \\\\\n\\verb|y| & 0.25 & 0.75 \\\\\n")
    assert cells(results) == {"a x_1": 0.5, "b x_1": None, "a y": 0.25, "b y": 0.75}
    assert "Read 'F' as missing." in results.notes


def test_a_coloured_cell_in_a_csv_file(read, cells):
    assert cells(read("task,a,b\nx,\\cellcolor{green!25}.84,.5")) == {"a x": 0.84, "b x": 0.5}


def test_a_mark_of_failure_among_features_is_refused(write):
    path = write("y,u\n1.5,2.5\n2.5,F\n3.5,4.5\n")
    with pytest.raises(ReadError, match="line 3, column 'u': 'F' is not a finite number"):
        _read_observations(str(path), "y", [], None, [])
