"""Endless recursion is an error, and Ctrl-C and other threads get their turn.

mypyc checks for neither. The calls that this adds become the C of `native/guards.h`.
"""

from __future__ import annotations

import ast
from typing import Final

from mypy.graph_utils import strongly_connected_components

from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.call_graph import CallGraph
from intopy.host.building.rewrites.editing import (
    Function,
    add_to_top,
    blocks,
    call,
    own_nodes,
)

# A guard gives False, so this is only there to leave a lambda's type as it was.
_NEVER: Final = """
from typing import NoReturn as _intopy_NoReturn
def _intopy_never() -> _intopy_NoReturn: raise AssertionError
"""


def add_guards(package: Package) -> None:
    on_cycles = _on_cycles(CallGraph(package))
    for module in package.compiled:
        for node in walk([module.tree]):
            if isinstance(node, ast.While | ast.For):
                node.body.insert(0, ast.Expr(_guard(module, "step")))
            elif isinstance(node, ast.comprehension) and _is_long(package, node.iter):
                node.ifs.insert(0, ast.UnaryOp(ast.Not(), _guard(module, "step")))
            elif isinstance(node, ast.Lambda) and node in on_cycles:
                add_to_top(module, _NEVER)
                node.body = ast.IfExp(_guard(module), call("_intopy_never"), node.body)
            elif isinstance(node, Function) and node in on_cycles:
                at = header_length(node)
                node.body.insert(at, ast.Expr(_guard(module)))
                _guard_resumptions(module, node)


def _guard(module: Module, name: str = "check_stack") -> ast.expr:
    add_to_top(module, f"def _intopy_{name}() -> bool: return False")
    return call(f"_intopy_{name}")


def _is_long(package: Package, items: ast.expr) -> bool:
    """Whether it gives more items than memory could hold, and runs no Python."""
    match items:
        case ast.Call(ast.Name("range"), [*_, ast.Call(ast.Name("len"))]):
            return False
        case ast.Call(ast.Name("range"), bounds):
            return not all(isinstance(it, ast.Constant) for it in bounds)
    return any(
        it.module_name == "itertools" for it in classes_of(package.types.of(items))
    )


def _guard_resumptions(module: Module, function: Function) -> None:
    """A generator may resume on top of any number of others."""
    inside = (it for it in own_nodes(function) if not isinstance(it, Function))
    for block in [block for node in (function, *inside) for block in blocks(node)]:
        for at, statement in reversed(list(enumerate(block))):
            if isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign) and (
                isinstance(statement.value, ast.Yield)
            ):
                block.insert(at + 1, ast.Expr(_guard(module)))


def _on_cycles(graph: CallGraph) -> set[ast.AST]:
    """With each that runs code which is out of sight, or that such code runs."""
    edges = graph.edges
    found = graph.run_unseen | set(filter(_is_called_implicitly, graph.inside))
    for group in strongly_connected_components(edges.keys(), edges):
        if len(group) > 1 or group <= set(edges[next(iter(group))]):
            found |= group
    return found


def _is_called_implicitly(scope: Function | ast.Lambda) -> bool:
    if isinstance(scope, ast.Lambda) or scope.name == "__init__":
        return False
    if all(isinstance(getattr(it, "value", None), ast.Constant) for it in scope.body):
        # As an overload or an abstract method, which mypy knows by its empty body.
        return False
    decorators = {ast.unparse(it) for it in scope.decorator_list}
    return scope.name.startswith("__") or bool(
        decorators - {"staticmethod", "classmethod"}
    )
