"""What a parser says of bad input, and of actions that fail."""

import ast
import runpy
import traceback

import pytest
from grammar_tools import build, error_of, text_of

from intopy.runtime.grammar import ParseError

BLOCKS = """
    start: statement+ $
    statement:
        | invalid_definition
        | 'def' NAME &&':' NEWLINE INDENT statement+ DEDENT
        | value !'=' NEWLINE
    value: NUMBER | STRING | '[' ','.value+ ']' | '<' quiet_without_invalid '>'
        | invalid_value
    quiet_without_invalid: value
    invalid_value:
        | NAME { None if name.string != "nil" else self.raise_syntax_error("no nil") }
    invalid_definition:
        | a='def' NAME ':' NEWLINE !INDENT {
            self.raise_syntax_error(f"no body after line {a.start[0]}") }
"""
VALUE = "NUMBER, STRING, '<' or '['"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f:\n1\n", (2, 1, "no body after line 1")),
        ("def f\n", (1, 6, "expected ':'")),
        ("[1, nil]", (1, 5, "no nil")),
        ("[1, null]", (1, 5, f"expected {VALUE}, found 'null'")),
        ("<[nil]>", (1, 3, f"expected {VALUE}, found 'nil'")),
        ("[1 2]", (1, 4, "expected ',' or ']', found '2'")),
        ("[1, [2]", (1, 8, "expected ',' or ']', found end of input")),
        ("1 1", (1, 3, "expected NEWLINE, found '1'")),
        ("1 \\ 2\n", (1, 3, "expected NEWLINE, found '\\\\'")),
        ("1\\", (1, 2, "expected NEWLINE, found '\\\\'")),
        ("1\\\n", (1, 2, "expected NEWLINE, found '\\\\'")),
        ("1 = 1", (1, 3, "unexpected '='")),
        ("1 $", (1, 3, "expected NEWLINE, found '$'")),
        ("[1, 'abc\n", (1, 5, "unterminated string literal")),
        ("1\n[ '''abc\n", (2, 3, "unterminated string literal")),
        ("[1 2]\n'abc", (1, 4, "expected ',' or ']', found '2'")),
        (
            "def f:\n    1\n  2\n",
            (3, 3, "unindent does not match any outer indentation level"),
        ),
    ],
)
def test_errors(text, expected):
    assert error_of(build(BLOCKS), text) == expected


def test_invalid_rules_run_only_after_a_failure():
    module = build("start: invalid_all | NAME\ninvalid_all: NAME { 1 / 0 }")
    assert module.parse("x").string == "x"
    with pytest.raises(ZeroDivisionError):
        module.parse("x y")


def test_a_negative_lookahead_adds_nothing_to_what_was_expected():
    module = build("start: NAME !(NUMBER '+' '+') NUMBER ';'")
    assert error_of(module, "x 1 + -") == (1, 5, "expected ';', found '+'")


def test_an_error_holds_its_place_and_what_was_expected():
    module = build("@token N '[0-9]+'\n@skip r'\\s+'\nstart: ','.N+")
    text = "1,\n 2 34"
    with pytest.raises(ParseError) as caught:
        module.parse(text, filename="in.txt")
    error = caught.value
    assert (error.filename, error.text) == ("in.txt", " 2 34")
    assert error.expected == ("','", "end of input")
    assert text[slice(*error.span(text))] == "34"


@pytest.mark.parametrize(
    "rules",
    [
        "start: '(' start ')' | 'x'",
        "start: more | 'x' | '(' start ')'\nmore: start '+'",
    ],
)
def test_input_nested_too_deeply(rules):
    module = build("@skip ' '\n" + rules)
    assert module.parse("(" * 100 + "x" + ")" * 100)
    line, column, message = error_of(module, "(" * 100_000 + "x" + ")" * 100_000)
    assert (line, message) == (1, "the input is nested too deeply")
    assert 100 < column < 1000


def test_endless_recursion_in_an_action_is_not_blamed_on_the_input():
    module = build("@subheader 'def f(): return f()'\nstart: NAME { f() }")
    with pytest.raises(RecursionError):
        module.parse("x")


FAILING = """
    @subheader '''
    def divide(a, b):
        return a // b
    '''
    start:
        | NAME
        | ratio
    ratio: a=NUMBER b=NUMBER {
        [int(a.string),
         divide(int(a.string), int(b.string))] }
"""


@pytest.mark.parametrize("as_file", [False, True])
def test_a_traceback_points_into_the_grammar(as_file, tmp_path):
    if as_file:
        (tmp_path / "test.py").write_text(text_of(FAILING))
        parse = runpy.run_path(str(tmp_path / "test.py"))["parse"]
    else:
        parse = build(FAILING).parse
    with pytest.raises(ZeroDivisionError) as caught:
        parse("1 0")
    frames = traceback.extract_tb(caught.value.__traceback__)
    places = [(e.name, e.lineno) for e in frames if e.filename.endswith("test.gram")]
    assert places[-3:] == [("rule_start", 7), ("rule_ratio", 10), ("divide", 3)]


@pytest.mark.parametrize(
    "rule",
    [
        "'(' ~ NAME ')' | '(' NUMBER ')'",
        "'(' (~ NAME | NUMBER) ')'",
        "'(' (!')' ~ NAME | ')')",
    ],
)
def test_a_cut_adds_nothing_to_what_was_expected(rule):
    module = build(f"start: {rule}")
    assert error_of(module, "(1)") == (1, 2, "expected NAME, found '1'")


def test_columns_may_count_bytes_while_errors_count_characters():
    module = build("""
        @base InBytes
        @header '''
        class InBytes(Parser):
            COLUMNS_IN_BYTES = True
        '''
        start: NAME '=' a=text NEWLINE { a }
        text: STRING { dict(LOCATIONS) } 
            | NUMBER { self.raise_syntax_error("no", number) }
    """)
    for text in ('é = "日本"', 'é = """a\n€"""', 'a = """\né"""'):
        node = ast.parse(text).body[0].value
        assert module.parse(text) == {
            key: getattr(node, key) for key in node._attributes
        }
    assert error_of(module, "é = 1") == (1, 5, "no")
    assert error_of(module, "é = =")[:2] == (1, 5)
