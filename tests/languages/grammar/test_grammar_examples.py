"""The examples, through the commands, the import hook and mypy."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from command_line import ROOT
from grammar_tools import build, error_of, text_of
from hypothesis import given, settings
from hypothesis import strategies as st

EXAMPLES = ROOT / "examples" / "grammars"
JSON = build((EXAMPLES / "json.gram").read_text())
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def python(*words, folder, text="", path=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    ended = subprocess.run(
        [sys.executable, *map(str, words)],
        cwd=folder,
        input=text,
        env=environment if path else None,
        capture_output=True,
        text=True,
    )
    return ended.returncode, ended.stdout, ended.stderr


def run(*words, **options):
    return python("-m", "intopy", "run", *words, **options)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(VALUES, st.booleans(), st.sampled_from([None, 2]))
def test_json_reads_what_python_writes(value, is_ascii, indent):
    text = json.dumps(value, ensure_ascii=is_ascii, indent=indent)
    assert repr(JSON.parse(text)) == repr(json.loads(text))


@pytest.mark.parametrize(
    "text", ["", "[1,]", "01", '"\t"', '"\\x"', "{1: 2}", "1.", "nul"]
)
def test_json_refuses(text):
    assert error_of(JSON, text)[2].startswith("expected ")


def test_run_parses_files_and_standard_input(tmp_path):
    grammar = EXAMPLES / "calculator.gram"
    (tmp_path / "good").write_text("8 - 2 - 2 * 3\n")
    (tmp_path / "bad").write_text("1 / (2 - 2)\n")
    (tmp_path / "binary").write_bytes(b"1\xff")
    assert run(grammar, folder=tmp_path, text="7 / 2") == (0, "3.5\n", "")
    assert run(grammar, "bad", "gone", "binary", "good", folder=tmp_path) == (
        1,
        "0.0\n",
        "bad:1:3: error: division by zero\n"
        " 1 | 1 / (2 - 2)\n"
        "   |   ^\n"
        "intopy: cannot read gone: No such file or directory\n"
        "intopy: cannot read binary: byte 1 is not UTF-8\n",
    )


def test_run_has_a_deep_stack_with_a_clear_end(tmp_path):
    (tmp_path / "depth.gram").write_text(
        "@skip ' '\nstart: '(' start ')' { start + 1 } | 'x' { 0 }"
    )
    texts = ["(" * depth + "x" + ")" * depth for depth in (50_000, 500_000)]
    assert run("depth.gram", folder=tmp_path, text=texts[0]) == (0, "50000\n", "")
    status, _, errors = run("depth.gram", folder=tmp_path, text=texts[1])
    assert status == 1
    assert "error: the input is nested too deeply\n" in errors


def test_run_shows_a_failing_action(tmp_path):
    (tmp_path / "bad.gram").write_text("\nstart: NUMBER { 1 // int(number.string) }\n")
    status, _, errors = run("bad.gram", folder=tmp_path, text="0")
    assert status == 1
    assert errors.splitlines()[-3:-1] == [
        '  File "bad.gram", line 2, in rule_start',
        "    start: NUMBER { 1 // int(number.string) }",
    ]
    assert "runtime" not in errors


def test_a_grammar_can_be_imported():
    code = "import intopy; intopy.install(); from calculator import parse"
    assert python("-c", f"{code}; print(parse('2*3'))", folder=EXAMPLES)[1] == "6.0\n"


def test_a_grammar_has_no_repl():
    status, printed, errors = python(
        "-m", "intopy", "repl", "--lang", "grammar", folder=EXAMPLES
    )
    assert (status, printed) == (1, "")
    assert errors.startswith("intopy: a grammar has no REPL")


def test_patterns_stay_raw_and_the_class_may_have_any_name():
    grammar = "@class FAILED\n@token WORD r'\\w+'\nstart: WORD { '\\\\' }"
    assert 'r"\\w+"' in text_of(grammar)
    module = build(grammar, as_text=True)
    assert module.parse("a") == "\\"
    assert error_of(module, "") == (1, 1, "expected WORD, found end of input")


def test_a_generated_parser_loads_no_compiler(tmp_path):
    (tmp_path / "made.py").write_text(text_of((EXAMPLES / "json.gram").read_text()))
    code = "import made, sys; made.parse('1'); print(*sys.modules)"
    loaded = python("-c", code, folder=tmp_path)[1].split()
    ours = [name for name in loaded if name.startswith("intopy.")]
    assert ours
    assert all(name.startswith("intopy.runtime") for name in ours)


def test_tally_is_a_registered_language(tmp_path):
    project = EXAMPLES / "tally"
    settings = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    [(group, points)] = settings["entry-points"].items()
    # What installing the package would write.
    record = tmp_path / "tally-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: tally\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[{group}]\ntally = {points['tally']}\n")
    (tmp_path / "bad.tally").write_text("print 1\n2 = x\n")
    options = {"folder": tmp_path, "path": [tmp_path, project, ROOT / "src"]}

    powers = "".join(f"{2**n}\n" for n in range(7))
    assert run(project / "powers.tally", **options) == (0, powers, "")
    status, _, errors = run("bad.tally", **options)
    assert status == 1
    assert errors.startswith("bad.tally:2:1: error: a number can't be assigned to")
    for text, message in [
        ("print 1" + " + 1" * 5000, "more than 100 operations"),
        ("while 0 < 0 {" * 21 + "}" * 21, "more than 20 nested loops"),
        ("print " + "(" * 5000, "nested too deeply"),
    ]:
        (tmp_path / "deep.tally").write_text(text)
        status, _, errors = run("deep.tally", **options)
        assert status == 1 and message in errors.splitlines()[0]
    assert "NUMBER" in python("-m", "intopy", "tokens", "bad.tally", **options)[1]


TYPED = """
    start[list[int]]: a=item+ b=[';' n=item { n }] c=(',' n=item { n + 1 })* $ {
        a + c + ([] if b is None else [b]) }
    item[int] (memo):
        | a=words !(NAME '+') &&';' { len(a) }
        | a=NUMBER &'+' ~ '+' { a.start[0] }
        | x[int]=('-' { -1 } | '+' { 1 }) y=('.' sum { sum } | sum) { x * y }
        | invalid_item
    words[list[str]]: a=','.(n=NAME { n.string })+ { a }
    sum[int]: add | NUMBER { int(number.string) }
    add[int]: a=sum '+' b=quiet_without_invalid { a + b }
    quiet_without_invalid[int]: item
    maybe[str | None]: maybe '!' { None } | 'a' { "a" } | 'b' { None }
    grouped[int]: x=('-' { 1 } | '+' { 2 }) ';' { x }
    wide[list[float]]: x=('-' { [] } | '+' { [1] }) ';' { x }
    narrow[Optional[float]]: '.' x=('-' { 1 } | '+' { None }) { x }
    named[int]: list=NAME+ str=NUMBER b=words* { len(list) + str.end[0] + len(b) }
    plain: NAME words | NUMBER
    invalid_item: a='*' { self.raise_syntax_error("no", a) if a.start[1] else None }
