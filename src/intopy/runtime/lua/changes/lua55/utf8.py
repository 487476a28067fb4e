"""What Lua 5.5 changes in `utf8`."""

from intopy.runtime.lua.library.strings import utf8_functions

offset = utf8_functions.offset_and_end
