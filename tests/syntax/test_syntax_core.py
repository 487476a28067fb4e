import pickle
from dataclasses import dataclass

from intopy.syntax.diagnostics import Diagnostic, Label, SourceError, render
from intopy.syntax.dump import dump
from intopy.syntax.source import Source
from intopy.syntax.tokens import Lexer, Token, TokenCursor


def test_each_form_of_line_break_counts_once():
    source = Source("s", "a\nb\rc\r\nd\n\re\n\nf")
    assert [source.line_text(line) for line in range(1, 8)] == [*"abcde", "", "f"]
    assert source.position(source.text.index("e")) == (5, 1)


def test_columns_count_characters():
    source = Source("s", "é€ x".encode().decode("latin-1"), is_bytes=True)
    assert source.position(6) == (1, 4)
    assert source.line_text(1) == "é€ x"


def classify(text):
    return "eof" if not text else "word" if text.isalpha() else "other"


def test_lexer_and_cursor():
    table = Lexer(r"[ \n]*", "[a-z]+", classify).scan(Source("s", "ab ?\n  c "))
    assert list(table) == [
        Token("word", "ab", 0, 2, 1),
        Token("other", "?", 3, 4, 1),
        Token("word", "c", 7, 8, 2),
        Token("eof", "", 9, 9, 2),
    ]
    cursor = TokenCursor(table.without("other"))
    assert not cursor.accept("other")
    assert cursor.accept("word")
    assert cursor.starts_line(1) and cursor.indentation(1) == 2
    assert [cursor.advance().kind for _ in range(3)] == ["word", "eof", "eof"]


def test_rendering():
    source = Source("s.txt", "open\n\t日本 bad\n")
    labels = (Label(9, 12, "here"), Label(0, 4, "since"))
    error = SourceError(source, [Diagnostic("code", "a title", labels, "a hint")])
    assert str(pickle.loads(pickle.dumps(error))).splitlines() == [
        "s.txt:2:5: error: a title [code]",
        " 1 | open",
        "   | ---- since",
        " 2 |     日本 bad",
        "   |          ^^^ here",
        "   hint: a hint",
    ]


def test_long_lines_are_windowed():
    source = Source("s", "a" * 9000 + "X" + "b" * 9000)
    lines = render(source, [Diagnostic("c", "t", (Label(9000, 9001),))]).splitlines()
    assert max(map(len, lines)) < 140
    assert lines[1].index("X") == lines[2].index("^")


def test_only_colour_reaches_the_terminal():
    source = Source("\x1b", "\x1b[2J\x9b\u202e x")
    diagnostics = [Diagnostic("c", "\x07", (Label(7, 8),), "\x1b")]
    lines = render(source, diagnostics).split("\n")
    assert all(line.isprintable() for line in lines)
    assert lines[1].rindex("x") == lines[2].index("^")
    assert "\x1b[1;31merror:" in render(source, diagnostics, colour=True)


@dataclass
class Tree:
    start: int
    name: str
    children: list


def test_dump():
    assert dump(Tree(0, "a", [Tree(1, "b", []), 2])).splitlines() == [
        "Tree name='a'",
        "  children:",
        "    Tree name='b' children=[]",
        "    2",
    ]


def test_dump_of_a_deep_tree_has_short_lines():
    tree = Tree(0, "leaf", [])
    for _ in range(3000):
        tree = Tree(0, "node", [tree])
    lines = dump(tree).splitlines()
    assert len(lines) == 6001
    assert max(map(len, lines)) < 200
