"""The constructors, names, ordered operands, jumps and closures."""

import ast
import math
from dataclasses import dataclass

import pytest

from intopy.emit import build
from intopy.emit.closures import factory
from intopy.emit.comments import comment
from intopy.emit.jumps import Destination, Jumps, Loop, falls_through
from intopy.emit.names import Imports, Namespace, legal
from intopy.emit.sequencing import Sequencer, has_effects


def expression(text):
    return ast.parse(text, mode="eval").body


def statements(text):
    return ast.parse(text).body


def text_of(body):
    return ast.unparse(ast.fix_missing_locations(ast.Module(body, [])))


def run(body, **names):
    exec(text_of(body), names)
    return names


def test_a_negative_constant_keeps_its_precedence_and_sign():
    square = ast.BinOp(build.constant(-2), ast.Pow(), build.constant(2))
    assert eval(ast.unparse(square)) == 4
    assert math.copysign(1, eval(ast.unparse(build.constant(-0.0)))) == -1


@pytest.mark.parametrize(
    ("condition", "opposite"),
    [
        ("a is b", "a is not b"),
        ("a != b", "a == b"),
        ("not a", "a"),
        ("True", "False"),
        ("a < b", "not a < b"),
        ("a == b == c", "not a == b == c"),
    ],
)
def test_negation(condition, opposite):
    assert ast.unparse(build.negation(expression(condition))) == opposite


def test_a_chain_absorbs_only_its_own_operator():
    chain = build.boolean_chain(ast.And(), expression("a and b"), expression("c or d"))
    assert list(map(ast.unparse, chain.values)) == ["a", "b", "c or d"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [("x - y", "x -= y"), ("y - x", "x = y - x"), ("x - y - z", "x = x - y - z")],
)
def test_update(value, expected):
    assert text_of([build.update("x", expression(value))]) == expected


def test_comments_alone_make_no_suite():
    assert type(build.suite(comment("why"))[-1]) is ast.Pass
    body = statements("x = 1") + comment("why")
    assert build.suite(body[:]) == body
    assert build.last_statement(body) is body[0]


def test_legal_names():
    names = ["x", "class", "None", "__name__", "____", "__x"]
    expected = ["x", "class_", "None_", "name_", "underscores_", "__x"]
    assert list(map(legal, names)) == expected


def test_imports_clash_neither_with_source_names_nor_with_each_other():
    imports = Imports({"add", "lua_add", "Table"}, "lua")
    wanted = [("a", "add"), ("a", "Table"), ("a", "wrap"), ("b", "wrap"), ("a", "wrap")]
    aliases = [imports.use(*each).id for each in wanted]
    assert aliases == ["lua_add_", "LuaTable", "wrap", "lua_wrap", "wrap"]
    assert text_of(imports.statements({"lua_wrap"})) == "from b import wrap as lua_wrap"


def test_fresh_names_clash_with_nothing():
    authors = {"x", "x_2", "_"}
    imports = Imports(authors, "lua")
    imports.use("a", "first")
    names = Namespace(imports, ["len"], authors)
    assert [names.claim("x"), names.claim("x")] == [("x", True), ("x_3", True)]
    assert [names.fresh("first"), names.claim("len")[0]] == ["first_2", "len_2"]
    assert names.discard() == names.discard() == "_unused"
    assert imports.use("a", names.fresh("call")).id == "lua_call"


def test_a_released_name_is_reused_once_and_only_as_the_same_type():
    names = Namespace(Imports({"x"}, "lua"), [], {"x"})
    names.release(names.claim("x", int)[0], int)
    claims = [names.claim("x", kind) for kind in (str, int, int)]
    assert claims == [("x_2", True), ("x", False), ("x_3", True)]


@dataclass
class Operand:
    text: str
    is_stable: bool = False


@pytest.fixture
def out():
    def save(operand):
        sequencer.statements += statements(f"saved_{operand.text} = {operand.text}")
        return Operand(f"saved_{operand.text}", is_stable=True)

    sequencer = Sequencer(save, has_effects)
    return sequencer


def lowered(out, before, text, is_stable=False):
    out.statements += statements(before)
    return Operand(text, is_stable)


def test_operands_are_saved_once_and_before_a_later_effect(out):
    items = [("", "a"), ("", "k", True), ("f()", "b"), ("g()", "c"), ("", "d")]
    operands = out.extend([], items, lambda item: lowered(out, *item))
    assert [each.text for each in operands] == ["saved_a", "k", "saved_b", "c", "d"]
    assert text_of(out.statements) == "saved_a = a\nf()\nsaved_b = b\ng()"


@pytest.mark.parametrize(
    ("before", "expected"), [("f()", "saved_a"), ("def f(): pass", "a"), ("", "a")]
)
def test_only_an_effect_saves_what_came_earlier(out, before, expected):
    earlier = [Operand("a")]
    out.after(earlier, lambda: lowered(out, before, "b"))
    assert earlier[0].text == expected


def test_only_definitions_leave_their_condition(out):
    kept, _ = out.capture_conditional(lambda: lowered(out, "f()", "a"))
    assert (text_of(kept), out.statements) == ("f()", [])
    kept, _ = out.capture_conditional(lambda: lowered(out, "def f(): pass", "a"))
    assert (kept, len(out.statements)) == ([], 1)


@pytest.mark.parametrize(
    ("action", "expected"), [("break", ["a"]), ("continue", ["a", "b", "end b"])]
)
def test_a_jump_crosses_two_loops(action, expected):
    def around(loop, header, body):
        node = statements(f"{header}: pass")[0]
        node.body = body
        return [*loop.before, node, *loop.after]

    jumps = Jumps(lambda hint: hint)
    outer, middle, inner = Loop(), Loop(), Loop()
    with jumps.inside(outer), jumps.inside(middle), jumps.inside(inner):
        jump = jumps.to(Destination(outer, action, "flag"))
    body = [*statements("log.append(x)"), ast.If(expression("x == 'a'"), jump, [])]
    body = around(middle, "for _ in [1]", around(inner, "for _ in [1]", body))
    body = around(outer, "for x in 'ab'", body + statements("log.append('end ' + x)"))
    assert run(body, log=[])["log"] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", True),
        ("return", False),
        ("if a: return", True),
        ("if a: return\nelse: raise b", False),
        ("with a: return", False),
        ("while a: return", True),
        ("while True: pass", False),
        ("while True:\n if a: break", True),
        ("while True:\n for a in b: break", False),
    ],
)
def test_falls_through(text, expected):
    assert falls_through(statements(text)) is expected


def test_a_factory_gives_each_iteration_its_own_variable():
    definition = statements("def show(*_): return i")[0]
    maker, made = factory("make", definition, [ast.arg("i")], None, lambda node: node)
    loop = statements("for i in range(3): pass")[0]
    loop.body = [maker, ast.Expr(build.call(expression("kept.append"), made))]
    assert [show("surplus") for show in run([loop], kept=[])["kept"]] == [0, 1, 2]
