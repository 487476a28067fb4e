"""`ast.unparse`, made the same on every Python, and safe for deep expressions."""

import ast
import re
from itertools import pairwise
from typing import Final, TypeVar

from intopy.emit import literals
from intopy.emit.build import BYTES, HEXADECIMAL, LINE_BY_LINE, RAW, SPELLED_OUT
from intopy.emit.comments import (
    ElementComments,
    Listing,
    attached_comments,
    comment_lines,
    elements_of,
    is_comment,
)

Node = TypeVar("Node", bound=ast.AST)

# With Python's 99 levels of blocks, this keeps `unparse` within 1,000 frames.
_DEEPEST_EXPRESSION: Final = 80
# The widths beyond which an f-string is split, and a line of it is full.
_LONGEST_TEMPLATE: Final = 80
_TEMPLATE_LINE: Final = 64
_AFTER_BREAK: Final = re.compile(r"(?<=\n)(?=[^\n])")
_OPERATIONS: Final = (
    ast.BinOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.Lambda,
    ast.NamedExpr,
    ast.UnaryOp,
)
_PRIMARIES: Final = (ast.Attribute, ast.Call, ast.Dict, ast.List, ast.Subscript)
# In one of these, a string of several parts looks like a missing comma.
_DISPLAYS: Final = (ast.List, ast.Set, ast.Tuple)
_DOCUMENTED: Final = (ast.Module, ast.FunctionDef, ast.ClassDef)
_LEAVES: Final = (
    ast.Name,
    ast.expr_context,
    ast.operator,
    ast.boolop,
    ast.unaryop,
    ast.cmpop,
)


def unparse(module: ast.Module) -> str:
    """Works on a copy. Trailing comments and blank lines come out as their marks."""
    root = _copy(module)
    # Parts of the copy that are unparsed separately, each listed after any that holds
    # it, with the name that takes its place and whether it needs no brackets.
    early: list[tuple[ast.AST, ast.Name, bool]] = []
    pending: list[tuple[ast.AST, int]] = [(root, 0)]

    def copy_child(child: object, depth: int, parent: ast.AST) -> object:
        if not isinstance(child, ast.AST) or isinstance(child, _LEAVES):
            return child
        if isinstance(child, ast.Constant):
            literal = _literal(child)
            is_split = child.kind == LINE_BY_LINE and isinstance(parent, _DISPLAYS)
            return _verbatim(f"({ast.unparse(literal)})") if is_split else literal
        copy = _copy(child)
        is_bare = _needs_no_brackets(child, parent)
        vars(copy)["is_item"] = isinstance(parent, _DISPLAYS)
        if comments := attached_comments(child):
            # The copy's arguments will be copies too, so these go by position.
            assert isinstance(child, Listing)
            parts = (*elements_of(child), child)
            vars(copy)["comments_by_position"] = [
                comments.get(each, ElementComments([])) for each in parts
            ]
        if (
            is_bare
            or comments
            or _needs_brackets(child, parent)
            or isinstance(copy, ast.JoinedStr)
            or depth >= _DEEPEST_EXPRESSION
            and isinstance(copy, _OPERATIONS + _PRIMARIES)
        ):
            placeholder = _verbatim("")
            early.append((copy, placeholder, is_bare))
            pending.append((copy, 0))
            return placeholder
        pending.append((copy, 0 if isinstance(copy, ast.stmt) else depth + 1))
        return copy

    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.JoinedStr):
            node.values = [_copy(part) for part in node.values]
            pending += [
                (part, 0) for part in node.values if not isinstance(part, ast.Constant)
            ]
            continue
        if isinstance(node, ast.Attribute):
            node.attr = literals.escape_keyword(node.attr)
        elif isinstance(node, ast.keyword) and node.arg is not None:
            node.arg = literals.escape_keyword(node.arg)
        elif isinstance(node, _DOCUMENTED):
            node.body = _with_docstring_literal(node.body)
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                items = [copy_child(item, depth, node) for item in value]
                if items and node is not root and all(map(is_comment, value)):
                    items.append(ast.Pass())
                setattr(node, name, items)
            elif name != "format_spec":
                setattr(node, name, copy_child(value, depth, node))
    for node, placeholder, is_bare in reversed(early):
        placeholder.id = _without_brackets(node) if is_bare else _source_of(node)
    return ast.unparse(root)


def _literal(constant: ast.Constant) -> ast.expr:
    value = constant.value
    if isinstance(value, str) and constant.kind == BYTES:
        text = literals.string_literal(value)
        return _verbatim(text.encode("ascii", "backslashreplace").decode())
    if isinstance(value, str) and constant.kind == RAW:
        return _verbatim(literals.raw_literal(value))
    if isinstance(value, str):
        is_long = constant.kind == LINE_BY_LINE
        parts = _AFTER_BREAK.split(value) if is_long else [value]
        return _verbatim(" ".join(map(literals.string_literal, parts)))
    if constant.kind == HEXADECIMAL and isinstance(value, int):
        return _verbatim(f"0x{value:02X}")
    return constant


