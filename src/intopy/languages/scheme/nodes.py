"""The core tree, which every form expands to. Each variable is bound exactly once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, assert_never

from intopy.languages.scheme.kinds import ANY, NOTHING, Kinds
from intopy.languages.scheme.primitives import Primitive, primitive
from intopy.languages.scheme.reading import Span
from intopy.runtime.scheme.values import Value


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    is_assigned: bool = False
    # Code that this translation can't see may use its value.
    is_exported: bool = False
    # Such code may assign it too, as at the REPL.
    is_open: bool = False
    # The procedure that it always holds.
    function: Lambda | None = None
    # The function that it lives in, or None for the module.
    owner: Lambda | None = None
    is_captured: bool = False
    is_class: bool = False
    kinds: Kinds = NOTHING
    python_name: str = ""


@dataclass(slots=True, eq=False)
class Record:
    variable: Variable
    fields: list[Variable]
    # Those that the constructor takes.
    given: list[Variable]
    kinds: Kinds = ANY


@dataclass(slots=True, eq=False)
class _Node:
    span: Span | None = field(default=None, kw_only=True)
    kinds: Kinds = field(default=ANY, kw_only=True)


@dataclass(slots=True, eq=False)
class Constant(_Node):
    value: Value


@dataclass(slots=True, eq=False)
class Reference(_Node):
    variable: Variable


@dataclass(slots=True, eq=False)
class Builtin(_Node):
    primitive: Primitive


@dataclass(slots=True, eq=False)
class Assign(_Node):
    variable: Variable
    value: Node


@dataclass(slots=True, eq=False)
class Define(_Node):
    """An item of a block. With no value, it only declares."""

    variable: Variable
    value: Node | None


@dataclass(slots=True, eq=False)
class DefineRecord(_Node):
    record: Record


@dataclass(slots=True, eq=False)
class If(_Node):
    test: Node
    consequent: Node
    alternative: Node


@dataclass(slots=True, eq=False)
class Or(_Node):
    first: Node
    second: Node


@dataclass(slots=True, eq=False)
class Lambda(_Node):
    parameters: list[Variable]
    body: Node
    # The last parameter takes a list of the remaining arguments.
    is_variadic: bool = False
    name: str = "procedure"
    result: Variable = field(default_factory=lambda: Variable("result"))
    # Not all of its calls are known.
    escapes: bool = True
    free: dict[Variable, None] = field(default_factory=dict)
    # Those of `free` that are copied when it is made, since a loop rebinds them.
    copied: list[Variable] = field(default_factory=list)

    def accepts(self, count: int) -> bool:
        wanted = len(self.parameters)
        return count >= wanted - 1 if self.is_variadic else count == wanted


@dataclass(slots=True, eq=False)
class Call(_Node):
    callee: Node
    arguments: list[Node]
    # A tail call that may recur without bound.
    needs_trampoline: bool = False


@dataclass(slots=True, eq=False)
class Operation(_Node):
    """On a record, whose type is the first argument, or on a box, which has none."""

    action: Literal["make", "test", "get", "set"]
    record: Record | None
    slot: Variable | None
    arguments: list[Node]


@dataclass(slots=True, eq=False)
class Block(_Node):
    items: list[Node]
    # Its definitions are in scope throughout, as in `letrec*`.
    is_recursive: bool = False


@dataclass(slots=True, eq=False)
class Loop(_Node):
    """With no initial values, its variables are the parameters of its function."""

    variables: list[Variable]
    initial: list[Node]
    body: Node


@dataclass(slots=True, eq=False)
class Jump(_Node):
    loop: Loop
    arguments: list[Node]


Node: TypeAlias = (
    Constant
    | Reference
    | Builtin
    | Assign
    | Define
    | DefineRecord
    | If
    | Or
    | Lambda
    | Call
    | Operation
    | Block
    | Loop
    | Jump
)


def children(node: Node) -> Sequence[Node]:
    """In the order of evaluation."""
    match node:
        case Reference() | Constant() | Builtin() | DefineRecord():
            return ()
        case Call():
            return node.callee, *node.arguments
        case If():
            return node.test, node.consequent, node.alternative
        case Block():
            return node.items
        case Define() | Assign():
            return () if node.value is None else (node.value,)
        case Lambda():
            return (node.body,)
        case Or():
            return node.first, node.second
        case Operation() | Jump():
            return node.arguments
        case Loop():
            return *node.initial, node.body
        case _:
            assert_never(node)


def set_children(node: Node, new: list[Node]) -> None:
    match node:
        case Reference() | Constant() | Builtin() | DefineRecord():
            pass
        case Call():
            node.callee, *node.arguments = new
        case If():
            node.test, node.consequent, node.alternative = new
        case Block():
            node.items = new
        case Define() | Assign():
            if new:
                node.value = new[0]
        case Lambda():
            node.body = new[0]
        case Or():
            node.first, node.second = new
        case Operation() | Jump():
            node.arguments = new
        case Loop():
            *node.initial, node.body = new
        case _:
            assert_never(node)


def walk(root: Node, into_functions: bool = True) -> Iterator[Node]:
    """Parents first, and in the order of evaluation."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if into_functions or type(node) is not Lambda:
            pending += reversed(children(node))


def rewrite(root: Node, change: Callable[[Node], Node]) -> None:
    """Replaces each node beneath the root, children first."""
    for node in reversed(list(walk(root))):
        if old := children(node):
            set_children(node, list(map(change, old)))


def leaves(root: Node) -> Iterator[Node]:
    """The expressions in tail position that hold no others in tail position."""
    pending = [root]
    while pending:
        node = pending.pop()
        if type(node) is If:
            pending += node.alternative, node.consequent
        elif type(node) is Or:
            yield Constant(True)  # Stands for the first value, which is tested.
            pending.append(node.second)
        elif type(node) is Block:
            pending.append(node.items[-1])
        elif type(node) is Loop:
            pending.append(node.body)
        else:
            yield node


def invoke(name: str, *arguments: Node, span: Span | None = None) -> Call:
    return Call(Builtin(primitive(name)), list(arguments), span=span)


def primitive_of(node: Node) -> Primitive | None:
    """The built-in procedure that a node calls, with a fitting number of arguments."""
    if type(node) is Call and type(node.callee) is Builtin:
        called = node.callee.primitive
        return called if len(node.arguments) in called.counts else None
    return None


def function_of(node: Node) -> Lambda | None:
    """The known procedure that a node calls, with a fitting number of arguments."""
    if type(node) is Call and type(node.callee) is Reference:
        called = node.callee.variable.function
        return called if called and called.accepts(len(node.arguments)) else None
    return None


def bound_by(node: Node) -> Sequence[Variable]:
    if type(node) is Define:
        return (node.variable,)
    if type(node) is Lambda:
        return node.parameters
    if type(node) is Loop:
        return node.variables
    return (node.record.variable,) if type(node) is DefineRecord else ()


def is_constant(node: Node, value: Value) -> bool:
    return type(node) is Constant and node.value is value
