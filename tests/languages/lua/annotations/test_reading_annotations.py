import random
import re

import pytest

from intopy.languages.lua.analysis.inference import infer
from intopy.languages.lua.annotations import (
    contradictions,
    docstring_text,
    kinds_of,
    read_annotations,
    widen,
)
from intopy.languages.lua.annotations.notation import read_type
from intopy.languages.lua.annotations.terms import UNKNOWN, spell
from intopy.languages.lua.language import LANGUAGE
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.types import lattice


def read(text):
    source = LANGUAGE.read("test.lua", text.encode())
    return read_annotations(LANGUAGE.parse(source), source)


def signature(comment, parameters="a, b, ..."):
    [found] = read(f"{comment}\nfunction f({parameters}) end").functions.values()
    entries = [*found.parameters.values(), *filter(None, [found.vararg])]
    return (
        {entry.name: spell(entry.term) for entry in entries},
        [spell(entry.term) for entry in found.results],
    )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("string? the name", "string|nil"),
        ("(string | integer)[][]", "(string|integer)[][]"),
        ("table<string, my.Class[]>", "table<string, my.Class[]>"),
        ("{ [string]: boolean }", "table<string, boolean>"),
        ("{x: number, y?: 1}", '{["x"]: number, ["y"]: 1|nil}'),
        ("[string, integer]", "[string, integer]"),
        ("'r'|\"w\"|true|1|-1", '"r"|"w"|true|1|-1'),
        ("async fun(a?: int, ...: any)", "fun(a: integer|nil, ...: any)"),
        ("fun(): string, integer", "fun(): string, integer"),
        ("fun(): (ok: boolean, why?: string)", "fun(): boolean, string|nil"),
        ("fun(): (string|nil)[]", "fun(): (string|nil)[]"),
        ("{f: fun(): int, n: int}", '{["f"]: fun(): integer, ["n"]: integer}'),
        ("List<string>", "List<string>"),
    ],
)
def test_notation(written, meant):
    assert spell(read_type(written)[0]) == meant


@pytest.mark.parametrize(
    "written", ["", "table<string", "fun(", "{a:}", "a|", "(" * 5000, "a" + "[]" * 5000]
)
def test_malformed_types_are_unknown(written):
    assert read_type(written) == (UNKNOWN, 0)


@pytest.mark.parametrize(
    ("comment", "parameters", "results"),
    [
        (
            "---@generic T\n---@param b? T[]\n---@vararg string\n---@return T, nil",
            {"b": "T[]|nil", "...": "string"},
            ["T", "nil"],
        ),
        ("---@return boolean ok, string? why # text", {}, ["boolean", "string|nil"]),
        ("---@param a\n---| 'x' # one\n---| 'y'", {"a": '"x"|"y"'}, []),
        ("---@type fun(x: string): integer", {"a": "string"}, ["integer"]),
        (
            "-- @tparam ?string|int a\n-- @bool[opt=true] b\n-- @treturn {string,...}",
            {"a": "string|integer|nil", "b": "boolean|nil"},
            ["string[]"],
        ),
        ("-- @tparam {[string]=int} a", {"a": "table<string, integer>"}, []),
        ("-- @int a[opt=8] width", {"a": "integer|nil"}, []),
        (
            "-- @treturn[1] tab\n-- @treturn[2] nil\n-- @treturn[2] string",
            {},
            ["table|nil", "string|nil"],
        ),
        ("-- @param a string to use\n-- @return true", {"a": "unknown"}, ["unknown"]),
        ("--- @param a the name\n--- @return nil if so", {"a": "unknown"}, ["unknown"]),
    ],
)
def test_signatures(comment, parameters, results):
    assert signature(comment) == (parameters, results)


def test_declarations_and_what_they_document():
    found = read("""
        ---@alias Mode
        ---| "r" # to read
        ---| Mode

        --- A pet.
        ---@class (exact) Dog: Animal, Named
        ---@field private age? integer in years
        ---@field [integer] string
        local Dog = {
          tricks = {}, ---@type string[]
          ---@overload fun(): nil
          bark = function() end,
        }
        ---@enum Size
        Dog.sizes = { small = 1, large = 2 }
        ---@param lost string

        local function apart(lost) end
        """)
    dog = found.classes["Dog"]
    assert list(map(spell, dog.parents)) == ["Animal", "Named"]
    assert (dog.description, len(dog.indexers)) == ("A pet.", 1)
    age = dog.fields["age"]
    assert (spell(age.term), age.description) == ("integer|nil", "in years")
    assert kinds_of(found.aliases["Mode"].term, found.aliases) == lattice.STRING
    assert spell(found.aliases["Size"].term) == "1|2"
    assert [spell(entry.term) for entry in found.locals.values()] == ["Dog"]
    assert spell(next(iter(found.fields.values())).term) == "string[]"
    [bark] = found.functions.values()
    assert list(map(spell, bark.doc.overloads)) == ["fun(): nil"]


def test_docstring():
    comments = [
        "- Pads a text.",
        " Never cuts it.",
        " @string text what to pad,",
        "   however long",
        " @int[opt=8] width",
        " @treturn string the result",
        " @see trim",
    ]
    assert docstring_text(comments) == (
        "Pads a text.\nNever cuts it.\n\n"
        "Args:\n    text (string): what to pad,\n        however long\n"
        "    width (int, opt=8)\n\n"
        "Returns: string: the result\n\nSee: trim"
    )


def test_any_comment_is_read_and_keeps_its_words():
    generator = random.Random(1)
    tags = "param return field class alias type generic tparam treturn int enum vararg"
    pieces = [*"()[]{}<>|?,:#'\"", "...", "fun(", "string", "one", "two", "é", "3"]
    for _ in range(3000):
        rest = " ".join(generator.choices(pieces, k=generator.randrange(7)))
        line = f"{generator.choice(['-', ' '])}@{generator.choice(tags.split())} {rest}"
        read(f"--{line}\nlocal function f(one) end")
        kept = re.findall(r"\w+", docstring_text([line]))
        assert set(re.findall(r"\w+", rest)) <= set(kept), line


def test_a_contradicted_annotation_is_widened():
    text = b"""
        ---@param n integer
        ---@return string
        local function name(n) if n then return "one" end return nil end
        name(1) name("x") name(...)"""
    source = LANGUAGE.read("test.lua", text)
    chunk = LANGUAGE.parse(source)
    scopes, annotations = analyse_scopes(
        chunk, source, primitives_of()
    ), read_annotations(chunk, source)
    facts = infer(chunk, scopes, "library", primitives_of())
    found = contradictions(annotations, chunk, scopes, facts, primitives_of().version)
    widen(found)
    assert [(each.role, spell(each.entry.term)) for each in found] == [
        ("result", "string|nil"),
        ("argument", "integer|string"),
    ]
    assert (
        contradictions(annotations, chunk, scopes, facts, primitives_of().version) == []
    )
