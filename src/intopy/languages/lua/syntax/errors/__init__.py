"""The wording of Lua's compile-time errors, loaded only once a source has one."""
