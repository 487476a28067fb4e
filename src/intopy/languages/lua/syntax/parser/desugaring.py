"""Constructs that the parser spells with others, so that no later stage meets them."""

from intopy.languages.lua.syntax import nodes
from intopy.syntax.source import Source


def unused_name(source: Source, hint: str) -> str:
    """A name that no variable of the source can hide, or be hidden by."""
    while hint in source.text:
        hint += str(len(hint))
    return hint


def vararg_table(binding: nodes.Binding) -> nodes.Local:
    """`local name = table.pack(...)`, for a function's first statement."""
    at = _point(binding)
    return nodes.Local(*at, [binding], [_call(at, "pack_varargs", nodes.Vararg(*at))])


def alias(binding: nodes.Binding, name: str) -> nodes.Local:
    at = _point(binding)
    return nodes.Local(*at, [nodes.Binding(*at, name)], [nodes.Name(*at, binding.name)])


def varargs_from(table: str, dots: nodes.Vararg) -> nodes.Call:
    """`...` in a function that may have changed its table of varargs."""
    at = dots.start, dots.end, dots.line
    return _call(at, "unpack_varargs", nodes.Name(*at, table))


def global_definition(
    source: Source, declaration: nodes.Global, values: list[nodes.Expression], line: int
) -> list[nodes.Statement]:
    """`global a, b = values`, whose values can't see the names that it declares.

    Lua checks and assigns the last name first, and blames `line`.
    """
    start, end = declaration.start, declaration.end
    at, after = (start, start, line), (end, end, line)
    names = [binding.name for binding in declaration.bindings]
    writable = nodes.Global(*at, [nodes.Binding(*at, name) for name in names])
    steps: list[nodes.Statement] = [writable]
    if len(names) == len(values) == 1 and _is_literal(values[0]):
        target = nodes.Name(*at, names[0])
        steps += undefined_check(target), nodes.Assign(
            start, end, line, [target], values
        )
    else:
        held = [
            unused_name(source, f"{name}_value{position or ''}")
            for position, name in enumerate(names)
        ]
        bindings = [nodes.Binding(*at, name) for name in held]
        steps.insert(0, nodes.Local(start, end, line, bindings, values))
        for name, holder in reversed([*zip(names, held, strict=True)]):
            target, value = nodes.Name(*after, name), nodes.Name(*after, holder)
            steps += undefined_check(target), nodes.Assign(*after, [target], [value])
    return [
        nodes.Do(start, end, line, nodes.Block(start, end, line, steps)),
        declaration,
    ]


def undefined_check(target: nodes.Name) -> nodes.CallStatement:
    at, name = _point(target), target.name
    check = _call(at, "check_undefined", nodes.Name(*at, name), nodes.String(*at, name))
    return nodes.CallStatement(*at, check)


def _is_literal(value: nodes.Expression) -> bool:
    return isinstance(value, (nodes.Number, nodes.String, nodes.Boolean, nodes.Nil))


def _point(node: nodes.Node) -> tuple[int, int, int]:
    return node.start, node.start, node.line


def _call(
    at: tuple[int, int, int], name: str, *arguments: nodes.Expression
) -> nodes.Call:
    return nodes.Call(*at, nodes.Intrinsic(*at, name), [*arguments])
