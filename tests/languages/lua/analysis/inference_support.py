"""Infers facts for a source, and holds them to what real Lua does when it runs it."""

import dataclasses
from typing import NamedTuple

from lupa import lua54

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.analysis.inference import infer
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.parser import parse
from intopy.syntax.source import Source

# `see` passes its values on, and notes each that lies outside what was claimed of it.
WATCHER = """
local claims, failures, seen = ...
local type, number_type, select, ipairs = type, math.type, select, ipairs
local metatable, rawequal, tostring = debug.getmetatable, rawequal, tostring
local KINDS = {
  ["nil"] = 1, [false] = 2, [true] = 4, integer = 8, float = 16, string = 32,
  table = 64, ["function"] = 128, thread = 256, userdata = 512,
}
local function within(value, claimed)
  local name = type(value)
  if name == "boolean" then name = value
  elseif name == "number" then name = number_type(value) end
  if KINDS[name] & claimed[1] == 0 then return false end
  return name ~= "integer" or claimed[2] <= value and value <= claimed[3]
end
return function(id, ...)
  local claim, first, count = claims[id], ..., select("#", ...)
  local holds = not (claim.raw and metatable(first))
  seen[id] = true
  for _, claimed in ipairs(claim) do holds = holds and within(first, claimed) end
  if claim.member ~= nil then holds = holds and rawequal(first, claim.member) end
  if claim.rest then
    holds = holds and claim.fewest <= count and count <= (claim.most or count)
    local values = {...}
    for i = 1, count + #claim.leading + 1 do
      holds = holds and within(values[i], claim.leading[i] or claim.rest)
    end
  end
  if not holds then failures[id] = type(first) == "number" and first or type(first) end
  return ...
end
"""
LITERALS = (nodes.String, nodes.Table, nodes.Function, nodes.Nil, nodes.Boolean)


class Inferred(NamedTuple):
    text: str
    chunk: nodes.Chunk
    scopes: Scopes
    facts: Facts

    def find(self, snippet):
        """The last expression that is written so."""
        found = [
            node
            for node in walk(self.chunk.main)
            if isinstance(node, nodes.Expression)
            and self.text[node.start : node.end] == snippet
        ]
        return max(found, key=lambda node: node.start)

    def type_of(self, snippet):
        return self.facts.type_of(self.find(snippet))

    def variable(self, name):
        return next(each for each in self.scopes.declared.values() if each.name == name)

    def texts(self, expressions):
        return sorted(self.text[node.start : node.end] for node in expressions)


def inferred(text, role="main"):
    source = Source("case.lua", text)
    chunk = parse(source)
    scopes = analyse_scopes(chunk, source, primitives_of())
    return Inferred(text, chunk, scopes, infer(chunk, scopes, role, primitives_of()))


def walk(root):
    """Every node, outer ones first, but for the names of function statements."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        for field in dataclasses.fields(node):
            child = getattr(node, field.name)
            if isinstance(child, list):
                waiting.extend(child)
            elif isinstance(child, nodes.Node) and field.name != "target":
                waiting.append(child)


def _type(value):
    # Hexadecimal numerals wrap, so they can spell the least integer.
    return "{" + ",".join(hex(part % 2**64) for part in value) + "}"


def _results(results):
    leading = ",".join(map(_type, results.leading))
    most = "nil" if results.most is None else results.most
    return (
        f"fewest={results.fewest},most={most},"
        f"leading={{{leading}}},rest={_type(results.rest)}"
    )


def _claims(result):
    """Each span of the source that something is claimed of, with the claims in Lua."""
    _, chunk, scopes, facts = result
    raw = {
        access.table if isinstance(access, nodes.Index) else access.operand
        for access in facts.raw_accesses
    }
    returned = {
        statement: facts.returns[function]
        for function, scope in scopes.functions.items()
        for statement in scope.returns
        if statement.values and function in facts.returns
    }
    targets = set()
    for node in walk(chunk.main):
        if isinstance(node, nodes.Assign):
            targets.update(node.targets)
        if node in returned:
            yield node.values[0].start, node.values[-1].end, _results(returned[node])
        if node in targets or isinstance(node, LITERALS):
            continue
        known = [
            facts.expressions.get(node),
            facts.variables.get(scopes.locals.get(node)),
        ]
        claims = [_type(value) for value in known if value]
        if node in facts.calls:
            claims.append(_results(facts.calls[node]))
        if node in raw:
            claims.append("raw=true")
        if node in facts.library:
            claims.append(f"member={facts.library[node].name}")
        if claims and not isinstance(node, nodes.Number):
            yield node.start, node.end, ",".join(claims)


def instrument(result):
    """The source with each claim checked, the claims in Lua, and their spans."""
    text, claims = result.text, list(_claims(result))
    edits = []
    for number, (start, end, _) in enumerate(claims, 1):
        edits += [(start, number, f" __see({number},"), (end, -number, ")")]
    pieces, position = ["local __see = __see "], 0
    for offset, _, insertion in sorted(edits):
        pieces += [text[position:offset], insertion]
        position = offset
    table = "{" + ",".join(f"{{{claim}}}" for _, _, claim in claims) + "}"
    return "".join(pieces) + text[position:], table, claims


def run_checked(result):
    """Runs it in real Lua. Gives the false claims, the count seen, and any error."""
    program, table, claims = instrument(result)
    lua = lua54.LuaRuntime(encoding="latin-1")
    lua.execute("print = function() end")
    failures, seen = lua.table(), lua.table()
    lua.globals()["__see"] = lua.execute(WATCHER, lua.eval(table), failures, seen)
    run = lua.eval("function(text) return (select(2, pcall(assert(load(text))))) end")
    outcome = run(program)
    false = [
        (result.text[claims[number - 1][0] : claims[number - 1][1]], value)
        for number, value in failures.items()
    ]
    return false, len(list(seen)), outcome
