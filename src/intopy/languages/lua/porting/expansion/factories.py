"""Finds the calls of a file's class factories, and replaces them with what they make.

What a copy takes from a table must never change. So that table must go, with the
statement that made it: nothing that remains may be able to reach it.
"""

from __future__ import annotations

import re
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Final

from intopy.emit.translation import Options
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, stores_in
from intopy.languages.lua.lowering import lower
from intopy.languages.lua.porting.classes.evaluation.top_levels import Event, TopLevels
from intopy.languages.lua.porting.classes.evaluation.values import Closure, Undecided
from intopy.languages.lua.porting.classes.recognition.discovery import discover
from intopy.languages.lua.porting.cleanup.variables import top_level
from intopy.languages.lua.porting.expansion.functions import (
    write_function,
    write_iteration,
)
from intopy.languages.lua.porting.expansion.loops import loops_in
from intopy.languages.lua.porting.expansion.writer import Writer
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.porting.project import Module
from intopy.languages.lua.porting.splicing import (
    Code,
    Slice,
    bindings_of,
    parse_spliced,
    splice,
)
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.syntax.source import Source

_PLAIN: Final = (
    *(nodes.Name, nodes.Function, nodes.Nil),
    *(nodes.Boolean, nodes.Number, nodes.String),
)


def factories_in(tree: nodes.Chunk, names: LibraryNames) -> set[nodes.Function]:
    """The functions that the top level calls, and that define a constructor."""
    callees = (it[1].callee for it in map(_naming, tree.main.body.statements) if it)
    variables = {
        names.scopes.locals.get(it) for it in callees if type(it) is nodes.Name
    }
    return {
        it.initializer
        for it in variables
        if it and type(it.initializer) is nodes.Function
        for inner in descendants(it.initializer.body)
        if type(inner) is nodes.Function
        for node in descendants(inner)
        if type(node) is nodes.Call and names.path_of(node.callee) == "setmetatable"
    }


def _naming(statement: nodes.Statement) -> tuple[str, nodes.Call] | None:
    """For `local Name = call()` and `module.Name = call()`."""
    match statement:
        case nodes.Local(
            bindings=[nodes.Binding(name=name)], values=[nodes.Call() as call]
        ):
            return name, call
        case nodes.Assign(
            targets=[nodes.Index(table=nodes.Name(), key=nodes.String(value=name))],
            values=[nodes.Call() as call],
        ) if name.isidentifier():
            return name, call
    return None


def expand_file(module: Module, library: LibraryNames, words: Set[str]) -> Source:
    """`words` are those of the project's other files. Raises `Undecided`."""
    tree, source, primitives = module.parse(), module.source, library.primitives
    names = replace(library, scopes=analyse_scopes(tree, source, primitives))
    facts = names.facts(tree.main)
    chunk = lower(tree, source, names.scopes, facts, primitives, Options(is_typed=True))
    program = linked.Program({"": linked.Module(module.file, chunk)})
    classes = {it.span for it in discover(program).candidates.values()}
    world = _evaluate_definitions(program)
    writer = Writer(tree, names, world, write_function)
    replaced: dict[nodes.Statement, Code] = {}
    for statement, (name, event) in _calls(writer, tree, classes).items():
        replaced[statement] = writer.write_class(statement, name, event)
    for loop, (rows, declarations) in loops_in(tree, names).items():
        writer.start_loop(loop)
        with suppress(Undecided):
            replaced[loop] = [
                it for row in rows for it in write_iteration(writer, loop, row)
            ]
            replaced |= {it: [] for it in declarations}
    if not replaced:
        raise Undecided
    replaced |= {it: [] for it in _helpers(writer, replaced.keys())}
    code: Code = []
    at = 0
    for statement in (it for it in tree.main.body.statements if it in replaced):
        new = replaced[statement]
        start = statement.start if new else _start_of_comments(tree, source, statement)
        code += [Slice(at, start), *new]
        at = statement.end
    expanded = splice(source, [*code, Slice(at, len(source.text))])
    _check_reads(writer, replaced.keys(), expanded, words)
    return expanded


