import os

from command_line import output_of, python

SCRIPTS = r"""
import sys
if sys.argv[1] == "intopy":
    import intopy.lua
    intopy.lua.stand_in_for_lupa()
import fakeredis, redis
from fakeredis.commands_mixins.scripting_mixin import LUA_MODULE
assert LUA_MODULE.LuaRuntime.__module__.startswith(sys.argv[1])

server = fakeredis.FakeRedis()
for script in [
    "return {KEYS[1], ARGV[1], 1.9, true, false, {2}}",
    "redis.call('SET', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[1])",
    "redis.call('HSET', 'h', 'a', 1, 'b', 2) return redis.call('HGETALL', 'h')",
    "return redis.call('GET', 'absent') == false",
    "return redis.pcall('INCR', KEYS[1])",
    "return redis.call('INCR', KEYS[1])",
    "return {pcall(redis.call, 'NOPE') and 1 or 0}",
    "return redis.status_reply('FINE')",
    "return redis.error_reply('BAD thing')",
    "return cjson.encode(cjson.decode('[1,null,{\"a\":\"\\\\u00e9\"}]'))",
    "return {bit.band(12, 10), redis.sha1hex('')}",
    "\nreturn bit.band({})",
    "\n\nreturn missing",
    "leaked = 1",
    "error('mine')",
    "return os.execute == nil and load('return 1')()",
]:
    try:
        print(server.eval(script, 1, "key", b"\xff\0"))
    except redis.ResponseError as error:
        print("error:", str(error).partition("stack traceback")[0].strip())

server.function_load(
    "#!lua name=lib\n"
    "redis.register_function('twice', function(keys, args) return args[1] * 2 end)"
)
print(server.fcall("twice", 0, 21))
lock, rival = server.lock("job", timeout=100), server.lock("job")
print(lock.acquire(), rival.acquire(blocking=False), lock.extend(100), lock.reacquire())
print(lock.release(), rival.acquire(blocking=False))
"""


def test_scripts_give_what_they_give_on_lupa():
    environment = os.environ | {"FAKEREDIS_LUA_VERSION": "5.4"}
    ours, theirs = (
        output_of(python("-c", SCRIPTS, runtime, env=environment)).splitlines()
        for runtime in ("intopy", "lupa")
    )
    assert ours == theirs
    assert ours[-3:] == ["42", "True False True True", "None True"]
