"""The `cv_results_` of scikit-learn's searches."""

import ast
import re
from typing import Any

import numpy as np

from .. import _names
from .._cells import numbers
from .._errors import option
from .._table import File, Table, groups, numbered
from ._long import column, qualify, scored

TITLE = "scikit-learn cv_results_"
_SPLIT = re.compile(r"(?i)split[ _]?(\d+)[ _]test[ _](.+)")


def recognises(data: Any, file: File) -> bool:
    """Know it by its splits."""
    return isinstance(data, Table) and any(map(_SPLIT.fullmatch, data.names))


def _settings(text: str) -> str:
    """Turn "{'C': 1, 'kernel': 'rbf'}" into "C=1, kernel=rbf"."""
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text
    if not isinstance(tree, ast.Dict):
        return text

    def shown(node: ast.expr | None) -> str:
        if isinstance(node, ast.Constant):
            return str(node.value)
        return re.sub(r"^np\.\w+\('?(.*?)'?\)$", r"\1", ast.unparse(node)) if node else ""

    pairs = sorted(zip(map(shown, tree.keys), map(shown, tree.values), strict=True))
    return ", ".join(f"{name}={value}" for name, value in pairs)


def _candidates(table: Table) -> list[str]:
    """Name each candidate by its parameters."""
    if table.has("params"):
        return [_settings(cell) or "default" for cell in table.labels("params")]
    own = {n[6:]: table.labels(n) for n in sorted(table.names) if n.lower().startswith("param_")}
    if not (own or table.file.request["algorithm"]):
        raise table.file.error(f"no column has the parameters. Name one with {option('algorithm')}")
    names = (
        ", ".join(f"{k}={v[row]}" for k, v in own.items() if v[row]) for row in range(len(table))
    )
    return [name or "default" for name in names]


def read(table: Table, file: File) -> Table:
    """Read each candidate as an algorithm, and each split as a fold."""
    splits = {name: match for name in table.names if (match := _SPLIT.fullmatch(name))}
    metrics = [match[2] for match in splits.values()]
    wanted = re.sub(r"^(mean_)?test_", "", file.request["metric"] or "")
    metric = wanted if wanted in metrics else file.metric(metrics)
    if table.has("n_resources", "iter"):
        table.keep((steps := column(table, "iter")) == np.nanmax(steps))
        file.note("Read only the last round of halving: the others used fewer resources.")
    folds = dict(sorted((int(m[1]), name) for name, m in splits.items() if m[2] == metric))
    scores, names = numbers(table, list(folds.values())), _candidates(table)
    usual = {_names.role(n): n for n in table.names if not n.startswith("param")}
    roles = {key: usual[key] for key in ("dataset", "run") if key in usual}
    if "algorithm" in usual:
        names = list(map("{}: {}".format, table.labels(usual["algorithm"]), names))
    table.put("candidate", names)
    order = np.lexsort(scores.T)
    cells = groups(map(table.labels, ("candidate", *roles.values())), len(table))
    table.put("copy", numbered(cells[order])[np.argsort(order)])
    table.keep(np.repeat(np.arange(len(table)), len(folds)))
    table.put("split", list(folds) * len(scores))
    name = "" if _names.is_generic(metric) else metric
    scored(table, scores.ravel(), name, True, algorithm="candidate", fold="split", **roles)
    qualify(table, "algorithm", "copy", "{} #{}")
    table.by_position = True
    return table
