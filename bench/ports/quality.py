"""How plain and how well typed a ported package is, read from its files alone."""

from __future__ import annotations

import ast
import io
import re
import subprocess
import sys
import tokenize
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import intopy.runtime
from bench.catalogue import ROOT
from bench.readability import non_blank_lines

DYNAMIC_TYPES = {"Any", "Function", "Results", "Table", "Value", "object"}
ESCAPES = re.compile(r"#.*\b(type: *ignore|mypy:|noqa|ruff:|fmt: *(off|skip))")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
HEADINGS = ["Calls in 100 lines", "Typed parameters", "Lines over Lua's"]


@dataclass(frozen=True)
class Counts:
    calls: int = 0
    typed_parameters: int = 0
    parameters: int = 0
    lines: int = 0
    lua_lines: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def cells(self) -> list[str]:
        """Under `HEADINGS`."""
        typed, total = self.typed_parameters, self.parameters
        return [
            f"{100 * self.calls / max(self.lines, 1):.1f}",
            f"{typed / max(total, 1):.1%} ({typed} of {total})",
            f"{self.lines / max(self.lua_lines, 1):.2f}",
        ]


def modules_of(package: Path) -> list[Path]:
    return sorted(set(package.rglob("*.py")) - {package / "test_golden.py"})


def _plain(path: Path) -> str:
    """A module's name, less what Python may have made the port change."""
    parts = path.with_suffix("").parts
    parts = parts[:-1] if parts[-1] in ("init", "__init__") else parts
    return "/".join(re.sub(r"[\W_]", "", part) for part in parts)


def count(
    package: Path, source: Path, left_out: Iterable[str] = ()
) -> tuple[Counts, Counter[str]]:
    """With the calls by name. `left_out` are patterns of Lua files, from `source`."""
    sources = {_plain(p.relative_to(source)): p for p in source.rglob("*.lua")}
    skipped = {path for pattern in left_out for path in source.glob(pattern)}
    trees = {path: ast.parse(path.read_bytes()) for path in modules_of(package)}
    origins = {p: sources.get(_plain(p.relative_to(package))) for p in trees}
    # A module that stands for no Lua file can only hold our helpers.
    ours = {path.stem for path in trees if origins[path] is None} - {"__init__"}
    dynamic = _dynamic_names(trees.values())
    total, calls = Counts(), Counter[str]()
    for path, tree in trees.items():
        if (origin := origins[path]) in skipped:
            continue
        lua = "" if origin is None else origin.read_text("latin-1")
        called = Counter(_uses(tree, _helpers(tree, lua, ours)))
        typed = [_is_real(each.annotation, dynamic) for each in _parameters(tree)]
        lines = non_blank_lines(path.read_text("utf-8")), non_blank_lines(lua)
        total += Counts(called.total(), sum(typed), len(typed), *lines)
        calls += called
    return total, calls


@cache
def _runtime_functions() -> frozenset[str]:
    files = Path(intopy.runtime.__file__).parent.rglob("*.py")
    text = "\n".join(path.read_text("utf-8") for path in files)
    return frozenset(re.findall(r"(?m)^def ([a-z]\w*)", text)) - {"main"}


def _helpers(tree: ast.Module, lua: str, modules: set[str]) -> set[str]:
    """The names that lead into intopy, or to a copy of one of its functions."""
    names, words = {"_ENV"}, set(re.findall(r"\w+", lua))
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                origin = getattr(node, "module", None) or alias.name
                parts = origin.split(".")
                if parts[0] == "intopy" or parts[-1] in modules:
                    names.add(alias.asname or alias.name.partition(".")[0])
    for node in tree.body:
        defined = node.name if isinstance(node, FUNCTIONS) else ""
        name = defined.strip("_")
        if name in _runtime_functions() and name not in words:
            names.add(defined)
        match node:
            case ast.Assign([ast.Name(own)], ast.Call(ast.Name(maker))):
                # An object of ours, rather than a value that the Lua names.
                if maker in names and own.startswith("_") and own not in words:
                    names.add(own)
    return names


