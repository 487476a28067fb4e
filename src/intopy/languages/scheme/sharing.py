"""A program's own definitions, offered to `interaction-environment` if it is used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from intopy.languages.scheme import nodes
from intopy.languages.scheme.expander.scopes import Binding, Macro, plain
from intopy.languages.scheme.nodes import Constant, Lambda, Node, Variable, invoke
from intopy.runtime.scheme.values import NIL, String, Value, cons, symbol, to_list


def share_definitions(
    root: nodes.Block, defined: Mapping[str, Binding], redefined: Mapping[str, Binding]
) -> None:
    """A standard name that is `redefined` but can't be shared becomes an error there,
    rather than keep a meaning that the program has given up."""
    if _may_interact(root):
        offers = {
            name: _offer(name, meaning)
            for name, meaning in defined.items()
            if isinstance(meaning, Macro)
            or (isinstance(meaning, Variable) and not meaning.is_class)
        }
        refusals = [_refusal(name) for name in redefined if name not in offers]
        root.items[:0] = [*refusals, *offers.values()]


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


def _refusal(name: str) -> Node:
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


def _offer(name: str, meaning: Variable | Macro) -> Node:
    if isinstance(meaning, Macro):
        return _shared_syntax(name, meaning.specification)
    meaning.is_assigned = True
    value = Variable("value")
    read = Lambda([], nodes.Reference(meaning))
    assignment = nodes.Assign(meaning, nodes.Reference(value))
    write = Lambda([value], assignment, name=f"set-{name}")
    return invoke("share-variable", Constant(String(name)), read, write)
