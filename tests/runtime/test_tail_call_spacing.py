"""The checks that keep tail calls in constant stack must suit the recursion limit."""

import pytest

from intopy.lua import LuaRuntime

CHAIN = """
local a, b
function a(n) if n == 0 then return "done" end return b(n - 1) end
function b(n) return a(n) end
return a(...)
"""


def test_a_known_function_in_the_chain_is_called_in_tail_position():
    assert LuaRuntime().execute(CHAIN, 100_000) == "done"


def test_tail_calls_fit_the_hosts_limit_again_after_a_call_at_full_depth():
    for turns in range(2_000, 4_000, 10):
        assert LuaRuntime(full_depth=True).execute(CHAIN, turns) == "done"
        assert LuaRuntime().execute(CHAIN, 1_000) == "done"


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_a_tail_call_out_of_loops_takes_no_stack(depth):
    source = f"""
        local function f(n, again)
          if n == 0 then return "done" end
          {"for _ = 1, n do " * depth} return again(n - 1, again) {"end " * depth}
        end
        return f(20000, f)
    """
    assert LuaRuntime().execute(source) == "done"
