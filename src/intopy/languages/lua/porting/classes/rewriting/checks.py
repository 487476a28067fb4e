"""Refuses each class that is still used in a way that only a table would serve."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    library_call,
    library_name,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Table,
    Value,
    is_same,
)
from intopy.languages.lua.porting.classes.recognition.model import CALL, Candidate
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    has_attribute,
)
from intopy.languages.lua.porting.classes.rewriting.survey import Lookup, Survey
from intopy.languages.lua.porting.cleanup.variables import local_read_by

# What these do with a class would show how Lua has put it together.
_INSPECTORS: Final = (
    *("setmetatable", "getmetatable", "pairs", "ipairs", "next"),
    *("rawget", "rawset", "rawlen"),
)
_PRINTERS: Final = ("tostring", "print", "string.format")


def check_uses(rewriter: Rewriter, survey: Survey) -> None:
    survey.escaped |= rewriter.exposed

    def report(candidate: Candidate, reason: str) -> None:
        if reason:
            rewriter.refuse(candidate, reason)

    factories = {event.callee for it in rewriter.classes for event in it.events}
    value_of = rewriter.discovery.references.value_of
    changed: set[Value] = set()
    for node in survey.nodes:
        is_factory = type(node) is ir.Call and value_of(node.callee) in factories
        for operand in operands(node):
            for candidate in rewriter.classes_in(operand)[:1]:
                if is_factory:
                    reason = "a subclass is made while the program runs"
                    rewriter.refuse(candidate, reason, "declare it at the top level")
                report(candidate, _misuse_of_class(rewriter, candidate, node, operand))
            changed.update(_changed_by(rewriter, node, operand))
            if owner := rewriter.instance_in(operand):
                report(owner, _misuse_of_instance(rewriter, owner, node))
        if type(node) is linked.NewObject and node.names:
            adopting = (
                each
                for each in rewriter.classes
                if each in survey.escaped
                and any(it.kind == "adopts" for it in each.constructors.values())
            )
            for candidate in rewriter.classes_in(node.operand) or adopting:
                if rewriter.classes[candidate].find_initialiser():
                    report(candidate, "some instances are made without its constructor")
    for lookup, classes in survey.class_reads:
        for candidate in () if lookup in survey.accepted else classes:
            report(candidate, _misread(rewriter, candidate, lookup))
    asks_metatables = _asks_metatables(survey)
    for candidate in rewriter.classes:
        report(candidate, _unknown_instance_misuse(rewriter, candidate, survey))
        if any(table in changed for it in candidate.events for table, _ in it.reads):
            report(candidate, "it is made from a table that may change")
        if candidate in survey.escaped:
            report(candidate, _unknown_class_misuse(rewriter, candidate, survey))
        report(
            candidate, _metatable_misuse(rewriter, candidate, survey, asks_metatables)
        )


def _changed_by(rewriter: Rewriter, node: Node, operand: ir.Expression) -> list[Table]:
    """The tables of a top level that a use may change, unseen by the evaluation."""
    references = rewriter.discovery.references
    table = references.value_of(operand)
    is_read = isinstance(node, (ir.Entries, ir.Length, ir.Truth, ir.Equal))
    if not isinstance(table, Table) or is_read or node in references.declared:
        return []
    if type(node) is ir.Index and key_of(node) is not None:
        return []
    found = [table]
    for each in found:
        inner = (it for it in each.fields.values() if isinstance(it, Table))
        found += {it for it in inner if it not in found}
    # A class's own uses are checked one by one.
    return [each for each in found if rewriter.owner_of(each) is None]


def _misuse_of_class(
    rewriter: Rewriter, candidate: Candidate, node: Node, operand: ir.Expression
) -> str:
    function = library_name(node)
    if rewriter.tables.get(operand, candidate.table) is not candidate.table:
        return "a table inside it is used by itself"
    if function in _INSPECTORS:
        return f"it is given to `{function}`"
    if function in _PRINTERS and metafield(candidate.table, "__tostring"):
        return "the class itself is turned into a string"
    match node:
        case ir.Call() if operand is node.callee:
            return "calling it does more than make an instance"
        case ir.Store() if operand is node.table:
            return _bad_store(rewriter, candidate, node)
        case ir.Store() if key_of(node) == "__index":
            return "a table that is no class inherits from it"
        case ir.NewTable():
            keys = [
                it.key.constant for it in node.fields if it.key and it.value is operand
            ]
            return "a table that is no class inherits from it" * ("__index" in keys)
        case ir.Append() if operand is node.value:
            return ""
        case ir.Append() | ir.Length() | ir.Arithmetic() | ir.Order() | ir.Concat():
            return "the class itself is used as a list, or as an operand"
    return ""


def _bad_store(rewriter: Rewriter, candidate: Candidate, store: ir.Store) -> str:
    name, cls = key_of(store), rewriter.classes[candidate]
    if name is None:
        return "members are added under names that only a run gives"
    member = candidate.members.get(name)
    if member is not None and member.node is store:
        return ""
    initialisers = (it.initialiser for it in candidate.constructors.values())
    is_fixed = (
        name in candidate.generated or name in cls.methods or name in initialisers
    )
    if is_fixed or name[:2] == "__" or rewriter.constructor(candidate, name):
        return f"its '{name}' is changed after it is defined"
    for each in rewriter.classes_in(store.table):
        if each.is_copied and name not in each.hidden:
            return f"its '{name}' changes after subclasses have copied it"
    if name not in cls.attributes:
        cls.attributes.append(name)
    return ""


def _misuse_of_instance(rewriter: Rewriter, owner: Candidate, node: Node) -> str:
    function, name, cls = library_name(node), key_of(node), rewriter.classes[owner]
    if function == "setmetatable":
        return "an instance changes its class, or is a prototype"
    if type(node) is ir.Method and name is not None:
        method = cls.find_method(name)
        if rewriter.constructor(owner, name) or method and _uses_class(method):
            return f"'{name}' is called both on the class and on an instance"
        if method and method.kind == "static":
            return f"'{name}' is called both with a dot and with a colon"
    return ""


def _uses_class(method: linked.Method) -> bool:
    function = method.function
    reads = map(local_read_by, all_nodes(function.body))
    return method.kind == "class" and function.parameters[0] in reads


def _misread(rewriter: Rewriter, candidate: Candidate, node: Lookup) -> str:
    """Whether Python's class would give something else for a name."""
    name, cls = key_of(node) or "", rewriter.classes[candidate]
    found = rewriter.discovery.world.look_up(candidate.table, name)
    member, method = candidate.find(name), cls.find_method(name)
    if method and type(node) is ir.Method and method.kind != "class":
        return f"'{name}' is called both on the class and on an instance"
    if method is not None or has_attribute(cls, name):
        is_right = member is None or is_same(found, member.value)
    else:
        is_right = found is None
    return "" if is_right else f"'{name}' has no form in a Python class"


