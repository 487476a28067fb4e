"""What one function gives, where it shares a signature with others in some table.

A `Callable` accepts a function with narrower results. So a call that names the function
keeps them, and its `def` shows them if Python holds them as it does the wider ones.
"""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import DYNAMIC, SCALAR, Slot, Type, Values
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import NIL, NUMBER, STRING


def note(walker: Walker, values: Values) -> None:
    """The present function gives these results."""
    own = walker.typing.signatures[walker.frame.function]
    own.own_lengths.add(values.length)
    own.own_results.extend(Slot() for _ in values.items[len(own.own_results) :])
    for position, slot in enumerate(own.own_results):
        value = values.at(position)._replace(misses=frozenset())
        walker.flow(DYNAMIC if value.kinds & ~SCALAR else value, slot)


def _named_by(typing: Typing, callee: ir.Expression) -> ir.Function | None:
    signature = typing[callee].signature
    if type(callee) is not ir.Read or signature is None or len(signature.functions) < 2:
        return None
    variable = callee.local.variable
    functions = () if variable.is_assigned else signature.functions
    return next(
        (f for f in functions if f.scope.function is variable.initializer), None
    )


def narrowed(walker: Walker, callee: ir.Expression, results: Values) -> Values:
    """Those of a call, of which the first may be the function's own."""
    function = _named_by(walker.typing, callee)
    if function is None or results.is_never or results.length == 0:
        return results
    first = walker.typing.signatures[function].own_results[0].type
    if first.is_dynamic:
        return results
    first = first._replace(misses=results.at(0).misses)
    return results._replace(items=(first, *results.items[1:]))


def separate(typing: Typing) -> None:
    """After inference, gives each function that can use one its own signature."""
    direct = {
        node: function
        for node in typing.callees
        if type(node) is ir.Call and (function := _named_by(typing, node.callee))
    }
    for function in dict.fromkeys(direct.values()):
        if signature := _narrower(typing, typing.signatures[function]):
            typing.signatures[function] = signature
    for node, function in direct.items():
        typing.callees[node] = typing.signatures[function]


def _narrower(typing: Typing, own: Signature) -> Signature | None:
    shared, count = own.find(), len(own.own_results)
    results, control = shared.returns, typing.control
    if own.own_lengths != {count} or shared.is_dynamic or control.channel_of(shared):
        return None
    if results.length != count and not shared.has_dynamic_results:
        return None
    types = [
        _narrowest(typing, slot.type, results.at(at))
        for at, slot in enumerate(own.own_results)
    ]
    slots = [*map(Slot, types)]
    return replace(
        shared,
        results=slots,
        fewest_results=count,
        variadic=None,
        has_dynamic_results=False,
    )


def _narrowest(typing: Typing, own: Type, shared: Type) -> Type:
    """Exact code holds booleans and text in its own way."""
    alike = NIL | NUMBER | (0 if typing.has_text else STRING)
    kinds = alike if shared.is_dynamic else SCALAR
    return own if own.is_only(kinds) and own.kinds != NIL else shared
