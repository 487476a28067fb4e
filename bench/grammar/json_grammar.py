"""Times the JSON example against lark's LALR parser, and from 1 to 10 MB.

    python bench/grammar/json_grammar.py        (needs lark)

Both parsers build Python values, which are checked against `json.loads`.
"""

import json
import random
import time
import tracemalloc
from pathlib import Path

from lark import Lark, Transformer

import intopy

GRAMMAR = Path(__file__).parents[2] / "examples" / "grammars" / "json.gram"
LARK_GRAMMAR = r"""
?value: STRING -> string | INTEGER -> integer | FLOAT -> real
      | "{" (member ("," member)*)? "}" -> object
      | "[" (value ("," value)*)? "]" -> array
      | "true" -> true | "false" -> false | "null" -> null
member: STRING ":" value
STRING: /"[^"\\]*(?:\\.[^"\\]*)*"/
FLOAT.2: /-?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)/
INTEGER: /-?[0-9]+/
%ignore /[ \t\r\n]+/
"""


def lark_parser(unquote):
    """In its quickest form: the values are built as it parses, with no tree."""

    class Values(Transformer):
        object = dict
        array = list

        def string(self, children):
            return unquote(children[0])

        def integer(self, children):
            return int(children[0])

        def real(self, children):
            return float(children[0])

        def member(self, children):
            return unquote(children[0]), children[1]

        def true(self, _):
            return True

        def false(self, _):
            return False

        def null(self, _):
            return None

    options = {"parser": "lalr", "lexer": "basic", "transformer": Values()}
    return Lark(LARK_GRAMMAR, start="value", **options).parse


def document(megabytes: int) -> str:
    chance = random.Random(1)
    records, size = [], 0
    while size < megabytes * 10**6:
        record = {
            "id": len(records),
            "name": f"item {chance.getrandbits(40):x}",
            "price": round(chance.uniform(0, 1000), 2),
            "tags": chance.sample(["red", "green", "blue", "caf\xe9", "new"], 3),
            "place": {"x": chance.random(), "y": chance.random(), "note": None},
            "sold": chance.random() < 0.5,
        }
        records.append(json.dumps(record))
        size += len(records[-1]) + 2
    return "[" + ",\n".join(records) + "]"


def seconds(parse, text: str, runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        value = parse(text)
        times.append(time.process_time() - start)
        assert value == json.loads(text)
        del value
    return min(times)


def main() -> None:
    module = {"__name__": "json_parser"}
    exec(intopy.transpile(GRAMMAR.read_text(), "grammar"), module)
    text = document(1)
    ours = seconds(module["parse"], text)
    theirs = seconds(lark_parser(module["unquote"]), text)
    print(f"intopy {len(text) / ours / 1e3:,.0f} kB/s", end=", ")
    print(f"lark {len(text) / theirs / 1e3:,.0f} kB/s, ratio {theirs / ours:.1f}")
    for megabytes in (1, 3, 10):
        text = document(megabytes)
        each = seconds(module["parse"], text, 2) / megabytes
        tracemalloc.start()
        module["parse"](text)
        peak = tracemalloc.get_traced_memory()[1] / 1e6 / megabytes
        tracemalloc.stop()
        print(f"{megabytes:>2} MB: {each:.3f} s and {peak:.1f} MB at peak for each MB")


if __name__ == "__main__":
    main()
