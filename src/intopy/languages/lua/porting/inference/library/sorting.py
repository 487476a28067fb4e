"""The typing rule for `table.sort`, and the keys that order functions compare."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import Type, Values, values_of
from intopy.languages.lua.inferred.typing import SortKey, Typing
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.library.table import is_unreached, list_of
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.types.lattice import FLOAT, FUNCTION, NUMBER, STRING, TABLE


def _sort(call: Call) -> Values | None:
    typing, order = call.walker.typing, call.nodes[-1] if call.nodes else None
    if type(order) is ir.Closure:
        typing.sort_keys.pop(order.function, None)
    if is_unreached(call):
        return values_of()
    shape = list_of(call) if call.takes(TABLE, FUNCTION, optional=1) else None
    if shape is None:
        return None
    item = shape.item.type
    if len(call.nodes) == 1:
        return values_of() if item.is_never or _is_ordered(item) else None
    if not _takes_items(call, item):
        return None
    is_statement = call.node in call.walker.dropped_calls
    if (
        type(order) is ir.Closure
        and is_statement
        and (keys := _Comparisons(typing, order.function).keys())
    ):
        typing.sort_keys[order.function] = keys
    return values_of()


def _is_ordered(value: Type) -> bool:
    return value.is_only(NUMBER) or value.is_only(STRING)


def _takes_items(call: Call, item: Type) -> bool:
    """Whether Python can call the order function on two items, and test its result."""
    walker, signature = call.walker, call.arguments.at(1).signature
    if signature is None or signature.is_dynamic or signature.rest is not None:
        return False
    is_reachable = walker.state.is_reachable
    results = functions.invoke(walker, call.node, signature, values_of(item, item))
    walker.state.is_reachable = is_reachable
    del walker.typing.callees[call.node]
    walker.wants_nil(results.at(0))
    declared = [each.declared.type for each in signature.find().parameters]
    return (
        len(declared) == 2
        and all(each.is_dynamic == item.is_dynamic for each in declared)
        and (results.is_never or results.rest is None and len(results.items) == 1)
        and not results.at(0).is_dynamic
    )


class _Comparisons:
    """Reads an order function that compares one key after another.

    if a.score ~= b.score then return a.score > b.score end
    return a.name < b.name
    """

    def __init__(self, typing: Typing, function: ir.Function) -> None:
        self.typing, self.function = typing, function

    def keys(self) -> list[SortKey] | None:
        if len(self.function.parameters) != 2 or self.function.captured:
            return None
        keys = self._of_body(self.function.body)
        if keys is None:
            return None
        is_mixed = len({each.is_descending for each in keys}) > 1
        for key in keys:
            value = self.typing[key.value]
            is_negated = is_mixed and key.is_descending
            if not _is_ordered(value) or is_negated and value.may_be(STRING):
                return None
            # Within a tuple, Python takes a NaN to equal itself.
            if key is not keys[-1] and value.may_be(FLOAT) and not is_negated:
                return None
        return keys

    def _of_body(self, body: list[ir.Statement]) -> list[SortKey] | None:
        match body:
            case [ir.Return(value=ir.Box(test=ir.Order() as order))]:
                return self._of_order(order)
            case [
                ir.If(
                    branches=[ir.Branch(test=ir.Equal() as test) as branch]
                ) as choice,
                *after,
            ] if not (after and choice.otherwise):
                arms = branch.body, choice.otherwise or after
                unequal, equal = arms if test.is_negated else arms[::-1]
                first, others = self._of_body(unequal), self._of_body(equal)
                if first and others and len(first) == 1:
                    key = first[0].value
                    if self._mirrors(key, test.left) or self._mirrors(key, test.right):
                        return first + others if self._subject(test) else None
        return None

    def _of_order(self, order: ir.Order) -> list[SortKey] | None:
        key, symbol = self._subject(order), order.operator.symbol
        if key is None or symbol not in ("<", ">"):
            return None
        return [SortKey(key, (symbol == "<") != (key is order.left))]

    def _subject(self, test: ir.Equal | ir.Order) -> ir.Expression | None:
        """The side that reads the first item, if the other reads the second alike."""
        for one, other in ((test.left, test.right), (test.right, test.left)):
            if self._mirrors(one, other) and not self._mirrors(other, one):
                return one
        return None

    def _mirrors(self, one: ir.Expression, other: ir.Expression) -> bool:
        """Whether `other` is `one`, with the second parameter in place of the first."""
        if one in self.typing.dynamic or one in self.typing.callees:
            return False
        first, second = self.function.parameters
        if type(one) is ir.Read and type(other) is ir.Read:
            if one.local is first:
                return other.local is second
            return one.local is other.local and one.local is not second
        if type(one) is ir.Index and type(other) is ir.Index:
            is_same_table = self._mirrors(one.table, other.table)
            return is_same_table and self._mirrors(one.key, other.key)
        if type(one) is ir.Length and type(other) is ir.Length:
            return self._mirrors(one.operand, other.operand)
        if type(one) is ir.Constant and type(other) is ir.Constant:
            return repr(one.value) == repr(other.value)
        return False


RULES: Final[dict[str, Rule]] = {"table.sort": _sort}
