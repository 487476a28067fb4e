"""Code that counts its steps and its memory must log what real Lua does."""

import generated_programs
import generated_speculation
import pytest
from comparing import LIMITED_FORMS, limited_log, real_log


@pytest.mark.parametrize("seed", range(8))
def test_limits_change_no_result(seed):
    text = (generated_programs if seed else generated_speculation).program(seed)
    expected = real_log(text)
    for name, options in LIMITED_FORMS.items():
        assert limited_log(text, **options) == expected, name
