"""Garbage must not wait for Python to count many objects, as each may be large."""

import weakref

from command_line import output_of, python

from intopy.runtime.lua import new_table
from intopy.runtime.lua.records import inherit
from intopy.runtime.lua.stdlib import setmetatable
from intopy.runtime.pausing import collector_paused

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
ENTITIES = """
from intopy.lua import LuaRuntime

lua = LuaRuntime()
lua.execute('''
  for i = 1, 8000 do
    local entity = {age = 0}
    entity.step = coroutine.wrap(function()
      while true do entity.age = entity.age + 1 coroutine.yield() end
    end)
    entity.step()
  end
''')
print(len(lua._bridge.state.coroutines) < 3000)
"""
RESUMING_FINALIZER = """
import gc
from intopy.lua import LuaRuntime

lua = LuaRuntime(full_library=True)
step = lua.eval('''coroutine.wrap(function()
  local list = {count = 0}
  while true do list = {count = list.count + 1} coroutine.yield(list.count) end
end)''')

class Cycle:
    def __del__(self):
        step()

gc.disable()
for _ in range(20):
    cycle = Cycle()
    cycle.itself = cycle
    del cycle
    lua.execute("collectgarbage()")
print(step())
"""


def test_a_main_program_that_makes_few_objects_still_frees_its_cycles():
    assert output_of(python("-c", SLOW_PROGRAM)) == "None\n"


def test_a_parent_of_one_object_is_freed_with_it():
    with collector_paused():
        parent = new_table(x=1)
        child = inherit(setmetatable, new_table(), parent=parent)
        watched = weakref.ref(parent)
        assert child["x"] == 1
        del parent, child

        assert watched() is None


def test_dropped_owners_of_suspended_coroutines_are_freed_unasked():
    assert output_of(python("-c", ENTITIES)) == "True\n"


def test_a_finalizer_of_pythons_may_resume_a_coroutine_during_a_collection():
    assert output_of(python("-X", "dev", "-c", RESUMING_FINALIZER)) == "21\n"
