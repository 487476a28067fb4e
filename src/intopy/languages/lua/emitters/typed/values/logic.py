"""Tests, `and` and `or`. In Lua only nil and false are false."""

from __future__ import annotations

import ast
from itertools import groupby

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import fits
from intopy.languages.lua.emitters.typed.library.base import number_or
from intopy.languages.lua.emitters.typed.library.text import searching
from intopy.languages.lua.emitters.typed.type_names import key_of, seen_by_mypy
from intopy.languages.lua.emitters.typed.values import (
    calls,
    comparisons,
    tables,
)
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    DYNAMIC,
    Type,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSE,
    FALSY,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
)


def boolean(emitter: Spelling, node: ir.Expression) -> Typed:
    return Typed(test(emitter, node, True), A_BOOLEAN)


def test(emitter: Spelling, node: ir.Expression, is_strict: bool = False) -> ast.expr:
    """If strict, it is a `bool`."""
    match node:
        case ir.Truth(operand=inner) | ir.Box(test=inner):
            return test(emitter, inner, is_strict)
        case ir.Not():
            return build.negation(test(emitter, node.test, _is_negation(node.test)))
        case ir.Chain():
            return _chain(emitter, node, is_strict)
        case ir.Choice():
            parts = [test(emitter, each, is_strict) for each in (node.left, node.right)]
            return build.boolean_chain(build.AND if node.is_and else build.OR, *parts)
        case ir.Conditional() if chained := _as_chain(node):
            parts = [test(emitter, each, is_strict) for each in (node.test, chained[1])]
            return build.boolean_chain(chained[0], *parts)
        case ir.Equal():
            code = comparisons.equal(emitter, node)
            return build.negation(code) if node.is_negated else code
        case ir.Order():
            return comparisons.order(emitter, node, is_strict)
        case linked.IsInstance():
            return comparisons.is_instance(emitter, node)
        case ir.Index() if found := tables.membership(emitter, node, FALSY):
            return found
    if not is_strict and (found := comparisons.unless_empty(emitter, node)):
        return found
    return calls.is_found(emitter, node) or truth(
        emitter, emitter.typed(node), is_strict
    )


def _is_negation(node: ir.Expression) -> bool:
    """`not not x` loses both, and must still be a `bool`."""
    return type(node) is ir.Not or type(node) is ir.Box


def truth(emitter: Spelling, value: Typed, is_strict: bool = False) -> ast.expr:
    code, static, _ = value
    if static.is_dynamic:
        return emitter.helper("truthy", code)
    if (
        type(code) is ast.IfExp
        and type(code.orelse) is ast.Constant
        and code.orelse.value is None
        and type(code.body) is ast.Subscript
        and static.is_only(BOOLEAN | NIL)
        and not is_strict
    ):
        return build.boolean_chain(build.AND, code.test, code.body)
    if type(code) is ast.Constant:
        return ast.Constant(code.value is not None and code.value is not False)
    if static.is_only(BOOLEAN) or static.is_only(BOOLEAN | NIL) and not is_strict:
        return code
    if not static.may_be(FALSY) and not any(
        type(it) is ast.Name for it in ast.walk(code)
    ):
        return ast.Constant(True)
    if not static.may_be(FALSE):
        return conditions.is_not_none(code)
    if not static.may_be(NIL):
        return conditions.is_same(code, ast.Constant(False), False)
    first, again = emitter.twice(code)
    is_not_false = conditions.is_same(again, ast.Constant(False), False)
    return conditions.all_of([conditions.is_not_none(first), is_not_false])


def _chain(emitter: Spelling, node: ir.Chain, is_strict: bool) -> ast.expr:
    """Makes `x == "a" or x == "b"` one `in`, and its opposite one `not in`."""

    def subject(each: ir.Expression) -> ir.Local | None:
        match each:
            case ir.Equal(left=ir.Read() as left, right=ir.Constant(value=str())) if (
                each.is_negated == node.is_and and emitter.types[left].kinds == STRING
            ):
                return left.local
        return None

    def is_settled(each: ir.Expression) -> bool:
        if type(each) is not ir.Truth or type(each.operand) is not ir.Read:
            return False
        value = emitter.types[each.operand]
        return node.is_and and bool(value.kinds) and not value.may_be(FALSY)

    needed = [each for each in node.tests if not is_settled(each)] or node.tests
    codes: list[ast.expr] = []
    for local, run in groupby(needed, subject):
        tests = [*run]
        equalities = [each for each in tests if type(each) is ir.Equal]
        if local is None or len(tests) == 1:
            codes += (test(emitter, each, is_strict) for each in tests)
            continue
        texts = build.tuple_of(emitter.typed(each.right).code for each in equalities)
        operator = ast.NotIn() if node.is_and else ast.In()
        codes.append(
            build.compare(emitter.used(equalities[0].left, STRING), operator, texts)
        )
    operation = build.AND if node.is_and else build.OR
    return build.boolean_chain(operation, *codes) if len(codes) > 1 else codes[0]


def _either(
    emitter: Spelling, node: ir.Expression, test: ast.expr, *arms: Typed
) -> Typed:
    wanted = seen_by_mypy(emitter.types[node])
    codes = [emitter.convert(arm, wanted) for arm in arms]
    return Typed(ast.IfExp(test, *codes), wanted, _are_evident(wanted, *arms))


