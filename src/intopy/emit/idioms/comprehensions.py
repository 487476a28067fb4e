"""Loops that only fill a container or add up integers, as comprehensions."""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import NamedTuple

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.idioms.context import Place, is_builtin
from intopy.emit.idioms.displays import is_literal, repeated
from intopy.emit.idioms.trees import (
    declaration_before,
    following,
    in_place_of,
    mentions_of,
    names_in,
    needs_its_frame,
    stored_in,
)
from intopy.emit.walking import is_same_code, walk


class _Nest(NamedTuple):
    """Loops and tests around one statement."""

    clauses: list[ast.comprehension]
    innermost: ast.stmt

    def copies(self, item: ast.expr) -> ast.expr | None:
        """The source, if the items are just its own."""
        first, *others = self.clauses
        is_plain = not (others or first.ifs) and is_same_code(first.target, item)
        return first.iter if is_plain and type(item) is ast.Name else None


def _nest(loop: ast.stmt, place: Place) -> _Nest | None:
    clauses: list[ast.comprehension] = []
    statement = loop
    while True:
        match statement:
            case ast.For(target, source, [inner], []):
                clauses.append(ast.comprehension(target, source, [], 0))
            case ast.If(test, [inner], []):
                clauses[-1].ifs.append(test)
            case _:
                break
        statement = inner
    if not clauses or len(clauses) > 2:
        return None
    first, *others = clauses
    if needs_its_frame(statement, *first.ifs, *others) or any(
        type(it) is ast.NamedExpr for it in walk([first.iter])
    ):
        return None
    is_free = all(place.usage.is_expendable(each.target) for each in clauses)
    return _Nest(clauses, statement) if is_free else None


