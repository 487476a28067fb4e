"""Which variables a paused frame will read again, and what its call still holds.

The collector asks this about a variable that is out of Lua's scope, such as a
temporary. Each answer errs towards keeping an object: a variable is dead only if a
known instruction stores it, and any unknown instruction that names it is a read.
"""

from __future__ import annotations

import dis
import sys
from bisect import bisect_right
from functools import reduce
from itertools import pairwise, zip_longest
from operator import or_
from types import CodeType
from typing import Final, NamedTuple

from intopy.runtime.cpython.frame_variables import lasting_names
from intopy.runtime.cpython.weak_containers import ByIdentity

# Whether an operand or an argument may borrow a variable's reference, uncounted.
BORROWS: Final = sys.version_info >= (3, 14)
_ENDINGS: Final = ("RETURN_VALUE", "RETURN_CONST", "RAISE", "RERAISE")
_JUMPS: Final = ("JUMP_FORWARD", "JUMP_BACKWARD")
_HAS_NAME: Final = frozenset({*dis.haslocal, *dis.hasfree, *dis.hasname})
# The name of each of these is not a variable's.
_ATTRIBUTES: Final = frozenset(
    {"LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR", "DELETE_ATTR", "IMPORT_FROM"}
)
_WRITES: Final = frozenset(
    f"{action}_{place}"
    for action in ("STORE", "DELETE")
    for place in ("FAST", "DEREF", "NAME", "GLOBAL", "FAST_STORE_FAST")
)
_LONGEST_CALL: Final = 40


class Operand(NamedTuple):
    name: str
    # Loaded without adding to its reference count.
    is_borrowed: bool
    is_callee: bool


class Flow:
    """The analysis of one code object. A set of variables is a bit mask."""

    def __init__(self, code: CodeType) -> None:
        bytecode = dis.Bytecode(code)
        steps = [*bytecode]
        self._offsets = [step.offset for step in steps]
        self._bits: dict[str, int] = {}
        self._star_operands = {
            at: _star_operands(steps[max(at - 4, 0) : at + 1])
            for at, step in enumerate(steps)
            if step.opname == "CALL_FUNCTION_EX"
        }
        self._operands = {
            at: _operands(steps, at)
            for at, it in enumerate(steps)
            if it.opname == "CALL"
        }
        self._owned = _owned_variables(code, steps) if BORROWS else {}
        effects = [*map(self._effects, steps)]
        written = reduce(or_, (bits for _, bits in effects), 0)
        self._never_written = {
            name
            for name in (*code.co_varnames, *code.co_cellvars, *code.co_names)
            if not self._bits.get(name, 0) & written
        }
        # Before each instruction. The last stands for no instruction.
        self._live = [0] * (len(steps) + 1)
        if written:
            self._solve(bytecode, steps, effects)

    def _solve(
        self,
        bytecode: dis.Bytecode,
        steps: list[dis.Instruction],
        effects: list[tuple[int, int]],
    ) -> None:
        handlers = [len(steps)] * len(steps)
        # How many operands each handler keeps, and how many it is given.
        depths: dict[int, tuple[int, int]] = {}
        for entry in bytecode.exception_entries:  # type: ignore[attr-defined]
            for at in range(self._index(entry.start), self._index(entry.end - 1) + 1):
                handlers[at] = self._index(entry.target)
                depths[at] = entry.depth, 1 + entry.lasti
        rows = [
            (at, *effects[at], self._successors(step, at), handlers[at])
            for at, step in enumerate(steps)
        ]
        live, has_changed = self._live, True
        while has_changed:
            has_changed = False
            for at, read, written, successors, handler in reversed(rows):
                after = 0
                for successor in successors:
                    after |= live[successor]
                before = read | after & ~written | live[handler]
                if before != live[at]:
                    live[at], has_changed = before, True
        if BORROWS:
            self._keep_borrowed_variables(steps, handlers, depths)

    def _keep_borrowed_variables(
        self,
        steps: list[dis.Instruction],
        handlers: list[int],
        depths: dict[int, tuple[int, int]],
    ) -> None:
        """A variable stays live while an operand on the stack borrows its reference."""
        # Before each instruction, the variables that each operand may borrow.
        stacks: dict[int, list[int]] = {}
        pending: list[tuple[int, list[int]]] = [(0, [])]
        while pending:
            at, stack = pending.pop()
            if (known := stacks.get(at)) is not None:
                stack = [a | b for a, b in zip_longest(known, stack, fillvalue=0)]
            if stack == known or at == len(steps):
                continue
            stacks[at], step = stack, steps[at]
            self._live[at] |= reduce(or_, stack, 0)
            if at in depths:
                kept, given = depths[at]
                pending.append((handlers[at], stack[:kept] + [0] * given))
            if step.opname == "SWAP" and (count := step.arg):
                stack = stack[:-count] + [reduce(or_, stack[-count:], 0)] * count
            lent = self._effects(step)[0] if "BORROW" in step.opname else 0
            for following in self._successors(step, at):
                # A result keeps what the lowest of its operands borrowed.
                effect = dis.stack_effect(
                    step.opcode, step.arg, jump=following != at + 1
                )
                after = stack[:effect] if effect < 0 else stack + [lent] * effect
                pending.append((following, after))

    def is_live(self, name: str, offset: int) -> bool:
        is_read = self._live[self._index(offset)] & self._bits.get(name, 0)
        return bool(is_read) or name in self._never_written

    def is_owned(self, name: str, offset: int) -> bool:
        """Whether a variable surely holds a counted reference, not a borrowed one."""
        return name in self._owned and offset > self._owned[name]

    def star_operands(self, offset: int) -> tuple[str, ...]:
        """In `f(*t)`, the variables `t` and then `f`, as far as they are plain ones."""
        return self._star_operands.get(self._index(offset), ())

    def operands(self, offset: int) -> list[Operand] | None:
        """The variables that a plain call passes on or calls, from the last.

        Nothing for any other instruction, or if the code doesn't show them plainly.
        """
        return self._operands.get(self._index(offset))

    def _index(self, offset: int) -> int:
        return max(bisect_right(self._offsets, offset) - 1, 0)

    def _effects(self, step: dis.Instruction) -> tuple[int, int]:
        """The variables that it reads, and those that it replaces."""
        if step.opcode not in _HAS_NAME or step.opname in _ATTRIBUTES:
            return 0, 0
        names = step.argval if type(step.argval) is tuple else (step.argval,)
        bits = [self._bits.setdefault(name, 1 << len(self._bits)) for name in names]
        if step.opname == "STORE_FAST_LOAD_FAST":
            return bits[1] & ~bits[0], bits[0]
        both = bits[0] | bits[-1]
        return (0, both) if step.opname in _WRITES else (both, 0)

    def _successors(self, step: dis.Instruction, at: int) -> tuple[int, ...]:
        targets = (self._index(step.argval),) if step.opcode in dis.hasjrel else ()
        is_last = step.opname.startswith(_ENDINGS + _JUMPS)
        return targets if is_last else (*targets, at + 1)


