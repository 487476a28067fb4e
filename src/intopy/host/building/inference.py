"""What mypy infers of a package, looked up by the nodes of Python's own `ast`."""

from __future__ import annotations

import ast
import gc
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from mypy import build, nodes
from mypy.errors import CompileError
from mypy.modulefinder import BuildSource
from mypy.options import Options
from mypy.server.subexpr import get_subexpressions
from mypy.types import (
    AnyType,
    CallableType,
    Instance,
    LiteralType,
    PartialType,
    ProperType,
    TupleType,
    Type,
    TypeOfAny,
    TypeType,
    TypeVarType,
    UnionType,
    get_proper_type,
)

from intopy.host import mypy_cache

UNKNOWN: Final = AnyType(TypeOfAny.special_form)

# The nodes that mypy makes up have the position of a real one, often of another kind.
_KINDS: Final[Mapping[type, tuple[type, ...]]] = {
    ast.Name: (nodes.NameExpr,),
    ast.Attribute: (nodes.MemberExpr, nodes.SuperExpr),
    ast.Call: (nodes.CallExpr,),
    ast.BinOp: (nodes.OpExpr,),
    ast.Compare: (nodes.ComparisonExpr,),
    ast.Subscript: (nodes.IndexExpr,),
    ast.ListComp: (nodes.ListComprehension,),
    ast.SetComp: (nodes.SetComprehension,),
    ast.DictComp: (nodes.DictionaryComprehension,),
    ast.Lambda: (nodes.LambdaExpr,),
    ast.List: (nodes.ListExpr, nodes.TupleExpr),
    ast.Tuple: (nodes.TupleExpr,),
    ast.Dict: (nodes.DictExpr,),
    ast.Set: (nodes.SetExpr,),
}
_BLOCKS: Final = ("defs", "body", "else_body", "handlers", "finally_body", "bodies")


@dataclass
class Types:
    """Knows nothing of a node that is newer than it, or that mypy finds unreachable."""

    expressions: dict[ast.AST, tuple[nodes.Expression, Type]] = field(
        default_factory=dict
    )
    # Set by a rewrite that changes what mypy would infer.
    are_stale: bool = False
    modules: dict[str, nodes.MypyFile] = field(default_factory=dict)
    functions: dict[ast.AST, nodes.FuncDef] = field(default_factory=dict)
    classes: dict[ast.ClassDef, nodes.TypeInfo] = field(default_factory=dict)

    def of(self, node: ast.AST) -> ProperType:
        """With what tests and assignments before it have shown."""
        found = self.expressions.get(node)
        kind = get_proper_type(found[1]) if found else UNKNOWN
        if isinstance(kind, PartialType):
            return get_proper_type(kind.var.type or UNKNOWN)
        return kind

    def node(self, node: ast.AST) -> nodes.Expression | None:
        """The same expression in mypy's tree."""
        return found[0] if (found := self.expressions.get(node)) else None

    def reference(self, node: ast.AST) -> nodes.RefExpr | None:
        return found if isinstance(found := self.node(node), nodes.RefExpr) else None

    def full_name(self, node: ast.AST) -> str:
        """That of a module's member, as `math.sqrt`, however it was imported."""
        found = self.reference(node)
        return found.fullname if found and found.kind == nodes.GDEF else ""

    def definition(self, node: ast.AST) -> nodes.SymbolNode | None:
        """The variable, function or class that a name or an attribute means."""
        if (found := self.reference(node)) and found.node:
            return found.node
        if isinstance(node, ast.Attribute):
            for owner in self.owners(node):
                if member := owner.get(node.attr):
                    return member.node
        return None

    def owners(self, node: ast.Attribute) -> list[nodes.TypeInfo]:
        """The classes in which an attribute is looked up."""
        if isinstance(found := self.node(node), nodes.SuperExpr) and found.info:
            return found.info.mro[1:]
        return list(classes_of(self.of(node.value)))

    def declared(self, node: ast.AST) -> ProperType:
        """What a variable or an attribute may hold anywhere."""
        found = self.definition(node)
        if isinstance(found, nodes.Var) and found.type:
            return get_proper_type(found.type)
        return self.of(node)

    def is_cast(self, call: ast.Call) -> bool:
        analysed = getattr(self.node(call), "analyzed", None)
        return isinstance(analysed, nodes.CastExpr) and len(call.args) == 2

    def forget(self, node: ast.AST) -> None:
        """For an expression that a rewrite has given the type `Any`."""
        self.expressions[node] = self.expressions[node][0], UNKNOWN

    def signature(self, function: ast.AST) -> CallableType | None:
        found = self.functions.get(function)
        return found.type if found and isinstance(found.type, CallableType) else None

    def has_class(self, node: ast.AST, full_name: str) -> bool:
        """Whether its value is always of just that class, as `builtins.int`."""
        found = members(self.of(node))
        return all(is_instance(member, full_name) for member in found) and bool(found)


def members(kind: Type) -> list[ProperType]:
    """Those of a union, or else the type itself. A literal counts as its class."""
    proper = get_proper_type(kind)
    if isinstance(proper, UnionType):
        return [member for item in proper.items for member in members(item)]
    return [proper.fallback if isinstance(proper, LiteralType) else proper]


