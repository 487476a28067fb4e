"""A recorded run does what an ordinary one does, and its record misses nothing."""

import pytest
from command_line import ROOT

from intopy.emit.translation import Options
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import bodies, operands, subexpressions
from intopy.languages.lua.passes.recording import lines_of_code
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.record.running import record_run
from intopy.languages.lua.porting.record.summaries import OUTSIDE, Access
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.translate import lower_tree
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    STRING,
    TABLE,
    THREAD,
)

LIBRARY = """\
local M = {}
function M.run(size, mixed)
  local squares, point = {}, { x = 1, label = "a" }
  for i = 1, size do squares[i] = i * i end
  local rare
  for n = 1, 5000 do rare = n ~= 4321 and n or nil; M.note(rare) end
  point.x = 2.5
  squares[size] = nil
  squares[size - 1] = 0
  squares[size + 5] = 1
  local before, first = squares[size - size], squares[1]
  local wrapped = (1 << 32) * (size << 32)
  local quotient, remainder = M.divide(size, 3)
  local names = {}
  table.insert(names, "caf\\xc3\\xa9")
  names[#names + 1] = "b"
  for _ = 1, 50 do local dropped = { size } end
  for _ = 1, 50 do local packed = table.pack(size) end
  if size > 100 then
    local never = size + 1
  end
  local choice = M.sum(size) and (function() return 1.5 end)() or "none"
  return M.sum(1, 2, mixed)
end
function M.note(seen) end
function M.divide(a, b) return a // b, a % b end
function M.sum(...) return select("#", ...) end
return M
"""
MAIN = """\
local lib = require("outside")
coroutine.wrap(function()
  if arg[1] == "4" then lib.run(4, coroutine.running()) os.exit(3) end
  lib.run(9, true)
  error("stopped")
end)()
"""


class Recorded:
    """Asks a record about the nodes of the library's readable IR, by their text."""

    def __init__(self, record):
        self.record = record
        source = lua_source("pkg/lib.lua", LIBRARY.encode())
        self.chunk, _, _ = lower_tree(parse(source), source, Options("library"))
        statements = [*self.chunk.main.body]
        for each in statements:
            statements += [inner for body in bodies(each) for inner in body]
        self.nodes = subexpressions(e for s in statements for e in operands(s))
        for each in statements:
            self.nodes += [each] if isinstance(each, (ir.Store, ir.Append)) else []
            self.nodes += [each.local] if type(each) is ir.Declare else []
            self.nodes += getattr(each, "targets", [])
            self.nodes += each.function.parameters if type(each) is ir.Define else []

    def find(self, kind, text):
        return next(
            node
            for node in self.nodes
            if isinstance(node, kind)
            and node.span
            and LIBRARY[node.span.start : node.span.end] == text
        )

    def variable(self, name):
        return self.record.variable(self.find(ir.Local, name))

    def access(self, text):
        return self.record.access(self.find((ir.Index, ir.Store, ir.Append), text))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "pkg").mkdir()
    (folder / "pkg/lib.lua").write_text(LIBRARY)
    (folder / "outside.lua").write_text('return (require("pkg.lib"))')
    (folder / "main.lua").write_text(MAIN)
    (folder / "pickle.py").write_text("raise SystemExit(9)")
    files = {name: folder / name for name in ("main.lua", "pkg/lib.lua")}
    return [record_run(files, folder, "main.lua", [size]) for size in ("4", "9")]


@pytest.fixture(scope="module")
def first(runs):
    return Recorded(runs[0].record)


def test_a_script_that_exits_or_fails_leaves_a_record_of_the_project_alone(runs):
    assert [run.status for run in runs] == [3, 1]
    assert b"main.lua:5: stopped" in runs[1].stderr
    for run in runs:
        assert set(run.record.lines) == {"main.lua", "pkg/lib.lua"}


