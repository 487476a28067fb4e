"""`return`, tail calls, and the end of a function."""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import boxed, converted, pack
from intopy.languages.lua.lowering import value_lists
from intopy.languages.lua.lowering.context import JumpTarget, Lowering
from intopy.languages.lua.lowering.conventions import tail_call_of
from intopy.languages.lua.lowering.statements import assignments
from intopy.languages.lua.lowering.value_lists import Many, items, value_list
from intopy.languages.lua.syntax import nodes


def lower(lowering: Lowering, statement: nodes.Return) -> None:
    frame, conventions = lowering.frame, lowering.conventions
    call = None if frame.closings else tail_call_of(statement)
    if frame.is_module:
        if values := items(*value_list(lowering, statement.values)):
            lowering.emit(ir.Finish(lowering.line, values))
    elif call is None:
        _return(lowering, *value_list(lowering, statement.values, hint="inner"))
    elif type(call) is nodes.Call and call in conventions.loops and frame.restart:
        bindings = frame.scope.function.parameters
        parameters = [lowering.scopes.declared[binding] for binding in bindings]
        assignments.rebind(lowering, parameters, call.arguments)
        lowering.emit(lowering.jump(JumpTarget(frame.restart, "continue", "again")))
    else:
        node = lowering.call(call)
        if type(node) is ir.Call:
            node.is_tail, node.is_unbounded = True, call in conventions.unbounded
        many = value_lists.results_of(node)
        if many.packing == "single":
            _return(lowering, [boxed(node)], None)
        else:
            _return(lowering, [], many)


def at_end(lowering: Lowering, block: nodes.Block) -> None:
    """What follows the last statement of a function, if it seems to be reached."""
    frame, lowering.line = lowering.frame, block.line
    if frame.signature.packing == "nothing":
        if frame.restart is not None or not lowering.out.statements:
            lowering.emit(ir.Return(block.line, None))
    elif frame.signature.results.fewest == 0:
        _return(lowering, [], None)
    else:
        lowering.emit(ir.Unreachable(block.line, _ends_in_error(lowering, block)))


def _ends_in_error(lowering: Lowering, block: nodes.Block) -> bool:
    match block.statements[-1:]:
        case [nodes.CallStatement(call=nodes.Call(callee=callee))]:
            member = lowering.facts.library.get(callee)
            return member is not None and member.name == "error"
    return False


def _return(lowering: Lowering, values: list[ir.Expression], rest: Many | None) -> None:
    signature = lowering.frame.signature
    packed: ir.Expression | None
    if signature.packing == "nothing":
        value_lists.adjust(lowering, values, rest, 0)
        packed = None
    elif signature.packing == "single":
        (first,) = value_lists.adjust(lowering, values, rest, 1)
        packed = converted(first, signature.is_unboxed)
    elif signature.packing == "tuple" and not (rest and rest.packing == "tuple"):
        packed = pack(items(values, rest))
    else:
        packed = value_lists.as_results(values, rest)
    lowering.emit(ir.Return(lowering.line, packed))
