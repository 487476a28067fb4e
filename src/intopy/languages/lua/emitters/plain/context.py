"""What every part of an emitter shares, and the hooks that an emitter may override."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Final, TypeAlias, TypeVar

from intopy.emit import build
from intopy.emit.jumps import Jumps, Loop
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.positions import SiteTable
from intopy.emit.sequencing import Collector
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.scopes.variables import FunctionScope, Variable
from intopy.languages.lua.types.lattice import ANY_KIND, FUNCTION, NIL, Type
from intopy.runtime.limits import Limits
from intopy.syntax.depth import Descent

Node = TypeVar("Node", bound=ast.expr | ast.stmt)
# Each takes an emitter and a node of the class that it is listed under.
ExpressionHandlers: TypeAlias = Mapping[type, Callable[[Any, Any], ast.expr]]
StatementHandlers: TypeAlias = Mapping[type, Callable[[Any, Any], None]]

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
# Constants are named as if imported from here, since every scope avoids an import.
THIS_MODULE: Final = ""


@dataclass(slots=True)
class Storage:
    """Where Python keeps a variable."""

    name: str
    # The kinds that its annotation allows. Only readable code has any but all.
    static: int = ANY_KIND
    # It is a `Cell`, or holds `fields(value)` or `callee(value)` rather than the value.
    is_cell: bool = False
    is_view: bool = False
    is_callee: bool = False
    # A second variable that holds `fields(value)`.
    view_name: str | None = None
    # A later variable that is declared alike may take its name, unless this is None.
    declared_as: tuple[bool, int] | None = None
    # The site table's scope before it was declared.
    outer_scope: int = 0
    # The static types of the values assigned so far, to which mypy narrows it.
    narrowings: set[int] = field(default_factory=set)
    # What the map says of it as an upvalue, once that has been worked out.
    contract: str = ""


@dataclass(slots=True)
class Frame:
    """A function that is being emitted."""

    function: ir.Function
    names: Namespace
    vararg: str = ""
    # The Python loop of each enclosing label.
    loops: dict[ir.Label, Loop] = field(default_factory=dict)
    # The variables of the enclosing blocks.
    declared: list[Variable] = field(default_factory=list)
    # Each Python name's storage.
    storages: dict[str, Storage] = field(default_factory=dict)
    jumps: Jumps = field(init=False)

    def __post_init__(self) -> None:
        self.jumps = Jumps(self.names.fresh)


class Emitter:
    """The parts call each other through its handlers, so none imports in a circle."""

    expressions: ClassVar[ExpressionHandlers]
    statements: ClassVar[StatementHandlers]
    # Whether a field such as `t.class` may be an attribute, which can't be read back.
    has_keyword_attributes: ClassVar[bool] = False
    frame: Frame

    def __init__(self, chunk: ir.Chunk, limits: Limits | None) -> None:
        self.chunk = chunk
        self.version = chunk.primitives.version
        # Whether each function holds its globals: see `upvalues.environments`.
        # A whole program never changes them.
        self.has_own_environments = (
            self.version.has_function_environments and not chunk.is_whole_program
        )
        self.limits = limits
        self.counts_memory = limits is not None and limits.counts_memory
        self.imports = Imports(chunk.source_names | BUILTINS, "lua")
        self.sites = SiteTable()
        self.out: Collector[ast.stmt] = Collector()
        self.descent = Descent()
        self.line = 1
        self.locals: dict[Variable, ir.Local] = {}
        self.storage: dict[Variable, Storage] = {}
        self.temporaries: dict[ir.Temporary, str] = {}
        # What makes each function's closure: its name, or a call of its factory.
        self.closures: dict[ir.Function, ast.expr] = {}
        # The module's constants, by what tells them apart.
        self.constants: dict[object, tuple[str, ast.expr]] = {}

    def value(self, node: ir.Expression) -> ast.expr:
        return self.expressions[type(node)](self, node)

    def values(self, nodes: Sequence[ir.Expression]) -> list[ast.expr]:
        """Code that evaluates them in order."""
        handlers = self.expressions
        return [handlers[type(node)](self, node) for node in nodes]

    def statement(self, node: ir.Statement) -> None:
        self.line = node.line
        self.statements[type(node)](self, node)

    def emit_all(self, body: Body) -> None:
        for statement in body:
            self.statement(statement)

    def block(self, body: Body) -> list[ast.stmt]:
        out, line = self.out, self.line
        outer, out.statements = out.statements, []
        self.descent.visit(type(self).emit_all, self, body)
        inner, out.statements, self.line = out.statements, outer, line
        return inner

    def emit(self, statement: ast.stmt) -> None:
        self.out.statements.append(self.sites.mark(statement, self.line))

    def mark(self, node: Node, site: ir.Site) -> Node:
        return self.sites.mark(node, site.line, site.names)

    def runtime(self, name: str) -> ast.Name:
        home = self.chunk.primitives.helper_homes.get(name, RUNTIME)
        return self.imports.use(home, name)

    def helper(self, name: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.runtime(name), [*arguments], [])

    def builtin(self, name: str) -> ast.expr:
        """One too rare for `BUILTINS`. It is imported if a variable hides it."""
        is_hidden = name in self.chunk.source_names or name in self.imports.generated
        return self.imports.use("builtins" if is_hidden else THIS_MODULE, name)

    def library(self, member: Member) -> ast.expr:
        table, _, name = member.name.partition(".")
        if member.home:
            return self.imports.use(member.home, legal(name or table))
        node = self.imports.use(LIBRARY, legal(table))
        return build.attribute(node, legal(name)) if name else node

    def constant(
        self, key: object, hint: str, make: Callable[[], ast.expr]
    ) -> ast.Name:
        """A name for a value that the module makes once, before anything else."""
        if key not in self.constants:
            name, number = hint, 1
            while name in self.imports.origins or name in self.chunk.source_names:
                number += 1
                name = f"{hint}_{number}"
            self.constants[key] = self.imports.use(THIS_MODULE, name).id, make()
        return build.name(self.constants[key][0])

    def name_of(self, temporary: ir.Temporary) -> str:
        name = self.temporaries.get(temporary)
        if name is None:
            name = self.temporaries[temporary] = self.frame.names.fresh(temporary.hint)
        return name

    # The hooks.

    def coerce(self, node: ir.Expression, code: ast.expr, static: int) -> ast.expr:
        """A node's code, with a static type that covers what is proven of it."""
        return code

    def held_as(self, node: ir.Expression, code: ast.expr, place: Type) -> ast.expr:
        """The same, for a place that holds values of a type."""
        return code

    def annotation(self, static: int) -> ast.expr | None:
        return None

    def annotation_of(self, storage: Storage) -> ast.expr | None:
        return None

    def is_callable(self, node: ir.Expression) -> bool:
        """Whether Python may call it as it is."""
        return node.type.kinds == FUNCTION

    def is_indexable(self, node: ir.Expression) -> bool:
        """Whether Python may index a value that has a native form as it is."""
        return not node.type.may_be(NIL)

    def own_names(self, scope: FunctionScope) -> set[str]:
        """The names of the source that a function's temporaries must avoid."""
        return self.chunk.source_names

    def parameter_static(self, signature: ir.Signature, position: int) -> int:
        return ANY_KIND

    def function_body(self, function: ir.Function) -> None:
        self.emit_all(function.body)

    def loop_body(self, body: Body) -> list[ast.stmt]:
        return self.block(body)

    def finish_definition(self, definition: ast.FunctionDef) -> None:
        """Sees the `def` of the present frame, once it is whole."""
