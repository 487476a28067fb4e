"""Garbage must not wait for Python to count many objects, as each may be large."""

import weakref

from command_line import output_of, python

from intopy.host.pausing import collector_paused
from intopy.runtime.lua import new_table
from intopy.runtime.lua.records import inherit
from intopy.runtime.lua.stdlib import setmetatable

SLOW_PROGRAM = """
import time, weakref
from intopy.runtime.main_program import run_main

class Cycle:
    def __init__(self):
        self.itself = self

def program():
    first, kept = weakref.ref(Cycle()), [[] for _ in range(300)]
    while first() is not None and len(kept) < 2000:
        kept.append([])
        time.sleep(0.02)
    print(first())
    return 0

run_main(program)
"""


def test_a_main_program_that_makes_few_objects_still_frees_its_cycles():
    assert output_of(python("-c", SLOW_PROGRAM)) == "None\n"


def test_a_parent_of_one_object_is_freed_with_it():
    with collector_paused():
        parent = new_table(x=1)
        heir = inherit(setmetatable, new_table(), parent=parent)
        watched = weakref.ref(parent)
        assert heir["x"] == 1
        del parent, heir

        assert watched() is None
