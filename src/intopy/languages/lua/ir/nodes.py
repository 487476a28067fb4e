"""The IR's nodes: a tree in which all of Lua's rules of evaluation are spelled out.

An expression gives one Python value and holds no statements. Its operands are
evaluated from left to right, so the lowering has saved any that Lua takes in another
order in a `Temporary`. A list of results is one value too: see `Packing`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, TypeAlias, final

from intopy.languages.lua.types.lattice import Results, Type

if TYPE_CHECKING:
    from intopy.emit.comments import ElementComments
    from intopy.languages.lua.ir.forms import Form
    from intopy.languages.lua.primitives import Primitives
    from intopy.languages.lua.primitives.members import Member
    from intopy.languages.lua.primitives.operators import Operator, Strategy
    from intopy.languages.lua.scopes.variables import FunctionScope, Variable
    from intopy.languages.lua.types.tables import Position

# What evaluating an expression may do. The greatest among its parts holds for a whole.
# Nothing, and it has the same value anywhere later in its statement.
STABLE: Final = 0
# It can't fail and runs none of the program's code, but what it reads may change.
PURE: Final = 1
EFFECTFUL: Final = 2

# How Python holds a list of values: one bare, a tuple, or whichever its length needs.
Packing: TypeAlias = Literal["single", "tuple", "results"]


class Site(NamedTuple):
    """Where Lua reports an operation's error, and its words for the operands."""

    line: int
    names: tuple[str, ...] = ()


class Span(NamedTuple):
    """A piece of a source, by its name and offsets. It is the same in every process."""

    file: str
    start: int
    end: int


# How Lua names the function that a generic `for` fails to call.
ITERATOR_NAMES: Final = ("for iterator 'for iterator'",)


@dataclass(slots=True, eq=False)
class Signature:
    """How a function takes its arguments and gives its results."""

    # Only direct calls reach it, so it takes just what they pass.
    is_private: bool
    # With "nothing" it returns Python's None, which no caller looks at.
    packing: Packing | Literal["nothing"]
    results: Results
    # What each parameter holds. One that is only ever a boolean is unboxed.
    parameters: list[Type]
    # How many arguments every call passes, and whether any may pass too many.
    required: int = 0
    takes_surplus: bool = True
    # Its single result is unboxed.
    is_unboxed: bool = False
    # Every `return` lists each of its values.
    lists_results: bool = False
    # What its callers pass, if all are known.
    passed: list[Type] | None = None
    # It calls itself by a loop, which never reads its variable.
    restarts: bool = False


@dataclass(slots=True, eq=False)
class Local:
    """A variable of the source, and how it must be stored."""

    variable: Variable
    # Every value that it ever holds.
    type: Type
    # Closures may tell one iteration's variable from the next.
    is_fresh: bool = False
    # Copies of it in those closures could come to differ, so they share a `Cell`.
    is_cell: bool = False
    # `debug` can read and change it, as some function's upvalue.
    is_exposed: bool = False
    # It holds Python's own `bool`.
    is_unboxed: bool = False
    # It holds one function, which Python may call directly.
    is_definition: bool = False
    # It holds `fields(value)`, which Python can index whatever the value is.
    is_view: bool = False
    # That of the one function that it holds whenever it is read.
    signature: Signature | None = None
    # How many of its reads call it, and how many index it if it is never assigned.
    calls: int = 0
    indexings: int = 0
    # That of its name, where it is declared.
    span: Span | None = None


@dataclass(slots=True, eq=False)
class Function:
    scope: FunctionScope
    signature: Signature
    parameters: list[Local]
    body: list[Statement]
    # The fresh variables of its parent, which a factory must give it.
    captured: list[Variable]
    docstring: str | None = None
    # It nests so deeply that parts of it may become functions of their own.
    is_deep: bool = False
    # The label of its whole body, if a tail call of its own starts that again.
    restart: Label | None = None
    # Under a limit on memory, the bytes that each call pays for.
    frame_size: int = 0


@dataclass(slots=True, eq=False)
class Chunk:
    name: str
    primitives: Primitives
    main: Function
    environment: Local
    # Every name that the source declares.
    source_names: set[str]
    # Its top level is that of a Python module, rather than a function's.
    is_module: bool
    is_whole_program: bool
    # It shifts bits, so its integers are probably large.
    shifts_bits: bool
    docstring: str | None
    # By its kind, each form that some of its tables have been given.
    forms: dict[int, Form] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Expression:
    type: Type
    effect: int
    # It is Python's own `bool`, where a Lua value is `true` or `false`.
    is_unboxed: bool = field(default=False, init=False)
    # The expression of the source that it stands for. Optimised code needs none.
    span: Span | None = field(default=None, init=False)

    @property
    def is_stable(self) -> bool:
        return self.effect == STABLE

    @property
    def constant(self) -> str | float | None:
        """Its value, if it is a literal string or number."""
        if type(self) is Constant and not isinstance(self.value, bool):
            return self.value
        return None


