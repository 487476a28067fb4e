"""An `int` stays one where the type says `float`.

In a port, as anywhere in Python, `float` admits integers. mypyc would make them C's
doubles, so that 3 prints as 3.0 and 2**53 + 1 loses its last bit. So `float` stays only
where no integer can arrive. Elsewhere it becomes `Any`, which mypyc leaves boxed.
"""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from mypy import nodes

from intopy.emit.idioms.trees import replace_below, replace_children
from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    ANY,
    add_to_top,
    alternatives,
    any_type,
    call,
    cast,
    for_mypy,
    retyping_alias,
)
from intopy.host.building.rewrites.floats.comparisons import compare_exactly
from intopy.host.building.rewrites.floats.flow import Flow
from intopy.host.building.rewrites.floats.reading import read_package
from intopy.host.building.rewrites.floats.shapes import BUILTINS, has_both, is_number
from intopy.host.building.rewrites.floats.subclasses import keep_subclasses

_BUILTINS_IMPORT: Final = for_mypy(f"import builtins as {BUILTINS}")
_INTEGERS: Final = ("int", "bool", "Literal[")
# The C has a macro in place of each call. A cast would refuse an integer.
_AS_FLOAT: Final = "def _intopy_as_float(value: object) -> float: return 0.0"
# Each makes a float of its arguments before anything else.
_TAKE_FLOATS: Final = frozenset(
    f"math.{name}"
    for name in ("sqrt", "sin", "cos", "exp", "fabs", "pow", "isinf", "isnan")
)


def box_new_floats(package: Package) -> None:
    """A `NewType` of `float` would be a double, with no annotation to change."""
    for module in package.modules.values():
        for statement in [*module.tree.body]:
            match statement:
                case ast.Assign(
                    [target],
                    ast.Call(
                        ast.Name("NewType") | ast.Attribute(_, "NewType"),
                        [_, ast.Name("float")],
                    ) as made,
                ) if isinstance(target, ast.Name):
                    made.func = cast(module, made.func)
                    # mypy takes a variable of this type for a type.
                    boxed = ast.AnnAssign(target, any_type(module), made, 1)
                    at = module.tree.body.index(statement)
                    module.tree.body[at] = ast.copy_location(boxed, statement)


def keep_integers(package: Package) -> None:
    """It retypes interpreted modules too, since mypyc believes what they declare."""
    flow = read_package(package)
    keep_subclasses(package, flow)
    for module in package.modules.values():
        found = walk([module.tree])
        changes: dict[ast.AST, ast.expr] = {}
        for node in found:
            if node in flow.annotated and flow.is_mixed(flow.annotated[node]):
                _retype(module, node)
            for shared in _shared_types(package, module, node):
                with retyping_alias(module, shared):
                    replace_children(shared, partial(_without_float, module))
            if alias := _tested_alias(package, node):
                changes[alias] = cast(module, alias)
            if isinstance(node, ast.expr):
                for place, kind in flow.casts.get(node, ()):
                    if flow.is_mixed(place):
                        changes[node] = cast(module, node, kind)
                        if BUILTINS in kind:
                            add_to_top(module, _BUILTINS_IMPORT)
        for node in found:
            for operand in _made_floats(package, flow, node):
                add_to_top(module, _AS_FLOAT)
                changes[operand] = call(
                    "_intopy_as_float", changes.get(operand, operand)
                )
        replace_below([module.tree], changes)
        for node in found:
            if flow.is_mixed(node) and is_number(package.types.of(node)):
                package.types.forget(node)
    compare_exactly(package)


def _retype(module: Module, node: ast.AST) -> None:
    if isinstance(node, ast.Call):
        node.args[0] = _without_float(module, node.args[0])
        return
    field = "annotation" if hasattr(node, "annotation") else "returns"
    if annotation := getattr(node, field):
        setattr(node, field, _without_float(module, annotation, field == "returns"))


def _without_float(
    module: Module, annotation: ast.expr, is_result: bool = False
) -> ast.expr:
    match annotation:
        case ast.Name("float") | ast.Attribute(ast.Name("builtins"), "float"):
            return any_type(module)
        case ast.Subscript(ast.Name("Literal") | ast.Attribute(_, "Literal")):
            return annotation
        case ast.Constant(str(text)) if "float" in text:
            try:
                inner = ast.parse(text, mode="eval").body
            except SyntaxError:
                return annotation
            return ast.Constant(ast.unparse(_without_float(module, inner, is_result)))
    replace_children(annotation, partial(_without_float, module, is_result=is_result))
    # mypy takes the sum of an `int` and an `Any | int` for an `int`. In a result,
    # a type variable may stand for `int`.
    names = [ast.unparse(it) for it in alternatives(annotation)]
    if ANY in names and (is_result or any(it.startswith(_INTEGERS) for it in names)):
        return any_type(module)
    return annotation


def _shared_types(package: Package, module: Module, node: ast.AST) -> list[ast.AST]:
    """What spells a type outside annotations. It keeps no `float`, whoever uses it."""
    definition = package.types.definition
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            found = package.types.modules[module.name].names.get(name)
            return [node] if found and isinstance(found.node, nodes.TypeAlias) else []
        case ast.ClassDef(bases=bases, body=body):
            info = package.types.classes.get(node)
            return [*bases, *(body if info and info.typeddict_type else ())]
        case ast.Call(ast.Subscript(generic) as applied):
            return [applied] if isinstance(definition(generic), nodes.TypeInfo) else []
        case ast.keyword("bound"):
            return [node]
    # Python 3.12's `type Name = ...`, and the `T: float` of `def f[T: float]`.
    return [node] if type(node).__name__ in ("TypeAlias", "TypeVar") else []


def _tested_alias(package: Package, node: ast.AST) -> ast.expr | None:
    """mypy refuses `isinstance` with an alias that has become just `Any`."""
    match node:
        case ast.Call(ast.Name("isinstance"), [_, classes]):
            found = package.types.definition(classes)
            if isinstance(found, nodes.TypeAlias) and has_both(found.target):
                return classes
    return None


def _made_floats(package: Package, flow: Flow, node: ast.AST) -> list[ast.expr]:
    """The boxed operands that Python would make floats, so C can do the arithmetic."""
    types = package.types
    operands: list[ast.expr] = []
    match node:
        case ast.Call(function, arguments):
            if types.full_name(function) in {*_TAKE_FLOATS, "builtins.float"}:
                operands = arguments
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
            if any(
                types.has_class(it, "builtins.float") and not flow.is_mixed(it)
                for it in (left, right)
            ):
                operands = [left, right] if isinstance(node, ast.BinOp) else [right]
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
                # Integers are divided exactly, so only the quotient is unboxed.
                is_boxed = flow.is_mixed(left) or flow.is_mixed(right)
                return [node] if is_boxed and is_number(types.of(node)) else []
    if all(is_number(types.of(it)) for it in operands):
        return list(filter(flow.is_mixed, operands))
    return []
