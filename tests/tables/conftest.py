import math

import pytest

from deadheat.tables import ReadError, _directions, read_results


def names(results, key="algorithm"):
    return list(results.scores[key].unique())


def direction(results):
    return _directions(results, names(results, "dataset")).reason


def question(call, *arguments, **options):
    """Return the question that a call raises."""
    with pytest.raises(ReadError) as caught:
        call(*arguments, **options)
    assert caught.value.choices, caught.value
    return caught.value


@pytest.fixture
def write(tmp_path):
    def write(content, name="scores.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: read_results(write(content), **options)


@pytest.fixture
def cells():
    """Results as {"algorithm dataset run fold": score}, with None for a missing score."""

    def cells(results):
        rows = results.scores.to_numpy().tolist()
        found = {" ".join(filter(None, r[:4])): None if math.isnan(r[4]) else r[4] for r in rows}
        assert len(found) == len(rows)
        return found

    return cells
