"""Pairs, vectors, strings, records and identity, in Python's own terms."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit import build
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.primitive_types import PREDICATES
from intopy.languages.scheme.codegen import guards
from intopy.languages.scheme.codegen.context import Lowering, Operand
from intopy.languages.scheme.codegen.guards import checked

_ACCESSOR: Final = re.compile("c([ad]+)r")
_SEQUENCES: Final = {"vector": k.VECTOR, "string": k.STRING, "bytevector": k.BYTEVECTOR}
_INDEXING: Final = re.compile("(vector|string|bytevector)(?:-u8)?-(ref|length)")
_BY_VALUE: Final = k.NUMBER | k.CHAR
_WITH_CONTENTS: Final = k.PAIR | k.STRING | k.VECTOR | k.BYTEVECTOR


def is_changeable(node: nodes.Node) -> bool:
    """Whether it reads an assigned variable, for which a file must avoid `is`.

    mypy narrows one at each assignment, and may then reject the test as impossible.
    """
    return type(node) is nodes.Reference and node.variable.is_assigned


def native(
    lowering: Lowering, name: str, node: nodes.Call, operands: list[Operand]
) -> ast.expr | None:
    if found := _ACCESSOR.fullmatch(name):
        return _path(lowering, found[1], operands[0])
    is_narrowable = not any(map(is_changeable, node.arguments))
    # Hoisting statements out of a larger expression would lose mypy's narrowing.
    may_build = lowering.may_expand(*operands) and (
        lowering.is_direct or lowering.nesting == 1
    )
    if name in PREDICATES:
        mask, kind = PREDICATES[name]
        subject = operands[0].expression
        if not lowering.is_direct and not k.splits(operands[0].kinds, mask):
            return None
        if name != "null?":
            return guards.is_instance(
                lowering, subject, guards.class_named(lowering, kind)
            )
        if lowering.is_direct or is_narrowable:
            return build.compare(subject, ast.Is(), lowering.runtime("values", "NIL"))
    elif name in ("eqv?", "equal?"):
        return _identity(lowering, name, operands[0], operands[1], is_narrowable)
    elif found := _INDEXING.fullmatch(name):
        return _indexing(lowering, _SEQUENCES[found[1]], operands)
    elif name == "vector":
        return ast.List([each.expression for each in operands], build.LOAD)
    elif name == "cons" and may_build:
        return _pair(lowering, *operands)
    elif name == "list" and may_build and 0 < len(operands) < 5:
        items = [each if each.is_stable else lowering.save(each) for each in operands]
        tail: ast.expr = lowering.runtime("values", "NIL")
        for item in reversed(items):
            tail = _pair(lowering, item, Operand(tail, k.ANY, True))
        return tail
    elif name == "number?" and lowering.is_direct:
        types = lowering.runtime("values", "NUMBER_TYPES")
        own = build.call(build.name("type"), operands[0].expression)
        return build.compare(own, ast.In(), types)
    return None


def _path(lowering: Lowering, path: str, pair: Operand) -> ast.expr | None:
    """Compiled code needs no check, since only a pair has these attributes."""
    if not lowering.is_direct:
        if not lowering.is_optimised and (len(path) > 1 or not pair.within(k.PAIR)):
            return None
        for letter in reversed(path):
            field = build.attribute(checked(lowering, pair, k.PAIR), f"c{letter}r")
            pair = Operand(field, k.ANY)
        return pair.expression
    result = pair.expression
    for letter in reversed(path):
        result = build.attribute(result, f"c{letter}r")
    return result


def _pair(lowering: Lowering, *operands: Operand) -> ast.expr:
    """`cons` inlined, at half the cost of the call."""
    parts = [each if each.is_stable else lowering.save(each) for each in operands]
    pair = lowering.save(Operand(lowering.helper("values", "Pair"), k.PAIR)).expression
    for field, part in zip(("car", "cdr"), parts, strict=True):
        lowering.emit(
            build.assign(ast.Attribute(pair, field, build.STORE), part.expression)
        )
    return pair


def _identity(
    lowering: Lowering, name: str, left: Operand, right: Operand, is_narrowable: bool
) -> ast.expr | None:
    common = left.kinds & right.kinds
    if name == "equal?" and common & _WITH_CONTENTS:
        return None
    is_narrowable &= not all(
        type(each.expression) is ast.Constant for each in (left, right)
    )
    if not lowering.is_direct and not (common and is_narrowable):
        return None
    if not common & _BY_VALUE:
        # Python warns of `is` beside a number or a text.
        if not any(each.within(_BY_VALUE) for each in (left, right)):
            return build.compare(left.expression, ast.Is(), right.expression)
    elif k.CHAR in (left.kinds, right.kinds) or k.within(
        left.kinds | right.kinds, k.INT
    ):
        return build.compare(left.expression, ast.Eq(), right.expression)
    if not lowering.may_expand(left, right):
        return None
    left, right = (
        each if each.is_stable else lowering.save(each) for each in (left, right)
    )
    if left.within(k.INT) or right.within(k.INT):
        other = right if left.within(k.INT) else left
        equal = build.compare(left.expression, ast.Eq(), right.expression)
        return guards.all_of(
            [equal, guards.has_type(other.expression, build.name("int"))]
        )
    if not lowering.is_direct:
        return None
    own = build.call(build.name("type"), left.expression)
    may_differ = build.compare(own, ast.In(), lowering.runtime("equality", "BY_VALUE"))
    same = lowering.helper("equality", "is_eqv", left.expression, right.expression)
    identical = build.compare(left.expression, ast.Is(), right.expression)
    return guards.any_of([identical, guards.all_of([may_differ, same])])


def _indexing(
    lowering: Lowering, kinds: k.Kinds, operands: list[Operand]
) -> ast.expr | None:
    if not lowering.is_optimised and not operands[0].within(kinds):
        return None
    items = checked(lowering, operands[0], kinds)
    if kinds == k.STRING:
        items = build.attribute(items, "characters")
    if len(operands) == 1:
        return build.call(build.name("len"), items)
    return build.subscript(items, checked(lowering, operands[1], k.NATURAL))


def store(lowering: Lowering, name: str, operands: list[Operand]) -> bool:
    """Emits an assignment in place of a call, if it can."""
    kinds = {"set-car!": k.PAIR, "set-cdr!": k.PAIR, "vector-set!": k.VECTOR}.get(name)
    if kinds is None or not (lowering.is_optimised or operands[0].within(kinds)):
        return False
    owner, *index, value = _in_order(lowering, operands)
    whole = checked(lowering, owner, kinds)
    target: ast.expr = ast.Attribute(whole, name[4:7], build.STORE)
    if index:
        target = ast.Subscript(
            whole, checked(lowering, index[0], k.NATURAL), build.STORE
        )
    lowering.emit(build.assign(target, value.expression))
    return True


def _in_order(lowering: Lowering, operands: list[Operand]) -> list[Operand]:
    """Python evaluates the right of an assignment before its left."""
    *target, value = operands
    if value.is_stable:
        return operands
    return [
        *(each if each.is_stable else lowering.save(each) for each in target),
        value,
    ]


def operation(
    lowering: Lowering, node: nodes.Operation, operands: list[Operand]
) -> ast.expr:
    expressions = [each.expression for each in operands]
    if node.action == "make":
        return (
            build.call(*expressions)
            if node.record
            else lowering.helper("values", "Box")
        )
    if node.action == "test":
        return guards.is_instance(lowering, expressions[1], expressions[0])
    if node.action == "set":
        operands = _in_order(lowering, operands)
    owner, field = operands[0].expression, "value"
    if node.record and node.slot:
        field = node.slot.python_name
        if node.record.kinds != k.ANY and operands[1].within(node.record.kinds):
            owner = operands[1].expression
        else:
            owner = guards.checked_record(lowering, operands[1], owner)
    if node.action == "get":
        return build.attribute(owner, field)
    target = ast.Attribute(owner, field, build.STORE)
    lowering.emit(build.assign(target, operands[-1].expression))
    return ast.Constant(None)
