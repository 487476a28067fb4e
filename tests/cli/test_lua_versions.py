"""A version of Lua finds its way through each command and interface."""

import json
from pathlib import Path

import pytest
from command_line import (
    intopy,
    modules_imported,
    not_under_wine,
    output_of,
    python,
    write,
)

import intopy as package
from intopy import lua
from intopy.languages import registry
from intopy.runtime.lua.core.versions import VERSIONS

SHOW = 'print(_VERSION, load("return _VERSION")(), require("which"))'
WHICH = "return _VERSION"
# Its record gives optimised code a class, which must be its own state's.
LIBRARY = """local M = {}
function M.which()
  local box = {version = load("return _VERSION")(), count = 1}
  mine = (mine or 0) + box.count
  return box.version:upper() .. " " .. mine
end
return M"""
SETTING = '[tool.intopy]\nlua = "5.3"\n'


def test_run_takes_the_option_then_the_setting_and_caches_each_apart(workspace):
    write({"main.lua": "print(_VERSION, 0.1 + 0.2)", "pyproject.toml": SETTING})
    assert output_of(intopy("run", "main.lua")) == "Lua 5.3\t0.3\n"
    newer = "Lua 5.5\t0.30000000000000004\n"
    assert output_of(intopy("run", "--lua", "5.5", "main.lua")) == newer
    assert output_of(intopy("run", "--lua=5.5", "main.lua")) == newer


def test_the_commands_know_each_version_without_loading_lua(workspace):
    assert tuple(VERSIONS) == registry.LUA_VERSIONS
    write({"a.scm": "(display 1)", "pyproject.toml": SETTING})
    assert "intopy.runtime.lua" not in modules_imported("run", "a.scm")


def test_an_unknown_version_is_refused(workspace):
    status, _, errors = intopy("run", "--lua", "6", "-e", "")
    assert status == 2
    assert "unknown version of Lua '6'; choose from '5.1'" in errors
    write({"pyproject.toml": "[tool.intopy]\nlua = 5.1\n"})
    status, _, errors = intopy("run", "-e", "")
    assert status == 1
    assert 'lua must be one of "5.1", "5.2"' in errors
    for use in (
        lambda: lua.LuaRuntime(version=5.1),
        lambda: lua.loads("return 1", version="luajit"),
        lambda: lua.dumps(1, version=""),
        lambda: package.transpile("", version="5"),
        lambda: package.install(version="5.6"),
    ):
        with pytest.raises(ValueError, match="unknown version of Lua"):
            use()


def test_generated_files_keep_their_versions_side_by_side(workspace):
    write(
        {
            "main.py": package.transpile(SHOW, name="main.lua", version="5.3"),
            "which.lua": WHICH,
            "hooked.lua": LIBRARY,
            "plain.py": package.transpile(LIBRARY, name="plain.lua", version="5.3"),
            "fast.py": package.transpile(LIBRARY, optimise=True, version="5.5"),
            "usual.py": package.transpile(LIBRARY, name="usual.lua"),
        }
    )
    assert output_of(python("main.py")) == "Lua 5.3\tLua 5.3\tLua 5.3\n"
    program = """import intopy, plain, fast, usual
intopy.install(version="5.3")
import hooked
print([each.which() for each in (plain, fast, usual, hooked)])"""
    expected = ["LUA 5.3 1", "LUA 5.5 1", "LUA 5.4 1", "LUA 5.3 2"]
    assert output_of(python("-c", program)) == f"{expected}\n"
    _, _, errors = intopy("run", "-e", "require 'plain'")
    assert "plain.lua was transpiled for Lua 5.3, but this is Lua 5.4" in errors


def test_a_dump_loads_only_in_its_own_version():
    old, new = (
        lua.LuaRuntime(None, version=it, full_library=True) for it in ("5.3", "5.5")
    )
    dump = old.eval("string.dump(function() return 7 end)")
    assert old.eval("load(...)()", dump) == 7
    assert b"version mismatch" in new.eval("load(...)", dump)[1]


