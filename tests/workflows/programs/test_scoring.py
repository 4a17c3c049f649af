import math

import pytest

from deadheat.workflows._programs._numbers import last_number


@pytest.mark.parametrize(
    ("output", "number"),
    [
        ("step 1\nloss=-1.5e-3\n", -0.0015),
        ("took 12ms on x86_64.", 12),
        ("\x1b[32m0.25\x1b[0m", 0.25),
        ("3,0.5", 0.5),
        ('{"a": 1, "loss": −2.0}', -2),
        ("1 information", 1),
        ("1.0D+02", 100),
        ("step 12 0.5", 0.5),
        ("\uff11\uff0e\uff15", 1.5),
        ("0.3 m\u00b2", 0.3),
        ("1234 567", 567),
        ("1\n234", 234),
        ("after 2 min 30 were left", 30),
        ("0.3\nloss -Inf", -math.inf),
    ],
)
def test_the_last_number(output, number):
    assert last_number(output)[0] == number


@pytest.mark.parametrize(
    "output",
    [
        *("", "done", "0,5", "1,234.5", "1:02.5", "3/4", "1.2.3", "0x1f", "1_000", "1 234 567"),
        *("real\t0m59.0s", "1m30s", "1m 30s", "2 hours, 5 minutes", "-12 345.6 ms", "1\u2009234"),
    ],
)
def test_a_number_that_reads_two_ways_is_a_failure(output):
    with pytest.raises(ValueError, match="printed"):
        last_number(output)
