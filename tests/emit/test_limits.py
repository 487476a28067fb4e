"""Deep modules come out acceptable to CPython, and do what they did before."""

import ast
import random

import pytest

from intopy.emit import limits
from intopy.emit.formatting import format_module
from intopy.emit.limits import fit_limits
from intopy.emit.positions import SiteTable, prepare_for_compile

both_routes = pytest.mark.parametrize("for_text", [False, True])


def parse(text):
    module = ast.parse(text)
    for node in ast.walk(module):
        for name in node._attributes:
            delattr(node, name)
    return module


def nest(template, count, innermost):
    """Puts each copy of a template in the place of the one before's `INNER`."""
    body = parse(innermost).body
    for number in reversed(range(count)):
        body = fill(template.format(n=number), body).body
    return body


def fill(template, body):
    module = parse(template)
    for node in list(ast.walk(module)):
        for _, suite in ast.iter_fields(node):
            for index, item in enumerate(suite if isinstance(suite, list) else ()):
                match item:
                    case ast.Expr(ast.Name("INNER")):
                        suite[index : index + 1] = body
                        return module
    raise AssertionError(template)


def trace_of(code):
    trace = []

    class guard:
        def __init__(self, name):
            self.name = name

        def __enter__(self):
            return self.name

        def __exit__(self, *_):
            trace.append(("exit", self.name))

    def log(*values):
        trace.append(values[0] if len(values) == 1 else values)
        return len(trace)

    exec(code, {"log": log, "guard": guard})
    return trace


def run_fitted(module, for_text):
    module = fit_limits(module, SiteTable(), for_text)
    if for_text:
        return trace_of(compile(format_module(module), "fitted", "exec"))
    prepare_for_compile(module, SiteTable())
    return trace_of(compile(module, "fitted", "exec"))


@both_routes
@pytest.mark.parametrize(
    "template",
    [
        "for i{n} in [1]:\n INNER",
        "while True:\n INNER\n break",
        "if total == 0:\n INNER",
        "try:\n INNER\nfinally:\n pass",
        "try:\n 1 / 0\nexcept ZeroDivisionError:\n INNER",
    ],
)
def test_deep_blocks(template, for_text):
    count = 30 if "finally" in template else 250
    body = nest(template, count, "total += 1\nreturn total, 2")
    module = fill("def f(total):\n INNER\nlog(f(0))", body)
    assert run_fitted(module, for_text) == [(1, 2)]


@both_routes
def test_many_guards_close_in_order_after_the_result(for_text):
    body = nest("with guard({n}) as x{n}:\n INNER", 200, "return log(x0 + x199)")
    trace = run_fitted(fill("def f():\n INNER\nlog(f())", body), for_text)
    assert trace == [199, *(("exit", n) for n in reversed(range(200))), 1]


@both_routes
def test_many_items_in_one_with(for_text):
    items = ", ".join(f"guard({n})" for n in range(60))
    trace = run_fitted(parse(f"with {items}:\n log(0)"), for_text)
    assert trace == [0, *(("exit", n) for n in reversed(range(60)))]


@both_routes
def test_deep_functions_share_their_variables(for_text):
    template = "def f{n}():\n x{n} = {n}\n INNER\n if {n} == 3: log(x{n})\nf{n}()"
    body = nest(template, 220, "nonlocal x3\nx3 += x100 + x219\nlog(f0.__name__)")
    assert run_fitted(ast.Module(body, []), for_text) == ["f0", 322]


@both_routes
@pytest.mark.parametrize(("before", "count"), [("", 1100), ("y = x\n", 250)])
def test_long_chains(before, count, for_text):
    template = before + "if x == {n}:\n log({n})\n x += 1\nelse:\n INNER"
    chain = nest(template, count, "log('none')")
    module = fill(f"for x in 0, 63, 64, {count - 1}, -5:\n INNER", chain)
    assert run_fitted(module, for_text) == [0, 63, 64, count - 1, "none"]


def test_a_deep_return_stays_in_its_function():
    body = nest("for i{n} in [1]:\n INNER", 40, "return tail(i0)")
    sites = SiteTable()
    module = fit_limits(fill("def f():\n INNER", body), sites, True)
    *_, last = module.body[0].body
    holder = next(node for node in ast.walk(last) if isinstance(node, ast.Return))
    assert ast.unparse(holder) == "return tail(i0)"
    names = {node.name for node in ast.walk(module) if hasattr(node, "name")}
    assert set(sites.blocks) == names - {"f"}


def test_an_ordinary_module_is_untouched():
    with open(limits.__file__, encoding="utf-8") as file:
        module = ast.parse(file.read())
    before = ast.dump(module)
    assert ast.dump(fit_limits(module, SiteTable(), True)) == before


class Writer:
    """Random programs whose every step shows in the trace."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def suite(self, depth, in_loop, in_function):
        lines = []
        for _ in range(self.rng.randint(1, 2)):
            lines += self.statement(depth, in_loop, in_function)
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop, in_function):
        name = self.rng.choice("abc")
        test = f"log(a, b, c) % {self.rng.randint(2, 4)}"
        if depth == 0 or self.rng.random() < 0.15:
            choices = [
                f"{name} += 1",
                f"log({name} := log(0))",
                f"if not {test}: 1 / 0",
            ]
            choices += [f"if {test}: break", f"if {test}: continue"] * in_loop
            choices += [f"if {test}: return {name}", "return log(1)"] * in_function
            return [self.rng.choice(choices)]

        def inner(in_loop=in_loop, in_function=in_function):
            return self.suite(depth - 1, in_loop, in_function)

        match self.rng.randrange(5):
            case 0:
                links = [f"elif not {test}:", "    log(2)"] * self.rng.randrange(6)
                return [f"if {test}:", *inner(), *links, "else:", *inner()]
            case 1:
                return [f"for {name} in 1, 2:", *inner(True), "else:", *inner()]
            case 2:
                return [f"with guard(a) as {name}:", *inner()]
            case 3:
                return ["try:", *inner(), "except ZeroDivisionError:", *inner()]
        shared = f"    {'nonlocal' if in_function else 'global'} {name}"
        own = ", ".join(sorted({"a", "b", "c"} - {name}))
        head = [f"def f({own}):", shared]
        if not in_function:
            head = ["def f(a, b, c=0):"]
        return [*head, *inner(False, True), "log(f(a, b))"]


@pytest.mark.parametrize("seed", range(30))
def test_random_programs_under_tight_limits(seed, monkeypatch):
    monkeypatch.setattr(limits, "_MAX_BLOCKS", 2)
    monkeypatch.setattr(limits, "_MAX_TREE_DEPTH", 6)
    monkeypatch.setattr(limits, "_ROOM_IN_A_FUNCTION", 3)
    monkeypatch.setattr(limits, "_MAX_CHAIN", 2)
    lines = Writer(seed).suite(6, False, False)
    text = "\n".join(
        ["a = b = c = 0", "try:", *lines, "except ZeroDivisionError: pass"]
    )
    assert run_fitted(parse(text), False) == trace_of(compile(text, "plain", "exec"))
