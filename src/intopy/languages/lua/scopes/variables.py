"""What scope analysis learns: which variable each name means, and who shares it."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.syntax import nodes
from intopy.runtime.lua.core.values import Value


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    binding: nodes.Binding
    # With it, the `repr` of one node of the IR would run to megabytes.
    owner: FunctionScope = field(repr=False)
    # The expression that its declaration gives it, if it has one to itself.
    initializer: nodes.Expression | None = None
    # Declared inside a loop of its owner, or under a label that a goto returns to.
    is_in_loop: bool = False
    # How many of its owner's loops surround its scope.
    loops: int = 0
    # A `global` declaration, which only hides variables, and is in no `Scopes`.
    is_global: bool = False
    is_read_only: bool = False
    # A constant that Lua folds away, which takes no register and no upvalue.
    is_folded: bool = False
    # A `<const>` that is last in its statement, which alone Lua tries to fold.
    may_be_folded: bool = False
    # Assigned after its declaration, and assigned by a function other than its owner.
    is_assigned: bool = False
    is_assigned_by_closure: bool = False
    # The owner's own child functions that use it, themselves or through theirs.
    captured_by: list[FunctionScope] = field(default_factory=list, repr=False)
    # One of those functions may be made many times while it lives.
    is_captured_in_loop: bool = False
    # Later in the text than one of them, its owner reads it, or anything assigns it.
    is_read_after_capture: bool = False
    is_assigned_after_capture: bool = False
    # How often it is read, and how many of those reads only index it (`v.x`, `v[k]`,
    # to read or to store). Each global name counts as both for its `_ENV`.
    reads: int = 0
    indexings: int = 0
    # How many are the receiver of a method call.
    method_calls: int = 0
    # How many are a whole value of a `return`.
    direct_returns: int = 0

    @property
    def is_shared(self) -> bool:
        """Whether more than one closure may take it from its owner."""
        return len(self.captured_by) > 1 or self.is_captured_in_loop

    @property
    def is_upvalue(self) -> bool:
        return bool(self.captured_by) and not self.is_folded


@dataclass(slots=True, eq=False)
class FunctionScope:
    function: nodes.Function
    parent: FunctionScope | None
    # Its parameters and locals, in order of declaration.
    variables: list[Variable] = field(default_factory=list)
    # Outer variables that it or its children use, in Lua's order. A `<const>` whose
    # value is a literal is listed too, though Lua folds it away.
    upvalues: list[Variable] = field(default_factory=list)
    # Outer variables that its own statements assign.
    assigned_upvalues: list[Variable] = field(default_factory=list)
    returns: list[nodes.Return] = field(default_factory=list)
    uses_vararg: bool = False


@dataclass(slots=True, eq=False)
class Scopes:
    # The chunk's own `_ENV`, owned by the main function but not in its `variables`.
    environment: Variable
    declared: dict[nodes.Binding, Variable]
    # Every name is in one of these two; a global maps to the `_ENV` that holds it.
    locals: dict[nodes.Name, Variable]
    globals: dict[nodes.Name, Variable]
    # In order of appearance, the main function first.
    functions: dict[nodes.Function, FunctionScope]
    labels: dict[nodes.Goto, nodes.Label]
    # The value of each variable that Lua folds away, in a tuple of one.
    folded: dict[Variable | None, tuple[Value]] = field(default_factory=dict)
    # How many results are taken from a call, where that is not one; None for all.
    wanted: dict[nodes.Expression, int | None] = field(default_factory=dict)
