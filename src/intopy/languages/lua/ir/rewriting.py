"""Finding and replacing expressions anywhere in a body, its functions included."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, TypeAlias, TypeVar

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, bodies, operands, statements_in

Node: TypeAlias = ir.Expression | ir.Statement
# Gives what takes an expression's place, which may be the expression itself.
Change: TypeAlias = Callable[[ir.Expression], ir.Expression]
Made = TypeVar("Made", bound=ir.Expression)

# Fields that hold what a node assigns, or statements, and so no operand.
_NOT_OPERANDS: Final = frozenset(
    {"temporary", "temporaries", "targets", "holder", "name"}
    | {"body", "otherwise", "cleanup", "prelude", "handler"}
)


def all_bodies(body: Body) -> list[Body]:
    """The body and all below it, each before those in it."""
    found = [body]
    for statements in found:
        for statement in statements:
            found += bodies(statement)
    return found


def all_statements(body: Body) -> Iterator[ir.Statement]:
    return (statement for each in all_bodies(body) for statement in each)


def all_nodes(body: Body) -> list[Node]:
    """Every statement, and then every expression."""
    return with_operands([*all_statements(body)])


def own_nodes(body: Body) -> list[Node]:
    """The same, without going into the functions that it defines."""
    return with_operands([*statements_in(body)])


def with_operands(found: list[Node]) -> list[Node]:
    for node in found:
        found += operands(node)
    return found


def with_stores(nodes: Sequence[Node]) -> list[Node]:
    """The nodes, and then each store of a `StoreMany` among them."""
    return [*nodes, *(it for n in nodes if type(n) is ir.StoreMany for it in n.stores)]


def locals_read_in(nodes: Iterable[Node]) -> list[ir.Local]:
    """One for each of the nodes that is a read."""
    return [node.local for node in nodes if type(node) is ir.Read]


def function_of(node: Node) -> ir.Function | None:
    """The function that a statement defines."""
    if type(node) is ir.Define:
        return node.function
    return node.method.function if type(node) is linked.DefineMethod else None


def transform(body: Body, change: Change) -> None:
    """Offers every expression to a function, after its operands."""
    for statement in all_statements(body):
        transform_operands(statement, change)


def transform_operands(node: Node, change: Change) -> None:
    replaced: dict[ir.Expression, ir.Expression] = {}
    for operand in operands(node):
        transform_operands(operand, change)
        if (new := change(operand)) is not operand:
            replaced[operand] = new
    if replaced:
        _substitute(node, replaced)


def replace_operands(node: Node, change: Change) -> None:
    """Offers only the node's own operands, from left to right."""
    replaced = {old: new for old in operands(node) if (new := change(old)) is not old}
    if replaced:
        _substitute(node, replaced)


def _substitute(
    node: Node | ir.Field | ir.Branch, replaced: dict[ir.Expression, ir.Expression]
) -> None:
    for name in node.__dataclass_fields__.keys() - _NOT_OPERANDS:
        held = getattr(node, name)
        if isinstance(held, ir.Expression):
            setattr(node, name, replaced.get(held, held))
        elif type(held) is list:
            for position, part in enumerate(held):
                if isinstance(part, ir.Expression):
                    held[position] = replaced.get(part, part)
                elif isinstance(part, (ir.Field, ir.Branch, ir.Store)):
                    _substitute(part, replaced)


def in_place_of(old: ir.Expression, new: Made) -> Made:
    """Gives a node the span of the one that it replaces."""
    new.span = old.span
    return new


def with_field_comments(table: ir.NewTable, position: int, statements: Body) -> Body:
    """The statements that stand for a constructor's field, amid its comments."""
    if not table.comments:
        return statements
    comments = table.comments[position]
    beside = [ir.Comment(0, comments.beside, True)] if comments.beside else []
    return [*(ir.Comment(0, text) for text in comments.above), *statements, *beside]


def stores_in(node: Node) -> list[ir.Store]:
    if type(node) is ir.StoreMany:
        return node.stores
    return [node] if type(node) is ir.Store else []


def key_of(node: Node) -> str | None:
    """The constant string by which a node indexes, stores or finds a method."""
    if type(node) is ir.Index or type(node) is ir.Store:
        key = node.key.constant
    elif type(node) is ir.Method:
        key = node.name.constant
    else:
        return None
    return key if isinstance(key, str) else None


def table_of(node: Node) -> ir.Expression | None:
    """What a node indexes, stores in or finds a method in."""
    if type(node) is ir.Index or type(node) is ir.Store or type(node) is ir.Append:
        return node.table
    return node.receiver if type(node) is ir.Method else None


def without_adjustment(value: ir.Expression) -> ir.Expression:
    """The call, if the expression is only its first result."""
    return value.source if type(value) is ir.First else value


def library_name(node: Node) -> str:
    """That of the library's function that a call or a loop's source uses, if any."""
    match node:
        case ir.Call(callee=ir.Library(member=member)) | ir.Entries(
            function=ir.Library(member=member)
        ):
            return member.name
    return ""


def library_call(node: Node, name: str) -> list[ir.Expression] | None:
    """The arguments, if the node calls this function of the library."""
    if type(node) is ir.Call and type(node.callee) is ir.Library:
        return node.arguments if node.callee.member.name == name else None
    return None
