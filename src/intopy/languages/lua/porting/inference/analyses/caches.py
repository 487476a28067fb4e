"""Finds the results that a function has just stored, as one with a cache does."""

from __future__ import annotations

from itertools import pairwise

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import own_nodes
from intopy.languages.lua.ir.walking import Body, without_comments
from intopy.languages.lua.porting.cleanup.variables import reads_same


def find_filled(body: Body) -> set[ir.Expression]:
    """The results that have just been given a value, if they had none.

    if not cache[key] then cache[key] = make(key) end
    return cache[key]
    """
    found: set[ir.Expression] = set()
    for pair in pairwise(without_comments(body)):
        match pair:
            case (
                ir.If(
                    branches=[
                        ir.Branch(test=ir.Not(test=ir.Truth() as test)) as branch
                    ],
                    otherwise=[],
                ),
                ir.Return(value=ir.Index() as result),
            ) if reads_same(test.operand, result):
                stores = (it for it in own_nodes(branch.body) if type(it) is ir.Store)
                if any(reads_same(it.key, result.key) for it in stores):
                    found.add(result)
    return found
