"""Infers the Python types of a whole project.

It walks the IR again and again until no type grows. Most walks take only the functions
on the `worklist`, but the last takes all. Values flow into variables, parameters,
results and fields. Tables that meet share a shape, whose uses decide its form, and
functions that meet share a signature. An operation with no typed form is dynamic, and
its operands escape: see `solver`.
"""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import ClassVar, Final

from intopy.languages.lua.annotations import Annotations
from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.inferred.layouts import Layout, Layouts
from intopy.languages.lua.inferred.typing import Node, Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import Assert, Caught, Try
from intopy.languages.lua.ir.walking import bodies, operands, subexpressions
from intopy.languages.lua.porting.inference import propagation
from intopy.languages.lua.porting.inference.analyses import (
    appends,
    caches,
    early_reads,
    fills,
    growth,
    hashes,
    variable_uses,
)
from intopy.languages.lua.porting.inference.analyses.argument_checks import (
    ArgumentChecks,
)
from intopy.languages.lua.porting.inference.control import errors, generators
from intopy.languages.lua.porting.inference.control.effects import CallGraph
from intopy.languages.lua.porting.inference.generics import with_generics
from intopy.languages.lua.porting.inference.inputs import dynamic_parameters
from intopy.languages.lua.porting.inference.rules import (
    calls,
    conditions,
    constructors,
    functions,
    iteration,
    loops,
    objects,
    operators,
    statements,
    stores,
    tables,
    value_lists,
)
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause, Unportable
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.setbacks import Setbacks

# A value moves at least one call further with each, so real projects need far fewer.
_MOST_WALKS: Final = 1000


class Inference(Walker):
    expressions: ClassVar = {
        **dict.fromkeys(
            (linked.BaseMethod, linked.Constructor),
            statements.unsupported,
        ),
        Caught: errors.caught,
        ir.Method: statements.saved_method,
        ir.Arithmetic: operators.arithmetic,
        ir.CheckedField: constructors.check_key,
        ir.Choice: conditions.choice,
        ir.Closure: functions.closure,
        ir.Concat: operators.concat,
        ir.Conditional: conditions.conditional,
        ir.Constant: statements.constant,
        ir.First: value_lists.first,
        ir.Index: tables.index,
        ir.Length: operators.length,
        ir.Library: statements.library,
        ir.NewTable: constructors.new_table,
        ir.Read: statements.read,
        ir.Temporary: statements.temporary,
        ir.Wrap: operators.wrap,
        linked.ClassOf: objects.class_of,
        linked.Clone: objects.clone,
        linked.ClassValue: objects.class_value,
        linked.ModuleRead: statements.module_read,
        linked.ModuleValue: statements.module_value,
        linked.NewObject: objects.new_object,
    }
    # A loop's source stands for the values of one iteration.
    value_lists: ClassVar = {
        ir.Call: calls.call,
        ir.Entries: iteration.entries,
        ir.Iterate: iteration.iterate,
        ir.Pack: value_lists.pack,
        ir.Range: iteration.numbers,
        ir.Spread: value_lists.spread,
        ir.Varargs: value_lists.varargs,
    }
    conditions: ClassVar = {
        object: conditions.any_value,
        ir.Box: conditions.box,
        ir.Chain: conditions.chain,
        ir.Equal: conditions.equal,
        ir.Not: conditions.negation,
        ir.Order: conditions.order,
        ir.Truth: conditions.truth,
        linked.IsInstance: conditions.is_instance,
    }
    statements: ClassVar = {
        Assert: errors.assertion,
        Try: errors.protected,
        ir.Append: stores.append,
        ir.Assign: statements.assign,
        ir.AssignMany: statements.assign_many,
        ir.Block: loops.block,
        ir.Close: statements.close,
        ir.CloseLoop: statements.close_loop,
        ir.Comment: statements.nothing,
        ir.Declare: statements.declare,
        ir.Define: functions.define,
        ir.Evaluate: statements.evaluate,
        ir.Finish: statements.finish,
        ir.For: iteration.for_loop,
        ir.If: statements.branches,
        ir.Jump: loops.jump,
        ir.Release: statements.nothing,
        ir.Return: functions.give_back,
        ir.Save: statements.save,
        ir.Store: stores.store,
        ir.StoreMany: stores.store_many,
        ir.Unpack: statements.unpack,
        ir.Unreachable: statements.unreachable,
        ir.While: loops.while_loop,
        linked.DefineClass: objects.define_class,
        linked.Import: statements.run_module,
        linked.ModuleAssign: statements.module_assign,
    }


