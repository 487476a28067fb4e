"""Turning a grammar's text into a module, by either route."""

import sys
from textwrap import dedent
from types import ModuleType

import pytest

import intopy
from intopy.host.compiling import compile_source
from intopy.languages.grammar.checks import check
from intopy.runtime.grammar import ParseError
from intopy.syntax.source import Source


def source_of(grammar):
    return Source("test.gram", dedent(grammar).lstrip("\n"))


def text_of(grammar):
    return intopy.transpile(source_of(grammar).text, "grammar", name="test.gram")


def build(grammar, as_text=False):
    if as_text:
        code = compile(text_of(grammar), "test.py", "exec")
    else:
        code = compile_source(source_of(grammar), "grammar", "library").code
    module = sys.modules["grammar_under_test"] = ModuleType("grammar_under_test")
    exec(code, vars(module))
    return module


def error_of(module, text, **options):
    with pytest.raises(ParseError) as caught:
        module.parse(text, **options)
    return caught.value.lineno, caught.value.offset, caught.value.msg


def findings(grammar):
    """The code of each, and the text that it points at."""
    source = source_of(grammar)
    return [
        (each.code, source.text[each.labels[0].start : each.labels[0].end])
        for each in check(source)
    ]
