"""Every form of a Monkey program does the same, whatever analysis has proved."""

import pytest
from command_line import ROOT, output_of, python
from monkey_forms import FORMS, interpreted, outcome
from monkey_programs import program

from intopy import SourceError, transpile

LARGEST = 2**63 - 1
NAMES = [f"v{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]

CASES = {
    "a counter may start at the edge": (
        f"let up = fn(n, k) {{ if (k == 0) {{ n }} else {{ up(n + 1, k - 1) }} }};"
        f"puts(up(0, 9), up({LARGEST} - 1, 3))",
        f"9 {-LARGEST}",
    ),
    "doubling overflows": (
        "let f = fn(n, k) { if (k == 0) { n } else { f(n + n, k - 1) } };"
        "puts(f(1, 63), f(1, 64))",
        f"{-LARGEST - 1} 0",
    ),
    "a condition is about the old value": (
        "let f = fn(x) { if (x < if (true) { let x = -8; 9 }) { x / 3 } }; puts(f(1))",
        "-2",
    ),
    "a remainder has the sign of its dividend": (
        "let r = fn(a, b) { a - a / b * b }; let s = fn(a) { a - 3 * (a / 3) };"
        f"puts(r(-7, 2), r(7, -2), r(-{LARGEST} - 1, -1), s(8), s(-8)); r(1, 0)",
        "-1 1 0 2 -2 ERROR: division by zero",
    ),
    "a remainder of what is no integer": (
        'let r = fn(a) { a - a / 2 * 2 }; puts(r(3)); r("a")',
        "1 ERROR: type mismatch: STRING / INTEGER",
    ),
    "a key that only some hashes have": (
        'let f = fn(h) { [h["a"], h[1]] }; puts(f({"a": 1, true: 2}), f({1: 3}))',
        "[1, null] [null, 3]",
    ),
    "an array of integers meets other arrays": (
        "let a = [1, 2]; let at = fn(b, i) { push(b, b[i]) };"
        'puts(at(a, -1), at(a, 2), at([], 0), push(a, "x"), at(["y"], 0))',
        "[1, 2, null] [1, 2, null] [null] [1, 2, x] [y, y]",
    ),
    "a closure reads a later variable that hides another": (
        'let x = "a"; let f = fn() { let g = fn() { x }; let x = [1]; g() };'
        "puts(f(), x)",
        "[1] a",
    ),
    "rest may be empty": (
        "let f = fn(a) { if (len(a) > 0) { first(rest(a)) } }; puts(f([1]), f([1, 2]))",
        "null 2",
    ),
    "a computed key replaces a literal one": (
        'let k = "a"; puts({"a": 1, k: "x"}["a"] + "y")',
        "xy",
    ),
    "a closure is called before its variable is bound": (
        "let x = 1; let f = fn() { let g = fn() { h() }; let h = fn() { x };"
        "let a = g(); let x = 2; [a, g()] }; puts(f())",
        "[1, 2]",
    ),
    "a running closure reaches a later function": (
        "let x = 1; fn() { let go = [fn() { late() }]; let late = fn() { x };"
        "puts(go[0]()); let x = 2; puts(go[0]()) }()",
        "1 2",
    ),
    "a built-in serves until it is shadowed": (
        'let f = fn() { len("ab") }; puts(f()); let len = fn(x) { 0 }; puts(f())',
        "2 0",
    ),
    "a variable is known to be a hash in one branch": (
        'let f = fn(h) { puts(if (h) { h["a"] + h["a"] * h["a"] }); h };'
        'puts(f({"a": 2}), f(false))',
        "6 null {a: 2} false",
    ),
    "a function is bound again": (
        "let f = fn() { 1 }; let f = fn(a) { a };"
        "puts(f(2), if (f) { f } else { len }(3))",
        "2 3",
    ),
    "an empty body gives null": ("puts(fn() {}(), fn() { let a = 1 }())", "null null"),
    "more functions than analysis follows": (
        "let call = fn(f) { f(1, 2) }; puts("
        + " + ".join(f"call(fn({name}) {{ {name} }})" for name in NAMES)
        + ")",
        "64",
    ),
    "a chain of calls too long for analysis": (
        "let f = " + "".join(f"fn({name}) {{" for name in NAMES) + "vaa + vhh"
        f"{'}' * 64}; puts(f{'(4)' * 64})",
        "8",
    ),
    "nesting to the limit": (
        "let f = fn(x) {" + "if (x > 0) {" * 490 + "return x" + "}" * 490 + "; 2 };"
        "puts(f(1), f(0))",
        "1 2",
    ),
    "a long sum": ("let a = [1][0]; puts(" + " + ".join("a" * 1000) + ")", "1000"),
    "kinds have the book's names": (
        "puts(1); len + fn() {}",
        "1 ERROR: type mismatch: BUILTIN + FUNCTION",
    ),
    "null is no operand": ("[][0] * 2", "ERROR: type mismatch: NULL * INTEGER"),
    "a boolean is no index": (
        "[1, 2][true]",
        "ERROR: index operator not supported: ARRAY",
    ),
    "unquote is only for quotes": (
        "unquote(1)",
        "ERROR: identifier not found: unquote",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    text, expected = CASES[name]
    # The long ones try Python's limits, which differ only between code and text.
    for form in FORMS if len(text) < 2000 else ("main", "plain"):
        assert outcome(text, form).split() == expected.split(), form


def test_each_recorded_error_is_the_same_in_every_form():
    paths = set((ROOT / "golden" / "monkey" / "errors").glob("*.monkey"))
    paths = {path for path in paths if path.stem != "stack_overflow"}
    assert paths
    for path in paths:
        reason = path.with_suffix(".err").read_text().splitlines()[0].split(": ", 2)[2]
        for form in FORMS:
            assert outcome(path.read_text(), form).endswith(f"ERROR: {reason}\n")


def test_a_program_runs_the_same_when_analysis_gives_up(monkeypatch):
    inference = "intopy.languages.monkey.inference"
    monkeypatch.setattr(f"{inference}._STEPS_FOR_ANY_PROGRAM", 0)
    monkeypatch.setattr(f"{inference}._STEPS_FOR_EACH_EXPRESSION", 0)
    for seed in range(100, 110):
        for form in ("main", "plain"):
            assert outcome(program(seed), form) == interpreted(program(seed))


@pytest.mark.parametrize("seed", range(15))
def test_a_generated_program(seed):
    text = program(seed)
    expected = interpreted(text)
    for form in FORMS:
        assert outcome(text, form) == expected, form


def test_generated_programs_pass_mypy_in_every_form(tmp_path):
    for seed in range(8):
        options = {"optimise": seed % 2 == 1, "library": seed % 4 > 1}
        text = transpile(program(seed), "monkey", **options)
        (tmp_path / f"program_{seed}.py").write_text(text, encoding="utf-8")
    for at, (text, _) in enumerate(CASES.values()):
        if len(text) < 400:
            (tmp_path / f"case_{at}.py").write_text(transpile(text, "monkey"))
    assert output_of(python("-m", "mypy", "--strict", ".", cwd=tmp_path))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("let m = macro() { let f = fn() { f() }; f() }; m()", "stack overflow"),
        ("let m = macro(a) { a }; m()", "wrong number of arguments. got=0, want=1"),
        ("let m = macro() { quote(unquote([])) }; m()", "cannot unquote ARRAY"),
        ("1" + " + 1" * 6000, "more than 5000 operations"),
    ],
    ids=["recursion", "arguments", "array", "chain"],
)
def test_a_program_that_cannot_be_expanded(text, title):
    with pytest.raises(SourceError) as refused:
        transpile(text, "monkey")
    assert title in refused.value.diagnostics[0].title


def test_a_macro_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr("intopy.languages.monkey.evaluator.MAXIMUM_STEPS", 5000)
    text = """let m = macro() {
      let f = fn(n) { if (n > 0) { f(n - 1); f(n - 1) } }; f(60) }; m()"""
    with pytest.raises(SourceError, match="more than 5000 steps"):
        transpile(text, "monkey")
