"""The state of one lowering."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Final, Literal, TypeVar

from intopy.emit import build
from intopy.emit.jumps import Jumps, Loop
from intopy.emit.names import Imports, Namespace
from intopy.emit.positions import SiteTable
from intopy.emit.sequencing import Sequencer, has_effects
from intopy.emit.translation import Options
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.comments import CommentQueue
from intopy.languages.scheme.names import RESERVED, class_name, python_name
from intopy.languages.scheme.primitives import RUNTIME
from intopy.languages.scheme.reading import Span
from intopy.runtime.scheme.values import Value
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

Marked = TypeVar("Marked", bound=ast.AST)

# A first assignment of one of these needs no annotation.
_INFERRED_BY_MYPY: Final = (k.NATURAL, k.INT, k.BOOL, k.PAIR, k.STRING, k.CHAR, k.BOX)


@dataclass(frozen=True, slots=True)
class Operand:
    expression: ast.expr
    kinds: k.Kinds
    # Evaluating it later gives the same value, and has no effect.
    is_stable: bool = False

    def within(self, bound: k.Kinds) -> bool:
        return k.within(self.kinds, bound)


@dataclass(frozen=True, slots=True)
class Destination:
    """What becomes of a value, and the loop to leave once it has."""

    action: Literal["return", "assign", "discard"]
    name: str = ""
    leaving: Loop | None = None


RETURN: Final = Destination("return")
DISCARD: Final = Destination("discard")


class ModuleNames:
    """The names of a module, which outlast one lowering at the REPL."""

    def __init__(self) -> None:
        self.source_names: set[str] = set()
        self.imports = Imports(self.source_names, "scheme")
        self.names = Namespace(self.imports, RESERVED, self.source_names)
        # Constants and classes, which any function may come to mention.
        self.shared: set[str] = set()


@dataclass(slots=True)
class FunctionState:
    """The Python function being written, or the module's top level."""

    function: nodes.Lambda | None
    names: Namespace
    jumps: Jumps
    loops: dict[nodes.Loop, Loop] = field(default_factory=dict)
    # The variables that a `for` steps by itself.
    counters: set[nodes.Variable] = field(default_factory=set)
    declarations: list[ast.stmt] = field(default_factory=list)
    declared: set[nodes.Variable] = field(default_factory=set)
    outer_assigned: dict[nodes.Variable, None] = field(default_factory=dict)


def wanted_name(variable: nodes.Variable) -> str:
    return (class_name if variable.is_class else python_name)(variable.name)


class Lowering:
    def __init__(
        self,
        source: Source,
        options: Options,
        module: ModuleNames,
        comments: CommentQueue,
    ) -> None:
        self.source = source
        # Code that is compiled directly, unlike a file, need not pass mypy.
        self.is_direct = options.is_direct
        self.is_optimised = options.optimise
        # No string can ever change, so each holds its text as it is.
        self.are_strings_constant = False
        self.module = module
        self.comments = comments
        self.sites = SiteTable()
        self.out = Sequencer(self.save, has_effects)
        self.descent = Descent()
        self.current = FunctionState(None, module.names, Jumps(module.names.fresh))
        # How many expressions enclose the one being lowered, in its statement.
        self.nesting = 0
        self.span: Span | None = None
        self.records: list[nodes.Record] = []
        self.constants: list[ast.stmt] = []
        self.constant_names: dict[object, str] = {}
        # For `eval`: constants that are put in the globals as the objects they are.
        self.injected: dict[str, Value] | None = None

    def mark(self, node: Marked) -> Marked:
        span = self.span
        if span is None or not span.end:
            return node
        names = () if span.source is self.source else (span.source.name,)
        return self.sites.mark(node, span.source.line_of(span.start), names)

    def emit(self, *statements: ast.stmt) -> None:
        self.out.statements += map(self.mark, statements)

    def runtime(self, module: str, name: str) -> ast.Name:
        return self.module.imports.use(f"{RUNTIME}.{module}", name)

    def helper(self, module: str, name: str, *arguments: ast.expr) -> ast.expr:
        return build.call(self.runtime(module, name), *arguments)

    def name(self, variable: nodes.Variable) -> str:
        """Names a variable in the current function, unless it has a name already."""
        if not variable.python_name:
            wanted, names = wanted_name(variable), self.current.names
            is_taken = (
                wanted in self.module.imports.origins or wanted in self.module.shared
            )
            chosen = names.fresh(wanted) if is_taken else names.claim(wanted)[0]
            variable.python_name = chosen
        return variable.python_name

    def annotation(self, kinds: k.Kinds) -> ast.expr | None:
        if self.is_direct:
            return None
        kinds = k.widened(kinds or k.ANY)
        if kinds == k.ANY:
            return self.runtime("values", "Value")
        members: list[ast.expr] = []
        for record in self.records:
            if kinds & record.kinds:
                members.append(build.name(record.variable.python_name))
        for name, mask in k.NAMES.items():
            if kinds & mask == mask or (mask == k.INT and kinds & mask):
                kinds &= ~mask
                is_ours = name[0].isupper() and name != "None"
                members.append(
                    self.runtime("values", name) if is_ours else build.name(name)
                )
        if kinds & k.FALSE:
            literal = self.module.imports.use("typing", "Literal")
            members.append(build.subscript(literal, ast.Constant(False)))
        return build.union(members)

    def bind(
        self, name: str, kinds: k.Kinds, value: Operand, is_shared: bool = False
    ) -> None:
        """A first assignment."""
        is_inferred = (
            kinds in _INFERRED_BY_MYPY and value.kinds != k.NOTHING and not is_shared
        )
        annotation = None if is_inferred else self.annotation(kinds)
        self.emit(build.assign(name, value.expression, annotation))

    def declare(self, name: str, kinds: k.Kinds) -> None:
        """A bare annotation. Directly compiled code needs it too, for `nonlocal`."""
        annotation = self.annotation(kinds) or ast.Constant(None)
        self.emit(ast.AnnAssign(build.target(name), annotation, None, 1))

    def save(self, operand: Operand) -> Operand:
        name = self.current.names.fresh("value")
        self.emit(build.assign(name, operand.expression))
        return Operand(build.name(name), operand.kinds, True)

    def may_expand(self, *operands: Operand) -> bool:
        """Whether to inline a call. A file does so only if that needs no temporary."""
        return self.is_direct or (
            self.is_optimised
            and all(
                each.is_stable and isinstance(each.expression, ast.Name | ast.Constant)
                for each in operands
            )
        )

    def hides_type(self, expression: ast.expr) -> bool:
        """A type checker narrows no `(name := ...)` that has a lambda in it."""
        return not self.is_direct and any(
            type(n) is ast.Lambda for n in ast.walk(expression)
        )

    def twice(self, expression: ast.expr) -> tuple[ast.expr, ast.expr]:
        """An expression to evaluate, and one that gives its value again just after."""
        if isinstance(expression, ast.Name):
            return expression, build.name(expression.id)
        if isinstance(expression, ast.Constant):
            return expression, ast.Constant(expression.value)
        name = self.current.names.fresh("value")
        return ast.NamedExpr(build.target(name), expression), build.name(name)
