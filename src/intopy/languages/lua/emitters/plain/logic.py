"""Comparisons, truth, `and`, `or` and `not`."""

from __future__ import annotations

import ast

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, NIL


def order(emitter: Emitter, node: ir.Order, codes: list[ast.expr]) -> ast.expr:
    if not node.kinds:
        return emitter.mark(emitter.helper(node.operator.helper, *codes), node.site)
    left = emitter.coerce(node.left, codes[0], node.kinds)
    return native(node.operator, left, emitter.coerce(node.right, codes[1], node.kinds))


def equal(emitter: Emitter, node: ir.Equal, codes: list[ast.expr]) -> ast.expr:
    left, right = node.left, node.right
    if _is_singleton(left):
        left, right, codes = right, left, codes[::-1]
    # Python warns of `is` beside a literal.
    is_identity = _is_singleton(right) and (
        left.type.may_be(NIL | BOOLEAN) or type(codes[0]) is ast.Name
    )
    test = build.compare(codes[0], ast.Is() if is_identity else ast.Eq(), codes[1])
    return finish_equality(emitter, node, test)


def finish_equality(emitter: Emitter, node: ir.Equal, test: ast.expr) -> ast.expr:
    if node.site is not None:
        emitter.mark(test, node.site)
    return build.negation(test) if node.is_negated else test


def _is_singleton(node: ir.Expression) -> bool:
    return type(node) is ir.Constant and node.constant is None and not node.is_unboxed


def truth(emitter: Emitter, node: ir.Truth, codes: list[ast.expr]) -> ast.expr:
    return test_of(emitter, node.operand, codes[0])


def test_of(emitter: Emitter, node: ir.Expression, code: ast.expr) -> ast.expr:
    """Whether Lua takes a value as true."""
    if node.type.may_be(FALSE) or not node.type.may_be(NIL):
        return emitter.helper("truthy", code)
    return conditions.is_not_none(code)


def box(emitter: Emitter, node: ir.Box, codes: list[ast.expr]) -> ast.expr:
    return emitter.helper("boolean", *codes)


def negation(emitter: Emitter, node: ir.Not, codes: list[ast.expr]) -> ast.expr:
    return build.negation(*codes)


def chain(emitter: Emitter, node: ir.Chain, codes: list[ast.expr]) -> ast.expr:
    return build.boolean_chain(build.AND if node.is_and else build.OR, *codes)


def conditional(
    emitter: Emitter, node: ir.Conditional, codes: list[ast.expr]
) -> ast.expr:
    return ast.IfExp(*codes)


def choice(emitter: Emitter, node: ir.Choice, codes: list[ast.expr]) -> ast.expr:
    tested, kept = hold_left(emitter, node, codes[0])
    arms = (codes[1], kept) if node.is_and else (kept, codes[1])
    return ast.IfExp(test_of(emitter, node.left, tested), *arms)


def hold_left(
    emitter: Emitter, node: ir.Choice, code: ast.expr
) -> tuple[ast.expr, ast.expr]:
    """The code that evaluates the left operand, and the code that reads it again."""
    if type(code) is ast.Name:
        return code, build.name(code.id)
    name = emitter.name_of(node.holder)
    return ast.NamedExpr(build.target(name), code), build.name(name)
