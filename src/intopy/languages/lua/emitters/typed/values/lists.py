"""Lists of values: fitting them to parameters, results and variables."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import BORDER, Packed, Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen, needs_no_conversion
from intopy.languages.lua.emitters.typed.type_names import seen_by_mypy
from intopy.languages.lua.inferred.types import (
    A_NIL,
    DYNAMIC,
    DYNAMIC_VALUES,
    NEVER,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.runtime.lua.core.values import from_text


def nil() -> Typed:
    return Typed(ast.Constant(None), A_NIL, False)


def one(value: Typed) -> Packed:
    return Packed(value.code, values_of(value.type), "one", value.is_evident)


def results(code: ast.expr, returned: Values) -> Packed:
    """Those of a call of a function that is declared to return these."""
    if returned.is_never:
        return Packed(code, values_of(NEVER), "one")
    if returned.rest is not None and returned.rest.is_dynamic:
        return Packed(code, DYNAMIC_VALUES, "results")
    if returned.rest is not None:
        each = seen_by_mypy(returned.rest)
        return Packed(
            code, Values((each,) * returned.fewest, returned.fewest, each), "rest"
        )
    values = values_of(*map(seen_by_mypy, returned.items))
    if len(values.items) < 2:
        return Packed(code, values, "one" if values.items else "none")
    return Packed(code, values, "tuple")


def command_line(emitter: Spelling, is_text: bool) -> ast.expr:
    return emitter.imports.use("sys" if is_text else f"{BORDER}.byte_arguments", "argv")


def varargs(emitter: Spelling, node: ir.Varargs) -> Packed:
    rest = seen_by_mypy(emitter.types.lists[node].rest or DYNAMIC)
    code = build.name(emitter.frame.vararg)
    if emitter.frame.function is emitter.chunk.main:
        name = emitter.module.file.removesuffix(".lua").removesuffix("/init")
        own = ast.Constant(from_text(name.replace("/", ".")))
        arguments: ast.expr = ast.List([own], build.LOAD)
        if emitter.module.is_script:
            others = ast.Slice(ast.Constant(1), None, None)
            arguments = build.subscript(command_line(emitter, False), others)
        return Packed(emitter.python("tuple", arguments), DYNAMIC_VALUES, "rest")
    return Packed(code, Values((), 0, rest), "rest")


def pack(emitter: Spelling, node: ir.Pack) -> Packed:
    """Only dynamic code takes one whole."""
    codes = fitted(emitter, node.items, [], DYNAMIC)
    return Packed(build.tuple_of(codes), DYNAMIC_VALUES, "rest")


def first(emitter: Spelling, node: ir.Expression) -> Typed:
    source = node.source if type(node) is ir.First else node
    return first_of(emitter, emitter.packed(source, False))


def first_of(emitter: Spelling, packed: Packed) -> Typed:
    if packed.form == "one":
        return Typed(packed.code, packed.values.items[0], packed.is_evident)
    if packed.form == "tuple" or packed.form == "rest" and packed.values.fewest:
        return Typed(build.subscript(packed.code, ast.Constant(0)), packed.values.at(0))
    return Typed(emitter.helper("first", as_results(emitter, packed)), DYNAMIC)


def apart(emitter: Spelling, packed: Packed, count: int) -> list[Typed]:
    """Code for each of the first values, to be evaluated in order."""
    code, values, form, _ = packed
    if form == "one":
        return [Typed(code, values.items[0]), *(nil() for _ in range(count - 1))]
    if form == "tuple" or form == "rest" and values.fewest >= count:
        types = values.items
    elif count == 1:
        return [Typed(emitter.helper("first", as_results(emitter, packed)), DYNAMIC)]
    else:
        code = emitter.helper("take", ast.Constant(count), as_results(emitter, packed))
        types = (DYNAMIC,) * count
    whole, again = emitter.twice(code, "results") if count > 1 else (code, code)
    parts = [
        as_seen(build.subscript(again if at else whole, ast.Constant(at)), each)
        for at, each in enumerate(types[:count])
    ]
    return parts + [nil() for _ in range(count - len(parts))]


def as_results(emitter: Spelling, packed: Packed) -> ast.expr:
    """As exact code holds a list of values."""
    code, values, form, _ = packed
    if form == "one":
        return emitter.convert(Typed(code, values.items[0]), DYNAMIC)
    if form == "results":
        return code
    if form == "rest" and values.rest and not values.items:
        return _each(emitter, code, values.rest, DYNAMIC)
    spread = _spread(emitter, packed, [], DYNAMIC)
    if len(spread) == 1 and type(spread[0]) is ast.Starred:
        return spread[0].value
    return build.tuple_of(spread)


def fitted(
    emitter: Spelling,
    nodes: Sequence[ir.Expression],
    wanted: Sequence[Type],
    rest: Type | None = None,
    least: int = 0,
) -> list[ast.expr]:
    """Arguments or items, padded with None to at least so many.

    Without a type for the rest, there must be a place for each that is listed.
    """
    last = nodes[-1] if nodes and type(nodes[-1]) is ir.Spread else None
    listed = nodes[:-1] if last else nodes
    codes = [
        emitter.given(node, wanted[at] if at < len(wanted) else rest or DYNAMIC)
        for at, node in enumerate(listed)
    ]
    count = len(listed)
    if type(last) is ir.Spread:
        packed = emitter.packed(last.source)
        codes += _spread(emitter, packed, wanted[count:], rest)
        is_open = packed.values.rest is not None
        count = len(wanted) if is_open else count + len(packed.values.items)
    return codes + [ast.Constant(None)] * (least - count)


def _spread(
    emitter: Spelling, packed: Packed, wanted: Sequence[Type], rest: Type | None
) -> list[ast.expr]:
    code, values, form, _ = packed
    if form == "tuple" and not values.items:
        return []
    if values.rest is None:
        types = [*wanted, *[rest or DYNAMIC] * len(values.items)][: len(values.items)]
        if rest is None and 0 < len(wanted) < len(types):
            types = [*wanted]
        elif form == "tuple" and all(
            needs_no_conversion(emitter, *pair)
            for pair in zip(values.items, types, strict=True)
        ):
            return [build.starred(code)]
        return [*map(emitter.convert, apart(emitter, packed, len(types)), types)]
    if rest is None and wanted:
        return [*map(emitter.convert, apart(emitter, packed, len(wanted)), wanted)]
    if rest is None:
        # It is evaluated, but nothing takes it.
        nothing = ast.Slice(None, ast.Constant(0), None)
        whole = emitter.helper("spread", code) if form == "results" else code
        return (
            [] if form == "rest" else [build.starred(build.subscript(whole, nothing))]
        )
    if form == "results":
        code = emitter.helper("spread", code)
    is_covered = len(wanted) <= values.fewest and all(
        needs_no_conversion(emitter, values.rest, each) for each in (*wanted, rest)
    )
    if not wanted or is_covered:
        code = _each(emitter, code, values.rest, rest)
        return [build.starred(emitter.copied_lists.get(code, code))]
    # mypy looks at a starred argument first, so the name needs an annotation.
    name, value = emitter.frame.names.fresh("values"), emitter.runtime("Value")
    note = build.subscript(
        emitter.builtin("tuple"), build.tuple_of([value, ast.Constant(...)])
    )
    emitter.emit(ast.AnnAssign(build.target(name), note, None, 1))
    whole = ast.NamedExpr(
        build.target(name), _each(emitter, code, values.rest, DYNAMIC)
    )
    again = build.name(name)
    codes = [
        emitter.convert(
            Typed(
                emitter.helper("nth", ast.Constant(at + 1), again if at else whole),
                DYNAMIC,
            ),
            each,
        )
        for at, each in enumerate(wanted)
    ]
    others = build.subscript(again, ast.Slice(ast.Constant(len(wanted)), None, None))
    return [*codes, build.starred(_each(emitter, others, DYNAMIC, rest))]


def _each(emitter: Spelling, code: ast.expr, static: Type, wanted: Type) -> ast.expr:
    """Converts the items of a tuple."""
    if needs_no_conversion(emitter, static, wanted):
        return code
    name = emitter.frame.names.fresh("each")
    item = emitter.convert(Typed(build.name(name), static), wanted)
    source = ast.comprehension(build.target(name), code, [], 0)
    return emitter.python("tuple", ast.GeneratorExp(item, [source]))


def spread(emitter: Spelling, node: ir.Spread) -> ast.expr:
    """For the readable emitter's handlers, which take one piece of code for it."""
    codes = fitted(emitter, [node], [], DYNAMIC)
    return codes[0] if len(codes) == 1 else build.starred(build.tuple_of(codes))


def parts_of(value: ir.Expression | None, is_list: bool) -> list[ir.Expression]:
    """The expressions in a list of values."""
    if value is None or type(value) is ir.Pack:
        return [] if value is None else value.items
    return [ir.Spread(value.type, value.effect, value, False) if is_list else value]
