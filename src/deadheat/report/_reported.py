"""What a result with a report offers. The writers load only when one is asked for."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._base.records import Record
from ._document import Document


@dataclass(frozen=True, eq=False, repr=False)
class Reported(Record, ABC):
    """A result with a report."""

    @abstractmethod
    def _document(self, format: str) -> Document:
        """Lay the report out for this format. A subclass may take keywords for the command."""

    def _inputs(self) -> Iterable[str]:
        """Return the files that the result was read from, which no report may replace."""
        return ()

    def _repr_html_(self) -> str:
        from ._html import fragment

        return fragment(self._document("text"))

    def report(self, format: str = "markdown") -> str:
        """Return the report as "markdown", "latex", "html" or "text", or its data as "csv"."""
        from . import _files

        return _files.render(self._document(_files.check_format(format)), format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report atomically, as its suffix says: .md, .tex, .csv, .html or .txt.

        The figures of a .tex file go into the folder `deadheat-figures` beside it.
        """
        from . import _files

        _files.save(self._document(_files.check_destination(path, self._inputs())), path)


@dataclass(frozen=True, eq=False, repr=False)
class Printed(Reported):
    """A result whose report is what `print` shows."""

    def __str__(self) -> str:
        return self.report("text")


def document(result: Reported, format: str, **options: Any) -> Document:
    """Return a result's report before it is written, with the `options` that its kind takes."""
    return result._document(format, **options)
