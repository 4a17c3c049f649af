"""The summaries, the printed tables and the samples of lm-evaluation-harness."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from .._cells import is_missing
from .._errors import quoted, quoted_list
from .._nested import parsed
from .._table import FILE, File, Table, distinct
from ._long import Record, from_records, scored

TITLE = "lm-evaluation-harness"
_USUAL = "acc", "exact_match", "acc_norm", "bits_per_byte"
_SAMPLES = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_TABLE = re.compile(
    r"(?m)^\| *Tasks? *\| *Version *\|(?:.*\|)? *Metric *\|.*\n\|[-:| ]+\n(?:\|.*\n?)+"
)
_MODEL = re.compile(r"""\bpretrained['"]?(?:=|: )['"]?([^,'")]+)""")


def _are_samples(text: str) -> bool:
    first = text[: text.find("\n")] if re.match(r'\s*\{"', text) else ""
    return '"doc_id":' in first and '"filtered_resps":' in first


def recognises(data: Any, file: File) -> bool:
    """Know a summary by its fields, a table by its header, and samples by their first line."""
    if isinstance(data, str):
        printed = "|" in data and file.request["table"] is None and _TABLE.search(data)
        return bool(printed) or _are_samples(data)
    summary = isinstance(data, Mapping) and isinstance(data.get("results"), Mapping)
    return summary and not {"versions", "n-shot", "group_subtasks"}.isdisjoint(data)


def read(data: Any, file: File) -> Table:
    """Read a score for each task, or for each question."""
    if isinstance(data, str):
        records = _samples(data, file) if _are_samples(data) else _printed(data, file)
    else:
        settings = data.get("config", {}).get("model_args") or {}
        if isinstance(settings, str):
            settings = dict(re.findall("([^=,]+)=([^,]*)", settings))
        names = (settings.get(key) for key in ("peft", "delta", "pretrained", "model"))
        records = _summary(data, str(next(filter(None, names), file.label)), file)
    table = from_records(records, file)
    cells = (table.frame[name] for name in ("score", "metric", "greater_is_better"))
    return scored(table, *cells, algorithm="the model", dataset="name")


def _pick(names: Iterable[str], file: File) -> str | None:
    """Choose among names such as "acc,none": the wanted one, or else the most usual."""

    def unusual(name: str) -> list[bool]:
        return [*(name.partition(",")[0] != own for own in _USUAL), "strict-match" not in name]

    ordered = sorted(names, key=unusual)
    return next(
        (n for n in ordered if file.request["metric"] in (None, n, n.partition(",")[0])), None
    )


def _say(file: File, chosen: set[str], offered: set[str]) -> None:
    """Name the other metrics, or ask for one if the wanted one is nowhere."""
    every, read = (sorted(name.removesuffix(",none") for name in own) for own in (offered, chosen))
    if not chosen:
        file.metric(every)
    elif others := quoted_list(name for name in every if name not in read):
        file.note(f"Read {quoted_list(read)}, and not {others}.")


def _summary(data: Any, model: str, file: File) -> list[Record]:
    groups = {name for name, own in data.get("group_subtasks", {}).items() if own and own != [name]}
    groups = (groups | set(data.get("groups", ()))) & data["results"].keys()
    records, offered, chosen, lacking = [], set[str](), set[str](), set[str]()
    for task, figures in ((t, own) for t, own in data["results"].items() if t not in groups):
        names = [n for n, v in figures.items() if isinstance(v, int | float) and "stderr" not in n]
        names = [name for name in names if "," in name] or [n for n in names if n != "sample_len"]
        offered.update(names)
        if (name := _pick(names, file)) is None:
            lacking.add(task)
            continue
        chosen.add(name)
        metric, ways = name.partition(",")[0], data.get("higher_is_better", {}).get(task) or {}
        about = {"the model": model, "name": task, "metric": metric, "score": figures[name]}
        records.append(about | {"greater_is_better": ways.get(metric)})
    _say(file, chosen, offered)
    for skipped, why in (
        (groups, "groups, which sum up their tasks"),
        (lacking, "tasks without the metric"),
    ):
        if skipped:
            file.note(f"Skipped the {why}: {quoted_list(sorted(skipped))}.")
    return records


def _as_summary(table: str, file: File, line: int) -> Record:
    """Gather each task's figures. A group is what stands above a task that is indented further."""
    header, _, *rows = (row.split("|")[1:] for row in table.rstrip("\n").split("\n"))
    path, paths, figures = dict[int, str](), list[tuple[str, ...]](), []
    for number, row in enumerate(rows, line + 2):
        if label := row[0].strip():
            depth = row[0].index("-") + 1 if label.startswith("- ") else 0
            path = {d: name for d, name in path.items() if d < depth} | {
                depth: label.removeprefix("- ")
            }
            paths.append(tuple(path.values()))
        cells = dict(zip(map(str.strip, header), map(str.strip, row), strict=False))
        if cells.get("Metric") and not is_missing(value := cells.get("Value", "?!")):
            if not re.fullmatch(r"-?\d[\d.]*(e[-+]?\d+)?", value):
                raise file.error(f"{quoted(value)} is not a value. Correct the row", number)
            arrow = {"↑": True, "↓": False}.get(re.sub("[^↑↓]", "", "".join(row)))
            figures.append(
                (paths[-1], cells["Metric"], cells.get("Filter") or "none", float(value), arrow)
            )
    ends = [own[-1] for own in paths]  # Tasks of different groups may share an alias.
    names = {own: " / ".join(own) if ends.count(own[-1]) > 1 else own[-1] for own in paths}
    results, ways = Record(), Record()
    for own, metric, kind, score, arrow in figures:
        if results.setdefault(names[own], {}).setdefault(f"{metric},{kind}", score) != score:
            raise file.error(f"the task {quoted(names[own])} is twice in the table. Keep one", line)
        ways.setdefault(names[own], {})[metric] = arrow
    above = [names[a] for a, b in itertools.pairwise(paths) if len(a) < len(b)]
    return {"results": results, "higher_is_better": ways, "groups": above}


