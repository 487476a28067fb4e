"""Generated programs must log the same under real Lua and in each of our forms."""

import pytest
from comparing import FORMS, ROLES, our_log, real_log
from generated_programs import program

BATCH = 25


@pytest.mark.parametrize("start", range(0, 4 * BATCH, BATCH))
def test_programs_agree_with_real_lua(start, tmp_path):
    for seed in range(start, start + BATCH):
        text, role = program(seed), ROLES[seed % len(ROLES)]
        expected = real_log(text)
        for form in FORMS[:2] if seed % 20 else FORMS[2:]:
            assert our_log(text, role, form, tmp_path) == expected, (seed, form, text)


def test_most_programs_run_to_their_end_and_log_much():
    logs = [real_log(program(number)) for number in range(100)]
    # Only the error that ends a program is logged with no space before it.
    assert sum(log[-1][:1] in ("", " ") for log in logs) >= 70
    assert sum(map(len, logs)) >= 2000
