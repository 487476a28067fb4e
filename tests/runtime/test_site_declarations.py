"""The runtime learns about its caller from declarations, and never from bytecode."""

import dis
import sys
import zipapp
from pathlib import Path

import black
import pytest
from command_line import intopy, output_of, python, write

from intopy.runtime.cpython.liveness import Flow

pytestmark = pytest.mark.usefixtures("workspace")

STORED = Path(__file__).parent / "stored"
PROGRAM = (STORED / "program.lua").read_text()
# From lua5.4.
OUTPUT = "900\t900\t600\nbottom\tname!\ninherited\tnil\n2\n"
SCHEME = (STORED / "parity.scm").read_text()
SHALLOW = """
import runpy, sys
from intopy.runtime import deep_threads

assert deep_threads.FULL_DEPTH
deep_threads.FULL_DEPTH = 5000
"""
WITHOUT_READERS = f"""{SHALLOW}
import dis
from intopy.runtime.cpython import bytecode, undeclared

def fail(*_):
    raise SystemExit("read bytecode")

for name in ("returns_next", "receiver", "global_names", "assigns_globals"):
    assert hasattr(undeclared, name)
    setattr(undeclared, name, fail)
# The readers that remain now recognise no instruction.
bytecode.opname = ["UNKNOWN"] * 256
dis.Bytecode.__iter__ = lambda _: iter(())
"""
RUNNERS = {
    "run": "from intopy.cli import main; sys.exit(main(['run', {source!r}]))",
    "main": "runpy.run_path('p.py', run_name='__main__')",
    "require": "from intopy.cli import main; sys.exit(main(['run', 'main.lua']))",
    "import": "import p",
}


def transpile(*options, source="p.lua", text=PROGRAM):
    write({source: text})
    output_of(intopy("transpile", source, "-o", "p.py", *options))
    Path(source).unlink()


def change(edit):
    Path("p.py").write_text(edit(Path("p.py").read_text()))


def reformatted(text):
    return black.format_str(text, mode=black.Mode(line_length=30))


def without_readers(runner, **names):
    return output_of(python("-c", WITHOUT_READERS + RUNNERS[runner].format(**names)))


@pytest.mark.parametrize("source", ["p.lua", "loading.lua"])
def test_compiled_code_needs_no_reader(source):
    write({"p.lua": PROGRAM, "loading.lua": f"load([[{PROGRAM}]])()"})
    assert without_readers("run", source=source) == OUTPUT


@pytest.mark.parametrize("form", ["-O", "--no-optimise"])
@pytest.mark.parametrize(
    ("runner", "edit"), [("main", str), ("require", reformatted), ("import", str)]
)
def test_nor_does_a_generated_file(runner, edit, form):
    transpile(form)
    change(edit)
    write({"main.lua": "require 'p'"})
    assert without_readers(runner) == OUTPUT


def test_nor_does_scheme():
    transpile(source="p.scm", text=SCHEME)
    write({"p.scm": SCHEME})
    assert without_readers("main") == "(#t done)"
    assert without_readers("run", source="p.scm") == "(#t done)"


NIL_STORE = """
local void = setmetatable({}, {__add = function() end})
local Class = {__index = {x = "inherited"}}
function clear(t, v) t.kept = 1; t.x = v + v end
-- Only the tables of a hot metatable take an attribute store unchecked.
local inherited = 0
for _ = 1, 300 do
  local heir = setmetatable({x = "own"}, Class)
  clear(heir, void)
  if heir.x == "inherited" then inherited = inherited + 1 end
end
print(inherited)
"""


@pytest.mark.parametrize("form", ["-O", "--no-optimise"])
def test_a_stored_nil_hides_no_inherited_field(form):
    transpile(form, text=NIL_STORE)
    assert without_readers("main") == "300\n"  # From lua5.4.


def test_nor_does_it_in_an_edited_file():
    transpile(text=NIL_STORE)
    change(lambda text: text.replace("\n", "\n# Mine.\n", 1))
    assert output_of(python("p.py")) == "300\n"


def test_a_join_never_loses_a_store_to_a_global():
    text = """
        local count, other, third = 0, 10, 5
        function bump() return function() count = count + 1 end, other end
        function peek() return count, other end
        function far() return third end
        print((pcall(debug.upvaluejoin, bump, 2, far, 1)))
        debug.upvaluejoin(peek, 2, far, 1)
        bump()()
        print(peek())
    """
    transpile(text=text)
    assert without_readers("main") == "false\n1\t5\n"


LIVENESS = """
local weak = setmetatable({}, {__mode = "v"})
local finalized = {}
local function make(key)
  local object = setmetatable({}, {__gc = function() finalized[key] = true end})
  weak[key] = object
  return object
end
local function collect(key)
  collectgarbage()
  return weak[key] and finalized[key] == nil
end
local function second(_, value) return value end
function id(...) return ... end
function temporaries()
  -- While `collect` runs, only an operand or a temporary holds each object.
  local pair = {make("a"), (function() return collect("a") end)()}
  local is_kept = select(2, make("b"), id(nil) or collect("b"))
  print(pair[2], is_kept, second(make("c"), id(true) and collect("c")))
end
temporaries()
collectgarbage()
print(next(weak), finalized.a, finalized.b, finalized.c)
"""


@pytest.mark.parametrize("form", ["-O", "--no-optimise"])
def test_the_collector_frees_nothing_early_without_its_reader(form):
    transpile(form, text=LIVENESS)
    expected = "true\ttrue\ttrue\nnil\ttrue\ttrue\ttrue\n"  # From lua5.4.
    assert output_of(python("p.py")) == without_readers("main") == expected


