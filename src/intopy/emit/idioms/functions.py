"""Shorter forms of functions and of the code that names their parts."""

from __future__ import annotations

import ast

from intopy.emit.comments import is_blank_line, is_comment
from intopy.emit.idioms.context import Place
from intopy.emit.idioms.trees import (
    following,
    mentions_of,
    names_in,
    needs_its_frame,
    replace_below,
    stored_in,
)
from intopy.emit.walking import walk


def drop_none(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`return None`, in a function that has no other result."""
    scope = place.usage.scope
    match block[at], getattr(scope, "returns", None):
        case ast.Return(ast.Constant(None)) as result, ast.Constant(None):
            result.value = None
            if block is scope.body and not all(map(is_comment, block[:at])):
                del block[at]
                return at
    return None


def inline_callback(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """A one-line function with no name in the source, that a `lambda` only calls."""
    match block[at]:
        case ast.FunctionDef(name, parameters, [ast.Return(ast.expr() as result)]) if (
            name in place.facts.temporaries
            and place.usage.reads[name] == 1
            and (user := following(block, at))
            and not (needs_its_frame(result) or parameters.kwonlyargs)
        ):
            names = [each.arg for each in parameters.args]
        case _:
            return None
    for node in walk([user]):
        match node:
            case ast.Lambda(own, ast.Call(ast.Name(called), arguments, [])) if (
                called == name
                and len(arguments) == len(names)
                and not place.has_effects(*arguments)
                and names_in(result).isdisjoint(each.arg for each in own.args)
                and not any(map(_is_opaque, walk([result])))
            ):
                given = zip(names, arguments, strict=True)
                uses: dict[ast.AST, ast.expr] = {
                    use: it for one, it in given for use in mentions_of(one, result)
                }
                node.body = result
                replace_below([node], uses)
                del block[at]
                return at
    return None


def _is_opaque(node: ast.AST) -> bool:
    return isinstance(node, (ast.Lambda, ast.comprehension))


def drop_needless_walrus(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`(owner := x).f(owner)`, where a check of `x` has gone."""
    statement = block[at]
    for node in walk([statement]):
        match node:
            case ast.NamedExpr(ast.Name(name), ast.Name(source) as value) if (
                name in place.facts.temporaries
                and place.usage.is_private(source)
                and source not in stored_in(statement)
                and len(uses := mentions_of(name, statement))
                == place.usage.reads[name] + 1
            ):
                replace_below([statement], {node: value})
                for each in uses:
                    each.id = source
                place.usage.reads[source] += len(uses)
    return None


def drop_end_marker(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """A comment that only named the function at its `end`."""
    definition = block[at]
    assert type(definition) is ast.FunctionDef
    after = block[at + 1] if at + 1 < len(block) else None
    if after is not None and is_comment(after) and not is_blank_line(after):
        assert type(after) is ast.Expr and type(after.value) is ast.Name
        if after.value.id.strip("#\1 -()") == definition.name.rstrip("_"):
            del block[at + 1]
    return None
