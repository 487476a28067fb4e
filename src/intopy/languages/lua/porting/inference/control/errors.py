"""`Try` and `Assert`, and the values that reach each handler."""

from __future__ import annotations

from intopy.languages.lua.inferred.types import A_STRING, DYNAMIC, Slot, Type
from intopy.languages.lua.ir import control
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import library_call, own_nodes
from intopy.languages.lua.porting.inference.control.effects import CallGraph
from intopy.languages.lua.porting.inference.rules import loops
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import BOOLEAN, FUNCTION, NIL, TRUE


def protected(walker: Walker, node: control.Try) -> None:
    walker.walk(node.prelude)
    failed = walker.state.copy()
    for holder in loops.assigned_in(node.body):
        failed.known.pop(holder, None)
    last = node.body[-1] if node.body else None
    taken = last.source if type(last) is ir.Unpack else None
    if type(last) is ir.Save and last.value is node.call:
        taken = node.call
    # `local ok, problem = pcall(f)` asks for no result of a function that gives none.
    walker.dropped_calls.add(taken)
    walker.walk(node.body)
    if taken and taken in walker.typing.callees and walker.typing.lists[taken].items:
        walker.typing.callees[taken].find().is_used = True
    found = walker.typing.control
    for holder in loops.assigned_in(node.body):
        if isinstance(holder, ir.Local) and any(
            holder in it for it in found.statuses.values()
        ):
            walker.flow(walker.read(holder), found.successes.setdefault(holder, Slot()))
    walker.walk(node.otherwise)
    if node in found.unchecked and _only_gave_results(walker, node):
        found.fatal.add(node)
        return
    succeeded, walker.state = walker.state, failed
    walker.forget_fields()
    walker.walk(node.handler)
    walker.state = walker.merged([succeeded, walker.state])


def _only_gave_results(walker: Walker, node: control.Try) -> bool:
    """Whether it resumes a coroutine that gave values in runs, and never failed."""
    seen = walker.record.lists.get(node.span)
    if seen is None or node.call not in walker.typing.control.resumes:
        return False
    return seen.at(0).kinds == TRUE and bool(seen.at(1).kinds & ~NIL)


def caught(walker: Walker, node: control.Caught) -> Type:
    caught = walker.typing.control.caught
    walker.has_changed |= node not in caught
    return caught.setdefault(node, Slot()).type


def assertion(walker: Walker, node: control.Assert) -> None:
    _, when_true, when_false = walker.test(node.test)
    walker.state = walker.merged([when_true, when_false])
    message = walker.typing.control.raised[node] = walker.type_of(node.message)
    walker.wants_nil(message)
    walker.state = when_true
    if node.message.effect == ir.EFFECTFUL:
        walker.forget_fields()


def propagate(walker: Walker, graph: CallGraph) -> None:
    found = walker.typing.control
    for value in graph.of_escaped().raised:
        walker.escape(value)
    for node in found.tries:
        effects = graph.of_nodes(own_nodes(node.body))
        if effects.is_dynamic or any(each.is_dynamic for each in effects.raised):
            found.shielded.add(node)
        if (slot := found.caught.get(node.caught)) is None:
            continue
        for value in effects.raised:
            walker.keep(value, slot)
        if node in found.shielded or not _has_classes(slot.type):
            walker.flow(DYNAMIC, slot)


def conclude(walker: Walker) -> None:
    """A handler that no error is known to reach takes a message."""
    for slot in walker.typing.control.caught.values():
        if slot.type.is_never:
            walker.flow(A_STRING, slot)


def _has_classes(value: Type) -> bool:
    """Whether `isinstance` can tell that an error's value has this type."""
    shape = value.shape
    is_named = shape is None or shape.form in ("record", "table")
    return is_named and not value.may_be(NIL | BOOLEAN | FUNCTION) and not value.classes


def place_callers(walker: Walker, graph: CallGraph) -> set[ir.Span]:
    """Finds where each error of level 2 is reported, if only one line calls for it.

    Gives the protected calls that would read any other straight from its function. Only
    Lua's own `pcall` shows itself to be the caller.
    """
    typing, found = walker.typing, walker.typing.control
    protected = {node.call for node in found.tries}
    resumed = {each.body.find() for each in found.handles.values() if each.body}
    blaming = [
        (typing.signature_of(function), node)
        for function, nodes in graph.nodes.items()
        for node in nodes
        if isinstance(node, ir.Call)
        and [it.constant for it in (library_call(node, "error") or [])[1:]] == [2]
    ]
    places: dict[object, set[str | None]] = {each: set() for each, _ in blaming}
    for function, nodes in graph.nodes.items() if blaming else ():
        module = walker.modules_of[function]
        for node in nodes:
            callee = isinstance(node, ir.Expression) and typing.callees.get(node)
            if not callee or callee.find() not in places or type(node) is ir.Temporary:
                continue
            place = None
            if node in protected:
                place = ""
            elif type(node) is ir.Call and node not in typing.library_calls:
                place = None if node.is_tail else module.place_of(node.site.line)
            places[callee.find()].add(place)
    for signature, node in blaming:
        is_closed = not (signature.is_escaped or signature.is_dynamic)
        if is_closed and signature not in resumed and len(places[signature]) == 1:
            (place,) = places[signature]
            if place is not None:
                found.caller_places[node] = place
    unplaced = {it for it, node in blaming if node not in found.caller_places}
    return {
        node.span
        for node in found.tries
        if node.call is not None and node.caught in found.caught
        if node.call in typing.callees and typing.callees[node.call].find() in unplaced
    }
