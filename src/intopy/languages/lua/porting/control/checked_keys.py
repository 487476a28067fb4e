"""Takes apart the fields that a constructor evaluates and checks ahead of itself.

Exact code keeps such a key and its value as a pair, which has no type in a port.
"""

from __future__ import annotations

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes
from intopy.languages.lua.ir.walking import Body, rewrite


def split_saved_fields(body: Body) -> None:
    fields = {
        each.value: each
        for node in all_nodes(body)
        if type(node) is ir.NewTable
        for each in node.fields
        if each.key is None and not each.is_item
    }

    def split(statement: ir.Statement) -> Body | None:
        if type(statement) is not ir.Save:
            return None
        pair, line = statement.value, statement.line
        if type(pair) is not ir.CheckedField:
            return None
        key, value = building.temporary("key"), statement.temporary
        fields[value].key = key
        check = ir.CheckedField(pair.type, pair.effect, key, building.nil(), pair.site)
        return [
            ir.Save(line, key, pair.key),
            ir.Save(line, value, pair.value),
            ir.Evaluate(line, check),
        ]

    if fields:
        rewrite(body, [split])
