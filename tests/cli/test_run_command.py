import os
import subprocess
from pathlib import Path

import pytest
from command_line import (
    INTOPY,
    intopy,
    modules_imported,
    not_on_windows,
    output_of,
    python,
    write,
)

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.mark.parametrize("before", [[], ["--"], ["--lang", "lua"]], ids=str)
def test_all_after_the_file_goes_to_the_program(before):
    write({"a.lua": "print(arg[0], #arg, ...)"})
    ended = intopy("run", *before, "a.lua", "--", "-e", "--help", "é")
    assert output_of(ended) == "a.lua\t4\t--\t-e\t--help\té\n"


@pytest.mark.parametrize("before", [[], ["--lang", "lua"]], ids=str)
def test_chunks_run_in_order_before_the_file(before):
    write({"a.lua": "print(x)"})
    chunks = ["-e", "x = 1", "-e", "local p = print; print = function(v) p(v + 1) end"]
    assert output_of(intopy("run", *before, *chunks, "a.lua")) == "2\n"
    assert output_of(intopy("run", *before, "-e", "print(2^10)")) == "1024.0\n"


def test_standard_input_is_a_program():
    assert output_of(intopy("run", "-", "a", "b", input="print(...)")) == "a\tb\n"


@pytest.mark.parametrize(
    ("source", "status", "output"),
    [
        ("io.write('a') os.exit(3)", 3, "a"),
        ("os.exit(false)", 1, ""),
        ("io.write('\\xff\\0')", 0, "\udcff\0"),
        ("print(...)\nlocal function f(t)\n  return t.x\nend\nf()", 1, "one\n"),
    ],
)
def test_a_generated_file_behaves_as_run_does(source, status, output):
    write({"a.lua": source})
    ran = intopy("run", "a.lua", "one")
    assert ran[:2] == (status, output)
    output_of(intopy("transpile", "a.lua", "-o", "a.py"))
    assert python("a.py", "one") == ran


def test_an_uncaught_error_shows_lua_lines():
    write({"a.lua": "local function f()\n  error('boom')\nend\nf()"})
    status, _, errors = intopy("run", "a.lua")
    assert status == 1
    assert errors.startswith("intopy: a.lua:2: boom\nstack traceback:\n")
    assert "a.lua:4: in main chunk" in errors
    assert ".py" not in errors


def test_load_gives_the_wording_of_lua():
    ended = intopy("run", "-e", "print(load('x = = 1', '=text'))")
    assert output_of(ended) == "nil\ttext:1: unexpected symbol near '='\n"


def test_pythons_warnings_stay_hidden(cache_folder):
    source = "print((pcall(function() return (1)(), ('a')[{}], 1 == 'a' end)))"
    assert intopy("run", "-e", source) == (0, "false\n", "")


def test_a_cached_run_loads_no_compiler(cache_folder):
    write({"a.lua": "print(require('b'), load('return 1')())", "b.lua": "return 2"})
    first = modules_imported("run", "a.lua")
    assert "intopy.languages.lua.syntax.parser" in first
    assert "black" not in first
    heavy = {"ast", "dataclasses", "argparse", "intopy.syntax", "intopy.emit"}
    assert not modules_imported("run", "a.lua") & heavy


def test_an_edit_is_never_hidden_by_the_cache(cache_folder):
    for digit in "12":
        Path("a.lua").write_text(f"print({digit})")
        assert output_of(intopy("run", "a.lua")) == f"{digit}\n"


def test_concurrent_first_runs_agree(cache_folder):
    write({"a.lua": "print(6 * 7)"})
    words = [*INTOPY, "run", "a.lua"]
    runs = [
        subprocess.Popen(words, stdout=subprocess.PIPE, text=True) for _ in range(4)
    ]
    assert [run.communicate()[0] for run in runs] == ["42\n"] * 4
    assert len(list(cache_folder.iterdir())) == 1


@not_on_windows("starts no process with a closed stream")
def test_a_closed_standard_input_is_reported():
    ended = intopy("run", "-", preexec_fn=lambda: os.close(0))
    assert ended == (1, "", "intopy: cannot read stdin: Bad file descriptor\n")
