"""The position and the kind of the instruction at a frame's `f_lasti`.

An instruction that is not recognised costs only precision: an error may name another
line of its statement, or the collector may keep an object longer.
"""

from __future__ import annotations

from itertools import islice
from opcode import opname
from types import CodeType
from typing import TypeAlias

# Line, end line, column, end column.
Position: TypeAlias = tuple[int | None, int | None, int | None, int | None]


def positions_by_offset(code: CodeType) -> list[Position]:
    return [position for position in code.co_positions() for _ in range(2)]


def position_at(code: CodeType, offset: int) -> Position:
    return next(islice(code.co_positions(), offset // 2, None))


def belongs_to_statement(code: CodeType, offset: int) -> bool:
    """Whether it is a `for` or a `with` itself at work, and not its expression.

    From 3.12 the two have the same position.
    """
    bytecode = code.co_code
    following = offset + 2
    while not bytecode[offset]:  # an inline cache
        offset -= 2
    name = opname[bytecode[offset]]
    if name != "CALL":
        return name in ("FOR_ITER", "BEFORE_WITH", "WITH_EXCEPT_START")
    if opname[bytecode[offset - 2]] == "LOAD_SPECIAL":  # `__enter__`, from 3.14
        return True
    while not bytecode[following]:
        following += 2
    return opname[bytecode[following]] == "POP_TOP"


def is_star_call(code: CodeType, offset: int) -> bool:
    return opname[code.co_code[offset]] == "CALL_FUNCTION_EX"
