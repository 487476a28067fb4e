"""Calls: of the project's functions, methods and classes, and of the library."""

from __future__ import annotations

from functools import partial
from typing import Final

from intopy.languages.lua.inferred.files import keep_typed
from intopy.languages.lua.inferred.types import (
    ANY_TABLE,
    CLASS,
    DYNAMIC_VALUES,
    INSTANCE,
    NO_RETURN,
    Type,
    Values,
    from_lattice,
    values_of,
)
from intopy.languages.lua.inferred.typing import LibraryCall
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference import causes, own_results
from intopy.languages.lua.porting.inference.library import CALLING_BACK, PURE, RULES
from intopy.languages.lua.porting.inference.library.calls import Call
from intopy.languages.lua.porting.inference.library.versions import differs
from intopy.languages.lua.porting.inference.rules import (
    functions,
    guards,
    objects,
    tables,
    value_lists,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.primitives.declarations import NEVER_RETURNS
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import (
    FALSY,
    FUNCTION,
    INTEGER,
    NUMBER,
    STRING,
    USERDATA,
)

_TAKE_ANY: Final = ("math.tointeger", "math.type", "string.format", "string.gsub")


def call(walker: Walker, node: ir.Call) -> Values:
    if (seen := walker.record.value(node)) and not seen.has_nil:
        walker.found.add(node)
    results = _call(walker, node)
    if node in walker.typing.callees and node not in walker.typing.library_calls:
        closures = (each for each in node.arguments if type(each) is ir.Closure)
        if node not in walker.typing.widening_calls:
            walker.typing.passed.update(each.function for each in closures)
        guards.narrow_arguments(walker, node)
        if node in walker.typing.unpadded:
            value_lists.needs_count(walker, node)
            walker.escape_all(results)
            return DYNAMIC_VALUES
    return results


def _call(walker: Walker, node: ir.Call) -> Values:
    callee, typing = node.callee, walker.typing
    typing.callees.pop(node, None)
    typing.library_calls.pop(node, None)
    if type(callee) is ir.Method:
        return _method(walker, node, callee)
    if type(callee) is linked.Constructor:
        cls = walker.type_of(callee.operand)
        return objects.instantiate(walker, node, cls, _arguments(walker, node))
    if type(callee) is linked.BaseMethod:
        arguments = _arguments(walker, node, walker.type_of(callee.receiver))
        signature = functions.signature_of(walker, callee.method.function)
        results = functions.invoke(walker, node, signature, arguments, _last(node))
        return values_of() if callee.method.kind == "initialiser" else results
    function = walker.type_of(callee).only(FUNCTION | ANY_TABLE)
    if member := typing.member_of(callee):
        return _library(walker, node, member, node.arguments, _arguments(walker, node))
    if function.is_only(INSTANCE):
        arguments = _arguments(walker, node, function)
        return _member(walker, node, function, "__call", arguments)
    if function.is_only(CLASS) and all(each.is_callable for each in function.classes):
        return objects.instantiate(walker, node, function, _arguments(walker, node))
    results = _function(walker, node, function, _arguments(walker, node))
    return own_results.narrowed(walker, callee, results)


def _last(node: ir.Call) -> ir.Expression | None:
    last = node.arguments[-1] if node.arguments else None
    return last if type(last) is ir.Spread else None


def _arguments(walker: Walker, node: ir.Call, *receiver: Type) -> Values:
    items, fewest, rest = value_lists.listed(walker, node.arguments)
    return Values((*receiver, *items), len(receiver) + fewest, rest)


def _function(
    walker: Walker, node: ir.Call, function: Type, arguments: Values
) -> Values:
    if function.is_never:
        return NO_RETURN
    if function.kinds == FUNCTION and function.function:
        return functions.invoke(walker, node, function.function, arguments, _last(node))
    walker.escape(function)
    return _dynamic(walker, node, arguments)


def _dynamic(walker: Walker, node: ir.Call, arguments: Values) -> Values:
    walker.dynamic(node)
    walker.escape_all(arguments)
    if last := _last(node):
        value_lists.needs_count(walker, last)
    return DYNAMIC_VALUES


def _stream(walker: Walker, node: ir.Call, callee: ir.Method) -> str | None:
    """The name of a standard stream, for a statement that only writes to that."""
    match callee.receiver:
        case ir.Index(
            table=ir.Index(table=ir.Read(local=local), key=ir.Constant(value="io")),
            key=ir.Constant(value="stdout" | "stderr" as name),
        ) if (
            local is walker.module.chunk.environment
            and walker.program.has_standard_streams
            and callee.name.value == "write"
            and node in walker.statement_calls
            and _last(node) is None
        ):
            return name
    return None


def _method(walker: Walker, node: ir.Call, callee: ir.Method) -> Values:
    if stream := _stream(walker, node, callee):
        before, arguments = walker.state.copy(), _arguments(walker, node)
        if not any(it.truthy().kinds & ~(STRING | INTEGER) for it in arguments.items):
            own = Member(f"file.{stream}")
            return _library(walker, node, own, node.arguments, arguments)
        walker.state = before
    receiver, name = walker.type_of(callee.receiver), str(callee.name.value)
    if receiver.truthy().kinds == USERDATA:
        listed, arguments = [callee.receiver, *node.arguments], _arguments(
            walker, node, receiver
        )
        return _library(walker, node, Member(f"file.{name}"), listed, arguments)
    keep_typed(receiver)
    receiver = receiver.only(STRING | ANY_TABLE)
    receiver = tables.owner_of(walker, receiver, name)
    if f"string.{name}" in RULES:
        receiver = _as_seen(walker, callee.receiver, receiver)
    walker.was_used(callee.receiver)
    arguments = _arguments(walker, node, receiver)
    if receiver.is_never:
        return NO_RETURN
    is_string = receiver.kinds == STRING or (
        receiver.is_dynamic
        and f"string.{name}" in RULES
        and walker.record.value(callee.receiver).kinds == STRING
    )
    if is_string and walker.program.has_standard_strings:
        member = walker.module.chunk.primitives.members_of("string").get(name)
        if member is not None:
            listed = [callee.receiver, *node.arguments]
            return _library(walker, node, member, listed, arguments)
    if receiver.is_only(INSTANCE) or receiver.is_only(CLASS):
        return _member(walker, node, receiver, name, arguments)
    if receiver.kinds == STRING and walker.is_patient:
        return NO_RETURN
    shape = tables.typed_shape(receiver)
    if shape is not None and shape.form == "record" and not name.startswith("__"):
        function = tables.field_of(walker, callee, shape, name).truthy()
        return _function(walker, node, function, arguments)
    if shape is not None:
        walker.make_dynamic(shape, objects.HAS_METHODS)
    return _dynamic(walker, node, arguments)


def _member(
    walker: Walker, node: ir.Call, receiver: Type, name: str, arguments: Values
) -> Values:
    if walker.counted.get(node):
        return _dynamic(walker, node, arguments)
    signature = objects.method_of(walker, receiver, name)
    if signature is None and walker.is_patient:
        return NO_RETURN
    if signature is None:
        return _dynamic(walker, node, arguments)
    results = functions.invoke(walker, node, signature, arguments, _last(node))
    if results.is_never or not objects.is_patched(walker, receiver):
        return results
    walker.typing.patched.add(node)
    return results._replace(items=tuple(each.unbounded() for each in results.items))


def _library(
    walker: Walker,
    node: ir.Call,
    member: Member,
    listed: list[ir.Expression],
    arguments: Values,
) -> Values:
    walker.typing.library_calls[node] = LibraryCall(
        member, listed, type(node.callee) is ir.Method
    )
    if last := _last(node):
        value_lists.needs_count(walker, last)
    if member.name.startswith(("string.", "math.")) and member.name not in _TAKE_ANY:
        seen = map(partial(_as_seen, walker), listed, arguments.items)
        items = (*seen, *arguments.items[len(listed) :])
        arguments = arguments._replace(items=items)
    is_demoted = member.name.startswith("math.") and causes.is_line_demoted(walker)
    if member.name in CALLING_BACK and node.span:
        is_demoted = node.span in walker.typing.control.refused
    is_demoted |= differs(walker.version, member.rule_name, listed)
    rule = None if is_demoted else RULES.get(member.rule_name)
    results = rule(Call(walker, node, listed, arguments)) if rule else None
    is_statement = results is not None and (results.is_never or results.length == 0)
    if (
        is_statement
        and member.name not in ("assert", "error")
        and node not in walker.dropped_calls
        and all(each.kinds for each in arguments.items)
    ):
        results = None
    if (
        results is not None
        and member.name in PURE
        and not any(each.may_be(INSTANCE) for each in arguments.items)
    ):
        walker.typing.pure.add(node)
    else:
        walker.typing.pure.discard(node)
    if results is None:
        if any(each.is_never for each in arguments.items):
            return NO_RETURN
        _dynamic(walker, node, arguments)
        results = _declared_results(member)
    if results.is_never and not any(each.is_never for each in arguments.items):
        walker.state.is_reachable = False
    return results


def _as_seen(walker: Walker, node: ir.Expression, value: Type) -> Type:
    """A union where a string or a number is wanted is the one that runs saw there."""
    seen = walker.record.value(node).kinds
    for kinds in (
        () if value.is_dynamic or type(node) is ir.Spread else (STRING, NUMBER)
    ):
        is_mixed = value.may_be(kinds) or walker.is_patient
        if seen and not seen & ~kinds and is_mixed and value.truthy().kinds & ~kinds:
            walker.typing.types[node] = walker.typing[node].only(kinds | FALSY)
            return value.only(kinds | FALSY)
    return value


def _declared_results(member: Member) -> Values:
    declared = member.returns or member.results
    if declared is NEVER_RETURNS:
        return NO_RETURN
    if declared.exact_count is None:
        return DYNAMIC_VALUES
    return values_of(*(from_lattice(declared.at(n)) for n in range(declared.fewest)))
