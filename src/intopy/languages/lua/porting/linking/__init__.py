"""Makes one program of a project's files: imports, modules' names, globals, classes."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple, get_args

from intopy.emit.ports import Cause, Finding
from intopy.emit.translation import Options
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, own_nodes
from intopy.languages.lua.lowering import lower
from intopy.languages.lua.porting.classes import recognise_classes
from intopy.languages.lua.porting.cleanup.aliases import resolve_aliases
from intopy.languages.lua.porting.cleanup.assignments import store_before_counting
from intopy.languages.lua.porting.cleanup.calls import drop_surplus_results
from intopy.languages.lua.porting.cleanup.choices import regroup_choices
from intopy.languages.lua.porting.cleanup.declarations import drop_unread_nils
from intopy.languages.lua.porting.cleanup.effects import mark_pure_modules
from intopy.languages.lua.porting.cleanup.formats import split_formats
from intopy.languages.lua.porting.cleanup.literals import inline_literals
from intopy.languages.lua.porting.cleanup.type_tests import inline_type_tests
from intopy.languages.lua.porting.cleanup.variables import refresh_scopes
from intopy.languages.lua.porting.linking.command_line import link_command_line
from intopy.languages.lua.porting.linking.fields import declare_at_first_assignment
from intopy.languages.lua.porting.linking.globals import link_globals
from intopy.languages.lua.porting.linking.imports import Importer
from intopy.languages.lua.porting.linking.leftovers import remove_leftovers
from intopy.languages.lua.porting.linking.module_tables import link_tables
from intopy.languages.lua.porting.linking.planning.plan import Plan, plan_modules
from intopy.languages.lua.porting.linking.planning.reflection import may_change_arg
from intopy.languages.lua.porting.linking.planning.sources import Load, Unit, read_units
from intopy.languages.lua.porting.linking.results import (
    guard_result,
    returns_early,
    settle_result,
)
from intopy.languages.lua.porting.project import Project
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.setbacks import Setbacks
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.nodes import Binary, BitwiseOperator, Unary
from intopy.languages.lua.syntax.walking import descendants


class Linked(NamedTuple):
    # A file that it lacks must be translated exactly.
    program: linked.Program
    # What could still be demoted.
    causes: list[Cause]
    findings: list[Finding]


def link(
    project: Project,
    demoted: Set[Cause] = frozenset(),
    setbacks: Setbacks | None = None,
    record: Record | None = None,
) -> Linked:
    """Each call makes new IR, on which none of the usual passes has run."""
    setbacks = setbacks or Setbacks()
    while True:
        demoted = {*demoted, *setbacks.classes}
        program, causes, findings = _link_modules(project, demoted, record or Record())
        classes = recognise_classes(program, demoted)
        setbacks.findings |= dict.fromkeys(classes.findings)
        if not classes.refused:
            break
        setbacks.classes.update(classes.refused)
    mark_pure_modules(program)
    _guard_results(program)
    inline_literals(program)
    inline_type_tests(program)
    regroup_choices(program)
    split_formats(program)
    refresh_scopes(program)
    store_before_counting(program)
    drop_unread_nils(program)
    return Linked(program, causes + classes.causes, [*findings, *setbacks.findings])


def _guard_results(program: linked.Program) -> None:
    modules = program.modules.values()
    reads = (node for it in modules for node in all_nodes(it.chunk.main.body))
    used = {node.local for node in reads if type(node) is linked.ModuleRead}
    for module in modules:
        if type(module.result) is ir.Read and module.result.local in used:
            guard_result(module)


def _link_modules(project: Project, demoted: Set[Cause], record: Record) -> Linked:
    units = read_units(project)
    plan = plan_modules(units, {it for it in units if Cause(it, "module") in demoted})
    program = _lower(plan)
    left: set[Load] = set()
    # A module whose own loads are imports may be pure, and then its users' can move.
    for _ in range(2):
        mark_pure_modules(program)
        left = {
            load
            for file, module in program.modules.items()
            for load in Importer(module, units[file].loads, program.modules).run()
        }
    for load in left:
        program.modules[load.file].is_open = True
    causes = link_tables(program, demoted, record)
    causes += link_globals(program, plan, demoted)
    link_command_line(program, plan)
    declare_at_first_assignment(program)
    resolve_aliases(program)
    is_closed = not (plan.exact or program.has_outside_lua)
    folded = {node for unit in units.values() for node in unit.folded}
    remove_leftovers(program, is_closed, folded)
    drop_surplus_results(program, is_closed)
    return Linked(program, causes, plan.findings)


def _lower(plan: Plan) -> linked.Program:
    program = linked.Program({})
    program.has_fixed_arguments = not any(map(may_change_arg, plan.units.values()))
    program.has_outside_lua = any(it.loads_unknown for it in plan.units.values())
    program.has_exact_bit_operations = any(
        isinstance(node, (Binary, Unary)) and node.operator in get_args(BitwiseOperator)
        for file in plan.exact
        for node in descendants(plan.units[file].tree.main)
    )
    for file in plan.in_order():
        if file in plan.exact:
            continue
        unit = plan.units[file]
        source = unit.module.source
        # Linking changes the variables, so each round needs its own.
        scopes = analyse_scopes(unit.tree, source, unit.names.primitives)
        names = replace(unit.names, scopes=scopes)
        facts = names.facts(unit.tree.main)
        chunk = lower(
            unit.tree,
            source,
            names.scopes,
            facts,
            names.primitives,
            Options(is_typed=True),
        )
        module = linked.Module(file, chunk)
        module.is_script = _is_script(plan, unit, chunk)
        if module.is_script:
            program.modules[file] = module
        elif returns_early(chunk):
            plan.refuse(file, 1, "the module returns before its end", "return last")
        else:
            settle_result(module)
            if any(type(it) is ir.Varargs for it in own_nodes(chunk.main.body)):
                plan.refuse(
                    file, 1, "the module uses all of its `...`", "write `(...)`"
                )
            else:
                program.modules[file] = module
        program.has_standard_strings = names.keeps_strings()
        streams = ("io", "io.stderr", "io.stdout")
        program.has_standard_streams = all(map(names.is_intact, streams))
    for file, module in program.modules.items():
        module.is_open = not module.is_script and plan.may_be_asked_for(file)
    return program


def _is_script(plan: Plan, unit: Unit, chunk: ir.Chunk) -> bool:
    file = unit.module.file
    if plan.loads_of(file) or plan.may_be_asked_for(file):
        return False
    returns = chunk.main.scope.returns
    return unit.module.is_run or not any(each.values for each in returns)
