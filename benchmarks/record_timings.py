"""Time unchanged code again and again, with pytest-benchmark and hyperfine, for `study_gates`.

python -m benchmarks.record_timings FOLDER [processes]

It writes FOLDER/{quiet,loaded}/{pytest,hyperfine}/N.json. Run nothing else meanwhile. The load is
two processes a core that each work and rest for random spells of up to two seconds.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SUITE = """
import hashlib, json, random, re, zlib
import numpy as np, pytest

random.seed(0)
JOBS = {
    "sort": lambda v, t, a: sorted(v),
    "dict": lambda v, t, a: {x: x for x in v},
    "loop": lambda v, t, a: sum(x * x for x in v),
    "dumps": lambda v, t, a: json.dumps(v),
    "loads": lambda v, t, a: json.loads(t),
    "regex": lambda v, t, a: re.findall(r"\\d{4}", t),
    "zlib": lambda v, t, a: zlib.compress(t.encode()),
    "sha": lambda v, t, a: hashlib.sha256(t.encode()).digest(),
    "npsort": lambda v, t, a: np.sort(a),
    "npexp": lambda v, t, a: np.exp(a).sum(),
}

@pytest.mark.parametrize("size", [30, 300, 2000, 10000])
@pytest.mark.parametrize("job", JOBS)
def test_job(benchmark, job, size):
    values = [random.random() for _ in range(size)]
    benchmark(JOBS[job], values, json.dumps(values), np.array(values))
"""
COMMANDS = "gzip -1 -c", "gzip -6 -c", "sort", "sort -n", "sha256sum", "md5sum", "wc -w", "uniq"
LOAD = """
import random, time
while True:
    end = time.time() + 2 * random.random()
    while time.time() < end:
        sorted(random.random() for _ in range(50_000))
    time.sleep(2 * random.random())
"""


@contextlib.contextmanager
def load(processes):
    running = [subprocess.Popen([sys.executable, "-c", LOAD]) for _ in range(processes)]
    try:
        yield
    finally:
        for process in running:
            process.kill()
            process.wait()


def main(folder, processes=18):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "test_jobs.py").write_text(SUITE)
        Path(scratch, "data").write_text("".join(f"{k * 7919 % 100003}\n" for k in range(30_000)))
        tools = {
            "pytest": f"{sys.executable} -m pytest -q --benchmark-max-time=0.02".split(),
            "hyperfine": ["hyperfine", "-N", "-w2", "-r15", *(f"{c} data" for c in COMMANDS)],
        }
        flags = {"pytest": "--benchmark-json", "hyperfine": "--export-json"}
        for state, busy in ("quiet", 0), ("loaded", 2 * os.cpu_count()):
            with load(busy):
                for tool, command in tools.items():
                    (out := Path(folder, state, tool).resolve()).mkdir(parents=True)
                    for k in range(int(processes)):
                        words = [*command, flags[tool], out / f"{k}.json"]
                        subprocess.run(words, cwd=scratch, check=True, capture_output=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
