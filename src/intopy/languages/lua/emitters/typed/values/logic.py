"""Tests, comparisons, `and` and `or`. In Lua only nil and false are false."""

from __future__ import annotations

import ast
from itertools import groupby
from typing import Final

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import fits, is_boolean
from intopy.languages.lua.emitters.typed.library.base import number_or
from intopy.languages.lua.emitters.typed.library.text import searching
from intopy.languages.lua.emitters.typed.type_names import key_of, seen_by_mypy
from intopy.languages.lua.emitters.typed.values import calls, dynamic, operators, tables
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    ANY_TABLE,
    CLASS,
    DYNAMIC,
    INSTANCE,
    KINDS_NAMED,
    SCALAR,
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
    TABLE,
)

_ORDERS: Final = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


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
            code = _equal(emitter, node)
            return build.negation(code) if node.is_negated else code
        case ir.Order():
            return _order(emitter, node, is_strict)
        case linked.IsInstance():
            return _is_instance(emitter, node)
        case ir.Index() if found := tables.membership(emitter, node, FALSY):
            return found
    if not is_strict and (found := _unless_empty(emitter, node)):
        return found
    return calls.is_found(emitter, node) or truth(
        emitter, emitter.typed(node), is_strict
    )


def _unless_empty(emitter: Spelling, node: ir.Expression) -> ast.expr | None:
    """For `next(table)`, which is true just when Python takes the table so."""
    types = emitter.types
    call = node.source if type(node) is ir.First else node
    found = types.call_of(call, "next")
    if not found or call in types.dynamic or types[node].may_be(FALSE):
        return None
    return emitter.used(found[0], TABLE) if types[found[0]].shape else None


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


def _equal(emitter: Spelling, node: ir.Equal) -> ast.expr:
    for one, other in ((node.left, node.right), (node.right, node.left)):
        if type(other) is ir.Constant and (
            found := _equals_constant(emitter, one, other)
        ):
            return found
    left, right = emitter.typed(node.left), emitter.typed(node.right)
    operator = (
        None if node in emitter.types.dynamic else _equality(left.type, right.type)
    )
    if node in emitter.types.callees and node not in emitter.types.dynamic:
        operator = ast.Eq()
    if operator and not emitter.types.type_variables.isdisjoint(left.type.instances):
        operator = ast.Eq()
    are_literal = type(left.code) is type(right.code) is ast.Constant
    if operator is not None and not are_literal:
        return build.compare(left.code, operator, right.code)
    if found := _equal_scalars(emitter, node, left, right):
        return found
    codes = [emitter.convert(each, DYNAMIC) for each in (left, right)]
    if left.type.is_dynamic and type(node.left) is not ir.Read:
        return build.compare(codes[0], ast.Eq(), codes[1])
    if (left.type.is_dynamic or right.type.is_dynamic) and not any(
        type(each) is ir.Read and each.local in emitter.narrowed_values
        for each in (node.left, node.right)
    ):
        return build.compare(codes[0], ast.Eq(), codes[1])
    # mypy would object that the two can't be equal.
    return emitter.helper("equal", *codes)


def _equal_scalars(
    emitter: Spelling, node: ir.Equal, left: Typed, right: Typed
) -> ast.expr | None:
    """For those that may be booleans and numbers. Python takes True for 1."""
    kinds = left.type.kinds | right.type.kinds
    if kinds & ~SCALAR or not left.type.kinds & right.type.kinds & (NUMBER | STRING):
        return None
    constants = [each.constant for each in (node.left, node.right)]
    if any(each not in (None, 0, 1) for each in constants):
        return build.compare(left.code, ast.Eq(), right.code)
    if emitter.runs_code(node.right) or not kinds & BOOLEAN:
        return None
    codes, tests = [], []
    for each in (left, right):
        code = each.code
        if each.type.may_be(BOOLEAN):
            code, again = emitter.twice(code)
            tests.append(is_boolean(emitter, again))
        codes.append(code)
    agree = (
        build.compare(tests[0], ast.Eq(), tests[1])
        if len(tests) == 2
        else build.negation(tests[0])
    )
    return conditions.all_of([build.compare(codes[0], ast.Eq(), codes[1]), agree])


def _equality(left: Type, right: Type) -> ast.cmpop | None:
    """Python's operator, if one means the same and mypy accepts it."""
    left, right = seen_by_mypy(left), seen_by_mypy(right)
    if left.is_dynamic or right.is_dynamic:
        return None
    shared, kinds = left.kinds & right.kinds, left.kinds | right.kinds
    if left.shape is not right.shape:
        shared &= ~TABLE
    if not any(
        a in b.ancestry or b in a.ancestry
        for a in left.instances
        for b in right.instances
    ):
        shared &= ~INSTANCE
    if not shared & ~NIL or kinds & BOOLEAN and kinds & NUMBER:
        return None
    if not shared & (NUMBER | STRING):
        return ast.Eq() if kinds == BOOLEAN else ast.Is()
    # Python compares any two lists or dicts by their contents.
    shapes = [it.shape for it in (left, right)]
    by_identity = any(it is None or it.form in ("record", "table") for it in shapes)
    return ast.Eq() if by_identity else None


