"""Keeps integers that may have grown past 64 bits from misleading a bit operation.

A grown integer has the low 64 bits of Lua's, so a typed operation need only cut it to
those, as must a quotient or a remainder on the way there. Other code can't, so the sums
that lead to it wrap instead. So do the sums that follow a shift, which can make a large
integer of small ones.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache
from typing import Final

from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands as operands_of
from intopy.languages.lua.porting.inference.analyses.value_flow import (
    UNKNOWN,
    Flow,
    flows,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FLOAT, FUNCTION, INTEGER, TABLE

# No run lasts long enough to go from `_MODEST` to 2^63 by such steps.
_STEP: Final = 2**16
_MODEST: Final = 2**62
_WORD: Final = 2**32
_KEEPING: Final = ("math.ceil", "math.floor", "math.tointeger", "math.type")
_COPIES: Final = (ir.Read, ir.Temporary, ir.Wrap, ir.Choice, ir.Conditional, ir.Range)


class _Size(IntEnum):
    # It started modest, and has only taken steps.
    COUNTER = 0
    FITTING = 1
    # It may be some steps beyond 64 bits.
    JUST_OVER = 2
    GROWN = 3


def conclude(walker: Walker) -> None:
    if not walker.version.has_integers:
        return
    typing = walker.typing
    # Listing them is slow, and many projects need none.
    all_flows = cache(lambda: [*flows(walker)])
    if shifted := _sums_after_shifts(walker, all_flows):
        typing.wrapped |= shifted
        walker.has_changed = True
        return
    operands, program = [*_exposed_operands(walker)], walker.program
    is_exposed = program.has_exact_bit_operations or program.has_outside_lua
    bitwise = [it for it in _operations(walker) if it.operator.family == "bitwise"]
    if not (typing.unwrapped and (bitwise or is_exposed)):
        return
    every = all_flows()
    edges = [each for each in every if _may_be_large(typing, each[1])]
    edges += [(it, node) for node, _, _ in operands for it in _averaged(typing, node)]
    sizes = _sizes(typing, edges)
    large: list[tuple[object, ir.Expression]] = [
        (node, operand)
        for node, operand, least in operands
        if sizes[node if _averaged(typing, node) else operand] >= least
    ]
    exact = [UNKNOWN] * program.has_exact_bit_operations
    large += (
        (node, operand)
        for node in _leading_to(walker, [*bitwise, *exact], every)
        for operand in _whole_operands(typing, node)
        if sizes[operand] >= _Size.JUST_OVER
    )
    uncut = [operand for node, operand in large if not _can_cut(typing, node, operand)]
    sums = _sums_behind(typing, [*uncut, *exact], edges, sizes)
    if program.has_outside_lua:
        typing.oversized = _oversized(typing, edges) - {*_used_up(walker)}
    grown = set() if sums else {it for _, it in large if it not in uncut}
    walker.has_changed |= bool(sums or grown - typing.grown)
    typing.wrapped |= sums
    typing.grown |= grown


def _oversized(typing: Typing, edges: list[Flow]) -> set[ir.Expression]:
    """The border will check these, so that no dynamic value is among them."""
    typed = [
        (source, target)
        for source, target in edges
        if not (isinstance(source, ir.Expression) and typing[source].is_dynamic)
    ]
    sizes = _sizes(typing, typed)
    found = (it for it, size in sizes.items() if size >= _Size.JUST_OVER)
    return {it for it in found if isinstance(it, ir.Expression)}


def _used_up(walker: Walker) -> Iterator[ir.Expression]:
    """The operands that no operation, even a dynamic one, passes on at their size."""
    typing = walker.typing
    for node in (it for each in walker.modules_of for it in walker.own_nodes[each]):
        call = typing.library_calls.get(node) if type(node) is ir.Call else None
        if call and call.member.name.startswith("string."):
            yield from call.arguments
        elif type(node) is ir.Arithmetic and node.operator.symbol != "//":
            yield from node.operands[: 1 if node.operator.symbol == "%" else 2]
        elif isinstance(node, (ir.Concat, ir.Equal, ir.Index, ir.Order)):
            yield from operands_of(node)


def _can_cut(typing: Typing, node: object, operand: ir.Expression) -> bool:
    if type(node) is not ir.Arithmetic or node in typing.dynamic:
        return False
    return node.operator.family == "bitwise" or typing[operand].kinds == INTEGER


def _leading_to(
    walker: Walker, ends: list[object], edges: list[Flow]
) -> Iterator[object]:
    sources: defaultdict[object, list[object]] = defaultdict(list)
    for source, target in edges:
        sources[target].append(source)
    for node in _operations(walker):
        sources[node] += node.operands
    for place in ends:
        if found := sources.pop(place, None):
            ends += found
            yield place


def _whole_operands(typing: Typing, node: object) -> list[ir.Expression]:
    """Those whose high bits change the result's low ones."""
    if type(node) is ir.Call and (call := typing.library_calls.get(node)):
        name = call.member.name
        return call.arguments if name[:5] == "math." and name not in _KEEPING else []
    if type(node) is not ir.Arithmetic or node.operator.family == "bitwise":
        return []
    symbol, right = node.operator.symbol, typing[node.operands[-1]]
    is_power_of_two = right.low == right.high and right.low.bit_count() == 1
    is_modular = symbol in ("+", "-", "*") or (symbol == "%" and is_power_of_two)
    return [] if is_modular and typing[node].kinds != FLOAT else node.operands


