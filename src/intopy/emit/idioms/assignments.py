"""Assignments without needless temporaries, and several on a line as in the source."""

from __future__ import annotations

import ast
from copy import copy
from itertools import combinations, pairwise, takewhile
from typing import Final, NamedTuple

from intopy.emit import build
from intopy.emit.idioms.context import Place
from intopy.emit.idioms.trees import (
    in_place_of,
    line_of,
    mentions_of,
    names_in,
    replace_children,
    stored_in,
)
from intopy.emit.walking import is_same_code, walk

# More would seldom fit on a line.
_MOST_JOINED: Final = 16
# These may read a container's items with no subscript.
_SHOW_ITEMS: Final = (ast.Call, ast.Starred, ast.comprehension)
# These may show that a dict has a new key.
_SHOW_GROWTH: Final = (*_SHOW_ITEMS, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp)


class _Pair(NamedTuple):
    target: ast.expr
    value: ast.expr


def _is_temporary(name: str, reads: int, place: Place) -> bool:
    usage = place.usage
    return (
        name in place.facts.temporaries
        and usage.is_private(name)
        and usage.reads[name] == reads
    )


def drop_alias(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`x = x`, or a temporary that copies a variable which stays the same."""
    match block[at]:
        case ast.Assign(
            [ast.Name(name)], ast.Name(source)
        ) if name == source and place.usage.is_private(name):
            block[at : at + 1] = [ast.Pass()] if len(block) == 1 else []
            return at
        case ast.Assign([ast.Name(name)], ast.Name(source)) | ast.AnnAssign(
            ast.Name(name), _, ast.Name(source)
        ) if (name in place.facts.temporaries):
            uses = mentions_of(name, *block[at + 1 :])
        case _:
            return None
    if (
        not _is_temporary(name, len(uses), place)
        or place.usage.stores[name] > 1
        or not place.usage.is_private(source)
        or source in stored_in(*block[at + 1 :])
    ):
        return None
    for each in uses:
        each.id = source
    place.usage.reads[source] += len(uses)
    del block[at]
    return at


def take_entry(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`x = d.get(key)` and `d.pop(key, None)`, as one `pop`."""
    match block[at : at + 2]:
        case [
            ast.Assign(
                [ast.Name(name)], ast.Call(ast.Attribute(table, "get"), [key])
            ) as read,
            ast.Expr(
                ast.Call(
                    ast.Attribute(other, "pop"), [again, ast.Constant(None)]
                ) as removal
            ),
        ] if (
            is_same_code(table, other)
            and is_same_code(key, again)
            and place.facts.kind_of(table) == "dict"
            and not place.has_effects(table, key)
            and name not in names_in(table, key)
        ):
            read.value = removal
            del block[at + 1]
    return None


def augment(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.Assign([target], ast.BinOp(left, operator, right)) if is_same_code(
            target, left
        ) and (type(target) is ast.Name or not place.has_effects(target, right)):
            assert isinstance(target, (ast.Name, ast.Attribute, ast.Subscript))
            block[at] = in_place_of(block[at], ast.AugAssign(target, operator, right))
    return None


def unpack_directly(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`a, b = f()` and a store of each, as one statement."""
    match block[at]:
        case ast.Assign([ast.Tuple(targets)]) as unpacking:
            held = {
                each.id: position
                for position, each in enumerate(targets)
                if type(each) is ast.Name and _is_temporary(each.id, 1, place)
            }
        case _:
            return None
    pairs = [*filter(None, map(_pair, block[at + 1 : at + 1 + len(held)]))]
    names = [each.value.id for each in pairs if type(each.value) is ast.Name]
    if len(held) < len(targets) or sorted(names) != sorted(held):
        return None
    if names != [*held] and not _commute(pairs, place):
        return None
    for name, pair in zip(names, pairs, strict=True):
        targets[held[name]] = pair.target
    start = at
    while start and type(last := block[start - 1]) is ast.AnnAssign:
        if last.value is not None or not names_in(last.target) <= held.keys():
            break
        start -= 1
    block[start : at + 1 + len(held)] = [unpacking]
    return start + 1


def _pair(statement: ast.stmt) -> _Pair | None:
    match statement:
        case ast.Assign([target], value) if type(target) is not ast.Tuple:
            return _Pair(target, value)
    return None


def join_line(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """One tuple assignment, for the assignments that came from one line."""
    line = line_of(block[at])
    run = [
        *takewhile(
            lambda it: line_of(it) == line and (_pair(it) or type(it) is ast.AugAssign),
            block[at : at + _MOST_JOINED],
        )
    ]
    for count in range(len(run) if line else 0, 1, -1):
        pairs = _at_once(run[:count], place)
        if pairs is not None:
            targets, values = zip(*pairs, strict=True)
            joined = build.assign(build.targets(targets), build.tuple_of(values))
            if place.fits(joined):
                block[at : at + count] = [in_place_of(block[at], joined)]
                return at + 1
    return None


def _at_once(run: list[ast.stmt], place: Place) -> list[_Pair] | None:
    """Its stores, if all of their values may come first. Temporaries give way."""
    saved: dict[str, ast.expr] = {}
    pairs: list[_Pair] = []
    for position, statement in enumerate(run):
        pair = _pair(statement)
        if type(statement) is ast.AugAssign:
            if not saved or place.has_effects(statement.target):
                return None
            old = copy(statement.target)
            old.ctx = build.LOAD
            pair = _Pair(
                statement.target, ast.BinOp(old, statement.op, statement.value)
            )
        assert pair is not None
        if (
            type(pair.target) is ast.Name
            and not pairs
            and _is_temporary(pair.target.id, 1, place)
            and place.usage.stores[pair.target.id] == 1
            and pair.target.id in names_in(*run[position + 1 :])
            and not names_in(pair.value) & saved.keys()
        ):
            saved[pair.target.id] = pair.value
        elif any(_may_affect(each.target, pair.value, place) for each in pairs) or (
            # Python would take the new value, which few readers would expect.
            not stored_in(*(each.target for each in pairs)).isdisjoint(
                names_in(pair.target)
            )
        ):
            return None
        else:
            pairs.append(pair)
    if len(pairs) < 2 or any(type(each.value) is ast.Lambda for each in pairs):
        return None
    return _without_temporaries(pairs, saved, place)


def _without_temporaries(
    pairs: list[_Pair], saved: dict[str, ast.expr], place: Place
) -> list[_Pair] | None:
    evaluated = [*saved.values()]
    evaluated += (it.value for it in pairs if not names_in(it.value) & saved.keys())
    direct = [
        _Pair(target, saved.get(value.id, value) if type(value) is ast.Name else value)
        for target, value in pairs
    ]
    if any(names_in(each.value) & saved.keys() for each in direct):
        return None
    # Lua stores from the right, so the source had them the other way round.
    if (saved or _count_down(direct)) and _commute(direct, place):
        direct.reverse()
    order = [it.value for it in direct if not _is_settled(it.value, place)]
    if place.has_effects(*evaluated) and order != [
        it for it in evaluated if not _is_settled(it, place)
    ]:
        return None
    uses: dict[ast.AST, ast.expr] = {}
    for position, (target, _) in enumerate(direct):
        for name in names_in(target) & saved.keys():
            if place.has_effects(*evaluated) or any(
                _may_affect(it.target, saved[name], place) for it in direct[:position]
            ):
                return None
            uses |= dict.fromkeys(mentions_of(name, target), saved[name])
    if any(is_same_code(a.target, b.target) for a, b in combinations(direct, 2)):
        return None
    return [_Pair(_with_changes(it.target, uses), it.value) for it in direct]


def _with_changes(target: ast.expr, changes: dict[ast.AST, ast.expr]) -> ast.expr:
    """A copy, since the statement may yet stay as it is."""
    if target in changes or changes.keys().isdisjoint(walk([target])):
        return changes.get(target, target)
    changed = copy(target)
    for name, part in ast.iter_fields(changed):
        setattr(changed, name, copy(part) if type(part) is list else part)
    replace_children(changed, lambda child: _with_changes(child, changes))
    return changed


def _is_settled(value: ast.expr, place: Place) -> bool:
    if type(value) is ast.Name:
        return place.usage.is_private(value.id)
    return type(value) is ast.Constant


def _count_down(pairs: list[_Pair]) -> bool:
    keys = [_constant_key(each.target) for each in pairs]
    return all(a is not None and b is not None and a > b for a, b in pairwise(keys))


def _constant_key(target: ast.AST) -> int | None:
    match target:
        case ast.Subscript(slice=ast.Constant(int(key))):
            return key
    return None


def _may_affect(target: ast.expr, value: ast.AST, place: Place) -> bool:
    """Whether a store may change what an expression gives or does."""
    if place.has_effects(target):
        return True
    is_private = type(target) is ast.Name and place.usage.is_private(target.id)
    if not is_private and place.has_effects(value):
        return True
    showing: tuple[type[ast.AST], ...] = ()
    if type(target) is ast.Subscript:
        is_list = place.facts.kind_of(target.value) == "list"
        showing = _SHOW_ITEMS if is_list else _SHOW_GROWTH
    return any(
        _may_alias(target, each) or isinstance(each, showing) for each in walk([value])
    )


def _may_alias(target: ast.expr, other: ast.AST) -> bool:
    match target, other:
        case ast.Name(one), ast.Name(two):
            return one == two
        case ast.Attribute(attr=one), ast.Attribute(attr=two):
            return one == two
        case ast.Subscript(), ast.Subscript():
            keys = {_constant_key(target), _constant_key(other)}
            return None in keys or len(keys) == 1
    return False


def _commute(pairs: list[_Pair], place: Place) -> bool:
    """Whether the order of the stores makes no difference."""
    is_swap = len(pairs) == 2 and all(
        is_same_code(a.target, b.value) for a, b in (pairs, pairs[::-1])
    )
    for first, second in combinations([each.target for each in pairs], 2):
        if _may_alias(first, second) and not is_swap:
            return False
        for one, other in ((first, second), (second, first)):
            parts = [
                it for it in ast.iter_child_nodes(other) if isinstance(it, ast.expr)
            ]
            if any(_may_affect(one, each, place) for each in parts):
                return False
    return True