def is_instance(kind: ProperType, full_name: str) -> bool:
    return isinstance(kind, Instance) and kind.type.fullname == full_name


def holds_anything(kind: ProperType) -> bool:
    return isinstance(kind, AnyType) or is_instance(kind, "builtins.object")


def classes_of(kind: Type) -> Iterator[nodes.TypeInfo]:
    """Where the attributes of such a value are looked up."""
    for member in members(kind):
        if isinstance(member, Instance):
            yield member.type
        elif isinstance(member, TupleType):
            yield member.partial_fallback.type
        elif isinstance(member, TypeType):
            yield from classes_of(member.item)
        elif isinstance(member, TypeVarType):
            yield from classes_of(member.upper_bound)
        elif isinstance(member, CallableType) and member.is_type_obj():
            yield member.type_object()


def infer(trees: Mapping[tuple[str, str], ast.Module]) -> Types:
    """`trees` are by the name and path of each module. It runs mypy once."""
    texts = {key: ast.unparse(ast.fix_missing_locations(trees[key])) for key in trees}
    result = _check(
        [BuildSource(path, name, texts[name, path]) for name, path in texts]
    )
    types = Types()
    for name, path in trees:
        # Positions are all that the two trees share, and only within one file.
        spans: dict[tuple[int | None, ...], list[tuple[nodes.Expression, Type]]] = {}
        for expression in get_subexpressions(result.files[name]):
            if expression in result.types:
                span = expression.line, expression.column
                span_end = expression.end_line, expression.end_column
                entry = expression, result.types[expression]
                spans.setdefault((*span, *span_end), []).append(entry)
        definitions = {
            (it.line, it.name): it for it in _definitions([result.files[name]])
        }
        types.modules[name] = result.files[name]
        for node, twin in _pairs(trees[name, path], ast.parse(texts[name, path])):
            if isinstance(twin, ast.expr):
                ends = twin.end_lineno, twin.end_col_offset
                if isinstance(twin, ast.Lambda):
                    # mypy keeps only its start.
                    ends = None, None
                for entry in spans.get((twin.lineno, twin.col_offset, *ends), ()):
                    if isinstance(entry[0], _KINDS.get(type(twin), object)):
                        types.expressions.setdefault(node, entry)
            elif isinstance(
                twin, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
            ):
                found = definitions.get((twin.lineno, twin.name))
                if isinstance(found, nodes.FuncDef):
                    types.functions[node] = found
                elif found and isinstance(node, ast.ClassDef):
                    types.classes[node] = found.info
    return types


def errors_in(texts: Mapping[tuple[str, str], str]) -> list[str]:
    """mypy's messages, with lines and columns. `texts` are keyed as `trees` are."""
    try:
        return _check([BuildSource(it[1], it[0], texts[it]) for it in texts]).errors
    except CompileError as error:
        return error.messages


def _check(sources: list[BuildSource]) -> build.BuildResult:
    options = Options()
    options.export_types = options.preserve_asts = True
    options.check_untyped_defs = options.ignore_missing_imports = True
    options.show_column_numbers = True
    options.follow_imports = "silent"
    # Python's own parser gives both trees the same positions.
    options.native_parser = False
    thresholds = gc.get_threshold()
    with TemporaryDirectory(prefix="intopy-", ignore_cleanup_errors=True) as folder:
        options.cache_dir = str(own := Path(folder, "mypy"))
        with mypy_cache.warmed(own, "build"):
            try:
                # In place of the current folder, whose files might hide any module.
                result = build.build(sources, options, alt_lib_path=folder)
            finally:
                gc.set_threshold(*thresholds)
            result.manager.metastore.close()
    return result


def _definitions(found: Iterable[object]) -> Iterator[nodes.FuncDef | nodes.ClassDef]:
    for node in found:
        if isinstance(node, nodes.OverloadedFuncDef):
            yield from _definitions([*node.items, node.impl])
        elif isinstance(node, nodes.Decorator):
            yield from _definitions([node.func])
        elif isinstance(node, nodes.FuncDef | nodes.ClassDef):
            yield node
        for name in _BLOCKS:
            if inner := getattr(node, name, None):
                yield from _definitions(inner if isinstance(inner, list) else [inner])


def _pairs(tree: ast.AST, twin: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """The nodes of a tree, each with the same one in the tree of its text."""
    pending = [(tree, twin)]
    while pending:
        node, other = pending.pop()
        if type(node) is type(other):
            yield node, other
            children = ast.iter_child_nodes(node), ast.iter_child_nodes(other)
            pending += zip(*children, strict=False)


def families(classes: list[nodes.TypeInfo]) -> dict[nodes.TypeInfo, nodes.TypeInfo]:
    """For each class, the one that stands for all that inheritance joins it to."""
    found = {info: info for info in classes}
    for info in classes:
        joined = {found[base] for base in info.mro if base in found}
        if len(joined) > 1:
            found |= {each: info for each in classes if found[each] in joined}
    return found
