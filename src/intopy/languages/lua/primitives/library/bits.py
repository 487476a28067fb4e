"""The rules of Lua 5.2's `bit32` and LuaJIT's `bit`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial, reduce
from typing import Final

from intopy.emit import build
from intopy.languages.lua.primitives.calls import one
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
    above,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import INTEGER, Type

_UNSIGNED: Final = Type(INTEGER, 0, 2**32 - 1)
_SIGNED: Final = Type(INTEGER, -(2**31), 2**31 - 1)


def _fitted(word: Type, code: ast.expr) -> ast.expr:
    """The integer in a word's range that has the same low bits."""
    ones, half = ast.Constant(_UNSIGNED.high), ast.Constant(2**31)
    if word is _UNSIGNED:
        return ast.BinOp(code, ast.BitAnd(), ones)
    moved = ast.BinOp(ast.BinOp(code, ast.Add(), half), ast.BitAnd(), ones)
    return ast.BinOp(moved, ast.Sub(), half)


def _is_within(argument: Argument, low: int, high: int) -> bool:
    kinds, least, most = argument.type
    return kinds == INTEGER and low <= least and most <= high


def _combination(
    word: Type, operator: ast.operator, inliner: Inliner, arguments: Sequence[Argument]
) -> Guarded:
    codes = [each.code for each in arguments]
    code = reduce(lambda left, right: ast.BinOp(left, operator, right), codes)
    is_masked = type(operator) is ast.BitAnd and any(
        _is_within(each, 0, word.high) for each in arguments
    )
    fits = is_masked or all(_is_within(it, word.low, word.high) for it in arguments)
    guards = inliner.guards(INTEGER, *arguments)
    return Guarded(guards, code if fits else _fitted(word, code))


def _unary(
    word: Type, inverts: bool, inliner: Inliner, arguments: Sequence[Argument]
) -> Guarded:
    code = arguments[0].code
    code = ast.UnaryOp(ast.Invert(), code) if inverts else code
    return Guarded(inliner.guards(INTEGER, *arguments), _fitted(word, code))


def _shift(
    word: Type, name: str, inliner: Inliner, arguments: Sequence[Argument]
) -> Guarded:
    """By a count from 1 to 31, for which both libraries agree."""
    value, count = arguments
    guards = [*inliner.guards(INTEGER, value, count), *above(count, 0)]
    if not _is_within(count, 0, 31):
        guards.append(build.compare(count.code, ast.Lt(), ast.Constant(32)))
    if name == "lshift":
        shifted = ast.BinOp(value.code, ast.LShift(), count.code)
        return Guarded(guards, _fitted(word, shifted))
    taken = _UNSIGNED if name == "rshift" else _SIGNED
    shifted = ast.BinOp(_fitted(taken, value.code), ast.RShift(), count.code)
    fits = taken is _UNSIGNED or word is _SIGNED
    return Guarded(guards, shifted if fits else _fitted(word, shifted))


def _members(table: str, word: Type, others: Sequence[str]) -> list[Member]:
    form = partial(InlineForm, kinds=INTEGER, fallback="call_on_numbers")
    forms = {
        "band": form((2, 3), expand=partial(_combination, word, ast.BitAnd())),
        "bor": form((2, 3, 4), expand=partial(_combination, word, ast.BitOr())),
        "bxor": form((2, 3, 4), expand=partial(_combination, word, ast.BitXor())),
        "bnot": form((1,), expand=partial(_unary, word, True)),
        "tobit": form((1,), expand=partial(_unary, word, False)),
        **{
            name: form((2,), expand=partial(_shift, word, name))
            for name in ("lshift", "rshift", "arshift")
        },
    }
    return [
        Member(
            f"{table}.{name}",
            returns=one(word),
            inline=forms.get(name),
            exposes="nothing",
            keeps_port_rules=True,
        )
        for name in (
            "arshift",
            "band",
            "bnot",
            "bor",
            "bxor",
            "lshift",
            "rshift",
            *others,
        )
    ]


BIT32: Final = _members(
    "bit32", _UNSIGNED, ("extract", "lrotate", "replace", "rrotate")
)
BIT: Final = _members("bit", _SIGNED, ("bswap", "rol", "ror", "tobit"))
