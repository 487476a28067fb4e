"""What `intopy check` finds in a grammar."""

import random

import pytest
from command_line import ROOT
from grammar_tools import findings

from intopy import SourceError
from intopy.host.compiling import compile_source
from intopy.syntax.source import Source

EXAMPLES = sorted((ROOT / "examples" / "grammars").rglob("*.gram"))


@pytest.mark.parametrize(
    ("grammar", "code", "place"),
    [
        ("start: itme\nitem: NAME", "undefined-rule", "itme"),
        ("@token A 'a'\nstart: NAME", "undefined-token", "NAME"),
        ("start: NAME\nspare: spare '+' | '-'", "unused-rule", "spare"),
        ("start: NAME\nstart: NUMBER", "duplicate-rule", "start"),
        ("start: a*\na: NAME?", "empty-repetition", "a*"),
        ("start: (&NAME)+", "empty-repetition", "(&NAME)+"),
        ("start: NAME | NAME '+'", "never-matches", "NAME '+'"),
        ("start: NAME* | NUMBER", "never-matches", "NUMBER"),
        ("start: NAME ~ '+' | NAME '-'", "never-matches", "NAME '-'"),
        ("start: ('a' | 'b') ','? | 'b' NAME", "never-matches", "'b' NAME"),
        ("start: '+' (NAME | \"x\")", "never-matches", '"x"'),
        ("start: NUMBER | start '+'", "never-matches", "start '+'"),
        ("start: !NAME NAME | '+'", "never-matches", "!NAME NAME"),
        ("start: NAME | '=>'", "never-matches", "'=>'"),
        ("start: '(' start ')'", "never-matches", "start"),
        ("start: NAME { 1 + }", "bad-python", "{ 1 + }"),
        ("start: NAME { }", "bad-python", "{ }"),
        ("start: NAME { (yield) }", "bad-python", "{ (yield) }"),
        ("start[1 2]: NAME", "bad-python", "[1 2]"),
        ("@header '''\nx = 1\nx y\n'''\nstart: NAME", "bad-python", "x y"),
        ("@token A 'a*'\nstart: A", "bad-pattern", "'a*'"),
        ("@token A '('\nstart: A", "bad-pattern", "'('"),
        ("@token A '(?i)a'\nstart: A", "bad-pattern", "'(?i)a'"),
        ("@token A 'a(?=b)'\nstart: A", "bad-pattern", "'a(?=b)'"),
        ("@token A r'(a)\\1'\nstart: A", "bad-pattern", "r'(a)\\1'"),
        ("@token a 'a'\nstart: 'a'", "bad-token-name", "@token a"),
        ("@class A\n@class B\nstart: NAME", "duplicate-directive", "@class"),
        ("@klass A\nstart: NAME", "unknown-directive", "klass"),
        ("start: ''", "empty-literal", "''"),
        ("start: b'a'", "bad-string", "b'a'"),
        ("start: 'a", "unfinished-string", "'"),
        ("start: NAME { (1 }", "unexpected-token", "}"),
        ("start: NAME |\nnext: NAME", "unexpected-token", "next"),
        ("", "unexpected-end", ""),
        ("start: " + "(" * 500, "too-deep", "("),
        ("start: " + "NAME " * 41, "too-long", "NAME"),
    ],
)
def test_findings(grammar, code, place):
    assert findings(grammar) == [(code, place)]


@pytest.mark.parametrize(
    "grammar",
    [
        "start: NAME '+' | NAME | NUMBER",
        "start: NAME\nexpression: NUMBER $",
        "start: invalid_a | NAME\ninvalid_a: NAME { None } | NAME '+' { None }",
        "start: (NAME ~ '+') | NAME",
        "start: ','.(NAME?)+",
        "start: 'if' | NAME",
        *(path.read_text() for path in EXAMPLES),
    ],
    ids=lambda grammar: grammar[:30],
)
def test_sound_grammars_have_none(grammar):
    assert findings(grammar) == []


def test_each_bad_rule_is_reported():
    assert [place for _, place in findings("a: )\nb: NAME\nc: ]\n")] == [")", "]"]


def test_a_damaged_grammar_is_translated_or_refused():
    chance = random.Random(0)
    refused = 0
    for _ in range(150):
        text = list(chance.choice(EXAMPLES).read_text())
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text))
            text[at : at + chance.randrange(3)] = chance.choice(
                "()[]{}|'\"~&!$@\n\0 *é"
            )
        try:
            compile_source(Source("test.gram", "".join(text)), "grammar", "library")
        except SourceError as error:
            refused += bool(str(error))
    assert 50 < refused < 150


@pytest.mark.parametrize(
    "directive",
    [
        "@class parse",
        "@header 'from urllib import parse'",
        "@skip ' '\n@subheader 'TokenKind = 1'",
    ],
)
def test_a_name_of_the_module_is_not_defined_again(directive):
    assert [code for code, _ in findings(f"{directive}\nstart: 'a'")] == ["name-taken"]
