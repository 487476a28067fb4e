"""What every part of the lowering shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from intopy.emit.comments import ElementComments
from intopy.emit.sequencing import Sequencer
from intopy.emit.translation import Options
from intopy.languages.lua.analysis.facts import AnyCall, Facts
from intopy.languages.lua.analysis.usage import Usage
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import boxed
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.lowering.comments import CommentCursor
from intopy.languages.lua.lowering.conventions import Conventions
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.constants import Constants
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import Type
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

# CPython and black recurse over expressions, so deeper ones are cut into statements.
_MAX_NESTING: Final = 16


class JumpTarget(NamedTuple):
    """Where a jump goes."""

    label: ir.Label
    action: Literal["break", "continue"]
    hint: str
    # Among tangled labels: the temporary that says where to resume, and its value.
    selector: tuple[ir.Temporary, int] | None = None


class Step(NamedTuple):
    """Something to lower in a statement's place."""

    start: int
    lower: Callable[[], None]


@dataclass(slots=True)
class Frame:
    """A function that is being lowered."""

    scope: FunctionScope
    signature: ir.Signature
    is_module: bool
    destinations: dict[nodes.Label, JumpTarget] = field(default_factory=dict)
    # The enclosing labels, and those among them that are loops of the source.
    labels: list[ir.Label] = field(default_factory=list)
    loops: list[ir.Label] = field(default_factory=list)
    restart: ir.Label | None = None
    # For the loop about to be lowered, when a label right after it needs to know.
    next_loop: ir.Label | None = None
    # Enclosing blocks with a value to close, where a call is never a tail call.
    closings: int = 0
    # The variables of the enclosing blocks.
    declared: list[ir.Local] = field(default_factory=list)
    # The temporaries of the statements under way, if they must be cleared.
    temporaries: list[ir.Temporary] = field(default_factory=list)


