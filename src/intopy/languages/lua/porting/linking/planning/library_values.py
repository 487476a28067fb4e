"""Gives the project a function of its own for one of the library's that it passes on.

map(names, string.upper)          local function upper_of(value)
                                    return (string.upper(value))
                                  end
                                  map(names, upper_of)

The library's own has no type, so all that it met would be dynamic.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from intopy.languages.lua.porting.linking.planning.folding import replace_child
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants

# Each ignores all but its first argument, and gives one result.
_UNARY: Final = frozenset(
    {"tostring", "type"}
    | {f"string.{name}" for name in ("len", "lower", "reverse", "upper")}
    | {f"math.{name}" for name in ("abs", "ceil", "cos", "exp", "floor", "sin", "sqrt")}
)
# Lua allows a function 200, and this may add a few.
_MOST_LOCALS: Final = 180


class _Use(NamedTuple):
    path: str
    node: nodes.Expression
    parent: AnyNode


def wrap_library_values(
    chunks: Sequence[tuple[nodes.Chunk, LibraryNames]],
) -> list[bool]:
    """Tells which chunks it has changed, whose scopes are then out of date.

    A function stays equal to itself, so only one that a single file passes is wrapped.
    """
    uses = [[*_uses(tree, names)] for tree, names in chunks]
    files = Counter(path for found in uses for path in {each.path for each in found})
    return [
        _wrap(tree, names, [each for each in found if files[each.path] == 1])
        for (tree, names), found in zip(chunks, uses, strict=True)
    ]


def _uses(tree: nodes.Chunk, names: LibraryNames) -> Iterator[_Use]:
    for parent in descendants(tree.main):
        for node in children(parent):
            if isinstance(node, (nodes.Name, nodes.Index)):
                path = names.path_of(node)
                if path and path in _UNARY and _is_passed(names, node, parent):
                    yield _Use(path, node, parent)


def _is_passed(names: LibraryNames, node: nodes.Expression, parent: AnyNode) -> bool:
    match parent:
        case nodes.Call():
            is_protected = names.path_of(parent.callee) in ("pcall", "xpcall")
            return node is not parent.callee and not is_protected
        case nodes.Local():
            # A constant is only another name for it.
            pairs = zip(parent.bindings, parent.values, strict=False)
            declared = names.scopes.declared
            return any(it is node and declared[at].is_assigned for at, it in pairs)
    return type(parent) is not nodes.Parenthesized


def _wrap(tree: nodes.Chunk, names: LibraryNames, uses: list[_Use]) -> bool:
    if not uses or len(names.scopes.functions[tree.main].variables) > _MOST_LOCALS:
        return False
    taken = {it.name for it in names.scopes.declared}
    taken.update(it.name for it in names.scopes.globals)
    statements = tree.main.body.statements
    for path in dict.fromkeys(each.path for each in uses):
        name, own = f"{path.rpartition('.')[2]}_of", [
            it for it in uses if it.path == path
        ]
        while name in taken:
            name += "_"
        for _, node, parent in own:
            replace_child(
                parent, node, nodes.Name(node.start, node.end, node.line, name)
            )
        # It follows a statement, so as to take no comment from the next.
        first = min(each.node.start for each in own)
        before = [] if _may_be_hidden(names, path) else statements
        before = [each for each in before if each.end <= first]
        at = before[-1].end if before else statements[0].start
        statements.insert(
            len(before), _definition(name, path, (at, at, own[0].node.line))
        )
    return True


def _may_be_hidden(names: LibraryNames, path: str) -> bool:
    """Whether the chunk may redefine the global that leads to a function."""
    root = path.partition(".")[0]
    return any(
        it.name in (root, "_ENV")
        and (
            it.is_assigned
            or not it.initializer
            or names.path_of(it.initializer) != root
        )
        for it in names.scopes.declared.values()
    )


def _definition(name: str, path: str, place: tuple[int, int, int]) -> nodes.Statement:
    table, _, key = path.partition(".")
    callee: nodes.Expression = nodes.Name(*place, table)
    if key:
        callee = nodes.Index(*place, callee, nodes.String(*place, key))
    call = nodes.Call(*place, callee, [nodes.Name(*place, "value")])
    body = nodes.Block(
        *place, [nodes.Return(*place, [nodes.Parenthesized(*place, call)])]
    )
    function = nodes.Function(*place, [nodes.Binding(*place, "value")], False, body)
    return nodes.LocalFunction(*place, nodes.Binding(*place, name), function)
