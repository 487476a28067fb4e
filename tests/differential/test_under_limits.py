"""Code that counts its steps and its memory must log what real Lua does.

`INTOPY_FUZZ_SCALE=50` runs 400 programs in each of three forms.
"""

import os

import generated_attempts
import generated_programs
import pytest
from comparing import limited_log, real_log

SCALE = float(os.environ.get("INTOPY_FUZZ_SCALE", "1"))


@pytest.mark.parametrize("seed", range(round(8 * SCALE)))
def test_limits_change_no_result(seed):
    text = (generated_programs if seed % 8 else generated_attempts).program(seed)
    expected = real_log(text)
    assert limited_log(text, max_steps=10**9) == expected
    assert limited_log(text, max_memory=1 << 30) == expected
    assert limited_log(text, is_loaded=True, max_memory=1 << 30) == expected
