"""Reading and storing fields, by the direct paths that `Table` describes."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.indexing import attribute_name
from intopy.languages.lua.optimiser import expressions
from intopy.languages.lua.optimiser.attributes import only_tables_have
from intopy.languages.lua.optimiser.context import (
    Optimiser,
    Term,
    all_of,
    at,
    is_not_nil,
    stored,
    unless_nil,
    when,
)
from intopy.languages.lua.types.lattice import (
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Type,
)


def subject(optimiser: Optimiser, node: ast.expr) -> Term:
    """What is indexed, as a Lua value. Unless guarded, it is a table or a view."""
    if optimiser.helper_name(node) == "fields":
        assert type(node) is ast.Call
        return expressions.term(optimiser, node.args[0])
    term = expressions.term(optimiser, node)
    term.type = Type(TABLE)
    return term


def known_view(optimiser: Optimiser, table: Term) -> ast.expr | None:
    if table.type.kinds == TABLE:
        return table.node
    if type(table.node) is ast.Name and table.node in optimiser.hints.unshared:
        view = optimiser.scope.views.get(table.node.id)
        return None if view is None else build.name(view[0])
    return None


def view(optimiser: Optimiser, table: Term) -> ast.expr:
    """`fields(table)`, which for a variable is kept for its next use."""
    known = known_view(optimiser, table)
    if known is not None:
        return known
    first, again = optimiser.share(table)
    other = build.call(optimiser.runtime("fields"), again)
    guarded = ast.IfExp(optimiser.is_table(first), again, other)
    name = _keep_view(optimiser, table.node)
    if name is None:
        return guarded
    optimiser.emit(build.assign(name, guarded))
    return build.name(name)


def _keep_view(optimiser: Optimiser, node: ast.expr) -> str | None:
    hints = optimiser.hints
    if (
        type(node) is not ast.Name
        or node not in hints.unshared
        or hints.minds_lifetimes
    ):
        return None
    name = optimiser.view_name(node.id)
    optimiser.scope.views[node.id] = name, node not in hints.unchanging
    return name


def field(optimiser: Optimiser, site: ast.expr, table: Term, name: str) -> ast.expr:
    """`fields(table).name`.

    try:
        value = table.name
        table_fields = table
    except AttributeError:
        value = (table_fields := fields(table)).name
    """
    if known_view(optimiser, table) is not None or not only_tables_have(name):
        return at(site, build.attribute(view(optimiser, table), name))
    holder = optimiser.atom(table).node
    value = optimiser.temporary()
    fast = [build.assign(value, at(site, build.attribute(holder, name)))]
    other: ast.expr = build.call(optimiser.runtime("fields"), holder)
    kept = (
        _keep_view(optimiser, table.node)
        if table.node in optimiser.hints.reindexed
        else None
    )
    if kept is not None:
        fast.append(build.assign(kept, holder))
        other = ast.NamedExpr(build.target(kept), other)
    slow = build.assign(value, at(site, build.attribute(other, name)))
    optimiser.attempt(fast, "AttributeError", slow)
    return build.name(value)


def _size(table: ast.expr) -> ast.expr:
    return build.attribute(table, "size_")


def _item(table: ast.expr, key: Term) -> ast.Subscript:
    return build.subscript(build.attribute(table, "array_"), key.node)


def _is_in_array(optimiser: Optimiser, table: ast.expr, key: Term) -> list[ast.expr]:
    tests = optimiser.guards(INTEGER, key)
    if key.type.low <= 0:
        tests.append(build.compare(key.node, ast.Gt(), ast.Constant(0)))
    return [*tests, build.compare(key.node, ast.LtE(), _size(table))]


def _may_be_in_array(key: Term) -> bool:
    return bool(key.guess & INTEGER) and key.type.high > 0


def _is_plain_map(table: ast.expr) -> list[ast.expr]:
    """Tests that `hash_` is the table's own, and that no metatable applies."""
    return [build.attribute(table, "hash_"), _is_none(table, "meta_")]


def _is_none(table: ast.expr, slot: str) -> ast.expr:
    return build.compare(build.attribute(table, slot), ast.Is(), ast.Constant(None))


def read(optimiser: Optimiser, node: ast.Attribute | ast.Subscript) -> ast.expr:
    table = subject(optimiser, node.value)
    if isinstance(node, ast.Attribute):
        return field(optimiser, node, table, node.attr)
    table, key = expressions.atoms(optimiser, [node.slice], [optimiser.atom(table)])
    known = known_view(optimiser, table)
    holder = known or table.node
    slow: ast.expr = optimiser.slow(node, "index", table, key)
    get = build.attribute(build.attribute(holder, "hash_"), "get")
    first, again = optimiser.share(Term(build.call(get, key.node)))
    absent = slow if known is None else at(node, build.subscript(known, key.node))
    is_settled = is_not_nil(first)
    if key.guess != INTEGER:
        has_no_items = build.compare(
            build.attribute(holder, "array_"), ast.Is(), optimiser.inline("NO_ITEMS")
        )
        is_whole = all_of([*_is_plain_map(holder), has_no_items])
        is_settled = ast.BoolOp(ast.Or(), [is_settled, is_whole])
    found: ast.expr = ast.IfExp(is_settled, again, absent)
    if _may_be_in_array(key):
        found = when(_is_in_array(optimiser, holder, key), _item(holder, key), found)
    return found if known else optimiser.attempted(found, "AttributeError", slow)


