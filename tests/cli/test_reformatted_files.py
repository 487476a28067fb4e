"""A generated file is fresh, stale, edited or adopted, whatever its layout."""

import re
import shutil
from pathlib import Path

import pytest
from command_line import intopy, not_under_wine, output_of, python, write

import intopy as library
from intopy.host import outputs

pytestmark = pytest.mark.usefixtures("workspace")

STORED = Path(__file__).parent / "stored"
SHOP = """\
--- Adds up an order.
--   It's "simple".
local function total(order, currency_of_the_customer) -- in cents
  local rates = {
    -- Yesterday's.
    euro = 1, -- the base
    pound = 0x10,
    sign = "#pound",
  }
  for i = 1, 2 do
    order.sum = order.price * rates[currency_of_the_customer] * order.count
  end
  return "it's " .. order.sum
end
local function forever() return 1 + forever() end
print((pcall(forever)))
print(pcall(total, { price = 250, count = 1 }, "dollar"))
total({ price = 250 }, "euro")
"""
FAILING = {
    "shop.lua": SHOP,
    "chain.klua": 'local a_rather_long_name = 1;\nprint(a_rather_long_name + "x");\n',
    "pair.scm": '; One.\n(define (f a-long-name)\n (car a-long-name))\n(write (f "x"))',
    "sum.monkey": (STORED / "sum.monkey").read_text(),
    "ratio.gram": "# A ratio.\nstart: a=NUMBER NEWLINE $ { int(a.string) // 0 }\n",
    "list.names": "[abcdefghijklmnopqrstuvwxyz, [abcdefghijklmnopqrstuvwxyz, a]]",
}
RUFF = ["ruff", "format", "--isolated", "--no-cache"]
FORMATTERS = {
    "narrow": ["black", "-W1", "--line-length=30", "--preview"],
    "wide": ["black", "-W1", "--line-length=120", "--skip-magic-trailing-comma"],
    "ruff": [*RUFF, "--line-length=60", "--config=format.quote-style='single'"]
    + ["--config=format.indent-style='tab'"],
}


def messages():
    ended = [
        python(str(path), input="1\n") for path in sorted(Path("out").glob("*.py"))
    ]
    # A grammar's traceback also quotes the generated function `parse`.
    frame = re.compile(r'  File ".*, in parse\n(?:    .*\n)*')
    return [(*each[:2], frame.sub("", each[2])) for each in ended]


def texts():
    return {path: path.read_text() for path in Path("out").glob("*.py")}


@pytest.mark.parametrize(
    ("formatter", "form"),
    [
        ("narrow", "-O"),
        ("wide", "--no-optimise"),
        pytest.param("ruff", "--no-optimise", marks=not_under_wine),
    ],
)
def test_a_reformatted_file_is_fresh_until_its_source_changes(formatter, form):
    write({f"src/{name}": text for name, text in FAILING.items()})
    transpile = ["transpile", "src", "-o", "out", form, "-j1"]
    output_of(intopy(*transpile))
    generated, before = texts(), messages()
    assert "shop.lua:11: attempt to perform arithmetic on a nil value" in before[4][2]
    assert "(field 'count')" in before[4][2]

    output_of(python("-m", *FORMATTERS[formatter], "out"))
    reformatted = texts()
    assert reformatted[Path("out/shop.py")] != generated[Path("out/shop.py")]
    assert messages() == before
    assert intopy(*transpile, "--check") == (0, "", "intopy: 6 files: 6 up to date\n")
    assert intopy(*transpile) == (0, "", "intopy: 6 files: 6 up to date\n")
    assert texts() == reformatted

    # Only the positions change.
    write({"src/sum.monkey": "\n" + FAILING["sum.monkey"]})
    assert "sum.py is stale\n" in intopy(*transpile, "--check")[2]
    assert intopy(*transpile) == (0, "", "intopy: 6 files: 1 written, 5 up to date\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("euro=1", "euro=2"),
        ("euro=1", "euro=1.0"),
        ("euro=1", "euro=True"),
        ("euro=1", "yen=1"),
        ("#pound", "#pound "),
        ("# the base", "# the best"),
        ("  # the base", ""),
        ("euro=1", "\n# Why?\neuro=1"),
        ("\ndef total", "\n# Mine.\ndef total"),
        ("Adds up", "Sums"),
        ("# Yesterday's.", "# Yesterday's.  # noqa"),
        ("\n    return ", "\n        return "),
        ("\n\n# intopy-map", "\n# Mine.\n# intopy-map"),
        ("def total", "def def total"),
        ("def total", "\0def total"),
        ("|", "|x"),
        pytest.param("euro=1", "euro=1" + "+1" * 20_000, id="deep"),
    ],
)
def test_an_edit_is_never_taken_for_layout(old, new):
    text = library.transpile(SHOP, name="shop.lua")
    assert old in text
    edited = new.join(text.rsplit(old, 1)) if old == "|" else text.replace(old, new, 1)
    assert outputs.is_edited(edited.encode(), text.encode())
    assert not outputs.is_fresh(edited.encode(), text.encode())