def _printed(text: str, file: File) -> list[Record]:
    """Read each table of tasks. Of several, each is named by its model, or by the line above it."""
    found, end = [], 0
    for table in _TABLE.finditer(text):
        above, end = text[end : table.start()].strip(), table.end()
        model = (_MODEL.findall(above) or [file.label])[-1]
        title = above.rpartition("\n#")[2].partition("\n")[0].strip("#*: ")
        own = _as_summary(table[0], file, text.count("\n", 0, table.start()) + 1)
        found.append(((model, title), _summary(own, "", file)))
    for k in 0, 1:
        records = [record | {"the model": names[k]} for names, own in found for record in own]
        pairs = {(record["the model"], record["name"]) for record in records if record["the model"]}
        if len(pairs) == len(records):
            return records
    raise file.error(
        "its tables repeat a task. Put a heading with each model's name above its table"
    )


def _figure(metric: str, value: Any) -> Any:
    """Turn a document's log-likelihood, with its words or bytes, into the metric's own scale."""
    if metric in ("word_perplexity", "byte_perplexity", "bits_per_byte") and isinstance(
        value, list
    ):
        loss = -value[0] / value[1]
        return loss / math.log(2) if metric == "bits_per_byte" else math.exp(loss)
    return math.exp(-value) if metric == "perplexity" and value is not None else value


def _samples(text: str, file: File) -> list[Record]:
    path, samples = PurePath(file.name), parsed(text, file)
    named, by_name = _SAMPLES.fullmatch(path.name), dict[str, list[Record]]()
    task, model = (named[1], path.parent.name.replace("__", "/")) if named else ("", "")
    for sample in samples if isinstance(samples, list) else [samples]:
        own = {"name": f"{task} / {sample['doc_id']}".removeprefix(" / "), "task": task}
        if file.request["cluster"] and isinstance(sample.get("doc"), dict):
            own = {k: v for k, v in sample["doc"].items() if isinstance(v, str | int)} | own
        own |= {"the model": model or file.label}
        for metric in sample.get(
            "metrics", list(sample)[list(sample).index("filtered_resps") + 1 :]
        ):
            if isinstance(value := _figure(metric, sample.get(metric)), int | float | None):
                figure = {"metric": metric, "score": None if value is None else float(value)}
                records = by_name.setdefault(f"{metric},{sample.get('filter', 'none')}", [])
                records.append(own | figure | {"greater_is_better": None})
    name = _pick(by_name, file)
    _say(file, {name} if name else set(), set(by_name))
    return by_name[name or ""]


def finish(table: Table) -> None:
    """Name the models by their files if two of one name were run on the same task."""
    cells = [table.labels("the model"), table.labels("name")]
    if distinct([*cells, table.labels(FILE)], len(table)) > distinct(cells, len(table)):
        table.roles["algorithm"] = [FILE]
        table.file.note(
            "Several files are of the same model and task, so each is named by its file."
        )
