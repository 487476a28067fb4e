"""Reading from bytecode what a source map would have declared.

Only readable files with no declarations need this: ports, files that were edited by
hand, and those stored by a release whose maps had none. `dis` is slow, so is imported
late.
"""

from __future__ import annotations

from opcode import opmap
from types import CodeType
from typing import Final

from intopy.runtime.cpython.weak_containers import ByIdentity

_RETURN_VALUE: Final = opmap["RETURN_VALUE"]
_STORE_GLOBAL: Final = opmap["STORE_GLOBAL"]
_SWAP: Final = opmap["SWAP"]
_POP_TOP: Final = bytes([opmap["POP_TOP"]])
_receivers: Final[ByIdentity[CodeType, dict[int, str]]] = ByIdentity()


def returns_next(code: CodeType, offset: int) -> bool:
    """Whether the instruction after this one returns its result."""
    if code.co_exceptiontable and _is_protected(code, offset):
        return False
    bytecode = code.co_code
    offset += 2
    while not bytecode[offset]:  # an inline cache
        offset += 2
    # Leaving a `for` first drops its iterator from under the result, and from 3.15
    # its index too.
    while bytecode[offset] == _SWAP:
        depth = bytecode[offset + 1]
        start, offset = offset + 2, offset + 2 * depth
        if bytecode[start:offset:2].strip(_POP_TOP):
            return False
    return bytecode[offset] == _RETURN_VALUE


def _is_protected(code: CodeType, offset: int) -> bool:
    """Whether a handler covers the instruction, as in `try: return f()`."""
    from dis import Bytecode

    handlers = Bytecode(code).exception_entries  # type: ignore[attr-defined]
    return any(each.start <= offset < each.end for each in handlers)


def receiver(code: CodeType, offset: int) -> str:
    """The variable in `variable.field = call()`, if the instruction is such a call."""
    if (receivers := _receivers.get(code)) is None:
        from dis import Bytecode

        steps = [step for step in Bytecode(code) if step.opname != "EXTENDED_ARG"]
        receivers = _receivers[code] = {
            at: load.argval
            for call, load, store in zip(steps, steps[1:], steps[2:], strict=False)
            if store.opname == "STORE_ATTR" and load.opname.startswith("LOAD_")
            for at in range(call.offset, load.offset)
        }
    return receivers.get(offset, "")


def global_names(code: CodeType) -> set[str]:
    """The globals that the code loads."""
    from dis import Bytecode

    return {step.argval for step in Bytecode(code) if step.opname == "LOAD_GLOBAL"}


def assigns_globals(code: CodeType) -> bool:
    return _STORE_GLOBAL in code.co_code[::2]
