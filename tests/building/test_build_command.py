"""`intopy build`, as a user runs it."""

import json
import shutil
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest
from built_packages import CACHE, build, build_files, python_with, run_build
from command_line import ROOT, intopy, listing, on_terminal, output_of, python

from intopy import transpile
from intopy.version import VERSION

EXPECTED = (ROOT / "golden/ports/depot/golden/main_1000.out").read_text()
COMPILED = "builtin_function_or_method"
PLAIN = '''\
"""Its docstring."""
from pathlib import Path


def share(total: int, parts: int) -> int:
    return total // parts


def main() -> None:
    print(__doc__, Path(__file__).name, (Path(__file__).parent / "a.txt").read_text())
    shares = [
        share(6, 2),
        share(
            6, 0
        ),
    ]
    print(shares)


if __name__ == "__main__":
    for total in (1, 2):
        print(total / 2 if total > 1 else total, end=" ")
    main()
'''
POOL = """\
from multiprocessing import get_context


def square(number: int) -> int:
    return number * number


if __name__ == "__main__":
    print("started", flush=True)
    with get_context("spawn").Pool(1) as pool:
        print(pool.map(square, [2, 3]))
"""
SCHEME = """
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (square x) (* x x))
(define (halved x n) (if (= n 0) (square x) (halved (/ x 2.0) (- n 1))))
(define (shares n)
  (if (< n 0) 0
      (+ (quotient 12 n) (shares (- n 1)))))
(define (noisy n) (if (= n 0) 0 (begin (display n) (+ 1 (noisy (- n 1))))))
(define (passed) (do ((i 0 (+ i 1))) ((= i 3) i)))
(define (early n) (if (= n 0) (late 1) (early (- n 1))))
(define (attempt thunk) (guard (e (#t (error-object-message e))) (thunk)))
(display (attempt (lambda () (early 2))))
(define (late n) (+ n 1))
(display (list (fib 20) (halved 3.0 2) (noisy 2) passed (early 2)))
(display (attempt (lambda () (shares 3))))
(display (shares -1))
(display (shares 4))
"""
SPIN = """
(define (spin n) (if (< n 0) n (spin (remainder (+ n 1) 7))))
(display (spin -1))
"""
ALARM = """
import signal
from sample import spin

def give_up(*_):
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(20)
    raise TimeoutError

signal.signal(signal.SIGALRM, give_up)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    spin.spin(0)
except TimeoutError:
    print(" stopped")
"""
MIXED = {
    "__init__.py": "\ufeff'Café.'\r\ndef half(n: int) -> int: return n // 2\r\n"
    "from .plain import share\r\n"
    "from typing import TYPE_CHECKING\nif TYPE_CHECKING: from . import latin\n"
    "def word() -> str: return latin.word()",
    "__main__.py": "from . import half, share\nprint(half(share(8, 2)))",
    "plain.py": PLAIN,
    "a.txt": "data",
    "record.py": "from dataclasses import dataclass\n"
    "@dataclass(slots=True, eq=False)\nclass Point:\n    x: int\n    y: int = -1",
    "windows.py": "\ufeffdef word() -> str:\r\n    é = 'café'\r\n    return é\r\n",
    "latin.py": b"# coding: latin-1\ndef word() -> str:\n    return 'caf\xe9'\n",
    "café.py": "def word() -> str:\n    return 'café'",
    "inner/__init__.py": "def word() -> str:\n    return 'café'",
    "inner/deep.py": "from .. import half, windows\n"
    "def word() -> str: return windows.word()",
    "bare/ignoring.py": "def word() -> str:\n    text: int = (\n"
    "        ''  # type: ignore[assignment]\n    ) if 0 else 1\n    return 'café'",
    "early.py": "NAME = 'main' if __name__ == '__main__' else ''\nprint(NAME)",
    "refused.py": "def word() -> str: return 'café'\n"
    "class Odd:\n    first = 1\n    del first",
    "long.py": f"def word(e: str = '') -> str: return 'café'{' + e' * 600}",
    "star.py": "from .plain import *\ndef f() -> int: return share(4, 2)\nprint(f())",
    "pool.py": POOL,
    "types.py": "def word() -> str: return 'café'",
    "scheme.py": transpile(SCHEME, "scheme"),
    "spin.py": transpile(SPIN, "scheme"),
    "monkey.py": transpile("puts(3)", "monkey"),
    "grammar.py": transpile("start: NUMBER", "grammar"),
}


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    """The example, from its Lua to a build."""
    root = tmp_path_factory.mktemp("depot")
    lua = ROOT / "examples" / "depot"
    output_of(intopy("port", lua, "-o", root / "depot", "--run", "main.lua 1000"))
    before = listing(root / "depot")
    built = build(root / "depot", root / "built")
    assert listing(root / "depot") == before
    return built


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed") / 'it\'s a "café" & 100%'
    return build_files(root, MIXED, interpreted=None)


