"""Storing fields, by the direct paths that `Table` describes."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.languages.lua.codegen.indexing import attribute_name
from intopy.languages.lua.optimiser import (
    attempts,
    expressions,
    formulas,
    tables,
)
from intopy.languages.lua.optimiser.context import Optimiser, Term, unless_nil
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_nil,
    is_same,
    opposite,
    stored,
)
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING, TABLE, Type


def assign(optimiser: Optimiser, statement: ast.Assign) -> None:
    """As in Python, the value comes first."""
    target = statement.targets[0]
    assert isinstance(target, (ast.Attribute, ast.Subscript))
    value = expressions.reduced(optimiser, statement.value)
    if value.form == "formula" and _update(optimiser, target, value):
        return
    parts = expressions.operands(
        optimiser,
        [tables.unviewed(optimiser, target.value)],
        earlier=[expressions.as_operand(optimiser, value)],
    )
    if isinstance(target, ast.Attribute):
        parts.append(optimiser.describe(ast.Constant(target.attr)))
        optimiser.hints.types[parts[2].node] = parts[2].type = Type(STRING)
    else:
        expressions.operands(optimiser, [target.slice], True, parts)
        target.slice = optimiser.noted(parts[2])
    statement.value = optimiser.noted(parts[0])
    tables.put_subject(optimiser, target, parts[1])
    nodes = [part.node for part in parts]
    _attempt(optimiser, statement, target, nodes, (1, 2, 0))


def _update(
    optimiser: Optimiser, target: ast.Attribute | ast.Subscript, value: Term
) -> bool:
    """`t.x = t.x + y`: once the sum is known to be a number, `t` is a table."""
    table = tables.unviewed(optimiser, target.value)
    if isinstance(target, ast.Attribute):
        return False
    name = attribute_name(target.slice)
    if name is None or not _reads_field_of(optimiser, value.node, table):
        return False
    assert type(value.node) is ast.Call
    number, is_wrong = formulas.attempted(optimiser, value.node)
    formulas.expect_tables(optimiser, value.node)
    fast = build.assign(at(target, stored(build.attribute(table, name))), number)
    optimiser.emit(ast.If(is_wrong, [build.assign(target, value.node)], [fast]))
    return True


def store(optimiser: Optimiser, statement: ast.Expr, node: ast.Call) -> None:
    parts = expressions.operands(optimiser, node.args[:1])
    expressions.operands(optimiser, node.args[1:2], True, parts)
    expressions.operands(optimiser, node.args[2:], False, parts)
    node.args = [optimiser.noted(part) for part in parts]
    _attempt(optimiser, statement, node, node.args, (0, 1, 2))


def _attempt(
    optimiser: Optimiser,
    statement: ast.stmt,
    site: ast.expr,
    nodes: list[ast.expr],
    places: tuple[int, int, int],
) -> None:
    """`places` says where the table, the key and the value stand among the nodes."""
    name = attribute_name(nodes[places[1]])
    subject = nodes[places[0]]
    is_read = _reads_field_of(optimiser, nodes[places[2]], subject)
    if name is not None and nodes[places[2]] not in optimiser.pending:
        _keep_view(optimiser, optimiser.describe(subject))
    keys: list[formulas.Unchecked] = []

    def operand(position: int) -> Term:
        if position == places[1]:
            keys.append(formulas.unchecked(optimiser, nodes[position]))
            return keys[0].term
        found = attempts.fast(optimiser, nodes[position])
        return (optimiser.variable if position == places[0] else optimiser.atom)(found)

    def expand() -> None:
        parts = optimiser.out.extend([], range(3), operand)
        table, keys[0].term, value = (parts[place] for place in places)
        holder = tables.known_view(optimiser, table)
        if holder is None:
            holder = table.node
            optimiser.may_fail()
            if name is not None and not is_read:
                tables.insist_on_table(optimiser, holder, "SPECULATION_ERRORS")
        is_checked = type(site) is not ast.Attribute
        _store(optimiser, site, holder, keys[0], value, is_checked)

    attempts.run(optimiser, expand, statement)


def _reads_field_of(optimiser: Optimiser, node: ast.expr, table: ast.expr) -> bool:
    """Whether an attempt at a value fails unless this variable holds a table."""
    while node in optimiser.pending and type(table) is ast.Name:
        if type(node) is ast.Attribute:
            node = tables.unviewed(optimiser, node.value)
            if type(node) is ast.Name:
                return node.id == table.id
        elif type(node) is ast.Call and node not in optimiser.shortcuts:
            return any(_reads_field_of(optimiser, part, table) for part in node.args)
        else:
            break
    return False


def _keep_view(optimiser: Optimiser, table: Term) -> None:
    """Keeps `fields(variable)` for the stores that probably follow."""
    hints, node = optimiser.hints, table.node
    if type(node) is not ast.Name or node not in hints.reindexed:
        return
    if hints.counts_memory or tables.known_view(optimiser, table) is not None:
        return
    name = optimiser.view_name(node.id)
    optimiser.scope.views[node.id] = name, node not in hints.unchanging
    fast = [ast.Expr(build.attribute(node, "meta_")), build.assign(name, node)]
    other = build.call(optimiser.runtime("fields"), node)
    optimiser.attempt(fast, "AttributeError", build.assign(name, other))


def _store(
    optimiser: Optimiser,
    site: ast.expr,
    holder: ast.expr,
    key: formulas.Unchecked,
    value: Term,
    may_be_nil: bool,
) -> None:
    exact = tables.exact_key(optimiser, key)
    # As a subscript, the call would go through C and take twice as long. A key
    # could hide the method of a table, but not that of its class.
    set_item = build.attribute(build.attribute(holder, "__class__"), "__setitem__")
    slow: list[ast.stmt] = [
        ast.Expr(at(site, build.call(set_item, holder, exact, value.node)))
    ]
    name = attribute_name(key.term.node)
    is_cleared = type(value.node) is ast.Constant and value.node.value is None
    # A link to another table is often nil, and a number or a string seldom is.
    is_link = value.guess & TABLE or not value.guess & (NUMBER | STRING)
    if name is not None and (is_cleared or is_link):
        slow = [_clear(optimiser, site, holder, name, slow)]
    if not is_cleared and name is None and key.term.guess & ~NUMBER:
        slow = [_put_in_hash(optimiser, holder, key.term, value, slow)]
    if is_cleared or (name is None and not tables.may_be_in_array(key.term)):
        optimiser.emit(slow[0])
        return
    tests = unless_nil(value) if may_be_nil else []
    if name is not None:
        place = at(site, stored(build.attribute(holder, name)))
    else:
        place = stored(tables.array_item(holder, key.term))
        if not key.term.guess & ~NUMBER:
            checks = [*tests, *optimiser.guards(INTEGER, key.term)]
            slow = [_append_if(optimiser, checks, holder, value, slow, key.term.node)]
        tests += tables.is_in_array(optimiser, holder, key)
    fast = build.assign(place, value.node)
    if name == "__index" and type(value.node) is ast.Name:
        # Constructors store `self.__index = self` each time, which is watched and slow.
        get = build.attribute(build.attribute(holder, "hash_"), "get")
        is_new = build.compare(build.call(get, key.term.node), ast.IsNot(), value.node)
        fast = ast.If(is_new, [fast], [])
    if tests:
        # The branch that comes last needs no jump after it.
        fast = ast.If(opposite(all_of(tests)), slow, [fast])
    optimiser.emit(fast)


def _clear(
    optimiser: Optimiser,
    site: ast.expr,
    holder: ast.expr,
    name: str,
    slow: list[ast.stmt],
) -> ast.stmt:
    """`del` needs something to delete, and a walk of the table must hear of it."""
    is_compact = is_same(
        build.attribute(holder, "hash_"), optimiser.inline("NO_ENTRIES")
    )
    is_unwalked = any_of(is_compact, is_nil(build.attribute(holder, "cursor_")))
    fast: list[ast.stmt] = [
        build.assign(stored(build.attribute(holder, name)), optimiser.inline("POISON")),
        ast.Delete([at(site, ast.Attribute(holder, name, ast.Del()))]),
    ]
    return ast.If(is_unwalked, fast, slow)


def _put_in_hash(
    optimiser: Optimiser, holder: ast.expr, key: Term, value: Term, slow: list[ast.stmt]
) -> ast.stmt:
    is_unwatched = is_nil(build.attribute(holder, "watch_"))
    tests = [*unless_nil(value), *tables.is_plain_map(holder), is_unwatched]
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
    key: ast.expr | None = None,
) -> ast.stmt:
    """A key in the hash might have to follow the new item into the array."""
    entries, size = build.attribute(holder, "hash_"), tables.size(holder)
    if key is None:
        first, again = optimiser.share(Term(size))
        tests = [*tests, first]
        key, following = _plus(again, 1), _plus(again, 2)
    else:
        is_next = build.compare(key, ast.Eq(), _plus(size, 1))
        tests = [*tests, is_next, build.compare(key, ast.Gt(), ast.Constant(1))]
        following = _plus(key, 1)
    is_last = any_of(
        build.negation(entries), build.compare(following, ast.NotIn(), entries)
    )
    push = build.attribute(build.attribute(holder, "array_"), "append")
    fast: list[ast.stmt] = [
        ast.Expr(build.call(push, value.node)),
        build.assign(stored(build.attribute(holder, "size_")), key),
    ]
    return ast.If(all_of([*tests, is_last]), fast, slow)


def _plus(number: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(number, ast.Add(), ast.Constant(step))


def append(
    optimiser: Optimiser,
    statement: ast.stmt,
    site: ast.expr,
    nodes: list[ast.expr],
    member: str = "",
) -> None:
    """`table[#table + 1] = value`, or a call of what is probably `table.insert`."""
    attempts.run(optimiser, partial(_append, optimiser, site, nodes, member), statement)


def _append(
    optimiser: Optimiser, site: ast.expr, nodes: list[ast.expr], member: str
) -> None:
    *function, table, value = attempts.atoms(optimiser, nodes)
    tests: list[ast.expr] = []
    slow = optimiser.slow(site, "append", table, value)
    if member:
        callee = function[0].node if function else optimiser.member(member)
        slow = at(site, build.call(callee, table.node, value.node))
        if function:
            optimiser.may_fail()
            tests.append(build.compare(callee, ast.Is(), optimiser.member(member)))
    holder = tables.known_view(optimiser, table)
    if holder is None:
        holder = table.node
        optimiser.may_fail()
    tests += unless_nil(value)
    optimiser.emit(_append_if(optimiser, tests, holder, value, [ast.Expr(slow)]))
