"""CPython is slow wherever objects of one metatable differ in class or in form."""

import pytest

from intopy.runtime.lua import new_table
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import NO_ENTRIES
from intopy.runtime.lua.metatables.classes import Dynamic
from intopy.runtime.lua.records import instance

new_point = instance("x")


def new_class():
    made = new_table()
    made["__index"] = made
    return made


@pytest.fixture(autouse=True)
def few_eager_classes(monkeypatch):
    monkeypatch.setattr(current_state().classes, "eager_classes_left", 3)


def test_the_first_object_of_a_class_is_like_the_rest():
    metatable = new_class()
    points = [new_point(x=x, metatable=metatable) for x in range(20)]

    assert len({type(point) for point in points}) == 1
    assert all(point.hash_ is NO_ENTRIES for point in points)


def test_a_flood_of_metatables_gets_few_classes():
    points = [new_point(x=x, metatable=new_class()) for x in range(20)]

    assert sum(not isinstance(point, Dynamic) for point in points) == 3


def test_a_parent_of_only_data_gets_a_class_after_heavy_use():
    defaults = new_table(__index=new_table(y=1))

    assert isinstance(new_point(x=1, metatable=defaults), Dynamic)
