"""Shorter forms of `if`."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.idioms.context import Place
from intopy.emit.idioms.expressions import (
    as_boolean,
    chooses_operand,
    extreme,
    negated,
    simplified,
)
from intopy.emit.idioms.trees import in_place_of, line_of
from intopy.emit.walking import is_same_code


def drop_empty_branch(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.If(test, [ast.Pass()], [_, *_] as rest) as branch if not (
            len(rest) == 1 and isinstance(rest[0], (ast.If, ast.Pass))
        ):
            branch.test = negated(place.facts, test)
            branch.body, branch.orelse = rest, []
            return at
    return None


def join_equal_branches(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.If(test, body, [ast.If() as other]) as branch if len(body) == len(
            other.body
        ) and all(map(is_same_code, body, other.body)):
            either = build.boolean_chain(build.OR, test, other.test)
            branch.test, branch.orelse = simplified(place.facts, either), other.orelse
            return at
    return None


def return_test(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`if test: return True`, and then `return False`."""
    branch = block[at]
    assert type(branch) is ast.If
    match branch.body, branch.orelse or block[at + 1 : at + 2]:
        case [ast.Return(ast.Constant(bool(first)))], [
            ast.Return(ast.Constant(bool(second)))
        ] if (first != second):
            test = branch.test if first else negated(place.facts, branch.test)
            result = in_place_of(branch, ast.Return(as_boolean(place.facts, test)))
            block[at : at + 1 + (not branch.orelse)] = [result]
            return at
    return None


def choose_result(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """One `return`, for two that the source had on one line."""
    branch = block[at]
    assert type(branch) is ast.If
    match branch.body, branch.orelse or block[at + 1 : at + 2]:
        case [ast.Return(ast.expr() as first)], [
            ast.Return(ast.expr() as second) as last
        ] if (line_of(last) == line_of(branch) > 0 and not place.is_elif):
            choice = _conditional(branch.test, first, second, place)
            if choice is not None and place.fits(result := ast.Return(choice)):
                result.value = simplified(place.facts, choice)
                block[at : at + 1 + (not branch.orelse)] = [in_place_of(branch, result)]
                return at
    return None


def _conditional(
    test: ast.expr, first: ast.expr, second: ast.expr, place: Place
) -> ast.expr | None:
    """None where one would be hard to read, or where a linter would object to it."""
    if is_same_code(first, second) or {type(first), type(second)} & {
        ast.IfExp,
        ast.Tuple,
    }:
        return None
    if chooses_operand(test, first, second):
        return extreme(place.facts, test, first, second)
    return ast.IfExp(test, first, second)


def join_assertions(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at : at + 2]:
        case [ast.Assert(first, None) as assertion, ast.Assert(second, None)]:
            both = build.boolean_chain(build.AND, first, second)
            if place.fits(ast.Assert(both, None)):
                assertion.test = both
                del block[at + 1]
                return at
    return None


def clamp(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`if x > best: best = x`, as `best = max(best, x)`."""
    match block[at]:
        case ast.If(ast.Compare() as test, [ast.Assign([target], value) as store], []):
            kept = test.left if is_same_code(test.left, target) else test.comparators[0]
            hides = getattr(target, "attr", "") in place.facts.class_attributes
            if is_same_code(kept, target) and not (place.is_elif or hides):
                if (found := extreme(place.facts, test, value, kept)) is None:
                    return None
                store.value, block[at] = found, store
                return at
    return None


def remove_prefix(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.If(
            ast.Call(ast.Attribute(ast.Name() as text, "startswith"), [prefix]),
            [ast.Assign([target], value) as store],
            [],
        ) if (
            type(prefix) is ast.Constant and not place.is_elif
        ):
            rest = ast.Slice(ast.Constant(len(str(prefix.value))), None, None)
            if is_same_code(target, text) and is_same_code(
                value, build.subscript(text, rest)
            ):
                store.value = build.method_call(text, "removeprefix", prefix)
                block[at] = store
                return at
    return None


def choose_value(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """One conditional expression, for branches that each assign the same place."""
    match block[at]:
        case ast.If(
            test,
            [
                ast.Assign([target], first)
                | ast.AnnAssign(target, _, ast.expr() as first)
            ],
            [ast.Assign([again], second)],
        ) as branch if (
            is_same_code(target, again) and not place.is_elif
        ):
            choice = _conditional(test, first, second, place)
        case _:
            return None
    if choice is None:
        return None
    note = getattr(branch.body[0], "annotation", None)
    if note is None:
        statement = build.assign(target, choice)
    else:
        assert isinstance(target, (ast.Name, ast.Attribute))
        statement = ast.AnnAssign(target, note, choice, type(target) is ast.Name)
    if not place.fits(statement):
        return None
    assert isinstance(statement, (ast.Assign, ast.AnnAssign))
    statement.value = simplified(place.facts, choice)
    block[at] = in_place_of(branch, statement)
    return at
