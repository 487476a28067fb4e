"""Short pieces of Lua with random changes. Half of them are still valid."""

import random
import re
from functools import cache
from pathlib import Path

import generated_programs
from dialects import LUA_54

ROOT = Path(__file__).parents[2]
# Compiling takes time by the byte, and many short sources find more than a few long.
EXCERPT_BYTES = 400
_TOKEN = re.compile(
    rb"""\s+|---?|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|\w+"""
    rb"|\.\.\.?|[<>=~]=|<<|>>|//|::|.",
    re.DOTALL,
)
_OPERATORS = b"+ - * / // % ^ & | ~ << >> .. < <= > >= == ~= and or".split()
_KEYWORDS = b"""break do else elseif end for function goto if in local not repeat return
then until while""".split()
_NAMES = b"""_ENV _G self a None class lambda async match __class__ __x _ print select
pairs ipairs type math string table setmetatable pcall load debug require""".split()
_VALUES = [
    *b"""nil true false ... 0 1 -1 0.0 -0.0 0.5 64 1e308 1e999 (0/0) 0x7fffffffffffffff
    9223372036854775808 math.mininteger {} {...} {nil} {x=1} {[1]=1,2} '' '10' '{}' '%'
    '\\0' '\\xff' '\\u{7FFFFFFF}' '"\\'\\\\' [[\\]] (...) f() (f()) a.b a[1] a:b(...) #a
    -a ~a select('#',...) ('%d'):format(a) a.class""".split(),
    *(
        b"not a",
        b"function(...) return ... end",
        b"function() end",
        b"[[\r\n\xc3\xa9]]",
    ),
]
_STATEMENTS = [
    *(b"break", b"do return end", b"do return f(...) end", b"local _ENV = a", b";"),
    *(b"local a <close> = a", b"local a <const> = 1", b"a, a.b, a[a] = ...", b"::a::"),
    *(b"goto a", b"local function a() return a() end", b"while true do end"),
    *(b"--[[\r\x0c\xff]]", b"-- type: ignore\n", b"-- fmt: off\n", b'--- """ \\\n'),
    *(b"---@type integer\n", b"---@param a string?\n", b"---@class A: A\n"),
    *(b"global a", b"global *", b"global <const> *", b"function a(...a) end"),
]
_BLOCKS = [
    *(
        b"do @ end",
        b"if a then @ end",
        b"if false then else @ end",
        b"repeat @ until a",
    ),
    *(b"while a do @ end", b"for a = 1, 2 do @ end", b"for a, b in pairs(a) do @ end"),
    *(b"local function a(...) @ end", b"function a:b(...) @ end"),
    *(b"f(function(...) @ end)", b"::a:: do @ end goto a"),
]
_JUNK = [
    *b"""( ) [ ] { } , ; : . = :: " ' [[ ]] [=[ --[[ \\ \\u{ 0x 1e < > @ #!""".split(),
    *(b"\0", b"\xff", b"\xc3\xa9", b"\r", b"\n", b"\xef\xbb\xbf", b"9" * 5000),
]


def is_valid(data, dialect=LUA_54):
    """Whether real Lua compiles this file. It skips a BOM, and a first line of `#`."""
    return dialect.compiles(re.sub(rb"\A(\xef\xbb\xbf)?(#.*)?", b"", data))


def mutant(seed, dialect=LUA_54):
    chance = random.Random(seed)
    while True:
        original = _excerpt(chance, dialect)
        tokens = _TOKEN.findall(original)
        for _ in range(chance.choice([1, 2, 3, 6])):
            changed = _mutate(tokens, chance)
            # An even seed keeps only the changes that leave the source valid.
            if seed % 2 or is_valid(b"".join(changed), dialect):
                tokens = changed
        if (data := b"".join(tokens)) != original:
            return data


@cache
def _corpus():
    """The lines of the project's own Lua files, and of some generated programs."""
    folders = [ROOT / name for name in ("golden", "examples", "bench")]
    paths = sorted(path for folder in folders for path in folder.rglob("*.lua"))
    texts = [path.read_bytes() for path in paths]
    texts += [generated_programs.program(seed).encode() for seed in range(100)]
    return [text.splitlines(keepends=True) for text in texts if text]


def _excerpt(chance, dialect):
    """The longest run of lines from a random place that is valid and short enough."""
    while True:
        lines = chance.choice(_corpus())
        start = chance.randrange(len(lines))
        # One in fifty is long, and so holds whole functions with their callers.
        limit = EXCERPT_BYTES * (8 if chance.random() < 0.02 else 1)
        runs = [b""]
        for line in lines[start:]:
            if len(runs[-1]) + len(line) > limit:
                break
            runs.append(runs[-1] + line)
        longest = next(run for run in reversed(runs) if is_valid(run, dialect))
        if len(longest) > limit / 4:
            return longest


def _mutate(tokens, chance):
    pick = chance.choice
    places = [at for at, token in enumerate(tokens) if not token.isspace()] or [0]
    start = pick(places)
    line_ends = [at for at, token in enumerate(tokens) if b"\n" in token]
    first, last = sorted(chance.choices([0, *line_ends, len(tokens)], k=2))
    match chance.randrange(10):
        case 0:
            end, new = start + pick([1, 1, 2, 6]), []
        case 1:
            end, new = start + pick([0, 1]), [pick(pick([_JUNK, _KEYWORDS]))]
        case 2:
            start, end, new = first, first, [b"\n", pick(_STATEMENTS), b"\n"]
        case 3:
            opening, closing = pick(_BLOCKS).split(b"@")
            start, end = first, last
            new = [b"\n", opening, *tokens[first:last], b"\n", closing, b"\n"]
        case 4:
            start, end, new = first, last, tokens[first:last] * pick([0, 2])
        case _:
            old = b"".join(tokens[start : start + 1])
            end, new = start + 1, [b" ", _substitute(old, tokens, chance), b" "]
    return [*tokens[:start], *new, *tokens[end:]]


def _substitute(token, tokens, chance):
    """Something that may well fit where `token` stands."""
    pick = chance.choice
    if token in _OPERATORS:
        return pick(_OPERATORS)
    if token in _KEYWORDS:
        return pick(_KEYWORDS)
    if re.match(rb"""[\w"']""", token):
        names = [each for each in tokens if each[:1].isalpha()] + [b"a"]
        operation = b"(%s %s %s)" % (token, pick(_OPERATORS), pick(_VALUES))
        return pick(pick([names, _NAMES, _VALUES, _VALUES, [operation]]))
    return pick(_JUNK)
