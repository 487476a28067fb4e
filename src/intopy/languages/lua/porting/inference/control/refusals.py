"""The protected calls, coroutines and named `...` that could differ from Lua's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.inferred.control import Handle
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import control, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    function_of,
    key_of,
    own_nodes,
    with_operands,
)
from intopy.languages.lua.ir.walking import Body, bodies
from intopy.languages.lua.porting.cleanup.variables import local_read_by
from intopy.languages.lua.porting.inference.control import errors, generators
from intopy.languages.lua.porting.inference.control.effects import CallGraph
from intopy.languages.lua.porting.inference.library import CALLING_BACK
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import NIL, STRING

_WITHIN_COROUTINES: Final = (
    "coroutine.isyieldable",
    "coroutine.running",
    "coroutine.yield",
)


def conclude(walker: Walker, has_exact_code: bool) -> set[ir.Span | None]:
    """Gives the calls to refuse. With none, the typing is ready to emit."""
    found = walker.typing.control
    refused: set[ir.Span | None] = {
        calls[0].span
        for function, calls in found.forwarders.items()
        if not _forwards_all(walker.typing, function, calls)
    }
    callbacks = [*_callbacks(walker.typing)]
    if not (
        found.raised or found.tries or found.channels or found.handles or callbacks
    ):
        return refused
    graph = CallGraph(walker)
    refused |= {node.span for node in found.tries if _is_inexact(graph, node)}
    refused |= errors.place_callers(walker, graph)
    coroutines = _Coroutines(walker, graph, has_exact_code)
    refused.update(coroutines.refused())
    # Seeing this only in the next round would cost a further one.
    coroutines.may_yield_unseen |= any(
        call.span in refused and it.member.name.startswith("coroutine.")
        for call, it in walker.typing.library_calls.items()
    )
    refused |= {
        call.span
        for call, argument, signature in callbacks
        if coroutines.may_yield(signature) or coroutines.may_be_luas(argument)
    }
    return refused - found.refused


def _callbacks(typing: Typing) -> Iterator[tuple[ir.Call, ir.Expression, Signature]]:
    """Only the exact form of these calls fails if the function yields."""
    for call, (member, arguments, _) in typing.library_calls.items():
        if member.name in CALLING_BACK and call not in typing.dynamic:
            for argument in arguments:
                value = typing[argument]
                if value.signature:
                    yield call, argument, value.signature
                for cls in value.instances:
                    if method := cls.find_method("__tostring"):
                        yield call, argument, typing.signature_of(method.function)


def _forwards_all(typing: Typing, function: ir.Function, calls: list[ir.Call]) -> bool:
    """Whether its names take all that callers pass, and their nils don't show."""
    own = typing.signature_of(function)
    if own.is_value or len(own.parameters) > len(function.parameters):
        return False
    # A `Try` has a copy of a call of `resume`.
    copies = {each.span: each.call for each in typing.control.tries if each.call}
    calls = [copies.get(each.span, each) if each.span else each for each in calls]
    for call in calls:
        is_library = call in typing.library_calls and call not in typing.control.resumes
        if is_library or call in typing.dynamic:
            return False
    callees = [typing.callees[it].find() for it in calls if it in typing.callees]
    for each in (own, *callees):
        if each.rest or each.is_dynamic or each.is_escaped:
            return False
    return not any(
        type(node) is ir.Call
        and callee.find().functions[:1] == own.functions[:1]
        and ir.Spread in map(type, node.arguments)
        for node, callee in typing.callees.items()
    )


def _is_inexact(graph: CallGraph, node: control.Try) -> bool:
    typing = graph.typing
    # Lua's own `pcall` is right for any callee, and there are no types to gain.
    if node.call in typing.dynamic:
        return True
    if node.handling is None:
        return False
    # A message handler runs before the stack unwinds, and again for its own errors.
    handling = graph.of_nodes([node.handling])
    is_shielded = node in typing.control.shielded
    return is_shielded or handling.is_dynamic or bool(handling.raised)


