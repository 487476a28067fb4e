"""Arithmetic that is cut to 64 bits or fewer uses machine words.

mypyc keeps an `int` of 62 bits or more on the heap, so a hash would allocate at nearly
every step. But `wrap` and masks keep only low bits, which words give exactly.
"""

from __future__ import annotations

import ast
from copy import deepcopy
from typing import Final

from intopy.emit.idioms.trees import replace_children
from intopy.emit.walking import CHILDREN, walk
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.constants import assignments, find_integers
from intopy.host.building.rewrites.editing import (
    SCOPES,
    Function,
    add_to_top,
    call,
    expression,
    own_nodes,
    replace_statements,
    statements,
)
from intopy.host.building.rewrites.speed.words.ranges import Fits, Ranges
from intopy.host.building.rewrites.speed.words.variables import (
    find_ranges,
    steady_locals,
)

_MASK: Final = (1 << 64) - 1
_SIGNED: Final = "_intopy_i64"
_WORD: Final = "_intopy_u64"
# Each module has its own, so that the C compiler can inline them. `native/fast_paths`
# has a macro for the one that gives bits.
_SUPPORT: Final = f"""
MYPY = False
if MYPY:
    from builtins import int as _intopy_int
    from mypy_extensions import i64 as {_SIGNED}, u64 as {_WORD}
def _intopy_fits(integer: '_intopy_int') -> bool:
    try:
        {_SIGNED}(integer)
    except (OverflowError, ValueError):
        return False
    return True
def _intopy_bits(integer: '_intopy_int') -> '{_WORD}':
    return {_WORD}(integer & {_MASK})
def _intopy_count(count: '_intopy_int') -> '{_WORD}':
    if count < 0:
        raise ValueError('negative shift count')
    return {_WORD}(count if count < 64 else 64)
"""


def use_words(package: Package) -> None:
    constants = find_integers(package)
    for module in package.compiled:
        for node in walk([module.tree]):
            if isinstance(node, ast.FunctionDef):
                steady = steady_locals(node)
                ranges = Ranges(package.types, constants, steady)
                _Function(module, ranges).rewrite(node, steady)


