"""Sites are found again from running code, compiled directly or read from a file."""

import ast
import random
import sys
from textwrap import indent

import black
import pytest

from intopy.emit.comments import comment
from intopy.emit.formatting import format_module
from intopy.emit.positions import (
    NO_FUNCTION,
    FunctionInfo,
    SiteTable,
    declare_speculation,
    declare_store,
    end_speculation_before,
    prepare_for_compile,
    site_of,
    source_map_comment,
)
from intopy.runtime.generated import text_of
from intopy.runtime.positions import NOWHERE, TAIL, SiteMap
from intopy.runtime.source_map import GeneratedText, sites_of_file, write_source_map

MAIN = FunctionInfo(0, 0, 0, True, (("_ENV", "*_ENV"),))


class Marker(ast.NodeTransformer):
    """Drops Python's positions, and marks `at(LINE, node)` and `line(LINE); next`."""

    def __init__(self):
        self.sites = SiteTable()
        self.sites.function = self.sites.add_function(MAIN)
        self.next_line = None

    def generic_visit(self, node):
        for name in node._attributes:
            delattr(node, name)
        if isinstance(node, ast.stmt) and self.next_line:
            self.sites.mark(node, self.next_line)
            self.next_line = None
        outer = self.sites.function
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            info = FunctionInfo(len(self.sites.functions), 99, 0, False, ())
            self.sites.function = self.sites.add_function(info)
        super().generic_visit(node)
        self.sites.function = outer
        return node

    def visit_Expr(self, node):
        match node.value:
            case ast.Call(ast.Name("line"), [ast.Constant(line)]):
                self.next_line = line
                return None
        return self.generic_visit(node)

    def visit_Try(self, node):
        if node.handlers and node.handlers[0].type.id == "TypeError":
            declare_speculation(node)
        return self.generic_visit(node)

    def visit_Call(self, node):
        match node:
            case ast.Call(ast.Name("at"), [ast.Constant(line), inner]):
                return self.sites.mark(self.visit(inner), line, (f"name '{line}'",))
            case ast.Call(ast.Name("last"), [inner]):
                return end_speculation_before(self.visit(inner))
            case ast.Call(ast.Name("stored"), [inner]):
                declare_store(self.visit(inner), "p")
                return inner
        return self.generic_visit(node)


def marked(text):
    marker = Marker()
    return marker.visit(ast.parse(text)), marker.sites


class Probe:
    """Records the instruction of its caller, whatever is done to it."""

    def __init__(self, seen):
        vars(self)["seen"] = seen

    def note(self, *_):
        frame = sys._getframe(1)
        self.seen.append((frame.f_code, frame.f_lasti))
        return self

    __call__ = __getattr__ = __setattr__ = __getitem__ = __setitem__ = note
    __add__ = __lt__ = __enter__ = __exit__ = note

    def __iter__(self):
        return map(self.note, "ab")


def load_directly(module, sites, tmp_path):
    prepare_for_compile(module, sites)
    return compile(module, "direct", "exec"), SiteMap.decode(sites.encode())


def load_from_file(module, sites, tmp_path):
    text = format_module(module)
    text += source_map_comment(text, module, sites)
    assert black.format_str(text, mode=black.Mode()) == text
    (tmp_path / "out.py").write_text(text, encoding="utf-8")
    return compile(text, "out.py", "exec"), sites_of_file(
        text_of(str(tmp_path / "out.py"))
    )


both_routes = pytest.mark.parametrize("load", [load_directly, load_from_file])
LONG = "long_name_" * 5


def run(code):
    seen = []
    exec(code, {"p": Probe(seen), LONG: 0})
    return seen


@both_routes
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("line(5); p(p())", [5, 5]),
        ("line(5); at(7, p(at(6, p())))", [6, 7]),
        ("line(5); at(3, at(9, p.method)(at(4, p + 1)))", [9, 4, 3]),
        ("line(5); at(6, p.a).b = at(7, p['é€'])", [7, 6, 5]),
        (
            f"line(5); at(8, at(7, at(6, p.{LONG}({LONG})).{LONG})({LONG}))",
            [6, 6, 7, 8],
        ),
        (f"line(5); at(6, p[{LONG}, {LONG}]).{LONG} = 1", [6, 5]),
        ("line(5)\nfor x in at(6, p()):\n line(7); p()", [6, 5, 7, 5, 7]),
        ("line(5)\nwith at(6, p()):\n line(7); p()", [6, 5, 7, 5]),
        ("line(5)\nwith at(6, p()):\n line(7); at(8, p()); 1 / 0", [6, 5, 8, 5]),
        ("line(5)\nif at(6, p < 1) and at(7, p < 2):\n line(8); p()", [6, 7, 8]),
        ("line(5); at(6, p(f'{1}a', -1, 1e999, at(7, p())))", [7, 6]),
        ("p(); line(5); p(); p()", [0, 5, 0]),
    ],
)
def test_each_operation_has_its_line(load, text, lines, tmp_path):
    code, sites = load(*marked(text), tmp_path)
    assert [sites.site(*place).line for place in run(code)] == lines


