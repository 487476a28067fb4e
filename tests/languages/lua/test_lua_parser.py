import random
import re
from dataclasses import fields

import pytest
from lupa.lua54 import LuaRuntime

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.lexer import lua_source, tokenize
from intopy.languages.lua.syntax.parser import parse
from intopy.syntax.diagnostics import SourceError

LUA = LuaRuntime(encoding="latin-1")
RUN = LUA.eval("function(text) return select(2, pcall(load(text, '=c'))) end")


def tree(text):
    return parse(lua_source("c", text.encode("latin-1")))


def returned(text):
    return tree(f"return {text}").main.body.statements[0].values[0]


def walk(node):
    yield node
    for field in fields(node):
        member = getattr(node, field.name)
        for child in member if isinstance(member, list) else [member]:
            if isinstance(child, nodes.Node):
                yield from walk(child)


def test_tokens():
    tokens = tokenize(lua_source("c", b"if x~=0x1 --c\n'a'..."))
    assert [(t.kind, t.text, t.start, t.line) for t in tokens] == [
        ("if", "if", 0, 1),
        ("name", "x", 3, 1),
        ("~=", "~=", 4, 1),
        ("number", "0x1", 6, 1),
        ("comment", "--c", 10, 1),
        ("string", "'a'", 14, 2),
        ("...", "...", 17, 2),
        ("eof", "", 20, 2),
    ]


@pytest.mark.parametrize("data", [b"x = 'a", b"3x", b"@", b"--[[", b"'\\q'"])
def test_tokenize_refuses(data):
    with pytest.raises(SourceError):
        list(tokenize(lua_source("c", data)))


def test_mark_and_shebang_are_skipped():
    assert tree("\xef\xbb\xbf#!lua\r\nf()").main.body.statements[0].line == 2


def test_comments():
    comments = tree("-- a\nx = 1 --[=[b\r\nc]=] --[d").comments
    assert [(each.text, each.is_long, each.line) for each in comments] == [
        (" a", False, 1),
        ("b\nc", True, 2),
        ("[d", False, 3),
    ]


@pytest.mark.parametrize(
    "literal",
    [
        r"'\a\b\f\n\r\t\v\\\"\'\0\65\0651\xfF'",
        "'a\\z \r\n b\\\r\nc\\\n\rd\xe9'",
        "[[\r\n\na\r\rb\\n]]",
        "[==[]]]=]]==]",
        "[[]]",
        *(f"'\\u{{{2**bits - less:x}}}'" for bits in range(31) for less in (0, 1)),
        "'\\u{00007FFFFFFF}'",
        "0xffffffffffffffff",
        "9223372036854775808",
        "0x.8p1",
        "3.",
    ],
)
def test_literal(literal):
    assert repr(returned(literal).value) == repr(RUN(f"return {literal}"))


def bracketed(node):
    if isinstance(node, nodes.Binary):
        return f"({bracketed(node.left)} {node.operator} {bracketed(node.right)})"
    if isinstance(node, nodes.Unary):
        return f"({node.operator} {bracketed(node.operand)})"
    return node.name


def test_precedence_gives_the_bytecode_that_lua_does():
    same = LUA.eval("""function(a, b)
        return string.dump(load(a), true) == string.dump(load(b), true) end""")
    operators = "+ - * / // % ^ .. & | ~ << >> == ~= < <= > >= and or"
    generator = random.Random(0)
    for _ in range(500):
        text = "a"
        for name in "bcde":
            prefix = generator.choice(["", "", "", "-", "not", "#", "~"])
            text += f" {generator.choice(operators.split())} {prefix} {name}"
        assert same(f"return {text}", f"return {bracketed(returned(text))}"), text


def test_spans():
    text = "function t.a:b(x) return ( x [1] ) + -f { k = 2 } ; end"
    spans = {(type(n).__name__, text[n.start : n.end]) for n in walk(tree(text).main)}
    assert spans >= {
        ("FunctionStatement", text),
        ("Index", "t.a:b"),
        ("Block", " return ( x [1] ) + -f { k = 2 } ; "),
        ("Return", "return ( x [1] ) + -f { k = 2 }"),
        ("Parenthesized", "( x [1] )"),
        ("Index", "x [1]"),
        ("Unary", "-f { k = 2 }"),
        ("Field", "k = 2"),
    }


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("Binary", "x = 1 + u y = 1"),
        ("Binary", "x = u < ( 1 ) y = 1"),
        ("Binary", "x = u .. 'a' .. ( 'b' .. 'c' ) y = 1"),
        ("Unary", "x = - u y = 1"),
        ("Call", "u ( 1 , 2 )"),
        ("Call", "u [[a b]] y = 1"),
        ("MethodCall", "string : missing ( 1 )"),
        ("Index", "x = u . k y = 1"),
        ("Index", "x = u [ 1 ] y = 1"),
        ("Index", "x = u . k and 1"),
        ("Index", "x = 1 + u . k y = 1"),
        ("Index", "x = ( u . k )"),
        ("Index", "u . k : m ( )"),
        ("Index", "u . k ( )"),
        ("Index", "f ( u . k , 1 )"),
        ("Index", "f ( u . k )"),
        ("Index", "x = { u . k , 1 }"),
        ("Index", "x = { u . k , }"),
        ("Index", "x = { u . k }"),
        ("Index", "x = { a = u . k }"),
        ("Index", "if u . k then end"),
        ("Index", "while u . k do end"),
        ("Index", "for i = u . k , 1 do end"),
        ("Index", "return u . k ;"),
        ("Assign", "u . k = ( 1 ) y = 1"),
        ("Field", "x = { [ u ] = 1 , }"),
        ("FunctionStatement", "function u . k ( ) end"),
        ("Local", "local x < close > = 1 y = 1"),
        ("NumericFor", "for i = 1 , u do end"),
        ("GenericFor", "for k in u , 1 do end"),
    ],
)
def test_line_is_the_one_that_lua_blames(kind, text):
    text = text.replace(" ", "\n")
    blamed = int(re.match(r"c:(\d+):", RUN(text))[1])
    node = next(n for n in walk(tree(text).main) if type(n).__name__ == kind)
    assert node.line == blamed


@pytest.mark.parametrize("text", ["return function ( ) end", "function f ( ) end"])
def test_function_line(text):
    text = text.replace(" ", "\n")
    info = LUA.globals().debug.getinfo(RUN(text) or LUA.globals().f)
    function = [n for n in walk(tree(text).main) if isinstance(n, nodes.Function)][1]
    assert function.line == info.linedefined
    assert function.body.line == info.lastlinedefined
