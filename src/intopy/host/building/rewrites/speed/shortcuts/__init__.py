"""Dynamic operations call compiled shortcuts, which leave hard cases to the runtime.

The shortcuts are in `runtime/lua/ported/shortcuts`, and have the runtime's results.
"""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit.idioms.trees import replace_children
from intopy.emit.walking import CHILDREN, walk
from intopy.host.building.dynamic_parts import from_intopy
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    ANY,
    add_to_top,
    any_type,
    call,
    cast,
    expression,
    is_generator,
    own_nodes,
    replace_statements,
    statements,
    uncast,
)
from intopy.host.building.rewrites.speed.shortcuts.bare_values import may_stay_bare

_RUNTIME: Final = "intopy.runtime.lua"
_HOMES: Final = (_RUNTIME, f"{_RUNTIME}.stdlib")
_TABLE: Final = f"{_RUNTIME}.core.values.Table"
_BYTES: Final = "intopy.ported.byte_strings"
_BORDER: Final = "_intopy_border"
# Each of these takes the place of the runtime's, if it has so many arguments.
_PLAIN: Final = {
    ("type", 1): "values.lua_type",
    ("table.insert", 2): "tables.insert",
    **{("table.concat", it): "library.concatenate" for it in (1, 2)},
    ("string.gsub", 3): "library.gsub",
    ("string.format", 2): "library.format_one",
    ("match_pattern", 2): "library.match_pattern",
    ("find_pattern", 2): "library.find_pattern",
    ("tonumber", 1): "library.tonumber",
    ("math.abs", 1): "library.absolute",
    ("math.floor", 1): "library.round_down",
    ("length", 1): "tables.length",
    ("rawget", 2): "tables.rawget",
    ("store", 3): "tables.store",
}
_PATTERNS: Final = ("find_pattern", "match_pattern")
_LOOPS: Final = {"each_pair": "loops.Pairs", "each_item": "loops.Items"}
_MOST_ARGUMENTS: Final = 4


def use_shortcuts(package: Package) -> None:
    for module in package.compiled:
        imported = from_intopy(module)
        borders = {
            source == _BYTES
            for source, name in imported.values()
            if name in ("open_module", "to_lua", "expect")
        }
        if len(borders) == 1:
            _Module(package, module, "BYTES" if any(borders) else "TEXT").rewrite()


def _bound_name(node: ast.AST) -> str:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, other):
            return other or name.partition(".")[0]
    return ""


