"""Random Lua programs that end. They log what they see in the table `arg`."""

import re
from contextlib import contextmanager

from dialects import LUA_54
from generated_expressions import SORTS, Expressions, Name

# A program takes only the parts that it mentions.
PRELUDE = {
    "show": """local function show(v)
        if v ~= v then return 'nan' end
        local t = type(v)
        if t == 'number' or t == 'string' or t == 'boolean' then
          return t:sub(1, 1) .. tostring(v)
        end
        return t
      end""",
    "note": """local log = arg local function note(...)
        local s = ''
        for i = 1, select('#', ...) do s = s .. ' ' .. show((select(i, ...))) end
        log[#log + 1] = s
      end""",
    "traced": "local function traced(v) note('traced', v) return v end",
    "pass": "local function pass(...) return ... end",
    "floor": "local floor = math and math.floor",
    "byte": "local byte = string.byte",
    "fuel": "local fuel = 60",
    "closer": """local function closer(v)
        return setmetatable({}, {__close = function(_, e) note('close', v, e) end})
      end""",
    "proxy": """local proxy = setmetatable({}, {
        __index = function(_, k) note('get', k) return k end,
        __newindex = function(_, k, v) note('set', k, v) end})""",
    "Base": """local Base = {shared = 1}
      Base.__index = Base
      function Base:get() return self.x end
      function Base:both() return self.x, self.y end
      function Base:add(n) self.x = self.x + n return self.x end""",
    "Derived": """local Derived = setmetatable({}, Base)
      Derived.__index = Derived
      for e in ([[add sub mul div idiv mod pow band bor bxor shl shr
                  concat unm call len lt le eq]]):gmatch('%a+') do
        Base['__' .. e] = function(a, b)
          note(e, a, b)
          if #e == 2 then return rawequal(a, b) or e == 'lt' and 0 or nil end
          return type(a) == 'table' and a or b
        end
        Derived['__' .. e] = Base['__' .. e]
      end""",
    "new": """local function new(class, x)
        return setmetatable({x = x}, class or Derived)
      end""",
}
# Shadowing, and clashes with Python's names and the runtime's.
NAMES = [
    *"abcdefgiknstv_",
    *("a_2", "len", "range", "int", "add", "call", "fields", "value", "result"),
    *("self", "class", "None", "args", "wrap", "first", "label", "done", "chosen"),
    *("main", "__x__", "Cell"),
]


def program(seed, dialect=LUA_54):
    writer = Statements(seed, dialect)
    body = dialect.respell(writer.chunk())
    if writer.chance(0.15):
        # Statements over several lines show which line an error takes.
        body = re.sub(r"'.*?'| ", lambda m: writer.pick(m[0], f"{m[0]}\n", m[0]), body)
    for name, part in reversed(PRELUDE.items()):
        if re.search(rf"\b{name}\b", body):
            body = f"{' '.join(part.split())}\n{body}"
    return body


