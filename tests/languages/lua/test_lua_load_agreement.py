"""The front end accepts what real Lua accepts, and words its first error the same."""

import os
import random
import re
from functools import cache
from importlib import import_module

import pytest

from intopy.host.compiling import CompileError
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.parser import parse
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source

SCALE = float(os.environ.get("INTOPY_FUZZ_SCALE", "1"))

OLDER = {"5.1": "lua51", "5.2": "lua52", "5.3": "lua53", "jit": "luajit21"}


@cache
def loader(version):
    """Called from Python, it starts as deep in the C stack as a script's parser."""
    lupa = import_module(f"lupa.{OLDER.get(version, 'lua54')}")
    return lupa.LuaRuntime(encoding=None).eval(
        "function(text) return (select(2, (loadstring or load)(text, '=chunk'))) end"
    )


def lua_message(text, version="5.4"):
    message = loader(version)(text.encode("latin-1"))
    return message and message.decode("latin-1").partition("\nstack traceback:")[0]


def our_message(text, version="5.4"):
    version = VERSIONS[version]
    source = Source("chunk", text, is_bytes=True, dialect=version.dialect)
    try:
        analyse_scopes(parse(source), source, primitives_of(version))
    except SourceError as error:
        assert str(error).replace("\n", "").isprintable()
        return CompileError(error).reference_message("chunk")
    return None


def names(count, prefix="v"):
    return ", ".join(f"{prefix}{index}" for index in range(count))


SEEDS = [
    "local a <const>, b <close> = 1, nil\nlocal function f(x, ...)\n"
    "  return x + a, ...\nend\nb2 = f(a)",
    "for i = 1, 10, 2 do\n  if i % 2 == 0 then goto next end\n  local y = i\n"
    "  print(y)\n  ::next:: ;\nend",
    "::top:: local n = 0\nrepeat\n  local z = n // 2\n  if z then break end\n"
    "  goto top\nuntil z >= 3",
    "t = { 1, 2.5e-3, 0xA.8p1; x = 'a\\n\\65\\x41\\u{20AC}', [k] = {}, f = "
    "function() end,\n}",
    "function m.a.b:c(p, q)\n  while not p do\n    p, q.r = q[1], -p ^ #q\n  end\n"
    "  return self:d 'x' { y } (1);\nend",
    's = [==[\nlong ]] text]==] .. "a\\z\n  b\\\nc" --[[ note\n]] -- more\r\nreturn s',
    "for k, v in pairs(t), nil do\n  if k then f() elseif v ~= 1 then g() else\n"
    "    do return end\n  end\nend",
    "local k <const> = 5\nlocal g = function\n(a) return (a << k | ~a & 3) .. k end\n"
    "x, y = g(k) and 1 or true, false",
    "do goto a end\ndo ::b:: goto b end\n::a:: ::c::\nlocal _ENV <const> = {}\n"
    "function k() w = ... end",
]
WORDS = """and break do else elseif end false for function goto if in local nil not
or repeat return then true until while + - * / // % ^ # & ~ | << >> == ~= <= >= < > =
( ) { } [ ] :: ; : , . .. ... a b k x f next top _ENV ::a:: ::next:: <const> <close>
1 0x 1e 0x1p .5 " ' "s" [[ ]] [=[ ]=] -- --[[ \\ \\x \\u{ \\9 \\z ! @ a= k= ()
"""
FRAGMENTS = WORDS.split()
FRAGMENTS += ["\n", "\r", "\r\n", "\0", "\xc3\xa9", "\x1b", "goto a", "local q"]


