"""A record's constructor makes the table that `new_table` would."""

import pytest

from intopy.runtime.lua import new_table
from intopy.runtime.lua.records import instance, record
from intopy.runtime.lua.tables.traversal import raw_pairs

# The names that a constructor itself uses must not clash with a field's.
NAMES = ["table", "f3", "kind", "f1", "function", "names", "cache", "fields", "a", "b"]


def fields_of(count):
    return {name: None if at == 2 else at for at, name in enumerate(NAMES[:count])}


def new_class():
    made = new_table()
    made["__index"] = made
    return made


def entries(fields):
    return [(name, value) for name, value in fields.items() if value is not None]


@pytest.mark.parametrize("count", range(len(NAMES) + 1))
def test_a_record_has_its_fields_in_order(count):
    fields = fields_of(count)
    table = record(*fields)(**fields)

    assert list(raw_pairs(table)) == entries(fields)
    assert table.meta_ is None


@pytest.mark.parametrize("count", range(len(NAMES) + 1))
def test_an_instance_has_its_fields_and_its_metatable(count):
    fields, metatable = fields_of(count), new_class()
    construct = instance(*fields)

    for _ in range(200):  # Enough for the metatable to get a class of its own.
        table = construct(metatable=metatable, **fields)
        assert list(raw_pairs(table)) == entries(fields)
        assert table.meta_ is metatable


@pytest.mark.parametrize("count", [0, 3, len(NAMES)])
def test_a_replaced_setmetatable_gets_a_plain_table(count):
    fields, metatable = fields_of(count), new_class()
    table, given = instance(*fields)(lambda *all: all, metatable=metatable, **fields)

    assert list(raw_pairs(table)) == entries(fields)
    assert table.meta_ is None and given is metatable
