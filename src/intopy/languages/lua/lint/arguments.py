"""Arguments that a function of the library must refuse."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import Final, NamedTuple

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.lint.context import Context, Finding, describe_kinds
from intopy.languages.lua.primitives import declarations, primitives_of
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import lattice
from intopy.languages.lua.types.lattice import ANY_KIND, INTEGER, NIL, NUMBER, STRING

# These refuse less than their declared types suggest, or only when they get that far.
_LENIENT: Final = frozenset(
    {"collectgarbage", "io.lines", "io.read", "math.randomseed", "os.exit"}
    | {"string.dump", "string.pack", "table.move", "table.sort", "table.unpack"}
)
_CONVERSION: Final = re.compile(r"%[-+ #0-9.]*(.?)", re.DOTALL)
_CONVERTED: Final = {
    **dict.fromkeys("cdiouxX", INTEGER),
    **dict.fromkeys("aAeEfFgG", NUMBER),
    **dict.fromkeys("pqs", ANY_KIND),
}
_FILE_MODE: Final = re.compile(r"[rwa]\+?b*")


class _Parameters(NamedTuple):
    kinds: list[int]
    required: int
    rest: int


@cache
def _parameters(name: str) -> _Parameters | None:
    member = primitives_of().find(name)
    function = member and member.declaration.statement
    if not isinstance(function, ast.FunctionDef):
        return None

    def kinds(parameter: ast.arg | None) -> int:
        if parameter is None or parameter.annotation is None:
            return ANY_KIND
        return declarations.read_results(parameter.annotation).at(0).kinds

    listed = function.args
    required = len(listed.args) - len(listed.defaults)
    if name in _LENIENT:
        is_sort = name == "table.sort"
        return _Parameters([lattice.TABLE] if is_sort else [], required, ANY_KIND)
    return _Parameters(list(map(kinds, listed.args)), required, kinds(listed.vararg))


def check_arguments(context: Context) -> Iterator[Finding]:
    for node in context.unit.nodes:
        if isinstance(node, nodes.Call):
            if name := context.library(node.callee):
                yield from _call(context, node, name, node.arguments)
        elif isinstance(node, nodes.MethodCall):
            name = f"string.{node.method.value}"
            is_string = context.kinds(node.receiver) == STRING
            if is_string and not context.project.is_replaced(name):
                yield from _call(context, node, name, [node.receiver, *node.arguments])


def _call(
    context: Context, call: AnyCall, name: str, arguments: list[nodes.Expression]
) -> Iterator[Finding]:
    parameters = _parameters(name)
    if parameters is None:
        return
    is_open = bool(call.arguments) and isinstance(arguments[-1], nodes.MULTI_VALUED)
    count, required = len(arguments), parameters.required
    wanted = parameters.kinds
    template = context.text(arguments[0]) if arguments else None
    if name == "string.format" and template is not None:
        found = [each for each in _CONVERSION.finditer(template) if each[0] != "%%"]
        for each in found:
            if each[1] not in _CONVERTED:
                title = f"'{each[0]}' is not a conversion that string.format knows"
                hint = "write '%%' for a percent sign"
                yield context.finding(arguments[0], "bad-format", title, hint)
                return
        wanted = [STRING, *(_CONVERTED[each[1]] for each in found)]
        required = len(wanted)
    elif name == "table.insert" and count == 3 and not is_open:
        wanted = [lattice.TABLE, INTEGER]
        required = 3
    if count < required and not is_open:
        title = f"{name} needs {required} argument{'s' * (required > 1)}, not {count}"
        yield context.finding(call, "argument-count", title)
    elif name == "table.insert" and count - is_open > 3:
        title = f"{name} takes 2 or 3 arguments, not {count}"
        yield context.finding(call, "argument-count", title)
    for position, argument in enumerate(arguments):
        is_listed = position < len(wanted)
        kinds = wanted[position] if is_listed else parameters.rest
        # A last call that seems to give nil may give nothing at all.
        may_lack = is_listed or (is_open and argument is arguments[-1])
        mismatch = _mismatch(
            context, argument, kinds, may_lack and position >= required
        )
        if name == "io.open" and position == 1:
            mode = context.text(argument)
            if mode is not None and not _FILE_MODE.fullmatch(mode):
                mismatch = 'a mode such as "r", "w" or "a+"', "none"
        if mismatch is not None:
            title = (
                f"{name} needs {mismatch[0]} as argument {position + 1},"
                f" but {context.quote(argument)} is {mismatch[1]}"
            )
            yield context.finding(argument, "bad-argument", title)


def _mismatch(
    context: Context, argument: nodes.Expression, wanted: int, is_optional: bool
) -> tuple[str, str] | None:
    """What is needed, and what the argument is instead."""
    accepted = wanted | (NIL if is_optional else 0)
    if wanted & (STRING | NUMBER):
        accepted |= STRING | NUMBER
    if wanted & lattice.TABLE:
        # With metamethods, another value may stand in for a table.
        accepted |= lattice.USERDATA | context.project.kinds_with_metatables
    kinds = context.kinds(argument)
    needed = "an integer" if wanted == INTEGER else describe_kinds(wanted)
    if not kinds & accepted:
        return needed, describe_kinds(kinds)
    if wanted & NUMBER and not wanted & STRING and context.is_non_numeral(argument):
        return needed, "not a numeral"
    if wanted == INTEGER and context.is_fraction(argument):
        return needed, "not a whole number"
    return None
