"""Conditions, comparisons, `and`, `or` and `not`."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen import charges, expressions
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import (
    NATIVE_BOOL,
    Operand,
    as_lua_static,
    widened,
)
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FALSE,
    FALSY,
    FUNCTION,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    USERDATA,
    Type,
)

ORDERS: Final[dict[str, tuple[str, ast.cmpop]]] = {
    "<": ("less", ast.Lt()),
    "<=": ("at_most", ast.LtE()),
    ">": ("greater", ast.Gt()),
    ">=": ("at_least", ast.GtE()),
}
_A_BOOLEAN: Final = Type(BOOLEAN)


def _truth(node: ast.expr, is_pure: bool) -> Operand:
    return Operand(node, _A_BOOLEAN, NATIVE_BOOL, is_pure)


def _bare(expression: nodes.Expression) -> nodes.Expression:
    while type(expression) is nodes.Parenthesized:
        expression = expression.inner
    return expression


def condition(lowering: Lowering, expression: nodes.Expression) -> Operand:
    """Whether an expression is true, as a Python `bool`."""
    if not lowering.counts_memory:
        return _condition(lowering, expression)
    # Its operands are in temporaries, which must not last through a loop or a branch.
    temporaries = lowering.frame.temporaries
    count = len(temporaries)
    test = _condition(lowering, expression)
    if len(temporaries) == count:
        return test
    name = lowering.frame.names.fresh("holds")
    test = lowering.save_as(name, test)
    lowering.clear_temporaries(count)
    return test


def _condition(lowering: Lowering, expression: nodes.Expression) -> Operand:
    expression = _bare(expression)
    if type(expression) is nodes.Binary and expression.operator in ("and", "or"):
        lowering.nesting += 1
        return expressions.unnest(
            lowering, lowering.descent.into(_connective, lowering, expression)
        )
    operand = expressions.value(lowering, expression)
    if operand.static == NATIVE_BOOL:
        return operand
    return _truth(lowering.test(operand), operand.is_pure)


def _connective(lowering: Lowering, expression: nodes.Binary) -> Operand:
    is_and = expression.operator == "and"
    left = condition(lowering, expression.left)
    statements, right = lowering.out.capture_conditional(
        lambda: condition(lowering, expression.right)
    )
    if not statements:
        operator = ast.And() if is_and else ast.Or()
        node = build.boolean_chain(operator, left.node, right.node)
        is_pure = left.is_pure and right.is_pure
        return _truth(
            _with_membership(node) if lowering.is_annotated else node, is_pure
        )
    name = lowering.frame.names.fresh("holds")
    lowering.emit(build.assign(name, left.node))
    test = build.name(name) if is_and else build.negation(build.name(name))
    lowering.emit(ast.If(test, [*statements, build.assign(name, right.node)], []))
    return lowering.temporary(name, _truth(test, True))


def _with_membership(chain: ast.BoolOp) -> ast.expr:
    """Makes `x == "a" or x == "b"` one `in`, and its opposite one `not in`."""
    is_or = type(chain.op) is ast.Or
    kinds = (ast.Eq, ast.In) if is_or else (ast.NotEq, ast.NotIn)
    merged: list[ast.expr] = []
    name, strings = "", list[ast.expr]()
    for test in chain.values:
        earlier_name, earlier = name, strings
        name, strings = _strings_compared(test, kinds)
        if name and name == earlier_name:
            strings = earlier + strings
            operator = ast.In() if is_or else ast.NotIn()
            merged[-1] = build.compare(
                build.name(name), operator, build.tuple_of(strings)
            )
        else:
            merged.append(test)
    return ast.BoolOp(chain.op, merged) if len(merged) > 1 else merged[0]


def _strings_compared(
    test: ast.expr, kinds: tuple[type[ast.cmpop], ...]
) -> tuple[str, list[ast.expr]]:
    """The variable and the literals of a comparison of these kinds, or no name."""
    match test:
        case ast.Compare(ast.Name(name), [operator], [other]) if (
            type(operator) in kinds
        ):
            if type(other) is ast.Tuple:
                return name, other.elts
            if type(other) is ast.Constant and type(other.value) is str:
                return name, [other]
    return "", []


def negate(lowering: Lowering, expression: nodes.Unary) -> Operand:
    operand = condition(lowering, expression.operand)
    return _truth(build.negation(operand.node), operand.is_pure)


def compare(
    lowering: Lowering, expression: nodes.Binary, operator: nodes.ComparisonOperator
) -> Operand:
    left, right = expressions.operator_pair(lowering, expression.left, expression.right)
    left, right = charges.comparison(lowering, left, right, operator in ORDERS)
    is_pure = left.is_pure and right.is_pure
    if operator in ("==", "~="):
        if lowering.is_annotated and _look_unequal(lowering, expression, left, right):
            node: ast.expr = lowering.helper("equal", *map(lowering.lua, (left, right)))
        else:
            node = _equality(lowering, left, right)
        if left.type.kinds & right.type.kinds & (TABLE | USERDATA):
            node, is_pure = lowering.mark(node, expression.line), False
        return _truth(node if operator == "==" else build.negation(node), is_pure)
    helper, native = ORDERS[operator]
    for static in (NUMBER, STRING):
        if left.type.is_only(static) and right.type.is_only(static):
            first, second = lowering.coerce(left, static), lowering.coerce(
                right, static
            )
            return _truth(build.compare(first, native, second), is_pure)
    node = lowering.helper(helper, lowering.lua(left), lowering.lua(right))
    return _truth(lowering.mark(node, expression.line), False)


def _look_unequal(
    lowering: Lowering, expression: nodes.Binary, left: Operand, right: Operand
) -> bool:
    """Whether mypy might refuse `==`, seeing that the two sides can't be equal."""
    if NIL in (left.static, right.static) or left.static == right.static == NATIVE_BOOL:
        return False
    if _is_literal(left.node) and _is_literal(right.node):
        return True
    return any(
        not first & second & ~NIL
        for first in _apparent_kinds(lowering, expression.left, left)
        for second in _apparent_kinds(lowering, expression.right, right)
    )


