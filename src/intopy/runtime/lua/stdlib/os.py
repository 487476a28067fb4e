"""Lua's `os` table."""

from intopy.runtime.lua.library.system import dates, operating_system
from intopy.runtime.lua.library.system.dates import *
from intopy.runtime.lua.library.system.operating_system import *

exit = operating_system.os_exit
time = dates.os_time
