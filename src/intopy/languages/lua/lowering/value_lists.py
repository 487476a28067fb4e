"""Lists of values, whose last may be all of a call's results or of `...`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import boxed, nil, pack
from intopy.languages.lua.lowering import charges
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.conventions import is_open
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS, Results


class Many(NamedTuple):
    """The values of a call or of `...`."""

    value: ir.Expression
    packing: ir.Packing
    results: Results

    def is_exactly(self, count: int) -> bool:
        return self.packing == "tuple" and self.results.exact_count == count


def varargs() -> Many:
    return Many(ir.Varargs(ANY, ir.STABLE), "tuple", ANY_RESULTS)


def results_of(call: ir.Expression) -> Many:
    if type(call) is ir.Call:
        return Many(call, call.packing, call.results)
    return Many(call, "single", Results(1, 1, (call.type,), nil().type))


def all_values(lowering: Lowering, expression: nodes.Expression) -> Many:
    if not isinstance(expression, (nodes.Call, nodes.MethodCall)):
        return varargs()
    lowering.nesting += 1
    call, packing, results = results_of(
        lowering.descent.into(lowering.call, expression)
    )
    return Many(lowering.unnest(call), packing, results)


def copied_values(lowering: Lowering, expression: nodes.Expression) -> Many:
    """For values that will all be passed on."""
    many = all_values(lowering, expression)
    if lowering.limits is None or many.packing == "single":
        return many
    return many._replace(value=charges.spread(lowering, many.value, many.results))


def first_of(many: Many) -> ir.Expression:
    value, packing, results = many
    if packing == "single":
        return value
    is_present = packing == "tuple" and results.fewest > 0
    return ir.First(results.at(0), value.effect or ir.PURE, value, is_present)


def spread(many: Many) -> ir.Expression:
    if many.packing == "single":
        return boxed(many.value)
    return ir.Spread(ANY, many.value.effect, many.value, many.packing == "tuple")


def value_list(
    lowering: Lowering,
    sources: Sequence[nodes.Expression],
    earlier: list[ir.Expression] | None = None,
    hint: str = "",
    count: int | None = None,
) -> tuple[list[ir.Expression], Many | None]:
    """Adds the values of a list to any earlier ones; an open end comes apart.

    `count` is how many values will be used, if not all.
    """
    values = [] if earlier is None else earlier
    is_fixed = count == len(sources) or not (
        sources and is_open(lowering.facts, sources[-1])
    )
    fixed = sources if is_fixed else sources[:-1]
    lowering.out.extend(values, fixed, lambda source: lowering.value(source, hint))
    if is_fixed:
        return values, None
    lower_rest = copied_values if count is None else all_values
    return values, lowering.out.after(values, lambda: lower_rest(lowering, sources[-1]))


def items(values: list[ir.Expression], rest: Many | None) -> list[ir.Expression]:
    return values if rest is None else [*values, spread(rest)]


def as_results(values: list[ir.Expression], rest: Many | None) -> ir.Expression:
    """A list of values in the packing that suits any length."""
    if rest is not None and not values:
        return boxed(rest.value)
    return values[0] if rest is None and len(values) == 1 else pack(items(values, rest))


def adjust(
    lowering: Lowering, values: list[ir.Expression], rest: Many | None, count: int
) -> list[ir.Expression]:
    """Just so many values. Any others are still evaluated, in their turn."""
    missing = count - len(values)
    if rest is None and not missing:
        return values
    if rest is not None and missing == 1:
        return [*values, boxed(first_of(rest))]
    surplus = values[count:] + ([rest.value] if rest else [])
    if all(value.is_stable for value in surplus) and (rest is None or missing <= 0):
        return values[:count] + [nil() for _ in range(missing)]
    kept = [each if each.is_stable else lowering.save(each) for each in values[:count]]
    if rest is None or missing <= 0:
        for value in surplus:
            if not value.is_stable:
                lowering.emit(ir.Evaluate(lowering.line, value))
        return kept
    results = [lowering.temporary("result", rest.results.at(n)) for n in range(missing)]
    lowering.emit(unpack(lowering, results, rest))
    return [*kept, *results]


def unpack(
    lowering: Lowering, targets: Sequence[ir.Local | ir.Temporary], rest: Many
) -> ir.Unpack:
    is_exact = rest.is_exactly(len(targets))
    return ir.Unpack(
        lowering.line, [*targets], boxed(rest.value), rest.results, is_exact
    )
