import pytest
from command_line import intopy, on_terminal, output_of, write

from intopy import __version__
from intopy.cli.parser import COMMANDS

pytestmark = pytest.mark.usefixtures("workspace")


def test_version():
    assert output_of(intopy("--version")) == f"intopy {__version__}\n"


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_has_examples(words):
    shown = output_of(intopy(*words, "--help"))
    assert " ".join(["examples:\n  intopy", *words]) in shown


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "commands:"),
        ("frobnicate", "invalid choice"),
        ("run", "give a FILE"),
        ("run -e", "expected one argument"),
        ("run notes.txt", "--lang lua"),
        ("transpile notes.txt", "--lang lua"),
        ("transpile a.lua --lang cobol", "invalid choice"),
        ("transpile a.lua --check", "--check needs -o"),
        ("ast a.lua --ir --python", "not allowed with"),
        ("transpile .", "needs -o OUT"),
        ("transpile . -o notes.txt", "notes.txt is a file"),
        ("transpile . -o out -j 0", "a whole number from 1"),
    ],
)
def test_wrong_usage_exits_with_2(line, message):
    write({"a.lua": "", "notes.txt": ""})
    status, output, errors = intopy(*line.split())
    assert (status, output) == (2, "")
    assert message in errors


@pytest.mark.parametrize("name", ["transpile", "run", "tokens", "ast"])
def test_colour_is_for_terminals(name, monkeypatch):
    write({"a.lua": "x = 'open"})
    status, _, errors = intopy(name, "a.lua")
    assert status == 1
    assert errors.startswith("a.lua:1:5: error: ")
    assert "\x1b" not in errors
    assert "\x1b[1;31merror:" in on_terminal(name, "a.lua")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_terminal(name, "a.lua")


def test_tokens_are_laid_out_as_pythons_are():
    source = 'x = "é" .. [[\ny]] -- z'
    write({"a.lua": source})
    assert output_of(intopy("tokens", "a.lua")).splitlines() == [
        "1,0-1,1:            name           'x'",
        "1,2-1,3:            =              '='",
        "1,4-1,7:            string         '\"é\"'",
        "1,8-1,10:           ..             '..'",
        "1,11-2,3:           string         '[[\\ny]]'",
        "2,4-2,8:            comment        '-- z'",
        "2,8-2,8:            eof            ''",
    ]


def test_both_trees_are_indented_dumps():
    write({"a.txt": "-- Comment.\nwhile ready do print(nil) end"})
    lua = output_of(intopy("ast", "a.txt", "--lang", "lua"))
    python = output_of(intopy("ast", "a.txt", "--lang", "lua", "--python"))
    assert lua.startswith("Chunk") and "  While" in lua
    assert python.startswith("Module") and "  While" in python
    assert "Constant value=None" in python


def test_a_language_without_an_ir_says_so():
    assert intopy("ast", "-", "--ir", "--lang", "namelist", input="[a]") == (
        1,
        "",
        "intopy: namelist has no intermediate representation for --ir to show\n",
    )


def test_a_deep_tree_is_dumped():
    source = "if x then f()" + " elseif x then f()" * 600 + " end"
    assert output_of(intopy("ast", "-", "--python", input=source)).count(" If") > 600
