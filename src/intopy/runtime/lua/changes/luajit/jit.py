"""LuaJIT's `jit` table. `open_modules` adds each state's `opt`."""

from intopy.runtime.lua.library.older import luajit

arch = luajit.processor()
attach = flush = off = on = luajit.ignore
os = luajit.system()
status = luajit.status
version = "LuaJIT 2.1.0"
version_num = 20100
