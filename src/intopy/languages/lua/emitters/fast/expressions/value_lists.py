"""Lists of results, which are quickest where they turn out to be one bare value."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from intopy.emit import build
from intopy.emit.conditions import usually
from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import Term, codes_of, joined
from intopy.languages.lua.ir import nodes as ir


def open_end(items: Sequence[ir.Expression]) -> ir.Expression | None:
    """The results that end a list, unless they are known to be a tuple."""
    if items and type(last := items[-1]) is ir.Spread and not last.is_tuple:
        return last.source
    return None


def head(values: ast.expr) -> ast.expr:
    """The first of a tuple, or nil."""
    return ast.IfExp(
        values, build.subscript(values, ast.Constant(0)), ast.Constant(None)
    )


def first_of(emitter: Speculating, results: ast.expr) -> ast.expr:
    first, again = emitter.share(results)
    return ast.IfExp(emitter.has_class(first, "tuple"), head(again), again)


def _as_tuple(emitter: Speculating, results: ir.Expression) -> ast.expr:
    first, again = emitter.share(emitter.value(results))
    return ast.IfExp(emitter.has_class(first, "tuple"), again, build.tuple_of([again]))


def spread(emitter: Speculating, node: ir.Spread) -> Term:
    if not node.is_tuple:
        return Term(build.starred(_as_tuple(emitter, node.source)))
    source = operands.term(emitter, node.source)
    return Term(build.starred(source.code), source.form, source.is_stable)


def pack(emitter: Speculating, node: ir.Pack) -> Term:
    results = open_end(node.items)
    if results is None:
        parts = operands.for_native(emitter, node.items, False)
        return operands.native(emitter, joined, parts)
    if len(node.items) == 1:
        return Term(_as_tuple(emitter, results))
    *items, last = codes_of(operands.atoms(emitter, [*node.items[:-1], results]))
    is_one = emitter.has_class(last, "tuple", False)
    several = joined([*items, build.starred(last)])
    return Term(ast.IfExp(is_one, build.tuple_of([*items, last]), several))


def take(emitter: Speculating, count: int, source: ir.Expression) -> ast.expr:
    """A tuple of just so many of some results."""
    results = emitter.named(emitter.reduce(source)).code
    size = build.call(build.name("len"), results)
    is_exact = build.compare(size, ast.Eq(), ast.Constant(count))
    several = usually(
        [is_exact], results, emitter.helper("take", ast.Constant(count), results)
    )
    one = build.tuple_of([results, *[ast.Constant(None)] * (count - 1)])
    return usually([emitter.has_class(results, "tuple")], several, one)