class Statements(Expressions):
    def __init__(self, seed, dialect):
        super().__init__(seed, dialect)
        self.has_goto = dialect.allows("goto")
        self.count = 0
        self.labels = []
        self.is_in_loop = False
        self.results = None
        self.uses_globals = self.chance(0.3)

    def chunk(self):
        self.has_varargs = True
        lines = [self.local(0) for _ in range(3)]
        if self.chance(0.1):
            lines.append("local _ = collectgarbage, 'upvalue'")
        for _ in range(self.random.randint(3, 7)):
            lines.append(self.top())
        lines.append(self.report())
        if self.chance(0.1):
            lines.append(self.pick("return", "return 1, ...", "if arg then return end"))
        return "\n".join(lines) + "\n"

    def top(self):
        kinds = [self.statement, self.statement, self.protected, self.function]
        return self.random.choice(kinds)(2)

    def report(self):
        names = [n.text for n in self.visible(None) if n.sort in (*SORTS[:5], "any")]
        return f"note({', '.join(names)})"

    def unique(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def declare(self, sort, is_writable=True):
        text = self.pick(*NAMES) if self.chance(0.6) else self.unique("v")
        self.names.append(Name(text, sort, is_writable))
        return text

    @contextmanager
    def scope(self, **changes):
        count = len(self.names)
        saved = {key: getattr(self, key) for key in changes}
        vars(self).update(changes)
        yield
        vars(self).update(saved)
        del self.names[count:]

    def inside_function(self, results=None, has_varargs=False):
        return self.scope(
            labels=[], is_in_loop=False, results=results, has_varargs=has_varargs
        )

    def lines(self, depth):
        lines = [self.statement(depth - 1) for _ in range(self.random.randint(1, 3))]
        return "\n".join([*lines, self.report()] if self.chance(0.6) else lines)

    def block(self, depth):
        with self.scope():
            return f"\n{self.lines(depth)}\n"

    def loop_body(self, depth):
        label = self.unique("continue")
        with self.scope(is_in_loop=True, labels=self.labels + [label] * self.has_goto):
            body = self.block(depth)
        return body + f"::{label}::\n" * (f"goto {label} " in body)

    def statement(self, depth):
        kinds = [self.local, self.assign, self.assign, self.simple, self.simple]
        kinds += [self.leave, self.use_function]
        if depth > 0:
            kinds += [self.branch, self.numeric_for, self.generic_for, self.loop]
            kinds += [self.function, self.protected, self.special]
            kinds += [self.jumps] * self.has_goto
        text = self.random.choice(kinds)(depth)
        if text.startswith("("):
            text = f";{text}"
        if self.chance(0.05):
            text = self.pick(f"--[[above]]\n{text}", f"{text} --[[beside]]")
        return text

    def local(self, depth):
        sorts = [self.pick(*SORTS, "any") for _ in range(self.pick(1, 1, 1, 2, 3))]
        values = [self.value(sort) for sort in sorts]
        if self.chance(0.2):
            values += [self.values(2)] * self.pick(0, 1, 1)
            sorts += ["any"] * self.pick(0, 1, 2)
        if self.uses_globals and self.chance(0.3):
            self.names.append(Name(self.unique("global"), sorts[0]))
            return f"{self.names[-1].text} = {', '.join(values)}"
        is_constant = self.chance(0.08) and self.dialect.allows("<const>")
        names = [
            self.declare(s, not is_constant) + " <const>" * is_constant for s in sorts
        ]
        return f"local {', '.join(names)} = {', '.join(values)}"

    def place(self):
        names = [n for n in self.visible(None) if n.is_writable]
        if names and self.chance(0.65):
            name = self.pick(*names)
            return name.text, name.sort
        template, sort = self.pick(
            *(
                ("$@record$.x", "integer"),
                ("$@record$.y", "any"),
                ("$@object$.y", "any"),
            ),
            *(("$@record$[$integer$]", "any"), ("$@object$.x", "integer")),
            *(("proxy[$any$]", "any"), ("traced(proxy).$key$", "any")),
            *(("$@list$[1]", "integer"), ("$@record$[$boolean$]", "any")),
        )
        return self.fill(1, template), sort

    def assign(self, depth):
        places = [self.place() for _ in range(self.pick(1, 1, 1, 2, 2, 3))]
        values = [self.value(sort) for _, sort in places]
        if places[0][1] in ("integer", "number") and self.chance(0.4):
            values[0] = (
                f"{places[0][0]} {self.pick(*'++-*')} {self.value('integer', 0)}"
            )
        while (
            len(values) > 1 and places[len(values) - 1][1] == "any" and self.chance(0.5)
        ):
            values.pop()
        if self.chance(0.2):
            values.append(self.values(2))
        return f"{', '.join(text for text, _ in places)} = {', '.join(values)}"

    def simple(self, depth):
        items, anything = self.prefix("list"), self.variable("any") or "unset"
        return self.fill(
            2,
            *(f"note(${sort}$)" for sort in SORTS[:5]),
            *("note($any$, $values$)", "note($any$)", "$@object$:add($integer$)"),
            # A value that shortened the list after `#` would leave a hole.
            f"do local last = $integer$; {items}[#{items} + 1] = last end",
            f"{items}[#{items} + 1] = traced({self.variable('integer') or 1})",
            f"{items}[#{items} + 1] = {self.variable('integer') or 1} * $small$",
            f"{items}[#{items}] = nil",
            *(f"table.insert({items}, $integer$)", f"note(table.remove({items}))"),
            *(f"table.insert({items}, 1, $integer$)", f"note(next({items}, nil) ~= 0)"),
            f"for i = 1, #{items} - 1 do note({items}[i] + {items}[i + 1]) end",
            "do local _ENV = {note = note, x = $any$} note(x) y, x = x, 1"
            " note(x, y) end",
            "do local a, b = $any$ a, b = $values$ note(a, b) end",
            "repeat note($any$) until true",
            *(f"table.sort({items})", f"note(table.concat({items}, ' '))"),
            f"if type({anything}) == 'number' then note({anything} + 1) end",
            f"if math.type({anything} or 1) == 'integer' then"
            f" note(({anything} or 1) * 3) end",
            f"if type({anything}) ~= 'string' then note(not {anything})"
            f" else note(#{anything}) end",
            *(
                "Base.shared = $integer$",
                "Derived.shared = $boolean$ and $integer$ or nil",
            ),
            "Derived.get = $boolean$ and function(self) return -self.x end or nil",
            "setmetatable($object$, $boolean$ and Base or Derived)",
            "setmetatable($record$, {__index = $boolean$ and Base or proxy})",
            "getmetatable(Derived).__index = $boolean$ and Base or"
            " function(_, k) return Base[k] end",
            "do local function fill(t, v) t = t or {} t.a = v t.b = t.a return t.b end"
            " note(fill(nil, $any$), fill({}, 1)) end",
            "for i = 1, 2 do note($@string$:sub(i + 1), $@object$:add(i * 2)) end",
            "for _ = 1, 2 do for _ = 1, 2 do note($any$) end end",
            "for _ = 1, 150 do local o = new(Derived, 1) o.y = o:get() + o.shared end",
        )

    def leave(self, depth):
        exits = [f"goto {label}" for label in self.labels] + ["break"] * self.is_in_loop
        if self.results is not None:
            exits.append(self.returning())
        if not exits:
            return self.simple(depth)
        return (
            f"if {self.value(self.pick('boolean', 'any'), 1)} then"
            f" {self.pick(*exits)} end"
        )

    def returning(self):
        alike = [f for f in self.visible("function") if f.results == self.results]
        if alike and self.chance(0.5):
            return f"return {self.call(self.pick(*alike), 1)}"
        values = [self.value(sort) for sort in self.results]
        if self.chance(0.15):
            values.append(self.values(1))
        return f"return {', '.join(values)}"

    def branch(self, depth):
        arms = [
            f"{self.value(self.pick('boolean', 'boolean', 'any'))}"
            f" then{self.block(depth)}"
            for _ in range(self.pick(1, 1, 2, 3))
        ]
        otherwise = f"else{self.block(depth)}" if self.chance(0.5) else ""
        return f"if {'elseif '.join(arms)}{otherwise}end"

    def numeric_for(self, depth):
        sort, template = self.pick(
            *(
                ("integer", "1, 3"),
                ("integer", "0, $integer$ % 4"),
                ("integer", "3, 1, -1"),
            ),
            ("integer", "0, $integer$ % 3 + 1"),
            ("integer", "math.maxinteger - 1, math.maxinteger"),
            ("integer", "math.mininteger + 2, -math.huge, -2"),
            *(
                ("integer", "$integer$ & 3, 2.5"),
                ("integer", "1, math.min(#$@list$, 3)"),
            ),
            # The `&` keeps out a limit of NaN, down to which a loop would never end.
            ("integer", "$integer$ % 3, ($integer$ & 3) - 1, ($integer$ % 4 - 2) | 1"),
            *(("number", "1, 2, 0.5"), ("number", "$boolean$ and 1 or 1.0, 2")),
        )
        bounds = self.fill(1, template)
        with self.scope():
            return f"for {self.control(sort)} = {bounds} do{self.loop_body(depth)}end"

    def control(self, sort):
        """Declares a loop's first variable."""
        return self.declare(sort, not self.dialect.has_constant_loop_variables)

    def generic_for(self, depth):
        template, *sorts = self.pick(
            ("ipairs({$integer$, $integer$})", "integer", "integer"),
            ("ipairs({table.unpack($list$, 1, 3)})", "integer", "integer"),
            ("pairs({$any$, $any$})", "integer", "any"),
            ("next, {x = $any$}", "string", "any", "any"),
            ("('a b'):gmatch('%a')", "string"),
            ("upto, 2, 0, closer($any$)", "integer", "any"),
            ("pass(upto, 2, 0, closer(1))", "integer", "any"),
            ("utf8.codes('aé')", "integer", "integer"),
            ("string.gmatch('a=b', '(%a)=(%a)')", "string", "string"),
            ("ipairs(pass({$any$}))", "integer", "any"),
            ("pass(upto, 2, 0)", "integer", "any"),
            (
                "coroutine.wrap(function() coroutine.yield(1, 2) end)",
                "integer",
                "integer",
            ),
        )
        upto = "function(n, i) if i < n then return i + 1, n end end"
        values = self.fill(1, template.replace("upto", upto))
        with self.scope():
            names = [self.control(sorts[0])]
            names += [self.declare(s) for s in sorts[1 : self.pick(1, 2, 2, 3)]]
            return f"for {', '.join(names)} in {values} do{self.loop_body(depth)}end"

    def loop(self, depth):
        counter = self.unique("counter")
        self.names.append(Name(counter, "integer", False))
        start, step = f"local {counter} = 0\n", f"{counter} = {counter} + 1"
        if self.chance(0.6):
            test = self.fill(
                2,
                f"{counter} < 3",
                f"$any$ and {counter} < 2",
                f"$boolean$ and {counter} <= 2",
            )
            return f"{start}while {test} do {step}{self.loop_body(depth)}end"
        with self.scope(is_in_loop=True):
            body = self.lines(depth)
            return (
                f"{start}repeat {step}\n{body}\nuntil {self.value('boolean')}"
                f" or {counter} > 2"
            )

    def jumps(self, depth):
        labels = [self.unique("place") for _ in range(self.pick(1, 1, 2, 3))]
        parts = []
        for index in range(len(labels) + 1):
            with self.scope(labels=self.labels + labels[index:]):
                part = f"do{self.block(depth)}end\n{self.leave(0)}\n"
            if index and self.chance(0.5):
                back = self.pick(*labels[:index])
                part += f"fuel = fuel - 20 if fuel > 0 then goto {back} end\n"
            parts.append(
                part + "".join(f"::{x}::\n" for x in labels[index : index + 1])
            )
        return f"do\n{''.join(parts)}end"

    def function(self, depth):
        sorts = [self.pick(*SORTS, "any") for _ in range(self.pick(0, 1, 1, 2, 3))]
        results = [
            self.pick(*SORTS[:5], "any") for _ in range(self.pick(0, 1, 1, 1, 2))
        ]
        name = Name(self.unique("f"), "function", False, (*sorts,), (*results,))
        name.escapes = self.chance(0.3)
        heads = ["local function @", "local function @", "local @\nfunction @"]
        is_recursive = self.chance(0.3)
        heads += ["function @"] * self.uses_globals
        heads += ["local @ = function"] * (not is_recursive)
        has_varargs = self.chance(0.2)
        with self.inside_function(name.results, has_varargs):
            parameters = [self.declare(sort) for sort in sorts] + ["..."] * has_varargs
            guard = ""
            if is_recursive:
                guard = f"fuel = fuel - 9 if fuel < 0 then {self.returning()} end\n"
                self.names.append(name)
            body = f"{guard}{self.lines(depth)}\n{self.returning()}"
        self.names.append(name)
        head = self.pick(*heads).replace("@", name.text)
        return (
            f"{head}({', '.join(parameters)})\n{body}\nend\nnote({self.call(name, 1)})"
        )

    def use_function(self, depth):
        functions = self.visible("function")
        if not functions:
            return self.local(depth)
        call = self.call(self.pick(*functions), 1)
        return self.pick(call, f"note({call})", f"note({call}, 1)")

    def protected(self, depth):
        with self.inside_function(("any",)):
            self.noise, noise = self.pick(self.noise, 0.1), self.noise
            body = self.lines(depth)
            self.noise = noise
            ending = self.fill(
                1,
                *("", "return $any$ $operator$ $any$", "return $any$ $order$ $any$"),
                *(
                    "error($string$)",
                    "error($any$, 0)",
                    "return $@any$.x.y",
                    "$@any$()",
                ),
                *("return $@any$:get()", "$@any$.x = $any$", "return - $any$, #$@any$"),
                *(
                    "return $integer$ // $integer$, $integer$ % $small$",
                    "assert($any$)",
                ),
                *("for _ = $any$, 0, $any$ do break end", "return {[$any$] = 1}"),
                *("return $number$ & $integer$", "return ('x'):rep($boolean$)"),
            )
        function = f"function()\n{body}\n;{ending}\nend"
        return self.pick(
            f"note(pcall({function}))", f"note(xpcall({function}, traced))"
        )

    def special(self, depth):
        kinds = [self.coroutine, self.kept_closures, self.mutual_recursion]
        kinds += [self.replaced_function, self.procedure]
        kinds += [self.deep_block, self.deep_expression]
        kinds += [self.closing] * self.dialect.allows("<close>")
        kinds += [self.escape_from_loop] * self.has_goto
        kinds += [self.environments] * 2 * self.dialect.allows("setfenv")
        kinds += [
            self.globals,
            self.named_varargs,
        ] * self.dialect.has_global_declarations
        return self.random.choice(kinds)(depth)

    def environments(self, depth):
        name, space = self.unique("f"), self.unique("space")
        changes = [
            *(f"setfenv({name}, {space})", f"setfenv(inner, {space})", "-- none"),
            f"note(getfenv({name}) == {space}, getfenv(inner) == _G)",
            f"setfenv({name}, _G)",
        ]
        inside = self.pick(
            *("", "", f"setfenv(1, {space})", f"note(getfenv(1) == {space})"),
            f"local function up() setfenv(2, {space}) end up()",
        )
        with self.inside_function():
            body = self.block(depth)
        steps = [
            f"{self.pick(*changes)}\ninner = {self.pick(f'{name}()', 'inner')}"
            f" note(inner(), mark, rawget({space}, 'mark'))"
            for _ in range(3)
        ]
        return (
            f"do local {space} = setmetatable({{mark = 10}}, {{__index = _G}})\n"
            f"local function {name}() note(mark) {inside} do{body}end\n"
            "return function() mark = (mark or 0) + 1 return mark end end\n"
            f"local inner = {name}()\n" + "\n".join(steps) + "\nend"
        )

    def globals(self, depth):
        name = self.unique("global")
        declaration = self.fill(
            1,
            *("global @", "global @ = $any$", "global <const> @ = $any$, $any$"),
            *("global @, @_2 = $values$", "global function @() return @ end"),
        )
        return (
            f"note(pcall(function(...) global *\n{declaration.replace('@', name)}\n"
            f"note({name}) end{', ...' * self.has_varargs}))"
        )

    def named_varargs(self, depth):
        rest = self.unique("rest")
        with self.inside_function(has_varargs=True):
            uses = [
                self.fill(
                    1,
                    *("note(_R.n, _R[1], _R[$any$])", "note(...)", "note($values$)"),
                    *("_R[1] = $any$", "_R.n = $small$ % 4", "note(traced(_R).n)"),
                    *("for i = 1, _R.n do note(_R[i]) end", "_R.n = $boolean$ and 1"),
                    "note((function() return _R[2] end)())",
                ).replace("_R", rest)
                for _ in range(3)
            ]
        arguments = self.fill(1, "$any$, $values$", "$any$, $any$, nil")
        body = "\n".join(uses)
        return f"note(pcall(function(...{rest})\n{body}\nreturn ... end, {arguments}))"

    def deep_block(self, depth):
        """Near CPython's limit of twenty blocks, beyond which code is moved out."""
        opening, closing = self.pick(
            ("for _once = 1, 1 do ", "end "),
            ("repeat ", "until true "),
            ("do local _held <close> = nil ", "end "),
        )
        levels = self.random.randint(16, 23)
        return f"{opening * levels}{self.block(depth + 1)}{closing * levels}"

    def deep_expression(self, depth):
        text = self.value("integer")
        for _ in range(self.random.randint(12, 20)):
            around = self.fill(
                self.pick(0, 0, 1),
                *("(@ + $integer$)", "($integer$ - @)", "traced(@)", "({$any$, @})[2]"),
                *("($boolean$ and @ or 1)", "(@ or $any$)", "math.max($small$, @)"),
            )
            text = around.replace("@", text)
        return f"note({self.value('any')}, {text})"

    def escape_from_loop(self, depth):
        label = self.unique("out")
        with self.scope(labels=[*self.labels, label]):
            loop = self.random.choice([self.numeric_for, self.generic_for])(depth + 1)
        return f"do\n{loop}\n::{label}::\nnote('{label}')\nend"

    def replaced_function(self, depth):
        name = self.unique("f")
        with self.inside_function(("any",)):
            first, second = self.returning(), self.returning()
        return (
            f"local function {name}(again) if again then return {name}()"
            f" end {first} end\n"
            f"note({name}(true)) proxy.kept = {self.pick(name, 'nil')}\n"
            f"{name} = function() {second} end note({name}(true))"
        )

    def procedure(self, depth):
        name = self.unique("f")
        with self.inside_function():
            self.names.append(Name("left", "integer", False))
            body = self.block(depth)
        ending = self.pick(
            "", f"if left > 0 then return {name}(left - 1) end", "return assert(left)"
        )
        return f"local function {name}(left){body}{ending}\nend\n{name}(2)"

    def closing(self, depth):
        value = self.fill(1, "closer($any$)", "closer($any$)", "nil")
        return (
            f"do\nlocal {self.unique('held')} <close> = {value}{self.block(depth)}end"
        )

    def coroutine(self, depth):
        name = self.unique("thread")
        with self.inside_function(("any",), has_varargs=True):
            pause = self.fill(1, "note(coroutine.yield($any$, $values$))")
            body = f"{self.lines(depth)}\n{pause}\n{self.lines(1)}"
        resume = f"note(coroutine.resume({name}, $any$))"
        last = self.fill(1, resume, f"note(coroutine.close({name}))")
        start = f"local {name} = coroutine.create(function(...)\n{body}\nend)"
        return f"{start}\n{self.fill(1, resume)}\n{last}"

    def kept_closures(self, depth):
        kept, counter = self.unique("kept"), self.unique("counter")
        head, tail = self.pick(
            (f"for {counter} = 1, 2 do", "end"),
            (f"for {counter}, self in ipairs({{{{x = 1}}, {{x = 2}}}}) do", "end"),
            (
                f"local {counter} = 0 repeat {counter} = {counter} + 1",
                f"until {counter} > 1",
            ),
            (
                f"do local {counter} = 0 ::{counter}:: {counter} = {counter} + 1",
                f"if {counter} < 2 then goto {counter} end end",
            ),
        )
        with self.scope(labels=[], is_in_loop=False):
            self.names.append(Name(counter, "integer", False))
            self.names += [Name("self", "record")] * ("self" in head)
            before = f"local {self.declare('integer')} = {counter}\n{self.lines(depth)}"
            with self.inside_function(("integer",)):
                closure = f"function()\n{self.lines(1)}\n{self.report()}\n"
                closure += f"{self.returning()}\nend"
            keep, maker = f"{kept}[#{kept} + 1] =", self.unique("f")
            keeping = self.pick(
                f"{keep} {closure}",
                f"local function {maker}() return {closure} end {keep} {maker}()",
                f"local function {maker}() {keep} {closure} end {maker}()",
                f"local {maker} = {closure} {keep} function() return {maker}() end",
                f"local {maker} {maker} = {closure} {keep} {maker}",
            )
            body = f"{before}\n{keeping}\n{self.lines(0)}"
        calls = f"for _, f in ipairs({kept}) do note(f(), f()) end"
        return f"local {kept} = {{}}\n{head}\n{body}\n{tail}\n{calls}"

    def mutual_recursion(self, depth):
        one, other = self.unique("f"), self.unique("f")
        with self.inside_function():
            self.names += [Name("left", "integer", False), Name("sum", "integer")]
            end = self.fill(1, "sum", "sum, $any$", "", "$values$")
            steps = [
                self.fill(0, "sum + $integer$", "sum * 3 + left") for _ in range(2)
            ]
        return (
            f"local {other}\nlocal function {one}(left, sum)\n"
            f"if left <= 0 then return {end} end\n"
            f"return {self.pick(one, other)}(left - 1, {steps[0]})\nend\n"
            f"function {other}(left, sum) return {one}(left - 1, {steps[1]}) end\n"
            f"note({one}({self.pick(3, 70)}, 1))"
        )