@final
@dataclass(slots=True, eq=False)
class Constant(Expression):
    value: str | float | None
    is_hexadecimal: bool = False


@final
@dataclass(slots=True, eq=False)
class Read(Expression):
    local: Local
    # It gives the view that the variable holds, which is only indexed, as a table.
    is_view: bool = False


@final
@dataclass(slots=True, eq=False)
class Temporary(Expression):
    """A variable of the compiler's own. The one node stands for each use of it."""

    hint: str


@final
@dataclass(slots=True, eq=False)
class Varargs(Expression):
    """`...`, as a tuple."""


@final
@dataclass(slots=True, eq=False)
class Library(Expression):
    """A function or number of the library that no program has replaced."""

    member: Member


@final
@dataclass(slots=True, eq=False)
class Closure(Expression):
    """Makes a closure of a function that an earlier `Define` has defined."""

    function: Function


@final
@dataclass(slots=True, eq=False)
class Index(Expression):
    """A global name is one of these too, whose table is `_ENV`."""

    table: Expression
    key: Expression
    site: Site
    # The table never has a metatable.
    is_raw: bool


@final
@dataclass(slots=True, eq=False)
class Method(Expression):
    """`receiver:name` as a function that takes the other arguments."""

    receiver: Expression
    name: Constant
    site: Site


@final
@dataclass(slots=True, eq=False)
class Call(Expression):
    """All of a call's results. Its last argument may be a `Spread`."""

    callee: Expression
    arguments: list[Expression]
    site: Site
    results: Results
    packing: Packing = "results"
    # What it is proven to call, if anything: a function of the chunk or of the library.
    signature: Signature | None = None
    member: Member | None = None
    # What it probably calls.
    likely: Member | None = None
    # Lua drops the caller's frame. Only an unbounded call must save the stack too.
    is_tail: bool = False
    is_unbounded: bool = False
    # A value is still to be closed, so the call must not act as a tail call.
    is_before_close: bool = False
    # Those of each argument that the source lists, and then of the list's end.
    comments: list[ElementComments] | None = None


@final
@dataclass(slots=True, eq=False)
class First(Expression):
    """The first of a list of results, or nil."""

    source: Expression
    # The list is a tuple that is never empty.
    is_present: bool


@final
@dataclass(slots=True, eq=False)
class Spread(Expression):
    """All of a list of results, as the end of a call, `Pack` or `NewTable`."""

    source: Expression
    is_tuple: bool


@final
@dataclass(slots=True, eq=False)
class Pack(Expression):
    """A list of values, as a tuple."""

    items: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Arithmetic(Expression):
    """An arithmetic or bitwise operator, on one operand or two.

    A "wrapped" result may pass 64 bits, until a `Wrap` or a mask above it cuts it.
    """

    operator: Operator
    operands: list[Expression]
    strategy: Strategy
    site: Site


@final
@dataclass(slots=True, eq=False)
class Wrap(Expression):
    """Wraps an exact result to 64 bits, or rounds it if every number is a double."""

    operand: Expression


@final
@dataclass(slots=True, eq=False)
class Length(Expression):
    operand: Expression
    # A string or `...`; a table with no metatable; or anything.
    strategy: Literal["native", "raw", "general"]
    site: Site


@final
@dataclass(slots=True, eq=False)
class Concat(Expression):
    parts: list[Expression]
    # All are strings or numbers; any may be anything; the same, and it is paid for.
    strategy: Literal["native", "general", "metered"]
    site: Site


@final
@dataclass(slots=True, eq=False)
class Order(Expression):
    operator: Operator
    left: Expression
    right: Expression
    # `NUMBER` or `STRING` if both are proven so, or else 0.
    kinds: int
    site: Site


@final
@dataclass(slots=True, eq=False)
class Equal(Expression):
    """Either both operands are unboxed, or neither is."""

    left: Expression
    right: Expression
    is_negated: bool
    # It has one only if it may run `__eq`.
    site: Site | None


