"""What each kind of `for` gives its variables."""

from __future__ import annotations

from intopy.languages.lua.inferred.loops import table_of_next
from intopy.languages.lua.inferred.structures import Signature, Use
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    A_POSITION,
    DYNAMIC,
    DYNAMIC_VALUES,
    NO_RETURN,
    Type,
    Values,
    from_lattice,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.analyses import variable_uses
from intopy.languages.lua.porting.inference.control import generators
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.library import LOOP_RULES, iterators
from intopy.languages.lua.porting.inference.library.calls import Call
from intopy.languages.lua.porting.inference.library.versions import differs
from intopy.languages.lua.porting.inference.rules import (
    functions,
    loops,
    operators,
    statements,
    tables,
)
from intopy.languages.lua.porting.inference.walker import State, Walker
from intopy.languages.lua.types import lattice, operations
from intopy.languages.lua.types.lattice import FUNCTION, INTEGER, NUMBER


def for_loop(walker: Walker, node: ir.For) -> None:
    row = walker.values(node.source)
    if variable_uses.is_inspected(walker, node.source):
        walker.inspected.update(it for it in node.targets if isinstance(it, ir.Local))

    def enter() -> State:
        finished = walker.state.copy()
        for position, target in enumerate(node.targets):
            value = row.at(position)
            if isinstance(target, ir.Local) and value.is_dynamic and not position:
                # Whatever a hint allows, a nil has ended the loop.
                hinted = hints.for_variable(walker, target, value)
                value = hinted.present()._replace(misses=frozenset())
            statements.bind(walker, target, value)
        return finished

    loops.run(walker, node.label, node.body, enter)


def numbers(walker: Walker, node: ir.Range) -> Values:
    bounds = [_bound(walker, each).truthy() for each in node.bounds]
    for at, each in enumerate(bounds):
        if each.may_be(NUMBER) and not each.is_dynamic:
            # Lua raises for any other kind.
            bounds[at] = walker.typing.types[node.bounds[at]] = each.only(NUMBER)
    if not all(each.kinds for each in bounds):
        return NO_RETURN
    if not all(each.is_only(NUMBER) for each in bounds):
        walker.dynamic(node, *bounds)
    first, limit, *step = (each.scalar() for each in bounds)
    stride = step[0] if step else lattice.Type(INTEGER, 1, 1)
    given = from_lattice(operations.loop_variable(first, limit, stride))
    return values_of(A_NUMBER if given.is_never else given)


def _bound(walker: Walker, node: ir.Expression) -> Type:
    if type(node) is not ir.Length:
        return walker.type_of(node)
    value = walker.typing.types[node] = operators.length(walker, node, Use.MEASURED)
    return value


def entries(walker: Walker, node: ir.Entries) -> Values:
    function, member = walker.type_of(node.function), walker.typing.member_of(
        node.function
    )
    values = walker.values(node.argument)
    table, name = values.at(0), "ipairs" if node.walks == "items" else "pairs"
    shape = tables.typed_shape(table)
    is_standard = member is not None and member.name == name
    if is_standard and table.truthy().is_never:
        return NO_RETURN
    if not is_standard or shape is None:
        walker.escape_all(values)
        walker.dynamic(node, function)
        is_counted = is_standard and name == "ipairs"
        if not is_counted:
            return values_of(DYNAMIC, DYNAMIC)
        return values_of(A_POSITION, hints.for_item(walker, node, table))
    return iterators.row_of(walker, shape, name)


def iterate(walker: Walker, node: ir.Iterate) -> Values:
    typing = walker.typing
    typing.callees.pop(node, None)
    source = walker.loop_sources.get(node.triple, node.triple)
    walker.iterated.add(source)
    if type(source) is ir.Call:
        typing.unpacked[source] = node.width
    triple = walker.values(node.triple)
    if type(source) is ir.Call and (found := typing.library_calls.get(source)):
        rule = LOOP_RULES.get(found.member.rule_name)
        if differs(walker.version, found.member.rule_name, found.arguments):
            rule = None
        types = values_of(*(typing[each] for each in found.arguments))
        if row := rule and rule(Call(walker, source, found.arguments, types)):
            if source in typing.dynamic:
                # The exact loop's values are checked.
                walker.dynamic(node)
            return row
    table = table_of_next(typing, source)
    if table and typing[table].truthy().is_never:
        return NO_RETURN
    if table and (shape := tables.typed_shape(typing[table])):
        return iterators.row_of(walker, shape, "pairs")
    function = triple.at(0).truthy()
    if function.is_never:
        return NO_RETURN
    signature = function.signature if function.kinds == FUNCTION else None
    if triple.length == 1 and (handles := typing.control.handles_of(signature)):
        typing.callees[node] = handles[0].signature
        walker.forget_fields()
        row = generators.row_of(walker, handles[0])
        return row if row.items else NO_RETURN
    if signature and (row := _steps(walker, node, signature, triple)) is not None:
        return row
    walker.escape_all(triple)
    walker.dynamic(node)
    return DYNAMIC_VALUES


def _steps(
    walker: Walker, node: ir.Iterate, signature: Signature, triple: Values
) -> Values | None:
    """For a function that gives each row, maybe from a state and the last key."""
    is_closure = len(triple.items) == 1 and not signature.parameters
    if triple.rest is not None or len(triple.items) > 3:
        return None
    if signature.rest or signature.is_dynamic or len(signature.parameters) > 2:
        return None
    key = walker.join(triple.at(2), signature.returns.at(0).present())
    arguments = values_of() if is_closure else values_of(triple.at(1), key)
    is_reachable = walker.state.is_reachable
    results = functions.invoke(walker, node, signature, arguments)
    walker.state.is_reachable = is_reachable
    if results.is_never:
        return results
    if results.rest is not None or not results.at(0).present().kinds:
        # With no key yet, a later walk may find one.
        return None if results.rest is not None else NO_RETURN
    walker.wants_nil(results.at(0))
    return values_of(results.at(0).present(), *results.items[1:])