def fill(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """For a loop that follows its empty container, or its total of zero."""
    nest = _nest(block[at], place)
    match nest and nest.innermost:
        case (
            ast.Expr(ast.Call(ast.Attribute(ast.Name(name)), [_]))
            | ast.AugAssign(ast.Name(name), ast.Add())
            | ast.Assign([ast.Subscript(ast.Name(name))])
        ):
            pass
        case _:
            return None
    assert nest is not None
    found = declaration_before(block, at, name)
    if found is None:
        return None
    start, declaration, empty = found
    # A jump would leave the variable with its earlier value.
    if any(isinstance(it, (ast.Break, ast.Continue)) for it in walk(block[start:at])):
        return None
    value = _filled(nest, empty, place)
    if value is None or name in names_in(value):
        return None
    if not place.usage.is_private_until(name, block, at) and (
        place.has_effects(value) or not all(map(is_comment, block[start + 1 : at]))
    ):
        return None
    declaration.value = value
    block[at] = in_place_of(block[at], declaration)
    del block[start]
    at = _drop_declarations(block, at - 1, nest, place)
    _finish(block, at, name, place)
    return at


def drop_length_check(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`assert len(items) == i`, in a loop that fills a new list one item at a time."""
    loop = block[at]
    assert type(loop) is ast.For
    done = _iterations_done(loop, place)
    if done is None:
        return None
    for position, pair in enumerate(pairwise(loop.body)):
        match pair:
            case ast.Assert(test), ast.Expr(
                ast.Call(ast.Attribute(ast.Name() as items, "append"))
            ):
                is_next = build.compare(place.call("len", items), ast.Eq(), done)
                if is_same_code(test, is_next) and _fills_alone(
                    block, at, items, place
                ):
                    del loop.body[position]
                    return at
    return None


def _fills_alone(block: list[ast.stmt], at: int, items: ast.Name, place: Place) -> bool:
    """Whether a list starts a loop empty, and only one `append` in it can resize it."""
    loop, found = block[at], declaration_before(block, at, items.id)
    assert type(loop) is ast.For
    nodes = walk(loop.body)
    indexed = [
        it
        for it in nodes
        if type(it) is ast.Subscript and is_same_code(it.value, items)
    ]
    return (
        found is not None
        and is_same_code(found[2], ast.List([], build.LOAD))
        and place.usage.is_private_until(items.id, block, at)
        and len(mentions_of(items.id, loop)) == 2 + len(indexed)
        and not any(isinstance(it, (ast.Continue, ast.Delete)) for it in nodes)
        and names_in(loop.target).isdisjoint(stored_in(*loop.body))
    )


def _iterations_done(loop: ast.For, place: Place) -> ast.expr | None:
    """In terms of its counter."""
    match loop.target, loop.iter:
        case ast.Name() as counter, ast.Call(args=[*start, _]) as call if is_builtin(
            place.facts, call, "range"
        ):
            pass
        case ast.Tuple([counter, _]), ast.Call(args=[_, *start]) as call if is_builtin(
            place.facts, call, "enumerate"
        ):
            pass
        case _:
            return None
    match start:
        case [ast.Constant(int(1)) as one]:
            return ast.BinOp(counter, ast.Sub(), one)
    return None if start else counter


def _filled(nest: _Nest, empty: ast.expr, place: Place) -> ast.expr | None:
    clauses = nest.clauses
    for each in clauses:
        if type(each.target) is ast.Name and each.target.id not in names_in(
            nest.innermost,
            *(it for clause in clauses for it in (clause.iter, *clause.ifs)),
        ):
            each.target = build.target("_")
    match empty, nest.innermost:
        case ast.List([]), ast.Expr(ast.Call(ast.Attribute(_, "append"), [item])):
            return _listed(nest, item, place)
        case ast.Call(args=[]), ast.Expr(
            ast.Call(ast.Attribute(_, "add"), [item])
        ) if is_builtin(place.facts, empty, "set"):
            source = nest.copies(item)
            return place.call("set", source) if source else ast.SetComp(item, clauses)
        case ast.Dict([], []), ast.Assign([ast.Subscript(_, key)], item):
            # Unlike a store, a comprehension evaluates the key first.
            if place.has_effects(key, item) and type(key) is not ast.Name:
                return None
            if is_literal(key):
                return None
            source = clauses[0].iter
            is_copy = is_same_code(clauses[0].target, build.tuple_of([key, item]))
            if is_copy and len(clauses) == 1 and not clauses[0].ifs:
                return place.call("dict", source)
            return ast.DictComp(key, item, clauses)
        case ast.Constant(int(0)), ast.AugAssign(value=item) if (
            # Newer Pythons round a sum of floats otherwise.
            place.facts.kind_of(item) == "integer"
            and "sum" not in place.facts.taken
        ):
            return place.call(
                "sum", nest.copies(item) or ast.GeneratorExp(item, clauses)
            )
    return None


def _listed(nest: _Nest, item: ast.expr, place: Place) -> ast.expr:
    if source := nest.copies(item):
        is_list = (
            type(source) is ast.Call and getattr(source.func, "attr", "") == "findall"
        )
        return source if is_list else place.call("list", source)
    match nest.clauses:
        case [ast.comprehension(_, ast.Call(args=[count]) as source, [])] if is_literal(
            item
        ) and is_builtin(place.facts, source, "range"):
            return repeated(item, count)
    return ast.ListComp(item, nest.clauses)


def _drop_declarations(
    block: list[ast.stmt], at: int, nest: _Nest, place: Place
) -> int:
    """Those of the loop's variables, which stand just before it. Gives its position."""
    own = {it for it in stored_in(*nest.clauses) if place.usage.stores[it] == 2}
    while at and type(last := block[at - 1]) is ast.AnnAssign:
        if last.value is not None or not names_in(last.target) <= own:
            break
        at -= 1
        del block[at]
    return at


def _finish(block: list[ast.stmt], at: int, name: str, place: Place) -> None:
    """Takes in a sort or a return that comes next."""
    declaration = block[at]
    assert isinstance(declaration, (ast.Assign, ast.AnnAssign))
    value = declaration.value
    assert value is not None
    match following(block, at):
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(own), "sort"), [], options)) if (
            own == name
            and name not in names_in(*options)
            and (type(value) is ast.ListComp or is_builtin(place.facts, value, "list"))
        ):
            source = value.args[0] if type(value) is ast.Call else None
            if type(value) is ast.ListComp:
                source = ast.GeneratorExp(value.elt, value.generators)
            assert source is not None
            value = declaration.value = ast.Call(
                place.facts.builtin("sorted"), [source], options
            )
            del block[at + 1]
    match following(block, at):
        case ast.Return(ast.Name(own)) as result if (
            own == name
            and place.usage.is_private(name)
            and place.usage.stores[name] <= 2
            and _is_returned_as(declaration, place)
        ):
            result.value = value
            block[at : at + 2] = [in_place_of(declaration, result)]


def _is_returned_as(declaration: ast.stmt, place: Place) -> bool:
    """Whether mypy would read its value in the same way as the function's result."""
    if type(declaration) is not ast.AnnAssign:
        return True
    returns = getattr(place.usage.scope, "returns", None)
    return returns is not None and is_same_code(returns, declaration.annotation)


def extend(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """For a loop that appends each item of another list."""
    match block[at]:
        case ast.For(
            ast.Name(variable) as target,
            source,
            [ast.Expr(ast.Call(ast.Attribute(owner, "append"), [ast.Name(item)]))],
        ) if (
            item == variable
            and place.facts.kind_of(owner) == "list"
            and variable not in names_in(owner)
            and place.usage.is_expendable(target)
            and not place.has_effects(owner)
            and (
                type(owner) is ast.Name
                and place.usage.is_private(owner.id)
                or not place.has_effects(source)
            )
        ):
            extension = ast.Expr(build.method_call(owner, "extend", source))
            block[at] = in_place_of(block[at], extension)
            return at
    return None