class _Module:
    def __init__(self, package: Package, module: Module, border: str) -> None:
        self._types, self._module, self._border = package.types, module, border
        self._imported = from_intopy(module)
        self._shortcuts: set[str] = set()
        self._sites: dict[str, str] = {}
        self._bare: set[ast.AST] = set()
        self._loops = 0
        # The names that the present function or class binds, at any depth.
        self._locals: set[str] = set()

    def rewrite(self) -> None:
        """Only in functions, as a top level runs once."""
        tree = self._module.tree
        for statement in tree.body:
            inside = walk([statement])
            self._locals = set(map(_bound_name, inside))
            for function in inside:
                if isinstance(function, ast.FunctionDef):
                    self._rewrite_function(function)
        lines = [
            "from typing import Final as _intopy_Final",
            f"from {_RUNTIME}.ported import border as _intopy_borders",
            f"{_BORDER}: _intopy_Final = _intopy_borders.{self._border}",
        ]
        for each in sorted(self._shortcuts):
            home, name = each.split(".")
            source = f"{_RUNTIME}.ported.shortcuts.{home}"
            lines.append(f"from {source} import {name} as _intopy_{name}")
        for annotation, name in self._sites.items():
            any_type(self._module)
            # mypyc would convert what is an integer, or a boolean beside integers.
            boxed = re.sub(r"\b(float|bool(?= \|)|(?<=\| )bool)\b", ANY, annotation)
            boxed = re.sub(r"(?<=int \| )Literal\[(True|False)\]", ANY, boxed)
            kind = f"_intopy_Final[_intopy_Site[{boxed}]]"
            site = f"_intopy_Site({_BORDER}, lambda: {annotation})"
            lines.append(f"{name}: {kind!r} = {site}")
        if self._shortcuts:
            add_to_top(self._module, "\n".join(lines))

    def _rewrite_function(self, function: ast.FunctionDef) -> None:
        own = own_nodes(function)
        taken = {it for node in own for it in self._bare_operands(node)}
        self._bare = may_stay_bare(function, taken)
        # A generator that is dropped would not close its loops.
        loops = set() if is_generator(function) else set(own)
        replace_statements(function, lambda it: self._statement(it, loops))
        pending: list[ast.AST] = [*function.body]
        for node in pending:
            if not isinstance(node, ast.FunctionDef | ast.ClassDef):
                replace_children(node, self._replaced)
                pending += CHILDREN[type(node)](node)

    def _called(self, node: ast.AST | None) -> tuple[str, list[ast.expr]]:
        """The name and the arguments, if it is a plain call of one of intopy's."""
        node = node and uncast(node)
        if not isinstance(node, ast.Call) or node.keywords:
            return "", []
        function = uncast(node.func)
        owner = function.value if isinstance(function, ast.Attribute) else function
        source, name = self._imported.get(getattr(uncast(owner), "id", ""), ("", ""))
        if isinstance(function, ast.Attribute):
            name = f"{name}.{function.attr}"
        is_luas = source in _HOMES or name in ("to_lua", "expect", *_PATTERNS)
        is_plain = not any(isinstance(it, ast.Starred) for it in node.args)
        is_shadowed = not self._types.full_name(function)
        return (
            (name, node.args) if is_luas and is_plain and not is_shadowed else ("", [])
        )

    def _dynamic_call(self, node: ast.AST) -> tuple[str, list[ast.expr]]:
        """The shortcut for it, and its function and arguments."""
        name, given = self._called(node)
        shortcut = "calls.call"
        if name == "invoke":
            shortcut, name = "calls.invoke", "call"
        if name != "call":
            name, given = self._called(getattr(node, "func", None))
            if not isinstance(node, ast.Call) or node.keywords:
                return "", []
            if name not in ("callee", "method"):
                return "", []
            function = given if name == "callee" else [node.func]
            shortcut, given = "calls.results_of", [*function, *node.args]
        is_plain = not any(isinstance(it, ast.Starred) for it in given)
        fits = is_plain and 0 < len(given) <= _MOST_ARGUMENTS + 1
        return (shortcut, given) if fits else ("", [])

    def _has_site(self, annotation: ast.expr) -> bool:
        """Whether it means the same at the module's top level."""
        names = (it for it in walk([annotation]) if isinstance(it, ast.Name))
        return self._locals.isdisjoint(it.id for it in names)

    def _bare_operands(self, node: ast.AST) -> list[ast.expr]:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            name, given = self._called(node.value)
            return given[:1] if (name, len(given)) == ("fields", 1) else []
        match self._called(node):
            case ("truthy", [value]) | ("index", [value, _]):
                return [value]
            case "expect", [value, annotation] if self._has_site(annotation):
                return [value]
        shortcut, given = self._dynamic_call(node)
        return [*given[:1], *given[2:]] if shortcut == "calls.invoke" else given[1:]

    def _replaced(self, node: ast.expr) -> ast.expr:
        if uncast(node) is not node or (found := self._shortcut(node)) is None:
            return node
        return self._typed_like(node, found)

    def _typed_like(self, old: ast.expr, new: ast.expr) -> ast.expr:
        """An earlier rewrite may have made the old one `Any`, to keep its integers."""
        part = getattr(old, "func", getattr(old, "value", old))
        is_any = any(uncast(it) is not it for it in (old, part))
        return cast(self._module, new) if is_any else new

    def _shortcut(self, node: ast.expr) -> ast.expr | None:
        border, is_bare = expression(_BORDER), node in self._bare
        index = "tables.bare_index" if is_bare else "tables.index"
        match node:
            case ast.Attribute(_, name) if table := self._bare_operands(node):
                return self._call("tables.field", border, *table, ast.Constant(name))
            case ast.Subscript(value, key, ast.Load()):
                is_table = self._types.has_class(uncast(value), _TABLE)
                return self._call(index, border, value, key) if is_table else None
            case ast.Compare(
                left, [ast.Is() | ast.IsNot() as test], [ast.Constant(None)]
            ):
                name, given = self._called(left)
                name, given = self._called(given[0]) if name == "first" else ("", [])
                if (name, len(given)) != ("next", 1):
                    return None
                empty = self._call("tables.is_empty", *given)
                return (
                    empty if isinstance(test, ast.Is) else ast.UnaryOp(ast.Not(), empty)
                )
        shortcut, given = self._dynamic_call(node)
        if shortcut:
            count = ast.Constant(len(given) - 1)
            nils = [ast.Constant(None) for _ in range(_MOST_ARGUMENTS + 1 - len(given))]
            return self._call(shortcut, border, count, *given, *nils)
        match self._called(node):
            case "index", [value, key]:
                return self._call(index, border, value, key)
            case "less", [left, right]:
                return self._call("calls.less", border, left, right)
            case "to_lua", [value]:
                shortcut = "crossing.to_bare" if is_bare else "crossing.to_lua"
                return self._call(shortcut, border, value)
            case "to_lua" | "expect" as name, [value, kind] if self._has_site(kind):
                return call(f"{self._site(uncast(kind))}.{name}", value)
            case name, given if (name, len(given)) in _PLAIN:
                return self._call(_PLAIN[name, len(given)], *given)
        return None

    def _statement(self, node: ast.stmt, loops: set[ast.AST]) -> list[ast.stmt] | None:
        match node:
            case ast.Assign([ast.Subscript(table, key)], value):
                if self._types.has_class(uncast(table), _TABLE):
                    return [
                        ast.Expr(self._call("tables.store_value", value, table, key))
                    ]
            case ast.For(ast.Tuple([key, value]), source, body, []) if node in loops:
                name, given = self._called(source)
                if name in _LOOPS and len(given) == 1:
                    return self._loop(source, [key, value], body)
        return None

    def _loop(
        self, source: ast.expr, row: list[ast.expr], body: list[ast.stmt]
    ) -> list[ast.stmt]:
        function, given = self._called(source)
        start = self._call(_LOOPS[function], *given)
        self._loops += 1
        name = f"_intopy_walk_{self._loops}"
        parts = [expression(f"{name}.{part}") for part in ("key", "value")]
        taken = [
            ast.Assign([target], self._typed_like(source, part))
            for target, part in zip(row, parts, strict=True)
        ]
        loop: ast.stmt = ast.While(expression(f"{name}.advance()"), [*taken, *body], [])
        if function == "each_pair":
            loop = ast.Try([loop], [], [], statements(f"{name}.close()"))
        return [ast.Assign([ast.Name(name, ast.Store())], start), loop]

    def _call(self, shortcut: str, *arguments: ast.expr) -> ast.expr:
        self._shortcuts.add(shortcut)
        return call(f"_intopy_{shortcut.partition('.')[2]}", *arguments)

    def _site(self, annotation: ast.expr) -> str:
        self._shortcuts.add("crossing.Site")
        fresh = f"_intopy_site_{len(self._sites)}"
        return self._sites.setdefault(ast.unparse(annotation), fresh)