@final
@dataclass(slots=True, eq=False)
class Truth(Expression):
    """Whether Lua takes a value as true."""

    operand: Expression


@final
@dataclass(slots=True, eq=False)
class Box(Expression):
    """An unboxed boolean, as a Lua value."""

    test: Expression


@final
@dataclass(slots=True, eq=False)
class Not(Expression):
    test: Expression


@final
@dataclass(slots=True, eq=False)
class Chain(Expression):
    """`and` or `or` over unboxed booleans. It stops at the one that settles it."""

    is_and: bool
    tests: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Conditional(Expression):
    test: Expression
    when_true: Expression
    when_false: Expression


@final
@dataclass(slots=True, eq=False)
class Choice(Expression):
    """Lua's `and` or `or`, which gives `left` or else evaluates `right`."""

    is_and: bool
    left: Expression
    right: Expression
    # For `left`, while it is tested.
    holder: Temporary


@dataclass(slots=True, eq=False)
class Field:
    """An item has no key. Nor has a field whose value is a `CheckedField`."""

    key: Expression | None
    value: Expression
    is_item: bool
    # How many items Lua has stored by then, if the key could be the same as theirs.
    stored_items: int = 0


@final
@dataclass(slots=True, eq=False)
class CheckedField(Expression):
    """A key and its value as a pair. It fails at once if the key is nil or NaN."""

    key: Expression
    value: Expression
    site: Site


@final
@dataclass(slots=True, eq=False)
class NewTable(Expression):
    """Its items may be evaluated before its other fields, or after them."""

    fields: list[Field]
    site: Site
    # The keys of a record: a table that starts with only distinct, constant strings.
    shape: tuple[str, ...] | None
    # It will probably get a metatable.
    is_object: bool = False
    # Those of each field, and then of the constructor's end.
    comments: list[ElementComments] | None = None


@final
@dataclass(slots=True, eq=False)
class Intrinsic(Expression):
    """A call of a function in `runtime.lua.inline`, which a pass has introduced."""

    name: str
    operands: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Probe(Expression):
    """A call of a probe in `runtime.lua.recording`. It gives any one operand back."""

    number: int
    operands: list[Expression]


@final
@dataclass(slots=True, eq=False)
class MeteredKey(Expression):
    """A table's key, whose length is paid for as it is evaluated."""

    operand: Expression


@final
@dataclass(slots=True, eq=False)
class Range(Expression):
    """What a numeric `for` iterates over: a first value, a limit, and maybe a step."""

    bounds: list[Expression]
    # All are integers, and the step's sign is known.
    is_native: bool
    site: Site


@final
@dataclass(slots=True, eq=False)
class Entries(Expression):
    """The keys and values of a loop over what is probably `ipairs` or `pairs`."""

    function: Expression
    argument: Expression
    walks: Literal["items", "pairs"]
    # The function is the library's, and the argument is no `Spread`.
    is_proven: bool
    site: Site


@final
@dataclass(slots=True, eq=False)
class Walk(Expression):
    """What a `for` over a native list or dict iterates over."""

    form: Form
    container: Expression
    gives: Literal["keys", "values", "both"]
    # Nothing can change a dict while the loop runs.
    is_undisturbed: bool
    site: Site


@final
@dataclass(slots=True, eq=False)
class Iterate(Expression):
    """The rows of any generic `for`, from a list of its iterator, state and control."""

    triple: Expression
    width: int
    # The iterator is probably the program's own, rather than the library's.
    is_custom: bool
    site: Site


@dataclass(slots=True, eq=False)
class Label:
    """What a `Jump` names: a loop or a `Block`."""

    # Some jump ends it or passes out through it, or starts it again.
    is_left: bool = False
    is_continued: bool = False


@dataclass(slots=True, eq=False)
class Statement:
    line: int


@final
@dataclass(slots=True, eq=False)
class Comment(Statement):
    """It is a blank line if it has no text."""

    text: str | None
    # It belongs at the end of the line before.
    is_trailing: bool = False


@final
@dataclass(slots=True, eq=False)
class Evaluate(Statement):
    value: Expression


@final
@dataclass(slots=True, eq=False)
class Save(Statement):
    temporary: Temporary
    value: Expression
    # The temporary takes values of different types, in different branches.
    is_merged: bool = False


@final
@dataclass(slots=True, eq=False)
class Declare(Statement):
    """Starts a variable's scope. With no value, a function of its own comes next."""

    local: Local
    value: Expression | None