def test_the_example_is_compiled_and_prints_the_same(depot):
    assert depot.report["checks"] == 1
    assert output_of(depot.run("-m", "depot.main", "1000")) == EXPECTED
    text = "from depot.main import main; print(type(main).__name__)"
    assert output_of(depot.run("-c", text)) == f"{COMPILED}\n"


def test_the_report_says_what_stays_interpreted(mixed):
    reasons = {Path(it).stem: why for it, why in mixed.report["interpreted"].items()}
    assert reasons.pop("refused").startswith("mypyc refuses line 4: ")
    assert reasons == {
        "café": "its name is not ASCII",
        "early": "line 1 tests __name__ before the module's end",
        "grammar": "build does not support grammars",
        "monkey": "build does not support Monkey",
        "star": "it has an `import *`",
        "scheme": "it is Scheme, whose runtime reads frames, but these procedures are"
        " compiled: fib, halved, shares, early",
        "spin": "it is Scheme, whose runtime reads frames, but these procedures are"
        " compiled: spin",
    }
    report = output_of(run_build(mixed.source, "-o", mixed.folder))
    assert "11 compiled, 8 interpreted" in report
    assert "  sample/monkey.py: build does not support Monkey\n" in report


@pytest.mark.parametrize(
    "module", ["", ".early", ".pool", ".star", ".monkey", ".inner.deep"]
)
def test_each_kind_of_module_runs_as_a_program(mixed, module):
    expected = output_of(mixed.run_source("-m", f"sample{module}"))
    assert output_of(mixed.run("-m", f"sample{module}")) == expected


def test_scheme_prints_and_fails_the_same(mixed):
    status, output, errors = mixed.run("-m", "sample.scheme")
    assert (status, output, errors) == mixed.run_source("-m", "sample.scheme")
    assert "(6765 0.5625 2 " in output and output.endswith("division by zero0")
    assert errors.endswith(":7: division by zero\n")


def test_a_signal_handlers_exception_stops_a_scheme_procedure(mixed):
    assert output_of(mixed.run("-c", ALARM)) == "-1 stopped\n"


def test_a_package_gets_a_submodule_that_is_imported_later(mixed):
    text = "import sample.latin; print(sample.latin.word() == sample.word())"
    assert output_of(mixed.run("-c", text)) == "True\n"


def test_only_a_program_changes_the_collectors_pace(depot):
    def threshold_after(text):
        code = f"import gc, runpy; {text}; print(gc.get_threshold()[1])"
        return int(output_of(depot.run("-c", code, "10")).split()[-1])

    assert threshold_after("import depot.main") == threshold_after("pass")
    assert threshold_after("runpy.run_module('depot.main', run_name='__main__')") == 100


def test_a_package_builds_from_its_own_folder(mixed):
    # There, its `types.py` could be taken for Python's.
    ended = run_build(".", "-o", "../../again", "--format=json", cwd=mixed.source)
    assert json.loads(output_of(ended))["compiled"] == mixed.report["compiled"]


def test_dataclasses_is_imported_when_a_record_needs_it(mixed):
    text = (
        f"import sys; from {mixed.source.name}.record import Point; point = Point(2)\n"
        "print('dataclasses' in sys.modules, point)\n"
        "import dataclasses; print(dataclasses.asdict(point))"
    )
    printed = output_of(mixed.run("-c", text))
    assert printed == "False Point(x=2, y=-1)\n{'x': 2, 'y': -1}\n"


