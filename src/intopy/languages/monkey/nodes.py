"""Monkey's syntax tree. Nodes compare by identity, so passes key results on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

InfixOperator: TypeAlias = Literal["+", "-", "*", "/", "<", ">", "==", "!="]


@dataclass(slots=True, eq=False)
class Node:
    """`start` and `end` are those of the token that an error here should point at."""

    start: int
    end: int


@dataclass(slots=True, eq=False)
class Integer(Node):
    value: int
    text: str


@dataclass(slots=True, eq=False)
class Boolean(Node):
    value: bool


@dataclass(slots=True, eq=False)
class String(Node):
    value: str


@dataclass(slots=True, eq=False)
class Name(Node):
    name: str


@dataclass(slots=True, eq=False)
class Prefix(Node):
    operator: Literal["-", "!"]
    operand: Expression


@dataclass(slots=True, eq=False)
class Infix(Node):
    operator: InfixOperator
    left: Expression
    right: Expression


@dataclass(slots=True, eq=False)
class If(Node):
    condition: Expression
    consequence: list[Statement]
    alternative: list[Statement] | None


@dataclass(slots=True, eq=False)
class Function(Node):
    parameters: list[str]
    body: list[Statement]


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Expression
    arguments: list[Expression]


@dataclass(slots=True, eq=False)
class Array(Node):
    elements: list[Expression]


@dataclass(slots=True, eq=False)
class Pair(Node):
    key: Expression
    value: Expression


@dataclass(slots=True, eq=False)
class Hash(Node):
    pairs: list[Pair]


@dataclass(slots=True, eq=False)
class Index(Node):
    container: Expression
    key: Expression


@dataclass(slots=True, eq=False)
class Quote(Node):
    """`quote(template)`, which is an ordinary call until macros have been expanded."""

    template: Expression


@dataclass(slots=True, eq=False)
class Unquote(Node):
    """`unquote(value)`, which is only found in a template."""

    value: Expression


Expression: TypeAlias = (
    Integer
    | Boolean
    | String
    | Name
    | Prefix
    | Infix
    | If
    | Function
    | Call
    | Array
    | Hash
    | Index
    | Quote
    | Unquote
)


@dataclass(slots=True, eq=False)
class Let(Node):
    name: str
    value: Expression


@dataclass(slots=True, eq=False)
class Return(Node):
    value: Expression


Statement: TypeAlias = Let | Return | Expression


@dataclass(slots=True, eq=False)
class Macro(Node):
    name: str
    function: Function


@dataclass(slots=True, eq=False)
class Program:
    macros: list[Macro]
    body: list[Statement]


Same = TypeVar("Same", bound=Node)


def children(node: Node) -> Iterator[Node]:
    """In the order in which they are written."""
    for name in node.__match_args__:
        member: object = getattr(node, name)
        for child in member if isinstance(member, list) else (member,):
            if isinstance(child, Node):
                yield child


def rebuilt(node: Same, change: Callable[[Node], Node]) -> Same:
    """A copy, with each child changed in the order in which they are written."""

    def changed(member: object) -> object:
        if isinstance(member, list):
            return [changed(each) for each in member]
        return change(member) if isinstance(member, Node) else member

    make: Callable[..., Same] = type(node)
    return make(*[changed(getattr(node, name)) for name in node.__match_args__])


def reachable(block: list[Statement]) -> Iterator[Statement]:
    """A block's statements, as far as its first `return`."""
    for statement in block:
        yield statement
        if isinstance(statement, Return):
            break


def unquotes(quote: Quote) -> list[Unquote]:
    """The holes of a template, in order."""
    found = []
    pending: list[Node] = [quote.template]
    while pending:
        node = pending.pop()
        if isinstance(node, Unquote):
            found.append(node)
        else:
            pending += reversed(list(children(node)))
    return found