class _Coroutines:
    def __init__(self, walker: Walker, graph: CallGraph, has_exact_code: bool) -> None:
        self.walker, self.graph, self.typing = walker, graph, walker.typing
        self.control = found = walker.typing.control
        self.nodes = [node for each in graph.nodes.values() for node in each]
        self.may_yield_unseen = has_exact_code or any(map(self._is_exact, self.nodes))
        # What runs where a handler may read an error's message.
        self.watched = graph.of_escaped().callees
        for node in found.tries:
            if node.caught in found.caught:
                self.watched |= graph.of_nodes(own_nodes(node.body)).callees

    def _is_exact(self, node: Node) -> bool:
        """Whether it may lead to the runtime's coroutines."""
        if type(node) is ir.Call and node in self.typing.dynamic:
            member = self.typing.member_of(node.callee)
            return member is not None and member.name.startswith("coroutine.")
        return key_of(node) == "coroutine" or (
            type(node) is ir.Library
            and node.member.name.startswith("coroutine")
            and not any(it.callee is node for it in self.typing.library_calls)
        )

    def may_yield(self, signature: Signature) -> bool:
        return signature in self.control.channels or self._may_yield_exactly(signature)

    def _may_yield_exactly(self, signature: Signature) -> bool:
        if not self.may_yield_unseen:
            return False
        return any(
            self._may_run_luas(node)
            for each in self.graph.of_calling([signature]).callees
            for node in self._nodes_of(each)
        )

    def _may_run_luas(self, node: Node) -> bool:
        """Whether it may run dynamic code that can yield. None can through `string`."""
        typing = self.typing
        if type(node) is ir.Call:
            found = typing.library_calls.get(node)
            if found is not None and found.member.name.startswith("string."):
                return False
            if self.may_be_luas(node.callee):
                return True
        return node in typing.dynamic or node in typing.patched

    def may_be_luas(self, node: ir.Expression) -> bool:
        """Whether dynamic code may have put a function of its own there."""
        local, signature = local_read_by(node), self.typing[node].signature
        is_known = type(node) is ir.Closure or (local and local.is_definition)
        is_open = signature is not None and signature.is_escaped and not is_known
        return is_open and self.may_yield_unseen

    def refused(self) -> Iterator[ir.Span | None]:
        handles = self.control.handles
        if not (handles or self.control.channels):
            return
        _find_single_uses(self.walker)
        for call, handle in handles.items():
            if handle.body is None or call in self.typing.dynamic:
                yield call.span
        for family in generators.families(self.walker, self.graph):
            made = {
                c: h for c, h in handles.items() if h.body and h.body.find() in family
            }
            inner = {
                node: found.member.name
                for signature in family
                for node in self._nodes_of(signature)
                if type(node) is ir.Call
                and (found := self.typing.library_calls.get(node))
                if found.member.name in _WITHIN_COROUTINES
            }
            if not (
                made
                and all(map(self._can_be_generator, family))
                and all(map(self._can_drive, made.values()))
                and not any(it in self.typing.dynamic for it in inner)
                and (
                    all(each.is_thread for each in made.values())
                    or "coroutine.running" not in inner.values()
                )
            ):
                yield from (each.source or call.span for call, each in made.items())
                yield from (call.span for call in inner)

    def _nodes_of(self, signature: Signature) -> list[Node]:
        nodes = self.graph.nodes
        return [node for each in signature.functions for node in nodes.get(each, ())]

    def _can_be_generator(self, signature: Signature) -> bool:
        typing = self.typing
        if signature.is_escaped or signature.is_dynamic or signature.rest:
            return False
        for function in signature.functions:
            _, method = self.walker.methods.get(function, (None, None))
            if function.scope.parent is None or (
                method
                and (
                    method.kind == "initialiser"
                    or method.name in linked.SPECIAL_METHODS
                )
            ):
                return False
        for node, callee in typing.callees.items():
            is_call = type(node) is ir.Call and node not in typing.library_calls
            if callee.find() is signature and not (
                is_call or type(node) is ir.Temporary
            ):
                return False
        # Python would close these when it drops a suspended generator.
        if any(
            type(node) is ir.Close or node in self.control.shielded
            for node in self._nodes_of(signature)
        ):
            return False
        return not self._may_yield_exactly(signature)

    def _can_drive(self, handle: Handle) -> bool:
        assert handle.body is not None
        signature, body = handle.signature.find(), handle.body.find()
        channel, others = self.control.channels[body], self.control.handles_of(
            signature
        )
        if signature.functions or signature.is_escaped or signature.has_dynamic_results:
            return False
        if body.returns.rest and not body.returns.is_never:
            return False
        if body.is_method and not body.parameters:
            return False
        if any(each.is_thread != handle.is_thread for each in others):
            return False
        if handle.source and not (handle.is_used_once and self._is_whole(signature)):
            return False
        if handle.is_stepped:
            if signature.parameters[1:] and channel.is_received:
                return False
        elif not channel.yielded:
            return False
        if not handle.is_thread and signature in self.watched:
            # `wrap` puts its caller's position before a message that passes through.
            effects = self.graph.of_calling([body])
            if handle.is_stepped or effects.is_dynamic:
                return False
            if any(each.may_be(STRING) for each in effects.raised):
                return False
        return not any(self._misuses(node, handle) for node in self.nodes)

    def _is_whole(self, signature: Signature) -> bool:
        """Whether only loops take it, since Lua's is three values and not one."""
        typing = self.typing
        taken = (
            *self.control.truncated,
            *typing.unpacked.keys() - self.walker.iterated,
        )
        taken += tuple(it for it in self.nodes if type(it) is ir.Spread)
        return not any(typing[each].signature is signature for each in taken)

    def _misuses(self, node: Node, handle: Handle) -> bool:
        typing, signature = self.typing, handle.signature.find()
        if type(node) is ir.Call and node in typing.library_calls:
            member, arguments = typing.library_calls[node][:2]
            if member.name == "type" or member.name.startswith("coroutine."):
                first = typing[arguments[0]].signature if arguments else None
                is_own = member.name in ("coroutine.resume", "coroutine.status")
                is_passed = member.name == "coroutine.yield"
                return first is signature and not (is_own or is_passed)
        callee = isinstance(node, ir.Expression) and typing.callees.get(node)
        if not callee or callee.find() is not signature or type(node) is ir.Temporary:
            return False
        if handle.is_thread or node in typing.library_calls:
            return True
        if type(node) is not ir.Iterate:
            return False
        # A nil would end Lua's loop.
        row = generators.row_of(self.walker, handle)
        return handle.is_stepped or row.at(0).may_be(NIL)


