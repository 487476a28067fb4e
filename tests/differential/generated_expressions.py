"""Random Lua expressions. Each has a rough type, its sort, so most operations work."""

import random
from dataclasses import dataclass

SORTS = [
    "integer",
    "integer",
    "number",
    "string",
    "boolean",
    "list",
    "record",
    "object",
]
SMALL = ["0", "1", "1", "2", "3", "5", "7", "63", "64", "255", "(-1)", "(-4)", "1000"]
EDGES = [
    *("math.maxinteger", "math.mininteger", "0x7fffffffffffffff", "0x8000000000000000"),
    *("0xffffffff", "(1 << 53)", "9007199254740993", "(1 << 62)", "(-3037000500)"),
    *("99999999999999", "100000000000000", "2147483648", "94906267"),
]
FLOATS = ["0.5", "2.0", "(-0.0)", "0.0", "1e100", "1e308", "(-2.5)", "2^53", "2^63"]
FLOATS += ["(0/0)", "math.huge", "math.pi", "1e999"]
STRINGS = ["'a'", "'x'", "''", "'10'", "'0x10'", "' 2.5 '", "'a b'", "'{é}'", r"'\n\\'"]
KEYS = ["x", "y", "n", "items", "class", "__x", "meta_"]
ORDERS = ["<", "<=", ">", ">=", "==", "~="]
OPERATORS = ["+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>", ".."]


@dataclass
class Name:
    text: str
    sort: str
    is_writable: bool = True
    # For a function.
    parameters: tuple = ()
    results: tuple = ()
    escapes: bool = False


