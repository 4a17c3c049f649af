"""Find the scores: one column, or a column for each algorithm, data set or run."""

from . import _names
from ._errors import PLAIN, Arguments, quoted, quoted_list
from ._layout import NUMERIC, Layout
from ._metrics import metric_of
from ._table import FILE, KEYS, listing


def _series(names: list[str], by_file: bool) -> tuple[str, dict[str, str]]:
    """Find columns such as fold1 and fold2, and return their key and their numbers."""
    if by_file and len(names) > 1 and all(map(str.isdecimal, names)):
        return "run", {name: name for name in names}  # As aeon writes its resamples.
    found = {name: m for name in names if (m := _names.REPEAT.fullmatch(_names.bare(name)))}
    if len(found) < 2:
        return "", {}
    return _names.repeat_key(next(iter(found.values()))[1]), {
        n: str(int(m[2])) for n, m in found.items()
    }


def _are_metrics(names: list[str]) -> bool:
    """Tell whether the columns are named as metrics more than as algorithms or data sets."""
    statistics = [name for name in names if _names.key(name) in _names.STATISTICS]
    named = [name for name in names if _names.is_metric(name)]
    plain = [n for n in names if n not in (*named, *statistics) and not _names.aside(n)]
    return len(named) >= max(len(plain), 1) or (bool(statistics) and not plain)


def find_scores(layout: Layout) -> None:
    """Set the columns of scores, and the key that their names give."""
    table, roles, request = layout.table, layout.roles, layout.table.file.request
    numeric = list(layout.scores) or layout.free(*NUMERIC)
    if {layout.kinds[name] for name in numeric} <= {"empty"}:
        raise table.file.error(f"the format is unknown, or no column holds scores. {PLAIN}")
    told, wanted = request["layout"], _names.key(request["metric"] or "")
    by_file = told == "per-algorithm" or (len(table.files) > 1 and not roles.get("algorithm"))
    chosen = [n for n in numeric if wanted and wanted in map(_names.key, (n, _names.bare(n)))]
    key, series = _series(numeric, by_file or told == "long")
    sole = sum(not _names.aside(name) for name in numeric) < 2
    if layout.axis or (layout.scores and len(numeric) > 1):
        layout.axis = layout.axis or ("dataset" if roles.get("algorithm") else "algorithm")
        layout.scores = {name: name for name in numeric}
    elif series and not chosen:
        layout.axis, layout.scores = key, series
        layout.skip([name for name in numeric if name not in series], f"columns beside the {key}s")
    elif (
        chosen
        or told in ("long", "per-algorithm")
        or _are_metrics(numeric)
        or (roles.get("algorithm") and (roles.get("dataset") or sole))
        or (by_file and sole)
    ):
        _one_column(layout, chosen or numeric)
    else:
        layout.axis = "dataset" if roles.get("algorithm") else "algorithm"
        layout.scores = {name: name for name in numeric}
    if layout.axis != "algorithm" and by_file and not roles.get("algorithm"):
        roles["algorithm"] = [FILE]
    if layout.axis in KEYS[:2] and len(numeric) < 2000:
        _endings(layout)


def as_long(layout: Layout) -> list[Arguments]:
    """List the readings in which one of the columns holds all the scores, the likeliest first."""
    if any(layout.table.file.request[flag] for flag in ("metric", "layout", "columns")):
        return []
    names = [*layout.scores, *(n for n, why in layout.skipped.items() if why == "times")]
    names.sort(key=lambda name: (not metric_of(name), layout.kinds[name] != "real"))
    return [{"metric": name} for name in names[:6]]


def _rivals(layout: Layout, numeric: list[str]) -> list[str]:
    """List the columns that may hold the scores of a long table, the likeliest first."""

    def is_setting(name: str) -> bool:
        owners = filter(None, map(layout.labels, KEYS[:2]))
        fixed = (
            layout.count(*own, name) == layout.count(*own) < len(layout.table) for own in owners
        )
        return not _names.is_metric(name) and any(fixed)

    rest = [n for n in numeric if layout.kinds[n] != "empty"]
    lists = [name for name in rest if layout.kinds[name] == "lists"]
    rest = [
        n for n in rest if n not in lists and _names.aside(n) not in ("spreads", "counts", "dates")
    ]
    rest = [name for name in rest if not is_setting(name)] or rest or lists or numeric
    if any(_names.is_metric(name) and not _names.aside(name) for name in rest):
        # Beside a known metric, times and whole numbers of unknown name are no rivals.
        rest = [
            n
            for n in rest
            if (not _names.aside(n) and (layout.kinds[n] != "whole" or metric_of(n)))
            or _names.is_generic(n)
        ]
    return sorted(
        dict.fromkeys(rest + lists),
        key=lambda n: (not _names.is_metric(n), bool(_names.aside(n)), layout.kinds[n] != "real"),
    )