class _Function:
    def __init__(self, module: Module, ranges: Ranges) -> None:
        self._module, self._ranges = module, ranges
        # The variables that hold the low bits of their integers.
        self._words: set[str] = set()
        # The values that are assigned to those, each with its statement.
        self._stored: dict[ast.expr, ast.AST] = {}

    def rewrite(self, function: Function, steady: set[str]) -> None:
        ranges = self._ranges
        if any(
            ranges.operands(it) and ranges.is_wide(it) for it in own_nodes(function)
        ):
            self._expand_updates(function, steady)
            find_ranges(function, steady, ranges)
            wide = Fits.SIGNED, Fits.UNSIGNED
            self._words = {name for name, it in ranges.variables.items() if it in wide}
        given = self._stored = {
            value: node
            for node in own_nodes(function)
            for target, value in assignments(node)
            if target.id in self._words
        }
        for statement in function.body:
            self._convert(statement)
        for node in given.values():
            if isinstance(node, ast.AnnAssign):
                node.annotation = ast.Constant(_WORD)
        declared = {it.target.id for it in given.values() if hasattr(it, "target")}
        for name in sorted(self._words - declared):
            add_to_top(self._module, _SUPPORT)
            start = header_length(function)
            function.body[start:start] = statements(f"{name}: {_WORD!r}")

    def _expand_updates(self, function: Function, steady: set[str]) -> None:
        """`x &= mask` is an assignment like any other, for an integer."""
        own = set(own_nodes(function))

        def expanded(node: ast.stmt) -> list[ast.stmt] | None:
            match node:
                case ast.AugAssign(ast.Name(name) as old, operator, value):
                    operation = ast.BinOp(old, operator, value)
                    if (
                        node in own
                        and name in steady
                        and self._ranges.operands(operation)
                    ):
                        old.ctx = ast.Load()
                        return [ast.Assign([ast.Name(name, ast.Store())], operation)]
            return None

        replace_statements(function, expanded)

    def _convert(self, node: ast.AST) -> None:
        if not isinstance(node, SCOPES):
            replace_children(node, self._value)
            for child in CHILDREN[type(node)](node):
                if not isinstance(child, ast.expr):
                    self._convert(child)

    def _value(self, node: ast.expr) -> ast.expr:
        """The expression, with the same value, but using words where they gain."""
        ranges = self._ranges
        if node in self._stored:
            return self._bits(node, None)
        if isinstance(node, ast.Name):
            is_word = node.id in self._words and isinstance(node.ctx, ast.Load)
            return _integer(node, ranges.variables[node.id]) if is_word else node
        if ranges.operands(node) and self._gains(node):
            is_wide = ranges.is_wide(node)
            assumed: set[str] | None = set() if is_wide else None
            if fits := ranges.fits(node):
                return self._in_words(node, fits, assumed)
            if is_wide and (fits := ranges.fits(node, assumed)):
                return self._in_words(node, fits, assumed)
        self._convert(node)
        return node

    def _gains(self, node: ast.expr) -> bool:
        return self._ranges.is_wide(node) or any(
            isinstance(getattr(part, "op", None), ast.Mult | ast.LShift)
            or getattr(part, "id", None) in self._words
            for part in self._ranges.parts(node)
        )

    def _in_words(
        self, node: ast.expr, fits: Fits, assumed: set[str] | None
    ) -> ast.expr:
        # mypy's types know nothing of a copy, so only its variables are converted.
        plain = deepcopy(node)
        quick = _integer(self._bits(node, assumed), fits)
        if not assumed:
            return quick
        self._convert(plain)
        return ast.IfExp(expression(" and ".join(sorted(assumed))), quick, plain)

    def _bits(self, node: ast.expr, assumed: set[str] | None) -> ast.expr:
        """The low 64 bits of an integer."""
        add_to_top(self._module, _SUPPORT)
        ranges = self._ranges
        if (value := ranges.constant(node)) is not None:
            return _word(value)
        if isinstance(node, ast.Name) and node.id in self._words:
            return node
        match node, ranges.operands(node):
            case ast.Call(), [operand]:
                return self._bits(operand, assumed)
            case ast.UnaryOp(ast.USub()), [operand]:
                return ast.BinOp(_word(0), ast.Sub(), self._bits(operand, assumed))
            case ast.UnaryOp(), [operand]:
                return ast.BinOp(self._bits(operand, assumed), ast.BitXor(), _word(-1))
            case ast.BinOp(op=ast.Mod()), [left, _]:
                mask = _word(ranges.mask(node))
                return ast.BinOp(self._bits(left, assumed), ast.BitAnd(), mask)
            case ast.BinOp(op=ast.LShift() as shift), [left, count]:
                return ast.BinOp(self._bits(left, assumed), shift, self._count(count))
            case ast.BinOp(op=ast.RShift() as shift), [left, count]:
                if fits := ranges.fits(left) or ranges.fits(left, assumed):
                    bits, by = self._bits(left, assumed), self._count(count)
                    if fits != Fits.SIGNED:
                        return ast.BinOp(bits, shift, by)
                    signed = ast.BinOp(call(_SIGNED, bits), shift, call(_SIGNED, by))
                    return call(_WORD, signed)
            case ast.BinOp(op=operator), [left, right]:
                bits = self._bits(left, assumed)
                return ast.BinOp(bits, operator, self._bits(right, assumed))
        self._convert(node)
        return call("_intopy_bits", node)

    def _count(self, node: ast.expr) -> ast.expr:
        count = self._ranges.constant(node)
        if count is not None and count >= 0:
            return _word(min(count, 64))
        return call("_intopy_count", self._value(node))


def _word(value: int) -> ast.expr:
    return call(_WORD, ast.Constant(value & _MASK))


def _integer(bits: ast.expr, fits: Fits) -> ast.expr:
    return call("_intopy_int", call(_SIGNED, bits) if fits & Fits.SIGNED else bits)
