"""The Python that a grammar holds: actions, types and headers."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from typing import Final, Literal, TypeVar

from intopy.emit import build
from intopy.emit.positions import SiteTable
from intopy.languages.grammar import types
from intopy.languages.grammar.lexer import STRING
from intopy.languages.grammar.nodes import Code, Grammar, choices
from intopy.languages.grammar.types import Type
from intopy.syntax.diagnostics import Diagnostic, Label
from intopy.syntax.source import Source

Tree = TypeVar("Tree", bound=ast.AST)

START_NAMES: Final = ("start_lineno", "start_col_offset")
END_NAMES: Final = ("end_lineno", "end_col_offset")
_LOCATION_KEYWORDS: Final = ("lineno", "col_offset", *END_NAMES)
_LOCATIONS: Final = re.compile(
    rf"{STRING} | \#[^\r\n]* | (?<![\w.])(LOCATIONS)\b", re.VERBOSE | re.DOTALL
)
_DEEPEST: Final = 100
_POSITIONS: Final = ("lineno", "col_offset", "end_lineno", "end_col_offset")


def action(code: Code) -> ast.expr:
    """Parses an action. Line 1 of the tree is the action's first line."""
    text = _LOCATIONS.sub(lambda found: "**" * bool(found[1]) + found[0], code.text)
    tree: ast.expr = _Expander().visit(_expression(text))
    return tree


def annotation(code: Code) -> Type:
    """The type that the grammar declares, which may be written in quotes."""
    tree = _expression(code.text)
    if isinstance(tree, ast.Constant) and isinstance(tree.value, str):
        tree = _expression(tree.value)
    for node in ast.walk(tree):
        _clear_position(node)
    return types.from_tree(tree)


def statements(code: Code) -> ast.Module:
    tree: ast.Module = _Expander().visit(_parse(textwrap.dedent(code.text), "exec"))
    return tree


def _expression(text: str) -> ast.expr:
    tree = _parse(f"({text}\n)", "eval")
    assert isinstance(tree, ast.Expression)
    if not re.sub(r"#.*", "", text).strip():
        raise SyntaxError("there is nothing between the brackets")
    return tree.body


def _parse(text: str, mode: Literal["eval", "exec"]) -> ast.AST:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text, mode=mode, feature_version=(3, 11))
        level: list[ast.AST] = [tree]
        for _ in range(_DEEPEST):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise RecursionError
        # Finds what the parser lets through, such as `yield` and `return`.
        compile(text, "", mode, dont_inherit=True)
    return tree


def python_errors(source: Source, grammar: Grammar) -> Iterator[Diagnostic]:
    blocks = grammar.all("header") + grammar.all("subheader") + grammar.all("trailer")
    pieces: list[tuple[Code | None, str]] = [(each.value, "code") for each in blocks]
    for rule in grammar.rules:
        pieces.append((rule.annotation, "type"))
        for each in (each for choice in choices(rule) for each in choice):
            pieces += [(item.annotation, "type") for item in each.items]
            pieces.append((each.action, "action"))
    readers = {"code": statements, "type": annotation, "action": action}
    for code, what in pieces:
        try:
            if code is not None:
                readers[what](code)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            assert code is not None
            is_syntax = isinstance(error, SyntaxError | ValueError)
            reason = error.args[0] if is_syntax else "it is nested too deeply"
            line = code.line + (getattr(error, "lineno", None) or 1) - 1
            start, end = source.line_span(min(line, source.line_of(code.end)))
            label = Label(max(start, code.start), min(end, code.end))
            title = f"this {what} is not valid Python: {reason}"
            yield Diagnostic("bad-python", title, (label,))


class _Expander(ast.NodeTransformer):
    def visit_keyword(self, node: ast.keyword) -> ast.AST | list[ast.keyword]:
        match node:
            case ast.keyword(None, ast.Name("LOCATIONS")):
                pairs = zip(_LOCATION_KEYWORDS, START_NAMES + END_NAMES, strict=True)
                return [ast.keyword(key, build.name(name)) for key, name in pairs]
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str):
            node.kind = build.RAW
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """Pythons differ in quoting a string inside an f-string; `format` is safe."""
        fields = [
            each.value for each in ast.walk(node) if type(each) is ast.FormattedValue
        ]
        if not any(_is_string(part) for each in fields for part in ast.walk(each)):
            return node
        values: list[ast.expr] = []
        template = build.constant(_template(node, values))
        call = build.call(build.attribute(template, "format"), *map(self.visit, values))
        return ast.copy_location(call, node)


