"""Recognises a program's classes by what their tables do, and rewrites them as such.

`evaluation` runs the declarations, `recognition` probes the tables that they leave, and
`rewriting` changes the IR. No step goes by the name or the text of a class library.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from intopy.emit.ports import Cause, Finding
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import key_of
from intopy.languages.lua.porting.classes.recognition.discovery import discover
from intopy.languages.lua.porting.classes.recognition.hierarchy import (
    check_family,
    group_into_families,
)
from intopy.languages.lua.porting.classes.recognition.model import Candidate, Refusal
from intopy.languages.lua.porting.classes.rewriting import (
    checks,
    class_receivers,
    clones,
    completion,
    items,
    methods,
    naming,
    optional_methods,
    timing,
    uses,
)
from intopy.languages.lua.porting.classes.rewriting.construction import constructors
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter
from intopy.languages.lua.porting.classes.rewriting.definitions import Definer
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.unused import (
    remove_definitions,
    unused_definitions,
)
from intopy.languages.lua.porting.cleanup.variables import top_level


class Recognised(NamedTuple):
    causes: list[Cause]
    findings: list[Finding]
    # Classes that proved unfit once the IR had changed, which leaves it of no use.
    refused: list[Cause]


def recognise_classes(program: linked.Program, demoted: Set[Cause]) -> Recognised:
    """Demoting any class of a family leaves all of it as tables."""
    discovery = discover(program)
    rewriter = Rewriter(program, discovery)
    families: list[list[Candidate]] = []
    refusals: list[Refusal] = []
    for family in group_into_families(discovery):
        for candidate in family:
            candidate.name = naming.name_class(discovery.world, candidate)
        if not any(each.cause in demoted for each in family):
            try:
                check_family(discovery, family)
                families.append(family)
            except Refusal as refusal:
                refusals.append(refusal)
    if families:
        _rewrite(rewriter, families)
    firsts = {id(it.candidate.family): it for it in reversed(rewriter.refusals)}
    refused = [*reversed(firsts.values())]
    findings = [_finding(each) for each in refusals + refused]
    causes = [_cause(candidate) for candidate in rewriter.classes]
    return Recognised(causes, findings, [each.candidate.cause for each in refused])


def _rewrite(rewriter: Rewriter, families: list[list[Candidate]]) -> None:
    program, references = rewriter.program, rewriter.discovery.references
    never_used = unused_definitions(program, set())
    for family in families:
        for candidate in family:
            methods.declare_class(rewriter, candidate)
    colon_calls = {
        key_of(node)
        for node in references.nodes
        if type(node) is ir.Method and references.value_of(node.receiver) is None
    }
    for candidate in rewriter.classes:
        timing.check_late_members(rewriter, candidate)
    for family in families:
        methods.make_methods(rewriter, family, colon_calls)
    clones.rewrite_clones(rewriter)
    constructors.assign_creations(rewriter)
    for family in families:
        constructors.rewrite_creations(rewriter, family)
    for module in program.modules.values():
        Definer(rewriter, module).run()
    uses.rewrite_uses(rewriter)
    completion.drop_constructors(rewriter)
    # A module's function that makes instances is still a part of its interface.
    stand_ins = set(rewriter.stand_ins.values())
    interface = {
        statement
        for module in program.modules.values()
        for statement in top_level(module)
        if type(statement) is ir.Define and statement.function in stand_ins
        if statement.name in module.fields.values()
    }
    remove_definitions(program, unused_definitions(program, never_used | interface))
    uses.rewrite_unknown_instantiations(rewriter)
    survey = Survey(rewriter)
    items.move_items(rewriter, survey)
    optional_methods.fill_optional_methods(rewriter, survey)
    class_receivers.allow_class_receivers(rewriter, survey)
    survey = Survey(rewriter)
    for family in families:
        completion.complete(rewriter, family, survey)
    for node in survey.nodes:
        if type(node) is linked.NewObject and node.span:
            for candidate in rewriter.classes_in(node.operand):
                rewriter.classes[candidate].made_at.append(node.span)
    checks.check_uses(rewriter, survey)
    timing.check_chained_initialisers(rewriter)


def _cause(candidate: Candidate) -> Cause:
    lines = [each.place.statement.line for each in candidate.members.values()]
    lines += [
        each.expression.function.scope.function.body.line
        for each in candidate.members.values()
        if type(each.expression) is ir.Closure
    ]
    return replace(candidate.cause, last_line=max([candidate.cause.line, *lines]))


def _finding(refusal: Refusal) -> Finding:
    candidate = refusal.candidate
    reason = f"class '{candidate.name}' stays a table: {refusal.reason}"
    weight = sum(10 * len(each.members) + 1 for each in candidate.family)
    return Finding(
        candidate.span.file, candidate.cause.line, reason, refusal.mend, weight
    )