def _owned_variables(code: CodeType, steps: list[dis.Instruction]) -> dict[str, int]:
    """Those that are given only the results of calls, and from which offset."""
    parameters = {*lasting_names(code)}
    owned: dict[str, int] = {}
    others: set[str] = set()
    is_straight = True
    for before, step in pairwise(steps):
        is_straight &= not step.is_jump_target and before.opcode not in dis.hasjrel
        if step.opname.startswith("STORE_FAST"):
            first, *rest = step.argval if type(step.argval) is tuple else [step.argval]
            others.update(rest if step.opname == "STORE_FAST_STORE_FAST" else ())
            if step.is_jump_target or before.opname not in ("CALL", "CALL_KW"):
                others.add(first)
            elif is_straight or first not in parameters:
                owned.setdefault(first, step.offset if first in parameters else -1)
    return {name: offset for name, offset in owned.items() if name not in others}


def _operands(steps: list[dis.Instruction], call: int) -> list[Operand] | None:
    """Walks back from a call. A step that takes the stack higher starts an operand."""
    if not BORROWS:
        return None
    # Beside its arguments, a call has a function and a slot for a receiver.
    count, height, highest = (steps[call].arg or 0) + 2, 0, 0
    found: list[Operand] = []
    is_shuffled = False
    for at in range(call - 1, max(call - _LONGEST_CALL, -1), -1):
        step, following = steps[at], steps[at + 1]
        if following.is_jump_target:
            break
        # Any value that is loaded before such a step may become an operand.
        is_shuffled |= step.opname in ("COPY", "SWAP")
        height += _effect(step)
        if (height > highest or is_shuffled) and "LOAD_FAST" in step.opname:
            names = step.argval if type(step.argval) is tuple else (step.argval,)
            is_replaced = following.opname == "LOAD_ATTR" and not _effect(following)
            found += (
                Operand(name, "BORROW" in step.opname, height >= count)
                for name in names[: len(names) - is_replaced][::-1]
            )
        if (highest := max(highest, height)) >= count:
            return found
    return None


def _effect(step: dis.Instruction) -> int:
    return dis.stack_effect(step.opcode, step.arg)


def _star_operands(steps: list[dis.Instruction]) -> tuple[str, ...]:
    names: list[str] = []
    for step, following in zip(steps[-2::-1], steps[::-1], strict=False):
        if following.is_jump_target or len(names) == 2:
            break
        if step.opname == "LOAD_FAST":
            names.append(step.argval)
        elif step.opname != "PUSH_NULL":
            break
    return tuple(names) if not steps[-1].arg else ()


_flows: Final[ByIdentity[CodeType, Flow]] = ByIdentity()


def flow_of(code: CodeType) -> Flow:
    flow = _flows.get(code)
    if flow is None:
        flow = _flows[code] = Flow(code)
    return flow
