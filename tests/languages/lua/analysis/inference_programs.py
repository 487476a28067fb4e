"""Random programs that end, and that mix the things which inference must keep apart."""

import random

INTEGERS = ["0", "1", "2", "3", "7", "63", "255", "(-1)", "(-4)", "1000", "(1 << 32)"]
EDGES = ["0x7fffffffffffffff", "0x8000000000000000", "(1 << 60)", "(1 << 56)"]
OTHERS = ["nil", "true", "false", "0.5", "2.0", "1e100", "(0/0)", "('3')", "('x')"]
OPERATORS = ["+", "+", "-", "-", "*", "//", "%", "/", "&", "|", "~", "<<", ">>"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "~="]
NUMERIC = ["math.floor", "math.ceil", "math.abs", "math.max", "math.min", "math.fmod"]
KEYS = ["1", "2", "'x'", "'y'", "2.0", "true"]

# Operators on the wrong values give odd results instead of ending the run.
HOOKS = """
local hooks = {}
for name in ("add sub mul idiv mod div band bor bxor shl shr unm bnot"):gmatch("%a+") do
  hooks["__" .. name] = function(a) return type(a) == "table" and "x" or 2.5 end
end
for name in ("concat len lt le eq index newindex call"):gmatch("%a+") do
  hooks["__" .. name] = function(a, b, c)
    for _, t in pairs({a, b, c}) do
      if type(t) == "table" then rawset(t, "x", false) rawset(t, 1, "item") end
    end
    return name == "len" and -3 or nil
  end
end
"""
EVERY_TYPE = (
    "for _, v in pairs({false, 1, print}) do debug.setmetatable(v, hooks) end\n"
)
NIL_TOO = "debug.setmetatable(nil, hooks)\n"