def mutated(generator, seeds=SEEDS):
    text = "\n".join(generator.choices(seeds, k=generator.choice((1, 1, 1, 2))))
    pieces = re.findall(r"(?s)." if generator.random() < 0.3 else r"\s*(?:\w+|.)", text)
    for _ in range(generator.choice((1, 1, 1, 2, 2, 3, 6))):
        at = generator.randrange(len(pieces) + 1)
        other = generator.randrange(len(pieces) + 1)
        fragment = generator.choice(("", " ", " ", "\n")) + generator.choice(FRAGMENTS)
        action = generator.randrange(10)
        if action < 3:
            pieces.insert(at, fragment)
        elif action < 5:
            pieces[at : at + 1] = [fragment]
        elif action < 7:
            del pieces[at : at + generator.choice((1, 1, 2, 5))]
        elif action < 9:
            pieces[at:at] = pieces[other : other + generator.randrange(1, 8)]
        else:
            del pieces[at:]
    # An opening escape character marks a binary chunk, which is for `load` to judge.
    return "".join(pieces).lstrip("\x1b")


@pytest.mark.parametrize("seed", range(4))
def test_mutated_sources(seed):
    generator = random.Random(seed)
    for _ in range(int(500 * SCALE)):
        text = mutated(generator)
        assert our_message(text) == lua_message(text), repr(text)


def jumps(generator, depth=0):
    simple = ["goto a", "goto b", "::a::", "::b::", "local x", ";", "break", "f()"]
    simple += ["local y <const> = 1", "y = 2", "local y"]
    blocks = ["do {} end", "while x do {} end", "repeat {} until x"]
    blocks += ["if x then {} end", "function y() {} end", "for y = 1, 2 do {} end"]
    return "\n".join(
        (
            generator.choice(blocks).format(jumps(generator, depth + 1))
            if depth < 3 and generator.random() < 0.25
            else generator.choice(simple)
        )
        for _ in range(generator.randrange(6))
    )


def test_random_jumps_and_constants():
    generator = random.Random(1)
    for _ in range(int(500 * SCALE)):
        text = jumps(generator) + generator.choice(("", "", "\n::a::", "\n=", " 'x"))
        assert our_message(text) == lua_message(text), repr(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "#!/bin/lua",
        "\xef\xbb\xbfx = 1",
        "x = 'a\\u{110000000}'",
        "x = '\\u{7FFFFFFF}\\256'",
        "x = 'a\\0b' 'c' = 1",
        "x = 1 'a\\0b'",
        "x = 1 [==[\r\na\n\rb]==]",
        "x = 'a\\",
        "x = .0x1",
        "x = 1..2",
        "x = [=",
        "\n\r\n\r\r\r\n=",
        "local x <const> = 1; x = = 2",
        "local x <close>, y <close>",
        "local x <other> 'open",
        "local x <const> = 1 function x() y = = 1 end",
        "do goto a; local x; ::a:: until",
        "goto a; local x; ::a:: end f()",
        "::a::\n::a::\n;\n;",
    ],
)
def test_corner(text):
    assert our_message(text) == lua_message(text)


def upvalues(count, declaration="local {0}"):
    declared = [declaration.format(f"v{index}") for index in range(count)]
    uses = "\n".join(f"w = v{index}" for index in range(count))
    outer, inner = "\n".join(declared[:150]), "\n".join(declared[150:])
    return f"{outer}\nfunction f()\n{inner}\nreturn function()\n{uses}\nend end"


