"""The rules of Lua 5.2's `bit32` and LuaJIT's `bit`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Sequence
from functools import partial, reduce
from typing import Final, NamedTuple

from intopy.emit import build
from intopy.languages.lua.primitives.calls import one
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import INTEGER, Type

UNSIGNED: Final = Type(INTEGER, 0, 2**32 - 1)
SIGNED: Final = Type(INTEGER, -(2**31), 2**31 - 1)
WORDS: Final = {"bit32": UNSIGNED, "bit": SIGNED}


class Bits(NamedTuple):
    """The code of an integer, of which only the low 32 bits matter."""

    code: ast.expr
    # Its range, which shows whether it has any others.
    type: Type = Type(INTEGER)

    def is_within(self, bounds: Type) -> bool:
        return bounds.low <= self.type.low and self.type.high <= bounds.high


class Operation(NamedTuple):
    """What a function does with integers, in Python's operators."""

    counts: Container[int]
    # It takes a function that brings bits into a word's range, and the arguments.
    spell: Callable[..., Bits]
    # If so, the count must be within `SHIFT_COUNTS`, for which both libraries agree.
    shifts: bool = False


SHIFT_COUNTS: Final = Type(INTEGER, 1, 31)


def fitted(word: Type, bits: Bits) -> ast.expr:
    """The integer in a word's range that has the same low bits."""
    if bits.is_within(word):
        return bits.code
    ones, half = ast.Constant(UNSIGNED.high, build.HEXADECIMAL), ast.Constant(2**31)
    if word is UNSIGNED:
        return ast.BinOp(bits.code, ast.BitAnd(), ones)
    moved = ast.BinOp(ast.BinOp(bits.code, ast.Add(), half), ast.BitAnd(), ones)
    return ast.BinOp(moved, ast.Sub(), half)


def _combined(operator: ast.operator, _: object, *operands: Bits) -> Bits:
    codes = [each.code for each in operands]
    code = reduce(lambda left, right: ast.BinOp(left, operator, right), codes)
    masks = [each.type.high for each in operands if each.type.low >= 0]
    if masks and type(operator) is ast.BitAnd:
        return Bits(code, Type(INTEGER, 0, min(masks)))
    for word in (UNSIGNED, SIGNED):
        if all(each.is_within(word) for each in operands):
            return Bits(code, word)
    return Bits(code)


def _inverted(_: object, value: Bits) -> Bits:
    code = ast.UnaryOp(ast.Invert(), value.code)
    return Bits(code, Type(INTEGER, ~value.type.high, ~value.type.low))


def _shifted_left(_: object, value: Bits, count: Bits) -> Bits:
    return Bits(ast.BinOp(value.code, ast.LShift(), count.code))


def _shifted_right(
    taken: Type, fit: Callable[[Type, Bits], ast.expr], value: Bits, count: Bits
) -> Bits:
    code = ast.BinOp(fit(taken, value), ast.RShift(), count.code)
    return Bits(code, Type(INTEGER, taken.low >> 1, taken.high >> 1))


OPERATIONS: Final = {
    "arshift": Operation((2,), partial(_shifted_right, SIGNED), shifts=True),
    "band": Operation((2, 3, 4), partial(_combined, ast.BitAnd())),
    "bnot": Operation((1,), _inverted),
    "bor": Operation((2, 3, 4), partial(_combined, ast.BitOr())),
    "bxor": Operation((2, 3, 4), partial(_combined, ast.BitXor())),
    "lshift": Operation((2,), _shifted_left, shifts=True),
    "rshift": Operation((2,), partial(_shifted_right, UNSIGNED), shifts=True),
    "tobit": Operation((1,), lambda _, value: value),
}


def _inline(
    word: Type, operation: Operation, inliner: Inliner, arguments: Sequence[Argument]
) -> Guarded:
    guards = inliner.guards(INTEGER, *arguments)
    operands = [Bits(each.code, each.type) for each in arguments]
    if operation.shifts and not operands[1].is_within(SHIFT_COUNTS):
        count = operands[1].code
        guards.append(build.compare(count, ast.GtE(), ast.Constant(SHIFT_COUNTS.low)))
        guards.append(build.compare(count, ast.LtE(), ast.Constant(SHIFT_COUNTS.high)))
    return Guarded(guards, fitted(word, operation.spell(fitted, *operands)))


def _members(table: str, names: str) -> list[Member]:
    """Those that give a word."""
    word = WORDS[table]
    forms = {
        name: InlineForm(
            it.counts, INTEGER, partial(_inline, word, it), fallback="call_on_numbers"
        )
        for name, it in OPERATIONS.items()
    }
    return [
        Member(
            f"{table}.{name}",
            returns=one(word),
            inline=forms.get(name),
            exposes="nothing",
            keeps_port_rules=True,
        )
        for name in f"arshift band bnot bor bxor lshift rshift {names}".split()
    ]


BIT32: Final = _members("bit32", "extract lrotate replace rrotate")
BIT: Final = _members("bit", "bswap rol ror tobit")
