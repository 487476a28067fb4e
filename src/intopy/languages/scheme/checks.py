"""`intopy check`: syntax errors, and the calls and names that would fail if reached."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from intopy.languages.scheme import nodes
from intopy.languages.scheme.expander.libraries import Libraries
from intopy.languages.scheme.reading import Span, read_document
from intopy.runtime.dependencies import Inputs
from intopy.syntax.diagnostics import Diagnostic, Label, SourceError
from intopy.syntax.source import Source


def check(source: Source, provided: Collection[str]) -> list[Diagnostic]:
    try:
        libraries = Libraries(Inputs(source.name))
        document = read_document(source)
        libraries.expander.spans |= document.spans
        root = nodes.Block(libraries.expand_program(document.forms)[0])
    except SourceError as error:
        if error.source is source:
            return list(error.diagnostics)
        first = error.diagnostics[0]
        return [Diagnostic(first.code, f"in {error.source.name}: {first.title}")]
    found = {
        Diagnostic(
            code, title, (Label(span.start, span.end),), severity="warning"
        ): None
        for span, code, title in _findings(root, provided)
        if span.source is source
    }
    return sorted(found, key=lambda each: each.labels[0].start)


def _findings(
    root: nodes.Node, provided: Collection[str]
) -> Iterator[tuple[Span, str, str]]:
    for node in nodes.walk(root):
        if (
            type(node) is nodes.Define
            and type(node.value) is nodes.Lambda
            and not node.variable.is_assigned
        ):
            node.variable.function = node.value
    for node in nodes.walk(root):
        match node:
            case nodes.Call(nodes.Builtin(called), [nodes.Constant(str(name))]) if (
                called.name == "unbound"
            ):
                if node.span and name not in provided:
                    yield node.span, "unbound-variable", f"'{name}' is not defined"
                continue
            case nodes.Call(nodes.Builtin(called)) if not nodes.primitive_of(node):
                name = called.name
            case nodes.Call(nodes.Reference(held)) if held.function:
                if nodes.function_of(node):
                    continue
                name = held.name
            case _:
                continue
        if node.span is not None:
            yield node.span, "argument-count", f"wrong number of arguments to '{name}'"
