"""A ported module in which some functions stayed dynamic."""

from intopy.ported import LuaError, error_value, expect, open_module, require, to_lua
from intopy.runtime.lua import (
    Results,
    Value,
    add,
    call,
    fields,
    new_table,
)

_ENV = open_module()


def encode(value: object) -> str:
    return expect(call(fields(require("dkjson")).encode, to_lua(value)), str)


def decode(text: str) -> object:
    return expect(call(fields(require("dkjson")).decode, to_lua(text)), object)


def width(box: Value) -> Value:
    return fields(box).never_mentioned_elsewhere


def refuse(*_: Value) -> Results:
    raise LuaError("refusé")


def bump(box: Value, step: Value) -> None:
    table = fields(box)
    table.from_below = add(step, 1)


def caught(function: Value) -> Value:
    try:
        return call(function)
    except LuaError as problem:
        return error_value(problem)


kept = new_table(name="kept")
