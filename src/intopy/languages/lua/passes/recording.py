"""Adds probes to a chunk, so that a run of it shows a port its types and shapes.

Each operation stays where it was, with its site, so errors and tail calls are as
before. A probe is spared wherever another one, or a proof, gives the answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import PROTECTING
from intopy.languages.lua.ir.rewriting import replace_operands
from intopy.languages.lua.ir.walking import Body, bodies
from intopy.languages.lua.types.lattice import ANY, FLOAT, FUNCTION
from intopy.runtime.lua import recording
from intopy.runtime.lua.recording import StoreProbe, ValueProbe
from intopy.syntax.depth import Descent

# The expressions that give one Lua value, and are more than a literal or a variable.
_COMPUTED: Final = (
    ir.Arithmetic,
    ir.Box,
    ir.Choice,
    ir.Concat,
    ir.Conditional,
    ir.First,
    ir.Index,
    ir.Length,
    ir.Wrap,
)
_NOT_CODE: Final = (ir.Comment, ir.Release, ir.Clear, ir.Unreachable)


class Proven(NamedTuple):
    """An expression that needs no probe, and the mark that shows whether it ran."""

    node: ir.Expression
    mark: int


# Tells of an expression's values. A probe of a list of values stands for its first.
Witness: TypeAlias = ValueProbe | Proven


class Write(NamedTuple):
    """Puts values in tables. With no key, they go at a list's positions."""

    table: Witness
    key: Witness | None
    value: Witness
    is_spread: bool = False


@dataclass(slots=True)
class Probes:
    """What the probes of a process's chunks stand for."""

    values: list[tuple[ir.Span, Witness]] = field(default_factory=list)
    variables: list[tuple[ir.Span, Witness]] = field(default_factory=list)
    lists: list[tuple[ir.Span, Witness]] = field(default_factory=list)
    # Each read of a variable, that variable, and the read's mark.
    reads: list[tuple[ir.Span, ir.Span, int]] = field(default_factory=list)
    # Each with its key and its result.
    indexings: list[tuple[ir.Span, Witness, Witness]] = field(default_factory=list)
    # Only a store under a computed key has a probe of its own.
    stores: list[tuple[ir.Span, Write, StoreProbe | None]] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    constructors: list[Proven] = field(default_factory=list)
    # The file and line of each mark, and the marks that were passed.
    marks: list[tuple[str, int]] = field(default_factory=list)
    passed: set[int] = field(default_factory=set)
    # The file and line that each caught fault names.
    faults: set[tuple[str, str]] = field(default_factory=set)


def add_probes(file: str, probes: Probes, chunk: ir.Chunk) -> None:
    prober, main = _Prober(file, probes), chunk.main
    if main.body and type(main.body[-1]) is ir.Return and not main.scope.returns:
        prober.unwritten = main.body[-1]
    prober.function(main)


def lines_of_code(body: Body) -> set[int]:
    """The lines in and below a body that a run can show to have been reached."""
    statements = [*body]
    for statement in statements:
        statements += (inner for each in bodies(statement) for inner in each)
    return {each.line for each in statements if not isinstance(each, _NOT_CODE)}


def _call(probe: Callable[..., object], *operands: ir.Expression) -> ir.Probe:
    recording.probes.append(probe)
    return ir.Probe(ANY, ir.EFFECTFUL, len(recording.probes) - 1, [*operands])


def _around(probe: Callable[..., object], node: ir.Expression) -> ir.Probe:
    probed = _call(probe, node)
    probed.type, probed.effect = node.type, node.effect
    return probed


def _is_proven(node: ir.Expression) -> bool:
    is_enough = node.type.kinds in (FLOAT, FUNCTION)
    return is_enough or node.is_unboxed or isinstance(node, (ir.Constant, ir.Library))


