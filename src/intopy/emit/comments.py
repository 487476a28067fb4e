"""Comments and blank lines, as statements that survive `ast.unparse`.

Each is an expression statement that holds a name whose id starts with "#". Their text
is characters, not bytes.
"""

import ast
import re
import textwrap
from typing import Final, NamedTuple, TypeAlias

from intopy.emit.literals import visible

# An expression whose elements may have comments.
Listing: TypeAlias = ast.Call | ast.Tuple | ast.List | ast.Dict

# No literal or comment can hold these control characters unescaped.
BLANK_MARK: Final = "#\0"
TRAILING_MARK: Final = "#\1"

_LINE_BREAK: Final = re.compile(r"\n\r?|\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]")
# Tools obey these at the start of a comment, or after a later "#" or ";".
_DIRECTIVE: Final = re.compile(
    r"((?:^|[#;])\s*(?:fmt|yapf|type|mypy|pyright|ruff|flake8|isort|pylint)|coding)"
    r"(?=[:=])"
)
_NOQA: Final = re.compile(r"((?:^|[#:])\s*no)(?=qa)", re.IGNORECASE)


def comment(text: str) -> list[ast.stmt]:
    """One statement for each line of the text."""
    return [*map(_statement, comment_lines(text))]


def blank_line() -> ast.stmt:
    return _statement(BLANK_MARK)


def is_blank_line(statement: ast.stmt) -> bool:
    return _is_marked(statement, BLANK_MARK)


def is_empty_comment(statement: ast.stmt) -> bool:
    return _is_marked(statement, "#")


def _is_marked(statement: ast.stmt, mark: str) -> bool:
    match statement:
        case ast.Expr(ast.Name(text)):
            return text == mark
    return False


def directive(text: str) -> ast.stmt:
    """A comment of our own, for a tool to obey."""
    return _statement(f"# {text}")


def trailing_comment(text: str) -> ast.stmt:
    """A comment for the end of the line before it."""
    line = " ".join(part.strip() for part in _LINE_BREAK.split(text))
    return _statement(TRAILING_MARK + _without_directives(line.strip()))


def docstring(text: str) -> ast.stmt | None:
    """A function's first statement, unless the text is blank."""
    lines = [visible(line.expandtabs(4).rstrip()) for line in _LINE_BREAK.split(text)]
    body = textwrap.dedent("\n".join(lines)).strip()
    if not body:
        return None
    return ast.Expr(ast.Constant(f"{body}\n" if "\n" in body else body))


class ElementComments(NamedTuple):
    """The comments above one element of a call or tuple, and beside it."""

    above: list[str]
    beside: str | None = None


def elements_of(node: Listing) -> list[ast.expr]:
    if isinstance(node, ast.Dict):
        return node.values
    if not isinstance(node, ast.Call):
        return node.elts
    return [*node.args, *(keyword.value for keyword in node.keywords)]


def attach_comments(node: Listing, key: ast.AST, comments: ElementComments) -> None:
    """The key is one of the node's elements, or the node itself for its end."""
    if comments.above or comments.beside:
        vars(node).setdefault("comments", {})[key] = comments


def attach_to_parts(
    call: Listing, parts: list[ast.expr], comments: list[ElementComments]
) -> None:
    """Each part is an argument, or in a tuple that is one. The call's end is last."""
    holders: dict[ast.expr, Listing] = {}
    for keyword in call.keywords if isinstance(call, ast.Call) else ():
        if type(keyword.value) is ast.Tuple:
            holders.update(dict.fromkeys(keyword.value.elts, keyword.value))
    holders.update(dict.fromkeys(elements_of(call), call))
    for part, own in zip([*parts, call], comments, strict=True):
        attach_comments(holders.get(part, call), part, own)


def attached_comments(node: ast.AST) -> dict[ast.AST, ElementComments]:
    comments: dict[ast.AST, ElementComments] = vars(node).get("comments", {})
    return comments


def comment_lines(text: str) -> list[str]:
    return ["#" + _without_directives(line) for line in _LINE_BREAK.split(text)]


def is_comment(statement: object) -> bool:
    """True of a comment, a trailing comment and a blank line."""
    return (
        type(statement) is ast.Expr
        and type(statement.value) is ast.Name
        and statement.value.id.startswith("#")
    )


def _statement(text: str) -> ast.stmt:
    return ast.Expr(ast.Name(text, ast.Load()))


def _without_directives(line: str) -> str:
    """Alters what a tool would obey, such as `noqa`, so that it stays mere text."""
    line = visible(line.expandtabs(4).rstrip())
    line = _NOQA.sub(r"\1-", _DIRECTIVE.sub(r"\1 ", line))
    return line if line[:1] in ("", " ") else " " + line
