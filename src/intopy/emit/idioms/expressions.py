"""Shorter forms of expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from operator import eq, ge, gt, le, lt, ne
from typing import Any, Final

from intopy.emit import build
from intopy.emit.comments import attached_comments
from intopy.emit.idioms import texts
from intopy.emit.idioms.context import Facts, has_effects, is_builtin
from intopy.emit.idioms.displays import compact, is_literal, numbered
from intopy.emit.idioms.trees import needs_its_frame, replace_children
from intopy.emit.walking import LEAVES, is_same_code, walk

_MIRRORED: Final[dict[type[ast.cmpop], ast.cmpop]] = {
    ast.Lt: ast.Gt(),
    ast.LtE: ast.GtE(),
    ast.Gt: ast.Lt(),
    ast.GtE: ast.LtE(),
}
_OPPOSITE: Final[dict[type[ast.cmpop], ast.cmpop]] = {
    ast.Lt: ast.GtE(),
    ast.LtE: ast.Gt(),
    ast.Gt: ast.LtE(),
    ast.GtE: ast.Lt(),
}
_FOLDED: Final[dict[type[ast.cmpop], Callable[[Any, Any], bool]]] = {
    ast.Lt: lt,
    ast.LtE: le,
    ast.Gt: gt,
    ast.GtE: ge,
    ast.Eq: eq,
    ast.NotEq: ne,
}
_RISING: Final = (ast.Lt, ast.LtE)
_BITWISE: Final = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_TESTS_OF_TEXT: Final = ("startswith", "endswith")


def simplify_all(module: ast.Module, facts: Facts) -> None:
    change = partial(simplified, facts)
    for node in reversed(walk([module])):
        if type(node) not in LEAVES:
            replace_children(node, change)


def simplified(facts: Facts, node: ast.expr) -> ast.expr:
    """Its operands must have had their turn."""
    if type(node) is ast.IfExp:
        return _choice(facts, node)
    if type(node) is ast.BoolOp:
        return _chain(facts, node)
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        return negated(facts, node.operand) if _is_total(facts, node.operand) else node
    if type(node) is ast.Call:
        return _call(facts, node)
    # Few readers know how tightly the bitwise operators bind.
    if type(node) is ast.BinOp and isinstance(node.op, _BITWISE):
        build.spell_out(node)
    if type(node) is ast.JoinedStr:
        return texts.template(facts, node)
    if type(node) is ast.Compare:
        return _comparison(facts, node)
    if type(node) is ast.Tuple and [*map(type, node.elts)] == [ast.Starred]:
        return _tuple(facts, node)
    if type(node) is ast.Dict:
        return numbered(node, facts)
    if type(node) is ast.BinOp and type(node.op) is ast.Add:
        return texts.sum_of_text(facts, node)
    if type(node) is ast.List:
        return _list(facts, node)
    return node


def _is_total(facts: Facts, test: ast.expr) -> bool:
    """Whether it orders two integers or strings: with no NaN, and equals alike."""
    match test:
        case ast.Compare(left, [operator], [right]) if type(operator) in _OPPOSITE:
            return {*map(facts.kind_of, (left, right))} in ({"integer"}, {"text"})
    return False


def negated(facts: Facts, test: ast.expr) -> ast.expr:
    """It may change the test, which must have no other use."""
    if type(test) is ast.Compare and _is_total(facts, test):
        test.ops = [_OPPOSITE[type(test.ops[0])]]
        return test
    return build.negation(test)


def as_boolean(facts: Facts, test: ast.expr) -> ast.expr:
    return test if _is_boolean(facts, test) else build.call(facts.builtin("bool"), test)


def _is_boolean(facts: Facts, test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(values=parts):
            return all(_is_boolean(facts, each) for each in parts)
        case ast.UnaryOp(ast.Not()) | ast.Compare():
            return True
    return is_builtin(facts, test, "isinstance", "bool")


def _choice(facts: Facts, node: ast.IfExp) -> ast.expr:
    match node.body, node.orelse:
        case ast.Constant(True), ast.Constant(False):
            return as_boolean(facts, node.test)
        case ast.Constant(False), ast.Constant(True):
            return as_boolean(facts, negated(facts, node.test))
    match node:
        case ast.IfExp(
            ast.Compare(key, [ast.In()], [table]), ast.Subscript() as found, default
        ) if (
            facts.kind_of(table) == "dict"
            and is_same_code(found, build.subscript(table, key))
            and (is_literal(default) or type(default) is ast.Name)
            and not has_effects(facts, found)
        ):
            return build.method_call(table, "get", key, default)
    return extreme(facts, node.test, node.body, node.orelse) or node


def chooses_operand(test: ast.expr, chosen: ast.expr, other: ast.expr) -> bool:
    """Whether an order of two values picks one of them."""
    match test:
        case ast.Compare(left, [operator], [right]) if type(operator) in _MIRRORED:
            return any(
                is_same_code(one, chosen) and is_same_code(two, other)
                for one, two in ((left, right), (right, left))
            )
    return False


def extreme(
    facts: Facts, test: ast.expr, chosen: ast.expr, other: ast.expr
) -> ast.expr | None:
    """`min` or `max`. Each gives its first argument unless the second is beyond it."""
    if not chooses_operand(test, chosen, other) or has_effects(facts, test):
        return None
    assert type(test) is ast.Compare
    if not (isinstance(test.ops[0], (ast.Lt, ast.Gt)) or _is_total(facts, test)):
        return None
    is_least = isinstance(test.ops[0], _RISING) == is_same_code(test.left, chosen)
    return build.call(facts.builtin("min" if is_least else "max"), other, chosen)


def _chain(facts: Facts, node: ast.BoolOp) -> ast.expr:
    join = _between if type(node.op) is ast.And else _either
    first, *others = build.boolean_chain(node.op, *node.values).values
    parts = [first]
    for part in others:
        both = join(facts, parts[-1], part)
        parts[-1:] = [parts[-1], part] if both is None else [both]
    # `test and True or False`
    if len(parts) > 1 and _is_boolean(facts, parts[-2]):
        match parts[-1]:
            case ast.Constant(bool(last)) if last == (type(node.op) is ast.And):
                parts.pop()
    node.values = parts
    build.spell_out(node)
    return node if len(parts) > 1 else parts[0]


def _between(facts: Facts, first: ast.expr, second: ast.expr) -> ast.expr | None:
    """`a < x < b`."""
    if type(first) is not ast.Compare or type(second) is not ast.Compare:
        return None
    if not all(type(it) in _MIRRORED for it in (*first.ops, *second.ops)):
        return None
    for left in (first, *_mirrored(facts, first)):
        for right in (second, *_mirrored(facts, second)):
            operators, middle = [*left.ops, *right.ops], right.left
            if (
                len({isinstance(it, _RISING) for it in operators}) == 1
                and is_same_code(left.comparators[-1], middle)
                and type(middle) is not ast.Constant
                and (type(middle) is ast.Name or not has_effects(facts, first, second))
            ):
                operands = [*left.comparators, *right.comparators]
                return ast.Compare(left.left, operators, operands)
    return None


def _mirrored(facts: Facts, test: ast.Compare) -> list[ast.Compare]:
    if len(test.ops) > 1 or has_effects(facts, test):
        return []
    return [build.compare(test.comparators[0], _MIRRORED[type(test.ops[0])], test.left)]


def _either(facts: Facts, first: ast.expr, second: ast.expr) -> ast.expr | None:
    """One call of `isinstance` or `startswith`, with a tuple."""
    if type(first) is not ast.Call or type(second) is not ast.Call:
        return None
    match first.func, first.args, second.args:
        case (
            ast.Attribute(ast.Name(), name),
            [ast.Constant(str()) | ast.Tuple() as one],
            [ast.Constant(str()) as other],
        ) if (
            name in _TESTS_OF_TEXT
        ):
            pass
        case _, [ast.Name() as subject, one], [again, other] if is_builtin(
            facts, first, "isinstance"
        ) and is_same_code(subject, again):
            pass
        case _:
            return None
    if not is_same_code(first.func, second.func):
        return None
    listed = (it.elts if type(it) is ast.Tuple else [it] for it in (one, other))
    first.args[-1] = build.tuple_of(each for part in listed for each in part)
    return first


def _alike_literals(*nodes: ast.expr) -> list[object]:
    """Their values, if all are literals of one type."""
    try:
        values = [*map(ast.literal_eval, nodes)] if all(map(is_literal, nodes)) else []
    except ValueError:  # Such as `~1`.
        return []
    return values if len({*map(type, values)}) == 1 else []


def _comparison(facts: Facts, node: ast.Compare) -> ast.expr:
    """Two literals are folded. A variable and itself make a test for NaN."""
    match node:
        case ast.Compare(
            ast.Constant(int(0)),
            [ast.Lt(), ast.LtE()],
            [ast.BinOp(index, ast.Add(), ast.Constant(int(1))), size],
        ) if facts.kind_of(index) == "integer" and is_builtin(facts, size, "len"):
            return ast.Compare(node.left, [ast.LtE(), ast.Lt()], [index, size])
        case ast.Compare(left, [operator], [right]) if type(operator) in _FOLDED and (
            values := _alike_literals(left, right)
        ):
            return ast.Constant(_FOLDED[type(operator)](*values))
        case ast.Compare(
            ast.Name(name), [ast.Is() | ast.IsNot() as operator], [ast.Name(again)]
        ) if (name == again):
            return ast.Constant(type(operator) is ast.Is)
        case ast.Compare(
            ast.Name(name), [ast.Eq() | ast.NotEq() as operator], [ast.Name(again)]
        ) if (name == again):
            test: ast.expr = build.call(facts.builtin("math.isnan"), node.left)
        case _:
            return node
    if facts.kind_of(node.left) != "number":
        kind = facts.builtin("float")
        is_float = build.call(facts.builtin("isinstance"), build.name(name), kind)
        test = build.boolean_chain(build.AND, is_float, test)
    return test if type(operator) is ast.NotEq else build.negation(test)


def _call(facts: Facts, node: ast.Call) -> ast.expr:
    match node.args:
        case [ast.Constant("")] if is_builtin(facts, node, "print"):
            node.args = []
        case [*_, ast.Starred(ast.Call(args=[inner]) as whole) as last] if is_builtin(
            facts, whole, "tuple"
        ):
            last.value = inner
        case [
            ast.Lambda(ast.arguments(args=[ast.arg(name)]), item),
            source,
        ] if is_builtin(facts, node, "map") and not needs_its_frame(item, source):
            clause = ast.comprehension(build.target(name), source, [], 0)
            return ast.GeneratorExp(item, [clause])
        case [ast.List(parts)]:
            return texts.joined(facts, node, parts) or node
    return node


def _tuple(facts: Facts, node: ast.Tuple) -> ast.expr:
    match node:
        case ast.Tuple([ast.Starred(items)], ast.Load()) if (
            facts.kind_of(items) == "list"
        ):
            return build.call(facts.builtin("tuple"), items)
    return node


def _spread(item: ast.expr) -> list[ast.expr]:
    match item:
        case ast.Starred(ast.Tuple(parts) as whole) if not attached_comments(whole):
            return parts
    return [item]


def _list(facts: Facts, node: ast.List) -> ast.expr:
    node.elts = [part for each in node.elts for part in _spread(each)]
    match node.elts:
        case [
            ast.Starred(ast.Call(args=[ast.GeneratorExp() as each]) as call)
        ] if is_builtin(facts, call, "tuple"):
            return ast.ListComp(each.elt, each.generators)
    return compact(node)