class _Prober:
    # The `return` that the lowering adds to a file, which is no line of code.
    unwritten: ir.Statement | None = None

    def __init__(self, file: str, probes: Probes) -> None:
        self._file, self._probes = file, probes
        self._descent = Descent()
        self._witnesses: dict[ir.Expression, Witness] = {}
        self._varargs = ValueProbe()
        self._mark = 0

    def function(self, function: ir.Function) -> None:
        outer, self._varargs = self._varargs, ValueProbe()
        source = function.scope.function
        prologue: Body = []
        if function.scope.uses_vararg:
            span = ir.Span(self._file, source.start, source.end)
            self._probes.lists.append((span, self._varargs))
            probe = _call(self._varargs.see, ir.Varargs(ANY, ir.STABLE))
            prologue.append(ir.Evaluate(max(source.line, 1), probe))
        self._body(function.body, function.parameters, max(source.line, 1))
        function.body[:0] = prologue
        self._varargs = outer

    def _body(self, body: Body, bound: list[ir.Local], line: int) -> None:
        """`bound` are the variables that have just got their values."""
        probed: Body = []
        # A mark's line is 0 if it only tells that the variables were bound.
        if any(local.is_unboxed for local in bound):
            probed.append(self._new_mark(0, line))
        probed += self._variables(bound, line)
        marked = None
        for statement in body:
            if statement.line != marked and not isinstance(statement, _NOT_CODE):
                covered = 0 if statement is self.unwritten else statement.line
                probed.append(self._new_mark(covered, statement.line))
                marked = statement.line
            mark = self._mark
            probed += self._statement(statement)
            self._descent.visit(_Prober._inner_bodies, self, statement)
            self._mark = mark
        body[:] = probed

    def _new_mark(self, covered: int, line: int) -> ir.Statement:
        probes = self._probes
        self._mark = len(probes.marks)
        probes.marks.append((self._file, covered))
        return ir.Evaluate(line, _call(partial(probes.passed.add, self._mark)))

    def _inner_bodies(self, statement: ir.Statement) -> None:
        if type(statement) is ir.Define:
            return self.function(statement.function)
        targets = statement.targets if type(statement) is ir.For else ()
        # A loop may never assign a variable that nothing reads.
        bound = [e for e in targets if type(e) is ir.Local and e.variable.reads]
        for body in bodies(statement):
            self._body(body, bound, statement.line)
        return None

    def _variables(self, variables: list[ir.Local], line: int) -> Iterator[ir.Evaluate]:
        """Looks at what they hold now."""
        for local in variables:
            read = ir.Read(local.type, ir.PURE, local)
            read.is_unboxed = local.is_unboxed
            probed = self._holds(local, read)
            if probed is not read:
                yield ir.Evaluate(line, probed)

    def _holds(self, local: ir.Local, value: ir.Expression) -> ir.Expression:
        value = self._watched(value)
        if local.span is not None:
            self._probes.variables.append((local.span, self._witnesses[value]))
        return value

    def _statement(self, statement: ir.Statement) -> Body:
        line = statement.line
        if type(statement) is ir.Assign and type(statement.value) is ir.Concat:
            # CPython extends a string in place only if it is assigned at once.
            span = statement.value.span
            replace_operands(statement.value, self._expression)
            after = [*self._variables([statement.local], line)]
            if span is not None and after:
                self._probes.values.append((span, self._witnesses[after[0].value]))
            return [statement, *after]
        replace_operands(statement, self._expression)
        match statement:
            case ir.Declare() | ir.Assign() if statement.value is not None:
                statement.value = self._holds(statement.local, statement.value)
            case ir.AssignMany():
                statement.values = [
                    *map(self._holds, statement.locals, statement.values)
                ]
            case ir.Define(name=ir.Local() as local):
                closure = ir.Closure(building.A_FUNCTION, ir.STABLE, statement.function)
                self._holds(local, closure)
            case ir.Save(temporary=ir.Temporary(span=ir.Span() as span)) if (
                statement.is_merged or statement.temporary.is_unboxed
            ):
                statement.value = self._watched(statement.value)
                self._probes.values.append((span, self._witnesses[statement.value]))
            case ir.Unpack():
                bound = [each for each in statement.targets if type(each) is ir.Local]
                return [statement, *self._variables(bound, line)]
            case ir.Append() | ir.Store():
                return [*self._store(statement), statement]
        return [statement]

    def _store(self, store: ir.Store | ir.Append) -> Body:
        """Gives what must come before it."""
        store.table, store.value = map(self._watched, (store.table, store.value))
        key = probe = None
        if type(store) is ir.Store:
            store.key = self._watched(store.key)
            key = self._witnesses[store.key]
        write = Write(self._witnesses[store.table], key, self._witnesses[store.value])
        before: Body = []
        if type(store) is ir.Store and not isinstance(store.key.constant, str):
            save = partial(_saved, before, store.line)
            if store.order == "value_first":
                store.value = save(store.value)
            store.table, store.key = save(store.table), save(store.key)
            store.value, store.order = save(store.value), "any"
            probe = StoreProbe()
            call = _call(probe.see, store.table, store.key, store.value)
            before.append(ir.Evaluate(store.line, call))
        self._probes.writes.append(write)
        if store.span is not None:
            self._probes.stores.append((store.span, write, probe))
        return before

    def _watched(self, node: ir.Expression) -> ir.Expression:
        """The same value, with a witness of its own."""
        if node in self._witnesses:
            return node
        if _is_proven(node) or (type(node) is ir.Read and node.is_view):
            self._witnesses[node] = Proven(node, self._mark)
            return node
        probe = ValueProbe()
        node = _around(probe.see, node)
        self._witnesses[node] = probe
        return node

    def _expression(self, node: ir.Expression) -> ir.Expression:
        replace_operands(node, self._expression)
        probes, span = self._probes, node.span
        if type(node) is ir.Call:
            self._library_write(node)
        if span is None or type(node) is ir.Temporary:
            return node
        if type(node) is ir.Read:
            if node.local.span is not None:
                probes.reads.append((span, node.local.span, self._mark))
            return node
        if type(node) is ir.Call:
            # Nothing may wait for a tail call.
            if node.is_tail:
                return node
            probed = self._watched(node)
            member = node.member or node.likely
            if member and member.name in PROTECTING and type(probed) is ir.Probe:
                note = partial(recording.note_failure, probes.faults)
                probed.operands[0] = _around(note, node)
            probes.lists.append((span, self._witnesses[probed]))
        elif type(node) is ir.NewTable:
            probed = self._constructor(node)
        elif type(node) is ir.First and node.source in self._witnesses:
            probed = node
            self._witnesses[node] = self._witnesses[node.source]
        elif isinstance(node, _COMPUTED) or _is_proven(node):
            probed = self._watched(node)
        else:
            return node
        probes.values.append((span, self._witnesses[probed]))
        if type(node) is ir.Index:
            node.key = self._watched(node.key)
            key, result = self._witnesses[node.key], self._witnesses[probed]
            probes.indexings.append((span, key, result))
        return probed

    def _constructor(self, node: ir.NewTable) -> ir.Expression:
        constructors, table = self._probes.constructors, Proven(node, self._mark)
        for each in node.fields:
            # A key that may be nil comes paired with its value.
            pair = each.value if type(each.value) is ir.CheckedField else each
            key = None
            if pair.key is not None:
                pair.key = self._watched(pair.key)
                key = self._witnesses[pair.key]
            pair.value = self._write(table, key, pair.value)
        probed = _around(partial(recording.note_constructor, len(constructors)), node)
        constructors.append(table)
        self._witnesses[probed] = table
        return probed

    def _write(
        self, table: Witness, key: Witness | None, value: ir.Expression
    ) -> ir.Expression:
        if type(value) is not ir.Spread:
            value = self._watched(value)
            write = Write(table, key, self._witnesses[value])
        elif type(value.source) is ir.Varargs:
            write = Write(table, key, self._varargs, True)
        else:
            value.source = self._watched(value.source)
            write = Write(table, key, self._witnesses[value.source], True)
        self._probes.writes.append(write)
        return value

    def _library_write(self, call: ir.Call) -> None:
        member, arguments = call.member or call.likely, call.arguments
        if member is None or len(arguments) < 2:
            return
        is_keyed = member.name == "rawset" and len(arguments) > 2
        if is_keyed or member.name == "table.insert":
            count = 1 + is_keyed
            arguments[:count] = map(self._watched, arguments[:count])
            table, *keys = (self._witnesses[each] for each in arguments[:count])
            arguments[-1] = self._write(table, next(iter(keys), None), arguments[-1])


def _saved(out: Body, line: int, value: ir.Expression) -> ir.Expression:
    if isinstance(value, (ir.Constant, ir.Temporary)):
        return value
    temporary = building.temporary("operand", value.type)
    out.append(ir.Save(line, temporary, value))
    return temporary
