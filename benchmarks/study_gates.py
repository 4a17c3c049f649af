"""How often a gate on timings fails: `python -m benchmarks.study_gates [FOLDER]`.

FOLDER holds real runs of unchanged code, as `record_timings.py` writes them.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from . import verdict_cases as cases

RUNS = 400
SLOWER = 1.3


def simulated(rng):
    """Gate 200 unchanged benchmarks, and the same with one that is slower."""
    for drift, noise, runs in (0.01, 0.02, 10), (0.02, 0.02, 10), (0.02, 0.02, 3), (0.02, 0.02, 1):
        settings = {"drift": drift, "noise": noise, "runs": runs}
        unchanged = Counter(str(cases.gate(cases.timings(rng, **settings))) for _ in range(RUNS))
        slow = (cases.gate(cases.timings(rng, slower=SLOWER, **settings)) for _ in range(RUNS))
        print(
            settings, dict(unchanged), "named:", np.mean(["b0" in each.failed_on for each in slow])
        )


def _slow_down(path, k):
    """Make one benchmark of a file slower, and return its name."""
    data = json.loads(path.read_text())
    records = data.get("benchmarks") or data["results"]
    record = records[k % len(records)]
    holder, key = (record["stats"], "data") if "stats" in record else (record, "times")
    holder[key] = [SLOWER * time for time in holder[key]]
    path.write_text(json.dumps(data))
    return record.get("name") or record["command"]


def _gate_files(files, processes, k):
    """Gate the second half of these files against the first, as they are and with one slower."""
    with tempfile.TemporaryDirectory() as folder:
        copies = []
        for at, file in enumerate(files):
            side = Path(folder, "old" if at < processes else "new")
            side.mkdir(exist_ok=True)
            copies.append(Path(shutil.copy(file, side / f"{at % processes}.json")))
        unchanged = cases.gate(copies)
        (name,) = {_slow_down(path, k) for path in copies[processes:]}
        return str(unchanged), name in cases.gate(copies).failed_on


def real(rng, folder):
    """Deal the recorded processes out to the two sides."""
    for own in sorted(Path(folder).glob("*/*")):
        files = sorted(own.glob("*.json"))
        for processes in 1, 3, 5:
            dealt = (rng.permutation(files)[: 2 * processes] for _ in range(100))
            outcomes, named = zip(
                *(_gate_files(f, processes, k) for k, f in enumerate(dealt)), strict=True
            )
            print(
                own.parent.name,
                own.name,
                processes,
                dict(Counter(outcomes)),
                "named:",
                np.mean(named),
            )


if __name__ == "__main__":
    generator = np.random.default_rng(2027)
    real(generator, sys.argv[1]) if sys.argv[1:] else simulated(generator)