def _sums_after_shifts(
    walker: Walker, all_flows: Callable[[], list[Flow]]
) -> set[ir.Arithmetic]:
    """Those that grow, though they may take a value such as `-5 >> 1` or `1 << 62`."""
    typing = walker.typing
    operations = [*_operations(walker)]
    reached: list[object] = [it for it in operations if _may_leap(typing, it)]
    if not (reached and typing.unwrapped):
        return set()
    edges = [*all_flows()]
    edges += [
        (operand, node)
        for node in operations
        if node.operator.symbol != "%"
        for operand in node.operands
    ]
    targets: defaultdict[object, list[object]] = defaultdict(list)
    for source, target in edges:
        if _may_be_large(typing, target, _WORD):
            targets[source].append(target)
    for place in reached:
        reached += targets.pop(place, ())
    return {it for it in reached if type(it) is ir.Arithmetic and _grows(typing, it)}


def _may_leap(typing: Typing, node: ir.Arithmetic) -> bool:
    symbol = node.operator.symbol
    if symbol not in ("<<", ">>") or not _may_be_large(typing, node, _WORD):
        return False
    return symbol == "<<" or any(typing[it].low < 0 for it in node.operands)


def _operations(walker: Walker) -> Iterator[ir.Arithmetic]:
    for function in walker.modules_of:
        yield from (
            it for it in walker.own_nodes[function] if type(it) is ir.Arithmetic
        )


def _exposed_operands(
    walker: Walker,
) -> Iterator[tuple[ir.Arithmetic, ir.Expression, _Size]]:
    """Those that no mask cuts, each with the size from which the result is wrong."""
    typing = walker.typing
    for node in _operations(walker):
        if node.operator.family != "bitwise":
            continue
        symbol, types = node.operator.symbol, [typing[it] for it in node.operands]
        if symbol == "&" and any(_is_within(it, 0, _MODEST) for it in types):
            continue
        for at, operand in enumerate(node.operands):
            # A count near 2^63 shifts out every bit, whichever its sign.
            is_count = at == 1 and symbol in ("<<", ">>")
            if _may_be_large(typing, operand):
                yield node, operand, _Size.GROWN if is_count else _Size.JUST_OVER


def _is_within(value: Type, low: int, high: int) -> bool:
    return value.kinds == INTEGER and low <= value.low and value.high <= high


def _may_be_large(typing: Typing, place: object, limit: int = _MODEST) -> bool:
    """Whether it may be a large integer, or hold one."""
    if not isinstance(place, ir.Expression):
        return True
    if place in typing.lists or type(place) is ir.Spread:
        return True
    value = typing[place]
    if value.is_dynamic or value.may_be(TABLE | FUNCTION):
        return True
    return value.may_be(INTEGER) and max(-value.low, value.high) > limit


def _is_step(typing: Typing, node: object) -> bool:
    return (
        type(node) is ir.Arithmetic
        and node.operator.symbol in ("+", "-")
        and sum(not _is_within(typing[it], -_STEP, _STEP) for it in node.operands) < 2
    )


def _averaged(typing: Typing, node: object) -> list[ir.Expression]:
    """Those of `(low + high) >> 1`, which is right and no larger, if they both fit."""
    match node:
        case ir.Arithmetic(operands=[total, ir.Constant(value=1)]):
            total = total.operand if type(total) is ir.Wrap else total
            if type(total) is ir.Arithmetic and _grows(typing, total):
                symbols = node.operator.symbol, total.operator.symbol
                is_unsigned = all(typing[it].low >= 0 for it in total.operands)
                return total.operands if symbols == (">>", "+") and is_unsigned else []
    return []


def _own_size(typing: Typing, place: object) -> _Size:
    """The least that it has, whatever flows into it."""
    if not _may_be_large(typing, place) or isinstance(place, (*_COPIES, ir.Length)):
        return _Size.COUNTER
    if isinstance(place, ir.Local):
        return _Size.FITTING if place in typing.parameters else _Size.COUNTER
    is_step = _is_step(typing, place) and place not in typing.wrapped
    if is_step or _averaged(typing, place):
        return _Size.COUNTER
    return _Size.GROWN if _grows(typing, place) else _Size.FITTING


def _grows(typing: Typing, place: object) -> bool:
    return place in typing.unwrapped and place not in typing.wrapped


def _sizes(typing: Typing, edges: list[Flow]) -> defaultdict[object, _Size]:
    targets: defaultdict[object, list[object]] = defaultdict(list)
    for source, target in edges:
        targets[source].append(target)
    sizes: defaultdict[object, _Size] = defaultdict(lambda: _Size.COUNTER)
    pending = [*{place for edge in edges for place in edge}]
    sizes.update((place, _own_size(typing, place)) for place in pending)
    for source in pending:
        for target in targets[source]:
            size = sizes[source]
            if size == _Size.FITTING and _grows(typing, target):
                size = _Size.JUST_OVER
            if size > sizes[target]:
                sizes[target] = size
                pending.append(target)
    return sizes


def _sums_behind(
    typing: Typing,
    places: list[object],
    edges: list[Flow],
    sizes: defaultdict[object, _Size],
) -> set[ir.Arithmetic]:
    """The last that may have grown on each way to these places."""
    sources: defaultdict[object, list[object]] = defaultdict(list)
    for source, target in edges:
        if sizes[source] >= _Size.JUST_OVER:
            sources[target].append(source)
    found: set[ir.Arithmetic] = set()
    for place in places:
        if type(place) is ir.Arithmetic and _grows(typing, place):
            found.add(place)
        else:
            places += sources.pop(place, ())
    return found