def _one_column(layout: Layout, numeric: list[str]) -> None:
    """Take the one column that may hold the scores of a long table, or ask."""
    file, wanted = layout.table.file, layout.table.file.request["metric"]
    rivals = _rivals(layout, numeric) if len(numeric) > 1 else numeric
    unnamed = not file.headed or _names.is_generic(rivals[0]) or rivals[0].startswith("column ")
    if layout.roles.get("metric"):
        generic = [name for name in rivals if _names.is_generic(name)]
        if len(rivals := generic or rivals) > 1:
            raise file.ask("several columns may hold the scores", ({"metric": n} for n in rivals))
    elif len(rivals) > 1 or (
        wanted and not unnamed and _names.key(wanted) not in _names.key(*rivals)
    ):
        rivals = [file.metric([*rivals, *(n for n in numeric if _names.aside(n) == "times")])]
    layout.scores = dict.fromkeys(rivals, "")
    (column,) = rivals
    if not (
        _names.is_generic(column)
        or column.startswith("column ")
        or _names.key(column) in _names.STATISTICS
    ):
        layout.metrics[column] = _names.bare(column)
    if others := [name for name in layout.free("real") if _names.aside(name) != "spreads"]:
        file.note(f"Read {quoted(column)}, and not {quoted_list(others)}.")


def _by_ending(names: list[str], wanted: str) -> dict[str, dict[str, str]]:
    """Sort names such as svm_acc by their metric or statistic, and give each its owner."""

    def is_ending(word: str) -> bool:
        if wanted:
            return _names.key(word) == _names.key(wanted)
        if kind := _names.aside(word):
            return kind == "spreads" or (kind == "times" and len(_names.words(word)) < 3)
        return _names.is_metric(word) or _names.key(word) in _names.STATISTICS

    found: dict[str, dict[str, str]] = {}
    for name in names:
        for owner, ending in [pair for pair in _names.halves(name) if is_ending(pair[1])][:1]:
            found.setdefault(ending, {})[name] = owner
    return found


def _endings(layout: Layout) -> None:
    """Read columns such as svm_acc and svm_f1 as the metrics of one algorithm or data set."""
    file, names = layout.table.file, list(layout.scores)
    wanted = "" if layout.roles.get("metric") else file.request["metric"] or ""
    endings = _by_ending(names, wanted)
    owners = [owner for own in endings.values() for owner in own.values()]
    if layout.axis == "dataset" and len(set(owners)) == len(owners) and not wanted:
        own_metrics = {n: e for e, own in endings.items() for n in own if _names.is_metric(e)}
        # Names such as "MMLU (acc)" may differ in their metrics, but "Macro F1" is no data set.
        common = [ending for ending, own in endings.items() if len(own) > 1]
        layout.metrics = {n: e for n, e in own_metrics.items() if [e] == common or n.endswith(")")}
        endings = {e: own for e, own in endings.items() if _names.aside(e) == "spreads"}
    endings = {ending: own for ending, own in endings.items() if len(own) > 1 or wanted}
    for ending in [e for e in endings if _names.aside(e) == "spreads" and not wanted]:
        layout.skip(list(endings.pop(ending)), "spreads")
    ended = {name for own in endings.values() for name in own}
    plain = [name for name in layout.scores if name not in ended and not _names.aside(name)]
    untimed = [ending for ending in endings if _names.aside(ending) != "times"]
    told = file.request["columns"] or "*" in listing(file.request["keep"])
    if wanted and not endings:
        if len(set(map(_names.is_metric, names)) | {False}) > 1 or _crossed(names):
            file.metric(
                [*_by_ending(names, ""), *_crossed(names), *filter(_names.is_metric, names)]
            )
        layout.metrics = dict.fromkeys(names, wanted)  # The user names what the scores are.
    elif not wanted and (plain or not endings or (told and len(endings) > 1)):
        # The times of the plain columns' own algorithms stand beside their scores.
        beside = set(owners) <= set(plain)
        if not told and (open_ := (untimed if beside else list(endings)) or _crossed(plain)):
            ways: list[Arguments] = [{"metric": ending} for ending in open_]
            ways.insert(len(ways) if endings or any(map(metric_of, open_)) else 0, {"keep": "*"})
            ways += [{"columns": layout.flag(*plain)}] * bool(endings)
            raise file.ask(f"the columns' endings {quoted_list(open_)} may be metrics", ways)
    else:
        central = sorted(endings, key=lambda e: _names.key(e) not in _names.STATISTICS[:4])
        # Beside one other metric of the same owners, times are no rival.
        alike = len({frozenset(own.values()) for own in endings.values()}) == 1
        ending = file.metric(central, *untimed * (len(untimed) == 1 and alike))
        others = [name for name in layout.scores if name not in endings[ending]]
        shared = any(
            set(pair) & {*endings[ending].values()} for n in others for pair in _names.halves(n)
        )
        layout.skip(others, "other columns")
        layout.scores = endings[ending] if shared else layout.scores
        # In "focal loss", the word may belong to the algorithm.
        vague = _names.key(ending) in _names.STATISTICS or (
            ending == "loss" and not (shared or wanted)
        )
        if not (vague or _names.is_generic(ending)):
            layout.metrics = dict.fromkeys(layout.scores, ending)


def _crossed(names: list[str]) -> list[str]:
    """Return the endings of names such as a_x, a_y, b_x and b_y, if each owner has all of them."""
    owners, endings = [list(dict.fromkeys(part)) for part in _names.two_parts(names)] or [[], []]
    repeats = all(map(_names.NUMBERED.fullmatch, names))
    whole = min(len(owners), len(endings)) > 1 and len(owners) * len(endings) == len(names)
    return endings if whole and not repeats else []