def _find_single_uses(walker: Walker) -> None:
    """Lua fails to resume a dead coroutine, where Python's loop would just be empty."""
    typing = walker.typing
    reused: set[Signature | None] = set()
    reads: Counter[ir.Local] = Counter()
    # For each variable, the loop or function that makes it afresh.
    homes: dict[ir.Local, object] = {}
    wrapped = {
        argument.function
        for call in typing.control.handles
        for argument in typing.call_of(call, "coroutine.wrap") or ()
        if type(argument) is ir.Closure
    }

    def visit(body: Body, home: object) -> None:
        for statement in body:
            if type(statement) is ir.Declare:
                homes[statement.local] = home
            repeats = isinstance(statement, (ir.While, ir.For, ir.Block))
            here = statement if type(statement) is ir.While else home
            for node in with_operands([statement])[1:]:
                assert isinstance(node, ir.Expression)
                if type(node) is ir.Read:
                    reads[node.local] += 1
                    if reads[node.local] == 1 and homes.get(node.local) is here:
                        continue
                if not _is_passed_along(typing, node, reused):
                    reused.add(typing[node].signature)
            inner: object = statement if repeats else home
            if (function := function_of(statement)) and function not in wrapped:
                inner = function
                homes.update(dict.fromkeys(function.parameters, function))
            for each in bodies(statement):
                visit(each, inner)

    for module in walker.program.modules.values():
        visit(module.chunk.main.body, module)
    for handle in typing.control.handles.values():
        handle.is_used_once = handle.signature.find() not in reused


def _is_passed_along(
    typing: Typing, node: ir.Expression, reused: set[Signature | None]
) -> bool:
    """Whether it only hands on a value that was just made. Notes any that it calls."""
    if type(node) is ir.Call and node in typing.callees:
        reused.add(typing.callees[node].find())
    return isinstance(
        node, (ir.Call, ir.First, ir.Spread, ir.Pack, ir.Temporary, ir.Iterate)
    )