@both_routes
def test_names_functions_and_comments(load, tmp_path):
    module, table = marked(
        "line(1)\ndef f():\n '''Doc.'''\n line(2); return at(3, p())\n"
        "line(4); g = lambda: at(5, p())\n"
        "line(6); f(); line(7); g(); line(8); p()\n"
        "line(9)\ndef h():\n line(10); pass"
    )
    module.body[0].body[1:1] = comment("inside")
    module.body[1:1] = comment("between")
    module.body[-1].body[:] = comment("alone")
    code, sites = load(module, table, tmp_path)
    seen = run(code)
    names = [sites.site(*place).names for place in seen]
    assert names == [("name '3'",), ("name '5'",), ()]
    assert [sites.function(code).first_line for code, _ in seen] == [1, 2, 0]
    assert sites.function(seen[2][0]).upvalues == MAIN.upvalues
    assert sites.lines(seen[0][0]) >= {2, 3}
    assert sites.site(code, 0).function == NO_FUNCTION


@both_routes
@pytest.mark.parametrize(
    ("body", "declared"),
    [
        # Speculative, returned, stored, or none of those.
        ("try: at(6, p.a).b < 1\nexcept TypeError: pass\np.a", "sss-"),
        ("try: last(p.a < at(6, p.b))\nexcept TypeError: pass", "ss-"),
        ("try: p.a; None()\nexcept TypeError: p.a", "s-"),
        ("try: p.a\nexcept KeyError: pass", "-"),
        ("try: p.a; (lambda: [p.b])()\nexcept TypeError: pass", "s-"),
        ("try:\n def g(): p.b\n g(); p.a\nexcept TypeError: pass", "-s"),
        ("return p(p())(at(6, p()))", "---r"),
        (f"return p.{LONG}({LONG}).{LONG}({LONG})", "---r"),
        ("return p() if p() else 0", "-r"),
        ("return p() and p()", "-r"),
        ("return [p()]", "-"),
        ("(lambda: p(p()))()", "-r"),
        ("for _ in [1]:\n return p()", "r"),
        ("with p:\n return p()", "---"),
        ("try: return p()\nfinally: p()", "--"),
        ("with p:\n def g(): return p()\n g()", "-r-"),
        ("p.x = stored(p(p()))", "-p-"),
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_declarations_reach_just_their_operations(load, body, declared, tmp_path):
    text = f"line(4)\ndef f():\n line(5)\n{indent(body, ' ')}\nf()"
    code, sites = load(*marked(text), tmp_path)
    found = [
        "s" * sites.is_speculative(*place)
        + "r" * sites.is_returned(*place)
        + sites.receiver(*place)
        or "-"
        for place in run(code)
    ]
    assert "".join(found) == declared


def test_copy_location_carries_a_site():
    sites = SiteTable()
    node = sites.mark(ast.Name("x", ast.Load()), 3, ("local 'x'",), is_tail=True)
    copy = ast.copy_location(ast.Constant(1), node)
    assert sites.rows[site_of(copy)] == (NO_FUNCTION, 3, ("local 'x'",), TAIL, 0, "")
    assert site_of(ast.Constant(1)) == 0


def generated():
    module, sites = marked("line(40); x = 1\nline(50); p()")
    text = format_module(module)
    return text + source_map_comment(text, module, sites)


@pytest.mark.parametrize(
    ("change", "line"),
    [
        (lambda text: text.replace("\n", "\r\n"), 50),
        (lambda text: "y = 2\n" + text, 3),
        (lambda text: text.replace("intopy-map 3", "intopy-map 4"), 2),
        (lambda text: text.replace("p()", "\n(\n\tp(\n)\n)"), 50),
    ],
)
def test_only_an_edited_file_reports_its_own_lines(change, line, tmp_path):
    text = change(generated())
    (tmp_path / "out.py").write_bytes(text.encode())
    [place] = run(compile(text, "out.py", "exec"))
    assert sites_of_file(text_of(str(tmp_path / "out.py"))).site(*place).line == line


def test_a_missing_file_has_no_map(tmp_path):
    assert sites_of_file(text_of(str(tmp_path / "gone.py"))).rows is None


@pytest.mark.parametrize("seed", range(5))
def test_a_source_map_holds_any_rows(seed):
    rng = random.Random(seed)

    def word():
        return "".join(
            rng.choices("ab |:=#\\'\n\r\0é\u2028\U0001f600", k=rng.randrange(6))
        )

    def number():
        return rng.randrange(10 ** rng.randrange(1, 7))

    variables = ((word(), 1), (word(), 2), (word(), 1))
    functions = [
        (number(), number(), 2, True, ((word(), word()),), word(), variables[:n], n > 2)
        for n in range(5)
    ]
    sites = [NOWHERE] + [
        (
            rng.randrange(-1, 5),
            number(),
            (word(),) * rng.randrange(3),
            site % 8,
            site // 3 % 5,
            word(),
        )
        for site in range(40)
    ]
    starts = sorted((number(), number()) for _ in range(40))
    spans = [
        (line, column, line + site % 2, column + 1, site, rng.randrange(site))
        for site, (line, column) in enumerate(starts, 1)
    ]
    rows = functions, sites, [word()], spans, True
    line = write_source_map("x = 1\n", rows, 0, [number() for _ in spans])
    assert line.isascii() and line[:-1].isprintable()
    assert GeneratedText("x = 1\n" + line).rows() == rows
