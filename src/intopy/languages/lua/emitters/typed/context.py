"""What the parts of the typed emitter share.

An expression has three spellings: `typed` in its own Python type, `given` in a type
that is asked for, and `value` as exact code holds it. The readable emitter's handlers
call the last, so they still serve for whatever is dynamic.
"""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Final, Literal, NamedTuple

from intopy.emit import build
from intopy.emit.names import Imports
from intopy.languages.lua.emitters.plain.context import Frame
from intopy.languages.lua.emitters.readable import ReadableEmitter
from intopy.languages.lua.emitters.typed.narrowing import Checks
from intopy.languages.lua.emitters.typed.package import BUILTINS, Package
from intopy.languages.lua.inferred.types import DYNAMIC, Type, Values
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.types.lattice import ANY_KIND, MAX_INTEGER, TABLE

BORDER: Final = "intopy.ported"
# Those of its names that load Lua's runtime, and that depend on how strings are held.
CONVERSIONS: Final = frozenset(
    {"as_key", "error_value", "expect", "open_module", "to_lua", "unpadded"}
)


class Typed(NamedTuple):
    """Code, and the type that mypy sees in it, which may be wider than its values'."""

    code: ast.expr
    type: Type
    # mypy finds that type with no annotation to go by, as it can't for `[]`.
    is_evident: bool = True


def beyond_64_bits(value: Type) -> Type:
    """Dynamic code gets such an integer only through `to_lua`, which checks it."""
    return value if value.is_dynamic else value._replace(high=MAX_INTEGER + 1)


class Packed(NamedTuple):
    """The code for a list of values, and how it holds them.

    "none" is None, "one" is bare, "tuple" has just its items, "rest" is a tuple of any
    length, and "results" is as in exact code.
    """

    code: ast.expr
    values: Values
    form: Literal["none", "one", "tuple", "rest", "results"]
    is_evident: bool = True


@dataclass(slots=True)
class Scope:
    """What the typed emitter adds to a `Frame`."""

    # The variables of outer functions, or of the module, that it assigns.
    assigned: dict[ir.Local, None]
    cls: linked.Class | None = None
    is_initialiser: bool = False
    # Fields that their first store is to annotate.
    undeclared_fields: frozenset[str] = frozenset()
    name: str = ""


