"""Run-time type checks of operands. `-O` inlines the test for the usual type."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme.codegen.context import Lowering, Operand

# The helper for each set of kinds, and the types that need no call.
_CHECKS: Final = {
    k.NUMBER: ("as_number", "int", "float"),
    k.REAL: ("as_real", "int", "float"),
    k.NATURAL: ("as_index", "int"),
    k.PAIR: ("as_pair", "Pair"),
    k.VECTOR: ("as_vector", "list"),
    k.BYTEVECTOR: ("as_bytevector", "bytearray"),
    k.STRING: ("as_string", "String"),
    k.CHAR: ("as_char", "str"),
}


def class_named(lowering: Lowering, name: str) -> ast.expr:
    return lowering.runtime("values", name) if name[0].isupper() else build.name(name)


def has_type(value: ast.expr, kind: ast.expr) -> ast.expr:
    return build.compare(build.call(build.name("type"), value), ast.Is(), kind)


def is_instance(lowering: Lowering, value: ast.expr, kind: ast.expr) -> ast.expr:
    if lowering.is_direct:
        return has_type(value, kind)
    return build.call(build.name("isinstance"), value, kind)


def all_of(tests: list[ast.expr]) -> ast.expr:
    return tests[0] if len(tests) == 1 else build.boolean_chain(ast.And(), *tests)


def any_of(tests: list[ast.expr]) -> ast.expr:
    return tests[0] if len(tests) == 1 else build.boolean_chain(ast.Or(), *tests)


def checked(lowering: Lowering, operand: Operand, wanted: k.Kinds) -> ast.expr:
    if operand.within(wanted):
        return operand.expression
    helper, *types = _CHECKS[wanted]
    if not lowering.is_optimised or not operand.kinds & wanted:
        return lowering.helper("values", helper, operand.expression)
    first, again = lowering.twice(operand.expression)
    if type(first) is ast.NamedExpr and (declared := lowering.annotation(k.ANY)):
        # A type checker may check an operand twice, and infer nothing the second time.
        target = build.target(first.target.id)
        lowering.current.declarations.append(ast.AnnAssign(target, declared, None, 1))
    tests: list[ast.expr] = []
    if not operand.within(k.INT):
        choices = []
        for name in types:
            choices.append(has_type(first, class_named(lowering, name)))
            first = again
        tests.append(any_of(choices))
    if wanted == k.NATURAL:
        tests.append(build.compare(first, ast.GtE(), ast.Constant(0)))
    return ast.IfExp(all_of(tests), again, lowering.helper("values", helper, again))


def checked_record(lowering: Lowering, operand: Operand, kind: ast.expr) -> ast.expr:
    if not lowering.is_direct:
        return lowering.helper("values", "as_instance", operand.expression, kind)
    first, again = lowering.twice(operand.expression)
    failure = lowering.helper("values", "as_instance", again, kind)
    return ast.IfExp(has_type(first, kind), again, failure)
