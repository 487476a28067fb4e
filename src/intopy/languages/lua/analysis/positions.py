"""Relates a key to the length of its table, where the syntax alone does so.

    t[#t + 1] = v                                   appends
    for i = 1, #t do print(t[i]) end                stays within the list
    local t = {} for i = 1, n do t[i] = v end       fills it in order

A bound lasts only while the table neither shrinks nor has a gap. `types.tables` sees to
that, and to the key's lower bound.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.analysis.state import Analysis, Bound
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants
from intopy.languages.lua.types.tables import Position

# No length plus or minus a few of these overflows.
_MAX_OFFSET: Final = 1000
# How far into a key or a chain of indexings to look.
_MAX_DEPTH: Final = 6


def of_read(analysis: Analysis, node: nodes.Index) -> Position:
    excess = _excess(analysis, node.key, node.table)
    return "within" if excess is not None and excess <= 0 else "anywhere"


def of_store(analysis: Analysis, target: nodes.Index, is_alone: bool) -> Position:
    """`is_alone` says that its statement stores in no other table."""
    if target in analysis.fills:
        return "filling"
    key, offset = _split(target.key)
    if offset in (0, 1) and is_alone and _measures(analysis, key, target.table):
        return "next" if offset else "last"
    return of_read(analysis, target)


def _split(node: nodes.Expression) -> tuple[nodes.Expression, int]:
    """`x + 1` as `x` and 1."""
    if type(node) is nodes.Binary and node.operator in ("+", "-"):
        amount = _literal(node.right)
        if amount is not None and amount <= _MAX_OFFSET:
            return node.left, amount if node.operator == "+" else -amount
    return node, 0


def _literal(node: nodes.Expression | None) -> int | None:
    if type(node) is nodes.Number and type(node.value) is int and node.value >= 0:
        return node.value
    return None


def _measured(node: nodes.Expression) -> nodes.Expression | None:
    return node.operand if type(node) is nodes.Unary and node.operator == "#" else None


def _measures(
    analysis: Analysis, node: nodes.Expression, table: nodes.Expression
) -> bool:
    operand = _measured(node)
    return operand is not None and _are_same(analysis, operand, table)


def _are_same(
    analysis: Analysis,
    first: nodes.Expression,
    second: nodes.Expression,
    depth: int = 0,
) -> bool:
    """Whether both are one variable, or one chain of indexings such as `a.b[c]`."""
    if type(first) is nodes.Name and type(second) is nodes.Name:
        variable = analysis.scopes.locals.get(first)
        return (
            variable is not None
            and variable is analysis.scopes.locals.get(second)
            and not variable.is_assigned_by_closure
        )
    if type(first) is nodes.String and type(second) is nodes.String:
        return first.value == second.value
    return (
        type(first) is nodes.Index
        and type(second) is nodes.Index
        and depth < _MAX_DEPTH
        and _are_same(analysis, first.table, second.table, depth + 1)
        and _are_same(analysis, first.key, second.key, depth + 1)
    )


def _constant(analysis: Analysis, node: nodes.Expression | None) -> Variable | None:
    """The variable that it names, if nothing assigns that."""
    variable = analysis.scopes.locals.get(node) if type(node) is nodes.Name else None
    return None if variable is None or variable.is_assigned else variable


def _excess(
    analysis: Analysis, key: nodes.Expression, table: nodes.Expression
) -> int | None:
    """The most by which a key passes the table's length."""
    key, offset = _split(key)
    if type(key) is nodes.Name:
        variable = analysis.scopes.locals.get(key)
        bound = None if variable is None else analysis.bounds.get(variable)
        if bound is not None and bound.table is _constant(analysis, table):
            return bound.excess + offset
    elif type(key) is nodes.Binary and key.operator == "%":
        # A call on the left could change what the table's expression gives.
        if _constant(analysis, table) and _measures(analysis, key.right, table):
            return offset - 1
    elif _measures(analysis, key, table):
        return offset
    return None


def _bound_of(analysis: Analysis, limit: nodes.Expression) -> Bound | None:
    limit, offset = _split(limit)
    if table := _constant(analysis, _measured(limit)):
        return Bound(table, offset)
    variable = _constant(analysis, limit)
    bound = None if variable is None else analysis.bounds.get(variable)
    # A variable may be as low as any integer, so that subtracting from it wraps.
    if bound is None or offset < 0:
        return None
    return Bound(bound.table, bound.excess + offset)