def _equals_constant(
    emitter: Spelling, node: ir.Expression, constant: ir.Constant
) -> ast.expr | None:
    wanted = constant.value
    if isinstance(wanted, str) and (tested := emitter.types.call_of(node, "type")):
        kinds = KINDS_NAMED.get(wanted)
        return (
            _has_kinds(emitter, tested[0], kinds)
            if kinds and len(tested) == 1
            else None
        )
    if wanted is not None and not isinstance(wanted, bool):
        return None
    if (
        wanted is None
        and type(node) is ir.Index
        and (found := tables.membership(emitter, node, NIL))
    ):
        return build.negation(found)
    if wanted is None and (found := calls.is_found(emitter, node)):
        return build.negation(found)
    if wanted is None and (found := _unless_empty(emitter, node)):
        # Negating a `not` would leave the table itself, where a `bool` is wanted.
        return build.compare(emitter.python("len", found), ast.Eq(), ast.Constant(0))
    value = emitter.typed(node)
    if type(value.code) is ast.Constant:
        return ast.Constant(value.code.value is wanted)
    if wanted is None:
        return conditions.is_none(value.code)
    if value.type.is_dynamic or not value.type.may_be(BOOLEAN):
        return emitter.helper(
            "equal", emitter.convert(value, DYNAMIC), emitter.value(constant)
        )
    return conditions.is_same(value.code, ast.Constant(wanted))


def _has_kinds(emitter: Spelling, node: ir.Expression, kinds: int) -> ast.expr | None:
    """For `type(x) == "name"`."""
    if type(node) is ir.Spread or kinds == FUNCTION and emitter.types[node].is_dynamic:
        return None
    if kinds == NIL:
        return conditions.is_none(emitter.typed(node).code)
    if not node.is_stable and emitter.runs_code(node):
        return None
    code, static, _ = emitter.typed(node)
    classes: ast.expr | None
    if static.is_dynamic:
        if kinds == FUNCTION:
            return None
        names = {BOOLEAN: "Boolean", ANY_TABLE: "Table"}
        if type(node) is ir.Read:
            emitter.narrowed_values.add(node.local)
        classes = emitter.runtime(names[kinds]) if kinds in names else None
        classes = classes or type_names.classes_of(emitter, Type(kinds))
    elif kinds == BOOLEAN:
        classes = emitter.builtin("bool")
    elif kinds & SCALAR:
        if kinds == NUMBER and static.may_be(BOOLEAN):
            return _is_number(emitter, code)
        classes = type_names.classes_of(emitter, Type(kinds))
    elif not static.may_be(kinds):
        return ast.Constant(False)
    elif static.present().is_only(kinds):
        return conditions.is_not_none(code)
    else:
        classes = type_names.classes_of(emitter, static.only(kinds))
    if classes is None:
        return None
    found = emitter.python("isinstance", code, classes)
    emitter.checks.tests[found] = kinds
    return found


def _is_number(emitter: Spelling, code: ast.expr) -> ast.expr:
    """For a value that may be a `bool`, which Python takes for an `int`."""
    code, again = emitter.twice(code)
    classes = build.tuple_of(map(emitter.builtin, ("int", "float")))
    found = emitter.python("isinstance", code, classes)
    emitter.checks.tests[found] = NUMBER | BOOLEAN
    return conditions.all_of([found, build.negation(is_boolean(emitter, again))])


def _order(emitter: Spelling, node: ir.Order, is_strict: bool) -> ast.expr:
    left, right, types = node.left, node.right, emitter.types
    if emitter.is_dynamic(node, left, right):
        return dynamic.operation(emitter, node.operator.helper, left, right).code
    if node in types.callees:
        wanted = types.callees[node].find().parameters[1].declared.type
        is_reflected = node.operator.symbol[0] == ">"
        codes = [
            emitter.used(each, INSTANCE) if is_receiver else emitter.given(each, wanted)
            for each, is_receiver in ((left, not is_reflected), (right, is_reflected))
        ]
        return native(node.operator, *codes)
    if not (types[left].may_be(NUMBER) and types[right].may_be(NUMBER)):
        if not (types[left].may_be(STRING) and types[right].may_be(STRING)):
            return dynamic.operation(emitter, node.operator.helper, left, right).code
        return native(
            node.operator, emitter.used(left, STRING), emitter.used(right, STRING)
        )
    if types[left].may_be(STRING) and types[right].may_be(STRING):
        # mypy has no `<` for a union. Python raises for a number and a string.
        function = emitter.standard("operator", _ORDERS[node.operator.symbol])
        codes = [emitter.used(each, NUMBER | STRING) for each in (left, right)]
        code = build.call(function, *codes)
        return emitter.python("bool", code) if is_strict else code
    if type(left) is ir.Length and (node.operator.symbol, right.constant) == (">", 0):
        operand = left.operand
        is_list = (shape := types[operand].shape) and shape.form == "list"
        if is_list and not (is_strict or left in types.dynamic):
            return emitter.used(operand, STRING | TABLE)
    return native(
        node.operator, *(operators.number(emitter, it).code for it in (left, right))
    )


def _is_instance(emitter: Spelling, node: linked.IsInstance) -> ast.expr:
    value, cls = emitter.typed(node.operand), emitter.typed(node.cls)
    codes = [
        (
            emitter.support("expect", it.code, emitter.builtin("object"))
            if it.type.is_dynamic
            else it.code
        )
        for it in (value, cls)
    ]
    if node.is_exact:
        return conditions.is_same(emitter.python("type", codes[0]), codes[1])
    if cls.type.is_dynamic:
        return emitter.python(
            "isinstance",
            codes[0],
            emitter.support("narrow", codes[1], emitter.builtin("type")),
        )
    return emitter.python(
        "isinstance", codes[0], emitter.convert(cls, cls.type.only(CLASS))
    )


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
