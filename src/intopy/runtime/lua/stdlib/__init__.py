"""What Lua's standard library contains, under Lua's names. Generated files import it.

The basic functions are here, and each library table is a submodule. Every name in one
of these modules is a member, unless it is a module. A name that is a keyword of
Python's ends in an underscore.

To add a function, define it in a module of `library` and list it in that module's
`__all__`. Only a name that would hide something there needs a line here.
"""

from intopy.runtime.lua.library import base, errors, packages
from intopy.runtime.lua.library.base import *
from intopy.runtime.lua.library.errors import *
from intopy.runtime.lua.library.garbage_collection import *
from intopy.runtime.lua.library.loading import *
from intopy.runtime.lua.operations import loops

_VERSION = "Lua 5.4"
assert_ = errors.lua_assert
ipairs = loops.ipairs
next = loops.lua_next
pairs = loops.pairs
print = base.lua_print
require = packages.require
type = base.lua_type
