"""Arguments that a function of the library must refuse."""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.lint.context import Context, Finding, describe_kinds
from intopy.languages.lua.primitives.calls import BadFormat, WrittenCall
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import lattice
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING


def check_arguments(context: Context) -> Iterator[Finding]:
    for node in context.unit.nodes:
        if isinstance(node, nodes.Call):
            if member := context.member(node.callee):
                yield from _call(context, node, member, node.arguments)
        elif isinstance(node, nodes.MethodCall):
            member = context.primitives.members_of("string").get(node.method.value)
            is_string = context.kinds(node.receiver) == STRING
            if member and is_string and not context.project.is_replaced(member.name):
                yield from _call(
                    context, node, member, [node.receiver, *node.arguments]
                )


def _call(
    context: Context, call: AnyCall, member: Member, arguments: list[nodes.Expression]
) -> Iterator[Finding]:
    is_open = bool(call.arguments) and isinstance(arguments[-1], nodes.MULTI_VALUED)
    name, texts = member.name, list(map(context.text, arguments))
    parameters = member.parameters_for(WrittenCall(texts, is_open))
    if parameters is None:
        return
    if isinstance(parameters, BadFormat):
        title = f"'{parameters.conversion}' is not a conversion that {name} knows"
        hint = "write '%%' for a percent sign"
        yield context.finding(arguments[0], "bad-format", title, hint)
        return
    count, required, wanted = len(arguments), parameters.required, parameters.kinds
    if count < required and not is_open:
        title = f"{name} needs {required} argument{'s' * (required > 1)}, not {count}"
        yield context.finding(call, "argument-count", title)
    elif parameters.counts and count - is_open > max(parameters.counts):
        counts = " or ".join(map(str, parameters.counts))
        title = f"{name} takes {counts} arguments, not {count}"
        yield context.finding(call, "argument-count", title)
    for position, argument in enumerate(arguments):
        is_listed = position < len(wanted)
        kinds = wanted[position] if is_listed else parameters.rest
        # A last call that seems to give nil may give nothing at all.
        may_lack = is_listed or (is_open and argument is arguments[-1])
        mismatch = _mismatch(
            context, argument, kinds, may_lack and position >= required
        )
        spelling, text = parameters.spelling, texts[position]
        if (
            spelling is not None
            and spelling.position == position
            and text is not None
            and not spelling.pattern.fullmatch(text)
        ):
            mismatch = spelling.description, "none"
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
    has_integers = context.primitives.version.has_integers
    if wanted == INTEGER and has_integers and context.is_fraction(argument):
        return needed, "not a whole number"
    return None
