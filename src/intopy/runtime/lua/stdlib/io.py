"""Lua's `io` table. `open_standard_files` adds each state's three files."""

from intopy.runtime.lua.library.system import files
from intopy.runtime.lua.library.system.files import *

input = files.io_input
open = files.io_open
output = files.io_output
type = files.io_type
