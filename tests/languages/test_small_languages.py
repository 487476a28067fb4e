"""What Monkey, Klua and name lists all promise."""

import random
import re

import pytest
from command_line import ROOT, intopy, output_of, python, write

from intopy import SourceError
from intopy.host.bytecode import build
from intopy.languages import registry
from intopy.syntax.dump import dump

LANGUAGES = ["monkey", "klua", "namelist"]
PIECES = re.compile(rb"\w+|\s+|.", re.DOTALL)
ODD_PIECES = [b"\0", b"\xff", b"\xc3\xa9", b'"', b"\r", b"9" * 5000, b"\xef\xbb\xbf"]


def mutants(language, count):
    """Golden sources, with pieces dropped, moved and added."""
    endings = registry.entry(language).endings
    paths = sorted((ROOT / "golden" / language).rglob("*"))
    seeds = [
        PIECES.findall(path.read_bytes())
        for path in paths
        if path.suffix in endings and not path.stem.startswith("too_")
    ]
    vocabulary = sorted({piece for seed in seeds for piece in seed}) + ODD_PIECES
    chance = random.Random(language)
    for _ in range(count):
        pieces = list(chance.choice(seeds))
        for _ in range(chance.choice([1, 1, 2, 8])):
            at = chance.randrange(len(pieces) + 1)
            added = chance.choices(vocabulary, k=chance.randrange(3))
            pieces[at : at + chance.choice([0, 1, 1, 6])] = added
        yield b"".join(pieces)


def survives(language, data):
    """Whether a source is accepted. Any exception but `SourceError` is a bug."""
    front_end = registry.load(language)
    source = front_end.read("fuzz", data)
    try:
        dump(front_end.parse(source))
        list(front_end.tokenize(source))
        build(source, language, "main")
    except SourceError as error:
        assert str(error).startswith("fuzz:")
        return False
    return True


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_damaged_source_gives_only_diagnostics(language):
    verdicts = {survives(language, data) for data in mutants(language, 800)}
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("language", "opener"),
    [
        *(("monkey", each) for each in ("(", "[", "{", "!", "fn(){", "if(1){", "f(")),
        *(("klua", each) for each in ("(", "f(", "if x then ")),
        ("namelist", "["),
    ],
)
def test_endless_nesting_is_refused(language, opener):
    front_end = registry.load(language)
    with pytest.raises(SourceError) as refused:
        front_end.parse(front_end.read("deep", opener.encode() * 20_000))
    assert [each.code for each in refused.value.diagnostics] == ["too-deep"]


def test_the_golden_translations_pass_black_and_mypy(tmp_path):
    files = [
        path
        for language in LANGUAGES
        for path in (ROOT / "golden" / language).rglob("*.py")
    ]
    write(
        {tmp_path / f"case_{at}.py": path.read_bytes() for at, path in enumerate(files)}
    )
    assert len(files) > 30
    output_of(python("-m", "black", "--check", "--quiet", str(tmp_path)))
    status, found, _ = python("-m", "mypy", "--strict", ".", cwd=tmp_path)
    assert status == 0, found


@pytest.mark.parametrize(
    ("name", "text", "token", "node"),
    [
        ("a.gorilla", "let x = 1", "let", "Let name='x'"),
        ("a.klua", "x = 1;", "name", "Assign"),
        ("a.names", "[x]", "[", "Name text='x'"),
    ],
)
def test_the_commands_that_only_read(workspace, name, text, token, node):
    write({name: text})
    assert output_of(intopy("tokens", name)).split()[1] == token
    assert node in output_of(intopy("ast", name))
    assert output_of(intopy("check", name)) == ""


@pytest.mark.parametrize(
    ("language", "text"), [("monkey", "puts(1)\n#"), ("klua", "print(1);\n#")]
)
def test_only_a_first_line_may_be_a_shebang(language, text):
    front_end = registry.load(language)
    data = f"\ufeff#!/usr/bin/env -S intopy run\n{text}!".replace("\n", "\r\n").encode()
    with pytest.raises(SourceError, match=r"^saved:3:1: .* character '#'"):
        front_end.parse(front_end.read("saved", data))


@pytest.mark.parametrize("language", LANGUAGES)
def test_another_encoding_is_named_as_the_error(language):
    front_end = registry.load(language)
    with pytest.raises(SourceError, match="byte 0xff is not valid UTF-8"):
        front_end.parse(front_end.read("wide", "[x]".encode("utf-16")))


def test_each_can_be_imported(workspace):
    write(
        {
            "double.monkey": "let twice = fn(x) { x * 2 }; puts(twice(2))",
            "people.names": "[ada, [bob]]",
            "greeting.klua": 'print("hello");',
        }
    )
    program = """
import intopy
intopy.install()
import double, greeting, people
print(double.twice(2**62), people.value)
try:
    double.twice("a")
except intopy.runtime.monkey.MonkeyError as error:
    print(error)
"""
    assert output_of(python("-u", "-c", program)).splitlines() == [
        "4",
        "hello",
        "-9223372036854775808 ['ada', ['bob']]",
        "type mismatch: STRING * INTEGER",
    ]


@pytest.mark.parametrize(
    ("language", "typed", "shown"),
    [
        ("monkey", "let f = fn(x) {\nx * b\n}\nlet b = 5\nf(2)\n", "10\n"),
        (
            "klua",
            "local x = 1 + 2 * 3;\nif x then\nprint(x);\nend;\nx + 1\n",
            "9\n10\n",
        ),
        ("namelist", "[a,\nb]\n[]\n", '["a", "b"]\n[]\n'),
    ],
)
def test_the_repl_joins_lines_and_keeps_names(language, typed, shown):
    assert output_of(intopy("repl", "--lang", language, input=typed)) == shown


def test_a_name_list_may_be_as_deep_as_the_limit(workspace):
    write({"deep.names": "[" * 200 + "a" + "]" * 200})
    output_of(intopy("transpile", "deep.names", "-o", "deep.py"))
    assert output_of(python("deep.py")) == "[" * 200 + '"a"' + "]" * 200 + "\n"
