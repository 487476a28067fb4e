"""Respells Lua 5.4 for LuaJIT, which has no `//` and no bitwise operators.

Its numbers are floats and its `bit` functions have 32 bits, so a respelt program may
compute something else. The benchmark notices that in its output.
"""

import shutil
from pathlib import Path

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.walking import descendants
from intopy.syntax.source import Source

BINARY = {
    "//": "math.floor(({}) / ({}))",
    "&": "_G.bit.band({}, {})",
    "|": "_G.bit.bor({}, {})",
    "~": "_G.bit.bxor({}, {})",
    "<<": "_G.bit.lshift({}, {})",
    ">>": "_G.bit.rshift({}, {})",
}
# What LuaJIT has only when it is built for compatibility with Lua 5.2.
PRELUDE = (
    "table.unpack = unpack "
    "function table.pack(...) return {n = select('#', ...), ...} end"
)


def respell(text: str) -> str:
    """The outermost operator goes first, and its operands in later rounds."""
    for node in descendants(parse(Source("source", text)).main):
        if isinstance(node, nodes.Binary) and node.operator in BINARY:
            form, operands = BINARY[node.operator], [node.left, node.right]
        elif isinstance(node, nodes.Unary) and node.operator == "~":
            form, operands = "_G.bit.bnot({})", [node.operand]
        else:
            continue
        call = form.format(*(text[each.start : each.end] for each in operands))
        return respell(text[: node.start] + call + text[node.end :])
    return text


def copy_respelt(source: Path, copy: Path) -> None:
    shutil.copytree(source, copy)
    for path in copy.rglob("*.lua"):
        path.write_text(respell(path.read_text()))