def assign(
    optimiser: Optimiser, target: ast.Attribute | ast.Subscript, source: ast.expr
) -> None:
    """As in Python, the value comes first."""
    value = expressions.term(optimiser, source)
    is_attribute = isinstance(target, ast.Attribute)
    earlier = [value if is_attribute else optimiser.atom(value)]
    table = optimiser.out.after(
        earlier, lambda: optimiser.atom(subject(optimiser, target.value))
    )
    if isinstance(target, ast.Attribute):
        target.value = optimiser.out.after(earlier, lambda: view(optimiser, table))
        optimiser.emit(build.assign(target, earlier[0].node))
        return
    value, table, key = expressions.atoms(
        optimiser, [target.slice], [earlier[0], table]
    )
    _store(optimiser, target, table, key, value)


def store(optimiser: Optimiser, node: ast.Call) -> None:
    _store(optimiser, node, *expressions.atoms(optimiser, node.args))


def _store(
    optimiser: Optimiser, site: ast.expr, table: Term, key: Term, value: Term
) -> None:
    holder = optimiser.atom(Term(view(optimiser, table))).node
    anywhere = at(site, stored(build.subscript(holder, key.node)))
    slow = [build.assign(anywhere, value.node)]
    name = attribute_name(key.node)
    is_nil = type(value.node) is ast.Constant and value.node.value is None
    if not is_nil and name is None and key.guess & ~NUMBER:
        slow = [_put_in_hash(optimiser, holder, key, value, slow)]
    if is_nil or (name is None and not _may_be_in_array(key)):
        optimiser.emit(slow[0])
        return
    tests = unless_nil(value)
    if name is not None:
        place = at(site, stored(build.attribute(holder, name)))
    else:
        place = stored(_item(holder, key))
        if optimiser.scope.loops and not key.guess & ~NUMBER:
            is_next = build.compare(
                ast.BinOp(key.node, ast.Sub(), ast.Constant(1)), ast.Eq(), _size(holder)
            )
            checks = [*tests, *optimiser.guards(INTEGER, key), is_next]
            slow = [_append_if(optimiser, checks, holder, value, slow)]
        tests += _is_in_array(optimiser, holder, key)
    fast = build.assign(place, value.node)
    if name == "__index":
        # Constructors store `self.__index = self` each time, which is watched and slow.
        get = build.attribute(build.attribute(holder, "hash_"), "get")
        present = build.call(get, key.node)
        if type(value.node) is ast.Name:
            is_new = build.compare(present, ast.IsNot(), value.node)
            fast = ast.If(is_new, [fast], [])
    optimiser.emit(ast.If(all_of(tests), [fast], slow) if tests else fast)


def _put_in_hash(
    optimiser: Optimiser, holder: ast.expr, key: Term, value: Term, slow: list[ast.stmt]
) -> ast.stmt:
    tests = [*unless_nil(value), *_is_plain_map(holder), _is_none(holder, "watch_")]
    if key.guess == STRING:
        tests += optimiser.guards(STRING, key)
    elif key.type.may_be(NIL | NUMBER):
        kind = build.call(optimiser.inline("type"), key.node)
        tests.append(build.compare(kind, ast.NotIn(), optimiser.inline("CHECKED_KEYS")))
    place = stored(build.subscript(build.attribute(holder, "hash_"), key.node))
    return ast.If(all_of(tests), [build.assign(place, value.node)], slow)


def _append_if(
    optimiser: Optimiser,
    tests: list[ast.expr],
    holder: ast.expr,
    value: Term,
    slow: list[ast.stmt],
) -> ast.stmt:
    """A key in the hash might have to follow the new item into the array."""
    entries = build.attribute(holder, "hash_")
    following = ast.BinOp(_size(holder), ast.Add(), ast.Constant(2))
    is_last = ast.BoolOp(
        ast.Or(),
        [build.negation(entries), build.compare(following, ast.NotIn(), entries)],
    )
    push = build.attribute(build.attribute(holder, "array_"), "append")
    size = build.attribute(holder, "size_")
    size.ctx = build.STORE
    fast: list[ast.stmt] = [
        ast.Expr(build.call(push, value.node)),
        ast.AugAssign(size, ast.Add(), ast.Constant(1)),
    ]
    return ast.If(all_of([*tests, _size(holder), is_last]), fast, slow)


def append(
    optimiser: Optimiser,
    tests: list[ast.expr],
    table: Term,
    value: Term,
    slow: ast.expr,
) -> None:
    """`table[#table + 1] = value` where the tests hold, on atoms."""
    holder = known_view(optimiser, table)
    if holder is None:
        holder, tests = table.node, [*tests, optimiser.is_table(table.node)]
    tests = [*tests, *unless_nil(value)]
    optimiser.emit(_append_if(optimiser, tests, holder, value, [ast.Expr(slow)]))


def _length(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    (value,) = expressions.atoms(optimiser, node.args)
    helper = optimiser.helper_name(node)
    slow = optimiser.slow(node, helper, value)
    known = value.node if helper == "raw_length" else known_view(optimiser, value)
    if value.guess != STRING and (known is not None or value.guess == TABLE):
        size = ast.BoolOp(ast.Or(), [_size(known or value.node), slow])
        return size if known else optimiser.attempted(size, "AttributeError", slow)
    found: ast.expr = slow
    if value.guess != STRING:
        direct = all_of([optimiser.is_table(value.node), _size(value.node)])
        found = ast.BoolOp(ast.Or(), [direct, slow])
    if value.guess & STRING:
        counted = build.call(build.name("len"), value.node)
        found = when(optimiser.guards(STRING, value), counted, found)
    return found


EXPANSIONS: Final = {"length": _length, "raw_length": _length}
