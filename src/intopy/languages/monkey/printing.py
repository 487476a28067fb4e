"""Code as Monkey prints it, inside a function or a quote."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, assert_never

from intopy.languages.monkey import nodes

_Part: TypeAlias = str | nodes.Statement


def code_text(statements: Sequence[nodes.Statement]) -> str:
    return _texts(statements, has_holes=False)[0]


def function_text(function: nodes.Function) -> str:
    body = code_text(function.body)
    return f"fn({', '.join(function.parameters)}) {{\n{body}\n}}"


def template_texts(template: nodes.Expression) -> list[str]:
    """The text before each `unquote`, and after the last."""
    return _texts([template], has_holes=True)


def _texts(statements: Sequence[nodes.Statement], has_holes: bool) -> list[str]:
    texts: list[list[str]] = [[]]
    pending: list[_Part] = list(reversed(statements))
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            texts[-1].append(piece)
        elif has_holes and isinstance(piece, nodes.Unquote):
            texts.append([])
        else:
            pending += reversed(_parts(piece))
    return ["".join(parts) for parts in texts]


def _listed(items: Iterable[list[_Part]]) -> list[_Part]:
    return [piece for item in items for piece in (", ", *item)][1:]


def _parts(node: nodes.Statement) -> list[_Part]:
    match node:
        case nodes.Integer():
            return [node.text]
        case nodes.Boolean():
            return ["true" if node.value else "false"]
        case nodes.String():
            return [node.value]
        case nodes.Name():
            return [node.name]
        case nodes.Prefix():
            return ["(", node.operator, node.operand, ")"]
        case nodes.Infix():
            return ["(", node.left, f" {node.operator} ", node.right, ")"]
        case nodes.If():
            start: list[_Part] = ["if", node.condition, " ", *node.consequence]
            if node.alternative is None:
                return start
            return [*start, "else ", *node.alternative]
        case nodes.Function():
            return [f"fn({', '.join(node.parameters)}) ", *node.body]
        case nodes.Call():
            return [node.callee, "(", *_listed([each] for each in node.arguments), ")"]
        case nodes.Array():
            return ["[", *_listed([each] for each in node.elements), "]"]
        case nodes.Hash():
            pairs = _listed([pair.key, ":", pair.value] for pair in node.pairs)
            return ["{", *pairs, "}"]
        case nodes.Index():
            return ["(", node.container, "[", node.key, "])"]
        case nodes.Quote():
            return ["quote(", node.template, ")"]
        case nodes.Unquote():
            return ["unquote(", node.value, ")"]
        case nodes.Let():
            return [f"let {node.name} = ", node.value, ";"]
        case nodes.Return():
            return ["return ", node.value, ";"]
        case _:
            assert_never(node)
