"""UTF-8 as Lua has it: up to six bytes, surrogates included."""


def encode_code_point(code: int) -> str:
    if code < 0xD800:
        return chr(code).encode().decode("latin-1")
    followers = (code.bit_length() - 2) // 5
    lead = 0xFF80 >> followers & 0xFF | code >> 6 * followers
    shifts = range(6 * followers - 6, -1, -6)
    return bytes([lead, *[0x80 | code >> by & 0x3F for by in shifts]]).decode("latin-1")