def enter_loop(
    analysis: Analysis,
    loop: nodes.NumericFor | nodes.GenericFor,
    block: list[nodes.Statement],
    place: int,
) -> None:
    """Notes what a loop's first variable says. The loop is at that place in a block."""
    bound = start = None
    if type(loop) is nodes.NumericFor:
        binding, step = loop.binding, loop.step
        if step is None or _literal(step):
            bound = _bound_of(analysis, loop.limit)
            start = _literal(loop.first) if step is None else None
        elif type(step) is nodes.Unary and step.operator == "-":
            bound = _bound_of(analysis, loop.first) if _literal(step.operand) else None
    else:
        assert type(loop) is nodes.GenericFor
        binding = loop.bindings[0]
        match loop.values:
            case [nodes.Call(callee=callee, arguments=[table])] if (
                member := analysis.library.get(callee)
            ) and member.iteration == "items":
                start, walked = 1, _constant(analysis, table)
                bound = None if walked is None else Bound(walked, 0)
                if "__ipairs" in analysis.primitives.version.table_events and any(
                    it.name == "setmetatable" for it in analysis.scopes.globals
                ):
                    start = None
    counter = analysis.scopes.declared[binding]
    if counter.is_assigned:
        return
    if bound is not None:
        analysis.bounds[counter] = bound
    if (
        start is None
        or analysis.backward_labels
        or not analysis.assumptions.follows_paths
    ):
        return
    for target in _stores_by(analysis, counter, loop.body):
        if _count_before(analysis, target.table, loop, block, place) == start - 1 and (
            _is_only_change(analysis, target, loop)
        ):
            analysis.fills[target] = counter
            if bound is None and (filled := _constant(analysis, target.table)):
                analysis.bounds[counter] = Bound(filled, 1)


def note_store(analysis: Analysis, target: nodes.Index) -> None:
    """From a filling store on, its key is within the list."""
    counter = analysis.fills.get(target)
    bound = None if counter is None else analysis.bounds.get(counter)
    if counter and bound and bound.table is _constant(analysis, target.table):
        analysis.bounds[counter] = Bound(bound.table, 0)


def _stores_by(
    analysis: Analysis, counter: Variable, body: nodes.Block
) -> list[nodes.Index]:
    """Those under this key that stand directly in a loop's body."""
    return [
        target
        for statement in body.statements
        if type(statement) is nodes.Assign
        for target in statement.targets
        if type(target) is nodes.Index and _constant(analysis, target.key) is counter
    ]


def _count_before(
    analysis: Analysis,
    table: nodes.Expression,
    loop: nodes.Statement,
    block: list[nodes.Statement],
    place: int,
) -> int | None:
    """The length of a table that nothing has seen between its making and a loop."""
    made: nodes.Expression | None = None
    if variable := _constant(analysis, table):
        is_near = block[0].start <= variable.binding.start < loop.start
        if is_near and analysis.first_use(variable) > loop.start:
            made = variable.initializer
    elif place:
        match block[place - 1]:
            case nodes.Assign(
                targets=[nodes.Index() as row], values=[value]
            ) if row in analysis.fills and _are_same(analysis, row, table):
                made = value
    if type(made) is not nodes.Table or any(field.key for field in made.fields):
        return None
    # If the last item gives any other number of values, the table counts as irregular.
    return len(made.fields)


def _is_only_change(analysis: Analysis, store: nodes.Index, loop: AnyNode) -> bool:
    """Whether each turn reaches the store, and the table is otherwise only read."""
    root, level = _root(store)
    variable = _constant(analysis, root)
    if variable is None:
        return False
    pending = [loop]
    for node in pending:
        if type(node) is nodes.Goto and node.start < store.start:
            return False
        parts = children(node)
        if type(node) is nodes.Name:
            if analysis.scopes.locals.get(node) is variable:
                return False
        elif type(node) is nodes.Function:
            # An inner loop might call it while it fills one of the table's rows.
            names = (it for it in descendants(node) if type(it) is nodes.Name)
            if variable in map(analysis.scopes.locals.get, names):
                return False
        elif type(node) is nodes.Index or type(node) is nodes.Unary:
            chain = node.operand if type(node) is nodes.Unary else node
            base, depth = _root(chain)
            depth += type(node) is nodes.Unary and node.operator == "#"
            if _constant(analysis, base) is variable:
                if depth < level:
                    return False
                parts = _keys(chain)
        elif type(node) is nodes.Assign or type(node) is nodes.FunctionStatement:
            targets = node.targets if type(node) is nodes.Assign else [node.target]
            for target in targets:
                base, depth = _root(target)
                is_near = depth <= level and _constant(analysis, base) is variable
                if is_near and target is not store:
                    return False
        pending += parts
    analysis.paths.spend(len(pending))
    return True


def _root(node: nodes.Expression) -> tuple[nodes.Expression, int]:
    """What a chain of indexings starts from, and its length."""
    depth = 0
    while type(node) is nodes.Index and depth < _MAX_DEPTH:
        node, depth = node.table, depth + 1
    return node, depth


def _keys(node: nodes.Expression) -> list[nodes.Expression]:
    keys = []
    while type(node) is nodes.Index:
        keys.append(node.key)
        node = node.table
    return keys