def _are_evident(wanted: Type, *arms: Typed) -> bool:
    return all(it.is_evident and key_of(it.type) == key_of(wanted) for it in arms)


def _as_chain(node: ir.Conditional) -> tuple[ast.boolop, ir.Expression] | None:
    """The operator and the other arm, if it was `test and arm` or `test or arm`."""
    if type(node.when_false) is ir.Constant and node.when_false.value is False:
        return build.AND, node.when_true
    if type(node.when_true) is ir.Constant and node.when_true.value is True:
        return build.OR, node.when_false
    return None


def conditional(emitter: Spelling, node: ir.Conditional) -> Typed:
    if (found := _as_chain(node)) and emitter.types[found[1]].is_only(BOOLEAN):
        return boolean(emitter, node)
    condition = test(emitter, node.test)
    arms = map(emitter.typed, (node.when_true, node.when_false))
    return _either(emitter, node, condition, *arms)


def choice(emitter: Spelling, node: ir.Choice) -> Typed:
    types, left = emitter.types, node.left
    wanted = seen_by_mypy(types[node])
    if types[left].is_only(BOOLEAN) and types[node.right].is_only(BOOLEAN):
        return boolean(emitter, node)
    if node.is_and and (kept := types[left].kinds & FALSY) != FALSY:
        if not kept and type(left) is ir.Read and types[left].kinds:
            return emitter.typed(node.right)
        condition = test(emitter, left)
        if not kept:
            never = Typed(emitter.support("unreachable"), Type(0))
            return _either(emitter, node, condition, emitter.typed(node.right), never)
        settled = Typed(ast.Constant(None if kept == NIL else False), Type(kept), False)
        return _either(emitter, node, condition, emitter.typed(node.right), settled)
    if not node.is_and and types[left].kinds and not types[left].may_be(FALSY):
        return emitter.typed(left)
    match left:
        case ir.Choice(is_and=True, left=guard, right=arm) | ir.Conditional(
            test=guard, when_true=arm, when_false=ir.Constant(value=False)
        ) if not node.is_and:
            return _guarded(emitter, node, guard, arm)
    if not node.is_and and (found := tables.with_default(emitter, node)):
        return found
    search = None if node.is_and else calls.first_result(emitter, left)
    if search and (parts := searching.if_found(search)):
        return _either(emitter, node, parts[0], emitter.typed(node.right), parts[1])
    is_simple = isinstance(node.right, (ir.Constant, ir.Read))
    if search and is_simple and (found := number_or(search, emitter.typed(node.right))):
        return found
    first, second = emitter.typed(left), emitter.typed(node.right)
    if first.type.is_dynamic and wanted.is_dynamic and node.right.is_stable:
        helper = "and_then" if node.is_and else "or_else"
        return Typed(
            emitter.helper(helper, first.code, emitter.convert(second, DYNAMIC)),
            DYNAMIC,
        )
    if (
        not node.is_and
        and not wanted.is_dynamic
        and (
            _has_python_truth(emitter, first.type) or _is_empty(first.type, node.right)
        )
        and fits(first.type.truthy(), wanted)
    ):
        codes = first.code, emitter.convert(second, wanted)
        return Typed(build.boolean_chain(build.OR, *codes), wanted, False)
    tested, again = emitter.twice(first.code, node.holder.hint)
    condition, same = truth(emitter, first._replace(code=tested)), first._replace(
        code=again
    )
    if node.is_and:
        return _either(emitter, node, condition, second, same)
    if type(tested) is ast.NamedExpr:
        # mypy would take a name before its `:=` for that of an outer scope.
        return _either(emitter, node, build.negation(condition), second, same)
    return _either(emitter, node, condition, same, second)


def _guarded(
    emitter: Spelling, node: ir.Choice, guard: ir.Expression, arm: ir.Expression
) -> Typed:
    """`guard and arm or right`."""
    condition, first = test(emitter, guard), emitter.typed(arm)
    if not emitter.types[arm].may_be(FALSY):
        return _either(emitter, node, condition, first, emitter.typed(node.right))
    tested, again = emitter.twice(first.code, node.holder.hint)
    is_true = truth(emitter, first._replace(code=tested))
    condition = build.boolean_chain(build.AND, condition, is_true)
    arms = first._replace(code=again), emitter.typed(node.right)
    if type(tested) is ast.NamedExpr:
        return _either(emitter, node, build.negation(condition), *arms[::-1])
    return _either(emitter, node, condition, *arms)


def _is_empty(value: Type, default: ir.Expression) -> bool:
    """Whether the default is the one value of a type that Python takes as false."""
    kinds = {int: INTEGER, str: STRING}.get(type(default.constant))
    return not default.constant and value.truthy().kinds == kinds


def _has_python_truth(emitter: Spelling, value: Type) -> bool:
    shape = value.shape
    if value.may_be(BOOLEAN | NUMBER | STRING | FUNCTION) or value.is_never:
        return False
    if shape is not None and shape.form not in ("record", "tuple"):
        return False
    if not emitter.types.type_variables.isdisjoint(value.instances):
        return False
    family = (it for cls in value.instances for it in emitter.types.layouts[cls].family)
    return not any(each.find_method("__len") for each in family)
