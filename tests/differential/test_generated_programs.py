"""Generated programs must log the same under real Lua and in each of our forms.

`INTOPY_FUZZ_SCALE=200` runs 20,000 programs, and `INTOPY_FUZZ_SEED` picks others.
The batches are independent, so `pytest -n auto` shares them out.
"""

import os
import random

import pytest
from comparing import FORMS, ROLES, our_log, real_log
from generated_programs import program
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

SCALE = float(os.environ.get("INTOPY_FUZZ_SCALE", "1"))
SEED = int(os.environ.get("INTOPY_FUZZ_SEED", "0"))
BATCH = 25


@pytest.mark.parametrize("batch", range(max(1, round(4 * SCALE))))
def test_programs_agree_with_real_lua(batch, tmp_path):
    # Hypothesis favours the same few numbers in every batch, so each has an offset.
    offset = random.Random(f"{SEED} {batch}").getrandbits(48)

    @seed(offset)
    @settings(
        max_examples=BATCH,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 2**32).map(lambda number: number + offset))
    def check(number):
        text, role = program(number), ROLES[number % len(ROLES)]
        expected = real_log(text)
        for form in FORMS[:2] if number % 20 else FORMS[2:]:
            assert our_log(text, role, form, tmp_path) == expected, (role, form, text)

    check()


def test_most_programs_run_to_their_end_and_log_much():
    logs = [real_log(program(number)) for number in range(100)]
    # Only the error that ends a program is logged with no space before it.
    assert sum(log[-1][:1] in ("", " ") for log in logs) >= 70
    assert sum(map(len, logs)) >= 2000
