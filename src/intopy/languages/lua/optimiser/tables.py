"""Reading fields and lengths, by the direct paths that `Table` describes."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import attempts, expressions, formulas
from intopy.languages.lua.optimiser.attributes import only_tables_have
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_nil,
    is_not_nil,
    is_positive,
    usually,
    when,
)
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Type,
)


def unviewed(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    """What is indexed, as a Lua value. Unless guarded, it is a table or a view."""
    if type(node) is ast.Call and optimiser.helper_name(node) == "fields":
        return node.args[0]
    return node


def put_subject(
    optimiser: Optimiser, access: ast.Attribute | ast.Subscript, table: Term
) -> None:
    if (
        type(access.value) is ast.Call
        and optimiser.helper_name(access.value) == "fields"
    ):
        access.value.args = [optimiser.noted(table)]
    else:
        access.value = table.node
        optimiser.hints.types[table.node] = Type(TABLE)


def known_view(optimiser: Optimiser, table: Term) -> ast.expr | None:
    if table.type.kinds == TABLE:
        return table.node
    if type(table.node) is ast.Name and table.node in optimiser.hints.unshared:
        view = optimiser.scope.views.get(table.node.id)
        return None if view is None else build.name(view[0])
    return None


def read(optimiser: Optimiser, node: ast.Attribute | ast.Subscript) -> Term:
    table = expressions.operand(optimiser, unviewed(optimiser, node.value))
    if type(node) is ast.Subscript:
        parts = expressions.operands(optimiser, [node.slice], True, [table])
        put_subject(optimiser, node, parts[0])
        node.slice = optimiser.noted(parts[1])
        return expressions.waiting(optimiser, node, parts)
    if table.form == "done" and not table.is_stable:
        table = optimiser.save(table)
    put_subject(optimiser, node, table)
    is_raw = optimiser.hints.accesses[node]
    if is_raw and table.form == "safe" and node.value is table.node:
        return Term(node, form="safe")
    return expressions.waiting(optimiser, node, [table])


def fast_read(
    optimiser: Optimiser, node: ast.Attribute | ast.Subscript, is_last: bool
) -> ast.expr:
    source = unviewed(optimiser, node.value)
    table = attempts.fast(optimiser, source)
    if isinstance(node, ast.Subscript):
        return _item(optimiser, node, optimiser.variable(table), is_last)
    is_alone = is_last and source not in optimiser.pending
    holder = known_view(optimiser, table) if is_alone else None
    if holder is not None or table.type.kinds == TABLE:
        holder = holder or table.node
    elif only_tables_have(node.attr):
        holder = table.node
        optimiser.may_fail("AttributeError" if is_alone else "SPECULATION_ERRORS")
    else:
        holder = optimiser.variable(table).node
        insist_on_table(
            optimiser, holder, "AttributeError" if is_alone else "SPECULATION_ERRORS"
        )
    return at(node, build.attribute(holder, node.attr))


def without_view(optimiser: Optimiser, read: ast.Attribute) -> ast.expr:
    """For what is not a table, the quicker of two ways to read a field."""
    subject = unviewed(optimiser, read.value)
    helper = optimiser.inline("index_non_table")
    return at(read, build.call(helper, subject, ast.Constant(read.attr)))


def insist_on_table(optimiser: Optimiser, value: ast.expr, failure: str) -> None:
    """Reading a slot is the quickest test."""
    optimiser.may_fail(failure)
    optimiser.emit(ast.Expr(build.attribute(value, "meta_")))


def size(table: ast.expr) -> ast.expr:
    return build.attribute(table, "size_")


def array_item(table: ast.expr, key: Term) -> ast.Subscript:
    return build.subscript(build.attribute(table, "array_"), key.node)


def may_be_in_array(key: Term) -> bool:
    return bool(key.guess & NUMBER) and key.type.may_be(INTEGER) and key.type.high > 0


def is_integer(optimiser: Optimiser, key: formulas.Unchecked) -> list[ast.expr]:
    """A key that is surely meant as an integer goes untested: a list refuses others."""
    node = key.term.node
    if key.term.type.kinds == INTEGER:
        return []
    if key.term.guess & ~NUMBER or key.term.likely & FLOAT:
        return [optimiser.has_class(node, "int")]
    if key.tests or (type(node) is ast.Name and node.id in optimiser.scope.numbers):
        optimiser.may_fail()
        return []
    return optimiser.guards(INTEGER, key.term)


def is_in_array(
    optimiser: Optimiser, table: ast.expr, key: formulas.Unchecked
) -> list[ast.expr]:
    tests, node = is_integer(optimiser, key), key.term.node
    if key.term.type.low <= 0:
        tests.append(is_positive(node))
    return [*tests, build.compare(node, ast.LtE(), size(table))]


def exact_key(optimiser: Optimiser, key: formulas.Unchecked) -> ast.expr:
    """The first use of a key outside the array, which settles any formula."""
    node = key.term.node
    if not key.tests:
        return node
    assert type(node) is ast.Name
    mended = ast.NamedExpr(build.target(node.id), key.sure(optimiser))
    return ast.IfExp(all_of(key.tests), node, mended)


def is_plain_map(table: ast.expr) -> list[ast.expr]:
    """Tests that `hash_` is the table's own, and that no metatable applies."""
    return [build.attribute(table, "hash_"), is_nil(build.attribute(table, "meta_"))]


