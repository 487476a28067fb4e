"""The parts of each kind of IR node, and questions that need only those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Final, TypeAlias

from intopy.languages.lua.ir import control, linked, native
from intopy.languages.lua.ir import nodes as ir

Body: TypeAlias = list[ir.Statement]
# Gives the statements that take another's place, or None to leave it.
Replacement: TypeAlias = Callable[[ir.Statement], Body | None]


def _of_table(table: ir.NewTable) -> list[ir.Expression]:
    return [part for each in table.fields for part in (each.key, each.value) if part]


def _of_store(store: ir.Store) -> list[ir.Expression]:
    return [store.table, store.key, store.value]


def _of_assignment(statement: native.Assign) -> list[ir.Expression]:
    parts = (part for target in statement.targets for part in operands(target))
    return [*statement.values, *parts]


def _only(name: str) -> Callable[[Any], Sequence[ir.Expression]]:
    """The reader of a field that holds one expression, or maybe none."""
    read = attrgetter(name)
    return lambda node: () if (part := read(node)) is None else (part,)


_OPERANDS: Final[dict[type, Callable[[Any], Sequence[ir.Expression]]]] = {
    **dict.fromkeys((ir.Wrap, ir.Length, ir.Truth, ir.MeteredKey), _only("operand")),
    **dict.fromkeys((ir.First, ir.Spread, ir.Unpack, ir.For), _only("source")),
    **dict.fromkeys((ir.Box, ir.Not, ir.While), _only("test")),
    **dict.fromkeys((ir.Iterate, ir.CloseLoop), _only("triple")),
    **dict.fromkeys(
        (ir.Evaluate, ir.Save, ir.Declare, ir.Assign, ir.Close, ir.Return),
        _only("value"),
    ),
    **dict.fromkeys((ir.Order, ir.Equal, ir.Choice), attrgetter("left", "right")),
    **dict.fromkeys(
        (ir.Arithmetic, ir.Intrinsic, ir.Probe, ir.ChargeBySize), attrgetter("operands")
    ),
    **dict.fromkeys((ir.AssignMany, ir.Finish), attrgetter("values")),
    ir.Index: attrgetter("table", "key"),
    ir.Method: attrgetter("receiver", "name"),
    ir.Call: lambda call: [call.callee, *call.arguments],
    ir.Pack: attrgetter("items"),
    ir.Concat: attrgetter("parts"),
    ir.Chain: attrgetter("tests"),
    ir.Conditional: attrgetter("test", "when_true", "when_false"),
    ir.CheckedField: attrgetter("key", "value"),
    ir.NewTable: _of_table,
    ir.Range: attrgetter("bounds"),
    ir.Entries: attrgetter("function", "argument"),
    ir.Store: _of_store,
    ir.StoreMany: lambda many: [p for each in many.stores for p in _of_store(each)],
    ir.Append: attrgetter("table", "value"),
    ir.If: lambda statement: [branch.test for branch in statement.branches],
    **dict.fromkeys((linked.ModuleAssign, linked.DefineAttribute), _only("value")),
    **dict.fromkeys(
        (linked.Constructor, linked.ClassOf, linked.Clone), _only("operand")
    ),
    linked.NewObject: lambda new: [new.operand, *new.values],
    linked.BaseMethod: _only("receiver"),
    control.Assert: attrgetter("test", "message"),
    native.New: attrgetter("values"),
    native.Attribute: _only("record"),
    native.Item: attrgetter("container", "key"),
    native.Operation: attrgetter("operands"),
    ir.Walk: _only("container"),
    native.Assign: _of_assignment,
    linked.IsInstance: attrgetter("operand", "cls"),
}
_WITH_ONE_BODY: Final = (
    *(ir.While, ir.For, ir.Block, ir.Close, ir.CloseLoop),
    linked.DefineClass,
)


def operands(node: ir.Expression | ir.Statement) -> Sequence[ir.Expression]:
    """The expressions directly in a node."""
    read = _OPERANDS.get(type(node))
    return () if read is None else read(node)


def subexpressions(roots: Iterable[ir.Expression]) -> list[ir.Expression]:
    """The roots and all below them, level by level."""
    found = list(roots)
    for node in found:
        found += operands(node)
    return found


def bodies(statement: ir.Statement) -> Sequence[Body]:
    """The lists of statements directly in one, a function's body included."""
    if type(statement) is ir.If:
        return [*(branch.body for branch in statement.branches), statement.otherwise]
    if type(statement) is control.Try:
        return statement.prelude, statement.body, statement.otherwise, statement.handler
    if type(statement) is ir.Define:
        return (statement.function.body,)
    if type(statement) is linked.DefineMethod:
        return (statement.method.function.body,)
    return (statement.body,) if isinstance(statement, _WITH_ONE_BODY) else ()


def statements_in(body: Body) -> Iterator[ir.Statement]:
    """All but those of inner functions."""
    pending = [*body]
    for statement in pending:
        yield statement
        if not isinstance(statement, (ir.Define, linked.DefineMethod)):
            for inner in bodies(statement):
                pending += inner


def rewrite(body: Body, replacements: Sequence[Replacement]) -> None:
    """Offers every statement in or below a body to each function, innermost first."""
    found = [body]
    for statements in found:
        for statement in statements:
            found += bodies(statement)
    for statements in reversed(found):
        for replace in replacements:
            statements[:] = [
                new for old in statements for new in replace(old) or (old,)
            ]


def without_comments(body: Body) -> Body:
    return [statement for statement in body if type(statement) is not ir.Comment]


def _last_action(body: Body) -> ir.Statement | None:
    for statement in reversed(body):
        if type(statement) is not ir.Comment and type(statement) is not ir.Release:
            return statement
    return None


def falls_through(body: Body) -> bool:
    """Whether running it may reach its end, going by its form and not by its tests."""
    pending = [body]
    while pending:
        last = _last_action(pending.pop())
        if isinstance(last, (ir.If, ir.Close, ir.CloseLoop)):
            pending += bodies(last)
        elif type(last) is control.Try:
            pending += (last.body + last.otherwise, last.handler)
        elif type(last) is ir.While:
            if last.label.is_left or not is_always_true(last.test):
                return True
        elif type(last) is ir.Block and not last.label.is_left:
            pending.append(last.body)
        elif not isinstance(last, (ir.Return, ir.Jump, ir.Unreachable)):
            return True
    return False


def jumps_out(body: Body) -> bool:
    """Whether it has a jump to a label around it."""
    pending, own = [*body], set()
    for statement in pending:
        if isinstance(statement, (ir.While, ir.For, ir.Block)):
            own.add(statement.label)
        elif type(statement) is ir.Jump and statement.label not in own:
            return True
        for inner in () if type(statement) is ir.Define else bodies(statement):
            pending += inner
    return False


def assigned_by(statement: ir.Statement) -> Sequence[ir.Local | ir.Temporary]:
    """The variables that it assigns again, not counting the statements within it."""
    if type(statement) is ir.Assign:
        return (statement.local,)
    if type(statement) is ir.AssignMany:
        return statement.locals
    if type(statement) is ir.Define:
        return (statement.name,)
    return statement.targets if type(statement) is ir.Unpack else ()


def is_always_true(test: ir.Expression) -> bool:
    return type(test) is ir.Constant and test.value is True
