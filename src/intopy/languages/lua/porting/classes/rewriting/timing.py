"""Refuses a class whose members Python would find sooner than Lua does."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    own_nodes,
    table_of,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.evaluation.values import Closure, Value
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter
from intopy.languages.lua.porting.cleanup.variables import local_read_by

# The metamethods without which an operation still works.
_IMPLIED: Final[dict[type, str]] = {ir.Equal: "__eq", ir.Length: "__len"}


def check_late_members(rewriter: Rewriter, candidate: Candidate) -> None:
    """A Python class has all of its members at once, and Lua's gets them one by one."""
    making = {it.place.statement for each in candidate.family for it in each.events}
    arrivals = {name: it.place.order for name, it in candidate.members.items()}
    inherits = max((it.place.order for it in candidate.events), default=0)
    # Once code has run with the class, any value may be an instance.
    is_in_use = False
    # The functions that earlier statements have passed on, which any call may run.
    callbacks: list[Node] = []
    value_of = rewriter.discovery.references.value_of
    declaring = {
        it.place.statement
        for each in candidate.family
        for it in (*each.members.values(), *each.plumbing)
    }
    end = max([inherits, *arrivals.values()])
    for place in rewriter.discovery.world.places[candidate.place.order + 1 : end]:
        if place.statement in making:
            continue
        found = own_nodes([place.statement])
        calls = [it for it in found if type(it) is ir.Call]
        if any(
            type(it.callee) is not ir.Library and not value_of(it.callee)
            for it in calls
        ):
            found += callbacks
        if place.statement not in declaring:
            called = {it.callee for it in calls}
            callbacks += {
                it
                for it in found
                if isinstance(it, ir.Expression) and isinstance(value_of(it), Closure)
            }.difference(called, callbacks)
        if not calls:
            found = [it for it in found if type(it) is not ir.Closure]
        names, reaches = _names_looked_up(rewriter, candidate, found)
        is_in_use |= reaches and bool(calls)
        for name in sorted(names) if reaches or is_in_use else ():
            if candidate.find(name) and arrivals.get(name, inherits) > place.order:
                line = place.statement.line
                reason = f"line {line} may look for '{name}' before it is defined"
                rewriter.refuse(candidate, reason, "move that line below the class")


def _names_looked_up(
    rewriter: Rewriter, candidate: Candidate, start: Iterable[Node]
) -> tuple[set[str], bool]:
    """Those that code and all that it calls may look for, and if it names the class."""
    references, found = rewriter.discovery.references, [*start]
    classes = candidate.descendants()
    names: set[str] = set()
    seen: set[ir.Function] = set()
    reaches = False
    for node in found:
        value = references.value_of(node) if isinstance(node, ir.Expression) else None
        values: list[Value] = [value]
        added = {
            _IMPLIED.get(type(node)),
            None if type(node) is ir.Store else key_of(node),
        }
        if type(node) is ir.Library and node.member.name in ("print", "tostring"):
            added.add("__tostring")
        reaches |= rewriter.owner_of(value) in classes
        if type(node) is ir.Call:
            for constructor in candidate.constructors.values():
                added.add(constructor.initialiser)
                if (
                    constructor.creation
                    and references.value_of(node.callee) is candidate.table
                ):
                    values.append(Closure(constructor.creation.function, {}))
        for name in filter(None, added - names):
            names.add(name)
            values += [
                it.members[name].value for it in candidate.family if name in it.members
            ]
        for each in values:
            if isinstance(each, Closure) and each.function not in seen:
                seen.add(each.function)
                found += all_nodes(each.function.body)
    return names, reaches


def check_chained_initialisers(rewriter: Rewriter) -> None:
    """While a base's constructor runs, Lua's object may be only of that base."""
    generic = {
        method for it, method in rewriter.initialisers.items() if it.metatable is None
    }
    for owner, base, method, passes_class in rewriter.chained:
        if passes_class and method in generic:
            continue
        names, is_passed_on = _uses_of_instance(rewriter, base, method)
        for each in owner.descendants():
            clashes = {
                name
                for ancestor in each.ancestry
                for name in ancestor.members.keys() - each.constructors.keys()
                if each.find(name) is not base.find(name)
                and (name in names or is_passed_on and base.find(name))
            }
            if clashes:
                reason = f"its base's constructor would see its '{min(clashes)}'"
                rewriter.refuse(owner, reason, "give the base the class to instantiate")


def _uses_of_instance(
    rewriter: Rewriter, base: Candidate, method: linked.Method
) -> tuple[set[str], bool]:
    """The names that a method looks up in `self`, and whether a call gets `self`."""
    names: set[str] = set()
    methods, is_passed_on = [method], False
    for each in methods:
        for node in all_nodes(each.function.body):
            for operand in operands(node):
                if local_read_by(operand) not in each.function.parameters[:1]:
                    continue
                called, name = None, key_of(node)
                if type(node) is linked.BaseMethod:
                    called = node.method
                elif table_of(node) is operand and name and type(node) is not ir.Store:
                    names.add(name)
                    called = rewriter.classes[base].find_method(name)
                elif isinstance(node, (ir.Call, linked.ClassOf, linked.IsInstance)):
                    is_passed_on = True
                if called is not None and called not in methods:
                    methods.append(called)
    return names, is_passed_on
