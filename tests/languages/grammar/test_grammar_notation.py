"""What each form of the notation matches and gives."""

import ast

import pytest
from grammar_tools import build, error_of, text_of

WORDS = "@token WORD '[a-z]+'\n@token NUMBER '[0-9]+'\n@skip r'\\s+'\n"


@pytest.mark.parametrize("value", [0, None, False, "", []])
def test_a_falsy_result_is_a_match(value):
    module = build(f"""
        start: a=item+ b=[other] {{ (a, b) }}
        item (memo): NUMBER {{ {value!r} }} | NUMBER {{ "second" }}
        other: other '+' {{ {value!r} }} | '-' {{ {value!r} }}
        """)
    assert module.parse("1 2 - +") == ([value, value], value)


def test_without_an_action_a_rule_gives_its_items():
    module = build("start: one NAME !'+' ~ &'-' '-'\none: &NUMBER NUMBER")
    assert [each.string for each in module.parse("1 x -")] == ["1", "x", "-"]


def test_items_go_by_their_own_names():
    module = build(
        "start: NUMBER NUMBER sum { (number.string, number_1.string, sum) }\n"
        "sum: NAME { len(name.string) }"
    )
    assert module.parse("1 2 abc") == ("1", "2", 3)


@pytest.mark.parametrize("as_text", [False, True])
def test_the_authors_names_never_clash_with_the_parsers(as_text):
    module = build(
        """
        @subheader '''
        pos, kind, left, a = "pos", "kind", "left", "global"
        class Token: pass
        FAILED = main = Failed = 7
        '''
        start: pos=if run=list pos_2=reset { (pos, run, pos_2, FAILED) }
        if: if '+' { kind + left } | a=NUMBER { a.string } | NAME { a + pos }
        list[list[int]]: a=NUMBER* { [int(a.string) for a in a] }
        reset: ';' { None }
        """,
        as_text,
    )
    assert module.parse("x 1 2;") == ("globalpos", [1, 2], None, 7)
    assert module.parse("x + ;")[0] == "kindleft"


def test_a_lambda_keeps_the_items_of_its_own_iteration():
    module = build("""
        start: a=sum b=(n=NAME { lambda: n.string })* { [f() for f in (a, *b)] }
        sum: a=sum '+' b=atom { lambda: a() + b() } | atom
        atom: NUMBER { lambda: int(number.string) }
        """)
    assert module.parse("1 + 2 + 4 x y") == [7, "x", "y"]


def test_hard_keywords_are_reserved_and_soft_ones_are_not():
    grammar = """
        start: 'if' { "hard" } | "match" {0} { "soft" } | a={0} { a.string }
    """
    for preamble, name in (("", "NAME"), (WORDS, "WORD")):
        module = build(preamble + grammar.strip().replace("{0}", name))
        results = [module.parse(text) for text in ("if", "match match", "match")]
        assert results == ["hard", "soft", "match"]
        assert error_of(module, "match if")[:2] == (1, 7)


def test_token_classes_include_their_literals():
    module = build(
        "start: '+' '+' { 0 } | \"k\" '-' { 1 } | OP { 2 } | SOFT_KEYWORD { 3 }"
        " | 'NAME' { 4 } | NAME { 5 } | NUMBER STAR { 6 }"
    )
    texts = ["+ +", "k -", "+", "k", "NAME", "x", "1 *"]
    assert [module.parse(text) for text in texts] == list(range(7))


@pytest.mark.parametrize(
    "rules",
    [
        "start: a=start '-' b=atom { [a, b] } | atom",
        "start: less | atom\nless: a=start '-' b=atom { [a, b] }",
        "start: '@'? a=start '-' b=atom { [a, b] } | atom",
        "start: a=(start | '@') '-' b=atom { [a, b] } | atom",
    ],
)
def test_left_recursion_groups_from_the_left(rules):
    module = build(rules + "\natom: NUMBER { int(number.string) }")
    assert module.parse("1 - 2 - 3") == [[1, 2], 3]
    assert module.parse("1" + " - 2" * 5000)[1] == 2


