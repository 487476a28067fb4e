"""What rewrites share: making nodes, finding scopes, and adding to a module."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final, TypeAlias, TypeVar

from intopy.emit.walking import CHILD_FIELDS, CHILDREN, walk
from intopy.host.building.package import Module, header_length

Node = TypeVar("Node", bound=ast.AST)
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
SCOPES: Final = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
COMPREHENSIONS: Final = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
ANY: Final = "_intopy_Any"
_CAST: Final = "_intopy_cast"


def statements(text: str) -> list[ast.stmt]:
    """They have no position, so tracebacks give that of what they are put in."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        for name in node._attributes:
            delattr(node, name)
    return tree.body


def expression(text: str) -> ast.expr:
    [statement] = statements(text)
    assert isinstance(statement, ast.Expr)
    return statement.value


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(expression(function), list(arguments), [])


def add_to_top(module: Module, text: str) -> None:
    """Adds imports or definitions to a module, unless it has them already."""
    if text not in module.additions:
        module.additions.add(text)
        at = header_length(module.tree)
        module.tree.body[at:at] = statements(text)


def builtin(module: Module, name: str) -> str:
    """A name for it that the module's own variables cannot hide."""
    add_to_top(module, f"from builtins import {name} as _intopy_{name}")
    return f"_intopy_{name}"


def for_mypy(text: str) -> str:
    """A statement that mypyc reads, and never runs."""
    return f"MYPY = False\nif MYPY: {text}"


def any_type(module: Module) -> ast.expr:
    add_to_top(module, f"from typing import Any as {ANY}, cast as {_CAST}")
    return expression(ANY)


@contextmanager
def retyping_alias(module: Module, alias: ast.AST) -> Iterator[None]:
    """If the block puts `Any` in it, `isinstance` still gets the original."""
    match alias:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
            ast.Name(name), _, ast.expr() as value
        ) if ANY not in (original := ast.unparse(value)):
            yield
            if alias in module.tree.body and ANY in ast.unparse(alias.value or value):
                evaluated = f"{builtin(module, 'eval')}({original!r}, globals())"
                at = module.tree.body.index(alias) + 1
                module.tree.body[at:at] = statements(
                    f"globals()[{name!r}] = {evaluated}"
                )
        case _:
            yield


def cast(module: Module, value: ast.expr, kind: str = ANY) -> ast.expr:
    """Compiled, it checks or converts the value. To `Any`, it only boxes it."""
    any_type(module)
    return call(_CAST, expression(kind), value)


def uncast(node: Node) -> Node | ast.expr:
    """The value, without any casts that rewrites have put around it."""
    match node:
        case ast.Call(ast.Name(name), [_, value]) if name == _CAST:
            return uncast(value)
    return node


def alternatives(union: ast.expr) -> list[ast.expr]:
    """Those of an annotation that is a union, or else the annotation itself."""
    match union:
        case ast.BinOp(left, ast.BitOr(), right):
            return alternatives(left) + alternatives(right)
        case ast.Subscript(ast.Name("Union"), ast.Tuple(parts)):
            return [it for part in parts for it in alternatives(part)]
    return [union]


def own_nodes(scope: ast.AST) -> list[ast.AST]:
    """Those in its body, with its functions and classes but not what is in them."""
    body = getattr(scope, "body", [])
    found: list[ast.AST] = list(body) if isinstance(body, list) else [body]
    for node in found:
        if not isinstance(node, SCOPES):
            found += CHILDREN[type(node)](node)
    return found


def is_generator(scope: ast.AST) -> bool:
    return any(isinstance(it, ast.Yield | ast.YieldFrom) for it in own_nodes(scope))


def own_expressions(statement: ast.stmt) -> list[ast.AST]:
    """Those that see the same variables as a function just before it would."""
    found: list[ast.AST] = [statement]
    for node in found:
        if not isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
            children = CHILDREN[type(node)](node)
            found += (it for it in children if not isinstance(it, ast.stmt))
    return found


def parameters(function: Function | ast.Lambda) -> list[ast.arg]:
    """In the order in which they are written."""
    given = function.args
    found = (
        *given.posonlyargs,
        *given.args,
        given.vararg,
        *given.kwonlyargs,
        given.kwarg,
    )
    return [parameter for parameter in found if parameter]


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements that a node itself holds."""
    for name in CHILD_FIELDS[type(node)]:
        held = getattr(node, name, None)
        if isinstance(held, list) and held and isinstance(held[0], ast.stmt):
            yield held


def replace_statements(
    root: ast.AST, change: Callable[[ast.stmt], list[ast.stmt] | None]
) -> None:
    """`change` gives what takes a statement's place, on its line, or `None`."""

    def changed(old: ast.stmt) -> list[ast.stmt]:
        found = change(old)
        for new in found or ():
            if not hasattr(new, "lineno"):
                ast.copy_location(new, old)
        return [old] if found is None else found

    for node in walk([root]):
        for block in blocks(node):
            # A change may add to the module's top, which may be this block.
            changes = {old: changed(old) for old in [*block]}
            found = [new for old in block for new in changes.get(old, [old])]
            block[:] = found or [ast.Pass()]
