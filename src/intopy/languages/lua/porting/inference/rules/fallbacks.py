"""Tables whose `__index` function gives a value for each missing key.

setmetatable({}, {__index = function(t, k) ... end})      DefaultTable({}, index)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Signature, Use
from intopy.languages.lua.inferred.types import Type, values_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import statements_in
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION, NIL, TABLE

_USES: Final = Use.COLLECTION | Use.NAMED_KEYS | Use.SPARSE | Use.DEFAULTED
_UNSUITED: Final = Reason(
    "its `__index` function may give nil, or has other callers",
    "return one value from every branch",
)
_SHARED: Final = Reason("it has an `__index` function, and meets code that ignores it")


def attach(walker: Walker, call: ir.Call, types: Sequence[Type]) -> Type | None:
    """The result of a `setmetatable` that has this form."""
    match call.arguments:
        case [ir.NewTable() as table, ir.NewTable(shape=("__index",)) as metatable]:
            function = walker.typing[metatable.fields[0].value]
        case _:
            return None
    shape, signature = types[0].shape, function.signature
    if function.kinds != FUNCTION or shape is None or signature is None:
        return None
    if shape.reason or not any(map(_gives_a_value, signature.functions)):
        return None
    walker.use(shape, _USES)
    walker.typing.shapes[table].fallback = signature
    if type(value := metatable.fields[0].value) is ir.Closure:
        walker.typing.passed.add(value.function)
    _look_up(walker, call, shape, signature)
    del walker.typing.callees[call]
    return types[0]


def _gives_a_value(function: ir.Function) -> bool:
    """One that only raises says nothing of the items, which may be unlike."""
    found = (it.value for it in statements_in(function.body) if type(it) is ir.Return)
    return any(it and not (type(it) is ir.Pack and not it.items) for it in found)


def read(walker: Walker, node: ir.Index, shape: Shape, key: Type) -> Type:
    """The function gets the key, which must therefore not be nil."""
    walker.keep(key.present()._replace(misses=frozenset()), shape.key)
    for signature in _functions(walker, shape):
        _look_up(walker, node, shape, signature)
    return shape.find().item.type


def _functions(walker: Walker, shape: Shape) -> list[Signature]:
    found = (walker.typing.shapes[each].fallback for each in shape.constructors)
    return [each.find() for each in found if each is not None]


def _look_up(
    walker: Walker, node: ir.Expression, shape: Shape, signature: Signature
) -> None:
    is_reachable = walker.state.is_reachable
    arguments = values_of(Type(TABLE, table=shape), shape.key.type)
    results = functions.invoke(walker, node, signature, arguments)
    walker.state.is_reachable = is_reachable
    walker.keep(results.at(0)._replace(misses=frozenset()), shape.find().item)


def check(walker: Walker, shape: Shape) -> None:
    if Use.DEFAULTED not in shape.uses:
        return
    signatures = _functions(walker, shape)
    is_everywhere = len(signatures) == len(shape.constructors)
    if shape.uses & (Use.ESCAPED | Use.GENERIC) or not is_everywhere:
        walker.make_dynamic(shape, _SHARED)
    for signature in signatures:
        results = signature.returns
        is_single = results.is_never or results.length == 1
        if (
            not is_single
            or results.at(0).may_be(NIL)
            or signature.rest
            or len(signature.parameters) != 2
        ):
            walker.make_dynamic(shape, _UNSUITED)
