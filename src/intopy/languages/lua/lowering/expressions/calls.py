"""Calls, with all that is known of what they call."""

from __future__ import annotations

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_FUNCTION, converted, string
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.naming import callback_name
from intopy.languages.lua.lowering.operands import describe
from intopy.languages.lua.lowering.value_lists import items, value_list, varargs
from intopy.languages.lua.lowering.yields import directly_run
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.primitives.calls import one
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, ANY_INTEGER, BOOLEAN


def lower(lowering: Lowering, call: AnyCall) -> ir.Expression:
    opening = call.method if type(call) is nodes.MethodCall else call.callee
    comments = lowering.comments_among(opening.end, call.arguments, call.end)
    if type(call) is nodes.MethodCall:
        node = _method_call(lowering, call)
    elif not comments and _counts_varargs(lowering, call):
        proven = lowering.facts.expressions.get(call, ANY_INTEGER)
        values = varargs().value
        return ir.Length(proven, ir.STABLE, values, "native", ir.Site(call.line))
    else:
        node = _function_call(lowering, call)
    if node.member is not None and node.member.results.exact_count == 1:
        node.packing = "single"
    if node.packing == "single":
        node.type = node.results.at(0)
    node.comments, node.span = comments or None, lowering.span(call)
    node.is_before_close = lowering.frame.closings > 0
    return node


def _counts_varargs(lowering: Lowering, call: nodes.Call) -> bool:
    member = lowering.facts.library.get(call.callee)
    if member is None or member.name != "select":
        return False
    match call.arguments:
        case [nodes.String(value="#"), nodes.Vararg()]:
            return True
    return False


def _with_arguments(
    lowering: Lowering,
    call: AnyCall,
    earlier: list[ir.Expression],
    names: tuple[str, ...],
) -> ir.Call:
    """`earlier` holds the callee, and then any receiver."""
    opening = call.method if type(call) is nodes.MethodCall else call.callee
    hint = callback_name(opening, call.arguments)
    callee, *arguments = items(*value_list(lowering, call.arguments, earlier, hint))
    site, results = ir.Site(call.line, names), lowering.facts.results_of(call)
    return ir.Call(ANY, ir.EFFECTFUL, callee, arguments, site, results)


def _function_call(lowering: Lowering, call: nodes.Call) -> ir.Call:
    names = (describe(lowering, call.callee),)
    node = _with_arguments(lowering, call, [lowering.value(call.callee)], names)
    conventions, frame = lowering.conventions, lowering.frame
    definition = conventions.definition_called(call)
    # An unbounded tail call goes through the runtime, which knows no signatures.
    if call in conventions.unbounded and not (frame.closings or frame.is_module):
        definition = None
    if definition is not None:
        _follow_signature(node, conventions.signature_of(definition))
        return node
    member = lowering.facts.library.get(call.callee)
    if member is None:
        node.likely = lowering.facts.likely_library.get(call.callee)
    elif member.is_function:
        callee = node.callee
        is_alias = type(callee) is ir.Read and callee.local.is_definition
        if is_alias or type(callee) is ir.Library:
            node.member = member
            if member.latest:
                _call_latest(lowering, call, node, member)
        else:
            node.likely = member
    return node


def _call_latest(
    lowering: Lowering, call: nodes.Call, node: ir.Call, member: Member
) -> None:
    if member.searches_stack:
        if lowering.directly_run is None:
            lowering.directly_run = directly_run(lowering.scopes, lowering.facts)
        if lowering.frame.scope.function not in lowering.directly_run:
            return
    if member.may_give_nothing:
        if lowering.scopes.wanted.get(call, 1) is None:
            return
        node.results = one(node.results.at(0))
    node.member = primitives_of().member(member.latest)
    node.callee = ir.Library(A_FUNCTION, ir.STABLE, node.member)


def _follow_signature(call: ir.Call, signature: ir.Signature) -> None:
    call.signature = signature
    call.packing = "single" if signature.packing == "nothing" else signature.packing
    call.is_unboxed = signature.is_unboxed
    for position, proven in enumerate(signature.parameters[: len(call.arguments)]):
        is_unboxed = proven.is_only(BOOLEAN)
        call.arguments[position] = converted(call.arguments[position], is_unboxed)


def _method_call(lowering: Lowering, call: nodes.MethodCall) -> ir.Call:
    names = (f"method '{call.method.value}'", describe(lowering, call.receiver))
    receiver = lowering.value(call.receiver)
    member: Member | None = lowering.facts.library_methods.get(call)
    if member is not None:
        function = ir.Library(A_FUNCTION, ir.STABLE, member)
        node = _with_arguments(lowering, call, [function, receiver], names)
        node.member = member
        return node
    name, site = string(call.method.value), ir.Site(call.method.line, names)
    method = ir.Method(A_FUNCTION, ir.EFFECTFUL, receiver, name, site)
    return _with_arguments(lowering, call, [method], names)
