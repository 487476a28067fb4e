"""Function definitions, and how arguments and results flow."""

from __future__ import annotations

from intopy.languages.lua.inferred.structures import Parameter, Signature
from intopy.languages.lua.inferred.types import (
    A_NIL,
    CLASS,
    DYNAMIC,
    NEVER,
    NO_RETURN,
    Slot,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import own_nodes
from intopy.languages.lua.porting.inference import own_results
from intopy.languages.lua.porting.inference.analyses import defaults
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.rules import guards, loops
from intopy.languages.lua.porting.inference.rules.value_lists import (
    ends_plainly,
    give_dynamic_results,
    needs_count,
)
from intopy.languages.lua.porting.inference.walker import Frame, State, Walker, held_in
from intopy.languages.lua.types.lattice import FUNCTION


def signature_of(walker: Walker, function: ir.Function) -> Signature:
    typing = walker.typing
    if function not in typing.signatures:
        rest = Slot() if function.scope.uses_vararg else None
        parameters = [Parameter() for _ in function.parameters]
        signature = typing.signatures[function] = Signature(
            [function], parameters, rest
        )
        typing.defaults |= defaults.find(function)
        for position, local in enumerate(function.parameters):
            if position or receiver_of(walker, function) is None:
                typing.parameters[local] = signature, position
    return typing.signature_of(function)


def receiver_of(walker: Walker, function: ir.Function) -> Type | None:
    """What a method's first parameter holds, whoever calls it."""
    if function not in walker.methods:
        return None
    cls, method = walker.methods[function]
    if method.kind == "class":
        return Type(CLASS, classes=frozenset(walker.typing.layouts[cls].family))
    return None if method.kind == "static" else walker.instance_of(cls)


def closure(walker: Walker, node: ir.Closure) -> Type:
    return Type(FUNCTION, function=signature_of(walker, node.function))


def define(walker: Walker, node: ir.Define) -> None:
    value = Type(FUNCTION, function=signature_of(walker, node.function))
    walker.flow(value, walker.typing.slot_of(node.name))
    if node.function.captured:
        # The function that makes it must spell its type.
        walker.keep(value, walker.typing.slot_of(node.name))
    walker.state.known.pop(node.name, None)
    outer = walker.frame, walker.state, walker.line
    walk_function(walker, node.function)
    walker.frame, walker.state, walker.line = outer


def walk_function(walker: Walker, function: ir.Function) -> None:
    if not walker.worklist.is_due(function):
        return
    if function not in walker.own_nodes:
        walker.own_nodes[function] = own_nodes(function.body)
    with walker.worklist.doing(function):
        walker.typing.dynamic.difference_update(walker.own_nodes[function])
        _walk_body(walker, function)


def _walk_body(walker: Walker, function: ir.Function) -> None:
    signature = signature_of(walker, function)
    walker.modules_of[function] = walker.module
    signature.module = signature.module or walker.module
    walker.frame, walker.state = Frame(function, signature), State()
    receiver = receiver_of(walker, function)
    for position, local in enumerate(function.parameters):
        if receiver is not None and not position:
            walker.assign(local, receiver)
            continue
        parameter = signature.parameters[position]
        if shape := parameter.passed.type.shape:
            shape.suggest_name(local.variable.name, 3 if shape.form == "record" else 1)
        if walker.is_tracked(local):
            passed = held_in(parameter.declared.type, parameter.passed.type)
            walker.state.known[local] = passed
    if function.restart is None:
        walker.walk(function.body)
    else:
        loops.run(walker, function.restart, function.body, repeats=False)
    if walker.state.is_reachable:
        walker.typing.falling_off.add(function)
        guards.note_return(walker)
        _add_results(walker, signature.find(), Values((), 0))


def give_back(walker: Walker, node: ir.Return) -> None:
    walker.dropped_calls.add(node.value)
    if type(node.value) is ir.Closure:
        walker.typing.passed.add(node.value.function)
    values = Values((), 0) if node.value is None else walker.values(node.value)
    is_reached, walker.state.is_reachable = walker.state.is_reachable, False
    if not is_reached:
        walker.typing.unreachable.add(node)
    elif not values.is_never:
        guards.note_return(walker)
        signature = walker.frame.signature.find()
        if values.length is not None and node.value:
            listed = node.value.items if type(node.value) is ir.Pack else [node.value]
            if len(listed) == values.length and not signature.is_dynamic:
                pairs = zip(listed, values.items, strict=True)
                values = values_of(*(hints.for_value(walker, *each) for each in pairs))
        if node.value in walker.filled and values.length == 1:
            values = values_of(values.at(0)._replace(misses=frozenset()))
        if values.rest is not None and signature.variadic is None:
            signature.variadic, walker.has_changed = Slot(), True
        if node.value and (signature.variadic or signature.has_dynamic_results):
            needs_count(walker, node.value)
        if node.value in walker.typing.callees and signature.returns.length != 0:
            walker.typing.callees[node.value].find().is_used |= values.length != 0
        _add_results(walker, signature, values)
        fewest = signature.fewest_results or 0
        if not (
            signature.is_ragged or ends_plainly(walker, node.value, values, fewest)
        ):
            signature.is_ragged = walker.has_changed = True
        fewest = walker.typing.fewest_results.get(walker.frame.function, 0)
        if signature.is_escaped and not ends_plainly(
            walker, node.value, values, fewest
        ):
            give_dynamic_results(walker, signature)


def _add_results(walker: Walker, signature: Signature, values: Values) -> None:
    own_results.note(walker, values)
    if signature.has_dynamic_results:
        return walker.escape_all(values)
    function, own = walker.frame.function, walker.typing.fewest_results
    if values.fewest < own.get(function, values.fewest + 1):
        own[function], walker.has_changed = values.fewest, True
    if signature.fewest_results is None or values.fewest < signature.fewest_results:
        signature.fewest_results, walker.has_changed = values.fewest, True
    if signature.variadic is not None:
        for each in (*values.items, values.rest or NEVER):
            walker.keep(each, signature.variadic)
        if signature.variadic.type.is_dynamic or signature.is_escaped:
            give_dynamic_results(walker, signature)
        return None
    while len(signature.results) < len(values.items):
        signature.results = [*signature.results, Slot()]
        walker.has_changed = True
    for position, slot in enumerate(signature.results):
        walker.keep(values.at(position), slot)
    return None


def invoke(
    walker: Walker,
    node: ir.Expression,
    signature: Signature,
    arguments: Values,
    spread_last: ir.Expression | None = None,
) -> Values:
    """Passes arguments, of which a method's first is its receiver."""
    signature = signature.find()
    generic = (
        walker.generics.get(signature.functions[0]) if signature.functions else None
    )
    results = generic and generic.call(node, signature, arguments)
    return results or pass_arguments(walker, node, signature, arguments, spread_last)


def _was_just_read(walker: Walker, call: ir.Expression, value: Type) -> bool:
    """In `f(t[key])`, a test in `f` is near enough to show that the read may miss.

    So it is for a variable of the caller's whose type is only a hint.
    """
    for each in call.arguments if type(call) is ir.Call else ():
        source: ir.Expression | None = each
        if type(each) is ir.Read and each.local.variable.initializer is not None:
            source = walker.markers.get(each.local)
        if source in value.misses:
            return True
    return False


def pass_arguments(
    walker: Walker,
    node: ir.Expression,
    signature: Signature,
    arguments: Values,
    spread_last: ir.Expression | None = None,
) -> Values:
    signature = walker.typing.callees[node] = signature.find()
    caller = walker.frame.signature.find()
    # A method shares its signature with the one that it extends.
    is_base = type(node) is ir.Call and type(node.callee) is linked.BaseMethod
    if not (is_base and caller is signature):
        walker.call_graph.setdefault(caller, set()).add(signature)
    signature.is_used |= node not in walker.dropped_calls
    walker.forget_fields()
    if signature.rest is None and not signature.is_dynamic:
        walker.widen_parameters(signature, _needed(walker, arguments, spread_last))
        if type(spread_last) is ir.Spread and type(spread_last.source) is ir.Varargs:
            walker.has_changed |= not signature.cuts_varargs
            signature.cuts_varargs = True
    elif spread_last is not None:
        needs_count(walker, spread_last)
    count, fewest = len(signature.parameters), signature.fewest_arguments
    if fewest is None or len(arguments.items) < fewest:
        signature.fewest_arguments, walker.has_changed = len(arguments.items), True
    for position, parameter in enumerate([*signature.parameters]):
        value = arguments.at(position)
        if value.misses and not _was_just_read(walker, node, value):
            value = walker.passed_on(value)
        if value.arguments and signature.is_method and not position:
            # Receivers with unlike arguments must not meet.
            value = value._replace(arguments=None)
        value = hints.in_unused_code(walker, value, parameter.passed.type)
        is_varied = value.is_dynamic and _passes_varied(
            walker, node, arguments, position
        )
        hinted = (
            value
            if is_varied
            else hints.for_argument(walker, signature, position, value)
        )
        # No record shows what the library's functions take, so they stay dynamic.
        if not (hinted.signature and _passes_library_function(node)):
            value = hinted
        if position >= len(arguments.items) and arguments.rest is None:
            value = defaults.at(walker, signature, position) or value
        pass_to(walker, parameter, value)
    for each in (*arguments.items[count:], arguments.rest or NEVER):
        if signature.is_dynamic:
            walker.escape(each)
        elif signature.rest is not None:
            walker.keep(each, signature.rest)
    results = signature.find().returns
    if results is NO_RETURN:
        walker.state.is_reachable = False
    return results


def _needed(walker: Walker, arguments: Values, last: ir.Expression | None) -> int:
    """How many parameters a call needs. Its last argument's other results may go."""
    if type(last) is not ir.Spread:
        return len(arguments.items)
    return len(arguments.items) - len(walker.typing.lists[last].items[1:])


def _passes_varied(
    walker: Walker, node: ir.Expression, arguments: Values, position: int
) -> bool:
    if type(node) is not ir.Call or arguments.length is None:
        return False
    # Counted from the end, since a receiver may not be among them.
    listed = node.arguments[::-1][arguments.length - 1 - position :]
    return position < arguments.length and any(
        hints.is_varied(walker, it) for it in listed[:1]
    )


def _passes_library_function(node: ir.Expression) -> bool:
    return type(node) is ir.Call and any(
        type(each) is ir.Library and each.member.is_function for each in node.arguments
    )


def pass_to(walker: Walker, parameter: Parameter, value: Type) -> None:
    before = parameter.passed.type
    walker.flow(value, parameter.passed)
    if parameter.passed.type.is_dynamic and not before.is_dynamic:
        walker.last_typed[parameter] = before
    walker.keep(value, parameter.declared)


def make_exact(walker: Walker, signature: Signature) -> None:
    """Gives a dynamic signature the types of an exact function."""
    give_dynamic_results(walker, signature)
    for parameter in signature.parameters[signature.is_method :]:
        pass_to(walker, parameter, DYNAMIC)
    if signature.rest is not None:
        walker.flow(DYNAMIC, signature.rest)


def pad(walker: Walker, signature: Signature) -> None:
    """A result that some `return` leaves out is nil."""
    for slot in signature.results[signature.fewest_results or 0 :]:
        walker.flow(A_NIL, slot)


def pass_receiver(walker: Walker, signature: Signature) -> None:
    """For a special method that Python calls with no other argument."""
    walker.forget_fields()
    if signature.fewest_arguments != 1:
        signature.fewest_arguments, walker.has_changed = 1, True
    for parameter in signature.parameters[1:]:
        pass_to(walker, parameter, A_NIL)
