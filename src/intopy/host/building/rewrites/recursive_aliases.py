"""An alias of a tuple that holds itself says `Any` there, since mypyc would crash.

mypyc lays a tuple out as a C struct, with its items in place.
"""

from __future__ import annotations

import ast
import re

from mypy.graph_utils import strongly_connected_components

from intopy.emit.walking import walk
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import ANY, any_type, retyping_alias


def cut_recursive_aliases(package: Package) -> None:
    aliases = [
        (module, statement, *found)
        for module in package.compiled
        for statement in module.tree.body
        if (found := _alias(statement))
    ]
    words: dict[str, set[str]] = {name: set() for _, _, name, _ in aliases}
    for _, _, name, value in aliases:
        words[name].update(re.findall(r"\w+", ast.unparse(value)))
    edges = {name: [*found & words.keys()] for name, found in words.items()}
    for cycle in strongly_connected_components(edges.keys(), edges):
        if not any(
            words[it] & cycle and words[it] & {"tuple", "Tuple"} for it in cycle
        ):
            continue
        reference = re.compile(rf"(?<![\w.])(?:\w+\.)*(?:{'|'.join(cycle)})\b")
        for module, statement, name, value in aliases:
            if name not in cycle:
                continue
            any_type(module)
            with retyping_alias(module, statement):
                # Somewhere, a cycle uses a string for what is not yet defined.
                for node in walk([value]):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        node.value = reference.sub(ANY, node.value)


def _alias(statement: ast.stmt) -> tuple[str, ast.expr] | None:
    match statement:
        case ast.AnnAssign(ast.Name(name), kind, ast.expr() as value):
            return (name, value) if ast.unparse(kind).endswith("TypeAlias") else None
        case ast.Assign([ast.Name(name)], value) if _is_type(value):
            return name, value
    return None


def _is_type(value: ast.expr) -> bool:
    """`table["key"]` looks much the same, so only the usual forms count."""
    match value:
        case ast.BinOp(left, ast.BitOr(), right):
            return _is_type(left) or _is_type(right)
        case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name)):
            return name in ("tuple", "Tuple", "Optional", "Union")
    return False