def _uses(tree: ast.Module, helpers: set[str]) -> Iterator[str]:
    """Each call of a helper, and each function of ours that is handed on uncalled."""
    called: set[ast.AST] = set()
    functions = helpers & _runtime_functions()
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            root = node.func
            while isinstance(root, (ast.Attribute, ast.Subscript)):
                root = root.value
            called.add(root)
            if isinstance(root, ast.Name) and root.id in helpers:
                yield ast.unparse(node.func)
        elif isinstance(node, ast.Name) and node not in called and node.id in functions:
            yield node.id


def _parameters(tree: ast.Module) -> Iterator[ast.arg]:
    """But for a method's receiver and `*_`. A lambda's have no written type."""
    classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    members = [member for each in classes for member in each.body]
    for member in members:
        # Such as those under `if TYPE_CHECKING`.
        members += [*member.body, *member.orelse] if isinstance(member, ast.If) else []
    for node in ast.walk(tree):
        if isinstance(node, FUNCTIONS):
            found = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
            is_static = "staticmethod" in map(ast.unparse, node.decorator_list)
            surplus = node.args.vararg
            for each in found[node in members and not is_static :]:
                if each is not surplus or not each.arg.startswith("_"):
                    yield each


def _words(annotation: ast.expr) -> set[str]:
    return set(re.findall(r"\w+", ast.unparse(annotation)))


def _is_real(annotation: ast.expr | None, dynamic: set[str]) -> bool:
    """No part of it is dynamic, so `list[Value]` doesn't count."""
    return annotation is not None and not _words(annotation) & dynamic


def _dynamic_names(trees: Iterable[ast.Module]) -> set[str]:
    """The dynamic types, and every alias that has one in it."""
    aliases: dict[str, set[str]] = {}
    dynamic = set(DYNAMIC_TYPES)
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.AnnAssign(ast.Name(name), ast.Name("TypeAlias"), ast.expr() as of):
                aliases[name] = _words(of)
            case ast.Assign([ast.Name(name)], ast.Subscript() | ast.BinOp() as of):
                aliases[name] = _words(of) if name[0].isupper() else set()
            case ast.alias(name, str(other)):
                aliases[other] = {name}
    while more := {name for name in aliases if aliases[name] & dynamic} - dynamic:
        dynamic |= more
    return dynamic


def _escapes(path: Path) -> Iterator[str]:
    text = path.read_text("utf-8")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and ESCAPES.match(token.string):
            yield f"{token.start[0]}: {token.string}"
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.ImportFrom("typing" | "typing_extensions", names):
                found = {alias.name for alias in names}
            case ast.Attribute(ast.Name("typing"), name):
                found = {name}
            case _:
                continue
        yield from (f"{node.lineno}: {name}" for name in found & {"Any", "cast"})


def objections(
    folder: Path, packages: list[str], excused: Iterable[str] = ()
) -> dict[str, list[str]]:
    """What mypy, black and ruff say of each package, and each way around them.

    `excused` are rules of ruff's that the Lua itself breaks.
    """
    cache_folder = ROOT.parent / "build" / "ports-mypy"
    tools = {
        "mypy": ["--strict", "--config-file=", f"--cache-dir={cache_folder}"],
        "black": ["--check"],
        # Ruff's default rules, but that a module keeps its name whatever its case.
        "ruff": [
            "check",
            "--isolated",
            "--no-cache",
            f"--ignore={','.join(['N999', *excused])}",
            "--output-format=concise",
        ],
    }
    found: dict[str, list[str]] = {package: [] for package in packages}
    for tool, options in tools.items() if packages else ():
        words = [sys.executable, "-P", "-m", tool, *options, *packages]
        ended = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        output = (ended.stdout + ended.stderr).replace(f"{folder}/", "")
        lines = [line.removeprefix("would reformat ") for line in output.splitlines()]
        named = [(line.partition("/")[0], line) for line in lines]
        named = [(name, line) for name, line in named if name in found]
        # A tool that broke down has passed nothing.
        unnamed = [(name, output.strip()[-200:]) for name in packages]
        for name, line in (named or unnamed) if ended.returncode else ():
            found[name].append(f"{tool}: {line}")
    for package in packages:
        for path in modules_of(folder / package):
            place = path.relative_to(folder)
            found[package] += [f"escape: {place}:{each}" for each in _escapes(path)]
    return found
