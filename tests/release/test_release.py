"""Programs that follow the released manual keep working, and what users stored still opens."""

import dataclasses
import fnmatch
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import deadheat as dh
from deadheat._stored import pickles
from tests.release import stored, surface
from tests.release.breaks import BREAKS

HERE = Path(__file__).parent
RELEASES = "a849bea", "f2c856a"
LATEST = RELEASES[-1]
PICKLES = [(each, path.stem) for each in RELEASES for path in sorted(HERE.glob(f"{each}/*.pickle"))]

pytestmark = [
    pytest.mark.lowest,
    pytest.mark.filterwarnings("ignore:Trying to unpickle", "ignore:1 of .* failed"),
]


def fixture(release, name):
    return json.loads((HERE / release / f"{name}.json").read_text())


def opened(release, name):
    return pickle.loads((HERE / release / f"{name}.pickle").read_bytes())


def unexplained(pins):
    known = [pattern for patterns in BREAKS.values() for pattern in patterns]
    return [pin for pin in pins if not any(fnmatch.fnmatchcase(pin, each) for each in known)]


def differences(today, released, path):
    """Yield the pins that fail. Later releases may add keys, and round the last digits anew."""
    if isinstance(released, dict):
        for key, value in released.items():
            if key in today:
                yield from differences(today[key], value, f"{path} {key}")
            else:
                yield f"{path} {key}"
    elif isinstance(released, list):
        items = np.asarray(today, object).tolist()
        for k, pair in enumerate(zip(items, released, strict=True)):
            yield from differences(*pair, f"{path} {k}")
    elif today != (pytest.approx(released, 1e-6, 1e-9) if type(released) is float else released):
        yield path


def test_every_break_is_in_the_changelog():
    lines = (surface.ROOT / "CHANGELOG.md").read_text("utf-8").splitlines()
    assert set(BREAKS) <= {line.removeprefix("### ") for line in lines if line.startswith("### ")}


def test_every_name_in_the_manual_takes_its_arguments():
    today, broken = surface.names(), []
    for name, released in fixture(LATEST, "names").items():
        if name not in today:
            broken.append(name)
            continue
        positional = [each for each in released if each.startswith("positional")]
        assert all(map(str.startswith, today[name], (" ".join(p.split()[:2]) for p in positional)))
        broken += [f"{name} {each}" for each in released if each not in today[name]]
        for added in set(today[name]) - set(released):
            assert added.startswith("var_") or len(added.split()) > 2, f"{name} requires {added}"
    assert not unexplained(broken)


@pytest.mark.parametrize(("name", "today"), [("flags", surface.flags), ("keys", surface.json_keys)])
def test_the_command_keeps_its(name, today):
    found = today()
    for command, released in fixture(LATEST, name).items():
        assert released
        assert not unexplained(f"{command} {pin}" for pin in set(released) - set(found[command]))


@pytest.mark.parametrize("state", ["whole", "half"])
@pytest.mark.parametrize("kind", stored.CANDIDATES)
@pytest.mark.parametrize("release", RELEASES)
def test_journal_resumes(release, kind, state, tmp_path):
    journal = Path(shutil.copy(HERE / release / f"{kind}-{state}.jsonl", tmp_path))
    before, calls = journal.read_text().splitlines(), []
    result = stored.race(
        kind, journal, lambda *pair: calls.append(pair) or stored.score(*pair), guarantee="measured"
    )
    assert stored.summary(result) == fixture(release, "races")[kind]
    assert len(calls) == result.evaluations - len(before[1:])
    assert bool(calls) == (state == "half")
    assert journal.read_text().splitlines()[1 : len(before)] == before[1:]


@pytest.mark.parametrize("state", ["whole", "half"])
@pytest.mark.parametrize("release", RELEASES)
def test_journal_resumes_under_the_default_rule_and_repeats_nothing(release, state, tmp_path):
    journal = Path(shutil.copy(HERE / release / f"dicts-{state}.jsonl", tmp_path))
    before = journal.read_text().splitlines()
    assert stored.race("dicts", journal) == stored.race("dicts", None)
    after = journal.read_text().splitlines()
    assert after[: len(before)] == before
    assert len(set(after)) == len(after)


@pytest.mark.parametrize("name", stored.tables())
def test_clean_table_reads_back(name):
    results = dh.read_results(HERE / LATEST / f"{name}.csv")
    assert stored.reading(results) == fixture(LATEST, "tables")[name]
    assert not results.warnings


def test_a_stored_mean_answers_within_the_errors_of_its_release():
    result, released = opened(LATEST, "mean"), fixture(LATEST, "answers")["mean"]
    today = stored.QUESTIONS["prior_bounds"](result)
    for side, parts in released["prior_bounds"].items():
        for part, wanted in parts.items():
            assert today[side][part] == pytest.approx(wanted, abs=0.007)
    ends = np.array(released["interval"])
    assert (np.abs(result.interval() - ends) < 0.03 * (ends[1] - ends[0])).all()


def test_a_stored_sparse_table_has_the_p_value_that_permutation_gives():
    assert opened("a849bea", "independence").pvalue()[0] == pytest.approx(0.0011, rel=0.3)


@pytest.mark.parametrize(("release", "name"), PICKLES)
def test_pickle_answers(release, name):
    import matplotlib.pyplot as plt

    result, answers = opened(release, name), fixture(release, "answers")[name]
    assert answers
    for each in pickle.loads(pickle.dumps(result)), result:
        today = {question: stored.QUESTIONS[question](each) for question in answers}
        assert not unexplained(differences(today, answers, f"{release} {name}"))
    assert repr(result)
    if dataclasses.is_dataclass(result):
        assert all(hasattr(result, field.name) for field in dataclasses.fields(result))
    if hasattr(result, "report"):
        assert "<figure>" in result.report("html")
    elif hasattr(result, "plot"):
        assert result.plot(**{"row": 0} if np.ndim(getattr(result, "n", 0)) else {})
    plt.close("all")


@pytest.mark.parametrize("name", ["sign", "independence", "compare"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_pickle_may_be_the_first_to_import_deadheat(release, name):
    code = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)).__name__)"
    data = (HERE / release / f"{name}.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True)
    assert done.stdout.decode().strip() == f"{name.title()}Result", done.stderr


@pytest.mark.parametrize("name", ["search", "selector"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_estimator_fits_again(release, name):
    assert clone(opened(release, name)).fit(stored.X, stored.Y).n_fits_


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(pickles, "FORMAT", pickles.FORMAT + 1)
        data = pickle.dumps(dh.sign_test([1, 2, 3]))
    with pytest.raises(ValueError, match=r"SignResult was pickled in format .* Upgrade deadheat"):
        pickle.loads(data)