@final
@dataclass(slots=True, eq=False)
class Assign(Statement):
    local: Local
    value: Expression
    # How many indexings of the variable follow, if nothing assigns it again.
    indexings: int = 0
    # It is `s = s .. x` in a long loop.
    is_extension: bool = False


@final
@dataclass(slots=True, eq=False)
class AssignMany(Statement):
    """Evaluates all of the values before it assigns any."""

    locals: list[Local]
    values: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Unpack(Statement):
    """Gives each target one of a list of results, or nil."""

    targets: list[Local | Temporary]
    source: Expression
    results: Results
    # The list is a tuple of just that length.
    is_exact: bool
    is_declaration: bool = False


@final
@dataclass(slots=True, eq=False)
class Release(Statement):
    """Ends the scope of the variables that were declared last."""

    locals: list[Local]


@final
@dataclass(slots=True, eq=False)
class Clear(Statement):
    """Drops the values of temporaries, which may not have been assigned."""

    temporaries: list[Temporary]


@final
@dataclass(slots=True, eq=False)
class Define(Statement):
    """Defines a function under a variable's name, or else for a `Closure`."""

    function: Function
    name: Local | Temporary
    # What the statement around it defines or acts on, to tell its functions apart.
    subject: str = ""


@final
@dataclass(slots=True, eq=False)
class Store(Statement):
    table: Expression
    key: Expression
    value: Expression
    site: Site
    is_raw: bool
    # Whether the value must be evaluated before the table and key, or after them.
    order: Literal["any", "value_first", "value_last"] = "any"
    # Under a limit on memory, the bytes still to pay unless it goes into the array.
    hash_surcharge: int = 0
    # That of the field that the source assigns.
    span: Span | None = None
    # Where the key falls in a list. If that is "within", it replaces an item.
    position: Position = "anywhere"


@final
@dataclass(slots=True, eq=False)
class StoreMany(Statement):
    """Evaluates all of the values before it stores any. Tables and keys are stable."""

    stores: list[Store]


@final
@dataclass(slots=True, eq=False)
class Append(Statement):
    """`table[#table + 1] = value`."""

    table: Expression
    value: Expression
    site: Site
    span: Span | None = None


@dataclass(slots=True, eq=False)
class Branch:
    line: int
    test: Expression
    body: list[Statement]


@final
@dataclass(slots=True, eq=False)
class If(Statement):
    branches: list[Branch]
    otherwise: list[Statement]


@final
@dataclass(slots=True, eq=False)
class While(Statement):
    label: Label
    test: Expression
    body: list[Statement]
    # This runs whenever the loop ends, even on the way to an outer label.
    cleanup: list[Statement]


@final
@dataclass(slots=True, eq=False)
class For(Statement):
    """Declares the locals among its targets, which its cleanup releases."""

    label: Label
    targets: list[Local | Temporary]
    source: Range | Entries | Iterate | Walk
    body: list[Statement]
    cleanup: list[Statement]


@final
@dataclass(slots=True, eq=False)
class Block(Statement):
    """Runs once, unless a jump starts it again."""

    label: Label
    body: list[Statement]


@final
@dataclass(slots=True, eq=False)
class Jump(Statement):
    label: Label
    action: Literal["break", "continue"]
    # Names any flag that carries it out of inner loops.
    hint: str


@final
@dataclass(slots=True, eq=False)
class Close(Statement):
    """The scope of a to-be-closed variable."""

    value: Expression
    name: str
    site: Site
    body: list[Statement]


@final
@dataclass(slots=True, eq=False)
class CloseLoop(Statement):
    """The scope of a generic `for` whose fourth value may need closing."""

    holder: Temporary
    triple: Expression
    body: list[Statement]


@final
@dataclass(slots=True, eq=False)
class Return(Statement):
    """The value is packed as the function's signature says."""

    value: Expression | None


@final
@dataclass(slots=True, eq=False)
class Finish(Statement):
    """Gives the results of a chunk that is a module. Nothing runs after it."""

    values: list[Expression]


@final
@dataclass(slots=True, eq=False)
class Unreachable(Statement):
    """The end of a function, which inference has shown that no run reaches."""

    follows_error: bool


@final
@dataclass(slots=True, eq=False)
class Charge(Statement):
    """Under limits, pays for steps or for the bytes of new objects."""

    resource: Literal["steps", "bytes"]
    amount: int


@final
@dataclass(slots=True, eq=False)
class ChargeBySize(Statement):
    """Under limits, pays for the next operation by the size of its operands."""

    operation: Literal["equate", "order", "key", "spread"]
    operands: list[Expression]