@pytest.mark.parametrize("ending", ["x = 1\n", "# Mine.\n"])
@pytest.mark.parametrize("gap", ["\n", "  "])
def test_so_is_anything_after_the_map(gap, ending):
    text = library.transpile(SHOP, name="shop.lua")
    assert outputs.is_edited(f"{text[:-1]}{gap}{ending}".encode(), text.encode())


def test_moving_a_comment_to_another_statement_is_an_edit():
    text = library.transpile("-- one\na = 1\nb = 2", name="a.lua")
    lines = text.split("\n")
    at = lines.index("# one")
    lines[at : at + 2] = lines[at + 1], lines[at]
    assert outputs.is_edited("\n".join(lines).encode(), text.encode())


def test_a_byte_order_mark_is_no_edit():
    write({"src/a.lua": "print(pcall(require, 'b'))", "src/b.lua": "\nerror('no')"})
    output_of(intopy("transpile", "src", "-o", "out"))
    before = python("out/a.py")
    write({"out/b.py": "\ufeff" + Path("out/b.py").read_text().replace("\n", "\r\n")})
    assert python("out/a.py") == before == (0, "false\t./b.lua:2: no\n", "")
    output_of(intopy("transpile", "src", "-o", "out", "--check"))


def test_an_edited_file_can_be_adopted():
    write({"src/main.lua": "print(require('b').n)", "src/b.lua": "return {n = 1}"})
    transpile = ["transpile", "src", "-o", "out"]
    output_of(intopy(*transpile))
    write({"out/b.py": Path("out/b.py").read_text().replace("n=1", "n=2")})
    status, _, errors = intopy(*transpile, "--check")
    assert status == 1
    assert "b.py is edited; to keep it for good" in errors and "stale" not in errors

    text = Path("out/b.py").read_text().replace("Generated", "Originally generated", 1)
    adopted = "# Our licence.\n" + text.partition("# intopy-map")[0]
    write({"out/b.py": adopted, "src/b.lua": "return {n = 3}"})
    for option in ("--check", "--force"):
        assert intopy(*transpile, option)[::2] == (
            0,
            "intopy: 2 files: 1 up to date, 1 adopted\n",
        )
        status, _, errors = intopy("transpile", "src/b.lua", "-o", "out/b.py", option)
        assert status == 0 and "b.py is adopted" in errors
    Path("src/b.lua").unlink()
    output_of(intopy(*transpile, "--check"))
    assert Path("out/b.py").read_text() == adopted
    assert output_of(python("out/main.py")) == "2\n"
    assert output_of(python("-c", "import b; print(b.n)", cwd="out")) == "2\n"


def test_golden_passes_reformatted_and_adopted_records():
    write({"cases/a.lua": "print('a')", "cases/b.lua": "print('b')"})
    output_of(intopy("golden", "cases", "--update"))
    a, b = Path("cases/a.py"), Path("cases/b.py")
    a.write_text(a.read_text().replace('"', "'"))
    b.write_text(b.read_text().replace("Generated", "Originally generated"))
    before = a.read_text(), b.read_text()
    assert "2 passed" in output_of(intopy("golden", "cases", "--update", "--force"))
    assert (a.read_text(), b.read_text()) == before


def test_nobody_is_told_to_delete_an_edited_orphan():
    write({"src/a.lua": "", "src/b.lua": "return 1"})
    output_of(intopy("transpile", "src", "-o", "out"))
    write({"out/b.py": Path("out/b.py").read_text() + "# Mine.\n"})
    Path("src/b.lua").unlink()
    errors = intopy("transpile", "src", "-o", "out", "--check")[2]
    assert "b.py has no source in src; it is edited: to keep it" in errors


@pytest.mark.parametrize("version", ["map_1", "map_2"])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("shop.lua", "shop.lua:3: attempt to perform arithmetic on a nil value (field"),
        ("sum.monkey", "sum.monkey:2:5: type mismatch: INTEGER + STRING"),
    ],
)
def test_stored_files_keep_their_positions(version, source, message):
    """Those of version 2 went through ruff, under Python 3.11."""
    name = Path(source).with_suffix(".py").name
    shutil.copy(STORED / version / f"{name}.txt", name)
    assert message in "".join(python(name)[1:])
    write({source: ""})
    assert intopy("transpile", source, "-o", name) == (0, "", "")


def test_a_file_with_the_first_version_of_the_map_is_fresh_until_reformatted():
    old = (STORED / "map_1/shop.py.txt").read_bytes()
    new = (STORED / "map_2/shop.py.txt").read_bytes()
    assert outputs.is_fresh(old, new)
    reformatted = old.replace(b'"', b"'")
    assert not outputs.is_fresh(reformatted, new)
    assert not outputs.is_edited(reformatted, new)
    assert outputs.is_edited(reformatted.replace(b"250", b"251"), new)
    assert outputs.is_edited(old[:-1] + b"  # Mine.\n", new)
