"""The commonest cases of dynamic operations, which `intopy build` compiles in.

Compiled code pays more to call the interpreted runtime than a usual case takes. So each
function here has the results of the runtime's that it is named for, and calls that for
every other case. They gain nothing when interpreted, and hold none of Lua's state.

An instance of a ported class is *bare* while it has no stand-in. Making one costs much,
so a value that only goes from one of these functions to another may stay bare.
"""
