"""Random whole programs whose tables are mostly lists, records and maps.

Now and then a program does something that only a real table can, or fails on nil.
"""

import random
from contextlib import contextmanager
from typing import NamedTuple

from dialects import LUA_54

PRELUDE = """local function note(a, b)
  if #arg > 2000 then error('verbose') end
  arg[#arg + 1] = ' ' .. tostring(a) .. ' ' .. tostring(b)
end
local fuel = 40"""
SCALARS = ("integer", "integer", "string", "string", "float", "boolean", "mixed")
FIELDS = ("x", "y", "name", "next", "list", "from", "self", "count", "_id", "Value")
NAMES = ("item", "node", "list", "dict", "row", "a", "none", "record", "enumerate")


class Container(NamedTuple):
    kind: str
    item: object


class Record:
    def __init__(self):
        self.fields, self.optional = {}, set()


class Function(NamedTuple):
    name: str
    parameters: list
    results: list


def program(seed, is_portable=True, dialect=LUA_54):
    """Unless it is portable, it may show the order of `pairs` or a border in a gap."""
    return dialect.respell(_Writer(seed, is_portable).write())


class _Writer:
    def __init__(self, seed, is_portable):
        self.random = random.Random(seed)
        self.is_portable = is_portable
        self.oddness = self.random.choice([0, 0.01, 0.04])
        self.lines, self.variables, self.functions = [PRELUDE], [], []
        self.count = self.depth = 0
        # The loops around over a map, which must then get no new key.
        self.walks = 0
        self.sorts = []
        for _ in range(self.random.randint(2, 5)):
            self.sorts.append(self.new_sort())

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *options):
        return self.random.choice(options)

    def any_sort(self, tables=0.5):
        return self.pick(*self.sorts if self.sorts and self.chance(tables) else SCALARS)

    def new_sort(self):
        if self.chance(0.6):
            return Container(self.pick("list", "list", "map"), self.any_sort())
        record = Record()
        for name in self.random.sample(FIELDS, self.random.randint(1, 4)):
            is_link = record.fields and self.chance(0.15)
            record.fields[name] = record if is_link else self.any_sort(0.3)
            if is_link or self.chance(0.1):
                record.optional.add(name)
        return record

    def write(self):
        for sort in self.sorts:
            self.declare(sort)
        for _ in range(self.random.randint(8, 16)):
            self.pick(self.statement, self.define, *[self.protected] * 3)()
        for name, sort in [*self.variables]:
            with self.block("note(pcall(function()", "end))"):
                self.show(name, sort)
        return "\n".join(self.lines) + "\n"

    def fresh(self):
        self.count += 1
        name = self.pick(*NAMES)
        is_free = all(name != each for each, _ in self.variables)
        return name if is_free and self.chance(0.5) else f"{name}{self.count}"

    @contextmanager
    def block(self, opening, ending="end", *variables):
        size, functions = len(self.variables), len(self.functions)
        self.lines.append(opening)
        self.variables += variables
        self.depth += 1
        yield
        self.depth -= 1
        del self.variables[size:], self.functions[functions:]
        self.lines.append(ending)

    # Expressions.

    def place(self, wanted, depth=2):
        """A variable or a part of one that suits a test, with its sort."""
        found, level = [], [*self.variables]
        for _ in range(depth + 1):
            found += [each for each in level if wanted(each[1])] * 2
            level = [part for each in level for part in self.parts(*each)]
            found += found
        return self.pick(*found) if found else (None, None)

    def parts(self, text, sort):
        if type(sort) is Record:
            return [(f"{text}.{name}", each) for name, each in sort.fields.items()]
        if type(sort) is Container:
            return [(f"{text}[{self.key(text, sort)}]", sort.item)]
        return []

    def key(self, text, sort):
        wanted = "integer" if sort.kind == "list" else "string"
        names = [name for name, each in self.variables[-4:] if each == wanted]
        if self.chance(self.oddness):
            return self.pick("1.0", "true", "'1'", "0", "-1", "math.mininteger")
        if sort.kind == "map":
            return self.pick("'a'", "'b'", "'k' .. fuel % 3", *names)
        offset = [f"{name} {self.pick('+', '-')} 1" for name in names]
        return self.pick(
            "1", "1", "2", f"#{text}", f"fuel % #{text} + 1", *names, *offset
        )

    def value(self, sort, depth=2):
        if self.chance(self.oddness / 2):
            return "nil" if not self.is_portable or type(sort) is not str else "0"
        calls = [it for it in self.functions if it.results[:1] == [sort]]
        if calls and depth and not self.walks and self.chance(0.25):
            return f"({self.call(self.pick(*calls), depth - 1)})"
        text, _ = self.place(lambda each: each == sort)
        if text and self.chance(0.4):
            is_sure = text.isidentifier() or not self.is_portable and self.chance(0.2)
            return text if is_sure else f"({text} or {self.literal(sort, 0)})"
        if depth and self.chance(0.08):
            arms = self.value(sort, depth - 1), self.value(sort, depth - 1)
            return f"({self.condition()} and {arms[0]} or {arms[1]})"
        return self.literal(sort, depth)

    def literal(self, sort, depth):
        inner = max(depth - 1, 0)
        if type(sort) is Record:
            fields = [
                f"{name} = {self.value(each, inner)}"
                for name, each in sort.fields.items()
                if name not in sort.optional or (depth and self.chance(0.5))
            ]
            return "{" + ", ".join(self.random.sample(fields, len(fields))) + "}"
        if type(sort) is Container:
            keys = ["a = ", "b = ", "['c d'] = "] if sort.kind == "map" else [""] * 3
            count = self.pick(0, 1, 2, 2, 3) if depth else self.pick(0, 1)
            items = [key + self.value(sort.item, inner) for key in keys[:count]]
            # A list with a gap may have any of its borders as its length.
            items = [it for it in items if it != "nil" or not self.is_portable]
            return "{" + ", ".join(items) + "}"
        if sort == "mixed":
            return self.literal(self.pick("integer", "string", "boolean"), depth)
        if sort == "integer" and depth:
            text, _ = self.place(lambda each: _is(each, "list"), 1)
            other, _ = self.place(lambda each: each == "integer")
            if self.chance(0.5) and (text or other):
                options = [f"#{text}"] if text else []
                options += [f"({other} * 3 + {self.value(sort, 0)})"] if other else []
                return self.pick(*options)
        if sort == "string" and depth and self.chance(0.3):
            return f"('k' .. {self.value('integer', inner)} % 3)"
        return self.pick(
            *{
                "integer": ["0", "1", "2", "3", "7", "math.maxinteger"],
                "string": ["'a'", "'b'", "''", "'é'", "'k1'"],
                "float": ["0.5", "2.0", "3"],
                "boolean": ["true", "false"],
            }[sort]
        )

    def condition(self):
        text, sort = self.place(lambda each: type(each) is not str)
        other, _ = self.place(lambda each: each == sort)
        if text is None or self.chance(0.4):
            return f"fuel % {self.pick(2, 3)} == 0"
        if type(sort) is Record or self.chance(self.oddness * 5):
            return self.pick(text, f"not {text}", f"{text} == {other}")
        return self.pick(text, f"{text} ~= nil")

    def call(self, function, depth):
        arguments = [self.value(sort, depth) for sort in function.parameters]
        if self.chance(self.oddness * 2):
            arguments = self.pick(arguments[:-1], [*arguments, "fuel"])
        return f"{function.name}({', '.join(arguments)})"

    # Statements.

    def statements(self):
        for _ in range(self.random.randint(1, 3)):
            self.statement()

    def statement(self):
        simple = [self.declare, self.store, self.change, self.change, self.log]
        nested = [self.loop, self.loop, self.fill, self.branch, self.use_function]
        if self.chance(self.oddness):
            self.misuse()
        else:
            self.pick(*simple, *nested if self.depth < 3 else ())()

    def protected(self):
        with self.block("note(pcall(function()", "end))"):
            self.statements()

    def branch(self):
        with self.block(f"if {self.condition()} then"):
            self.statements()

    def declare(self, sort=None):
        sort, name = sort or self.any_sort(0.8), self.fresh()
        self.lines.append(f"local {name} = {self.value(sort)}")
        self.variables.append((name, sort))

    def define(self):
        sorts = [self.any_sort(0.7) for _ in range(self.random.randint(0, 2))]
        results = [self.any_sort() for _ in range(self.pick(0, 1, 1, 1, 2))]
        names = [f"{self.fresh()}_{at}{self.count}" for at in range(len(sorts))]
        self.count += 1
        function = Function(f"f{self.count}", sorts, results)
        opening = f"local function {function.name}({', '.join(names)})"
        with self.block(opening, "end", *zip(names, sorts, strict=True)):
            self.lines.append("fuel = fuel - 1 if fuel < 0 then error('tired') end")
            self.statements()
            self.lines.append(f"return {', '.join(map(self.value, results))}")
        self.functions.append(function)
        with self.block("note(pcall(function()", "end))"):
            self.use_function(function)

    def use_function(self, function=None):
        if self.walks or not self.functions:
            return
        function = function or self.pick(*self.functions)
        names = [
            f"r{at}{self.fresh()}{self.count}" for at in range(len(function.results))
        ]
        call = self.call(function, 1)
        self.lines.append(f"local {', '.join(names)} = {call}" if names else call)
        self.variables += zip(names, function.results, strict=True)

    def target(self):
        """A place that can take a value, and leaves no gap in portable code."""
        text, sort = self.place(lambda each: type(each) is not str, 1)
        if type(sort) is Record or _is(sort, "map") and not self.walks:
            return self.pick(*self.parts(text, sort))
        if _is(sort, "list") and self.chance(0.15):
            return (
                self.parts(text, sort)[0]
                if not self.is_portable
                else (
                    f"{text}[1]",
                    sort.item,
                )
            )
        return (
            (text, sort) if text and text.isidentifier() and self.chance(0.3) else None
        )

    def store(self):
        targets = [it for _ in range(self.pick(1, 1, 2)) if (it := self.target())]
        if targets:
            values = ", ".join(self.value(sort) for _, sort in targets)
            self.lines.append(f"{', '.join(text for text, _ in targets)} = {values}")

    def change(self):
        text, sort = self.place(lambda each: type(each) is Container, 1)
        if text is None:
            return
        value = self.value(sort.item)
        if sort.kind == "map":
            key = self.key(text, sort)
            options = [
                f"{text}[{key}] = nil",
                f"{text}[{key}] = {text}[{key}] or {value}",
            ]
            self.lines.append(self.pick(*options[: 1 if self.walks else 2]))
            return
        options = [f"table.insert({text}, {value})"] * 2
        options += [f"table.insert({text}, 1, {value})"]
        # A call could shorten the list after its length was taken.
        if not self.is_portable or "(f" not in value:
            options += [f"{text}[#{text} + 1] = {value}"] * 4
        if sort.item in ("integer", "string") and self.is_portable:
            options += [f"note(table.concat({text}, ','))"]
            options += [f"pcall(function() table.sort({text}) end)"] * (
                not self.oddness
            )
        if self.chance(0.25):
            options = [f"{text}[#{text}] = nil", f"table.remove({text}, 1)"]
            options += [f"note(table.remove({text}) == nil)"]
        self.lines.append("fuel = fuel - 1 if fuel > 0 then")
        self.lines.append(self.pick(*options) + " end")

    def fill(self):
        sort = self.pick(*self.sorts)
        if not _is(sort, "list"):
            return
        name, first = self.fresh(), self.pick(1, 1, 2)
        items = self.value(sort.item, 0) if first == 2 else ""
        self.lines.append(f"local {name} = {{{items}}}")
        counter = f"i{self.count}"
        if not self.is_portable and self.chance(0.3):
            self.variables.append((name, sort))
            self.statement()
        opening = f"for {counter} = {first}, {self.pick(0, 3, 2.5)} do"
        with self.block(opening, "end", (counter, "integer")):
            if self.chance(0.3):
                self.statement()
            if _is(sort.item, "list") and self.chance(0.7):
                item = self.value(sort.item.item)
                self.lines.append(f"{name}[{counter}] = {{}}")
                self.lines.append(f"for j = 1, 2 do {name}[{counter}][j] = {item} end")
            else:
                self.lines.append(f"{name}[{counter}] = {self.value(sort.item)}")
            self.show(f"{name}[{counter} - {self.pick(0, 0, 1)}]", sort.item, 0)
        self.variables.append((name, sort))

    def loop(self):
        text, sort = self.place(lambda each: type(each) is Container, 1)
        if text is None:
            return
        item, key = self.fresh(), f"k{self.count}"
        if sort.kind == "map":
            if self.is_portable:
                self.show(text, sort)
                return
            with self.block(f"for {key}, {item} in pairs({text}) do"):
                self.variables += [(key, "string"), (item, sort.item)]
                self.walks += self.chance(0.7)
                self.log()
                self.statement()
            self.walks = 0
        elif self.chance(0.5):
            opening = f"for {key}, {item} in ipairs({text}) do"
            with self.block(opening, "end", (key, "integer"), (item, sort.item)):
                self.statements()
        else:
            bounds = self.pick("1, #T", "2, #T", "1, #T - 1", "#T, 1, -1", "0, #T + 1")
            with self.block(f"for {key} = {bounds.replace('T', text)} do"):
                self.variables.append((key, "integer"))
                if self.chance(0.3):
                    self.statement()
                offset = self.pick("", "", " + 1", " - 1")
                self.show(f"{text}[{key}{offset}]", sort.item, 1)
                if self.chance(0.3):
                    store = f"{text}[{key}] = {self.literal(sort.item, 0)}"
                    test = f"{text}[{key}] ~= nil" if self.is_portable else "true"
                    self.lines.append(f"if {test} then {store} end")

    def log(self):
        text, sort = self.place(lambda each: True)
        self.show(text, sort, 1)

    def show(self, text, sort, depth=3):
        if type(sort) is str:
            self.lines.append(f"note({text})")
        elif not depth:
            self.lines.append(f"note({text} == nil)")
        elif type(sort) is Record:
            for name, each in sort.fields.items():
                is_checked = name in sort.optional
                with self.block(f"if {text}.{name} then" if is_checked else "do"):
                    self.show(f"{text}.{name}", each, depth - 1)
        elif sort.kind == "list":
            with self.block(f"for _, v{depth} in ipairs({text}) do"):
                self.show(f"v{depth}", sort.item, depth - 1)
        else:
            self.lines.append(f"do local n = 0 for k in pairs({text}) do")
            self.lines.append("n = n + #k + 1 end note(n) end")

    def misuse(self):
        text, sort = self.place(lambda each: type(each) is not str, 1)
        if text is None:
            return
        uses = ["note(type(T))", "note(next(T) == nil)", "note(rawlen(T))", "G = T"]
        uses += ["T[100] = 1", "note(T.absent)", "note(select('#', T))", "note(T + 1)"]
        uses += ["do local either = fuel > 9 and T or 1 note(either == 1) end"]
        uses += ["setmetatable(T, {__index = {absent = 1}})", "note(T .. '')", "T()"]
        self.lines.append(
            f"pcall(function() {self.pick(*uses).replace('T', text)} end)"
        )


def _is(sort, kind):
    return type(sort) is Container and sort.kind == kind
