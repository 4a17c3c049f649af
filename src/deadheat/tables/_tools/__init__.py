"""The formats that other tools write, one module each.

A module has a `TITLE`, `recognises(data, file)` and `read(data, file)`. It is shown each source as
text, then as the data of its JSON, then as a table, and returns a long table, or None for a file
that holds no scores. One that has `finish(table)` gets the rows of all its files together.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from .._table import File, Table
from . import _timings

_HEAD = 2**18
"""A tool's text is known by so many characters after its first line."""
TOOLS = {
    module.name.replace("_", "-"): importlib.import_module(f"{__name__}.{module.name}")
    for module in pkgutil.iter_modules(__path__)
    if not module.name.startswith("_")
}
LAYOUTS = [name for name in TOOLS if name not in ("clean", "refused")]


def recognise(data: Any, file: File) -> ModuleType | None:
    """Find the tool that wrote this, among those that the user's choice of layout leaves."""
    data = data[: data.find("\n") + _HEAD] if isinstance(data, str) and "\n" in data else data
    tools = (tool for name, tool in TOOLS.items() if file.request["layout"] in (None, name))
    return next((tool for tool in tools if tool.recognises(data, file)), None)


def read(tool: ModuleType, data: Any, file: File) -> Table | None:
    """Read a tool's file, and report one that lacks a part or has one of another type."""
    try:
        table: Table | None = tool.read(data, file)
    except (KeyError, TypeError, AttributeError, IndexError, OverflowError) as error:
        cause = f"this looks like the output of {tool.TITLE}, but is not as that tool writes it"
        raise file.error(f"{cause} ({error!r}). Run the tool again") from None
    if table is not None:
        table.tool = tool.TITLE
    return table


def finish(table: Table) -> Table:
    """Let a tool settle what only its files together can show."""
    for tool in TOOLS.values():
        if table.tool == tool.TITLE and hasattr(tool, "finish"):
            tool.finish(table)
    if table.timed and "benchmark" in table.frame:
        _timings.assign(table)
    return table
