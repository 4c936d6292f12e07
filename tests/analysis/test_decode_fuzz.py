from contextlib import suppress

import pytest

from frusta.errors import InputError
from tests.analysis.samples import BLACK_SCREEN, MATLAB_SPLIT
from tests.fuzz import paste

ONCE_FAILED = [
    BLACK_SCREEN.replace("-0.514496, 0.000000", "-0.514496, 1e99"),
    MATLAB_SPLIT.replace("  0    0.8000", "  99999999999999999999    0.8000"),
    "[[0.357, 0, 0, 0], [0, -0.268, 0, 0], [1e39, 0, 0, 1], [0, 0, -4.9975, 5.0025]]",
    "0.32 -0.93 0.19 0 -0.19 0.13 0.97 0 -0.93 -0.35 -0.13 0 2.09 -0.33 9.12 -1\n"
    "proj 0.79 0 0 0 0 -2.43 0 0 0 0 1.01 1 0 0 -1.66 0",
]


def test_mutated_pastes_give_a_result_or_a_refusal():
    tally = paste.run(500)
    assert tally.accepted > 200 and tally.refused > 20


@pytest.mark.parametrize("text", ONCE_FAILED, ids=range(len(ONCE_FAILED)))
def test_what_the_fuzzer_found(text):
    with suppress(InputError):
        paste.check(text.encode())
