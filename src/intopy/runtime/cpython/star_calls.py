"""Holds calls such as `f(*arguments)` to the recursion limit.

CPython 3.15 skips the limit in a hot one, so endless recursion through such calls alone
would take all memory.
"""

import sys
from contextlib import suppress
from functools import cache
from opcode import opmap
from types import CodeType
from typing import Final

_STAR_CALL: Final = opmap["CALL_FUNCTION_EX"]
# Those that Python keeps for no debugger, profiler or the like.
_SPARE_TOOLS: Final = (4, 3)

if sys.version_info >= (3, 15):

    def limit_star_calls(code: CodeType) -> None:
        """If the code makes any, it starts with a call that does meet the limit."""
        if _STAR_CALL in code.co_code[::2] and (tool := _tool()) is not None:
            sys.monitoring.set_local_events(tool, code, sys.monitoring.events.PY_START)

    @cache
    def _tool() -> int | None:
        start = sys.monitoring.events.PY_START
        for tool in _SPARE_TOOLS:
            with suppress(ValueError):  # It is taken.
                sys.monitoring.use_tool_id(tool, "intopy")
                sys.monitoring.register_callback(tool, start, lambda code, offset: None)
                return tool
        return None

else:

    def limit_star_calls(code: CodeType) -> None:
        pass
