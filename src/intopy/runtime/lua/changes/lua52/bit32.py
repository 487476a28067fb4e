"""Lua 5.2's `bit32` table."""

from intopy.runtime.lua.library.numbers import bits

arshift = bits.unsigned_sign_shift
band = bits.unsigned_and
bnot = bits.unsigned_not
bor = bits.unsigned_or
btest = bits.btest
bxor = bits.unsigned_xor
extract = bits.extract
lrotate = bits.unsigned_left_rotation
lshift = bits.unsigned_left_shift
replace = bits.replace
rrotate = bits.unsigned_right_rotation
rshift = bits.unsigned_right_shift
