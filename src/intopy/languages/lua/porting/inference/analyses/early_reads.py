"""Finds the reads that code expects to miss, although it never tests their values.

local first = words[1]
if #words == 0 then return end
"""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, locals_read_in
from intopy.languages.lua.ir.walking import Body, subexpressions


def find(body: Body) -> Iterator[ir.Index]:
    """Those of items, where a test of the table or of the key comes next."""
    waiting: dict[ir.Local, ir.Index] = {}
    for statement in body:
        if waiting and type(statement) is ir.If:
            tested = set(locals_read_in(subexpressions([statement.branches[0].test])))
            for local, read in waiting.items():
                parts = locals_read_in(subexpressions([read]))
                if local not in tested and not tested.isdisjoint(parts):
                    yield read
        if not isinstance(statement, (ir.Declare, ir.Comment)):
            waiting.clear()
        for local in locals_read_in(all_nodes([statement])) if waiting else ():
            waiting.pop(local, None)
        match statement:
            case ir.Declare(local=local, value=ir.Index(key=key) as read):
                waiting |= {} if isinstance(key.constant, str) else {local: read}
