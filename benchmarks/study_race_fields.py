"""Race the fields of race_fields.py with each rule and with their peers. Prints Markdown rows.

python -m benchmarks.study_race_fields METHOD... [--races 400] [--fields NAME...]

The methods of irace need Rscript, with the irace package, on the PATH.
"""

import argparse
import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import deadheat as dh
from benchmarks.race_fields import FIELDS
from benchmarks.study_race import header, row

RISK = 0.05


def ours(table, field, guarantee):
    """Return the survivors with the pick first, and the evaluations."""
    rows, bounds = table.tolist(), field.bounds if guarantee == "proven" else None
    options = {"rope": field.rope, "bounds": bounds, "guarantee": guarantee, "workers": 1}
    result = dh.race(lambda c, i: rows[c][i], *map(range, table.shape), **options)
    return result.survivors, result.evaluations


def everything(table, field):
    return [table.mean(axis=1).argmax()], table.size


def kim_nelson(table, field, first=20):
    """Kim and Nelson's fully sequential procedure, which ends here when the instances do.

    Its indifference zone is the rope. It needs one above 0, and otherwise gets the true lead.
    """
    k, instances = table.shape
    zone = field.rope or np.diff(np.sort(field.means))[-1]
    h2 = ((2 * RISK / (k - 1)) ** (-2 / (first - 1)) - 1) * (first - 1)
    variances = (table[:, None, :first] - table[:, :first]).var(axis=2, ddof=1)
    totals, alive, spent = table.cumsum(axis=1), np.arange(k), k * (first - 1)
    for n in range(first, instances + 1):
        spent += len(alive)
        allowed = np.maximum(h2 * variances[np.ix_(alive, alive)] / (2 * zone) - zone * n / 2, 0)
        sums = totals[alive, n - 1]
        alive = alive[(sums[:, None] >= sums - allowed).all(axis=1)]
        if len(alive) == 1:
            break
    return alive[np.argsort(-totals[alive, n - 1])], spent


def irace(tables, field, test, postselection=True):
    tables = np.array(list(tables))
    script = Path(__file__).with_name("race_irace.R")
    settings = *tables.shape[1:], len(tables), test, postselection
    with tempfile.TemporaryDirectory() as folder:
        (-tables).tofile(costs := Path(folder, "costs"))
        command = ["Rscript", script, costs, *map(str, settings)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = [[int(word) for word in line.split()] for line in printed.splitlines()]
    return [(line[1:], line[0]) for line in lines]


def each(method, **options):
    return lambda tables, field: [method(table, field, **options) for table in tables]


METHODS = {
    "default": each(ours, guarantee="auto"),
    "proven": each(ours, guarantee="proven"),
    "measured": each(ours, guarantee="measured"),
    "kim-nelson": each(kim_nelson),
    "everything": each(everything),
    "irace-t": functools.partial(irace, test="t-test"),
    "irace-F": functools.partial(irace, test="F-test"),
    "irace-t-alone": functools.partial(irace, test="t-test", postselection=False),
}


def measure(method, field, races):
    """Return the rates of a lost best, a wrong pick, and the grid spent."""
    tables, means = zip(*map(field.race, range(races)), strict=True)
    rates = []
    for (kept, spent), true in zip(METHODS[method](tables, field), means, strict=True):
        behind = true.max() - true[kept] > field.rope
        rates.append([behind.all(), behind[0], spent / tables[0].size])
    return np.mean(rates, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+", choices=METHODS)
    parser.add_argument("--races", type=int, default=400)
    parser.add_argument("--fields", nargs="+", choices=FIELDS, default=list(FIELDS))
    arguments = parser.parse_args()
    header("field", *arguments.methods)
    for name in arguments.fields:
        rates = (100 * measure(each, FIELDS[name](), arguments.races) for each in arguments.methods)
        row(name, *("{:.1f} / {:.1f} / {:.0f}".format(*each) for each in rates))