class Expressions:
    def __init__(self, seed, dialect):
        self.dialect = dialect
        self.random = random.Random(seed)
        self.noise = self.random.choice([0, 0, 0.005, 0.03])
        self.edginess = self.random.choice([0, 0.1, 0.4])
        self.leaks_tables = self.chance(0.6)
        self.names = []
        self.has_varargs = False

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        choice = self.random.choice(self.dialect.allowed(choices))
        return choice() if callable(choice) else choice

    def visible(self, sort):
        latest = {name.text: name for name in self.names}
        return [name for name in latest.values() if sort in (name.sort, None)][-6:]

    def variable(self, sort):
        names = self.visible(sort)
        return self.pick(*names).text if names else None

    def prefix(self, sort):
        return self.variable(sort) or f"({self.value(sort, 1)})"

    def fill(self, depth, *templates):
        """Picks a template, and fills each `$sort$` or `$@sort$` in it."""
        parts = self.pick(*templates).split("$")
        for index in range(1, len(parts), 2):
            parts[index] = self.hole(parts[index], depth)
        return "".join(parts)

    def hole(self, kind, depth):
        choices = {"key": KEYS, "order": ORDERS, "operator": OPERATORS, "small": SMALL}
        if kind in choices:
            return self.pick(*choices[kind])
        if kind == "values":
            return self.values(depth)
        if kind.startswith("@"):
            return self.prefix(kind[1:])
        return self.value(kind, depth)

    def value(self, sort, depth=2):
        if self.chance(self.noise):
            sort = "any"
        if self.chance(0.75 if depth <= 0 else 0.25) and (name := self.variable(sort)):
            return name
        if depth > 0 and self.chance(0.25) and (text := self.indirect(sort, depth - 1)):
            return text
        return getattr(self, sort)(depth - 1)

    def indirect(self, sort, depth):
        """A value by way of a call, a choice or an effect."""
        functions = [f for f in self.visible("function") if f.results[:1] == (sort,)]
        if functions and self.chance(0.7):
            return f"({self.call(self.pick(*functions), depth)})"
        targets = [n for n in self.visible(None) if n.is_writable and n.sort in SORTS]
        if targets and self.chance(0.25):
            target = self.pick(*targets)
            had_varargs, self.has_varargs = self.has_varargs, False
            effect = f"{target.text} = {self.value(target.sort, 0)}"
            result = self.value(sort, depth)
            self.has_varargs = had_varargs
            return f"(function() {effect} return {result} end)()"
        return self.fill(
            depth,
            f"($boolean$ and ${sort}$ or ${sort}$)",
            f"($any$ and ${sort}$ or ${sort}$)",
            f"(${sort}$ or ${sort}$)",
            f"traced(${sort}$)",
            f"(select(2, $any$, ${sort}$))",
            f"({{${sort}$}})[1]",
        )

    def call(self, function, depth):
        arguments = [self.value(sort, depth) for sort in function.parameters]
        if function.parameters[-1:] == ("any",) and self.chance(0.5):
            arguments.pop()
        if self.chance(0.15):
            arguments.append(self.values(depth))
        return f"{function.text}({', '.join(arguments)})"

    def values(self, depth):
        """An expression that may give any number of values."""
        if self.has_varargs and self.chance(0.5):
            return self.pick("...", "...", "select('#', ...)", "select(1, ...)")
        if self.chance(0.6) and (functions := self.visible("function")):
            return self.call(self.pick(*functions), depth - 1)
        return self.fill(
            depth - 1,
            *("pass()", "pass($any$, $any$)", "$any$", "table.unpack($list$, 1, 2)"),
            *(
                "$@string$:byte(1, 2)",
                "$@string$:find('a', 1, true)",
                "$@object$:both()",
            ),
            *(
                "math.modf($number$)",
                "pcall(error, $string$)",
                "$@string$:gsub('a', 'b')",
            ),
        )

    def integer(self, depth):
        if depth < 0:
            return self.pick(*(EDGES if self.chance(self.edginess) else SMALL))
        return self.fill(
            depth,
            *(f"($integer$ {operator} $integer$)" for operator in "++--**&|~"),
            *("($integer$ // ($integer$ | 1))", "($integer$ % ($integer$ | 1))"),
            *(
                "($integer$ // 3)",
                "($integer$ % 7)",
                "($integer$ % -5)",
                "(- $integer$)",
            ),
            *("($integer$ << $small$)", "($integer$ >> $small$)", "(~$integer$)"),
            *("($integer$ >> $integer$)", "($integer$ & 255)", "($integer$ + 1)"),
            *("#$@string$", "#$@list$", "($@list$[$integer$] or 0)", "$@record$.x"),
            *("math.abs($integer$)", "math.max($integer$, $integer$)", "$@object$.x"),
            *("math.min($integer$, 9)", "math.floor($integer$ % 99 / 2)", "$small$"),
            *("($@string$:byte() or 0)", "$@object$:get()", "$@object$:add($integer$)"),
            *("select('#', $values$)", "string.len($string$)", "($@record$.n or 1)"),
            *("(math.tointeger($number$) or 2)", "math.fmod($integer$, 3)"),
            *("rawlen($list$)", "math.ceil($integer$)", "$@object$.shared"),
            *(
                "floor($integer$ % 1000 * 0.25)",
                "math.ceil(math.sqrt($integer$ & 255))",
            ),
            *(
                "math.floor(-($integer$ % 9) / 3 + 0.5)",
                "math.max(1, byte('ab', 1, 2))",
            ),
            *("(string.unpack('<i2', 'abc'))", "($@string$:match('()a') or 0)"),
            *("(math.random(3) // 4)", "(math.random(2, 5) // 9)", "($small$ << 3)"),
            *("math.floor(math.random())", "(($integer$ * 31 + $integer$) & 0xffff)"),
            *(
                "(($integer$ & 7) & ($integer$ * $integer$))",
                "(($integer$ & 255) >> 2)",
            ),
            *("assert($integer$)", "(select(-1, $any$, $integer$))"),
            *("($integer$ * $small$ - $integer$)", "(($integer$ * 31 + 1) % 1000003)"),
            *("bit32.band($integer$, $integer$)", "bit32.lshift($integer$, $small$)"),
            *("bit.bxor($integer$, $integer$)", "bit.rshift($integer$, $small$)"),
            *("table.getn($list$)", "table.maxn($list$)"),
        )

    def number(self, depth):
        if depth < 0:
            return self.pick(*FLOATS, *SMALL[:6])
        return self.fill(
            depth,
            *(f"($number$ {operator} $number$)" for operator in "+-*/"),
            *(f"($integer$ {operator} $number$)" for operator in "+-*/"),
            *("($integer$ / $integer$)", "($number$ ^ 2)", "($number$ ^ $number$)"),
            *("($number$ // 2.0)", "(($number$ + 0.0) % $number$)", "(- $number$)"),
            *("(($number$ * 1.0) // $number$)", "($number$ % -1.5)", "($integer$ / 2)"),
            *("math.sqrt($number$)", "math.abs($number$)", "math.floor($number$)"),
            *("math.max($number$, $number$)", "math.min($number$, $integer$)"),
            *("(tonumber($string$) or 0.5)", "('10' + $number$)", "$integer$"),
        )

    def string(self, depth):
        if depth < 0:
            return self.pick(*STRINGS)
        return self.fill(
            depth,
            *("($string$ .. $string$):sub(-9)", "($integer$ .. ':' .. $integer$)"),
            *("('<' .. $integer$ .. $string$):sub(1, 30)", "type($any$)"),
            *(
                "($integer$ % 9 / 4 .. '')",
                "tostring(tonumber($integer$))",
                "tostring(not $any$)",
            ),
            *("$@string$:sub($small$, $small$)", "$@string$:upper()", "show($any$)"),
            *("string.sub($string$, $integer$)", "string.char($integer$ & 127)"),
            *(
                "('%d|%5s'):format($integer$, tostring(not $any$))",
                "$@string$:reverse()",
            ),
            *("table.concat($list$, ',', 1, 0)", "($@string$:match('%a+') or '')"),
            *("(math.type($number$) or '')", "string.rep('ab', $integer$ % 3)"),
            *(
                "(($boolean$ and 1.5 or 'a') .. $small$ .. '')",
                "('a' .. 1 .. '' .. 'b')",
            ),
            "(" + " .. ".join(["$small$", "'-'", "#$@string$", "0.5"] * 4) + ")",
        )

    def boolean(self, depth):
        if depth < 0:
            return self.pick("true", "false")
        return self.fill(
            depth,
            *("($integer$ $order$ $integer$)", "($@integer$ $order$ $small$)"),
            *("($number$ $order$ $number$)", "($integer$ $order$ $number$)"),
            *("($string$ $order$ $string$)", "($object$ $order$ $object$)"),
            *("($any$ == $any$)", "($any$ ~= nil)", "(false == $any$)", "(not $any$)"),
            *("($boolean$ and $boolean$)", "($boolean$ or $boolean$)"),
            *("($boolean$ == $boolean$)", "(type($@any$) == 'number')"),
            *("rawequal($any$, $any$)", "(not ($any$ and $any$ or $any$))"),
            "({0} == 'a' or {0} == '' or {0} == 'abc')".format(
                self.variable("string") or "'a'"
            ),
            "(not ({0} ~= 'a' and {0} ~= '10'))".format(self.variable("string") or 1),
        )

    def list(self, depth):
        return self.fill(
            depth,
            "{}",
            "{$integer$}",
            "{$integer$, $integer$, $small$}",
            "{$integer$}",
            "{$small$, 2}",
            "table.move({$integer$, 4}, 1, 2, 1, {})",
        )

    def record(self, depth):
        return self.fill(
            depth,
            *(
                "{x = $integer$}",
                "{x = $integer$, y = $any$}",
                "{n = 2, x = $integer$}",
            ),
            *("{$any$, x = $integer$, $any$}", "{[$string$] = $any$, x = $integer$}"),
            *(
                "{x = $integer$, $values$}",
                "{[1] = $any$, $any$, x = 1, x = $integer$}",
            ),
        )

    def object(self, depth):
        if depth < 0:
            return self.fill(depth, "new(Base, $small$)", "new(Derived, $small$)")
        return self.fill(
            depth,
            *("new(Base, $integer$)", "setmetatable({x = $integer$}, Derived)"),
            *("($object$ $operator$ $integer$)", "($small$ $operator$ $object$)"),
            *("(- $object$)", "($object$ + $object$)", "$@object$($any$)"),
        )

    def any(self, depth):
        if depth < 0 or self.chance(0.5):
            sorts = SORTS if self.leaks_tables else SORTS[:5]
            return self.pick(
                "nil", "false", *[lambda: self.value(self.pick(*sorts), 0)] * 6
            )
        escaping = [name.text for name in self.visible("function") if name.escapes]
        return self.fill(
            depth,
            *("($any$ and $any$)", "($any$ or $any$)", "($boolean$ and $any$)"),
            *(
                "($boolean$ or $any$)",
                "$@record$.$key$",
                "$@record$[$any$]",
                "($values$)",
            ),
            *("$@list$[$number$]", "$@object$.$key$", "proxy[$string$]", "#$@object$"),
            *(
                "rawget($object$, 'x')",
                "tonumber($string$)",
                "(next({$any$}))",
                "unset",
            ),
            *("(getmetatable($object$) == Base)", "$@string$.x", *escaping),
        )
