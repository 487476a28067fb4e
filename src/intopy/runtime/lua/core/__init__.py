"""Values, states, Lua's view of the stack, and errors."""