def _asks_metatables(survey: Survey) -> bool:
    """Whether any code may compare the metatable of an unknown value with a class."""
    harmless: set[Node] = set()
    for node in survey.nodes:
        if type(node) is ir.Equal:
            sides = node.left, node.right
            are_asked = all(library_call(it, "getmetatable") for it in sides)
            harmless.update(
                sides if are_asked or type(node.right) is ir.Constant else ()
            )
        elif type(node) is ir.Truth or library_call(node, "setmetatable"):
            harmless.update(operands(node))
    return any(
        library_call(it, "getmetatable") and it not in harmless for it in survey.nodes
    )


def _unknown_instance_misuse(
    rewriter: Rewriter, candidate: Candidate, survey: Survey
) -> str:
    cls, family = rewriter.classes[candidate], candidate.family
    dropped = {*candidate.constructors, *(it.name for it in candidate.plumbing)}
    for name in sorted(
        it for it in dropped if it[:2] != "__" and not cls.find_method(it)
    ):
        # Calling what is gone raises, but only reading it gives nil.
        if not survey.callees.issuperset(survey.from_instances(family, name)):
            return f"'{name}' has no form in a Python class"
    for name, method in cls.methods.items():
        count = sum(name in each.members for each in family)
        is_only = count == rewriter.discovery.references.definitions[name]
        is_known = survey.escaped.isdisjoint(family)
        if (
            is_only
            and is_known
            and _uses_class(method)
            and survey.from_instances(family, name)
        ):
            return f"'{name}' is called both on the class and on an instance"
    for name in sorted(candidate.hidden):
        if survey.from_instances(candidate.family, name):
            return f"its instances don't see '{name}', and Python's would"
    for name in sorted(candidate.instance_tests):
        if survey.may_read(candidate.family, name):
            return f"'{name}' is used for more than to test an instance"
    return ""


def _metatable_misuse(
    rewriter: Rewriter, candidate: Candidate, survey: Survey, is_asked: bool
) -> str:
    """To Lua code, a ported class is its instances' metatable, and no class's."""
    seen = survey.escaped | survey.compared
    if (
        is_asked
        and candidate in seen
        and candidate.metatables not in ([], [candidate.table])
    ):
        return "it is not its instances' metatable, and code asks for metatables"
    base = rewriter.owner_of(candidate.table.metatable)
    if base is None or base is candidate:
        return ""
    if (
        is_asked
        and base in seen
        and not rewriter.classes[candidate].has_base_as_metatable
        or candidate in survey.escaped
        and base in survey.tested
    ):
        return "its base is its metatable, and code asks for metatables"
    return ""


def _unknown_class_misuse(
    rewriter: Rewriter, candidate: Candidate, survey: Survey
) -> str:
    """What may happen to a class once it has been passed on."""
    cls, world = rewriter.classes[candidate], rewriter.discovery.world
    if metafield(candidate.table, CALL) and not (cls.is_callable or cls.called_method):
        return "it is passed on, and calling it does more than make an instance"
    for name in sorted(survey.reads):
        is_kept = cls.find_method(name) or has_attribute(cls, name)
        if is_kept or not survey.may_read_from_unknown_class(candidate, name):
            continue
        value = world.look_up(candidate.table, name)
        # Calling a method that is gone raises, and another class may have this one.
        if value is not None and not (
            isinstance(value, Closure) and name in survey.defined
        ):
            return f"it is passed on, and '{name}' has no form in a Python class"
    return ""
