"""Settings, watching, and intopy under pytest, pdb, coverage.py and pre-commit."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import (
    INTOPY,
    ROOT,
    intopy,
    listing,
    modules_imported,
    output_of,
    python,
    write,
)

SETTINGS = """\
[tool.intopy]
source = "src"
output = "build"
golden = "cases"
globals = ["vim"]
"""
GAME = """\
-- A game.
local inventory = require("inventory")
local counter = coroutine.wrap(function()
  coroutine.yield(2)
  print("unreached")
end)
local count = counter()
if count > 100 then
  count = 0
end
print(inventory.weigh(count))
"""
INVENTORY = """\
local M = {}

function M.weigh(count)
  local weight = count * 21
  if weight > 100 then
    return "heavy"
  end
  return weight
end

return M
"""
HOST = "import intopy\nintopy.install()\nimport inventory\nprint(inventory.weigh(5))\n"


def test_settings_come_from_the_nearest_project(workspace):
    write({"pyproject.toml": SETTINGS, "src/a.lua": "vim.x = love", "sub/b.lua": ""})
    output_of(intopy("transpile", cwd="sub"))
    assert listing("build") == ["a.py"]
    assert output_of(intopy("transpile", "sub/b.lua")).startswith("# Generated")
    findings = output_of(intopy("check", "--format", "json"))
    assert ["love" in each["message"] for each in json.loads(findings)] == [True]
    assert "tomllib" not in modules_imported("run", "--lang", "lua", "sub/b.lua")


def test_options_override_settings(workspace):
    write({"a.lua": "return ... + 1"})
    plain = output_of(intopy("transpile", "a.lua"))
    optimised = output_of(intopy("transpile", "a.lua", "-O"))
    write({"pyproject.toml": "[tool.intopy]\noptimise = true"})
    assert output_of(intopy("transpile", "a.lua")) == optimised != plain
    assert output_of(intopy("transpile", "a.lua", "--no-optimise")) == plain


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("[tool.intopy]\noptimize = true", 1, "has no key 'optimize'"),
        ("[tool.intopy]\njobs = true", 1, "jobs must be a whole number"),
        ("[tool.intopy\n", 1, "line 1"),
        ("tool.intopy = 1", 1, "must be a table"),
        ("[another tool", 2, "give SRC, or set source"),
    ],
)
def test_bad_settings(workspace, text, status, message):
    write({"pyproject.toml": text})
    ended = intopy("transpile")
    assert ended[0] == status
    assert message in ended[2]


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-32"])
@pytest.mark.parametrize("order", ["", "-LE", "-BE"])
def test_settings_in_a_wide_encoding_are_refused(workspace, encoding, order):
    write({"a.lua": ""})
    Path("pyproject.toml").write_text(SETTINGS, encoding + order)
    status, _, message = intopy("check", "a.lua")
    assert status == 1
    assert f"pyproject.toml is in {encoding}, but TOML must be in UTF-8" in message
    Path("pyproject.toml").write_text("[tool.other]", encoding + order)
    assert intopy("check", "a.lua")[0] == 0


@pytest.mark.parametrize("source", ["src", "src/a.lua"])
def test_watch_follows_changes_and_survives_errors(workspace, source):
    def save(text):
        write({"draft": text})
        os.replace("draft", "src/a.lua")

    def told():
        lines = []
        while "watching" not in (line := process.stderr.readline()):
            assert line
            lines.append(line)
        return "".join(lines)

    write({"src/a.lua": "print('one')"})
    words = [*INTOPY, "transpile", source, "-o", "build/", "--watch"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            told()
            assert '"one"' in Path("build/a.py").read_text()
            save("x = = 1")
            assert "a.lua:1:5: error" in told()
            save("print('two')")
            while '"two"' not in Path("build/a.py").read_text():
                told()
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == 130


@pytest.mark.parametrize("source", ["src", "src/a.scm"])
def test_watch_follows_what_a_source_includes(workspace, source):
    def wait_for(text):
        while not (output.exists() and text in output.read_text()):
            assert process.stderr.readline()

    output = Path("build/a.py")
    write({"src/a.scm": '(include "part.txt")', "src/b.scm": "1"})
    write({"lib/part.txt": '(display "one")'})
    words = [*INTOPY, "transpile", source, "-o", "build/", "-Ilib", "-j2", "--watch"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for('"one"')
            write({"lib/part.txt": '(display "two")'})
            wait_for('"two"')
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@pytest.mark.parametrize("change", ["moved", "deleted", "linked"])
def test_watch_follows_a_replaced_folder_and_a_link(workspace, change):
    def wait_for(text):
        while "watching" not in (line := process.stderr.readline()):
            assert line
        if text not in Path("build/a.py").read_text():
            wait_for(text)

    write({"src/a.lua": "print('one')", "new/a.lua": "print('two')"})
    words = [*INTOPY, "transpile", "src", "-o", "build/", "--watch"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for("one")
            # A folder that is seen to be missing ends the watch.
            process.send_signal(signal.SIGSTOP)
            if change == "linked":
                os.remove("src/a.lua")
                os.symlink("../new/a.lua", "src/a.lua")
            else:
                os.rename("src", "old") if change == "moved" else shutil.rmtree("src")
                shutil.copytree("new", "src")
            process.send_signal(signal.SIGCONT)
            wait_for("two")
            Path("src/a.lua").write_text("print('three')")
            wait_for("three")
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def run_pytest(*arguments):
    # By name, so that the test doesn't depend on how intopy was installed.
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    words = "-m", "pytest", "-q", "-p", "intopy.pytest_plugin", *arguments
    return python(*words, env=environment)[1]


def test_pytest_collects_a_golden_folder(workspace):
    paths = '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
    write(
        {
            "pyproject.toml": SETTINGS + paths,
            "tests/test_own.py": "def test_own(): pass",
            "cases/test_a.lua": "print(1)",
        }
    )
    assert "1 failed, 1 passed" in run_pytest()
    assert "2 passed" in run_pytest("--update-golden")
    assert listing("cases")[1:] == ["test_a.lua", "test_a.out", "test_a.py"]
    assert "2 passed" in run_pytest(".")
    write({"cases/test_a.lua": "print(2)", "cases/gone.out": "x"})
    report = run_pytest("cases")
    assert "2 failed" in report
    assert "\n-1\n+2\n" in report
    assert "gone.out has no source" in report


@pytest.mark.parametrize("golden", ["cases", "build/cases", ".cases"])
def test_pytest_finds_cases_in_folders_that_it_would_skip(workspace, golden):
    write(
        {
            "pyproject.toml": f'[tool.intopy]\ngolden = "{golden}"',
            f"{golden}/a.lua": "",
            f"{golden}/dist/b.lua": "",
            f"{golden}/dist/test_stale.py": "def test_stale(): pass",
            "build/test_stale.py": "def test_stale(): pass",
        }
    )
    assert "2 passed" in run_pytest("--update-golden")
    assert "1 passed" in run_pytest("--ignore", f"{golden}/dist")
    assert "2 passed" in run_pytest(f"{golden}/dist")


def test_pytest_does_not_load_the_record_of_a_case_named_conftest(workspace):
    write({"pyproject.toml": SETTINGS, "cases/conftest.lua": "", "cases/a.lua": ""})
    assert intopy("golden", "--update")[0] == 0
    assert listing("cases")[2:] == ["a.lua", "a.py", "conftest.lua", "conftest_lua.py"]
    assert "2 passed" in run_pytest()


def test_updating_needs_a_golden_folder(workspace):
    words = "-m", "pytest", "-p", "intopy.pytest_plugin", "--update-golden"
    ended = python(*words, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert ended[0] == pytest.ExitCode.USAGE_ERROR
    assert "needs --golden-folder" in ended[2]


OWN_TEST = {"tests/test_own.py": "def test_own(): pass"}
OWN_OPTIONS = """\
def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true")
    parser.addoption("--golden-folder")
