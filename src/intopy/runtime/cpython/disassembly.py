"""Finding patterns in a whole function's instructions. `dis` is slow to import."""

from __future__ import annotations

from collections.abc import Mapping
from dis import Bytecode, Instruction
from itertools import pairwise
from types import CodeType
from typing import Final

from intopy.runtime.cpython.code_objects import with_inner_code

_CANNOT_FAIL: Final = (
    *("LOAD_CONST", "LOAD_DEREF", "LOAD_FAST", "LOAD_GLOBAL", "STORE_DEREF"),
    *("STORE_FAST", "JUMP", "POP_JUMP", "NOP", "RETURN", "TO_BOOL", "UNARY_NOT"),
    *("LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT", "NOT_TAKEN"),
)


def _steps(code: CodeType) -> list[Instruction]:
    return [step for step in Bytecode(code) if step.opname != "EXTENDED_ARG"]


def store_receivers(code: CodeType) -> dict[int, str]:
    """For each offset in a call whose result goes to `variable.field`, the variable."""
    steps = _steps(code)
    return {
        offset: load.argval
        for call, load, store in zip(steps, steps[1:], steps[2:], strict=False)
        if store.opname == "STORE_ATTR" and load.opname.startswith("LOAD_")
        for offset in range(call.offset, load.offset)
    }


def repeatable_offsets(
    code: CodeType, names: Mapping[str, object], caught: object, doubt: object
) -> frozenset[int]:
    """Of the instructions in each `try` that catches the global `caught`.

    A last comparison is left out, as nothing can fail after it. Reading the global
    `doubt` counts as a step that can fail.
    """
    offsets: set[int] = set()
    for steps in _tried_steps(code, names, caught):
        offsets.update(step.offset for step in steps)
        failable = [
            step
            for step in steps
            if not step.opname.startswith(_CANNOT_FAIL)
            or (step.opname == "LOAD_GLOBAL" and names.get(step.argval) is doubt)
        ]
        if failable and failable[-1].opname == "COMPARE_OP":
            offsets.remove(failable[-1].offset)
    return frozenset(offsets)


def _tried_steps(
    code: CodeType, names: Mapping[str, object], caught: object
) -> list[list[Instruction]]:
    steps = {step.offset: step for step in _steps(code)}
    # By the offset of its handler, whose second step loads what it catches.
    bodies: dict[int, list[Instruction]] = {
        step.offset: []
        for step, following in pairwise(steps.values())
        if step.opname == "PUSH_EXC_INFO" and names.get(following.argval) is caught
    }
    for entry in Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        if entry.target in bodies:
            covered = range(entry.start, entry.end, 2)
            bodies[entry.target] += filter(None, map(steps.get, covered))
    return list(bodies.values())


def global_names(code: CodeType, operation: str) -> set[str]:
    """The globals that some code, or any defined inside it, loads or stores."""
    steps = (step for each in with_inner_code(code) for step in _steps(each))
    return {step.argval for step in steps if step.opname == operation}
