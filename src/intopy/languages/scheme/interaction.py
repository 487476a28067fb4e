"""Sharing a program's definitions with `interaction-environment`, if it uses that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from intopy.languages.scheme import nodes
from intopy.languages.scheme.expander.scopes import Binding, Macro, plain
from intopy.languages.scheme.nodes import Constant, Lambda, Node, Variable, invoke
from intopy.runtime.scheme.values import NIL, String, Value, cons, symbol, to_list


def share_definitions(
    root: nodes.Block, defined: Mapping[str, Binding], redefined: Mapping[str, Binding]
) -> None:
    """Prepends the calls that share each definition.

    A standard name that is `redefined` but can't be shared becomes an error in `eval`,
    which would otherwise silently use the standard meaning.
    """
    if _may_interact(root):
        shared = {
            name: _shared_definition(name, meaning)
            for name, meaning in defined.items()
            if isinstance(meaning, Macro)
            or (isinstance(meaning, Variable) and not meaning.is_class)
        }
        unavailable = [_unavailable(name) for name in redefined if name not in shared]
        root.items[:0] = [*unavailable, *shared.values()]


def _may_interact(root: Node) -> bool:
    """`eval` and `load` use that environment when they are given none."""
    given_one: set[Node] = set()
    for node in nodes.walk(root):
        if type(node) is nodes.Call and len(node.arguments) == 2:
            given_one.add(node.callee)
        elif type(node) is nodes.Builtin:
            name = node.primitive.name
            if name == "interaction-environment" or (
                name in ("eval", "load") and node not in given_one
            ):
                return True
    return False


def _unavailable(name: str) -> Node:
    reason = f"interaction-environment lacks this program's own '{name}'"
    rule = [
        cons(symbol("_"), symbol("_")),
        to_list([symbol("syntax-error"), String(reason)]),
    ]
    return _shared_syntax(name, [NIL, to_list(rule)])


def _shared_syntax(name: str, specification: Iterable[Value]) -> Node:
    rules = to_list([symbol("syntax-rules"), *specification])
    definition = to_list([symbol("define-syntax"), symbol(name), rules])
    return invoke("share-syntax", Constant(plain(definition)))


def _shared_definition(name: str, meaning: Variable | Macro) -> Node:
    if isinstance(meaning, Macro):
        return _shared_syntax(name, meaning.specification)
    meaning.is_assigned = True
    value = Variable("value")
    read = Lambda([], nodes.Reference(meaning))
    assignment = nodes.Assign(meaning, nodes.Reference(value))
    write = Lambda([value], assignment, name=f"set-{name}")
    return invoke("share-variable", Constant(String(name)), read, write)
