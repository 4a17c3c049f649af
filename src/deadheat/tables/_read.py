"""Read result files."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from .._base.words import counted
from . import _names, _nested, _open, _pages, _text, _tools
from ._direction import overruled
from ._errors import (
    PLAIN,
    Arguments,
    OpenQuestionError,
    ReadError,
    option,
    quoted,
    quoted_list,
    spelt,
)
from ._groups import grouped, select
from ._layout import LAYOUTS, lay_out
from ._melt import melt
from ._merge import merge
from ._results import Results, outcome
from ._table import PER_FILE, File, Request, Table, listing, stated

_TRIED = 10_000_000
"""The cells that are read to try the answers to a question, beyond the first two answers."""
_OFFERED = 12
"""The readings that a question offers, unless it has more answers of its own."""


def read_results(
    *sources: Any,
    layout: str | None = None,
    algorithm: str | Sequence[str] | None = None,
    dataset: str | Sequence[str] | None = None,
    metric: str | None = None,
    run: str | Sequence[str] | None = None,
    fold: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    cluster: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    table: int | str | None = None,
    lower_is_better_for: str | Sequence[str] | None = None,
    higher_is_better_for: str | Sequence[str] | None = None,
    keep: str | Sequence[str] | None = None,
    greater_is_better: bool | None = None,
) -> Results:
    """Read the scores of algorithms on data sets, from files as people and tools write them.

    Parameters
    ----------
    *sources
        Paths of result files, which may have wildcards; "-" for standard input; pandas, polars or
        Arrow frames; or dicts such as scikit-learn's `cv_results_`. A dict of frames stands for
        files with those names. Scores from several sources are paired by name.
    layout : str, optional
        "long", "wide", "transposed" (a row an algorithm), "per-algorithm" (one file an algorithm),
        or a tool's name, such as "amlb", "sklearn" or "rliable". Detected by default.
    algorithm, dataset, run, fold : str or list of str, optional
        The column with these labels. Several, in a list or separated by commas, are joined.
        "file" stands for the file's name, "row" for a row's number, and "column" for the names of
        the columns of scores.
    metric : str, optional
        The column of scores; or the metric to keep, where a column or the files' names give it.
    columns : str or list of str, optional
        The columns of a wide table that hold scores, in a list or separated by commas. By default
        all but labels, ids, run times, spreads and summaries.
    sheet : str, optional
        The sheet's name, in a workbook with several.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234 that can be read in two ways.
    encoding : str, optional
        The encoding of text that is not UTF-8, UTF-16 or Windows-1252.
    cluster : str or list of str, optional
        The column that groups the data sets, such as the passage that several questions are about.
    exclude : str or list of str, optional
        The columns to leave out, or the labels of the rows. A name may have wildcards.
    table : int or "all", optional
        The table to read, from 1, in a Markdown or LaTeX page with several. "all" joins tables
        with the same header, and puts their captions in a column "block".
    lower_is_better_for, higher_is_better_for : str or list of str, optional
        The data sets with this direction: a name, which may have wildcards, or "column=value".
    keep : str or list of str, optional
        The columns or rows that hold scores, although their names or values suggest otherwise.
    greater_is_better : bool, optional
        The direction on all other data sets.

    Returns
    -------
    Results
        The labelled scores, the layout found, and notes on all that was skipped or interpreted.

    Raises
    ------
    ReadError
        If a source cannot be read, or can be read in several ways. It is a ValueError, and names
        the file, the cause and the remedy. Its `choices` are the arguments for each reading.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame(
    ...     {"data set": ["iris", "wine"], "svm": ["95.3%", "98.1%"], "knn": ["96.0%", "n/a"]}
    ... )
    >>> results = read_results(table)
    >>> results.layout
    'wide'
    >>> results.scores["score"].tolist()
    [95.3, 96.0, 98.1, nan]
    """
    given = stated({name: own for name, own in locals().items() if name != "sources"})
    if layout is not None and layout not in (layouts := (*LAYOUTS, *_tools.LAYOUTS)):
        choices = f"With {option('layout')}, choose from {quoted_list(layouts, 40)}"
        raise ReadError(f"The layout {layout!r} is unknown. {choices}.")
    if not (named := _open.named(sources)):
        raise ReadError("There is nothing to read. Give at least one file or DataFrame.")
    # A pipe can be read only once, and a question reads its sources again.
    fetched = [_open.fetch(source, File(name, Request(given))) for name, _, source in named]
    files: list[File] = []

    def read(arguments: Arguments) -> Results:
        request = Request(arguments)
        files[:] = [File(name, request, label) for name, label, _ in named]
        return _read(fetched, files)

    try:
        return read(given)
    except OpenQuestionError as question:
        cells = sum(file.cells + 2000 for file in files)
        raise _asked(question, given, read, 2 + min(_TRIED // cells, 150)) from None


def _answered(given: Arguments, answer: Arguments) -> Arguments:
    added = {
        n: listing(given.get(n)) + listing(answer[n]) for n in ("exclude", "keep") if n in answer
    }
    return given | answer | {name: own if len(own) > 1 else own[0] for name, own in added.items()}


def _asked(
    question: OpenQuestionError, given: Arguments, read: Callable[[Arguments], Results], most: int
) -> ReadError:
    """Follow each answer through any further questions, and offer the readings that result."""
    tried, errors, faults = list[Arguments](), list[ReadError](), list[str]()

    def readings(arguments: Arguments, depth: int) -> Iterator[tuple[Arguments, Results]]:
        if arguments in tried or arguments == given or len(tried) >= most + 3 * depth:
            return
        tried.append(arguments)
        try:
            results = read(arguments)
        except OpenQuestionError as further:
            for answer in further.answers if depth < 4 else ():
                yield from readings(_answered(arguments, answer), depth + 1)
        except ReadError as error:
            errors.append(error)
            faults.extend(
                [f"With {spelt(arguments)}: {error}"]
                * (depth == 0 and bool({"table", "sheet"} & arguments.keys() - given.keys()))
            )
        else:
            yield arguments, results

    branches = [readings(_answered(given, answer), 0) for answer in question.answers]
    found: dict[str, tuple[Arguments, Results]] = {}
    for turn in range(_OFFERED):
        for arguments, results in (
            own for branch in branches for own in itertools.islice(branch, 1)
        ):
            digest = pd.util.hash_pandas_object(results.scores, index=False).sum()
            found.setdefault(f"{digest} {outcome(results)}", (arguments, results))
            if turn and len(found) >= _OFFERED:
                break
        if len(found) >= _OFFERED:
            break

    def strained(reading: tuple[Arguments, Results]) -> tuple[bool, bool]:
        """Tell whether a reading leaves nothing to test, and whether it overrules a later doubt."""
        kept = reading[0].get("keep")
        asked = [_answered(given, answer).get("keep") for answer in question.answers]
        return reading[1].scores["algorithm"].is_unique, kept not in (given.get("keep"), *asked)

    every = sorted(found.values(), key=strained)
    every = [own for own in every if own[1].scores["algorithm"].nunique() > 1] or every
    if not every:
        return ReadError(
            f"{question.cause}. " + (f"Besides: {errors[0]}" if errors else f"{PLAIN}.")
        )
    return ReadError._asking(question.cause, [(own, outcome(what)) for own, what in every], faults)


def open_table(data: Any, file: File) -> Table | None:
    """Take a source from bytes to text, data and a table, until a tool knows it for its own."""
    data = _open.unpack(data, file)
    while not (isinstance(data, Table) and data.tool) and data is not None:
        if not file.request.plain and (tool := _tools.recognise(data, file)):
            data = _tools.read(tool, data, file)
        elif isinstance(data, Table):
            break
        elif isinstance(data, _open.Archive):
            raise file.error(f"this archive's format is unknown. {PLAIN}")
        elif not isinstance(data, str):
            data = _nested.from_data(data, file)
        elif _nested.is_json(data):
            data = _nested.parsed(data, file)
        else:
            page = _pages.from_page(data, file)
            data = _text.from_text(data, file) if page is None else page
    if data is not None and (name := file.request["layout"]) in _tools.TOOLS and not data.tool:
        remedy = f"Leave out {option('layout')} to have it detected"
        raise file.error(f"this is not as {_tools.TOOLS[name].TITLE} writes it. {remedy}")
    return data  # type: ignore[no-any-return]


def _of_one_metric(tables: list[Table]) -> list[Table]:
    """Read files such as svm_accuracy.csv as one algorithm's, and keep those of one metric."""
    found = {}
    for k, table in enumerate(tables):
        stem = table.file.label.removesuffix("_TESTFOLDS").removesuffix("_results")
        owner, _, ending = stem.rpartition("_")
        named = owner and _names.is_metric(ending) and not _names.is_generic(ending)
        if not table.tool and len(tables) > 1:
            table.file.label, found[k] = (owner, ending) if named else (stem, "")
    if len(found) < len(tables) or not all(found.values()):
        for k, ending in found.items():
            tables[k].file.label += f"_{ending}" * bool(ending)
        return tables
    metric = tables[0].file.metric(found.values()) if len({*found.values()}) > 1 else found[0]
    if others := quoted_list(tables[k].file.name for k, own in found.items() if own != metric):
        tables[0].file.note(f"Skipped the files of other metrics: {others}.")
    kept = [tables[k] for k, own in found.items() if own == metric]
    for table in kept:
        table.file.unit = metric
    return kept