class Writer:
    """Names keep mostly to one sort of value, so that few operations fail."""

    def __init__(self, seed, is_open):
        self.random = random.Random(seed)
        self.noise = self.random.choice([0.02, 0.1, 0.3] if is_open else [0, 0.02])
        self.names = {"number": [], "table": [], "any": [], "function": []}
        self.labels = []
        self.count = 0

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def fresh(self, sort=None):
        self.count += 1
        name = f"v{self.count}"
        if sort:
            self.names[sort].append(name)
        return name

    def name(self, sort, otherwise):
        names = self.names[sort][-5:]
        return self.pick(*names) if names else otherwise

    def value(self, sort, depth=2):
        if sort == "any" or self.random.random() < self.noise:
            sort = self.pick("number", "table", "other")
        return getattr(self, sort)(depth - 1)

    def number(self, depth):
        def inner():
            return self.value("number", depth)

        if depth < 0 or self.random.random() < 0.3:
            literal = self.pick(*INTEGERS, *INTEGERS, *EDGES, "0.5")
            return self.pick(literal, self.name("number", literal))
        return self.pick(
            lambda: f"({inner()} {self.pick(*OPERATORS[:5])} {inner()})",
            lambda: f"({inner()} {self.pick(*OPERATORS)} {self.pick(*INTEGERS[1:])})",
            lambda: f"({inner()} {self.pick(*OPERATORS)} {inner()})",
            lambda: f"({self.pick('-', '~')}{inner()})",
            lambda: f"#{self.value('table', depth)}",
            lambda: f"({self.condition(depth)} and {inner()} or {inner()})",
            lambda: f"{self.pick(*NUMERIC)}({inner()}, {inner()})",
            lambda: f"math.floor({inner()} / {inner()})",
            lambda: f"(tonumber({self.value('any', depth)}) or 1)",
        )

    def table(self, depth):
        if depth < 0 or self.random.random() < 0.6:
            return self.name("table", "({})")
        first, second = self.value("any", depth), self.value("any", depth)
        return self.pick(
            "({})",
            f"({{{first}, {second}}})",
            f"({{x = {first}, y = {second}}})",
            f"({{x = {first}, [{self.pick(*KEYS)}] = {second}}})",
            lambda: f"({self.condition(depth)} and {self.table(0)} or {self.table(0)})",
        )

    def other(self, depth):
        if depth < 0:
            return self.pick(*OTHERS, *[self.name("any", "nil")] * 9)
        return self.pick(
            self.place,
            self.place,
            lambda: self.call(depth),
            lambda: self.condition(depth),
            lambda: f"({self.other(depth - 1)} or {self.value('any', depth)})",
            lambda: f"({self.number(depth - 1)} .. 'x'):{self.pick('byte', 'len')}()",
            lambda: f"{self.pick('next', 'table.remove')}({self.table(0)})",
        )

    def place(self):
        key = self.pick(*KEYS, self.name("number", "1"), "'x' .. ''")
        return f"{self.name('table', '({})')}[{key}]"

    def call(self, depth):
        count = self.random.randrange(4)
        values = [self.value(sort, depth) for sort in ("number", "table")]
        values += [self.value("any", depth) for _ in range(count)]
        return f"{self.name('function', 'assert')}({', '.join(values)})"

    def condition(self, depth=1):
        name, number = self.name("any", "nil"), self.name("number", "1")
        simple = self.pick(
            name,
            f"({name} == nil)",
            f"(type({name}) == '{self.pick('number', 'table', 'nil')}')",
            f"(math.type({number}) == 'integer')",
            lambda: f"({number} {self.pick(*COMPARISONS)} {self.number(depth - 1)})",
            lambda: f"({self.number(depth - 1)} {self.pick(*COMPARISONS)} {number})",
            lambda: f"({name} {self.pick('==', '~=')} {self.value('any', depth)})",
            "(math.random(2) == 1)",
        )
        if depth <= 0 or self.random.random() < 0.5:
            return simple
        joined = f"{self.pick('and', 'or', 'and not')} {self.condition(depth - 1)}"
        return f"({simple} {joined})"

    def block(self, depth, **declared):
        sizes = {sort: len(names) for sort, names in self.names.items()}
        for sort, name in declared.items():
            self.names[sort].append(name)
        lines = [self.statement(depth - 1) for _ in range(self.random.randint(2, 5))]
        for sort, size in sizes.items():
            del self.names[sort][size:]
        return "\n".join(lines)

    def statement(self, depth):
        simple = [self.local, self.assignment, self.assignment, self.effect]
        nested = [self.branch, self.loop, self.function, self.jumps]
        if depth > 0 and self.random.random() < 0.5:
            return self.random.choice(nested)(depth)
        return self.random.choice(simple)() + ";"

    def local(self):
        sort = self.pick("number", "table", "any")
        value = self.value(sort)
        return f"local {self.fresh(sort)} = {value}"

    def assignment(self):
        sort = self.pick("number", "number", "table", "any", "any")
        name = self.name(sort, "global")
        if sort == "number" and self.random.random() < 0.5:
            return f"{name} = {name} {self.pick(*OPERATORS[:5])} {self.number(0)}"
        if self.random.random() < 0.2:
            return f"{name}, {self.place()} = {self.value(sort)}, {self.value('any')}"
        return f"{name} = {self.value(sort)}"

    def effect(self):
        table = self.name("table", "{}")
        shown = ", ".join(self.name(sort, "1") for sort in ("number", "any", "table"))
        return self.pick(
            lambda: f"{self.place()} = {self.value('any')}",
            lambda: f"table.insert({table}, ({self.value('any')}))",
            lambda: self.call(1),
            lambda: self.pick(f"setmetatable({table}, hooks)", f"print(#{table})"),
            lambda: f"print({shown}, {self.place()}, {self.place()}, global)",
            lambda: f"if {self.condition()} and spend() then {self.jump()} end",
        )

    def jump(self):
        results = ", ".join(self.value("any") for _ in range(self.random.randrange(3)))
        return self.pick(f"return {results}", *self.labels * 3)

    def branch(self, depth):
        first = f"if {self.condition()} then\n{self.block(depth)}\n"
        second = f"elseif {self.condition()} then\n{self.block(depth)}\n"
        last = f"else\n{self.block(depth)}\n"
        return first + self.pick("", second) + self.pick("", last) + "end"

    def loop(self, depth):
        first, second = self.fresh(), self.fresh()
        bounds = ", ".join(self.number(1) for _ in range(self.pick(2, 3)))
        table, test = self.value("table"), self.condition()
        head, declared, tail = self.pick(
            (f"for {first} = {bounds} do", {"number": first}, "end"),
            (f"for {first}, {second} in ipairs({table}) do", {"any": second}, "end"),
            (f"for {first}, {second} in pairs({table}) do", {"any": first}, "end"),
            (f"while {test} do", {}, "end"),
            ("repeat", {}, f"until {test};"),
        )
        self.labels.append("break")
        body = self.block(depth, **declared)
        self.labels.pop()
        return f"{head} if not spend() then break end\n{body}\n{tail}"

    def jumps(self, depth):
        labels = [self.fresh(), self.fresh()]
        self.labels += [f"goto {label}" for label in labels]
        parts = [f"do {self.block(depth)} end" for _ in range(3)]
        del self.labels[-2:]
        return (
            f"do {parts[0]} ::{labels[0]}:: {parts[1]} ::{labels[1]}:: {parts[2]} end"
        )

    def function(self, depth):
        labels, self.labels = self.labels, []
        name = self.fresh("function")
        parameters = {sort: self.fresh() for sort in ("number", "table", "any")}
        body = self.block(depth, **parameters)
        result = self.pick(parameters["any"], parameters["table"], "...", self.call(0))
        self.labels = labels
        start = self.pick(f"local function {name}", f"local {name} function {name}")
        names = ", ".join(parameters.values())
        return (
            f"{start}({names}, ...) if not spend() then return end\n"
            f"{body}\nreturn {result} end\n{self.call(1)};"
        )


def program(seed, is_open):
    """An open program gives every type a metatable; any other is a whole program."""
    writer = Writer(seed, is_open)
    lines = [
        HOOKS + (EVERY_TYPE + NIL_TOO if is_open else ""),
        f"math.randomseed({seed}) local fuel = 0",
        "local function spend() fuel = fuel + 1 return fuel < 400 and fuel % 7 > 0 end",
    ]
    for _ in range(3):
        start = "\n".join(writer.local() + ";" for _ in range(5))
        lines.append(f"pcall(function()\n{start}\n{writer.block(3)}\nend)")
        for names in writer.names.values():
            names.clear()
    return "\n".join(lines)