@pytest.mark.parametrize("form", ["-O", "--no-optimise"])
def test_a_local_is_alive_while_the_rest_of_its_statement_runs(form):
    text = """
        local is_finalized = false
        local Guard = {__gc = function() is_finalized = true end}
        function work() collectgarbage() return 1 end
        function guarded()
          local guard, result = setmetatable({}, Guard), work()
          print(result, is_finalized)
        end
        guarded()
    """
    transpile(form, text=text)
    assert output_of(python("p.py")) == "1\tfalse\n"  # From lua5.4.


@pytest.mark.parametrize("unknown", ["STORE_FAST", "LOAD_FAST", "JUMP", "RETURN"])
def test_an_unknown_instruction_makes_no_live_variable_dead(unknown, monkeypatch):
    def sample(offset):
        a = offset()
        for _ in range(2):
            str(a)
            at = offset()
        return at

    def disguised(self, steps=dis.Bytecode.__iter__):
        for step in steps(self):
            yield step._replace(opname="NEW") if unknown in step.opname else step

    offset = sample(lambda: sys._getframe(1).f_lasti)
    monkeypatch.setattr(dis.Bytecode, "__iter__", disguised)
    assert Flow(sample.__code__).is_live("a", offset)


def test_debug_needs_no_reader():
    text = """
        local count = 1
        function outer(a, b)
          return function() return count + a end
        end
        print(debug.getinfo(outer).linedefined, debug.getinfo(outer(1)).nups)
        print(debug.setupvalue(outer, 1, 5), outer(2)())
    """
    transpile(text=text)
    assert without_readers("main") == "3\t2\ncount\t7\n"  # From lua5.4.


def test_an_edited_readable_file_keeps_its_results():
    transpile()
    change(lambda text: text.replace("\n", "\n# Mine.\n", 1))
    assert output_of(python("-c", SHALLOW + RUNNERS["main"])) == OUTPUT


# Earlier releases made the files in `stored`. Never make them again.
@pytest.mark.parametrize("version", ["map_1", "map_2"])
@pytest.mark.parametrize("is_edited", [False, True], ids=["as made", "edited"])
class TestStoredReadableFiles:
    @pytest.fixture(autouse=True)
    def stored_files(self, workspace, version, is_edited):
        for name in ("program", "parity", "stack"):
            text = (STORED / version / f"{name}.py.txt").read_text()
            write({f"{name}.py": text.replace("\n", "\n# Mine.\n", is_edited)})

    @pytest.mark.parametrize(
        ("name", "expected"), [("program", OUTPUT), ("parity", "(#t done)")]
    )
    def test_a_program_runs(self, name, expected):
        script = f"{SHALLOW}runpy.run_path('{name}.py', run_name='__main__')"
        assert output_of(python("-c", script)) == expected

    def test_lua_requires_a_module(self):
        text = "local S = require 'stack' print(S.new():push(1):push(2.5):sum())"
        write({"main.lua": text})
        assert output_of(intopy("run", "main.lua")) == "3.5\n"

    def test_python_imports_a_module_and_sees_its_edits(self):
        path = Path("stack.py")
        script = "import stack; t = stack.new(); t.push(t, 4)"
        script += "; print(t.sum(t), stack.count())"
        assert output_of(python("-B", "-c", script)) == "4 1\n"
        path.write_text(path.read_text().replace(" = 0\n", " = 10\n"))
        assert output_of(python("-B", "-c", script)) == "14 11\n"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\n# Mine.\n", 1),
        lambda text: text.partition("# intopy-map")[0],
        lambda text: text.replace("intopy-map 3", "intopy-map 2"),
        lambda _: (STORED / "map_1/step.py.txt").read_text(),
        lambda _: (STORED / "map_2/step.py.txt").read_text(),
    ],
    ids=["edited", "no map", "earlier map", "stored with map 1", "stored with map 2"],
)
def test_a_stale_optimised_file_gets_one_line(edit):
    transpile("-O", text=(STORED / "step.lua").read_text())
    change(edit)
    status, output, errors = python("p.py")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert "transpile" in errors and errors.endswith(" again\n")
    assert python("-c", "import p")[2].splitlines()[-1].startswith("ImportError: ")
    write({"main.lua": "print(pcall(require, 'p'))"})
    output = output_of(intopy("run", "main.lua"))
    assert output.startswith("false") and output.endswith(" again\n")


def test_a_cache_entry_of_another_intopy_is_compiled_again(cache_folder):
    """The source is at hand, so nobody needs to be told."""
    write({"p.lua": "print('fresh')"})
    another = """
import sys
from intopy.host import cache, compiling
from intopy.cli import main
cache.compiler_identity = lambda: ("another", b"", 0)
uncached = compiling._uncached
compiling._uncached = lambda name, _, *rest: uncached(name, b"print(0)", *rest)
sys.exit(main(['run', 'p.lua']))
"""
    assert output_of(python("-c", another)) == "0\n"
    assert output_of(python("-c", another.replace("print(0)", "print(1)"))) == "0\n"
    assert intopy("run", "p.lua") == (0, "fresh\n", "")


def test_an_optimised_file_may_be_replaced_while_it_runs():
    start = "local file = io.open('p.py', 'w') file:write('') file:close()"
    transpile("-O", text=start + PROGRAM.partition("-- Tail calls")[0])
    assert output_of(python("p.py")) == OUTPUT.splitlines(keepends=True)[0]


def test_an_optimised_file_runs_from_a_zip_file():
    transpile("-O", text=PROGRAM.partition("-- Tail calls")[0])
    Path("app").mkdir()
    Path("p.py").rename("app/__main__.py")
    zipapp.create_archive("app", "app.pyz")
    assert output_of(python("app.pyz")) == OUTPUT.splitlines(keepends=True)[0]
