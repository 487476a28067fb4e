"""Programs of arithmetic near the edges of a double, for versions without integers.

The same expressions meet operands that are unknown, proven integers, counters and
growing sums, so that each of the compiler's forms is tried.
"""

import random

from dialects import DIALECTS

# Around zero, 2^30, 2^46, 10^14 and 2^53. Products of those in the middle land there.
INTEGERS = """0 0 1 2 3 7 10 255 65536 94906267 1073741823 2147483647 4294967296
    10000000 8388608 9999999999999 0x7ffffffffff"""
OTHERS = """0.5 2.0 1e14 99999999999999 70368744177663 9007199254740993 1e308 5e-324
    0.0 (2^53) (1/0) 0x8000000000000001"""
BIT_FUNCTIONS = ("band", "bor", "bxor", "lshift", "rshift", "arshift", "bnot")
PRELUDE = """\
local lines = arg
local function log(...)
  local row = {}
  for i = 1, select('#', ...) do
    local x = select(i, ...)
    if x ~= x then row[i] = 'nan'
    elseif type(x) == 'number' then row[i] = ('%.17g=%s='):format(x, tostring(x)) .. x
    else row[i] = tostring(x) end
  end
  lines[#lines + 1] = table.concat(row, ' ')
end
"""


class Generator:
    def __init__(self, seed, dialect):
        self.chance = random.Random(seed)
        self.bits = {"5.2": "bit32", "jit": "bit"}.get(dialect.version)

    def literal(self, others=0.2):
        chance = self.chance
        text = chance.choice((OTHERS if chance.random() < others else INTEGERS).split())
        return f"(-{text})" if chance.random() < 0.3 else text

    def expression(self, names, depth):
        chance = self.chance
        if depth == 0 or chance.random() < 0.15:
            return chance.choice(names) if chance.random() < 0.75 else self.literal()
        left, right = (self.expression(names, depth - 1) for _ in range(2))
        roll = chance.random()
        if roll < 0.74:
            return f"({left} {chance.choice('+++---****%%/')} {right})"
        if roll < 0.8:
            return chance.choice([f"(- {left})", f"({left} ^ 2)"])
        if roll < 0.84:
            return f"({left} < {right} and {self.literal()} or {left})"
        if roll < 0.92 and self.bits:
            name = chance.choice(BIT_FUNCTIONS)
            if "shift" in name:
                right = chance.choice(
                    [f"{self.bits}.bor({right}) % 40", "0", "8", "31"]
                )
            return f"{self.bits}.{name}({left}{'' if name == 'bnot' else ', ' + right})"
        if roll < 0.97:
            return f"math.{chance.choice(['floor', 'ceil', 'abs', 'modf'])}({left})"
        return f"math.{chance.choice(['fmod', 'min', 'max'])}({left}, {right})"

    def body(self, names):
        chance = self.chance
        first, last, step = chance.choice(
            [(0, 2, 1), (-1, 1, 1), (2, -2, -2), (0.1, 0.35, 0.1), (1, "n", 1)]
            + [(9999999999999, "1e14", 9999999999999 * 3 // 4), ("n", 0, -1)]
        )
        inner = [*names, "i", "i", "s", "k", "t.x"]
        pieces = [f"({self.expression(inner, chance.randint(1, 3))})" for _ in range(6)]
        return f"""
  local s, k, n = {self.literal()}, {self.literal(0)}, #text
  local t = {{x = {self.literal()}}}
  for i = {first}, {last}, {step} do
    s = {pieces[0]}
    k = k {chance.choice("+-*")} {chance.choice(["1", "i", "k", self.literal(0)])}
    t.x = t.x {chance.choice("+-*")} {pieces[1]}
    log(s, k, t.x, {pieces[2]}, {pieces[3]} <= {pieces[4]})
    local key = {pieces[5]}
    if key == key then log(key .. '', (next({{[key] = true}}))) end
  end"""

    def function(self, number):
        chance = self.chance
        # Only the calls of a local function show the types of its parameters.
        is_known = chance.random() < 0.5
        name = f"f{number}"
        lines = [f"local function {name}" if is_known else f"{name} = function"]
        lines[0] += f"(a, b, text){self.body(['a', 'b'])}\nend"
        others = chance.choice([0, 0, 0.4])
        for _ in range(5):
            lines.append(
                f"{name}({self.literal(others)}, {self.literal(others)}, 'ab')"
            )
        return "\n".join(lines)


def program(seed, dialect=DIALECTS["5.1"]):
    generator = Generator(seed, dialect)
    return PRELUDE + "\n".join(map(generator.function, range(3))) + "\n"
