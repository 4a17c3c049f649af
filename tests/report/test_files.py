import os
import sys

import pytest

from deadheat.report._files import check_destination, write_atomically

pytestmark = pytest.mark.lowest


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "r.md").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Cannot write .*r\.md: No space left"):
        write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_a_write_keeps_links_and_modes(tmp_path):
    (real := tmp_path / "real.md").touch(0o600)
    (link := tmp_path / "link.md").symlink_to(real)
    write_atomically(link, "né")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == ("né".encode(), 0o600)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("r.pdf", "End it in"),
        ("no/r.md", "make the folder"),
        ("folder.md", "not a regular file"),
        ("in.csv", "replace the input"),
        ("r.html", r'pip install "\.\[plot\]"'),
    ],
)
def test_a_bad_destination_is_refused(tmp_path, monkeypatch, name, message):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "in.csv").touch()
    with pytest.raises((ValueError, OSError, ModuleNotFoundError), match=message):
        check_destination(tmp_path / name, ["-", tmp_path / "in.csv"])
