"""What verification may demote."""

from __future__ import annotations

from collections import defaultdict

from intopy.languages.lua.inferred.files import FILES, may_be_file
from intopy.languages.lua.inferred.structures import Shape, Signature
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.rules import objects
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause


def of_shape(shape: Shape) -> list[Cause]:
    """Demoting any one of its constructors demotes them all."""
    return [
        Cause(module.file, "table", node.span.start, line, line, shape.name)
        for node, module in shape.constructors.items()
        if node.span is not None
        for line in [node.site.line]
    ]


def of_function(walker: Walker, function: ir.Function) -> Cause:
    source, file = function.scope.function, walker.modules_of[function].file
    return Cause(file, "function", source.start, source.line, source.body.line)


def is_line_demoted(walker: Walker) -> bool:
    """Whether the present line's arithmetic must keep its exact form."""
    file, demoted = walker.module.file, walker.demoted
    return bool(demoted) and (
        Cause(file, "line", walker.line) in demoted or Cause(file, "line") in demoted
    )


def _functions(walker: Walker, signature: Signature) -> list[Cause]:
    return [
        of_function(walker, each)
        for each in signature.functions
        if each in walker.modules_of and each.scope.parent is not None
    ]


def _behind(walker: Walker, value: Type) -> list[Cause]:
    """What gives a value its plain form."""
    classes = (value.instances | value.classes) - walker.typing.type_variables
    found = [objects.cause_of(cls) for cls in classes]
    if (shape := value.shape) and shape.reason is None:
        found += of_shape(shape)[:1]
    if (signature := value.signature) and signature.reason is None:
        found += _functions(walker, signature)[:1]
    return sorted(found)


def demotable(walker: Walker) -> list[Cause]:
    found = [FILES] * any(may_be_file(walker.typing[it]) for it in walker.places)
    for shape in walker.typing.shapes.values():
        if not (shape.merged_into or shape.reason):
            found += of_shape(shape)[:1]
    for signature in walker.typing.signatures.values():
        if not (signature.merged_into or signature.reason):
            found += _functions(walker, signature)
    return found


def related(walker: Walker) -> dict[str, dict[int, list[Cause]]]:
    """By file and line, the causes behind the values there."""
    found: dict[str, dict[int, list[Cause]]] = defaultdict(dict)
    for node, (file, line) in walker.places.items():
        value = walker.typing[node]
        if value.table or value.function or value.instances:
            listed = found[file].setdefault(line, [])
            listed += [each for each in _behind(walker, value) if each not in listed]
    return found


def is_real(value: Type) -> bool:
    """Whether a parameter's type says more than `Value`, `Table` or `Function`."""
    groups = (each for each in (value.shape, value.signature) if each is not None)
    return not value.is_dynamic and all(each.reason is None for each in groups)
