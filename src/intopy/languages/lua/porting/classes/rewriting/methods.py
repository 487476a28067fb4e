"""Declares each class, and makes methods of its functions."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from functools import partial
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, key_of, table_of
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.top_levels import Declaration
from intopy.languages.lua.porting.classes.evaluation.values import Closure
from intopy.languages.lua.porting.classes.recognition.creations import (
    is_first_parameter,
)
from intopy.languages.lua.porting.classes.recognition.model import CALL, Candidate
from intopy.languages.lua.porting.classes.rewriting.context import (
    Receiver,
    Rewriter,
    call_of,
    forwarder,
    names_of,
    set_parameters,
)
from intopy.languages.lua.porting.cleanup.variables import new_local

# The metamethods whose first operand is always an instance.
_UNARY: Final = ("__unm", "__bnot", "__len", "__call", "__tostring")


def declare_class(rewriter: Rewriter, candidate: Candidate) -> None:
    place = candidate.place
    cls = linked.Class(
        candidate.name, place.module, place.statement.line, candidate.span
    )
    rewriter.classes[candidate], rewriter.candidates[cls] = cls, candidate
    cls.bases = [rewriter.classes[it] for it in candidate.bases]
    cls.ancestry = [rewriter.classes[it] for it in candidate.ancestry]
    cls.is_copied = candidate.is_copied
    cls.hides_tostring = "__tostring" in candidate.hidden
    cls.has_text = metafield(candidate.table, "__tostring") is not None
    cls.has_base_as_metatable = (
        [it.metatables for it in candidate.bases] == [[candidate.table.metatable]]
        and candidate.bases[0].table is candidate.table.metatable
        and not (cls.has_text or metafield(candidate.table, CALL))
    )
    rewriter.program.classes.append(cls)


def make_methods(
    rewriter: Rewriter, family: list[Candidate], colon_calls: Set[str | None]
) -> None:
    """`colon_calls` has the names that are called with a colon on unknown values."""
    on_classes = _called_on_classes(rewriter, family)
    initialisers = {
        it.initialiser for each in family for it in each.constructors.values()
    }
    on_instances = {
        name
        for each in family
        for name, it in each.members.items()
        if isinstance(it.value, Closure) and names_of(it.value.function)[:1] == ["self"]
    }
    for candidate in family:
        for name, member in candidate.members.items():
            cls = rewriter.classes[candidate]
            is_plain = name not in on_classes and name not in initialisers
            is_fixed = name not in rewriter.discovery.references.stored
            if is_plain and is_fixed and _add_alias(cls, member):
                continue
            function = _function_of(rewriter, member)
            is_special = name in linked.SPECIAL_METHODS
            if function is None:
                cls.attributes.append(name)
                if is_special or name in initialisers:
                    rewriter.refuse(candidate, f"its '{name}' is not a plain function")
                continue
            kind: linked.MethodKind = "static"
            if name in initialisers:
                kind = "initialiser"
            elif is_special:
                kind = "instance"
            elif name in on_classes:
                kind = "class"
            elif name in on_instances or (
                name in colon_calls and not _is_static(rewriter, candidate, member)
            ):
                kind = "instance"
            add_method(rewriter, candidate, linked.Method(name, kind, function))


def _add_alias(cls: linked.Class, member: Declaration) -> bool:
    """For `Class.size = Class.count`, which is then the same function."""
    method = cls.methods.get(key_of(member.expression) or "")
    if (
        method is None
        or method.kind != "instance"
        or not isinstance(member.value, Closure)
        or member.value.function is not method.function
        or not linked.SPECIAL_METHODS.keys().isdisjoint((member.name, method.name))
    ):
        return False
    cls.methods[member.name] = replace(method, name=member.name)
    cls.aliases[member.name] = cls.aliases.get(method.name, method.name)
    return True


def add_method(rewriter: Rewriter, candidate: Candidate, method: linked.Method) -> None:
    cls, function = rewriter.classes[candidate], method.function
    if method.kind != "initialiser":
        cls.methods[method.name] = method
    elif cls.initialiser is None:
        cls.initialiser = method
    else:
        rewriter.refuse(candidate, "it has two initialisers")
    if method.kind == "static":
        return
    if not function.parameters:
        if function.scope.uses_vararg:
            rewriter.refuse(candidate, f"its '{method.name}' takes `self` in `...`")
        set_parameters(function, [new_local(function.scope, "self", cls.line)])
    first = function.parameters[0]
    is_binary = method.name in linked.SPECIAL_METHODS and method.name not in _UNARY
    if not is_binary and not first.variable.is_assigned:
        rewriter.receivers[first] = Receiver(
            candidate, method.kind == "class", function
        )


def _is_static(rewriter: Rewriter, candidate: Candidate, member: Declaration) -> bool:
    """Whether it is called with a dot, and never looks into its first argument."""
    if candidate.is_namespace:
        return True
    assert isinstance(member.value, Closure)
    function, references = member.value.function, rewriter.discovery.references
    string_methods = candidate.place.module.chunk.primitives.members_of("string")
    for node in (
        () if member.name in candidate.constructors else all_nodes(function.body)
    ):
        table = None if key_of(node) in string_methods else table_of(node)
        if table is not None and is_first_parameter(function, table):
            return False
    return ir.Index in map(
        type, references.uses.get((candidate.table, member.name), ())
    )


def _function_of(rewriter: Rewriter, member: Declaration) -> ir.Function | None:
    """Its own, or one that calls the function that it names. None for an attribute."""
    value, expression = member.value, member.expression
    references = rewriter.discovery.references
    if not isinstance(value, Closure):
        return None
    uses = references.uses.get((member.table, member.name), ())
    if any(type(node) is ir.Store and node is not member.node for node in uses):
        return None
    if type(expression) is ir.Closure:
        return value.function
    if references.value_of(expression) is not value:
        return None
    call = partial(call_of, expression, line=member.place.statement.line)
    return forwarder(
        member.place.module, value.function, names_of(value.function), call
    )


def _called_on_classes(rewriter: Rewriter, family: list[Candidate]) -> set[str]:
    """The names of the methods that get a class as their first argument."""
    tables = {each.table for each in family}
    calls = rewriter.discovery.references.method_calls
    names = [*{name for table, name in calls if table in tables}]
    for each in family:
        names += [name for name, it in each.constructors.items() if it.takes_class]
        names += filter(None, [each.called_method])
    for name in names:
        for member in filter(None, (each.members.get(name) for each in family)):
            if not isinstance(member.value, Closure):
                continue
            function = member.value.function
            names += {
                called
                for node in all_nodes(function.body)
                if type(node) is ir.Method
                and is_first_parameter(function, node.receiver)
                if (called := key_of(node)) and called not in names
            }
    return set(names)
