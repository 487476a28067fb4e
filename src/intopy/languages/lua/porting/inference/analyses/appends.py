"""Finds code that can't resize a table.

There, `t[#t + 1] = f()` is `t.append(f())`, and a loop needs no copy of a dict's keys.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, TypeAlias

from intopy.languages.lua.inferred.structures import Shape, Signature, Use
from intopy.languages.lua.inferred.types import INSTANCE
from intopy.languages.lua.inferred.typing import LibraryCall, Typing
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    locals_read_in,
    own_nodes,
    stores_in,
    with_stores,
)
from intopy.languages.lua.ir.walking import operands, subexpressions
from intopy.languages.lua.porting.inference.rules.stores import is_past_the_end
from intopy.languages.lua.porting.inference.walker import Walker

# The lists that some code may resize. None stands for all.
Effects: TypeAlias = set[Shape | None]

# These run no code but the functions that they are given.
_CONTAINED: Final = ("table.", "math.", "string.", "assert", "error", "tonumber")
# These may call `__tostring`.
_SHOWING: Final = ("print", "tostring", "string.format")


def find_safe(walker: Walker) -> None:
    typing = walker.typing
    effects: dict[Signature, Effects] = defaultdict(set)
    for statement, function in walker.owners.items():
        parts = with_stores([statement, *subexpressions(operands(statement))])
        effects[typing.signature_of(function)] |= _effects(walker, parts)

    def of_running(nodes: Sequence[Node]) -> Effects:
        found = _effects(walker, nodes)
        called = (each for each in nodes if isinstance(each, ir.Expression))
        pending = [typing.callees[it].find() for it in called if it in typing.callees]
        reached = set(pending)
        for signature in pending:
            found |= effects[signature]
            pending += walker.call_graph.get(signature, set()) - reached
            reached.update(pending)
            is_foreign = signature.is_escaped and signature.is_value
            if is_foreign or typing.control.handles_of(signature):
                found.add(None)
        return found

    for loop, shape in _loops_over_changing_keys(walker):
        nodes = own_nodes(loop.body)
        nodes += [store for each in nodes for store in stores_in(each)]
        if not _may_include(of_running(nodes), shape):
            typing.steady_loops.add(loop)
    private = _private_lists(walker)
    for store in filter(is_past_the_end, typing.list_stores):
        values = subexpressions([store.value])
        found = of_running(values)
        is_private = type(store.table) is ir.Read and store.table.local in private
        is_mentioned = typing[store.table].shape in _effects(walker, values)
        if not _may_include(found, typing[store.table].shape) or (
            is_private and not is_mentioned
        ):
            typing.safe_appends.add(store)


def _loops_over_changing_keys(walker: Walker) -> Iterator[tuple[ir.For, Shape]]:
    for loop in walker.owners:
        if type(loop) is ir.For and type(loop.source) is ir.Entries:
            shape = walker.typing[loop.source.argument].shape
            is_keyed = shape is not None and shape.form in ("dict", "set")
            if shape and is_keyed and shape.uses & (Use.REMOVAL | Use.ESCAPED):
                yield loop, shape


def _may_include(effects: Effects, shape: Shape | None) -> bool:
    """A generic function has a shape of its own for its caller's list."""
    is_generic = shape is not None and Use.GENERIC in shape.uses
    return any(
        it is None or it is shape or is_generic and Use.GENERIC in it.uses
        for it in effects
    )


def _effects(walker: Walker, nodes: Iterable[ir.Statement | ir.Expression]) -> Effects:
    typing = walker.typing
    found: Effects = set()
    for node in nodes:
        call = typing.library_calls.get(node) if type(node) is ir.Call else None
        if node in typing.pure:
            continue
        is_open = node in typing.dynamic or node in typing.patched
        if is_open or call and _may_run_any_code(typing, call):
            found.add(None)
        if call is not None:
            found.update(filter(None, (typing[each].shape for each in call.arguments)))
        elif isinstance(node, (ir.Store, ir.Append)) and typing[node.table].shape:
            found.add(typing[node.table].shape)
    return found


def _may_run_any_code(typing: Typing, call: LibraryCall) -> bool:
    if call.member.name in _SHOWING:
        return any(typing[each].may_be(INSTANCE) for each in call.arguments)
    return not call.member.name.startswith(_CONTAINED)


def _private_lists(walker: Walker) -> set[ir.Local]:
    """Variables whose new tables no other code sees until they are returned."""
    made: set[ir.Local] = set()
    shared: Counter[ir.Local] = Counter()
    for statement in walker.owners:
        if type(statement) is ir.Declare and type(statement.value) is ir.NewTable:
            made.add(statement.local)
        nodes: list[ir.Statement | ir.Expression]
        nodes = [statement, *subexpressions(operands(statement))]
        for node in nodes:
            parts = operands(node)
            if isinstance(node, (ir.Index, ir.Store, ir.Append, ir.Length)):
                parts = parts[1:]
            elif type(statement) is ir.Return or type(node) is ir.Entries:
                continue
            shared.update(locals_read_in(parts))
    return {
        local
        for local in made
        if not (
            shared[local] or local.variable.is_assigned or local.variable.captured_by
        )
        and local.variable.owner.parent is not None
    }
