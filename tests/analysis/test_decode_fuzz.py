from contextlib import suppress

import pytest

from frusta.errors import InputError
from tests.analysis.samples import MATLAB_SPLIT
from tests.fuzz import paste

ONCE_FAILED = [
    MATLAB_SPLIT.replace("  0    0.8000", "  99999999999999999999    0.8000"),
    "[[0.357, 0, 0, 0], [0, -0.268, 0, 0], [1e39, 0, 0, 1], [0, 0, -4.9975, 5.0025]]",
]


def test_mutated_pastes_give_a_result_or_a_refusal():
    tally = paste.run(500)
    assert tally.accepted > 200 and tally.refused > 20


@pytest.mark.parametrize("text", ONCE_FAILED, ids=range(len(ONCE_FAILED)))
def test_what_the_fuzzer_found(text):
    with suppress(InputError):
        paste.check(text.encode())
