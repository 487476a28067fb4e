"""Variables, branches, and the statements that join modules."""

from __future__ import annotations

from intopy.languages.lua.inferred.patterns import pattern_of
from intopy.languages.lua.inferred.types import (
    A_FLOAT,
    A_NIL,
    A_STRING,
    DYNAMIC,
    KINDS_NAMED,
    Type,
    from_lattice,
)
from intopy.languages.lua.inferred.typing import Holder
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.analyses import variable_uses
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.rules import value_lists
from intopy.languages.lua.porting.inference.walker import State, Walker
from intopy.languages.lua.porting.outcome import Cause, Unportable
from intopy.languages.lua.types.lattice import FALSE, INTEGER, TRUE


def constant(walker: Walker, node: ir.Constant) -> Type:
    value = node.value
    if value is None or isinstance(value, str):
        return A_NIL if value is None else A_STRING
    if isinstance(value, bool):
        return Type(TRUE if value else FALSE)
    return Type(INTEGER, value, value) if isinstance(value, int) else A_FLOAT


def library(walker: Walker, node: ir.Library) -> Type:
    return from_lattice(node.member.type)


def read(walker: Walker, node: ir.Read) -> Type:
    is_environment = node.local is walker.module.chunk.environment
    value = DYNAMIC if is_environment else walker.read(node.local)
    has_failed = walker.line in walker.record.faults.get(walker.module.file, ())
    if has_failed and sum(map(value.may_be, KINDS_NAMED.values())) > 1:
        # Only the exact form of an operation fails in a way that `pcall` catches.
        walker.escape(value)
        return DYNAMIC
    return value


def module_read(walker: Walker, node: linked.ModuleRead) -> Type:
    return walker.typing.slot_of(node.local).type


def module_value(walker: Walker, node: linked.ModuleValue) -> Type:
    walker.has_changed |= node.module not in walker.typing.escaped_modules
    walker.typing.escaped_modules.add(node.module)
    return walker.dynamic(node)


def temporary(walker: Walker, node: ir.Temporary) -> Type:
    values = walker.typing.lists.get(node)
    return walker.read(node) if values is None else values.at(0)


def nothing(walker: Walker, node: ir.Statement) -> None:
    pass


def run_module(walker: Walker, node: linked.Import) -> None:
    walker.forget_fields()


def evaluate(walker: Walker, node: ir.Evaluate) -> None:
    walker.dropped_calls.add(node.value)
    walker.statement_calls.add(node.value)
    walker.values(node.value)


def save(walker: Walker, node: ir.Save) -> None:
    if type(node.value) in walker.value_lists and not node.is_merged:
        _hold_values(walker, node.temporary, node.value)
    else:
        walker.assign(node.temporary, walker.type_of(node.value))


def _hold_values(walker: Walker, holder: ir.Temporary, node: ir.Expression) -> None:
    typing = walker.typing
    typing.lists[holder] = walker.values(node)
    typing.callees.pop(holder, None)
    if node in typing.callees:
        typing.callees[holder] = typing.callees[node]


def bind(walker: Walker, holder: Holder, value: Type) -> None:
    if isinstance(holder, ir.Local):
        value = hints.for_variable(walker, holder, value)
    walker.assign(holder, value)
    if isinstance(holder, ir.Local) and (shape := value.shape):
        shape.suggest_name(holder.variable.name, 2)


def declare(walker: Walker, node: ir.Declare) -> None:
    local = node.local
    if node.value is None:
        walker.state.known.pop(local, None)
        return
    if variable_uses.is_inspected(walker, node.value):
        walker.inspected.add(local)
    bind(walker, local, walker.type_of(node.value))
    member = walker.typing.member_of(node.value)
    if member and member.is_function and not local.variable.is_assigned:
        walker.typing.aliases[local] = member


def assign(walker: Walker, node: ir.Assign) -> None:
    bind(walker, node.local, walker.type_of(node.value))


def module_assign(walker: Walker, node: linked.ModuleAssign) -> None:
    walker.keep(walker.type_of(node.value), walker.typing.slot_of(node.local))


def assign_many(walker: Walker, node: ir.AssignMany) -> None:
    for local, value in zip(
        node.locals, [*map(walker.type_of, node.values)], strict=True
    ):
        bind(walker, local, value)


def unpack(walker: Walker, node: ir.Unpack) -> None:
    walker.typing.unpacked[node.source] = len(node.targets)
    values = walker.values(node.source)
    for position, target in enumerate(node.targets):
        bind(walker, target, values.at(position))
    together = node.targets[: _found_together(walker, node.source)]
    constants = [
        it
        for it in together
        if isinstance(it, ir.Local) and not it.variable.is_assigned
    ]
    walker.companions |= dict.fromkeys(constants, constants)


def _found_together(walker: Walker, source: ir.Expression) -> int:
    """How many results of a search are either all nil, or none of them."""
    find, match = (
        walker.typing.call_of(source, f"string.{it}") for it in ("find", "match")
    )
    arguments = find or match or []
    pattern = pattern_of(arguments[1]) if len(arguments) in (2, 3) else None
    captures = len(pattern.groups) if pattern and pattern.groups[0] else 0
    return captures + 2 * bool(find)


def branches(walker: Walker, node: ir.If) -> None:
    ends: list[State] = []
    for branch in node.branches:
        walker.line = branch.line
        _, walker.state, when_false = walker.test(branch.test)
        walker.walk(branch.body)
        ends.append(walker.state)
        walker.state = when_false
    walker.walk(node.otherwise)
    walker.state = walker.merged([*ends, walker.state])


def close(walker: Walker, node: ir.Close) -> None:
    walker.dynamic(node, walker.type_of(node.value))
    walker.walk(node.body)
    walker.forget_fields()


def close_loop(walker: Walker, node: ir.CloseLoop) -> None:
    walker.iterated.add(node.triple)
    walker.loop_sources[node.holder] = node.triple
    _hold_values(walker, node.holder, node.triple)
    walker.walk(node.body)


def finish(walker: Walker, node: ir.Finish) -> None:
    walker.escape_all(value_lists.listed(walker, node.values))


def unreachable(walker: Walker, node: ir.Unreachable) -> None:
    walker.state.is_reachable = False


def saved_method(walker: Walker, node: ir.Method) -> Type:
    """One that waits in a temporary while its arguments run their statements."""
    return walker.dynamic(node, walker.type_of(node.receiver))


def unsupported(walker: Walker, node: ir.Expression) -> Type:
    cause = Cause(walker.module.file, "module")
    raise Unportable(cause, f"line {walker.line} has an expression with no typed form")
