"""Python's tokens, which must be the same on every version, and declared ones."""

import token
import typing

import pytest
from grammar_tools import build

from intopy.runtime.grammar import DeclaredLexer, PythonLexer


def test_pythons_tokens():
    text = 'a $ ? ! # note\r\n\r\n  f"x{y!r:{z}}" rf"""\n{f\'{1}\'}""" (1,\n 2)'
    scanned = PythonLexer(["$", "a"]).scan(text)
    assert list(zip(scanned.kinds, scanned.texts, strict=False)) == [
        *[("a", "a"), ("$", "$"), ("OP", "?"), ("OP", "!"), ("NEWLINE", "\n")],
        *[("INDENT", "  "), ("STRING", 'f"x{y!r:{z}}"')],
        *[("STRING", 'rf"""\n{f\'{1}\'}"""'), ("OP", "("), ("NUMBER", "1")],
        *[("OP", ","), ("NUMBER", "2"), ("OP", ")"), ("NEWLINE", "")],
        *[("DEDENT", ""), ("ENDMARKER", "")],
    ]
    assert scanned.tokens[7][2:4] == ((3, 16), (4, 11))


@pytest.mark.parametrize("number", ["05", "007", "0_7", "00", "007.5", "0"])
def test_a_leading_zero_does_not_split_a_number(number):
    scanned = PythonLexer([]).scan(f"2024-{number} 1")
    assert scanned.texts[:4] == ["2024", "-", number, "1"]
    assert scanned.kinds[:4] == ["NUMBER", "OP", "NUMBER", "NUMBER"]


@pytest.mark.parametrize("text", ["0b12", "0o78", "a€b", "€", "a ×"])
def test_what_is_neither_name_nor_number_is_an_error(text):
    assert "ERRORTOKEN" in PythonLexer([]).scan(text).kinds


@pytest.mark.skipif(not hasattr(token, "TSTRING_START"), reason="it has no t-strings")
@pytest.mark.parametrize("splits_fstrings", [False, True])
def test_a_t_string_is_one_token(splits_fstrings):
    text = "t'if{a}{f'{t'{b}'}'}'"
    scanned = PythonLexer(["if"], splits_fstrings).scan(text)
    assert scanned.kinds[:2] == ["STRING", "NEWLINE"] and scanned.texts[0] == text


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("if iffy", "if WORD"),
        ("- -> -1 -->", "SIGN -> NUMBER SIGN ->"),
        ("< <= <<=", "< <= < <="),
        ("else-if else", "else-if WORD"),
        ("a # b\n /* c\n */ WORD", "WORD 'WORD'"),
        ('a ? \'b"\' "c"', "WORD ERRORTOKEN QUOTED QUOTED"),
    ],
)
def test_declared_tokens(text, kinds):
    lexer = DeclaredLexer(
        {
            "NUMBER": r"-?\d+",
            "WORD": "(?i:[a-z])+",
            "SIGN": "[-+]",
            "QUOTED": "(?P<quote>['\"]).*?(?P=quote)",
        },
        ["if", "->", "<", "<=", "else-if", "WORD"],
        ["( |\n)+", "#.*", r"(?s:/\*.*?\*/)"],
    )
    assert [kind for kind, *_ in lexer.tokenize(text)] == [*kinds.split(), "ENDMARKER"]


def test_a_declared_token_is_a_token_info():
    module = build("@token STRING '\"[^\"]*\"'\n@skip r'\\s+'\nstart: STRING+ ';' $")
    (first, second), _, end = module.parse(' "a"\n  "b\ncd";\n')
    assert first[1:] == ('"a"', (1, 1), (1, 4), ' "a"\n')
    assert (second.start, second.end, end.start) == ((2, 2), (3, 3), (4, 0))
    assert typing.get_args(module.TokenKind) == (
        "STRING",
        "ENDMARKER",
        "ERRORTOKEN",
        ";",
    )
