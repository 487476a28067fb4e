"""Which integer expressions are known to fit in a machine word."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Set
from enum import IntFlag
from typing import Final

from intopy.host.building.inference import Types

# The low 64 bits of their result depend only on those of their operands.
_MODULAR: Final = (ast.Add, ast.Sub, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
_SHIFTS: Final = (ast.LShift, ast.RShift)
# mypyc keeps an `int` of this size or more on the heap.
_LARGE: Final = 1 << 62


class Fits(IntFlag):
    """The readings of an integer's low 64 bits that give the integer itself."""

    NEITHER = 0
    SIGNED = 1
    UNSIGNED = 2
    BOTH = 3


def _fits_of(value: int) -> Fits:
    signed, unsigned = -(1 << 63) <= value < 1 << 63, 0 <= value < 1 << 64
    return Fits(signed * Fits.SIGNED | unsigned * Fits.UNSIGNED)


class Ranges:
    """For one function."""

    def __init__(
        self, types: Types, constants: Mapping[str, int], steady: Set[str]
    ) -> None:
        self._types, self._constants = types, constants
        # The locals that no call can change, and what all their values fit.
        self._steady = steady
        self.variables: dict[str, Fits] = {}

    def is_integer(self, node: ast.AST) -> bool:
        is_literal = isinstance(node, ast.Constant) and type(node.value) is int
        return is_literal or self._types.has_class(node, "builtins.int")

    def constant(self, node: ast.AST) -> int | None:
        match node:
            case ast.Constant(int(value)) if type(value) is int:
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
                return -value
            case ast.BinOp(ast.Constant(2), ast.Pow(), ast.Constant(int(bits))):
                return 1 << bits if 0 <= bits <= 64 and self.is_integer(node) else None
            case ast.Name():
                return self._constants.get(self._types.full_name(node))
        return None

    def operands(self, node: ast.AST) -> list[ast.expr]:
        """Those of an operation that a machine word can do, and otherwise none."""
        found: list[ast.expr] = []
        match node:
            case ast.BinOp(left, operator, right):
                if isinstance(operator, _MODULAR + _SHIFTS) or self.mask(node):
                    found = [left, right]
            case ast.UnaryOp(ast.USub() | ast.Invert(), operand):
                found = [operand]
            case ast.Call(function, [argument], []):
                is_wrap = self._types.full_name(function).endswith(
                    ("._intopy.integers.wrap", "intopy.runtime.integers.wrap")
                )
                found = [argument] if is_wrap else []
        return found if all(map(self.is_integer, found)) else []

    def mask(self, node: ast.AST) -> int:
        """What a remainder by a power of two keeps, and otherwise 0."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            divisor = self.constant(node.right) or 0
            if 0 < divisor <= 1 << 64 and divisor.bit_count() == 1:
                return divisor - 1
        return 0

    def parts(self, node: ast.AST) -> list[ast.AST]:
        found = [node]
        for each in found:
            found += self.operands(each)
        return found

    def is_wide(self, node: ast.AST) -> bool:
        """Whether it shows that it deals in all 64 bits."""
        return any(
            (isinstance(part, ast.Call) and self.operands(part))
            or abs(self.constant(part) or 0) >= _LARGE
            for part in self.parts(node)
        )

    def fits(self, node: ast.AST, assumed: set[str] | None = None) -> Fits:
        """With `assumed`, it may add conditions on variables there, as their text."""
        if (value := self.constant(node)) is not None:
            return _fits_of(value)
        if isinstance(node, ast.Name):
            if assumed is not None and self._is_unknown(node):
                assumed.add(f"_intopy_fits({node.id})")
                return Fits.SIGNED
            return self.variables.get(node.id, Fits.NEITHER)
        match node, self.operands(node):
            case ast.Call(), [_]:
                return Fits.SIGNED
            case ast.UnaryOp(ast.Invert()), [operand]:
                return self.fits(operand, assumed) & Fits.SIGNED
            case ast.BinOp(op=ast.Mod()), [_, _]:
                return _fits_of(self.mask(node))
            case ast.BinOp(op=ast.BitAnd()), [left, right]:
                # One that is not negative is a mask, whatever the other is.
                masks = [
                    it for it in map(self.fits, (left, right)) if it & Fits.UNSIGNED
                ]
                if masks:
                    return max(masks)
                return self.fits(left, assumed) & self.fits(right, assumed)
            case ast.BinOp(op=ast.BitOr() | ast.BitXor()), [left, right]:
                return self.fits(left, assumed) & self.fits(right, assumed)
            case ast.BinOp(op=ast.RShift()), [left, count]:
                found = self.fits(left, assumed)
                if found == Fits.UNSIGNED and self._is_positive(count, assumed):
                    return Fits.BOTH
                return found
        return Fits.NEITHER

    def _is_positive(self, node: ast.expr, assumed: set[str] | None) -> bool:
        if (
            isinstance(node, ast.Name)
            and assumed is not None
            and self._is_unknown(node)
        ):
            assumed.add(f"{node.id} > 0")
            return True
        return (self.constant(node) or 0) > 0

    def _is_unknown(self, node: ast.Name) -> bool:
        """Whether a test before an expression would tell more of this operand."""
        is_known = self.variables.get(node.id)
        return not is_known and node.id in self._steady and self.is_integer(node)
