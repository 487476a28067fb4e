"""Whether a chunk can be the top level of a Python module, rather than a function."""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.syntax import nodes


def body_of(lowering: Lowering, main: nodes.Function) -> nodes.Block | None:
    """A module can't return early, nor can a global's string grow in place."""
    scope, body = lowering.scopes.functions[main], _with_final_else(main.body)
    is_extended = any(v.owner is scope for v in lowering.usage.extensions.values())
    returns_last = _count_final_returns(body) == len(scope.returns)
    return body if returns_last and not is_extended else None


def _with_final_else(block: nodes.Block) -> nodes.Block:
    """Makes `if c then return a end return b` one `if` with an `else`."""
    match block.statements:
        case [
            *earlier,
            nodes.If(otherwise=None) as test,
            nodes.Return() as last,
        ] if all(_ends_in_return(branch.body) for branch in test.branches):
            otherwise = nodes.Block(test.end, last.end, last.line, [last])
            whole = replace(test, end=last.end, otherwise=otherwise)
            return replace(block, statements=[*earlier, whole])
    return block


def _ends_in_return(block: nodes.Block) -> bool:
    return bool(block.statements) and type(block.statements[-1]) is nodes.Return


def _count_final_returns(block: nodes.Block) -> int:
    count, pending = 0, [block]
    for each in pending:
        match each.statements[-1:]:
            case [nodes.Return()]:
                count += 1
            case [nodes.If(branches=branches, otherwise=otherwise)]:
                pending += (branch.body for branch in branches)
                pending += [otherwise] if otherwise else []
    return count