def test_golden_cases_and_the_other_commands(workspace):
    write({"cases/a.lua": "global print; print(0.1 + 0.2)"})
    output_of(intopy("golden", "cases", "--update", "--lua", "5.5", "-j1"))
    assert Path("cases/a.out").read_text() == "0.30000000000000004\n"
    assert 'version="5.5"' in Path("cases/a.py").read_text()
    assert "Global" in output_of(intopy("ast", "--lua", "5.5", "cases/a.lua"))
    inputs = "local a = _VERSION\nglobal print; print(a)"
    assert output_of(intopy("repl", "--lua", "5.5", input=inputs)) == "Lua 5.5\n"


def test_a_port_runs_its_dynamic_code_with_its_version(workspace):
    write({"src/main.lua": 'print(load("return _" .. ... )())'})
    run = "main.lua VERSION"
    output_of(intopy("port", "src", "-o", "old", "--lua", "5.3", "--run", run))
    assert output_of(python("-m", "old.main", "VERSION")) == "Lua 5.3\n"
    write({"usual.py": package.transpile(LIBRARY, name="usual.lua")})
    _, _, errors = python("-c", "import usual, old")
    assert "ImportError: the port old has dynamic code for Lua 5.3" in errors


@pytest.mark.parametrize("ending", ["", " local computes = 1 + 1"])
def test_data_follows_the_version_with_and_without_compiling(ending):
    text = r'x = {1.0, 2.5, 9007199254740993, "\x41", -0x10, [2.0^0 + 8] = 1}'
    text = text.replace("2.0^0 + 8", "9.0") + ending
    old = {1: 1, 2: 2.5, 3: 2**53, 4: "x41", 5: -16, 9: 1}
    assert repr(lua.loads(text, version="5.1")) == repr({"x": old})
    new = old | {1: 1.0, 3: 2**53 + 1, 4: "A"}
    assert repr(lua.loads(text, version="5.3")) == repr({"x": new})


def test_data_that_a_double_would_round_is_not_written():
    assert lua.dumps(-(2**63), version="5.1") == "return -9223372036854775808\n"
    with pytest.raises(lua.LuaDataError, match="Lua 5.1 would round the integer"):
        lua.dumps(2**53 + 1, version="5.1")


@pytest.mark.parametrize(
    ("version", "text", "hint"),
    [
        ("5.4", "unpack({})", "Lua 5.4 has no 'unpack'; try --lua 5.1 or jit"),
        ("5.4", "table.create(1)", "Lua 5.4 has no 'table.create'; try --lua 5.5"),
        ("5.1", "utf8.len('')", "has no 'utf8'; try --lua 5.3, 5.4 or 5.5"),
        ("5.3", "local x <const> = 1", "try --lua 5.4 or 5.5, where this source is"),
        ("5.4", "require 'newer'", "try --lua 5.5, where this source is valid"),
        ("5.4", "local Van = {}\nVan.create()", None),
    ],
)
def test_a_failure_names_the_versions_that_would_suit(workspace, version, text, hint):
    write({"main.lua": text, "newer.lua": "global x"})
    status, _, errors = intopy("run", "--lua", version, "main.lua")
    assert status == 1
    assert hint in errors if hint else "--lua" not in errors


def test_lua_code_sees_no_hint_and_python_gets_a_note():
    runtime = lua.LuaRuntime()
    assert "version" not in runtime.eval("select(2, pcall(function() unpack() end))")
    with pytest.raises(lua.LuaError, match="global 'unpack'") as caught:
        runtime.execute("unpack()")
    note = 'Lua 5.4 has no \'unpack\'; try version="5.1" or version="jit"'
    assert caught.value.__notes__ == [note]


