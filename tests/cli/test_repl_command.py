import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest
from command_line import INTOPY, intopy, not_on_windows, output_of

from intopy.host import sessions
from intopy.languages import registry


def answers(*lines, options=()):
    return intopy("repl", *options, input="\n".join(lines) + "\n")


def test_expressions_print_as_in_lua():
    lines = "x = 7", "x, x / 2, 'é', nil", "#'abc'", "=x", "print(1)", "", "-- no"
    assert output_of(answers(*lines)) == "7\t3.5\té\tnil\n3\n7\n1\n"


def test_arg_holds_the_command_as_with_no_script():
    lines = "#arg, arg[-1], arg[0], arg[1]", "select('#', ...)"
    assert output_of(answers(*lines)) == "1\tnil\tintopy\trepl\n0\n"


def test_a_semicolon_silences_a_call():
    assert output_of(answers("math.abs(-1);", "math.abs(-2)", "3;")) == "2\n3\n"


def test_inputs_span_lines():
    lines = "function f(", "a) return a +", "1 end", "f(0) *", "2", "[[a", "b]]"
    assert output_of(answers(*lines, "'c\\", "d'")) == "2\na\nb\nc\nd\n"


def test_a_long_input_is_read_whole():
    rows = [f"  {{ {n}, '}}' }}, -- end" for n in range(3000)]
    assert output_of(answers("t = {", *rows, "[[", "}]] }", "#t")) == "3001\n"


def test_locals_last_as_in_one_chunk():
    ended = answers(
        "local n = 1",
        "local function bump() n = n + 1 return n end",
        "n = n + 10",
        "bump(), n, _G.n",
        "local n = -n",
        "bump(), n",
        "do local n = 0 end",
        "local function sum(k) return k == 0 and 0 or k + sum(k - 1) end",
        "n, sum(150000), select('#', ...)",
    )
    assert output_of(ended) == "12\t12\tnil\n13\t-12\n-12\t11250075000\t0\n"


def test_a_declaration_that_is_not_reached_hides_nothing():
    _, output, _ = answers("local a = 1", "local b = 2 local a = error()", "a, b")
    assert output == "1\t2\n"


def test_errors_are_reported_and_the_session_goes_on():
    status, output, errors = answers(
        "local k <const> = 1",
        "k = 2",
        "local t",
        "t.x = 1",
        "1 +* 2",
        "'open",
        "local function f() return 1 + f() end f()",
        "k",
        "if k then",
    )
    assert (status, output) == (1, "1\n")
    for part in (
        "attempt to assign to const variable 'k'",
        "stdin:1: attempt to index a nil value (local 't')\nstack traceback:\n",
        " 1 | 1 +* 2\n   |    ^\n",
        "unfinished string",
        "stack overflow",
        "expected 'end'",
    ):
        assert part in errors
    assert "Traceback" not in errors


def test_coroutines_and_standard_input_are_shared():
    ended = answers(
        "co = coroutine.wrap(function() for i = 1, 2 do coroutine.yield(i) end end)",
        "co()",
        "line = io.read()",
        "not Lua",
        "co(), line",
    )
    assert output_of(ended) == "1\n2\tnot Lua\n"


def test_the_end_finalizes_unless_the_program_exits():
    keep = "keep = setmetatable({}, {__gc = function() print('gone') end})"
    assert answers(keep) == (0, "gone\n", "")
    assert answers(keep, "os.exit(3)", "1") == (3, "", "")


def test_windows_text():
    assert output_of(intopy("repl", input="\ufeffx = [[a\r\nb]]\r\n#x")) == "3\n"


def test_show_python():
    ended = answers("for i = 1, 2 do end", "2 + 3", options=["--show-python"])
    assert output_of(ended).startswith("for i in range(1, 3):\n    pass\n")
    assert output_of(ended).endswith(")\n5\n")
    assert "import" not in output_of(ended)


def test_a_language_without_a_session_runs_each_input_alone(capfd):
    session = sessions.SeparatePrograms(registry.load("lua"))
    assert not session.is_complete(b"print(")
    assert not session.is_complete(b"x = [[a")
    assert session.is_complete(b"print())")
    assert sessions.evaluate(session, b"x = 1 print(x)")
    assert sessions.evaluate(session, b"print(x)")
    assert not sessions.evaluate(session, b"error()")
    assert capfd.readouterr().out == "1\nnil\n"


class Terminal:
    """The REPL on a pseudo-terminal that is its controlling one, so Ctrl-C signals."""

    def __init__(self, state):
        self.end, theirs = os.openpty()
        start = (
            "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
            " os.execv(sys.argv[1], sys.argv[1:])"
        )
        settings = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, *INTOPY, "repl"],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            env=os.environ | settings | {"XDG_STATE_HOME": str(state)},
        )
        os.close(theirs)
        self.unread = ""

    def expect(self, pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, self.unread)):
            assert time.monotonic() < deadline, self.unread
            if select.select([self.end], [], [], 1)[0]:
                self.unread += os.read(self.end, 4096).decode(errors="replace")
        self.unread = self.unread[found.end() :]

    def type(self, keys):
        """Waits for a prompt, which turns on bracketed paste."""
        self.expect(r"\x1b\[\?2004h")
        os.write(self.end, keys.encode())


@pytest.fixture
def terminal(tmp_path):
    opened = []
    yield lambda: opened.append(Terminal(tmp_path)) or opened[-1]
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.end)


@not_on_windows("has no pseudo-terminals")
def test_on_a_terminal(terminal):
    first = terminal()
    first.type("local function twice(n)\rreturn 2 * n\rend\r")
    first.expect(r"\x1b\[[\d;]*35mlocal")
    first.type("print('spin' .. 'ning') while true do pcall(twice, 1) end\r")
    first.expect("spinning")
    os.write(first.end, b"\x03")
    first.expect("intopy: interrupted")
    first.type("abandoned(\x03")
    first.type("x = = 1\r")
    first.expect("expected an expression")
    first.type("twice(2100)\r")
    first.expect("4200\r\n")
    first.type("111 * 111\r")
    first.type("\x04")
    assert first.process.wait(120) == 0

    second = terminal()
    second.type("")
    second.expect(">")
    # The history loads just after the prompt shows, so press until it is there.
    while not re.search("111", second.unread):
        os.write(second.end, b"\x1b[A")
        while select.select([second.end], [], [], 2)[0]:
            second.unread += os.read(second.end, 4096).decode()
    os.write(second.end, b"\r")
    second.expect("12321\r\n")


@not_on_windows("can't send Ctrl-C to one process")
def test_ctrl_c_ends_a_piped_session():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*INTOPY, "repl"], **pipes) as process:
        process.stdin.write(b"print(1) while true do end\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"1\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
