"""Monkey through the commands, the REPL and the import hook."""

import os
from pathlib import Path

import pytest
from command_line import intopy, modules_imported, output_of, python, write

from intopy import transpile

FAILING = "let f = fn(x) {\n  x + true\n};\nputs(1);\nf(1);\n"


@pytest.fixture
def generated(workspace):
    path = Path("made.py")
    path.write_text(transpile(FAILING, "monkey", name="sum.monkey"))
    return path


def test_functions_become_typed_definitions():
    text = 'let f = fn(n, s) { if (n < 1) { s } else { f(n - 1, s + "!") } };'
    assert (
        "def f(n: int, s: str) -> str:\n"
        "    if n < 1:\n"
        "        return s\n"
        '    return f(n - 1, s + "!")\n'
    ) in transpile(text + 'puts(f(2, ""))', "monkey")


def test_a_generated_file_names_the_place_in_its_source(generated):
    message = "intopy: sum.monkey:2:5: type mismatch: INTEGER + BOOLEAN\n"
    assert python(generated) == (1, "1\n", message)


def test_an_edited_file_names_its_own_line(generated):
    generated.write_text(generated.read_text() + "# Mine.\n")
    lines = generated.read_text().splitlines()
    line = next(at for at, text in enumerate(lines, 1) if "return" in text)
    assert f"made.py:{line}: type mismatch" in python(generated)[2]


def test_a_file_for_another_interface_is_refused(generated):
    generated.write_text(generated.read_text().replace("interface=1", "interface=0"))
    status, printed, errors = python(generated)
    assert (status, printed) == (1, "")
    assert errors.endswith("transpile sum.monkey again\n")


def test_a_file_that_prints_nothing_is_a_library(workspace):
    text = "let half = fn(x) { x / 2 }; let two = half(4);"
    Path("halves.py").write_text(transpile(text, "monkey"))
    program = "import halves; print(halves.half(-7), halves.two)"
    assert output_of(python("-c", program)) == "-3 2\n"


@pytest.mark.parametrize(
    "definition", ["let twice = fn(x) { x * 2 }", 'let twice = {"f": [fn(x) { x }]}']
)
def test_a_whole_program_with_functions_is_not_imported(workspace, definition):
    Path("whole.py").write_text(transpile(f"{definition}; puts(1)", "monkey"))
    status, printed, errors = python("-c", "import whole")
    assert (status, printed) == (1, "")
    assert "ImportError" in errors and errors.endswith("with --library\n")


def test_a_library_or_a_program_with_only_data_is_imported(workspace):
    text = "let twice = fn(x) { x + x }; puts(twice(1))"
    Path("doubles.py").write_text(transpile(text, "monkey", library=True))
    Path("plain.py").write_text(transpile("let n = fn() { 7 }(); puts(n)", "monkey"))
    program = "from doubles import twice; import plain;"
    program += "print(twice('a'), twice(2**62), plain.n)"
    assert output_of(python("-c", program)) == f"2\n7\naa {-2**63} 7\n"


SHARED = """let xs = [1]; let none = []; let h = {"a": 1};
let twice = fn() { first(xs) + first(xs) };
let found = fn() { [h["a"], h["b"], first(none), if (xs) { 1 } else { 0 }] };
let adder = fn(a) { fn(b) { a + b } };
let same = fn(a, b) { a == b };"""


@pytest.fixture(params=["hook", "plain", "optimised"])
def importing(request, workspace):
    if request.param == "hook":
        write({"m.monkey": SHARED})
    else:
        optimise = request.param == "optimised"
        write({"m.py": transpile(SHARED, "monkey", optimise=optimise)})
    start = "import intopy; intopy.install(); import m\n"
    return lambda program: python("-c", start + program)


def test_python_may_change_what_monkey_holds(importing):
    program = """m.xs[0] = 2**62; print(m.twice())
m.xs.clear(); m.none.append("x"); m.h["b"] = m.h.pop("a"); print(m.found())"""
    assert output_of(importing(program)) == f"{-2**63}\n[None, 1, 'x', 1]\n"


def test_arguments_that_monkey_cannot_hold_are_refused(importing):
    program = """from intopy.runtime.monkey import MonkeyError
loop = []; loop.append(loop)
print(m.adder(1)(2**63 - 1), m.same(loop, loop), m.same(m.twice, b=m.twice))
for bad in (2**63, [{"k": -2**63 - 1}], {2**64: 1}, {True: 1}):
    for function in (m.adder, m.adder(1)):
        try:
            function(bad)
        except MonkeyError as error:
            print(str(error).split()[-1])"""
    expected = f"{-2**63} True True\n" + "bits\n" * 6 + "bool\n" * 2
    assert output_of(importing(program)) == expected


def test_containers_name_their_elements_and_a_remainder_is_one_operation():
    text = transpile(
        """let digits = fn(n, done) {
          if (n < 1) { done } else { digits(n / 10, push(done, n - n / 10 * 10)) } };
        let names = {1: "one"}; puts(names[digits(21, [])[0]])""",
        "monkey",
    )
    assert "def digits(n: int, done: list[int]) -> list[int]:" in text
    assert "done + [n % 10]" in text
    assert "names: dict[Key, str]" in text


def test_pieces_of_one_run_share_names_and_macros(workspace):
    write({"main.monkey": "puts(same(n));\nn()"})
    first = "let n = 4; let same = macro(x) { x }"
    message = "intopy: main.monkey:2:1: not a function: INTEGER\n"
    assert intopy("run", "-e", first, "main.monkey") == (1, "4\n", message)


def test_the_repl_goes_on_after_a_failure():
    typed = "let m = macro(x) { quote(-unquote(x)) }\n  m(true)\nlet = 1\nm(2)\n[][0]\n"
    status, printed, errors = intopy("repl", "--lang", "monkey", input=typed)
    assert (status, printed) == (1, "-2\nnull\n")
    assert errors.startswith("intopy: stdin:1:3: unknown operator: -BOOLEAN\n")
    assert "expected a name" in errors


def test_check_warns_of_a_name_that_nothing_binds(workspace):
    write({"typo.monkey": "let total = 1; puts(totl, given)"})
    found = output_of(intopy("check", "typo.monkey", "--globals", "given"))
    assert found.count("warning") == 1 and "did you mean 'total'?" in found


def test_output_is_utf_8_in_any_locale(workspace):
    write({"text.monkey": 'puts("日本")'})
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert output_of(intopy("run", "text.monkey", env=environment)) == "日本\n"


def test_a_deep_array_is_printed(workspace):
    nest = "let f = fn(n, a) { if (n == 0) { a } else { f(n - 1, [a]) } };"
    write({"deep.monkey": nest + "puts(f(100000, 0))"})
    expected = "[" * 100_000 + "0" + "]" * 100_000 + "\n"
    assert output_of(intopy("run", "deep.monkey")) == expected


def test_a_cached_program_loads_no_compiler(workspace):
    write({"one.monkey": "puts(1)"})
    assert "intopy.languages.monkey.parser" in modules_imported("run", "one.monkey")
    assert not modules_imported("run", "one.monkey") & {"ast", "dataclasses"}
