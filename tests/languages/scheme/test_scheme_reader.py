import random

import pytest
from command_line import ROOT
from scheme_tools import output_of

from intopy.emit.translation import Options
from intopy.host.compiling import compile_source
from intopy.languages.scheme.language import LANGUAGE
from intopy.runtime.scheme.equality import is_equal
from intopy.runtime.scheme.printer import to_text
from intopy.runtime.scheme.reader import Reader, ReadError
from intopy.runtime.scheme.values import EOF
from intopy.syntax.diagnostics import SourceError

WORDS = r"""( ( ( ) ) ) [ ] #( #u8( ' ` , ,@ . #; #| |# #0= #0# #1= #1# " \ | ; #\ #\x
    #t #e #x #! #!fold-case a x41; 1 -1/2 1e400 1/0 +i 1@2 +nan.0 é ... _ quote lambda
    define let if define-syntax syntax-rules"""
PIECES = WORDS.split() + ["\n", "\0", "\udc80"]


def read_error(text):
    source = LANGUAGE.read("test.scm", text.encode())
    with pytest.raises(SourceError) as caught:
        LANGUAGE.translate(source, Options())
    first = caught.value.diagnostics[0]
    return first.code, *source.position(first.labels[0].start)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a)\n  (b (c)\n(d)", ("unclosed-list", 2, 3)),
        ("(a))", ("unexpected-close", 1, 4)),
        ("(let ([a 1)) a)", ("mismatched-close", 1, 7)),
        ('(a "b)', ("unclosed-string", 1, 4)),
        ("#| #| |#", ("unclosed-comment", 1, 1)),
        ('"a\\qb"', ("bad-escape", 1, 3)),
        ("#\\xD800", ("bad-character", 1, 1)),
        ("#u8(256)", ("bad-bytevector", 1, 1)),
        ("(1 . 2 3)", ("misplaced-dot", 1, 1)),
        ("#0=#0#", ("bad-label", 1, 1)),
        ("\n(let ((a 1) (a 2)) a)", ("bad-syntax", 2, 1)),
        ("(display if)", ("bad-syntax", 1, 1)),
        ("(import (no such))", ("unknown-library", 1, 9)),
        ("#0=(f #0#)", ("endless-expansion", 1, 4)),
        (
            "(define-syntax m (syntax-rules () ((_) (+ 1 (m)))))\n(m)",
            ("endless-expansion", 2, 1),
        ),
    ],
)
def test_error_is_reported_at_its_place(text, expected):
    assert read_error(text) == expected


def test_tokens_have_kinds_and_spans():
    tokens = LANGUAGE.tokenize(LANGUAGE.read("test.scm", b"(a #\\) 'b) ;c"))
    assert [(each.kind, each.start, each.end) for each in tokens] == [
        ("open", 0, 1),
        ("atom", 1, 2),
        ("character", 3, 6),
        ("abbreviation", 7, 8),
        ("atom", 8, 9),
        ("close", 9, 10),
        ("comment", 11, 13),
        ("end", 13, 13),
    ]


def test_fuzzed_text_is_refused_or_reads_back_as_written():
    chance, accepted = random.Random(1), 0
    for _ in range(20_000):
        pieces = chance.choices(PIECES, k=chance.randint(1, 9))
        try:
            datum = Reader("".join(p + chance.choice(("", " ")) for p in pieces)).read()
        except ReadError:
            continue
        if datum is not EOF and "\udc80" not in pieces:
            accepted += 1
            assert is_equal(Reader(to_text(datum)).read(), datum), pieces
    assert accepted > 5000


def test_damaged_programs_give_only_diagnostics():
    chance, refused = random.Random(2), 0
    lines = [
        text
        for path in sorted((ROOT / "golden/scheme").glob("*.scm"))
        for text in path.read_text("utf-8").split("\n\n")
        if "grow" not in text and "shapes" not in text
    ]
    for _ in range(600):
        words = chance.choice(lines).replace("(", "( ").replace(")", " )").split(" ")
        atoms = [at for at, word in enumerate(words) if word not in ("(", ")", "")]
        for at in chance.sample(atoms, 2):
            words[at] = chance.choice(
                [*PIECES[6:], "()", "", words[chance.choice(atoms)]]
            )
        data = " ".join(words).encode("utf-8", "surrogateescape")
        try:
            LANGUAGE.parse(LANGUAGE.read("test.scm", data))
            compile_source(LANGUAGE.read("test.scm", data), "scheme", "main")
        except SourceError as error:
            refused += bool(str(error))
    assert 100 < refused < 550


def test_deep_data_takes_no_stack():
    text = "(" * 20_000 + ")" * 20_000
    assert output_of(f"(write '{text})") == text
