"""The keys that a class has when a loop of the top level walks it, as to wrap each."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.porting.classes.evaluation.values import Undecided
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants

_NEVER_NIL: Final = (nodes.Function, nodes.Table, nodes.String, nodes.Number)
# By these, code could reach a class from one of its instances.
_WAYS_BACK: Final = ("getmetatable", "debug", "__index")


def member_names(
    variable: Variable, earlier: list[nodes.Statement], names: LibraryNames
) -> list[str]:
    """Raises `Undecided` if those statements may add a key unseen, or drop one."""

    def is_own(node: AnyNode) -> bool:
        return type(node) is nodes.Name and names.scopes.locals.get(node) is variable

    literal = variable.initializer
    if variable.is_assigned or type(literal) is not nodes.Table or literal.fields:
        raise Undecided
    keys: list[str] = []
    harmless: set[AnyNode] = set()
    for statement in earlier:
        match statement:
            case nodes.Assign(
                targets=[target], values=[value]
            ) | nodes.FunctionStatement(target=target, function=value) if type(
                target
            ) is nodes.Index and is_own(
                target.table
            ):
                is_present = isinstance(value, _NEVER_NIL) or is_own(value)
                if type(target.key) is not nodes.String or not is_present:
                    raise Undecided
                keys.append(target.key.value)
                harmless |= {target.table, target.key}
                harmless.update([value] * (target.key.value == "__index"))
    found = [node for statement in earlier for node in descendants(statement)]
    stored = {it for node in found for it in _targets(node)}
    for node in found:
        if type(node) is nodes.Index and node not in stored:
            harmless.add(node.table)
        elif type(node) is nodes.Call and names.path_of(node.callee) == "setmetatable":
            harmless.update(node.arguments[1:])
    for node in (it for each in found for it in children(each) if it not in harmless):
        word = node.value if type(node) is nodes.String else getattr(node, "name", "")
        if is_own(node) or word in _WAYS_BACK:
            raise Undecided
    if "__index" not in keys:
        raise Undecided
    return [*dict.fromkeys(keys)]


def _targets(node: AnyNode) -> list[nodes.Expression]:
    if type(node) is nodes.FunctionStatement:
        return [node.target]
    return [*node.targets] if type(node) is nodes.Assign else []