def _is_literal(node: ast.expr) -> bool:
    if type(node) is ast.IfExp:
        return _is_literal(node.body) or _is_literal(node.orelse)
    return type(node.operand if type(node) is ast.UnaryOp else node) is ast.Constant


def _apparent_kinds(
    lowering: Lowering, expression: nodes.Expression, operand: Operand
) -> list[int]:
    """What mypy may take an operand for. Unlike inference, it ignores closures."""
    kinds = [as_lua_static(operand.static)]
    name = _bare(expression)
    if type(name) is nodes.Name and (variable := lowering.scopes.locals.get(name)):
        kinds.append(operand.type.kinds)
        is_followed = variable.owner is lowering.frame.scope and not (
            variable.is_assigned_by_closure
        )
        if not is_followed and variable.is_assigned or operand.type.kinds == ANY_KIND:
            kinds += lowering.storage[variable].narrowings - {NIL}
    elif type(operand.node) is not ast.Call:
        kinds.append(operand.type.kinds)
    return [widened(each) | (NUMBER if each & NUMBER else 0) for each in kinds]


def _equality(lowering: Lowering, left: Operand, right: Operand) -> ast.expr:
    if left.static == right.static == NATIVE_BOOL:
        return build.compare(left.node, ast.Eq(), right.node)
    if _is_singleton(left):
        left, right = right, left
    # Python warns of `is` beside a literal.
    is_identity = _is_singleton(right) and (
        left.type.may_be(NIL | BOOLEAN) or type(left.node) is ast.Name
    )
    operator = ast.Is() if is_identity else ast.Eq()
    return build.compare(lowering.lua(left), operator, lowering.lua(right))


def _is_singleton(operand: Operand) -> bool:
    return type(operand.node) is ast.Constant and operand.type.is_only(NIL | BOOLEAN)


def choose(lowering: Lowering, expression: nodes.Binary) -> Operand:
    """The value of `and` or `or`."""
    type_of = lowering.facts.type_of
    if type_of(expression).is_only(BOOLEAN):
        return _connective(lowering, expression)
    is_and = expression.operator == "and"
    guard = _bare(expression.left)
    if type(guard) is nodes.Binary and is_conditional(lowering, expression):
        is_tested = not _is_never_false(lowering, guard.right)
        test = condition(lowering, guard if is_tested else guard.left)
        return _select(lowering, expression, test, guard.right, expression.right)
    left = expressions.value(lowering, expression.left)
    if left.static == NATIVE_BOOL:
        settled = nodes.Boolean(expression.start, expression.end, 0, not is_and)
        arms = (expression.right, settled) if is_and else (settled, expression.right)
        return _select(lowering, expression, left, *arms)
    return _keep_or_replace(lowering, expression, left)


def is_conditional(lowering: Lowering, expression: nodes.Binary) -> bool:
    """Whether it is `test and a or b`, and `a` is never false or can be read twice."""
    guard = _bare(expression.left)
    return (
        expression.operator == "or"
        and type(guard) is nodes.Binary
        and guard.operator == "and"
        and (
            _is_never_false(lowering, guard.right)
            or (lowering.is_annotated and guard.right in lowering.scopes.locals)
        )
    )


def has_python_truth(proven: Type) -> bool:
    """Python and Lua disagree only on 0 and the empty string."""
    return proven.is_only(NIL | BOOLEAN | TABLE | FUNCTION)


