"""What C Lua does differently on Windows. `make test-windows` runs these under Wine."""

import subprocess
from pathlib import Path

import pytest
from command_line import INTOPY, IS_WINDOWS, intopy, output_of, write

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="this is not Windows")
HERE = Path(__file__).parent


def lua(code):
    return output_of(intopy("run", "-e", code))


def test_files_commands_and_streams_are_as_in_c_lua(workspace):
    ended = subprocess.run(
        [*INTOPY, "run", HERE / "windows_files.lua"],
        input=b"first\r\nsecond\r\n\x1athird",
        capture_output=True,
    )
    assert (ended.returncode, ended.stderr) == (256 + 7, b"")
    assert ended.stdout == (HERE / "windows_files.out").read_bytes()


def test_a_command_keeps_its_quotes_and_its_status():
    assert lua("print(os.execute('echo \"a  b\"& exit 300'))") == (
        '"a  b"\nnil\texit\t300\n'
    )


def test_names_are_utf_8_or_else_in_the_code_page(workspace):
    write({"é.txt": "found", "ж.txt": "too"})
    names = r"'\xc3\xa9.txt', '\xe9.txt', '\u{436}.txt'"
    code = f"for _, name in ipairs({{{names}}}) do print(io.open(name):read()) end"
    assert lua(code) == "found\nfound\ntoo\n"


def test_memory_is_counted():
    code = """local before = collectgarbage("count")
        local kept = {} for i = 1, 200000 do kept[i] = {i} end
        print(collectgarbage("count") > before + 5000, #kept)"""
    assert lua(code) == "true\t200000\n"


def test_the_null_device_is_no_terminal(workspace):
    write({"src/a.lua": "return 1", "src/b.lua": "return 2"})
    null = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    for words in (["repl"], ["transpile", "src", "-o", "out"]):
        assert subprocess.run([*INTOPY, *words], **null).returncode == 0
    assert Path("out/b.py").exists()


def test_scheme_tells_whether_a_pipe_has_input():
    words = "run", "--lang", "scheme", "-e", "(display (char-ready?))"
    with subprocess.Popen(
        [*INTOPY, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as waiting:
        assert waiting.stdout.read() == b"#f"
    assert output_of(intopy(*words, input="x")) == "#t"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.gram", 'start: NAME { "ж" }\n'),
        ("a.monkey", 'puts("ж")'),
        ("a.scm", '(display "ж") (newline)'),
    ],
)
def test_programs_write_utf_8_to_a_pipe(name, source, workspace):
    write({name: source})
    assert output_of(intopy("run", name, input="x")) == "ж\n"
