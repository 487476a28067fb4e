"""LuaJIT's `bit` table."""

from intopy.runtime.lua.library.numbers import bits

arshift = bits.signed_sign_shift
band = bits.signed_and
bnot = bits.signed_not
bor = bits.signed_or
bswap = bits.bswap
bxor = bits.signed_xor
lshift = bits.signed_left_shift
rol = bits.signed_left_rotation
ror = bits.signed_right_rotation
rshift = bits.signed_right_shift
tobit = bits.tobit
tohex = bits.tohex