def test_kinds_and_ranges(first):
    assert first.variable("i").type == (INTEGER, 1, 4)
    assert first.variable("seen").type == (INTEGER | NIL, 1, 5000)
    assert first.variable("remainder").type == (INTEGER, 1, 1)
    assert first.variable("mixed").kinds == THREAD
    assert first.variable("choice").kinds == FLOAT
    value = first.record.value
    assert value(first.find(ir.Arithmetic, "i * i")).type == (INTEGER, 1, 16)
    assert value(first.find(ir.Index, "M.note")).kinds == FUNCTION
    assert value(first.find(ir.Read, "size")).type == (INTEGER, 4, 4)


def test_a_product_that_wrapped_to_zero_did_not_stay_small(first):
    assert first.variable("wrapped").type == (INTEGER, 0, 0)
    product = first.find(ir.Arithmetic, "(1 << 32) * (size << 32)")
    assert not first.record.stayed_small(product)
    assert first.record.stayed_small(first.find(ir.Arithmetic, "i * i"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("squares[i]", Access.APPENDED),
        ("squares[size]", Access.POPPED),
        ("squares[size - 1]", Access.OVERWROTE),
        ("squares[size + 5]", Access.LEFT_GAP),
        ("squares[size - size]", Access.MISSED | Access.BELOW_ONE),
        ("squares[1]", Access.FOUND),
        ("names[#names + 1]", Access.APPENDED),
    ],
)
def test_accesses(first, text, expected):
    assert first.access(text) == expected


def test_tables_are_known_by_their_constructors(first):
    made = first.find(ir.NewTable, '{ x = 1, label = "a" }').span
    assert first.variable("point").tables == {made}
    fields = first.record.contents(made).fields
    kinds = {name: seen.kinds for name, seen in fields.items()}
    assert kinds == {"x": INTEGER | FLOAT, "label": STRING}
    (names,) = map(first.record.contents, first.variable("names").tables)
    assert (names.values.kinds, names.values.is_ascii) == (STRING, False)
    # These take the addresses of tables that a constructor made.
    assert first.variable("packed").kinds == TABLE
    assert first.variable("packed").tables == {OUTSIDE}


def test_lists_of_values(first):
    results = first.record.results(first.find(ir.Call, "M.divide(size, 3)"))
    assert (results.fewest, results.most, results.at(2).kinds) == (2, 2, NIL)
    function = next(n.function for n in first.nodes[::-1] if type(n) is ir.Closure)
    passed = [
        first.record.varargs("pkg/lib.lua", node.function)
        for node in first.nodes
        if type(node) is ir.Closure and node.function.scope.uses_vararg
    ]
    assert [(each.fewest, each.most) for each in passed] == [(1, 3)]
    assert first.record.varargs("pkg/lib.lua", function) is None


def test_code_that_never_ran_is_unknown(first):
    assert not first.variable("never")
    lines = first.record.code_lines["pkg/lib.lua"]
    assert lines == lines_of_code(first.chunk.main.body)
    assert len(lines - first.record.lines["pkg/lib.lua"]) == 1
    assert not first.record.has_run("pkg/lib.lua", 20)


def test_records_merge(runs):
    both = Recorded(runs[0].record | runs[1].record)
    assert both.variable("size").type == (INTEGER, 4, 9)
    assert both.variable("mixed").kinds & ~BOOLEAN == THREAD
    assert both.variable("mixed").kinds & BOOLEAN
    assert both.record | Record() == both.record


@pytest.mark.parametrize(
    "name",
    [
        "error_variable_names",
        "locals_read_in_place",
        "multiple_assignment_order",
        "tail_calls",
        "temporaries_are_collected",
        "weak_tables",
    ],
)
def test_probes_change_nothing(name):
    path = ROOT / "golden" / "lua" / f"{name}.lua"
    run = record_run({path.name: path}, path.parent, path.name)
    assert run.stdout.splitlines() == path.with_suffix(".out").read_bytes().splitlines()
    assert run.record.values