def test_cycles_with_no_common_rule():
    module = build("""
        start: call | member
        member: a=call '.' NAME { f"({a}.)" } | a=member '.' NAME { f"({a}.)" }
            | NAME { "x" }
        call: a=call '(' ')' { f"({a}!)" } | a=member '(' ')' { f"({a}!)" }
        """)
    assert module.parse("x.y()()") == "(((x.)!)!)"
    assert module.parse("x().y.z", "member") == "(((x!).).)"


def test_locations_leave_out_layout():
    module = build("""
        start: NAME NEWLINE a=block $ { a }
        block: 'do' NEWLINE INDENT NAME NEWLINE DEDENT {
            dict(x="LOCATIONS", LOCATIONS) }
        """)
    assert module.parse("a\ndo\n   bc\n") == {
        "x": "LOCATIONS",
        "lineno": 2,
        "col_offset": 0,
        "end_lineno": 3,
        "end_col_offset": 5,
    }


def test_parsing_can_start_from_any_rule_but_reads_everything():
    module = build("top: pair pair\npair: a=NAME NUMBER { a.string }")
    assert module.parse("a 1 b 2") == ["a", "b"]
    assert module.parse("a 1\n", start="pair") == "a"
    assert (
        error_of(module, "a 1 b", start="pair")[2] == "expected end of input, found 'b'"
    )
    with pytest.raises(ValueError, match="test.gram has no rule 'nope'"):
        module.parse("", start="nope")


@pytest.mark.parametrize("as_text", [False, True])
def test_headers_and_trailer(as_text):
    module = build(
        '''
        @class Counter
        @base Counting
        @header """
        from __future__ import annotations
        from dataclasses import dataclass
        """
        @subheader """
        @dataclass
        class Box:
            value: object

        class Counting(Parser):
            def reset(self):
                self.count = 0

            def counted(self, box):
                match box:
                    case Box([first, *_]) if first:
                        self.count += 1
                return self.count
        """
        @trailer "RESULT = parse('a b')"
        start: item+
        item (memo): NAME { f"{self.counted(Box([name])):{'0'}>{2}}{{{'x'!r}}}" }
        ''',
        as_text,
    )
    assert module.RESULT == ["01{'x'}", "02{'x'}"]
    assert issubclass(module.Counter, module.Counting)


def test_the_longest_and_deepest_rules_that_are_allowed():
    long = " ".join(["NAME", "atom", "[atom ',']", "(',' atom)*"] * 10)
    deep = "(',' " * 19 + "atom" + ")*" * 19
    module = build(f"start: {long} {{ 1 }} | NAME {deep} {{ 2 }}\natom: NUMBER", True)
    assert module.parse("x 1 " * 10) == 1
    assert module.parse("x" + ", " * 19 + "1") == 2


def memoised(grammar):
    names = (
        getattr(each, "attr", "") for each in ast.walk(ast.parse(text_of(grammar)))
    )
    return {name.removeprefix("memo_") for name in names if name.startswith("memo_")}


def test_only_what_is_read_twice_is_memoised():
    atom = "\natom: NUMBER | '(' start ')'"
    assert memoised("start: start '+' atom | atom" + atom) == set()
    assert memoised("start: atom '+' start | atom" + atom) == set()
    assert memoised("start (memo): atom" + atom) == {"start"}
    assert memoised("start: &(atom '+') atom '+' | NAME" + atom) == {"atom"}


@pytest.mark.parametrize(
    "rules",
    [
        "start: sum | less | atom\nsum: atom '+' atom\nless: atom '-' atom",
        "start: [atom '+'] atom",
        "start: (atom '+')* atom",
        "start: !(atom '+') atom",
        "start: before atom\nbefore: atom '+' | &'(' | &NUMBER",
        "start: before start ')' | atom\nbefore: atom '+' | '('",
        "start: sum | atom\nsum: start '+' atom",
        "start: invalid_sum | atom\ninvalid_sum: atom '+' { None }",
    ],
)
def test_nesting_takes_no_exponential_time(rules):
    module = build(
        "@subheader 'runs = []'\n"
        + rules
        + "\natom: NUMBER { runs.append(1) } | '(' start ')'"
    )
    module.parse("(" * 16 + "1" + ")" * 16)
    error_of(module, "(" * 16 + "1" + ")" * 15)
    assert len(module.runs) < 20