def _item(
    optimiser: Optimiser, node: ast.Subscript, table: Term, is_last: bool
) -> ast.expr:
    earlier = [table]
    key = optimiser.out.after(
        earlier, lambda: formulas.unchecked(optimiser, node.slice)
    )
    table, plain_key = earlier[0], key.term.node
    holder = known_view(optimiser, table) if is_last else None
    if holder is None:
        holder = table.node
        if table.type.kinds != TABLE:
            optimiser.may_fail()
    if is_last:
        absent: ast.expr = at(node, build.subscript(holder, plain_key))
    else:
        absent = optimiser.refusing("index_or_deoptimise", holder, plain_key)
    get = build.attribute(build.attribute(holder, "hash_"), "get")
    first, again = optimiser.share(Term(build.call(get, exact_key(optimiser, key))))
    is_settled = is_not_nil(first)
    if key.term.guess != INTEGER or (is_last and key.term.type.low <= 0):
        is_whole = is_plain_map(holder)
        if key.term.type.may_be(NUMBER):
            array, empty = build.attribute(holder, "array_"), optimiser.inline(
                "NO_ITEMS"
            )
            is_whole.append(build.compare(array, ast.Is(), empty))
        is_settled = any_of(is_settled, all_of(is_whole))
    found: ast.expr = ast.IfExp(is_settled, again, absent)
    if may_be_in_array(key.term):
        tests = is_in_array(optimiser, holder, key)
        found = usually(tests, array_item(holder, key.term), found)
    return found


def _length(optimiser: Optimiser, node: ast.Call) -> Term:
    """`__len` is common enough that it must not cost an exception."""
    is_raw = optimiser.helper_name(node) == "raw_length"
    found = expressions.operation(optimiser, node, "pure" if is_raw else "last", False)
    found.likely = INTEGER
    return found


def _fast_length(optimiser: Optimiser, node: ast.Call, is_last: bool) -> ast.expr:
    (value,) = attempts.atoms(optimiser, node.args)
    helper = optimiser.helper_name(node)
    slow = optimiser.slow(node, helper, value)
    known = value.node if helper == "raw_length" else known_view(optimiser, value)
    if value.guess != STRING and (known is not None or value.guess == TABLE):
        if known is None:
            optimiser.may_fail()
        return any_of(size(known or value.node), slow)
    found: ast.expr = slow
    if value.guess != STRING:
        found = any_of(all_of([optimiser.is_table(value.node), size(value.node)]), slow)
    if value.guess & STRING:
        counted = build.call(build.name("len"), value.node)
        found = when(optimiser.guards(STRING, value), counted, found)
    return found


REDUCTIONS: Final = {"length": _length, "raw_length": _length}
EXPANSIONS: Final = {"length": _fast_length, "raw_length": _fast_length}