LIMITS = {
    "parentheses": (197, lambda n: "return " + "(" * n + "1" + ")" * n),
    "tables": (198, lambda n: "return " + "{" * n + "}" * n),
    "calls": (198, lambda n: "local f " + "f(" * n + "1" + ")" * n),
    "indexes": (197, lambda n: "local t return " + "t[" * n + "1" + "]" * n),
    "negations": (197, lambda n: "return " + "not " * n + "x"),
    "concatenations": (197, lambda n: "return " + "x .. " * n + "x"),
    "powers": (197, lambda n: "local x return " + "x ^ " * n + "x"),
    "blocks": (199, lambda n: "do " * n + "end " * n),
    "loops": (198, lambda n: "while x do " * n + "end " * n),
    "breaks": (197, lambda n: "repeat " * n + "if x then break; end " + "until x " * n),
    "functions": (199, lambda n: "function f() " * n + "end " * n),
    "closures": (100, lambda n: "return function() " * n + "end " * n),
    "labels": (199, lambda n: "".join(f"::l{index}::" for index in range(n))),
    "targets": (198, lambda n: names(n) + " = 1"),
    "locals": (201, lambda n: f"local {names(n)}\nx = 1"),
    "parameters": (200, lambda n: f"\nfunction t:f({names(n)}) end"),
    "numeric for": (197, lambda n: f"local {names(n)} for i = 1, 2 do end"),
    "generic for": (197, lambda n: f"for {names(n)} in x do end"),
    "upvalues": (255, upvalues),
    "unfolded constants": (255, lambda n: upvalues(n, "local {0} <const> = {{}}")),
    "arguments": (254, lambda n: f"f({names(n)})"),
    "method arguments": (253, lambda n: f"t:f({names(n)})"),
    "returns": (255, lambda n: f"return {names(n)}"),
    "values": (155, lambda n: f"local {names(100)} local x = {names(n, 'g')}"),
    "items": (29, lambda n: "x = " + ("{" + "1," * 44) * 5 + "{" + names(n) + "}" * 6),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limit(name):
    first_refused, make = LIMITS[name]
    assert lua_message(make(first_refused - 1)) is None
    assert lua_message(make(first_refused)) is not None
    for count in range(first_refused - 1, first_refused + 3):
        assert our_message(make(count)) == lua_message(make(count))


def test_folded_constants_are_not_upvalues():
    text = upvalues(300, "local {0} <const> = -(1 + 2)")
    assert our_message(text) is lua_message(text) is None


@pytest.mark.parametrize("opening", ["(", "{", "do ", "-  ", "f(", "function f() "])
def test_endless_nesting(opening):
    text = ("" if opening.endswith(("o ", ") ")) else "x = ") + opening * 20_000
    assert our_message(text) == lua_message(text) == "C stack overflow"


@pytest.mark.parametrize("link", [" + a", ".b", "()", ":m'x'", "[1]", " or a"])
def test_long_chain(link):
    assert our_message("return a" + link * 20_000) is None


# Recent builds of LuaJIT take these as extensions, which its releases refuse.
JIT_EXTENSIONS = re.compile(
    r"[&|?!]|<<|>>|->|~(?!=)|[-+*/%.]=|\w ?~=|const|^#|\d[\w.]*(_|i\b)|0[bB]"
)


def plainer(text, version):
    """Without what would end nearly every mutant at the same place."""
    text = re.sub(" ?<(const|close)>", "", text)
    if version != "5.3":
        text = re.sub("//|<<|[|&]", "+", text).replace("~a", "-a")
    if version in ("5.1", "5.2"):
        text = text.replace("\\u{20AC}", "")
    if version == "5.1":
        text = re.sub(r"goto \w+|::\w+::( ;)?", "f()", text)
        text = text.replace("\\z\n", "\\z").replace("0xA.8", "0xA")
    return text.replace("~=", "==") if version == "jit" else text


@pytest.mark.parametrize("version", OLDER)
def test_older_versions(version):
    generator = random.Random(version)
    seeds = [plainer(seed, version) for seed in SEEDS]
    texts = [mutated(generator, seeds) for _ in range(int(400 * SCALE))]
    texts += [plainer(jumps(generator), version) for _ in range(int(200 * SCALE))]
    texts += [
        "f\n(1)",
        "x = [[ a [[ b ]]",
        "--[[\n[[ ]]",
        "goto = 1 local goto; goto.x = goto",
        "while x do break f() end",
        "caf\xc3\xa9 = 1",
        "x = '\\u{D800}'",
        "x = '\\u{110000}'",
        "x = '\\q\\300'",
        "x = 3x",
        f"\nfunction f() local {names(201)} end",
        f"local {names(61)}\nfunction f() return {names(61)} end",
        "x = " + "(" * 300,
    ]
    for text in texts:
        if version == "5.1" and "\0" in text:
            continue  # Its lexer takes a zero byte for any character that it hopes for.
        if version != "jit" or not JIT_EXTENSIONS.search(text):
            assert our_message(text, version) == lua_message(text, version), repr(text)