def _needs_no_brackets(node: ast.AST, parent: ast.AST) -> bool:
    """Where `ast.unparse` adds some that nobody would write."""
    match parent, node:
        case ast.BoolOp(), ast.Compare() | ast.UnaryOp() | ast.BinOp():
            return True
        case ast.Return() | ast.Assign(), ast.Tuple(elts=[_, _, *_], ctx=ast.Load()):
            return True
        case (
            ast.Call(args=[argument], keywords=[]),
            ast.NamedExpr() | ast.GeneratorExp(),
        ):
            return argument is node
        case ast.NamedExpr(), ast.UnaryOp() | ast.BinOp():
            return True
    return False


def _needs_brackets(node: ast.AST, parent: ast.AST) -> bool:
    return (
        isinstance(node, ast.BinOp | ast.BoolOp)
        and isinstance(parent, type(node))
        and SPELLED_OUT in vars(parent)
        and type(node.op) is not type(parent.op)
    )


def _without_brackets(node: ast.AST) -> str:
    text = ast.unparse(node)
    is_bracketed = isinstance(node, ast.Tuple | ast.NamedExpr | ast.GeneratorExp)
    return text[1:-1] if is_bracketed else text


def _with_comments(node: Listing) -> str:
    comments: list[ElementComments] = vars(node)["comments_by_position"]
    if isinstance(node, ast.Call):
        empty = ast.unparse(ast.Call(node.func, [], []))
        parts = [*map(ast.unparse, (*node.args, *node.keywords))]
    elif isinstance(node, ast.Dict):
        entries = zip(node.keys, node.values, strict=True)
        empty, parts = "{}", [ast.unparse(ast.Dict([k], [v]))[1:-1] for k, v in entries]
    else:
        empty = "[]" if isinstance(node, ast.List) else "()"
        parts = [*map(ast.unparse, node.elts)]
    lines, texts = [empty[:-1]], [*(f"{part}," for part in parts), empty[-1]]
    for text, (above, beside) in zip(texts, comments, strict=True):
        lines += (
            line for comment_text in above for line in comment_lines(comment_text)
        )
        lines.append("  ".join([text, *comment_lines(beside)]) if beside else text)
    return "\n".join(lines)


def _copy(node: Node) -> Node:
    copy = type(node).__new__(type(node))
    # `unparse` reads these two, which a new node may lack.
    vars(copy).update({"lineno": 0, "type_params": []}, **vars(node))
    return copy


def _verbatim(text: str) -> ast.Name:
    return ast.Name(text, ast.Load())


def _with_docstring_literal(body: list[ast.stmt]) -> list[ast.stmt]:
    for place, statement in enumerate(body):
        match statement:
            case ast.Expr(ast.Constant(str(text))):
                literal = ast.Expr(_verbatim(literals.docstring_literal(text)))
                return [*body[:place], literal, *body[place + 1 :]]
        if not is_comment(statement):
            break
    return body


def _source_of(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        quote = literals.best_quote("".join(map(_plain_text, node.values)))
        fields = (it.value for it in node.values if isinstance(it, ast.FormattedValue))
        if any('"' in ast.unparse(each) for each in fields):
            quote = '"'
        lines = _in_lines(node, quote) if SPELLED_OUT in vars(node) else [node]
        texts = (f"f{quote}{_formatted(each, quote)}{quote}" for each in lines)
        is_item = vars(node).get("is_item")
        return f"({' '.join(texts)})" if lines[1:] and is_item else " ".join(texts)
    if isinstance(node, Listing) and attached_comments(node):
        return _with_comments(node)
    text = ast.unparse(node)
    return f"({text})" if isinstance(node, _OPERATIONS) else text


def _in_lines(string: ast.JoinedStr, quote: str) -> list[ast.JoinedStr]:
    """Parts that end after a line break, or before a field that would not fit."""
    if len(_formatted(string, quote)) <= _LONGEST_TEMPLATE:
        return [string]
    parts: list[ast.expr] = []
    for part in string.values:
        texts = _AFTER_BREAK.split(_plain_text(part))
        parts += map(ast.Constant, texts) if type(part) is ast.Constant else [part]
    lines = [ast.JoinedStr(parts[:1])]
    for before, part in pairwise(parts):
        text = _formatted(ast.JoinedStr([*lines[-1].values, part]), quote)
        is_full = type(part) is ast.FormattedValue and len(text) > _TEMPLATE_LINE
        if is_full or _plain_text(before).endswith("\n"):
            lines.append(ast.JoinedStr([]))
        lines[-1].values.append(part)
    return lines


def _plain_text(part: ast.expr) -> str:
    return str(part.value) if isinstance(part, ast.Constant) else ""


def _formatted(string: ast.JoinedStr, quote: str) -> str:
    pieces = []
    for part in string.values:
        if isinstance(part, ast.FormattedValue):
            pieces.append(_field(part, quote))
        else:
            text = literals.escaped(_plain_text(part), quote)
            pieces.append(text.replace("{", "{{").replace("}", "}}"))
    return "".join(pieces)


def _field(field: ast.FormattedValue, quote: str) -> str:
    text = ast.unparse(field.value)
    if "'" in text or "\\" in text:
        raise ValueError(f"Python 3.11 allows no such text in an f-string: {text}")
    text = text.replace('"', "'")
    if isinstance(field.value, ast.Lambda) or text.startswith("{"):
        text = f"({text})"
    if field.conversion != -1:
        text += "!" + chr(field.conversion)
    if isinstance(field.format_spec, ast.JoinedStr):
        text += ":" + _formatted(field.format_spec, quote)
    return "{" + text + "}"
