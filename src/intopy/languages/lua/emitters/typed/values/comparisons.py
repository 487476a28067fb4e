"""Equality, order, and tests of a value's type."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build, conditions
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import is_boolean
from intopy.languages.lua.emitters.typed.type_names import seen_by_mypy
from intopy.languages.lua.emitters.typed.values import calls, dynamic, operators, tables
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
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
    FUNCTION,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)

_ORDERS: Final = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def unless_empty(emitter: Spelling, node: ir.Expression) -> ast.expr | None:
    """For `next(table)`, which is true just when Python takes the table so."""
    types = emitter.types
    call = node.source if type(node) is ir.First else node
    found = types.call_of(call, "next")
    if not found or call in types.dynamic or types[node].may_be(FALSE):
        return None
    return emitter.used(found[0], TABLE) if types[found[0]].shape else None


def equal(emitter: Spelling, node: ir.Equal) -> ast.expr:
    for one, other in ((node.left, node.right), (node.right, node.left)):
        if type(other) is ir.Constant and (
            found := _equals_constant(emitter, one, other)
        ):
            return found
    left, right = (_compared(emitter, node, it) for it in (node.left, node.right))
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


def _compared(emitter: Spelling, node: ir.Equal, operand: ir.Expression) -> Typed:
    """A `Value` counts as a number, where a test has shown that both sides are."""
    value, types = emitter.typed(operand), emitter.types
    are_numbers = all(types[it].is_only(NUMBER) for it in (node.left, node.right))
    if are_numbers and value.type.is_dynamic and type(operand) is ir.Read:
        return Typed(emitter.convert(value, A_NUMBER), A_NUMBER)
    return value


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
    if wanted is None and (found := unless_empty(emitter, node)):
        # Negating a `not` would leave the table itself, where a `bool` is wanted.
        return build.compare(emitter.python("len", found), ast.Eq(), ast.Constant(0))
    value = emitter.typed(node)
    match value.code:
        case ast.Constant(literal) | ast.UnaryOp(ast.USub(), ast.Constant(literal)):
            return ast.Constant(literal is wanted)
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


def order(emitter: Spelling, node: ir.Order, is_strict: bool) -> ast.expr:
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


def is_instance(emitter: Spelling, node: linked.IsInstance) -> ast.expr:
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