def test_a_runtime_notes_the_versions_that_would_accept_a_source():
    runtime = lua.LuaRuntime(version="5.3")
    with pytest.raises(lua.LuaSyntaxError, match="near '<'") as caught:
        runtime.execute("local x <const> = 1")
    note = 'try version="5.4" or version="5.5", where this source is valid'
    assert caught.value.__notes__ == [note]
    with pytest.raises(lua.LuaSyntaxError) as caught:
        runtime.execute("x = = 1")
    assert not hasattr(caught.value, "__notes__")


def test_check_judges_by_the_version(workspace):
    write({"a.lua": "print(table.create(1), math.pow(2, 2))"})

    def findings(version):
        output = intopy("check", "a.lua", "--format=json", "--lua", version)[1]
        return [(it["message"].split()[0], it["hint"]) for it in json.loads(output)]

    assert findings("5.4") == [("'table.create'", "try --lua 5.5")]
    assert [name for name, _ in findings("5.5")] == ["'math.pow'"]


def test_the_repl_of_lua_51_waits_for_the_rest_of_a_statement():
    typed = "for i = 1, 2 do\nprint(i)\nend\nx =\n3\nx\n"
    assert output_of(intopy("repl", "--lua", "5.1", input=typed)) == "1\n2\n3\n"


def test_check_knows_the_globals_that_module_makes(workspace):
    write({"old.lua": "module(..., package.seeall) size = #_NAME"})
    write({"main.lua": "require('old') print(old.size, other)"})
    output = intopy("check", ".", "--lua", "5.1")[1]
    assert "'other'" in output and output.count("undefined-global") == 1


OLD_LIBRARY = """function outside() end
module(..., package.seeall)
limit = 3
function key(n)
  if n > 100 then return "\\q" end
  return "page:" .. n / 2
end
"""


def test_a_library_that_calls_module_is_imported_as_its_table(workspace):
    options = {"library": True, "version": "5.1"}
    for name, optimise in (("plain", False), ("fast", True), ("needed", False)):
        text = package.transpile(
            OLD_LIBRARY, name=f"{name}.lua", optimise=optimise, **options
        )
        write({f"{name}.py": text})
    user = "require 'needed' return {key = needed.key, limit = needed.limit}"
    write({"user.py": package.transpile(user, name="user.lua", **options)})
    write({"hooked.lua": OLD_LIBRARY})
    program = """import intopy, plain, fast, user, needed
intopy.install(version="5.1")
import hooked
for each in (plain, fast, user, needed, hooked):
    print(each.key(10), each.limit, "outside" in dir(each))"""
    assert output_of(python("-c", program)) == "page:5 3 False\n" * 5


def test_coverage_reads_a_source_by_the_projects_version(workspace):
    settings = '[tool.coverage.run]\nplugins = ["intopy.coverage_plugin"]\n'
    write({"pyproject.toml": settings + SETTING.replace("5.3", "5.1")})
    write({"old.lua": OLD_LIBRARY.replace("then ", "then\n")})
    code = "print(require('old').key(10))"
    output_of(python("-m", "coverage", "run", "-m", "intopy", "run", "-e", code))
    report = python("-m", "coverage", "json", "-qo-", "--include=old.lua")
    assert json.loads(output_of(report))["files"]["old.lua"]["missing_lines"] == [6]


def test_the_setting_is_found_after_a_hash_in_a_string(workspace):
    write({"pyproject.toml": 'tool.intopy = {source = "c#", lua = "5.1"}'})
    assert output_of(intopy("run", "-e", "print(_VERSION)")) == "Lua 5.1\n"


@not_under_wine
def test_run_needs_no_current_folder(workspace):
    program = """import os, runpy, sys
os.mkdir("gone"), os.chdir("gone"), os.rmdir("../gone")
sys.argv[1:] = ["run", "-e", "print(1)"]
runpy.run_module("intopy", run_name="__main__")"""
    assert output_of(python("-P", "-c", program)) == "1\n"
