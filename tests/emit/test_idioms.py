"""The forms that a port's Python takes, and where each must not."""

import ast

import pytest

from intopy.emit import build
from intopy.emit.formatting import format_module
from intopy.emit.idioms import Facts, use_idioms
from intopy.emit.idioms.aliases import define_alias, name_function_types
from intopy.emit.idioms.annotations import must_postpone

# By the first letter of a name.
KINDS = {
    "i": "integer",
    "x": "number",
    "l": "list",
    "m": "dict",
    "s": "text",
    "o": "object",
    "v": "dynamic",
}


def kind_of(node):
    return KINDS.get(node.id[0]) if type(node) is ast.Name else None


def builtin(name):
    return build.name(name.rpartition(".")[2])


FACTS = Facts(builtin, kind_of, (), (), {"t", "t2"}, {"shared"}, ["public"])


def function(body):
    lines = "".join(f" {line}\n" for line in body.split("\n"))
    return ast.parse(f"def f(a, b, i, i2, x, x2, l, o, v):\n{lines}")


def rewritten(body):
    module = function(body)
    use_idioms(module, FACTS)
    return format_module(module)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if x > x2: x2 = x", "x2 = max(x2, x)"),
        ("if i <= i2: i2 = i", "i2 = min(i2, i)"),
        ("g(x if x < x2 else x2)", "g(min(x2, x))"),
        ("g(a >= 1 and a <= 8, not i < i2)", "g(1 <= a <= 8, i >= i2)"),
        ("g(True if a else False)", "g(bool(a))"),
        ("g(x != x, v == v)", "g(isnan(x), not (isinstance(v, float) and isnan(v)))"),
        ("g(a.endswith('x') or a.endswith('y'))", "g(a.endswith(('x', 'y')))"),
        ("g([0, 0, 0, 0, 0, 0])", "g([0] * 6)"),
        ("if a < b: return False\nreturn True", "return not a < b"),
        ("if a: g()\nelif b: g()", "if a or b: g()"),
        ("if a: pass\nelse: g()", "if not a: g()"),
        ("if a: b = 1\nelse: b = 2", "b = 1 if a else 2"),
        ("for k in range(1, a + 1): g(l[k - 1])", "for k in range(a): g(l[k])"),
        ("for k in range(1, len(l) + 1): b += l[k - 1]", "for item in l: b += item"),
        (
            "def h(s):\n for k in range(1, len(s) + 1):\n  c = s[k - 1 : k]\n  g(c, k)",
            "def h(s):\n for k, c in enumerate(s, 1): g(c, k)",
        ),
        ("n = 0\nfor k in a:\n n += 1\n g(n)", "for n, k in enumerate(a, 1): g(n)"),
        ("for k in m: g(k, m[k])", "for k, value in m.items(): g(k, value)"),
        ("for k, w in m.items(): g(k)", "for k in m: g(k)"),
        ("g(m[a] if a in m else 0, a > b and True or False)", "g(m.get(a, 0), a > b)"),
        ("g(f'{str(i)}:{str(i):>3}', 1 < 2)", "g(f'{i}:{i!s:>3}', True)"),
        ("g('-'.join(['a', s]))", "g(f'a-{s}')"),
        ("if a.startswith('ab'): a = a[2:]", "a = a.removeprefix('ab')"),
        ("def t(c): return c + c\ng(lambda d: t(d[1]))", "g(lambda d: d[1] + d[1])"),
        ("(t := a).g(t)", "a.g(a)"),
        (
            "def h() -> None:\n if a: return None\n g()\n return None",
            "def h() -> None:\n if a: return\n g()",
        ),
        (
            "r = []\nfor k in range(a):\n assert len(r) == k\n r.append(g(k))",
            "r = [g(k) for k in range(a)]",
        ),
        ("assert a\nassert b", "assert a and b"),
        ("g(f'{a}-' + str(i), 'x' + str(i))", "g(f'{a}-{i}', f'x{i}')"),
        ("g({1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0})", "g(dict(enumerate([0] * 6, 1)))"),
        (
            "for k in range(2, a, 3): g(l[k - 1], k - 2)",
            "for k in range(1, a - 1, 3): g(l[k], k - 1)",
        ),
        ("g(map(lambda k: k[0], a))", "g(k[0] for k in a)"),
        ("g(0 < i + 1 <= len(l))", "g(0 <= i < len(l))"),
        ("w: str\nfor w in a.findall(b): g(w)", "for w in a.findall(b): g(w)"),
        (
            "r = []\nfor k in a: r.append(g(k))\ndef h(): return r",
            "r = [g(k) for k in a]\ndef h(): return r",
        ),
        ("for k in m: g(g(), m[k])", "for k in [*m]: g(g(), m[k])"),
        ("g(m.get(o) if m.get(o) < a else a)", "g(min(a, m.get(o)))"),
        ("a.p = a.p + b", "a.p += b"),
        ("for k in range(1, 5): g()", "for _ in range(4): g()"),
        (
            "r = []\nfor k in a:\n if k: r.append(g(k))\nreturn r",
            "return [g(k) for k in a if k]",
        ),
        ("r = []\nfor k in a: r.append(k)\nr.sort()\ng(r)", "r = sorted(a)\ng(r)"),
        ("r = {}\nfor k in a: r[k] = g(k)\ng(r)", "r = {k: g(k) for k in a}\ng(r)"),
        ("r = 0\nfor i3 in a: r += i3\ng(r)", "r = sum(a)\ng(r)"),
        ("for k in g(): l.append(k)", "l.extend(g())"),
        ("c = g(); d = g()", "c, d = g(), g()"),
        ("t = l[i]; l[i] = l[i2]; l[i2] = t", "l[i2], l[i] = l[i], l[i2]"),
        ("t = i; i += 1; a[b] = t", "a[b], i = i, i + 1"),
        ("t, t2 = g()\na.q = t2\na.p = t", "a.p, a.q = g()"),
        ("t = a\nif t: g(t)", "if a: g(a)"),
        (
            "from . import m\nfrom . import m\nfrom . import n\nm.g()",
            "from . import m\nm.g()",
        ),
    ],
)
def test_a_form(before, after):
    assert rewritten(before) == format_module(function(after))


