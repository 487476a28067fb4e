"""Globals that nothing defines, and members that the library lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.lint.context import Context, Finding, closest, suggestion
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode
from intopy.languages.lua.types import lattice
from intopy.runtime.lua.startup.version_hints import choices, versions_with

# What other languages call things.
_FOREIGN: Final = {
    "null": "nil",
    "None": "nil",
    "undefined": "nil",
    "True": "true",
    "False": "false",
    "this": "self",
    "string.length": "string.len",
    "string.replace": "string.gsub",
    "string.substring": "string.sub",
    "table.append": "table.insert",
    "table.push": "table.insert",
    "table.pop": "table.remove",
    "table.join": "table.concat",
}


def check_names(context: Context) -> Iterator[Finding]:
    unit, project, primitives = context.unit, context.project, context.primitives
    missing: list[tuple[AnyNode, str]] = [
        (node, name)
        for node, name in unit.names.items()
        if not primitives.is_standard(name) and not project.is_replaced(name)
    ]
    for node in unit.nodes:
        if isinstance(node, nodes.MethodCall) and "." not in node.method.value:
            name = f"string.{node.method.value}"
            is_missing = not primitives.is_standard(name) and not project.is_replaced(
                name
            )
            if is_missing and context.kinds(node.receiver) == lattice.STRING:
                missing.append((node.method, name))
    tested = {name for node, name in missing if unit.is_tested(node)}
    tested.update(unit.raw_globals("rawget"))
    hints: dict[str, str | None] = {}
    for node, name in missing:
        if context.variable(node) is not None:
            continue
        if name in primitives.absent:
            if name not in tested:
                yield _other_version(context, node, name)
        elif name.partition(".")[0] in primitives.all_modules:
            if name not in tested:
                yield from _member(context, node, name)
        elif isinstance(node, nodes.Name):
            if name not in hints:
                hints[name] = _intended_name(context, node)
            # A test for a global is taken to be meant, unless it looks like a typo.
            if name not in tested or hints[name]:
                hint = suggestion(hints[name])
                hint = hint or f"if the host provides it, pass --globals {name}"
                title = f"nothing defines the global '{name}'"
                found = context.finding(
                    node, "undefined-global", title, hint, "warning"
                )
                yield found._replace(subject=name)


def _other_version(context: Context, node: AnyNode, name: str) -> Finding:
    title = f"'{name}' belongs to another version of Lua"
    replacement = context.primitives.absent[name]
    hint = replacement and f"{context.primitives.version.title} has {replacement}"
    if versions := versions_with(name):
        hint = "; or ".join(filter(None, [hint, f"try {choices(versions)}"]))
    found = context.finding(node, "other-version", title, hint, "warning")
    return found._replace(subject=name)


def _member(context: Context, node: AnyNode, name: str) -> Iterator[Finding]:
    module, _, member = name.partition(".")
    similar = closest(member, context.primitives.names_in(module))
    # Additions are often a standard name with more letters, as `math.sign` is.
    is_typo = similar is not None and len(member) <= len(similar)
    is_open = module in context.project.open_modules
    if is_open and not is_typo:
        return
    parent = context.unit.parents[node]
    is_called = isinstance(node, nodes.String) or (
        isinstance(parent, nodes.Call) and parent.callee is node
    )
    is_certain = is_called and not is_open and (is_typo or not context.unit.loads_code)
    yield context.finding(
        node,
        "unknown-member",
        f"the {module} library has no '{member}'",
        suggestion(_FOREIGN.get(name) or similar and f"{module}.{similar}"),
        "error" if is_certain else "warning",
    )._replace(subject=name)


def _intended_name(context: Context, node: nodes.Name) -> str | None:
    """The name in scope, or else the standard one, that this is most like."""
    if node.name in _FOREIGN:
        return _FOREIGN[node.name]
    known = {*context.primitives.names_in(""), *context.project.defined}
    inner: AnyNode = node
    while (outer := context.unit.parents.get(inner)) is not None:
        known.update(binding.name for binding in _declared_for(inner, outer))
        inner = outer
    return closest(node.name, known)


def _declared_for(inner: AnyNode, outer: AnyNode) -> Iterator[nodes.Binding]:
    if isinstance(outer, nodes.Block):
        for statement in outer.statements:
            if isinstance(statement, nodes.LocalFunction):
                yield statement.binding
            if statement is inner:
                return
            if isinstance(statement, nodes.Local):
                yield from statement.bindings
    elif isinstance(inner, nodes.Block):
        if isinstance(outer, nodes.Function):
            yield from outer.parameters
        elif isinstance(outer, nodes.GenericFor):
            yield from outer.bindings
        elif isinstance(outer, nodes.NumericFor):
            yield outer.binding
