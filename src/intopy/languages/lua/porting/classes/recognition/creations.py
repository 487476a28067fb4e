"""Finds the places where code gives a table a metatable that may be a class's."""

from __future__ import annotations

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    function_of,
    key_of,
    library_call,
    own_nodes,
    stores_in,
    with_operands,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, bodies
from intopy.languages.lua.porting.classes.evaluation.values import Closure, Table
from intopy.languages.lua.porting.classes.recognition.model import CALL, Creation
from intopy.languages.lua.porting.classes.recognition.references import References
from intopy.languages.lua.porting.cleanup.variables import local_read_by


def is_first_parameter(function: ir.Function, value: ir.Expression) -> bool:
    return (
        type(value) is ir.Read
        and value.local in function.parameters[:1]
        and not value.local.variable.is_assigned
    )


def sets_own_index(function: ir.Function, statement: ir.Statement) -> bool:
    """Whether it is `self.__index = self`."""
    return (
        type(statement) is ir.Store
        and key_of(statement) == "__index"
        and is_first_parameter(function, statement.table)
        and is_first_parameter(function, statement.value)
    )


def find_creations(program: linked.Program, references: References) -> list[Creation]:
    found: list[Creation] = []
    delegating: list[Creation] = []

    def metatable_of(node: ir.Expression) -> Table | None:
        if type(node) is ir.NewTable and node.shape == ("__index",):
            parent = references.value_of(node.fields[0].value)
            if isinstance(parent, Table):
                return references.world.index_only(parent)
        value = references.value_of(node)
        return value if isinstance(value, Table) else None

    for module in program.modules.values():
        pending: list[tuple[ir.Function, Body]] = [
            (module.chunk.main, module.chunk.main.body)
        ]
        for function, body in pending:
            for statement in body:
                inner = function_of(statement) or function
                pending += [(inner, each) for each in bodies(statement)]
                place = module, function, body, statement
                for node in with_operands([statement]):
                    match library_call(node, "setmetatable"), node:
                        case [_, given], ir.Call():
                            metatable = metatable_of(given)
                            if metatable or is_first_parameter(function, given):
                                found.append(Creation(*place, node, metatable))
                match statement:
                    case ir.Declare(value=ir.First(source=ir.Call() as call)):
                        if any(
                            is_first_parameter(function, it)
                            for it in call.arguments[:1]
                        ):
                            delegating.append(Creation(*place, call, None, True))
    _add_delegating(found, delegating, references)
    return found


def _add_delegating(
    found: list[Creation], delegating: list[Creation], references: References
) -> None:
    """`local object = Base.new(self)` makes an instance of whatever `self` is."""
    while True:
        functions = {each.function for each in found}
        generic = {each.function for each in found if each.metatable is None}
        added = [
            each
            for each in delegating
            if each.function not in functions
            and type(each.call.callee) is not ir.Method
            and isinstance(callee := references.value_of(each.call.callee), Closure)
            and callee.function in generic
        ]
        if not added:
            return
        found += added


def source_of(creation: Creation) -> tuple[ir.Declare | None, ir.Expression] | None:
    """The variable that holds the new table, if any does, and where the table is from.

    None if it is not plainly a new one.
    """
    statement, call = creation.statement, creation.call
    is_declared = (
        type(statement) is ir.Declare
        and statement.value is not None
        and without_adjustment(statement.value) is call
        and not statement.local.variable.is_assigned
    )
    own = statement if is_declared and type(statement) is ir.Declare else None
    if creation.is_delegated:
        return None if own is None else (own, call)
    given = call.arguments[0]
    if type(given) is not ir.Read:
        return own, without_adjustment(given)
    if (
        given.local.variable.is_assigned
        or getattr(statement, "value", None) is not call
    ):
        return None
    for earlier in creation.body[: creation.body.index(statement)]:
        if (
            type(earlier) is ir.Declare
            and earlier.local is given.local
            and earlier.value
        ):
            return earlier, without_adjustment(earlier.value)
    return None


def find_builders(
    creations: list[Creation], references: References
) -> dict[ir.Function, Creation]:
    """Functions that build an instance in one place, `clone` and the like aside."""
    by_function: dict[ir.Function, list[Creation]] = {}
    for creation in creations:
        by_function.setdefault(creation.function, []).append(creation)
    builders = {
        function: found[0]
        for function, found in by_function.items()
        if len(found) == 1
        and found[0].body is function.body
        and function in references.world.top.closures
    }
    called = {
        value.function
        for table, name in references.method_calls
        if isinstance(value := references.world.look_up(table, name), Closure)
    }
    for function, creation in [*builders.items()]:
        first = function.parameters[0] if function.parameters else None
        is_self = first is not None and first.variable.name == "self"
        creation.takes_class = first is not None and (
            is_self or creation.metatable is None or function in called
        )
        is_read = first in map(local_read_by, own_nodes(function.body))
        is_method = (
            is_self and is_read and creation.metatable and function not in called
        )
        is_clone = is_self and any(
            type(it) is ir.Entries and is_first_parameter(function, it.argument)
            for it in own_nodes(function.body)
        )
        makes_class = any(
            key_of(store) == "__index" and not sets_own_index(function, store)
            for statement in function.body
            for store in stores_in(statement)
        )
        if is_method or is_clone or makes_class:
            del builders[function]
    for declarations in references.world.declarations.values():
        for each in declarations:
            if isinstance(each.value, Closure) and each.name in linked.SPECIAL_METHODS:
                built = builders.get(each.value.function)
                cls = built.metatable if built else None
                is_for_class = "__index" not in each.table.fields or (
                    cls is not None and cls.metatable is each.table
                )
                if each.name != CALL or not is_for_class:
                    builders.pop(each.value.function, None)
    return builders