def _evaluate_definitions(program: linked.Program) -> TopLevels:
    """Passes over all that changes a table, so each stays as it was made."""
    bodies = (top_level(it) for it in program.modules.values())
    skipped: set[Node] = {it for each in chain(*bodies) for it in stores_in(each)}
    while True:
        world = TopLevels(program, skipped)
        changing = {
            event.node
            for event in world.events
            if any(it.table not in event.made for it in event.writes)
        }
        if not changing:
            return world
        skipped |= changing


def _calls(
    writer: Writer, tree: nodes.Chunk, classes: Set[ir.Span]
) -> dict[nodes.Statement, tuple[str, Event]]:
    """Those of each factory whose classes are not recognised as they stand."""
    factories = factories_in(tree, writer.names)
    events = {
        (it.node.span.start, it.node.span.end): it
        for it in writer.world.events
        if it.node.span and isinstance(it.callee, Closure)
        if it.callee.function.scope.function in factories
        if it.results and it.results[0] in it.made
    }
    unknown = {it.callee for it in events.values() if it.node.span not in classes}
    found = {}
    for statement in tree.main.body.statements:
        if naming := _naming(statement):
            event = events.get((naming[1].start, naming[1].end))
            if event is not None and event.callee in unknown:
                if not _only_computes(naming[1], writer.world):
                    raise Undecided
                found[statement] = naming[0], event
    return found


def _only_computes(node: nodes.Expression, world: TopLevels) -> bool:
    """Whether it was evaluated, and so has no effect."""
    evaluated = {it.node.span[1:] for it in world.events if it.node.span}
    pending = [node]
    for each in pending:
        if type(each) is nodes.Call:
            if (each.start, each.end) not in evaluated:
                return False
            pending += each.arguments
        elif type(each) is nodes.Table:
            if any(it.key and type(it.key) is not nodes.String for it in each.fields):
                return False
            pending += [it.value for it in each.fields]
        elif type(each) is nodes.Unary and each.operator == "-":
            if type(each.operand) is not nodes.Number:
                return False
        elif not isinstance(each, _PLAIN):
            return False
    return True


def _helpers(writer: Writer, expanded: Set[nodes.Statement]) -> set[nodes.Statement]:
    """The declarations that only the expanded calls needed."""
    scopes, gone = writer.names.scopes, set(expanded)
    users: dict[object, set[nodes.Statement]] = {}
    for statement in writer.statements:
        for node in descendants(statement):
            if type(node) is nodes.Name:
                users.setdefault(scopes.locals.get(node), set()).add(statement)
    for statement in reversed(writer.statements):
        match statement:
            case nodes.Local(bindings=[_], values=[value]):
                is_needless = _only_computes(value, writer.world)
            case _:
                is_needless = type(statement) is nodes.LocalFunction
        if is_needless and statement not in gone:
            variable = scopes.declared[bindings_of(statement)[0]]
            others = users.get(variable, set()) - {statement}
            if others and others <= gone and variable not in writer.mentioned:
                gone.add(statement)
    return gone - expanded


def _start_of_comments(
    tree: nodes.Chunk, source: Source, statement: nodes.Statement
) -> int:
    """Where those start that stand on the lines just above a statement."""
    start = statement.start
    for comment in reversed([it for it in tree.comments if it.end <= start]):
        before = source.text[source.line_starts[comment.line - 1] : comment.start]
        gap = source.text[comment.end : start]
        if before.strip() or gap.strip() or gap.count("\n") > 1:
            break
        start = comment.start
    return start


def _check_reads(
    writer: Writer, gone: Set[nodes.Statement], expanded: Source, words: Set[str]
) -> None:
    """Also that Lua would load the new text, which has more variables."""
    tree = parse_spliced(expanded, False)
    analyse_scopes(tree, expanded, writer.names.primitives)
    strings = (it.value for it in descendants(tree.main) if type(it) is nodes.String)
    words = words | {word for text in strings for word in re.findall(r"\w+", text)}
    if not words.isdisjoint(writer.dropped_keys):
        raise Undecided
    for table, key in writer.reads:
        if writer.statement_of(table) not in gone | {None}:
            raise Undecided
        if table in writer.reachable and key not in writer.dropped_keys:
            raise Undecided
    if any(writer.statement_of(it) not in gone for it in writer.copied):
        raise Undecided
