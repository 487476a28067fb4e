"""Lua's syntax tree.

Nodes compare by identity, so later passes key their results on them. Strings hold
one code point for each byte, as Lua strings do at run time. Each kind is
final, so that hot paths can tell them by `type`, which is far quicker than `match`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias, final

ArithmeticOperator: TypeAlias = Literal["+", "-", "*", "/", "//", "%", "^"]
BitwiseOperator: TypeAlias = Literal["&", "|", "~", "<<", ">>"]
ComparisonOperator: TypeAlias = Literal["==", "~=", "<", "<=", ">", ">="]
BinaryOperator: TypeAlias = (
    ArithmeticOperator
    | BitwiseOperator
    | ComparisonOperator
    | Literal["..", "and", "or"]
)
UnaryOperator: TypeAlias = Literal["-", "not", "#", "~"]
Attribute: TypeAlias = Literal["const", "close"]


@dataclass(slots=True, eq=False)
class Node:
    """`start` and `end` are offsets into the source text.

    `line` is the line that Lua blames when the node fails: usually an operator's own,
    the opening of a call's arguments, an index's key, the end of an assignment or of a
    comparison, and the first line of anything else. Layout must go by `start`.
    """

    start: int
    end: int
    line: int


@final
@dataclass(slots=True, eq=False)
class Comment(Node):
    """`text` is without the leading `--` and any long brackets."""

    text: str
    is_long: bool


@final
@dataclass(slots=True, eq=False)
class Binding(Node):
    """The declaration of a local variable or parameter."""

    name: str
    attribute: Attribute | None = None


@final
@dataclass(slots=True, eq=False)
class Block(Node):
    """Spans all the text between its delimiters; `line` is that of the closing one."""

    statements: list[Statement]


@final
@dataclass(slots=True, eq=False)
class Nil(Node):
    pass


@final
@dataclass(slots=True, eq=False)
class Boolean(Node):
    value: bool


@final
@dataclass(slots=True, eq=False)
class Number(Node):
    value: int | float


@final
@dataclass(slots=True, eq=False)
class String(Node):
    value: str


@final
@dataclass(slots=True, eq=False)
class Vararg(Node):
    pass


@final
@dataclass(slots=True, eq=False)
class Intrinsic(Node):
    """A function of `runtime.lua.intrinsics`, which only desugared code calls."""

    name: str


@final
@dataclass(slots=True, eq=False)
class Name(Node):
    name: str


@final
@dataclass(slots=True, eq=False)
class Index(Node):
    """`table[key]`, or `table.name` with a `String` key."""

    table: Expression
    key: Expression


@final
@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Expression
    arguments: list[Expression]


@final
@dataclass(slots=True, eq=False)
class MethodCall(Node):
    receiver: Expression
    method: String
    arguments: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Function(Node):
    """A method's `self` is among its parameters."""

    parameters: list[Binding]
    is_vararg: bool
    body: Block


@final
@dataclass(slots=True, eq=False)
class Field(Node):
    """An item of a table constructor; a positional one has no key."""

    key: Expression | None
    value: Expression


@final
@dataclass(slots=True, eq=False)
class Table(Node):
    fields: list[Field]


@final
@dataclass(slots=True, eq=False)
class Unary(Node):
    operator: UnaryOperator
    operand: Expression


@final
@dataclass(slots=True, eq=False)
class Binary(Node):
    operator: BinaryOperator
    left: Expression
    right: Expression


@final
@dataclass(slots=True, eq=False)
class Parenthesized(Node):
    inner: Expression


Expression: TypeAlias = (
    Nil
    | Boolean
    | Number
    | String
    | Vararg
    | Intrinsic
    | Name
    | Index
    | Call
    | MethodCall
    | Function
    | Table
    | Unary
    | Binary
    | Parenthesized
)


@final
@dataclass(slots=True, eq=False)
class Local(Node):
    bindings: list[Binding]
    values: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Global(Node):
    """Only declares names, where "*" is all of them. Other statements give values."""

    bindings: list[Binding]


@final
@dataclass(slots=True, eq=False)
class LocalFunction(Node):
    binding: Binding
    function: Function


@final
@dataclass(slots=True, eq=False)
class FunctionStatement(Node):
    """`function a.b:c() end`, whose target is `a.b.c`."""

    target: Name | Index
    function: Function
    is_method: bool


@final
@dataclass(slots=True, eq=False)
class Assign(Node):
    targets: list[Name | Index]
    values: list[Expression]


@final
@dataclass(slots=True, eq=False)
class CallStatement(Node):
    call: Call | MethodCall


@final
@dataclass(slots=True, eq=False)
class Do(Node):
    body: Block


@final
@dataclass(slots=True, eq=False)
class While(Node):
    condition: Expression
    body: Block


@final
@dataclass(slots=True, eq=False)
class Repeat(Node):
    body: Block
    condition: Expression


@final
@dataclass(slots=True, eq=False)
class Branch(Node):
    condition: Expression
    body: Block


@final
@dataclass(slots=True, eq=False)
class If(Node):
    """`branches` holds the `if` and every `elseif`."""

    branches: list[Branch]
    otherwise: Block | None


@final
@dataclass(slots=True, eq=False)
class NumericFor(Node):
    binding: Binding
    first: Expression
    limit: Expression
    step: Expression | None
    body: Block


@final
@dataclass(slots=True, eq=False)
class GenericFor(Node):
    bindings: list[Binding]
    values: list[Expression]
    body: Block


@final
@dataclass(slots=True, eq=False)
class Return(Node):
    values: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Break(Node):
    pass


@final
@dataclass(slots=True, eq=False)
class Goto(Node):
    label: str


@final
@dataclass(slots=True, eq=False)
class Label(Node):
    name: str


# The expressions that give all their values when they are last in a list.
MULTI_VALUED: Final = (Call, MethodCall, Vararg)

Statement: TypeAlias = (
    Local
    | Global
    | LocalFunction
    | FunctionStatement
    | Assign
    | CallStatement
    | Do
    | While
    | Repeat
    | If
    | NumericFor
    | GenericFor
    | Return
    | Break
    | Goto
    | Label
)


@dataclass(slots=True, eq=False)
class Chunk:
    """A whole source: a vararg function on line 0, and its comments in order."""

    main: Function
    comments: list[Comment]
