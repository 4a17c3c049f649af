"""Choose a document's format, and write it to a file in one step."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from .._base.extras import require
from .._inputs import options
from ._csv import comma_separated
from ._document import Document, Figure
from ._html import page
from ._latex import FIGURES, latex
from ._markdown import markdown
from ._pictures import picture


def _text(document: Document) -> str:
    from ._terminal import text

    return text(document)


_WRITERS = {
    "text": _text,
    "markdown": markdown,
    "latex": latex,
    "csv": comma_separated,
    "html": page,
}
_SUFFIXES = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".tex": "latex",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}


def check_format(format: str) -> str:
    """Check a format's name, and that what it needs is installed."""
    if options.choice("format", format, _WRITERS) == "html":
        require("matplotlib", "plot")
    return format


def render(document: Document, format: str) -> str:
    """Return the document as "text", "markdown", "latex", "csv" or "html"."""
    return _WRITERS[check_format(format)](document)


def check_destination(
    path: str | os.PathLike[str], sources: Iterable[str | os.PathLike[str]] = ()
) -> str:
    """Return the format that the suffix asks for. Raise now whatever would stop the writing.

    `sources` are the files that the report was made from, which it must not replace.
    """
    target = Path(path).expanduser()
    format = _SUFFIXES.get(target.suffix.lower())
    if format is None:
        raise ValueError(
            f"Cannot tell a report's format from the name {path}. "
            "End it in .md, .tex, .csv, .html or .txt."
        )
    check_file(path, sources)
    return check_format(format)


def check_file(path: str | os.PathLike[str], sources: Iterable[str | os.PathLike[str]]) -> None:
    """Raise now if the file cannot be written, or is one of the `sources`."""
    target, sources = Path(path).expanduser(), map(os.path.expanduser, sources)
    folder = target.resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: make the folder {target.parent} first.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is not a regular file. Choose another name.")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(f"Cannot write {path}: permission denied. Choose another place.")
    if target.exists() and any(os.path.exists(s) and target.samefile(s) for s in sources):
        raise ValueError(f"The output would replace the input {path}. Choose another name.")


def check_folder(folder: str | os.PathLike[str]) -> Path:
    """Raise now if the folder cannot be made or written to."""
    target = Path(folder).expanduser()
    nearest = next(each for each in (target, *target.resolve().parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise ValueError(f"Cannot write into {folder}: {nearest} is not a folder. Choose another.")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"Cannot write into {folder}: permission denied. Choose another.")
    return target


def write_all(
    folder: str | os.PathLike[str],
    files: Mapping[str, str | bytes],
    sources: Iterable[str | os.PathLike[str]] = (),
) -> list[Path]:
    """Make the folder and write the files, unless one would replace any of the `sources`."""
    (target := check_folder(folder)).mkdir(parents=True, exist_ok=True)
    inputs = list(sources)
    for name in files:
        check_file(target / name, inputs)
    for name, content in files.items():
        write_atomically(target / name, content)
    return [target / name for name in files]


def write_atomically(path: str | os.PathLike[str], text: str | bytes) -> None:
    """Write bytes or UTF-8 so that the file is always whole: the old one or the new one."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".deadheat-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise type(error)(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def save(document: Document, path: str | os.PathLike[str]) -> None:
    """Write the document in the format that the suffix asks for, and LaTeX's figures beside it."""
    format = check_destination(path)
    figures = [b for b in document.blocks if isinstance(b, Figure) and b.name and format == "latex"]
    if figures:
        files = {f"{figure.name}.pdf": picture(figure, "pdf", True) for figure in figures}
        write_all(Path(path).expanduser().parent / FIGURES, files)
    write_atomically(path, render(document, format))
