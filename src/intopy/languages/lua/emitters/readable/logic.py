"""Comparisons, `and` and `or`, in the forms that Python's own authors would use."""

from __future__ import annotations

import ast
from itertools import groupby

from intopy.emit import build
from intopy.languages.lua.emitters.plain import logic as plain
from intopy.languages.lua.emitters.readable import native
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.emitters.readable.statics import widened
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY_KIND, NIL, NUMBER


def truth(emitter: Annotating, node: ir.Truth) -> ast.expr:
    return emitter.test(node.operand, emitter.value(node.operand))


def chain(emitter: Annotating, node: ir.Chain) -> ast.expr:
    """Makes `x == "a" or x == "b"` one `in`, and its opposite one `not in`."""
    codes: list[ast.expr] = []
    runs = groupby(node.tests, lambda test: _compared(emitter, test, node.is_and))
    for subject, run in runs:
        tests = [*run]
        if subject is None or len(tests) == 1:
            codes += emitter.values(tests)
            continue
        equalities = [test for test in tests if type(test) is ir.Equal]
        strings = build.tuple_of(emitter.values([each.right for each in equalities]))
        operator = ast.NotIn() if node.is_and else ast.In()
        codes.append(
            build.compare(emitter.value(equalities[0].left), operator, strings)
        )
    return plain.chain(emitter, node, codes) if len(codes) > 1 else codes[0]


def _compared(
    emitter: Annotating, test: ir.Expression, differs: bool
) -> ir.Local | None:
    """The variable that the test compares with a literal string, if `in` suits it."""
    match test:
        case ir.Equal(left=ir.Read() as left, right=ir.Constant(value=str(text))) if (
            test.is_negated == differs and text.isascii() and emitter.is_name(left)
        ):
            codes = emitter.values([left, test.right])
            return None if _look_unequal(emitter, test, codes) else left.local
    return None


def equal(emitter: Annotating, node: ir.Equal) -> ast.expr:
    codes = emitter.values([node.left, node.right])
    if _look_unequal(emitter, node, codes):
        return plain.finish_equality(emitter, node, emitter.helper("equal", *codes))
    return plain.equal(emitter, node, codes)


def _look_unequal(emitter: Annotating, node: ir.Equal, codes: list[ast.expr]) -> bool:
    """Whether mypy might refuse `==`, seeing that the two sides can't be equal."""
    left, right = node.left, node.right
    if left.is_unboxed or NIL in (emitter.static_of(left), emitter.static_of(right)):
        return False
    if _is_literal(left) and _is_literal(right):
        return True
    if native.may_be_narrowed(left) or native.may_be_narrowed(right):
        return True
    return any(
        not first & second & ~NIL
        for first in _apparent_kinds(emitter, left, codes[0])
        for second in _apparent_kinds(emitter, right, codes[1])
    )


def _is_literal(node: ir.Expression) -> bool:
    """Whether it is spelled as one. Text with accents may be a helper's call."""
    if type(node) is ir.Conditional:
        return _is_literal(node.when_true) or _is_literal(node.when_false)
    return type(node) is ir.Constant and str(node.value).isascii()


def _apparent_kinds(
    emitter: Annotating, node: ir.Expression, code: ast.expr
) -> list[int]:
    """What mypy may take an operand for. Unlike inference, it ignores closures."""
    kinds = [emitter.static_of(node)]
    if type(node) is ir.Read:
        kinds.append(node.type.kinds)
        if not node.is_stable or node.type.kinds == ANY_KIND:
            kinds += emitter.storage[node.local.variable].narrowings - {NIL}
    elif type(code) is not ast.Call:
        kinds.append(node.type.kinds)
    return [widened(each) | (NUMBER if each & NUMBER else 0) for each in kinds]


def choice(emitter: Annotating, node: ir.Choice) -> ast.expr:
    left, right = emitter.values([node.left, node.right])
    form, holder = emitter.form_of(node), node.holder
    if form == "python":
        return build.boolean_chain(build.AND if node.is_and else build.OR, left, right)
    if form == "helper":
        return emitter.helper("and_then" if node.is_and else "or_else", left, right)
    if not emitter.frame.names.is_free(holder.hint):
        holder.hint = f"found_{holder.hint.strip('_')}"
    tested, kept = plain.hold_left(emitter, node, left)
    test = emitter.test(node.left, tested)
    if node.is_and:
        return ast.IfExp(test, right, kept)
    if tested is left:
        return ast.IfExp(test, kept, right)
    # mypy would take a name before its `:=` for that of an outer scope.
    return ast.IfExp(build.negation(test), right, kept)
