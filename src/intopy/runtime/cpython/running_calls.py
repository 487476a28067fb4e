"""What a frame does with the result of the call that it is making."""

from __future__ import annotations

import linecache
from types import FrameType
from typing import NamedTuple


class RunningCall(NamedTuple):
    # The global that it calls, and the one whose last argument it is, if any.
    callee: object
    taker: object
    is_discarded: bool


def running_call(frame: FrameType) -> RunningCall | None:
    """It reads the names from the frame's file, so it is slow."""
    import dis

    instructions = [*dis.get_instructions(frame.f_code)]
    at = sum(each.offset <= frame.f_lasti for each in instructions)
    if "CALL" not in instructions[at - 1].opname:
        return None

    def called_by(instruction: dis.Instruction) -> object:
        start = instruction.positions
        if "CALL" not in instruction.opname or not start:
            return None
        if start.lineno is None or start.col_offset is None:
            return None
        line = linecache.getline(frame.f_code.co_filename, start.lineno).encode()
        name = line[start.col_offset :].partition(b"(")[0]
        return frame.f_globals.get(name.decode(errors="replace"))

    current, following = instructions[at - 1 : at + 1]
    is_discarded = following.opname == "POP_TOP"
    return RunningCall(called_by(current), called_by(following), is_discarded)