def _is_never_false(lowering: Lowering, expression: nodes.Expression) -> bool:
    literals = (nodes.String, nodes.Number, nodes.Table, nodes.Function)
    proven = lowering.facts.type_of(expression)
    return isinstance(expression, literals) or not proven.may_be(FALSY)


def _select(
    lowering: Lowering,
    expression: nodes.Binary,
    test: Operand,
    when_true: nodes.Expression,
    when_false: nodes.Expression,
) -> Operand:
    out = lowering.out
    before_first, first = out.capture_conditional(
        lambda: expressions.value(lowering, when_true)
    )
    before_second, second = out.capture_conditional(
        lambda: expressions.value(lowering, when_false)
    )
    static = as_lua_static(first.static) | as_lua_static(second.static)
    proven = lowering.facts.type_of(expression)
    if not before_first and not before_second:
        node = ast.IfExp(test.node, lowering.lua(first), lowering.lua(second))
        is_pure = test.is_pure and first.is_pure and second.is_pure
        return Operand(node, proven, static, is_pure)
    name = lowering.invent_temporary("chosen")
    before_first.append(
        build.assign(name, lowering.lua(first), lowering.annotation(ANY_KIND))
    )
    before_second.append(build.assign(name, lowering.lua(second)))
    lowering.emit(ast.If(test.node, before_first, before_second))
    return lowering.temporary(name, Operand(test.node, proven))


def _keep_or_replace(
    lowering: Lowering, expression: nodes.Binary, left: Operand
) -> Operand:
    is_and = expression.operator == "and"
    proven = lowering.facts.type_of(expression)
    statements, right = lowering.out.capture_conditional(
        lambda: expressions.value(lowering, expression.right)
    )
    replacement = lowering.lua(right)
    is_pure = left.is_pure and right.is_pure
    is_named = type(left.node) is ast.Name
    if statements:
        name = lowering.invent_temporary("chosen")
        lowering.emit(build.assign(name, left.node, lowering.annotation(ANY_KIND)))
        test = lowering.test(lowering.temporary(name, left))
        statements.append(build.assign(name, replacement))
        lowering.emit(ast.If(test if is_and else build.negation(test), statements, []))
        return lowering.temporary(name, Operand(test, proven))
    if (
        lowering.is_annotated
        and has_python_truth(left.type)
        and left.static != FUNCTION
    ):
        static = (
            left.static if is_and or left.static == ANY_KIND else left.static & ~NIL
        )
        chain = build.boolean_chain(
            ast.And() if is_and else ast.Or(), left.node, replacement
        )
        return Operand(chain, proven, static | as_lua_static(right.static), is_pure)
    is_empty_table = type(last := expression.right) is nodes.Table and not last.fields
    is_free = right.is_stable or (is_empty_table and not is_named)
    if is_free and lowering.is_annotated and left.type.may_be(FALSE):
        node = lowering.helper(
            "and_then" if is_and else "or_else", left.node, replacement
        )
        return Operand(node, proven, ANY_KIND, is_pure)
    if type(left.node) is ast.Name:
        tested, kept = left, build.name(left.node.id)
    else:
        hint = name_for(expression.left)
        if lowering.is_annotated and not lowering.frame.names.is_free(hint):
            hint = f"found_{hint.strip('_')}"
        kept = build.name(lowering.invent_temporary(hint))
        tested = Operand(ast.NamedExpr(build.target(kept.id), left.node), left.type)
        if lowering.hints is not None:
            lowering.hints.types[tested.node] = left.type
    if lowering.hints is not None:
        lowering.hints.unshared.add(kept)
    kept_static = left.static
    if not is_and and not left.type.may_be(FALSE) and kept_static != ANY_KIND:
        kept_static &= ~NIL
    arms = (replacement, kept) if is_and else (kept, replacement)
    static = kept_static | as_lua_static(right.static)
    test = lowering.test(tested)
    if lowering.is_annotated and not is_and and not is_named:
        # mypy would take a name before its `:=` for that of an outer scope.
        test, arms = build.negation(test), (replacement, kept)
    return Operand(ast.IfExp(test, *arms), proven, static, is_pure)


def name_for(expression: nodes.Expression) -> str:
    """A name for a temporary that holds an expression's value."""
    expression = _bare(expression)
    if type(expression) is nodes.Name:
        return expression.name
    if type(expression) is nodes.Index and type(expression.key) is nodes.String:
        key = expression.key.value
        if key.isascii() and key.isidentifier():
            return key
    if isinstance(expression, (nodes.Call, nodes.MethodCall)):
        return "result"
    return "item" if type(expression) is nodes.Index else "value"