class Spelling(ReadableEmitter):
    """The parts call each other through it, so that none imports in a circle."""

    # Each takes an emitter, and a node of the class that it is listed under.
    typed_expressions: ClassVar[Mapping[type, Callable[[Any, Any], Typed]]]
    scope: Scope
    module_frame: Frame

    def __init__(self, package: Package, module: linked.Module) -> None:
        super().__init__(module.chunk)
        self.has_own_environments = False
        self.package, self.module, self.types = package, module, package.typing
        self.own = package.taken[module]
        self.imports = Imports(module.chunk.source_names | BUILTINS | self.own, "lua")
        self.checks = Checks()
        # The function that declares each variable, or None for the module.
        self.owners: dict[ir.Local, Frame | None] = {}
        # The temporaries that hold lists of values.
        self.held_lists: dict[ir.Expression, Packed] = {}
        # Names that hide Python's own here.
        self.hidden = self.own & BUILTINS
        # Imports that only annotations need, and modules with effects that go first.
        self.annotation_imports: dict[str, tuple[str, str]] = {}
        self.early_modules: set[linked.Module] = set()
        self.imported_modules: set[linked.Module] = set()
        # Dynamic variables that mypy may have narrowed.
        self.narrowed_values: set[ir.Local] = set()
        # Functions that a factory makes, so mypy sees only a `Callable`.
        self.made_afresh: set[ir.Local] = set()
        # Variables whose names may be used again, by others that are declared alike.
        self.reusable: dict[ir.Local, Hashable] = {}
        # The present code is within a `class`, where Python renames `__name`.
        self.in_class = False
        self.uses_globals = False
        self.shared_names: dict[tuple[object, str], str] = {}
        # The values of each `for` whose holder is not needed.
        self.loop_sources: dict[ir.Expression, ir.Expression] = {}
        # Functions whose last parameter is `*_`.
        self.frames_with_surplus: set[ir.Function] = set()
        self.parameter_types: list[Type] = []
        self.type_names = {
            name
            for each, name in package.names.items()
            if package.homes[each] is module and not isinstance(each, ir.Local)
        }
        # Annotations that stand in strings, whose names must still be imported.
        self.quoted: list[ast.expr] = []
        # Lengths and positions that count characters, where Lua's count bytes.
        self.character_counts = 0
        # Tuples that copy a list, each with that list, which a `*` may take instead.
        self.copied_lists: dict[ast.expr, ast.expr] = {}
        # What inference found for the expression that each piece of code stands for.
        self.code_types: dict[ast.AST, Type] = {}
        # Variables that their first assignment is to declare.
        self.undeclared: set[ir.Local] = set()
        # Calls that mypy knows not to return.
        self.exits: set[ast.stmt] = set()

    @abstractmethod
    def convert(self, value: Typed, wanted: Type) -> ast.expr:
        """Code of a type, from a value that is proven or checked to have it."""

    @abstractmethod
    def packed(self, node: ir.Expression, wants_all: bool = True) -> Packed:
        """For an expression that may be a list of values."""

    @abstractmethod
    def condition(self, node: ir.Expression) -> ast.expr:
        """Something that Python takes as true just when Lua takes the value so."""

    def typed(self, node: ir.Expression) -> Typed:
        value = self.typed_expressions[type(node)](self, node)
        self.code_types[value.code] = self.types[node]
        if isinstance(node, (ir.Index, linked.ModuleRead)) or (
            type(node) is ir.Read and node.local.variable.is_assigned_by_closure
        ):
            self.checks.changeable[value.code] = self.types[node].kinds
        if node in self.types.oversized:
            return value._replace(type=beyond_64_bits(value.type))
        return value

    def given(self, node: ir.Expression, wanted: Type) -> ast.expr:
        return self.convert(self.typed(node), wanted)

    def used(self, node: ir.Expression, kinds: int) -> ast.expr:
        """For an operation that fails in Lua unless its operand has these kinds."""
        return self.given(node, self.types[node].only(kinds))

    def value(self, node: ir.Expression) -> ast.expr:
        if type(node) is ir.Spread or type(node) is ir.CheckedField:
            return self.expressions[type(node)](self, node)
        return self.given(node, DYNAMIC)

    def values(self, nodes: Sequence[ir.Expression]) -> list[ast.expr]:
        return [*map(self.value, nodes)]

    def static_of(self, node: ir.Expression) -> int:
        is_view = type(node) is ir.Read and node.local is self.chunk.environment
        return TABLE if is_view else ANY_KIND

    def is_dynamic(
        self, node: ir.Expression | ir.Statement, *operands: ir.Expression
    ) -> bool:
        """Code that no run reaches has no types, so it is dynamic too."""
        return node in self.types.dynamic or any(
            self.types[each].truthy().is_never for each in operands
        )

    def runs_code(self, *nodes: ir.Expression) -> bool:
        """Whether evaluating them may change anything."""
        types = self.types
        return any(
            each in types.dynamic
            or each in types.callees
            or type(each) is ir.Call
            and each not in types.pure
            for each in subexpressions(nodes)
        )

    def builtin(self, name: str) -> ast.expr:
        if name in self.hidden:
            return self.standard("builtins", name)
        return build.name(name)

    def python(self, name: str, *arguments: ast.expr) -> ast.Call:
        """A call of a builtin such as "len", or of a function such as "math.sqrt"."""
        module, _, function = name.rpartition(".")
        callee = self.imports.use(module, function) if module else self.builtin(name)
        return build.call(callee, *arguments)

    def standard(self, module: str, name: str) -> ast.Attribute:
        """Something of a module that is imported whole, as in `re.compile`."""
        return build.attribute(self.imports.use("", module), name)

    def ported(self, name: str) -> ast.Name:
        """Something of the runtime for typed code."""
        is_shared = self.types.has_text or name not in CONVERSIONS
        module = BORDER if is_shared else f"{BORDER}.byte_strings"
        return self.imports.use(module, name)

    def support(self, name: str, *arguments: ast.expr) -> ast.Call:
        return build.call(self.ported(name), *arguments)

    def twice(self, code: ast.expr, hint: str = "value") -> tuple[ast.expr, ast.expr]:
        """Code that evaluates something, and code that then reads it again."""
        if is_path(code) or type(code) is ast.Constant:
            return code, copy_of(code)
        if type(code) is ast.NamedExpr:
            return code, build.name(code.target.id)
        name = self.frame.names.fresh(hint)
        return ast.NamedExpr(build.target(name), code), build.name(name)

    def shared_name(self, hint: str) -> str:
        """One for the whole function, for values of one type that are read at once."""
        names = self.frame.names
        if (names, hint) not in self.shared_names:
            self.shared_names[names, hint] = names.fresh(hint)
        return self.shared_names[names, hint]

    @contextmanager
    def capturing(self) -> Iterator[list[ast.stmt]]:
        """Collects what is emitted meanwhile."""
        outer, self.out.statements = self.out.statements, []
        yield self.out.statements
        self.out.statements = outer

    def save(self, code: ast.expr, hint: str = "value") -> ast.expr:
        """Evaluates something now, in a statement of its own."""
        name = self.frame.names.fresh(hint)
        self.emit(build.assign(name, code))
        return build.name(name)


def is_path(code: ast.expr) -> bool:
    """Whether it only reads a variable, or a field of one."""
    while type(code) is ast.Attribute:
        code = code.value
    return type(code) is ast.Name


def copy_of(code: ast.expr) -> ast.expr:
    if type(code) is ast.Attribute:
        return build.attribute(copy_of(code.value), code.attr)
    return build.name(code.id) if type(code) is ast.Name else code