def _stacked(tables: list[Table]) -> list[Table]:
    """Put the tables of one tool, or of one header, end to end."""
    alike: dict[object, list[Table]] = {}
    for table in tables:
        alike.setdefault(table.tool or frozenset(table.frame), []).append(table)
    found = []
    for first, *more in alike.values():
        files = [table.file for table in (first, *more)]
        table = dataclasses.replace(first, files=files, alone=len(tables) == 1)
        if more:
            frames = [
                own.frame.set_axis(own.frame.index + k * PER_FILE)
                for k, own in enumerate([first, *more])
            ]
            name = f"{first.file.name} and {counted(len(more), 'other')}"
            roles = {key: own for each in (*more, first) for key, own in each.roles.items()}
            file = dataclasses.replace(first.file, name=name)
            table = dataclasses.replace(
                table, frame=pd.concat(frames), file=file, roles=roles, _labels={}
            )
        found.append(_tools.finish(table))
    return found


def _read(fetched: list[Any], files: list[File]) -> Results:
    request = files[0].request
    tables = [
        table for own in zip(fetched, files, strict=True) if (table := open_table(*own)) is not None
    ]
    if not tables:
        raise files[0].error("it holds no scores. Name the files of results beside it")
    parts = [melt(lay_out(table)) for table in _stacked(_of_one_metric(tables))]
    results = merge(parts, request, files)
    for text in listing(request["exclude"]):
        unused = {n.strip() for n in text.split(",")} - {n for _, n in request.matched}
        if unused and ("exclude", text) not in request.matched:
            columns = quoted_list(each["column"] for each in results.columns)
            remedy = (
                f"With {option('exclude')}, choose from the columns {columns} or the names in them"
            )
            raise files[0].error(f"no column or row is named {quoted(min(unused))}. {remedy}")
    chosen: dict[str, bool] = {}
    for flag, greater in ("lower_is_better_for", False), ("higher_is_better_for", True):
        for text in listing(request[flag]):
            try:
                names = select(results.scores["dataset"].unique(), grouped(results), text)
            except ValueError as error:
                raise files[0].error(str(error).removesuffix(".")) from None
            chosen |= dict.fromkeys(names, greater)
    if request["greater_is_better"] is not None:
        chosen = overruled(results, chosen, request["greater_is_better"])
    return dataclasses.replace(results, directions_given=chosen) if chosen else results
