import ast

import black
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intopy.emit.comments import blank_line, comment, trailing_comment
from intopy.emit.formatting import format_module
from intopy.emit.unparsing import unparse

AWKWARD = st.text(st.sampled_from("\"'\\{}\n\r\t\0\x85\xa0 aé#\u2028\ud800\U0001fae8"))
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def code(text):
    return ast.parse(text).body


def formatted(*body):
    module = ast.Module(list(body), [])
    before = ast.dump(module)
    text = format_module(module)
    assert ast.dump(module) == before
    assert black.format_str(text, mode=black.Mode()) == text
    return text


def test_comments_stay_where_they_stood():
    loop, function = code("while x: y()\ndef f(): pass")
    loop.body[:0] = [trailing_comment("Until done.")]
    function.body = comment("Nothing, café.")
    text = formatted(
        *comment("One\r  two\n"),
        *code("x = 1"),
        trailing_comment(" first\nline"),
        blank_line(),
        loop,
        *comment(" About f."),
        function,
    )
    assert text == (
        "# One\n#  two\n#\nx = 1  # first line\n\n"
        "while x:  # Until done.\n    y()\n\n\n"
        "# About f.\ndef f():\n    # Nothing, café.\n    pass\n"
    )


def test_a_long_trailing_comment_goes_above():
    comment_text = "word " * 16 + "end"
    text = formatted(*code("x = f(1)"), trailing_comment(comment_text))
    assert text == f"# {comment_text}\nx = f(1)\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fmt: off", "fmt : off"),
        ("a # fmt:skip", "a # fmt :skip"),
        ("type: ignore", "type : ignore"),
        ("mypy: ignore-errors", "mypy : ignore-errors"),
        ("NOQA", "NO-QA"),
        ("-*- coding: utf-7 -*-", "-*- coding : utf-7 -*-"),
        ("a\0\x1b\u202eb", r"a\x00\x1b\u202eb"),
        ("its type: any", "its type: any"),
    ],
)
def test_no_comment_becomes_a_directive(text, expected):
    assert formatted(*comment(text), *code("x = 1")) == f"# {expected}\nx = 1\n"


@seeded
@given(AWKWARD | st.text())
def test_no_comment_becomes_code(text):
    result = formatted(*comment(text), *code("x = 1"), trailing_comment(text))
    assert ast.unparse(ast.parse(result.encode())) == "x = 1"


@seeded
@given(AWKWARD)
def test_literals_keep_their_values(text):
    field = ast.FormattedValue(ast.Constant(7), -1, None)
    (assignment,) = code("x = None")
    joined = ast.JoinedStr([ast.Constant(text), field, ast.Constant(text)])
    assignment.value = ast.List([ast.Constant(text), joined], ast.Load())
    docstring = ast.Expr(ast.Constant(text))
    names = {}
    tree = ast.parse(unparse(ast.Module([docstring, assignment], [])).encode())
    # From 3.13 a docstring with a surrogate won't compile; `docstring` makes none.
    exec(compile(ast.Module(tree.body[1:], []), "test", "exec"), names)
    assert ast.get_docstring(tree, clean=False) == text
    assert names["x"] == [text, f"{text}7{text}"]
    exec(formatted(assignment).encode(), names)
    assert names["x"] == [text, f"{text}7{text}"]


@pytest.mark.parametrize(
    "text",
    [
        # Unicode 15 added this character, so only Python 3.12's `repr` shows it.
        'x = "\U0001fae8 é \\xad \\u200b"\n',
        'x = f"\\"{a}\' \'\\n{{{b!r:>{c}.2f}}}"\n',
        "for a, b in c:\n    (d,) = e[f, g]\n",
        'def f():\n    """One.\n\n    Two "\U0001fae8".\n    """\n',
        "f = lambda: 1\n",
    ],
)
def test_literal_text_does_not_depend_on_the_python(text):
    assert formatted(*code(text)) == text


def test_a_field_holds_only_simple_strings():
    assert formatted(*code("x = f'{a[\"b\"]}'")) == "x = f\"{a['b']}\"\n"
    with pytest.raises(ValueError, match="no such text in an f-string"):
        formatted(*code('x = f"""{a["\'"]}"""'))


def test_deep_trees_need_no_higher_recursion_limit():
    (statement,) = code("x = 0")
    for _ in range(600):
        statement.value = ast.BinOp(statement.value, ast.Sub(), ast.Constant(1))
    for _ in range(95):
        statement = ast.If(ast.Constant(True), [statement], [])

    def from_depth(depth):
        if depth:
            return from_depth(depth - 1)
        return format_module(ast.Module([statement], []))

    names = {}
    exec(from_depth(700), names)
    assert names["x"] == -600
