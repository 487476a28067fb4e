-- Hash, encrypt and encode a message: 32-bit and 64-bit integer arithmetic.
local base64 = require("plc.base64")
local bin = require("plc.bin")
local blake2b = require("plc.blake2b")
local chacha20 = require("plc.chacha20")
local md5 = require("plc.md5")
local sha2 = require("plc.sha2")

local SIZE = tonumber(arg[1]) or 17000

local message = ("plain text"):rep(SIZE)
local secret = chacha20.encrypt(("k"):rep(32), 1, ("n"):rep(12), message)
assert(base64.decode(base64.encode(secret)) == secret)
print(bin.stohex(md5.hash(secret)))
print(bin.stohex(sha2.sha256(secret)))
print(bin.stohex(blake2b.hash(secret)))