def infer(
    program: linked.Program,
    record: Record,
    annotations: Mapping[str, Annotations],
    demoted: frozenset[Cause],
    control: Control,
    setbacks: Setbacks,
) -> Walker:
    """Raises `Unportable`. The result's `typing` is what the emitter needs."""

    checks, nodes = ArgumentChecks(program), dict[ir.Function, list[Node]]()

    def start() -> Walker:
        layouts = Layouts({cls: Layout([]) for cls in program.classes})
        walker = Inference(program, Typing(layouts, control.copy()), record, demoted)
        walker.annotations = annotations
        # These depend on the program alone, so every try shares what is known.
        walker.argument_checks, walker.own_nodes = checks, nodes
        _prepare(walker)
        dynamic_parameters.start_dynamic(walker, setbacks.parameters)
        return walker

    def reconsider(walker: Walker) -> bool:
        late = set() if setbacks.parameters else dynamic_parameters.find_late(walker)
        setbacks.parameters |= late
        return bool(late)

    walker = with_generics(start, _solve, reconsider, setbacks.generics)
    appends.find_safe(walker)
    try:
        TopologicalSorter(walker.call_graph).prepare()
    except CycleError:
        walker.typing.is_recursive = True
    return walker


def _solve(walker: Walker) -> bool:
    """Walks all, and then the worklist. Only if the first walk changed nothing is the
    result certain, and then this gives True."""
    control, is_whole = walker.typing.control, True
    while walker.worklist.walks < _MOST_WALKS:
        walker.has_changed = False
        walker.worklist.start_walk(is_whole)
        if is_whole:
            _walk_all(walker)
        else:
            _walk_stale(walker)
        propagation.propagate(walker)
        if control.raised or control.tries or control.channels or control.handles:
            graph = CallGraph(walker)
            generators.propagate(walker, graph)
            errors.propagate(walker, graph)
        if not (walker.has_changed or is_whole):
            # A conclusion is for good, so it must not rest on the worklist alone.
            walker.worklist.start_walk(is_whole=True)
            propagation.propagate(walker)
        if not walker.has_changed:
            errors.conclude(walker)
        if not walker.has_changed:
            propagation.conclude(walker)
        if not walker.has_changed:
            growth.conclude(walker)
        if not walker.has_changed:
            return is_whole
        is_whole = False
    cause = Cause(walker.module.file, "module")
    raise Unportable(cause, "its types never settled", "report it as a bug")


def _prepare(walker: Walker) -> None:
    program = walker.program
    pending = [module.chunk.main.body for module in program.modules.values()]
    for cls in program.classes:
        for base in cls.ancestry:
            walker.typing.layouts[base].family.append(cls)
        for method in propagation.methods_of(cls):
            walker.methods[method.function] = cls, method
    for cls in program.classes:
        objects.prepare(walker, cls)
    walker.hashes.update(*map(hashes.find, program.modules.values()))
    for body in pending:
        walker.filled |= caches.find_filled(body)
        walker.fills |= fills.find(body)
        walker.typing.optional.update(early_reads.find(body))
        parts = subexpressions(it for each in body for it in operands(each))
        variable_uses.find_uses(walker, [*body, *parts])
        pending += (inner for statement in body for inner in bodies(statement))


def _walk_stale(walker: Walker) -> None:
    for function, module in walker.modules_of.items():
        walker.module = module
        functions.walk_function(walker, function)


def _walk_all(walker: Walker) -> None:
    """What is said of each operation holds for the latest such walk only."""
    typing = walker.typing
    for marks in (typing.dynamic, typing.unwrapped, typing.unreachable, typing.passed):
        marks.clear()
    walker.dynamic_lines.clear()
    walker.call_graph.clear()
    walker.owners.clear()
    for module in walker.program.modules.values():
        walker.module = module
        functions.walk_function(walker, module.chunk.main)
        if module.result is not None and type(module.result) is not linked.ModuleValue:
            walker.type_of(module.result)