"""


def test_pytest_updates_by_the_commands_rule(workspace):
    write({"pyproject.toml": SETTINGS, "src/m.lua": "return 7", "cases/b.lua": "f()"})
    write({"cases/a.lua": "print((require('m')))", "cases/a.out": "mine"})
    report = run_pytest("--update-golden")
    assert "a.out may be your own file; use --intopy-force" in report
    assert re.search(r"recorded as failing: \S+b.lua \(exit status 1\)", report)
    assert Path("cases/a.out").read_text() == "mine"
    assert "2 passed" in run_pytest("--update-golden", "--intopy-force")
    assert Path("cases/a.out").read_text() == "7\n"


@pytest.mark.parametrize("place", ["conftest.py", "deep/er/conftest.py"])
def test_pytest_leaves_a_project_its_own_options(workspace, place):
    write({place: OWN_OPTIONS, "deep/er/test_own.py": "def test_own(): pass"})
    assert "1 passed" in run_pytest("-W", "error")
    assert "1 passed" in run_pytest("deep/er", "--update-golden", "--golden-folder=x")


def test_a_projects_own_option_updates_no_record(workspace):
    write({"conftest.py": OWN_OPTIONS, "pyproject.toml": SETTINGS, "cases/a.lua": ""})
    assert "1 failed" in run_pytest("--update-golden")
    assert "1 passed" in run_pytest("--intopy-update")


def test_naming_a_golden_folder_hides_no_conftest(workspace):
    own = "def pytest_addoption(parser): parser.addoption('--own', action='store_true')"
    write({**OWN_TEST, "tests/conftest.py": own, "cases/a.lua": ""})
    words = "--golden-folder", "cases", "--update-golden", "--own"
    assert "2 passed" in run_pytest(*words)


@pytest.mark.parametrize(
    "settings",
    [
        "dependencies = ['intopy'",
        "[tool.intopy]\nnewer = 1\n# golden = 'cases'",
        "tool = 'intopy'",
        "[tool.intopy]".encode("utf-16"),
        "[tool.intopy]\ngolden = 'gone'",
    ],
)
def test_pytest_ignores_bad_settings_that_it_does_not_need(workspace, settings):
    # pytest itself reads no further than the folder that has its own settings.
    write({**OWN_TEST, "tests/pytest.ini": "[pytest]", "pyproject.toml": settings})
    assert "1 passed" in run_pytest("tests", "-W", "error")


@pytest.mark.parametrize("ending", ["'gone'", "'cases'\nnewer = 1", "3"])
def test_pytest_never_drops_golden_cases_silently(workspace, ending):
    write({**OWN_TEST, "pytest.ini": "[pytest]", "cases/a.lua": ""})
    write({"pyproject.toml": f"[tool.intopy]\ngolden = {ending}"})
    status, _, errors = python("-m", "pytest")
    assert status == pytest.ExitCode.USAGE_ERROR and "intopy: " in errors


def test_pytest_does_not_warn_that_intopy_is_imported(workspace):
    write(OWN_TEST)
    # pytest marks an installed plugin's package in this way.
    write({"conftest.py": "import pytest\npytest.register_assert_rewrite('intopy')"})
    code = "import intopy, pytest; pytest.main(['-W', 'error'])"
    assert "1 passed in" in python("-c", code)[1]


def test_the_check_hook_shows_warnings():
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    assert "\n  verbose: true\n" in hooks.split("- id: ")[1]


@pytest.fixture
def game(workspace):
    write({"game.lua": GAME, "inventory.lua": INVENTORY, "host.py": HOST})


@pytest.mark.parametrize(
    ("words", "missing"),
    [
        (["-m", "intopy", "run", "game.lua"], {"game": [5, 9], "inventory": [6]}),
        (["host.py"], {"game": [2, 3, 4, 5, 7, 8, 9, 11], "inventory": [8]}),
    ],
    ids=["run", "import"],
)
def test_coverage_reports_lua_lines(game, words, missing):
    write({".coveragerc": "[run]\nplugins = intopy.coverage_plugin\nsource = .\n"})
    output_of(python("-m", "coverage", "run", *words))
    files = json.loads(output_of(python("-m", "coverage", "json", "-qo-")))["files"]
    assert {name: files[f"{name}.lua"]["missing_lines"] for name in missing} == missing
    assert files["inventory.lua"]["summary"]["num_statements"] == 7


def test_coverage_counts_a_long_statement_once(workspace):
    lines = ["local function f(a, b)", "if a < b and", "b < 9 then", "return a", "+ b"]
    lines += ["* b", "end", "return a ..", "b", "end", "print(f(1, tonumber('2')))"]
    write({"a.lua": "\n".join(lines)})
    write({".coveragerc": "[run]\nplugins = intopy.coverage_plugin\nsource = .\n"})
    output_of(python("-m", "coverage", "run", "-m", "intopy", "run", "a.lua"))
    files = json.loads(output_of(python("-m", "coverage", "json", "-qo-")))["files"]
    assert files["a.lua"]["executed_lines"] == [1, 2, 4, 11]
    assert files["a.lua"]["missing_lines"] == [8]


def test_coverage_names_a_bad_source_or_skips_it(game):
    settings = "[run]\nplugins = intopy.coverage_plugin\nsource = .\n"
    write({".coveragerc": settings, "draft.lua": "x = = 1"})
    output_of(python("-m", "coverage", "run", "host.py"))
    status, output, errors = python("-m", "coverage", "report")
    assert status == 1 and "draft.lua:1:5" in output + errors
    assert "Traceback" not in errors
    status, output, _ = python("-m", "coverage", "report", "--ignore-errors")
    assert status == 0 and "inventory.lua" in output


def stops(transcript):
    return re.findall(r"> \S*?(\w+\.lua\(\d+\))", transcript)


@pytest.mark.skipif(
    sys.version_info >= (3, 13), reason="its pdb takes a .lua path for a module's name"
)
@pytest.mark.parametrize(
    ("words", "weight"),
    [(["-m", "intopy", "run", "game.lua"], 42), (["host.py"], 105)],
    ids=["run", "import"],
)
def test_pdb_shows_lua_lines(game, words, weight):
    keys = "break inventory.lua:5\ncontinue\np weight\nquit\nquit\n"
    transcript = python("-m", "pdb", *words, input=keys)[1]
    assert f"-> if weight > 100 then\n(Pdb) {weight}\n" in transcript
    assert stops(transcript) == ["inventory.lua(5)"]


def test_run_with_pdb_steps_through_lua_alone(game):
    keys = "next\nnext\nstep\nbreak inventory.lua:5\ncontinue\np weight\ncontinue\n"
    transcript = output_of(intopy("run", "--pdb", "game.lua", input=keys))
    assert stops(transcript) == [
        "game.lua(2)",
        "game.lua(3)",
        "game.lua(7)",
        "game.lua(4)",
        "inventory.lua(5)",
    ]
    assert transcript.endswith("(Pdb) 42\n(Pdb) 42\n")


def test_pdb_steps_through_a_source_that_is_not_utf_8(game):
    for name in ("game.lua", "inventory.lua"):
        Path(name).write_bytes(Path(name).read_bytes() + b"-- caf\xe9\r\n")
    keys = "break inventory.lua:5\ncontinue\ncontinue\n"
    transcript = output_of(intopy("run", "--pdb", "game.lua", input=keys))
    assert stops(transcript) == ["game.lua(2)", "inventory.lua(5)"]
    assert "-> if weight > 100 then" in transcript


def test_each_hook_of_pre_commit_passes_and_fails(workspace):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    entries = [shlex.split(it) for it in re.findall("entry: intopy (.*)", hooks)]
    write({"pyproject.toml": SETTINGS, "src/a.lua": "", "cases/b.lua": ""})
    output_of(intopy("transpile"))
    output_of(intopy("golden", "--update"))
    assert [intopy(*entry)[0] for entry in entries] == [0, 0, 0]
    write({"src/a.lua": "x =", "cases/b.lua": "print()"})
    assert [intopy(*entry)[0] for entry in entries] == [1, 1, 1]


def test_the_check_hook_takes_a_name_that_starts_with_a_dash(workspace):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    (arguments,) = re.findall(r"args: \[(.*)\]", hooks.split("- id: ")[1])
    write({"-a.lua": "", "--b.lua": "x ="})
    assert intopy("check", *arguments.split(", "), "-a.lua")[0] == 0
    assert intopy("check", "--globals", "vim", "--", "-a.lua", "--b.lua")[0] == 1
