import csv
import io
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from deadheat.report._document import Bullets, Document, Heading, Paragraph, Table
from deadheat.report._files import render
from deadheat.report._terminal import show

pytestmark = pytest.mark.lowest

NAMES = [
    "SVM&rbf", "<b>x</b>", "[red]", "$a_1$", "=1+1", "*a*", "_a_", "a|b", "`a`", "~~a~~", "1. a",
    "- a", "# a", "[a](b)", "&amp;", "a\\b", "{a}^2", "100%", "a--b", '"a"', ":smile:", "@a", "---",
]  # fmt: skip


def document(names):
    table = Table(["name", "p"], [[name, 0.5] for name in names])
    return Document("Title", [Heading("Names"), table, Bullets(names), *map(Paragraph, names)])


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.tag = {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tag = tag

    def handle_data(self, data):
        if data.strip():
            self.found.setdefault(self.tag, []).append(data)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_names_stay_text_in_a_browser(format):
    page = render(document(NAMES), format)
    if format == "markdown":
        page = MarkdownIt().enable(["table", "strikethrough"]).render(page)
    found = Texts(page).found
    assert found["td"][::2] == found["li"] == found["p"] == NAMES


def test_names_stay_text_in_a_terminal():
    lines = render(document([*NAMES, "\x1b[2Ja\nb"]), "text").splitlines()
    assert all(f"- {name}" in lines and name in lines for name in [*NAMES, r"\x1b[2Ja\nb"])


def test_a_narrow_terminal_wraps_names_and_cuts_nothing(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TERM", "xterm")
    show(Document("", [Table(["name", "p"], [["z" * 70, 0.123]])]), out := Terminal())
    lines = [line for line in out.getvalue().splitlines() if "z" in line]
    assert (out.getvalue().count("z"), max(map(len, lines))) == (70, 30)
    assert lines[0].endswith("0.123")


def test_csv_keeps_numbers_and_disarms_formulas():
    table = Table(["name", "x"], [["=1+1", -1 / 3], ['a,\r\n"b', float("nan")], ["-a", 2]])
    rows = list(csv.reader(io.StringIO(render(Document("", [table]), "csv"), newline="")))
    assert rows[1:] == [["'=1+1", repr(-1 / 3)], ['a,\r\n"b', ""], ["'-a", "2"]]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_latex_compiles_and_names_stay_text(tmp_path):
    others = ["α-net", "模型", "Demšar", "x" * 200, "a\tb"]
    (tmp_path / "r.tex").write_text(render(document(NAMES + others), "latex"), encoding="utf-8")
    run = {"cwd": tmp_path, "capture_output": True, "check": True}
    log = subprocess.run(["pdflatex", "-interaction=nonstopmode", "r.tex"], **run).stdout
    text = subprocess.run(["pdftotext", "-layout", "r.pdf", "-"], **run).stdout.decode()
    assert b"Overfull" not in log
    names = [name.replace(" ", "") for name in (*NAMES, "[U+6A21]", "Demšar")]
    assert [name for name in names if text.replace(" ", "").count(name) < 3] == []