"""
ILL_TYPED = {
    "result": "start[int]: NAME { name.string }",
    "item": "start[int]: word { word + 1 }\nword[str]: NAME { name.string }",
    "option": "start[int]: a=[one] { a + 1 }\none[int]: NUMBER { 1 }",
    "passed": "start[int]: word\nword[str]: NAME { name.string }",
    "step": "start[int]: start '+' { 'x' } | NUMBER { 1 }",
    "element": "start[list[int]]: a=(NAME { name.string })+ { a }",
    "group": "start[int]: a=('-' { 1 } | '+' { '2' }) ';' { a }",
    "evident": "start[int]: a=(NAME { name.string } | '-' { '' }) ';' { a + 1 }",
    "token": "start[str]: NAME { name.text }",
}


def test_mypy_passes_well_typed_grammars_and_no_others(tmp_path):
    shutil.copytree(EXAMPLES / "tally" / "tally", tmp_path / "tally")
    grammars = {
        "tally/syntax": (EXAMPLES / "tally" / "tally" / "syntax.gram").read_text(),
        "calculator": (EXAMPLES / "calculator.gram").read_text(),
        "json_parser": (EXAMPLES / "json.gram").read_text(),
        "typed": TYPED,
    } | {f"wrong_{name}": grammar for name, grammar in ILL_TYPED.items()}
    for name, grammar in grammars.items():
        (tmp_path / f"{name}.py").write_text(text_of(grammar))
    (tmp_path / "wrong_caller.py").write_text(
        "import typed\nx: str = typed.parse('1', start='sum')\n"
    )
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nmypy_path = {ROOT / 'src'}\nfollow_imports = silent\n"
    )
    _, output, _ = python("-m", "mypy", "--strict", ".", folder=tmp_path)
    rejected = {
        line.split(".py")[0] for line in output.splitlines() if "error:" in line
    }
    assert rejected == {f"wrong_{name}" for name in [*ILL_TYPED, "caller"]}, output
