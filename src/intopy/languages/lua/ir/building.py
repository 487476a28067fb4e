"""Constructors for the IR's commonest nodes, which work out their types and effects."""

from __future__ import annotations

from typing import Final, TypeVar

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    ANY,
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    STRING,
    TABLE,
    TRUE,
    Type,
)

Node = TypeVar("Node", bound=ir.Expression)

A_BOOLEAN: Final = Type(BOOLEAN)
A_FUNCTION: Final = Type(FUNCTION)
A_STRING: Final = Type(STRING)
A_TABLE: Final = Type(TABLE)
_A_FLOAT: Final = Type(FLOAT)
_NIL: Final = Type(NIL)


def nil() -> ir.Constant:
    return ir.Constant(_NIL, ir.STABLE, None)


def number(value: float) -> ir.Constant:
    proven = Type(INTEGER, value, value) if isinstance(value, int) else _A_FLOAT
    return ir.Constant(proven, ir.STABLE, value)


def string(value: str) -> ir.Constant:
    return ir.Constant(A_STRING, ir.STABLE, value)


def boolean(value: bool) -> ir.Constant:
    return unboxed(ir.Constant(Type(TRUE if value else FALSE), ir.STABLE, value))


def unboxed(test: Node) -> Node:
    test.is_unboxed = True
    return test


def temporary(hint: str, proven: Type = ANY) -> ir.Temporary:
    return ir.Temporary(proven, ir.STABLE, hint)


def effect_of(*operands: ir.Expression) -> int:
    """That of an operation that has no effect of its own."""
    for operand in operands:
        if operand.effect == ir.EFFECTFUL:
            return ir.EFFECTFUL
    return ir.PURE


def boxed(value: ir.Expression) -> ir.Expression:
    """Any expression as a Lua value."""
    if not value.is_unboxed:
        return value
    if type(value) is ir.Constant:
        return ir.Constant(value.type, ir.STABLE, value.value)
    return ir.Box(value.type, value.effect, value)


def truth(value: ir.Expression) -> ir.Expression:
    """Any expression as a test, which is unboxed."""
    if value.is_unboxed:
        return value
    if type(value) is ir.Box:
        return value.test
    if type(value) is ir.Constant:
        return boolean(value.value is not None and value.value is not False)
    return unboxed(ir.Truth(A_BOOLEAN, value.effect or ir.PURE, value))


def converted(value: ir.Expression, is_unboxed: bool) -> ir.Expression:
    """A value as a variable or parameter takes it."""
    return truth(value) if is_unboxed else boxed(value)


def negation(test: ir.Expression) -> ir.Expression:
    if type(test) is ir.Not:
        return test.test
    if type(test) is ir.Constant:
        return boolean(not test.value)
    effect = test.effect or ir.PURE
    if type(test) is ir.Equal:
        left, right, site = test.left, test.right, test.site
        return unboxed(
            ir.Equal(A_BOOLEAN, effect, left, right, not test.is_negated, site)
        )
    return unboxed(ir.Not(A_BOOLEAN, effect, test))


def chain(is_and: bool, *tests: ir.Expression) -> ir.Chain:
    flat: list[ir.Expression] = []
    for test in tests:
        if type(test) is ir.Chain and test.is_and == is_and:
            flat += test.tests
        else:
            flat.append(test)
    return unboxed(ir.Chain(A_BOOLEAN, effect_of(*tests), is_and, flat))


def pack(listed: list[ir.Expression]) -> ir.Pack:
    return ir.Pack(ANY, effect_of(*listed), listed)


def when(line: int, test: ir.Expression, body: list[ir.Statement]) -> ir.If:
    return ir.If(line, [ir.Branch(line, test, body)], [])


def break_when(line: int, test: ir.Expression, label: ir.Label) -> ir.If:
    """Leaves the innermost loop, which has this label."""
    label.is_left = True
    return when(line, test, [ir.Jump(line, label, "break", "done")])
