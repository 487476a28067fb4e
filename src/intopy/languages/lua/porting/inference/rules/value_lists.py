"""Lists of values, and the calls whose number of results matters."""

from __future__ import annotations

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import DYNAMIC_VALUES, NEVER, Type, Values
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import NIL


def varargs(walker: Walker, node: ir.Varargs) -> Values:
    rest = walker.frame.signature.find().rest
    is_chunk = walker.frame.function is walker.module.chunk.main
    return DYNAMIC_VALUES if rest is None or is_chunk else Values((), 0, rest.type)


def first(walker: Walker, node: ir.First) -> Type:
    walker.typing.truncated.add(node.source)
    return walker.values(node.source).at(0)


def spread(walker: Walker, node: ir.Spread) -> Values:
    return walker.values(node.source)


def pack(walker: Walker, node: ir.Pack) -> Values:
    return listed(walker, node.items)


def listed(walker: Walker, nodes: list[ir.Expression]) -> Values:
    """Walks a list of expressions, of which the last may be a `Spread`."""
    if not nodes or type(nodes[-1]) is not ir.Spread:
        return Values(tuple(map(walker.type_of, nodes)), len(nodes))
    fixed = tuple(map(walker.type_of, nodes[:-1]))
    items, fewest, rest = last = walker.values(nodes[-1])
    if last.is_never:
        return Values((*fixed, NEVER), len(nodes))
    return Values(fixed + items, len(fixed) + fewest, rest)


def counted(walker: Walker, node: ir.Expression) -> Values:
    """Walks a list of values whose length matters."""
    values = walker.values(node)
    needs_count(walker, node)
    return values


def needs_count(walker: Walker, node: ir.Expression) -> None:
    """Python pads a function's results with None, which must not show here."""
    while True:
        if type(node) is ir.Spread:
            node = node.source
        elif type(node) is ir.Pack and node.items and type(node.items[-1]) is ir.Spread:
            node = node.items[-1]
        else:
            break
    typing = walker.typing
    found = typing.library_calls.get(node) if type(node) is ir.Call else None
    if found and typing.lists[node].rest is None and typing.lists[node].length is None:
        walker.dynamic(node, *(typing[each] for each in found.arguments))
    if node in typing.callees and (callee := typing.callees[node].find()).is_padded:
        if _has_plain_padding(walker, node):
            walker.has_changed |= node not in typing.unpadded
            typing.unpadded.add(node)
        elif type(node) is ir.Call and type(node.callee) is ir.Method:
            walker.counted.setdefault(node, False)
        else:
            give_dynamic_results(walker, callee)


def count_calls(walker: Walker) -> None:
    """The border counts the results of a method that dynamic code may call anyway."""
    for node in (it for it, is_dynamic in walker.counted.items() if not is_dynamic):
        signature = walker.typing.callees.get(node)
        if signature is None or signature.find().has_dynamic_results:
            continue
        if signature.find().is_escaped:
            walker.counted[node] = walker.has_changed = True
        else:
            give_dynamic_results(walker, signature.find())


def _has_plain_padding(walker: Walker, node: ir.Expression) -> bool:
    """Whether a call's number of results can be told from the Nones at their end."""
    typing = walker.typing
    if type(node) is not ir.Call or node not in typing.callees:
        return False
    callee = typing.callees[node].find()
    is_unknown = not callee.functions
    is_special = node in typing.generic_calls or node in typing.library_calls
    return not (callee.is_ragged or is_unknown or is_special or node in typing.patched)


def ends_plainly(
    walker: Walker, node: ir.Expression | None, values: Values, fewest: int
) -> bool:
    """Whether dropping Nones from the end, down to `fewest`, gives these results."""
    if values.fewest > fewest and values.items[values.fewest - 1].may_be(NIL):
        return False
    if values.length is not None or node is None:
        return True
    last = node.items[-1] if type(node) is ir.Pack else node
    return _has_plain_padding(walker, last.source if type(last) is ir.Spread else last)


def give_dynamic_results(walker: Walker, signature: Signature) -> None:
    if not signature.has_dynamic_results:
        signature.has_dynamic_results = walker.has_changed = True