def _is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    )


def _template(string: ast.JoinedStr, values: list[ast.expr]) -> str:
    text = ""
    for part in string.values:
        if isinstance(part, ast.FormattedValue):
            values.append(part.value)
            text += "{" if part.conversion < 0 else "{!" + chr(part.conversion)
            if isinstance(part.format_spec, ast.JoinedStr):
                text += ":" + _template(part.format_spec, values)
            text += "}"
        elif isinstance(part, ast.Constant):
            text += str(part.value).replace("{", "{{").replace("}", "}}")
    return text


def with_sites(tree: Tree, code: Code, sites: SiteTable) -> Tree:
    """Replaces the positions from Python's parser with lines of the grammar."""
    pending: list[tuple[ast.AST, int, bool]] = [(tree, 0, False)]
    for node, outer, is_quoted in pending:
        # Pythons disagree about the positions inside an f-string.
        line = outer if is_quoted else getattr(node, "lineno", outer)
        _clear_position(node)
        if line != outer or isinstance(node, ast.pattern):
            sites.mark(node, code.line + line - 1)
        if isinstance(node, ast.pattern):
            node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
        is_quoted |= isinstance(node, ast.JoinedStr)
        pending += [
            (child, line, is_quoted)
            for child in ast.iter_child_nodes(node)
            if child._fields or isinstance(child, ast.stmt)
        ]
    return tree


def _clear_position(node: ast.AST) -> None:
    for name in _POSITIONS:
        vars(node).pop(name, None)


def names_in(tree: ast.AST) -> set[str]:
    return {
        node.id if isinstance(node, ast.Name) else node.arg
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.arg)
    }


def wants_only_text(tree: ast.AST, name: str) -> bool:
    """Whether every use of a token's name is `name.string`."""
    uses = texts = 0
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(found), "string") if found == name:
                texts += 1
            case ast.Name(found) | ast.arg(found) if found == name:
                uses += 1
    return uses == texts


class Renamer(ast.NodeTransformer):
    """Gives names their variables. Those in `texts` stand for a token's `string`."""

    def __init__(self, names: Mapping[str, str], texts: Mapping[str, str]) -> None:
        self._names = names
        self._texts = texts

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self._texts:
            return ast.copy_location(build.name(self._texts[node.value.id]), node)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == "UNREACHABLE":
            return ast.copy_location(build.constant(None), node)
        node.id = self._names.get(node.id, node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._names.get(node.arg, node.arg)
        return node


def gives_nothing(tree: ast.expr, none_is_nothing: bool) -> bool:
    """Whether an action never gives a result, as when it always raises an error."""
    match tree:
        case ast.IfExp(_, body, orelse):
            return all(gives_nothing(each, none_is_nothing) for each in (body, orelse))
        case ast.Constant(None):
            return none_is_nothing
        case ast.Name("UNREACHABLE"):
            return True
        case ast.Call(ast.Attribute(ast.Name("self"), method)):
            return method.startswith("raise_") and (
                none_is_nothing or method == "raise_syntax_error"
            )
    return False


def deferred_names(tree: ast.AST) -> set[str]:
    """The names that a lambda or a generator may read after its action has ended."""
    parts: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            parts.append(node.body)
        elif isinstance(node, ast.GeneratorExp):
            parts += [node.elt, *node.generators[0].ifs, *node.generators[1:]]
    return {name for part in parts for name in names_in(part)}


def global_names(code: Code) -> set[str]:
    """The names that a header binds in its module."""
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(textwrap.dedent(code.text), "", "exec")
    return {
        e.get_name() for e in table.get_symbols() if e.is_assigned() or e.is_imported()
    }


def bound_names(tree: ast.AST) -> set[str]:
    """Every name that the code binds, but for imports that we would make too."""
    names: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()):
                names.add(name)
            case (
                ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name)
            ):
                names.add(name)
            case ast.ImportFrom("typing" | "intopy.runtime.grammar", aliases):
                names.update(each.asname for each in aliases if each.asname)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                names.update(each.asname or each.name for each in aliases)
    return names
