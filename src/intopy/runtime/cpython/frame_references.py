"""The references that a frame adds to its objects' counts, told by reading alone.

Python's collector sees none of them while the frame is on a stack. What is given here
is never more than the frame holds. So an instruction that is not recognised can only
make an object seem to be held from elsewhere, and be kept.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType, FunctionType
from typing import Final, NamedTuple, TypeAlias

from intopy.runtime.cpython.bytecode import is_star_call
from intopy.runtime.cpython.frame_functions import UNBOUND, contents
from intopy.runtime.cpython.frame_variables import variables_of
from intopy.runtime.cpython.liveness import BORROWS, flow_of

# A call with a star keeps its operands, even while it runs a Python function.
_KEEPS_STAR_OPERANDS: Final = sys.version_info < (3, 12)

# All that a frame shows of its function: the identities of code, globals and upvalues.
FunctionKey: TypeAlias = tuple[int, ...]


class References(NamedTuple):
    # Each with the name of its variable, or none for an operand.
    direct: list[tuple[str, object]]
    # What the frame's cells hold. The cells themselves can't be seen.
    in_cells: list[tuple[str, object]]
    function: FunctionKey | None


def key_of(function: FunctionType) -> FunctionKey:
    upvalues = map(contents, function.__closure__ or ())
    return tuple(map(id, (function.__code__, function.__globals__, *upvalues)))


def references_of(
    frames: list[FrameType], is_paused: bool = False
) -> Iterator[tuple[FrameType, References]]:
    """For some frames of one stack, which are given from the innermost.

    If the stack is paused, the innermost is waiting for a C function.
    """
    caller: FrameType | None = None
    lent: dict[int, object] = {}
    for frame in reversed(frames):
        if BORROWS:
            lent = _lent_by(frame.f_back, lent if frame.f_back is caller else None)
        keeps_operands = _KEEPS_STAR_OPERANDS or is_paused and frame is frames[0]
        yield frame, _references(frame, lent, keeps_operands)
        caller = frame


def _references(
    frame: FrameType, lent: dict[int, object], keeps_operands: bool
) -> References:
    code, variables = frame.f_code, variables_of(frame)
    cells = {*code.co_cellvars, *code.co_freevars}
    held = [item for item in variables.items() if item[0] not in cells]
    if keeps_operands and is_star_call(code, frame.f_lasti):
        operands = [*map(variables.get, flow_of(code).star_operands(frame.f_lasti))]
        if operands and type(operands[0]) is tuple:
            held += (("", operand) for operand in operands)
    upvalues = (variables.get(name, UNBOUND) for name in code.co_freevars)
    is_lent = any(type(f) is FunctionType and f.__code__ is code for f in lent.values())
    return References(
        [
            (name, it)
            for name, it in held
            if id(it) not in lent or flow_of(code).is_owned(name, frame.f_lasti)
        ],
        [item for item in variables.items() if item[0] in cells],
        None if is_lent else tuple(map(id, (code, frame.f_globals, *upvalues))),
    )


def _lent_by(
    caller: FrameType | None, borrowed: dict[int, object] | None
) -> dict[int, object]:
    """What the callee may borrow. `borrowed` is what the caller borrowed, if known."""
    if caller is None:
        return {}
    code, variables = caller.f_code, variables_of(caller)
    for name in (*code.co_cellvars, *code.co_freevars):
        variables.pop(name, None)
    if is_star_call(code, caller.f_lasti):
        return {id(it): it for it in variables.values() if type(it) is FunctionType}
    operands = None if borrowed is None else flow_of(code).operands(caller.f_lasti)
    if borrowed is None or operands is None:
        return {id(value): value for value in variables.values()}
    values = ((variables.get(it.name), it.is_borrowed) for it in operands)
    return {id(it): it for it, is_lent in values if is_lent or id(it) in borrowed}
