"""Every example in the manual and every notebook runs, and every public name is documented."""

import importlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from deadheat.cli import main

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), f"{page.name} links to {target}"
        assert not anchor or anchor in anchors(linked), f"{target} has no heading {anchor}"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands = [([sys.executable, "-c", "\n".join(blocks(page, "python"))], 0)]
    for line in "".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ").splitlines():
        if line.removeprefix("$ ").startswith("deadheat ") and "examples/" in line:
            words = shlex.split(line.removeprefix("$ "), comments=True)
            stated = re.search(r"# exits with (\d+)", line)
            assert stated or "--require-not-worse" not in words, "say what the gate exits with"
            commands.append(([sys.executable, "-m", *words], int(stated[1]) if stated else 0))
    for command, status in commands:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "store it without outputs"
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize(
    "name", ["", ".baycomp", ".causal", ".datasets", ".jit", ".optuna", ".sklearn", ".tables"]
)
def test_public_names_are_documented(name):
    module, reference = (
        importlib.import_module(f"deadheat{name}"),
        (ROOT / "docs/api.md").read_text("utf-8"),
    )
    for public in module.__all__:
        if not public.startswith("_"):
            assert getattr(module, public).__doc__
            assert re.search(rf"`{public}\b", reference), f"docs/api.md lacks {public}"


def test_the_readme_shows_what_the_command_prints(monkeypatch, capsys):
    command, shown = blocks(ROOT / "README.md", "console")[0].split("$ deadheat ")[1].split("\n", 1)
    monkeypatch.chdir(ROOT)
    assert main(command.split()) == 0
    assert capsys.readouterr().out.split() == shown.split()