@pytest.mark.parametrize(
    "text",
    [
        # NaN, and an integer that equals a float
        "if x >= x2: x2 = x",
        "g(not x < x2)",
        "r = 0\nfor x3 in a: r += x3\ng(r)",
        # Effects, and their order
        "g(g() if g() < a else a)",
        "g(o if o < a else a)",
        "g(a > g() and a < g())",
        "if i > a.shared: a.shared = i",
        "r = []\nfor k in a: r.append(len(r))",
        "r = []\nfor k in a: r.append(g(lambda: r))",
        "r = []\ndef h(): return r\nfor k in a: r.append(h())",
        "r = []\nfor k in a: r.append((yield k))",
        "r = []\nfor k in a: r.append(super().g(k))",
        "try:\n r = []\n for k in a: r.append(g(k))\nexcept E:\n g(r)",
        "r = {}\nfor k in a: r[g()] = h()",
        "for k in a: o.append(k)",
        "for k in range(1, 5): g(k - 1, k)",
        "for k in range(1, len(l) + 1): g(k, l[k - 1])",
        "n = 0\nfor k in a:\n n += 1\n g(n)\ng(n)",
        "n = 0\nfor k in a:\n if k: continue\n n += 1\n g(n)",
        "for k in m: m[k] = g(m[k])",
        "def t(c): return c + d\ng(lambda d: t(d[1]))",
        "r = []\nfor k in range(a):\n assert len(r) == k\n r.append(g(r))",
        "r = [1]\nfor k in range(a):\n assert len(r) == k\n r.append(k)",
        "a.p.q = a.p.q + g()",
        "g(f'\"{a}' + a['k'])",
        "i = 1; l[i] = 2",
        "w: str\nfor w in a.findall(b):\n if w: return w[1:] + b",
        "g(o.get(a) if o.get(a) < b else b)",
        "m[a] = 1; b.q = m.get(b)",
        "c = 1; d = c",
        "a.p = 1; b.q = g()",
        "a[i] = 1; b.q = len(a)",
        "l[i] = 1; b = l[i2]",
        "a.p = 1; b = v.p",
        "t = a\nif t: a = g(); g(t)",
        "t, t2 = g()\nl[i] = t2\nl[i2] = t",
        "if a:\n from . import m\n m.g()\nfrom . import m\nm.g()",
    ],
)
def test_what_would_change_its_meaning_stays(text):
    assert rewritten(text) == format_module(function(text))


def test_a_call_may_see_an_exported_list_as_it_fills():
    text = "public = []\nfor k in a:\n    public.append(g(k))\n"
    use_idioms(module := ast.parse(text), FACTS)
    assert format_module(module) == text


def test_bitwise_operators_get_brackets():
    assert "((a + b) & 255) | (a << 8) | 1" in rewritten("g(a + b & 255 | a << 8 | 1)")


def test_a_long_table_takes_rows_of_one_length():
    numbers = [*range(1000, 1033)]
    text = rewritten(f"return {numbers}")
    assert (
        "        *(1010, 1011, 1012, 1013, 1014, 1015, 1016, 1017, 1018, 1019),\n"
        in text
    )
    assert eval(text.partition("return")[2]) == numbers


def test_a_long_type_of_function_gets_a_name_if_it_is_repeated():
    long = "Callable[[Late | None, list[Late], int, int], bool]"
    module = ast.parse(
        f"rules: list[{long}]\ndef f(rule: {long}, g: {long[:-5]}T]): pass"
    )
    ((name, code),) = name_function_types(module, (), {"T"}).items()
    module.body.insert(0, define_alias(name, code, {"Late"}))
    assert format_module(module).splitlines()[:2] == [
        'Rule = Callable[["Late | None", list["Late"], int, int], bool]',
        "rules: list[Rule]",
    ]


def test_a_long_f_string_is_split():
    template = "f'" + " and ".join(f"{{a + {it}}}" for it in range(12)) + "'"
    text = rewritten(f"return {template}")
    assert max(map(len, text.splitlines())) <= 88
    assert eval(text.partition("return")[2], {"a": 1}) == eval(template, {"a": 1})


@pytest.mark.parametrize(
    ("text", "is_needed"),
    [
        ("class A: pass\ndef f(a: A) -> list[A]:\n b: Late = 1", False),
        ("class A:\n def f(self) -> A: pass", True),
        ("a: A = 1\nclass A: pass", True),
        ("def f(a: Late): pass", True),
        ("def f():\n def g(a: int) -> None: pass", False),
        ("def f():\n if f:\n  def g(a: list[int]): pass", True),
    ],
)
def test_annotations_are_postponed_only_for_a_reason(text, is_needed):
    assert must_postpone(ast.parse(text), {"Late"}) == is_needed
