"""Write the fixtures of a release: `python -m tests.release.make COMMIT`, in a checkout of it.

Use the lowest declared versions of the dependencies, whose pickles the later ones can read. The
fixtures of a release never change.
"""

import json
import pickle
import sys
import tempfile
from pathlib import Path

import deadheat as dh
from tests.release import stored, surface


def _write(path, data):
    lines = [
        f"{json.dumps(k)}: {json.dumps(v, default=lambda a: a.tolist())}" for k, v in data.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _journals(folder):
    races = {}
    for kind in stored.CANDIDATES:
        races[kind] = stored.summary(stored.race(kind, whole := folder / f"{kind}-whole.jsonl"))
        lines = whole.read_text().splitlines(keepends=True)
        (folder / f"{kind}-half.jsonl").write_text("".join(lines[: len(lines) // 2]))
    _write(folder / "races.json", races)


def _pickles(folder):
    answers = {}
    for name, result in stored.results().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(result))
        answers[name] = {
            q: ask(result) for q, ask in stored.QUESTIONS.items() if hasattr(result, q)
        }
    _write(folder / "answers.json", answers)


def _tables(folder):
    readings = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, (table, flags) in stored.tables().items():
            table.to_csv(source := Path(scratch, "scores.csv"), index=False)
            surface.printed_by("read", source, *flags, "--output", folder / f"{name}.csv")
            readings[name] = stored.reading(dh.read_results(folder / f"{name}.csv"))
    _write(folder / "tables.json", readings)


def main(commit):
    folder = Path(__file__).parent / commit
    folder.mkdir()
    _write(folder / "names.json", surface.shown_in_the_manual(surface.names()))
    _write(folder / "flags.json", surface.flags())
    _write(folder / "keys.json", surface.json_keys())
    _journals(folder)
    _pickles(folder)
    _tables(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
