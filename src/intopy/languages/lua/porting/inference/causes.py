"""What verification may demote, and what the report says of dynamic code."""

from __future__ import annotations

from collections import Counter, defaultdict

from intopy.languages.lua.inferred.structures import Reason, Shape, Signature
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.inference import objects
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause, Finding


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
    found: list[Cause] = []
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


def findings(walker: Walker) -> list[Finding]:
    """Each dynamic operation counts towards one cause."""
    weights: Counter[tuple[str, int, Reason]] = Counter()
    for node, (file, line) in walker.dynamic_lines.items():
        weights[_explain(walker, node, file, line)] += 1
    return [
        Finding(file, line, reason.text, reason.mend, weight)
        for (file, line, reason), weight in weights.items()
    ]


def _explain(
    walker: Walker, node: ir.Expression | ir.Statement, file: str, line: int
) -> tuple[str, int, Reason]:
    typing = walker.typing
    parts = [*operands(node)]
    parts += [each.receiver for each in parts if type(each) is ir.Method]
    for part in [node, *parts] if isinstance(node, ir.NewTable) else parts:
        if (
            (shape := typing[part].shape)
            and shape.reason
            and (causes := of_shape(shape))
        ):
            subject = f"table '{shape.name}'" if shape.name else "a table"
            text = f"{subject} is dynamic: {shape.reason.text}"
            return causes[0].file, causes[0].line, Reason(text, shape.reason.mend)
    for part in parts:
        if type(part) is ir.Read and typing[part].is_dynamic:
            variable = part.local.variable
            if variable.name == "_ENV":
                return (
                    file,
                    line,
                    Reason("a global is not defined just once in the project"),
                )
            text = f"variable '{variable.name}' holds unknown or unlike values"
            mend = (
                "add a run that covers it, or give each kind of value its own variable"
            )
            return file, variable.binding.line, Reason(text, mend)
    if type(node) is ir.Call and node in typing.library_calls:
        name = typing.library_calls[node].member.name
        return file, line, Reason(f"this call of '{name}' has no plain form")
    return file, line, Reason("an operand has no single type")
