"""Operators: Python's own where that is proved exact, and else a helper or a guard."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.monkey import nodes
from intopy.languages.monkey.codegen.context import (
    Lowering,
    Operand,
    choice,
    copy_atom,
    is_atom,
)
from intopy.languages.monkey.lattice import (
    ANY_INTEGER,
    ARRAY,
    BOOLEAN,
    FALSE,
    FUNCTION,
    HASH,
    INTEGER,
    NONEMPTY_ARRAY,
    NULL,
    QUOTE,
    STRING,
)

_ON_INTEGERS: Final[dict[str, tuple[str, ast.operator | ast.cmpop]]] = {
    "+": ("add_integers", ast.Add()),
    "-": ("subtract", ast.Sub()),
    "*": ("multiply", ast.Mult()),
    "/": ("divide", ast.FloorDiv()),
    "<": ("less", ast.Lt()),
    ">": ("greater", ast.Gt()),
}
# CPython compares integers of one internal digit far faster than larger ones.
_ONE_DIGIT: Final = 2**30 - 1
# Python gives values of these kinds the truth that Monkey does.
_SAME_TRUTH: Final = NULL | BOOLEAN | NONEMPTY_ARRAY | FUNCTION | QUOTE


def wrapped(lowering: Lowering, operand: Operand) -> Operand:
    if not operand.is_unwrapped:
        return operand
    if not lowering.is_optimised:
        return Operand(lowering.helper("wrap", operand.node), "int", operand.type)
    (raw,) = lowering.atoms(operand)
    tests: list[ast.expr] = [
        build.compare(copy_atom(raw), ast.Lt(), build.constant(_ONE_DIGIT)),
        build.compare(copy_atom(raw), ast.Gt(), build.constant(-_ONE_DIGIT)),
    ]
    node = choice(tests, copy_atom(raw), lowering.helper("wrap", copy_atom(raw)))
    return Operand(node, "int", operand.type, raw.is_stable)


def truth(lowering: Lowering, operand: Operand) -> ast.expr:
    """An expression that Python finds true just when Monkey finds the operand so."""
    kinds = operand.type.kinds
    if operand.static == "bool":
        return operand.node
    if kinds & NULL and not kinds & FALSE:
        return build.compare(operand.node, ast.IsNot(), ast.Constant(None))
    if kinds & FALSE and kinds & ~BOOLEAN and not kinds & NULL:
        return build.compare(operand.node, ast.IsNot(), ast.Constant(False))
    if not lowering.is_type_checked:
        if operand.type.is_only(_SAME_TRUTH):
            return operand.node
        (atom,) = lowering.atoms(operand)
        tests = (
            build.compare(copy_atom(atom), ast.IsNot(), ast.Constant(false))
            for false in (None, False)
        )
        return build.boolean_chain(ast.And(), *tests)
    return lowering.helper("truthy", operand.node)


def inverted(lowering: Lowering, operand: Operand) -> Operand:
    test = truth(lowering, operand)
    if type(test) is ast.UnaryOp and not lowering.is_type_checked:
        return Operand(ast.UnaryOp(ast.Not(), test), "bool")
    return Operand(build.negation(test), "bool")


def negated(lowering: Lowering, node: nodes.Prefix, operand: Operand) -> Operand:
    if operand.static != "int":
        return Operand(lowering.fallible("negate", node, operand.node), "int")
    is_unwrapped = operand.is_unwrapped or node in lowering.facts.overflows
    result = ast.UnaryOp(ast.USub(), operand.node)
    return Operand(
        result, "int", is_stable=operand.is_stable, is_unwrapped=is_unwrapped
    )


def infix(lowering: Lowering, node: nodes.Infix, *pair: Operand) -> Operand:
    left, right = pair
    if node.operator in ("==", "!="):
        test = _equality(lowering, left, right)
        return Operand(test if node.operator == "==" else build.negation(test), "bool")
    shared = left.type.kinds & right.type.kinds
    if node.operator != "+" or not shared & STRING:
        return _on_integers(lowering, node, left, right)
    if left.static == right.static == "str":
        return Operand(ast.BinOp(left.node, ast.Add(), right.node), "str")
    if shared & INTEGER:
        return Operand(lowering.fallible("add", node, left.node, right.node), "Value")
    return Operand(lowering.fallible("concatenate", node, left.node, right.node), "str")


def remainder(lowering: Lowering, division: nodes.Infix, *pair: Operand) -> Operand:
    """`a - a / b * b`, for two proven integers."""
    left, right = (lowering.coerced(each, ANY_INTEGER) for each in pair)
    if pair[0].type.low >= 0 and pair[1].type.low > 0:
        return Operand(ast.BinOp(left, ast.Mod(), right), "int")
    return Operand(lowering.fallible("remainder", division, left, right), "int")


def _on_integers(
    lowering: Lowering, node: nodes.Infix, left: Operand, right: Operand
) -> Operand:
    helper, operator = _ON_INTEGERS[node.operator]
    result = Operand(left.node, "bool" if isinstance(operator, ast.cmpop) else "int")
    # Python's division is Monkey's only for these signs.
    floors = (0, 1) if node.operator == "/" else ()
    unknown_signs = [
        (side, floor)
        for side, floor in enumerate(floors)
        if (left, right)[side].type.low < floor
    ]
    if left.static == right.static == "int" and not unknown_signs:
        result.node = _native(left.node, operator, right.node)
        result.is_stable = left.is_stable and right.is_stable and not floors
    elif (
        result.static == "bool"
        and not lowering.is_optimised
        and _needs_one_cast(left, right)
    ):
        first, second = (lowering.coerced(each, ANY_INTEGER) for each in (left, right))
        result.node = _native(first, operator, second)
    elif lowering.is_optimised and left.type.kinds & right.type.kinds & INTEGER:
        atoms = left, right = lowering.atoms(left, right)
        tests = lowering.guard(left, "int") + lowering.guard(right, "int")
        for side, floor in unknown_signs:
            tests.append(
                build.compare(copy_atom(atoms[side]), ast.GtE(), ast.Constant(floor))
            )
        general = lowering.fallible(helper, node, *map(copy_atom, atoms))
        result.node = choice(
            tests, _native(copy_atom(left), operator, copy_atom(right)), general
        )
    else:
        result.node = lowering.fallible(helper, node, left.node, right.node)
        return result
    may_overflow = node in lowering.facts.overflows
    result.is_unwrapped = may_overflow or left.is_unwrapped or right.is_unwrapped
    return result


def _needs_one_cast(*pair: Operand) -> bool:
    """Both are proven integers, and mypy already knows that of one."""
    is_proved = all(each.type.is_only(INTEGER) for each in pair)
    return is_proved and any(each.static == "int" for each in pair)


def _native(
    left: ast.expr, operator: ast.operator | ast.cmpop, right: ast.expr
) -> ast.expr:
    if isinstance(operator, ast.cmpop):
        return build.compare(left, operator, right)
    return ast.BinOp(left, operator, right)


def _equality(lowering: Lowering, left: Operand, right: Operand) -> ast.expr:
    first, second = left.type.kinds, right.type.kinds
    if lowering.is_type_checked:
        # A type checker objects to comparing things that it can tell apart.
        literals = ast.Constant | ast.UnaryOp | ast.IfExp
        are_literals = isinstance(left.node, literals) and isinstance(
            right.node, literals
        )
        is_exact = left.static == right.static in ("int", "str") and not are_literals
    elif not first & second & (INTEGER | STRING):
        return build.compare(left.node, ast.Is(), right.node)
    else:
        is_exact = not (first & second & HASH or (first & ARRAY and second & ARRAY))
        is_exact &= not (first & BOOLEAN and second & INTEGER)
        is_exact &= not (first & INTEGER and second & BOOLEAN)
    if is_exact:
        return build.compare(left.node, ast.Eq(), right.node)
    general = lowering.helper("equal", left.node, right.node)
    is_number = left.static == "Value" and first & INTEGER and right.static == "int"
    if lowering.is_optimised and is_number and is_atom(left) and is_atom(right):
        native = build.compare(copy_atom(left), ast.Eq(), copy_atom(right))
        return choice(lowering.guard(left, "int"), native, general)
    return general
