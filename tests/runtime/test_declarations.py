"""The runtime learns about its caller from declarations, and never from bytecode."""

import zipapp
from pathlib import Path

import black
import pytest
from command_line import intopy, output_of, python, write

pytestmark = pytest.mark.usefixtures("workspace")

PROGRAM = """
-- Speculation: each metamethod runs once, though a later operation fails.
local reads, orders = 0, 0
local proxy = setmetatable({}, {__index = function() reads = reads + 1 return "1" end})
local Ordered = {__lt = function() orders = orders + 1 return true end}
local a, b = setmetatable({}, Ordered), setmetatable({}, Ordered)
function sum(t, pair)
  local total = 0
  for _ = 1, 300 do
    total = total + t.x * t.y
    if pair.a < pair.b and t.x + 1 > 0 then total = total + 1 end
    if pair.a < pair.b then total = total + 1 end
  end
  return total
end
print(sum(proxy, {a = a, b = b}), reads, orders)

-- Tail calls: a known call and an unknown one, far deeper than the stack.
local steps = {}
local function relay(n) return steps.down(n) end
function steps.down(n)
  if n == 0 then return "bottom" end
  return relay(n - 1)
end
function steps.name() return "name" end
function pass(x) return x end
function nested() return pass(steps.name()) .. pass(pass("!")) end
local seen = ""
for _ = 1, 3000 do seen = (function() return nested() end)() end
print(steps.down(20000), seen)

-- A nil from a metamethod hides no inherited field.
local void = setmetatable({}, {__add = function() end})
function clear(t, v) t.kept = 1; t.x = v + v end
local heir = setmetatable({x = "own"}, {__index = {x = "inherited"}})
clear(heir, void)
print(heir.x, rawget(heir, "x"))

-- A dump takes the globals that its function needs. `steps` is only a field there.
function field(t) return t.steps + math.abs(-1) end
print(load(string.dump(field))({steps = 1}))
"""
# From lua5.4.
OUTPUT = "900\t900\t600\nbottom\tname!\ninherited\tnil\n2\n"
SCHEME = """
(define (even? n) (if (= n 0) #t (odd? (- n 1))))
(define (odd? n) (and (> n 0) (apply even? (list (- n 1)))))
(define (spin n)
  (if (= n 0) 'done (begin (call/cc (lambda (k) (even? 2))) (spin (- n 1)))))
(write (list (even? 20000) (spin 2000)))
"""
SHALLOW = """
import runpy, sys
from intopy.runtime import deep_threads

assert deep_threads.FULL_DEPTH
deep_threads.FULL_DEPTH = 5000
"""
WITHOUT_READERS = f"""{SHALLOW}
from intopy.runtime.cpython import bytecode, liveness, undeclared

def fail(*_):
    raise SystemExit("read bytecode")

for name in ("returns_next", "receiver", "global_names", "assigns_globals"):
    assert hasattr(undeclared, name)
    setattr(undeclared, name, fail)
bytecode.belongs_to_statement = bytecode.is_star_call = lambda *_: False
liveness.Flow = fail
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


def test_an_edited_readable_file_keeps_its_results():
    transpile()
    change(lambda text: text.replace("\n", "\n# Mine.\n", 1))
    assert output_of(python("-c", SHALLOW + RUNNERS["main"])) == OUTPUT


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\n# Mine.\n", 1),
        lambda text: text.partition("# intopy-map")[0],
        lambda text: text.replace("intopy-map 3", "intopy-map 2"),
        lambda text: text.replace("SPECULATION_ERRORS", "REFUSED"),
    ],
    ids=["edited", "no map", "earlier map", "earlier names"],
)
def test_a_stale_optimised_file_gets_one_line(edit):
    transpile("-O", text="function f(t) return t.x + 1 end print('ran')")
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
cache._compiler_identity = lambda: ("another", b"", 0)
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