class Lowering(ABC):
    """The parts call each other through it, so that none imports in a circle."""

    frame: Frame

    def __init__(
        self,
        source: Source,
        chunk: nodes.Chunk,
        scopes: Scopes,
        facts: Facts,
        primitives: Primitives,
        options: Options,
    ) -> None:
        self.source = source
        self.scopes = scopes
        self.facts = facts
        self.primitives = primitives
        self.is_readable = options.is_readable
        # Whether a loop must close a value from `__pairs`. A port's raises instead.
        self.may_close_pairs = (
            primitives.version.pairs_results > 3
            and not (options.is_typed or options.recorded_as)
            and not (
                facts.is_whole_program
                and all(it.name != "setmetatable" for it in facts.library.values())
            )
        )
        self.keeps_spans = options.is_readable or options.recorded_as is not None
        self._file = options.recorded_as or source.name
        self.usage = Usage()
        if self.is_readable:
            self.usage.learn(chunk, scopes)
        self.limits = options.limits
        # A measure of memory sees only what is in a variable, and all that is there.
        # So operands go into temporaries, and each variable is cleared after its use.
        self.counts_memory = self.limits is not None and self.limits.counts_memory
        attributes = {each.attribute for each in scopes.declared}
        self.closes = "close" in attributes
        self.folds_constants = "const" in attributes
        self.constants = Constants(scopes, primitives)
        self.conventions = Conventions(scopes, facts)
        # See `yields`; None until it is needed.
        self.directly_run: set[nodes.Function] | None = None
        kept = None if options.is_direct else chunk.comments
        self.comments = CommentCursor(source, kept)
        self.out = Sequencer(self.save, _has_effects)
        self.descent = Descent()
        self.locals: dict[Variable, ir.Local] = {}
        self.gotos: dict[nodes.Label, list[nodes.Goto]] = {}
        for goto, label in scopes.labels.items():
            self.gotos.setdefault(label, []).append(goto)
        # How deep the present expression is in its statement.
        self.nesting = 0
        self.line = 1
        # What the present statement defines or acts on, to tell its functions apart.
        self.subject = ""

    @abstractmethod
    def expression(self, expression: nodes.Expression, hint: str = "") -> ir.Expression:
        """Its first value, maybe unboxed. `hint` names any function that it defines."""

    @abstractmethod
    def call(self, call: AnyCall) -> ir.Expression:
        """All of its results: an `ir.Call`, or else the one value that it comes to."""

    @abstractmethod
    def statement(self, statement: nodes.Statement) -> None: ...

    @abstractmethod
    def function_body(self, block: nodes.Block) -> None: ...

    @abstractmethod
    def block(
        self, block: nodes.Block, loop: ir.Label | None = None, last: Step | None = None
    ) -> Body:
        """`loop` is the one whose body this is. `last` ends it, within its scope."""

    def value(self, expression: nodes.Expression, hint: str = "") -> ir.Expression:
        value = self.expression(expression, hint)
        return boxed(value) if value.is_unboxed else value

    def values(self, *expressions: nodes.Expression) -> list[ir.Expression]:
        return self.out.extend([], expressions, self.value)

    def span(self, node: nodes.Node) -> ir.Span | None:
        if not self.keeps_spans:
            return None
        return ir.Span(self._file, node.start, node.end)

    def emit(self, statement: ir.Statement) -> None:
        self.out.statements.append(statement)

    def temporary(self, hint: str, proven: Type) -> ir.Temporary:
        """For a value that only the present statement needs."""
        temporary = ir.Temporary(proven, ir.STABLE, hint)
        if self.counts_memory:
            self.frame.temporaries.append(temporary)
        return temporary

    def save(self, value: ir.Expression, hint: str = "value") -> ir.Expression:
        """Evaluates an expression now."""
        temporary = self.temporary(hint, value.type)
        temporary.is_unboxed, temporary.span = value.is_unboxed, value.span
        self.emit(ir.Save(self.line, temporary, value))
        return temporary

    def clear_temporaries(self, count: int) -> None:
        """Drops the values of all but the first `count`."""
        temporaries = self.frame.temporaries
        if len(temporaries) > count:
            self.emit(ir.Clear(self.line, temporaries[count:]))
            del temporaries[count:]

    def unnest(self, value: ir.Expression) -> ir.Expression:
        """Ends a level of nesting."""
        is_due = self.nesting % _MAX_NESTING == 0
        # No operand may wait unseen on Python's stack while Lua code runs.
        is_due |= self.counts_memory and value.effect == ir.EFFECTFUL
        if is_due and not value.is_stable:
            value = self.save(value)
        self.nesting -= 1
        return value

    def comments_among(
        self, start: int, parts: Sequence[nodes.Node], end: int
    ) -> list[ElementComments] | None:
        """Those in a list of arguments or fields, which only readable code keeps."""
        return self.comments.among(start, parts, end) if self.is_readable else None

    def jump(self, destination: JumpTarget) -> ir.Jump:
        label, labels = destination.label, self.frame.labels
        for crossed in labels[labels.index(label) + 1 :]:
            crossed.is_left = True
        label.is_left |= destination.action == "break"
        label.is_continued |= destination.action == "continue"
        return ir.Jump(self.line, label, destination.action, destination.hint)

    def declare(self, variable: Variable) -> ir.Local:
        """Decides how a variable is stored."""
        local = ir.Local(variable, self.facts.type_of_variable(variable))
        local.span = self.span(variable.binding)
        self.locals[variable] = local
        if variable.captured_by:
            known = self.facts.functions.get(variable)
            local.signature = known and self.conventions.signature_of(known)
            local.is_fresh = self.conventions.is_fresh(variable)
            local.is_exposed = not self.facts.is_whole_program and variable.is_upvalue
            local.is_cell = local.is_fresh and (
                variable.is_assigned
                or (variable.is_shared and local.is_exposed and known is None)
            )
        if self.is_readable:
            local.calls = self.usage.calls[variable]
            local.indexings = self.usage.indexings_once_settled(variable, None)
        return local

    def is_stable(self, variable: Variable) -> bool:
        """Whether nothing that the present statement calls can assign it."""
        return not variable.is_assigned or (
            variable.owner is self.frame.scope and not variable.is_assigned_by_closure
        )

    def read(self, variable: Variable, proven: Type) -> ir.Read:
        local = self.locals[variable]
        is_stable = not variable.is_assigned or self.is_stable(variable)
        node = ir.Read(proven, ir.STABLE if is_stable else ir.PURE, local)
        node.is_unboxed = local.is_unboxed
        return node

    def release(self, count: int) -> Body:
        """Ends the scope of all but the first `count` of the function's variables."""
        declared = self.frame.declared
        if len(declared) == count:
            return []
        ended, declared[count:] = declared[count:], []
        return [ir.Release(self.line, ended)]


def _has_effects(statements: Body) -> bool:
    for statement in statements:
        if type(statement) is not ir.Define and type(statement) is not ir.Comment:
            return True
    return False
