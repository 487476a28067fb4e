"""What generated code calls for Lua 5.5, in place of Lua 5.4's helpers."""

from intopy.runtime.typed_lua import round_trips

format_number = round_trips.format_distinctly
