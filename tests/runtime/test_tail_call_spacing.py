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
