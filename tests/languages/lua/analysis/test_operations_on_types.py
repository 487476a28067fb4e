"""Each operator's type holds the values that real Lua computes."""

import itertools

import pytest
from lupa import lua54

from intopy.analysis import ranges
from intopy.analysis.ranges import COUNTER, SMALL
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.lattice import (
    ANY,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NEVER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Type,
)

BINARY = primitives_of().binary
BOUNDS = [MIN_INTEGER, -(2**59), -70, -1, 0, 1, 5, 64, SMALL, COUNTER, MAX_INTEGER]
SPANS = list(itertools.combinations_with_replacement(BOUNDS, 2))


def samples(low, high):
    return {low, high, (low + high) // 2, min(max(low, 1), high)}


@pytest.mark.parametrize(
    "operator", ["+", "-", "*", "//", "%", "&", "|", "~", "<<", ">>"]
)
def test_integer_results_lie_in_their_range(operator):
    compute = lua54.LuaRuntime().eval(f"function(a, b) return a {operator} b end")
    for left, right in itertools.product(SPANS, SPANS):
        first, second = (
            Type(INTEGER, *ranges.between(*each)) for each in (left, right)
        )
        result = BINARY[operator].typing(first, second, False)
        is_exact = operator in "+-*" and operations.cannot_overflow(
            operator, first, second
        )
        assert result.kinds == INTEGER
        for a, b in itertools.product(samples(*left), samples(*right)):
            if b or operator not in ("//", "%"):
                value = compute(a, b)
                assert result.low <= value <= result.high, (a, b)
                assert not is_exact or value == eval(f"{a} {operator} {b}")


def test_only_small_steps_keep_a_counter():
    counter, one = Type(INTEGER, 0, COUNTER), Type(INTEGER, 1, 1)
    assert ranges.add(counter, one).high == COUNTER
    assert ranges.add(one, counter).high == COUNTER
    assert ranges.add(counter, Type(INTEGER, 0, 1000)).high > COUNTER
    assert ranges.add(counter, counter).high > COUNTER
    assert ranges.add(ranges.between(0, COUNTER), one).high > COUNTER
    assert ranges.subtract(ranges.negate(counter), one).low == -COUNTER


def test_join_ignores_the_bounds_of_a_type_without_integers():
    small = Type(INTEGER, 1, 3)
    assert operations.join(Type(NIL), small) == Type(NIL | INTEGER, 1, 3)
    assert operations.join(small, Type(NIL)) == Type(NIL | INTEGER, 1, 3)
    assert operations.join(NEVER, small) == small
    assert operations.restrict(Type(NIL | INTEGER, 1, 3), NIL) == Type(NIL)


@pytest.mark.parametrize(
    ("operator", "left", "right", "in_whole_program", "otherwise"),
    [
        ("+", INTEGER, FLOAT, Type(FLOAT), Type(FLOAT)),
        ("/", INTEGER, INTEGER, Type(FLOAT), Type(FLOAT)),
        ("+", STRING, INTEGER, Type(NUMBER), ANY),
        ("+", NIL | FLOAT, INTEGER, Type(FLOAT), ANY),
        ("+", TABLE, INTEGER, ANY, ANY),
        ("|", FLOAT, INTEGER, Type(INTEGER), ANY),
        ("..", NUMBER, STRING, Type(STRING), Type(STRING)),
        ("..", NIL | STRING, STRING, Type(STRING), ANY),
    ],
)
def test_metamethods_may_give_anything(
    operator, left, right, in_whole_program, otherwise
):
    assert BINARY[operator].typing(Type(left), Type(right), True) == in_whole_program
    assert BINARY[operator].typing(Type(left), Type(right), False) == otherwise
