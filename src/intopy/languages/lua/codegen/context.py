"""What every part of the lowering shares."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, TypeVar

from intopy.emit import build
from intopy.emit.comments import ElementComments
from intopy.emit.jumps import Destination, Jumps, Loop
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.positions import SiteTable
from intopy.emit.sequencing import Sequencer
from intopy.emit.translation import Options
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.codegen import endings
from intopy.languages.lua.codegen.conventions import Convention, Conventions
from intopy.languages.lua.codegen.habits import Habits
from intopy.languages.lua.codegen.hints import Hints
from intopy.languages.lua.codegen.narrowing import Narrowing
from intopy.languages.lua.codegen.operands import (
    NARROWERS,
    NATIVE_BOOL,
    Operand,
    fits,
    is_shown,
)
from intopy.languages.lua.codegen.remarks import Remarks
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    STRING,
    TABLE,
)
from intopy.runtime.limits import Limits
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

Node = TypeVar("Node", bound=ast.expr | ast.stmt)

RUNTIME: Final = "intopy.runtime.lua"
LIBRARY: Final = "intopy.runtime.lua.stdlib"
# Python's own names that generated code uses; the author's give way to these.
BUILTINS: Final = frozenset(
    {
        "bool",
        "float",
        "int",
        "len",
        "range",
        "str",
        "tuple",
        "AssertionError",
        "isinstance",
    }
)


@dataclass(slots=True)
class Storage:
    """Where Python keeps a Lua variable."""

    name: str
    static: int = ANY_KIND
    # It is a `Cell`, or holds `fields(value)` rather than the value.
    is_cell: bool = False
    is_view: bool = False
    # It holds `callee(value)`.
    is_callee: bool = False
    # A second variable that holds `fields(value)`.
    view_name: str | None = None
    # What the Python name was declared as; None if no other variable may reuse it.
    declared_as: object = None
    # The static types of the values assigned so far, to which mypy narrows it.
    narrowings: set[int] = field(default_factory=set)
    # What the map says of it as an upvalue, once that has been worked out.
    contract: str = ""


@dataclass(slots=True)
class Frame:
    """A function that is being lowered."""

    scope: FunctionScope
    names: Namespace
    convention: Convention
    is_module: bool = False
    vararg: str = ""
    # Where each label's jumps go, and any variable that they set, with its value.
    labels: dict[nodes.Label, tuple[Destination, tuple[str, int] | None]] = field(
        default_factory=dict
    )
    # The Python loop of each enclosing Lua loop.
    loops: list[Loop] = field(default_factory=list)
    # The loop that tail calls start again.
    restart: Loop | None = None
    # For the Lua loop about to be lowered, when a label right after it needs to know.
    next_loop: Loop | None = None
    # Enclosing blocks with a value to close, where a call is never a tail call.
    closings: int = 0
    # The variables of the enclosing blocks.
    declared: list[Variable] = field(default_factory=list)
    returns_values: bool = False
    # The temporaries of the statements under way, if they must be cleared.
    temporaries: list[str] = field(default_factory=list)
    # Each Python name's storage.
    storages: dict[str, Storage] = field(default_factory=dict)
    jumps: Jumps = field(init=False)

    def __post_init__(self) -> None:
        self.jumps = Jumps(self.names.fresh)


class Lowering:
    frame: Frame

    def __init__(
        self,
        source: Source,
        chunk: nodes.Chunk,
        scopes: Scopes,
        facts: Facts,
        options: Options,
    ) -> None:
        self.scopes = scopes
        self.facts = facts
        self.is_annotated = not (options.optimise or options.is_direct)
        self.source = source
        self.habits = Habits()
        if self.is_annotated:
            self.habits.learn(chunk, scopes)
        # The chunk's top level is the module's, rather than a function's.
        self.is_module_form = self.is_annotated and self._suits_a_module(chunk)
        self.limits = options.extra if isinstance(options.extra, Limits) else None
        # A measure of memory sees only what is in a variable, and all that is there.
        # So operands go into temporaries, and each variable is cleared after its use.
        self.counts_memory = self.limits is not None and self.limits.counts_memory
        attributes = {each.attribute for each in scopes.declared}
        self.closes = "close" in attributes
        self.folds_constants = "const" in attributes
        is_spared = self.limits is not None and not self.limits.is_optimised
        self.hints = Hints() if options.optimise and not is_spared else None
        if self.hints is not None:
            self.hints.counts_memory = self.counts_memory
            self.hints.counts_steps = self.limits is not None
            self.hints.shifts_bits = facts.shifts_bits
        self.conventions = Conventions(scopes, facts, self.is_annotated)
        self.source_names = {binding.name for binding in scopes.declared} | {"_ENV"}
        self.imports = Imports(self.source_names | BUILTINS, "lua")
        self.sites = SiteTable()
        self.remarks = Remarks(source, None if options.is_direct else chunk.comments)
        self.out = Sequencer(self.save)
        self.descent = Descent()
        self.docstring: ast.stmt | None = None
        self.narrowing = Narrowing()
        # The name of the constructor for each hint, factory and list of fields.
        self.constructors: dict[tuple[str, ...], str] = {}
        # Each function's storages; the module's are those of its frame.
        self.storages_of: dict[ast.AST, dict[str, Storage]] = {}
        self.storage: dict[Variable, Storage] = {}
        self.gotos: dict[nodes.Label, list[nodes.Goto]] = {}
        for goto, label in scopes.labels.items():
            self.gotos.setdefault(label, []).append(goto)
        # How deep the present expression is in its statement.
        self.nesting = 0
        self.line = 1
        # What the present statement defines or acts on, to tell its functions by.
        self.subject = ""

    def _suits_a_module(self, chunk: nodes.Chunk) -> bool:
        """A module can't return early, nor can a global's string grow in place."""
        main = self.scopes.functions[chunk.main]
        return endings.count_final_returns(endings.folded(chunk.main.body)) == len(
            main.returns
        ) and all(each.owner is not main for each in self.habits.extensions.values())

    def emit(self, statement: ast.stmt) -> None:
        self.out.statements.append(self.sites.mark(statement, self.line))

    def mark(self, node: Node, line: int, *names: str) -> Node:
        return self.sites.mark(node, line, names)

    def runtime(self, name: str) -> ast.Name:
        return self.imports.use(RUNTIME, name)

    def helper(self, name: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.imports.use(RUNTIME, name), [*arguments], [])

    def member_name(self, expression: nodes.Expression) -> str | None:
        member = self.facts.library.get(expression)
        return member.name if member else None

    def library(self, member: str) -> ast.expr:
        table, _, name = member.partition(".")
        node: ast.expr = self.imports.use(LIBRARY, legal(table))
        node = build.attribute(node, legal(name)) if name else node
        if self.hints is not None:
            self.hints.library[node] = member
        return node

    def save(self, operand: Operand, hint: str = "value") -> Operand:
        """Evaluates an operand now, into a temporary."""
        return self.save_as(self.invent_temporary(hint), operand)

    def save_as(self, name: str, operand: Operand) -> Operand:
        self.emit(build.assign(name, operand.node))
        return self.temporary(name, operand)

    def notes_among(
        self, start: int, parts: Sequence[nodes.Node], end: int
    ) -> list[ElementComments]:
        """The comments in a list of arguments or fields. Optimising would lose them."""
        return self.remarks.among(start, parts, end) if self.is_annotated else []

    def invent_temporary(self, hint: str) -> str:
        """A name for a value that only the present statement needs."""
        name = self.frame.names.fresh(hint)
        if self.counts_memory:
            self.frame.temporaries.append(name)
        return name

    def is_exposed(self, variable: Variable) -> bool:
        """Whether `debug` can read and change it, as some function's upvalue."""
        return not self.facts.is_whole_program and variable.is_upvalue

    def clear_temporaries(self, count: int) -> None:
        """Drops the values of all but the first `count`, which may not be assigned."""
        self.out.statements += clearings(self.frame.temporaries[count:])
        del self.frame.temporaries[count:]

    def temporary(self, name: str, held: Operand) -> Operand:
        node = build.name(name)
        if self.is_annotated:
            self.frame.storages.setdefault(name, Storage(name, held.static))
        if self.hints is not None:
            self.hints.types[node] = held.type
            self.hints.unshared.add(node)
        return Operand(node, held.type, held.static, True, True)

    def lua(self, operand: Operand) -> ast.expr:
        """The operand as a Lua value, which Python's `bool` is not."""
        node = operand.node
        if operand.static != NATIVE_BOOL:
            return node
        if type(node) is ast.Constant:
            node = self.runtime("true" if node.value else "false")
        else:
            node = self.helper("boolean", node)
        if self.hints is not None:
            self.hints.types[node] = operand.type
        return node

    def test(self, operand: Operand) -> ast.expr:
        """Whether Lua takes the operand as true, as a Python `bool`."""
        node = operand.node
        if operand.static == NATIVE_BOOL:
            return node
        if type(node) is ast.Constant:
            return ast.Constant(node.value is not None)
        if (
            self.is_annotated
            and operand.type.is_only(NIL | BOOLEAN)
            and operand.type.may_be(FALSE)
            and operand.static & BOOLEAN
        ):
            return build.compare(node, ast.Is(), self.runtime("true"))
        if operand.type.may_be(FALSE) or not operand.type.may_be(NIL):
            return self.helper("truthy", node)
        return build.compare(node, ast.IsNot(), ast.Constant(None))

    def coerce(self, operand: Operand, static: int) -> ast.expr:
        """The operand in a static type, which must cover what is proven of it."""
        if static == NATIVE_BOOL:
            return self.test(operand)
        node = self.lua(operand)
        if not self.is_annotated or fits(operand.static, static):
            return node
        if static == BOOLEAN and operand.static != NATIVE_BOOL:
            return self.helper("boolean", self.test(operand))
        if static not in NARROWERS:
            return node
        return self.narrower(NARROWERS[static], operand, static)

    def narrower(self, helper: str, operand: Operand, static: int) -> ast.expr:
        """A call that gives a proven operand a static type."""
        node = self.helper(helper, self.lua(operand))
        if type(operand.node) is ast.Name and fits(operand.static, static | NIL):
            self.narrowing.checks.add(node)
        return node

    def annotation(self, static: int) -> ast.expr | None:
        return self.type_expression(static) if self.is_annotated else None

    def type_expression(self, static: int) -> ast.expr:
        if static == NATIVE_BOOL:
            return build.name("bool")
        if not is_shown(static):
            return self.runtime("Value")
        if static & FLOAT:
            static &= ~INTEGER
        kinds = [kind for kind in _TYPE_NAMES if static & kind]
        return build.union([self._type_name(_TYPE_NAMES[kind]) for kind in kinds])

    def _type_name(self, name: str) -> ast.expr:
        if name == "None":
            return ast.Constant(None)
        return build.name(name) if name in BUILTINS else self.runtime(name)


def clearings(names: list[str]) -> list[ast.stmt]:
    targets: list[ast.expr] = [build.target(name) for name in names]
    return [ast.Assign(targets, ast.Constant(None))] if names else []


_TYPE_NAMES: Final = {
    INTEGER: "int",
    FLOAT: "float",
    STRING: "str",
    TABLE: "Table",
    FUNCTION: "Function",
    BOOLEAN: "Boolean",
    NIL: "None",
}