def test_text_is_read_as_python_reads_it(mixed):
    text = """\
import importlib, sample
for name in "windows latin café inner inner.deep bare.ignoring refused long".split():
    print(importlib.import_module(f"sample.{name}").word())
print(sample.__doc__)"""
    assert output_of(mixed.run("-X", "utf8", "-c", text)) == "café\n" * 8 + "Café.\n"


def test_a_traceback_gives_the_source_and_its_lines(mixed):
    status, output, errors = mixed.run("-m", "sample.plain")
    assert (status, output) == (1, "1 1.0 Its docstring. plain.py data\n")
    path = mixed.folder / "sample" / "plain.py"
    for line, name, text in [
        (23, "<module>", "main()"),
        (13, "main", "share("),
        (6, "share", "return total // parts"),
    ]:
        assert f'File "{path}", line {line}, in {name}\n    {text}\n' in errors


def test_two_builds_live_in_one_process(depot, mixed):
    text = f"""\
import sys
sys.path.append({str(mixed.folder)!r})
import depot.van, sample
print(depot.van.Van(5).limit, sample.share(9, 3), type(sample.half).__name__)"""
    assert output_of(depot.run("-c", text)) == f"5 3 {COMPILED}\n"


def test_a_package_looks_as_its_source_does(depot, mixed):
    for built in (depot, mixed):
        folder = built.folder / built.source.name
        text = f"""\
import importlib.resources, {folder.name} as it
print(it.__file__, it.__spec__.origin, *it.__path__, importlib.resources.files(it))"""
        expected = f"{folder}/__init__.py {folder}/__init__.py {folder} {folder}\n"
        assert output_of(built.run("-X", "utf8", "-c", text)) == expected
        for path in built.source.rglob("*.py"):
            copy = folder / path.relative_to(built.source)
            assert copy.read_bytes() == path.read_bytes()


def test_the_source_can_be_imported_after_the_build(depot):
    text = f"""\
import sys, depot.main
for name in [name for name in sys.modules if name.startswith("depot")]:
    del sys.modules[name]
sys.path.insert(0, {str(depot.source.parent)!r})
from depot.main import main
print(type(main).__name__)"""
    assert output_of(depot.run("-c", text)) == "function\n"


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        ("depot", VERSION, "0.0.1", f"built by intopy 0.0.1, and this is {VERSION};"),
        ("depot", EXTENSION_SUFFIXES[0], ".cpython-39.so", "built for cpython-39, and"),
        ("moved", "", "", "(PyInit_moved)"),
    ],
)
def test_a_build_that_cannot_run_says_why(depot, tmp_path, name, old, new, message):
    shutil.copytree(depot.folder / "depot", tmp_path / name)
    loader = tmp_path / name / "_intopy" / "__init__.py"
    shutil.rmtree(loader.with_name("__pycache__"), ignore_errors=True)
    loader.write_text(loader.read_text().replace(repr(old), repr(new)))
    status, _, errors = python_with(tmp_path, "-m", f"{name}.main")
    assert status == 1 and message in errors and errors.count("\n") == 1


def test_a_wheel_is_made_with_progress_and_installs(depot, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    monkeypatch.setenv("INTOPY_CACHE", str(CACHE))
    shown = on_terminal("build", depot.source, "-o", tmp_path, "--wheel")
    for step in ("translating to C", "compiling C: 1/", "running the golden checks"):
        assert step in shown
    [wheel] = tmp_path.iterdir()
    release = f"cp{sys.version_info.major}{sys.version_info.minor}"
    assert wheel.name.startswith(f"depot-0-{release}-{release}")
    site = tmp_path / "site"
    output_of(python("-m", "pip", "install", "--no-deps", "--target", site, wheel))
    assert output_of(python_with(site, "-m", "depot.main", "1000")) == EXPECTED
    text = "from importlib.metadata import requires; print(*requires('depot'))"
    assert output_of(python_with(site, "-c", text)) == f"intopy=={VERSION}\n"
    use = "from depot.van import Van; reveal_type(Van(1).limit)"
    checked = python_with(
        site, "-m", "mypy", "--config-file=", f"--cache-dir={CACHE}/mypy", "-c", use
    )
    assert 'Revealed type is "int"' in output_of(checked).replace("builtins.", "")
