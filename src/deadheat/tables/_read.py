"""Read result files."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from . import _frames, _names, _sources, _tools
from ._advice import advised, sole_table
from ._column import titles
from ._errors import Arguments, ReadError, Unsettled, option, quoted, quoted_list
from ._file import File, Names, Options
from ._filenames import name_by_file
from ._groups import grouped, select
from ._layouts import LAYOUTS, read_general
from ._merge import merge
from ._part import Part
from ._results import Results
from ._table import Sheet
from ._text import read_text

_TRIED = 2_000_000  # With more cells, the options that an error offers are not tried first.
_LISTED = 200_000  # The cells that are read to try the choices of a list after its first.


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
        "file" stands for the file's name, and "row" for a row's number.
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
        The columns, algorithms or data sets to leave out. A name may have wildcards.
    table : int or "all", optional
        The table to read, from 1, in a Markdown or LaTeX page with several. "all" joins tables
        with the same header, and puts their captions in a column "block".
    lower_is_better_for, higher_is_better_for : str or list of str, optional
        The data sets with this direction: a name, which may have wildcards, or "column=value".

    Returns
    -------
    Results
        The labelled scores, the layout found, and notes on all that was skipped or interpreted.

    Raises
    ------
    ReadError
        If a source cannot be read, or can be read in two ways. It is a ValueError, and names the
        file, the line, the cause and the remedy.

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
    if layout is not None and layout not in (layouts := (*LAYOUTS, *_tools.LAYOUTS)):
        choices = f"With {option('layout')}, choose from {quoted_list(layouts, 40)}"
        raise ReadError(f"The layout {layout!r} is unknown. {choices}.")
    if not (named := _sources.named(sources)):
        raise ReadError("There is nothing to read. Give at least one file or DataFrame.")
    ways = {False: _listed(lower_is_better_for), True: _listed(higher_is_better_for)}
    given = {"algorithm": algorithm, "dataset": dataset, "run": run, "fold": fold}
    options = Options(
        layout=layout,
        given=given | {"cluster": cluster},
        metric=metric,
        columns=columns,
        exclude=_listed(exclude),
        table=table,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        grouping=[_names.key(own.partition("=")[0]) for way in ways.values() for own in way],
        several=len(named) > 1,
    )
    files = [File(name, options, label) for name, label, _ in named]

    def retry(more: Arguments) -> Results:
        keys = {key: more.get(key, names) for key, names in options.given.items()}
        rest: dict[str, Any] = {name: value for name, value in more.items() if name not in keys}
        own = dataclasses.replace(options, given=keys, **rest)
        return _read(named, [File(file.name, own, file.label) for file in files], ways)

    try:
        return _read(named, files, ways)
    except Unsettled as error:
        cells = max(1, *(file.cells for file in files)) * len(files)
        most = max(_LISTED // cells, int(cells <= _TRIED))
        if table is not None or not (sole := sole_table(error, retry, most)):
            raise ReadError(advised(error, retry, most) if most else str(error)) from None
    try:
        results = retry(sole)
    except Unsettled as error:
        raise ReadError(advised(error, lambda more: retry(sole | more), most)) from None
    warning = (
        f"Read table {sole['table']}, since the others leave nothing to compare. "
        f"{option('table', int(sole['table']))} silences this."
    )
    return dataclasses.replace(results, warnings=(warning, *results.warnings))


def _read(named: list[Any], files: list[File], ways: dict[bool, list[str]]) -> Results:
    options = files[0].options
    opened = [open_source(own[2], file) for own, file in zip(named, files, strict=True)]
    tables = [own for own in opened if isinstance(own, Sheet)]
    parts = [own if isinstance(own, Part) else read_general(own, tables) for own in opened]
    parts = name_by_file(_tools.reconciled(parts), options.metric)
    names = tuple(file.name for file in files)
    whole = File(", ".join(names), options)
    results = merge(parts, whole, sources=names)
    used = set().union(*(file.excluded for file in (whole, *files)))
    for own in options.exclude:
        if own not in used and (unused := {name.strip() for name in own.split(",")} - used):
            raise whole.error(
                f"no column, algorithm or data set is named {quoted(min(unused))}. With "
                f"{option('exclude')}, choose from the columns {titles(parts[0].table.columns)} "
                "or the names in them"
            )
    datasets, groups = (
        results.scores["dataset"].unique() if any(ways.values()) else (),
        grouped(results),
    )
    try:
        chosen = {n: up for up in ways for own in ways[up] for n in select(datasets, groups, own)}
    except ValueError as error:
        raise whole.error(str(error).removesuffix(".")) from None
    return dataclasses.replace(results, directions_given=chosen) if chosen else results


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names or ()]


def open_source(source: Any, file: File) -> Sheet | Part:
    """Take a source from bytes to text, data and a table, until a tool knows it for its own."""
    data = _sources.load(source, file)
    while not isinstance(data, Part):
        if tool := _tools.recognise(data, file):
            data = tool.read(data, file)
        elif isinstance(data, str):
            data = (_frames.from_json if _frames.is_json(data, file) else read_text)(data, file)
        elif not isinstance(data, Sheet):
            data = _frames.from_object(data, file)
        elif file.options.layout in _tools.LAYOUTS:
            what = _tools.LAYOUTS[file.options.layout].WHAT
            raise file.error(
                f"this is not {what}. Leave out {option('layout')} to have it detected"
            )
        else:
            break
    if file.options.table is not None and not file.paged:
        file.notes.append("Ignored the table's number: this is not a Markdown or LaTeX page.")
    return data  # type: ignore[no-any-return]


def open_table(source: Any, file: File) -> Sheet:
    """Open a table of samples or features."""
    file.options = dataclasses.replace(file.options, layout="wide")
    table = open_source(source, file)
    assert isinstance(table, Sheet)  # A general layout was named, so no tool has read it.
    return table
