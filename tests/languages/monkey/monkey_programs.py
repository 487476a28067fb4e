"""Random Monkey programs that end, and mostly get far before any error."""

import random

INTEGERS = [0, 1, 2, 3, 7, 255, 2**30, 2**31, 2**53 + 1, 2**60, 2**62, 2**63 - 1]
NAMES = {
    "int": ["a", "b", "int", "class"],
    "bool": ["p", "None"],
    "str": ["s", "type"],
    "array": ["xs", "list"],
    "hash": ["h", "value"],
}
KINDS = [*NAMES, "int", "int"]
KEYS = ["0", "1", "true", "false", '"k"', '"j"']
PRELUDE = """let a = 5; let b = -3; let int = 0; let class = 9; let p = true;
let None = false; let s = "é"; let type = ""; let xs = [1, 2, 3]; let list = [];
let h = {"k": 1, 1: 2, true: 3}; let value = {};
let twice = fn(f, x) { f(f(x)) };
let or = fn(x, otherwise) { if (x) { x } else { otherwise } };
"""


def program(seed):
    return _Writer(random.Random(seed)).program()


class _Writer:
    def __init__(self, chance):
        self.chance = chance
        self.pick = chance.choice
        self.slips = self.pick([0, 0, 0.003, 0.02])
        # Each function's name, its parameters' kinds and its result's kind.
        self.functions = []
        self.result = None

    def program(self):
        lines = [PRELUDE]
        for letter in "fghij":
            lines.append(self.definition(f"{letter}_"))
            lines += [self.statement(3) for _ in range(2)]
            lines.append(f"puts({self.call(self.functions[-1], 2)});")
        return "\n".join(lines)

    def definition(self, name):
        kinds = [self.pick(KINDS) for _ in range(self.chance.randrange(3))]
        parameters = [self.pick(NAMES[kind]) for kind in kinds]
        self.result = result = self.pick(KINDS)
        body = self.block(result, 3)
        if self.chance.random() < 0.4:
            again = ", ".join(["n - 1", *(self.value(kind, 2) for kind in kinds)])
            stop = self.pick(["n < 1", "n == 0", "!(n > 0)", "1 > n"])
            body = f"{{ if ({stop}) {body} else {{ {name}({again}) }} }}"
            kinds, parameters = ["count", *kinds], ["n", *parameters]
        self.result = None
        self.functions.append((name, kinds, result))
        return f"let {name} = fn({', '.join(parameters)}) {body};"

    def block(self, kind, depth):
        count = self.pick([0, 0, 1, 2]) if depth else 0
        statements = [self.statement(depth - 1) for _ in range(count)]
        if self.result and self.chance.random() < 0.1:
            return f"{{ {' '.join(statements)} return {self.value(self.result, 1)} }}"
        return f"{{ {' '.join(statements)} {self.value(kind, depth)} }}"

    def statement(self, depth):
        kind = self.pick(KINDS)
        roll = self.chance.random()
        if roll < 0.5:
            return f"let {self.pick(NAMES[kind])} = {self.value(kind, depth)};"
        if roll < 0.6:
            return f"if ({self.anything(depth)}) {self.block(kind, depth)};"
        if roll < 0.7:
            # A closure that sees a variable before and after it is bound.
            name, value = self.pick(NAMES[kind]), self.value(kind, 0)
            early = self.pick(["", "puts(see());"])
            see = f"let see = fn() {{ {name} }};"
            return f"{see} {early} let {name} = {value}; puts(see());"
        return f"puts({self.anything(depth)});"

    def anything(self, depth):
        if depth > 0 and self.chance.random() < 0.3:
            return self.optional(depth - 1)
        return self.value(self.pick(KINDS), depth)

    def optional(self, depth):
        """An integer or null."""
        array = self.value("array", depth)
        return self.pick(
            [
                f"first({array})",
                f"last({array})",
                f"{array}[{self.pick(['0', '1', '-1', 'a', 'int'])}]",
                f"{self.value('hash', depth)}[{self.pick([*KEYS, 's', 'p', 'int'])}]",
            ]
        )

    def call(self, function, depth):
        name, kinds, _ = function
        arguments = [self.value(kind, depth) for kind in kinds]
        if self.chance.random() < 0.1:
            arguments.append(self.anything(0))
        if self.chance.random() < self.slips * 3:
            arguments = arguments[:-1]
        callee = self.pick([name, name, f"[{name}][0]", f"or(false, {name})"])
        return f"{callee}({', '.join(arguments)})"

    def value(self, kind, depth):
        if kind == "count":
            return str(self.chance.randrange(4))
        if self.chance.random() < self.slips:
            return self.pick([self.anything(0), "missing", "len", "first([])", "a(1)"])
        roll = self.chance.random()
        if depth <= 0 or roll < 0.15:
            return self.pick([self.pick(NAMES[kind]), self.literal(kind)])
        depth -= 1
        callable_here = [each for each in self.functions if each[2] == kind]
        if roll < 0.27:
            blocks = self.block(kind, depth), self.block(kind, depth)
            condition = self.pick([self.anything(depth), self.value("bool", depth + 1)])
            return "if ({}) {} else {}".format(condition, *blocks)
        if roll < 0.35 and callable_here:
            return self.call(self.pick(callable_here), depth)
        if roll < 0.42:
            outer, self.result = self.result, kind
            function = f"fn({self.pick(NAMES[kind])}) {self.block(kind, depth)}"
            self.result, argument = outer, self.value(kind, 0)
            return self.pick(
                [f"{function}({argument})", f"twice({function}, {argument})"]
            )
        return getattr(self, f"{kind}_operation")(depth)

    def literal(self, kind):
        choices = {
            "int": [str(each) for each in INTEGERS + INTEGERS[:4]],
            "bool": ["true", "false"],
            "str": ['""', '"k"', '"日本"'],
            "array": ["[]", "[4]", "[0, 1]"],
            "hash": ["{}", '{"k": 0}', "{1: 5, false: 6}"],
        }
        return self.pick(choices[kind])

    def int_operation(self, depth):
        left, right = self.value("int", depth), self.value("int", depth)
        form = self.pick("++--**/nlor")
        if form == "/":
            divisor = (
                right if self.slips else self.pick(["2", "-1", "-7", "(len(xs) + 1)"])
            )
            return f"({left} / {divisor})"
        if form == "l":
            return f"len({self.value(self.pick(['str', 'array']), depth)})"
        if form == "o":
            return f"or({self.optional(depth)}, {left})"
        if form == "r":
            test = self.pick(["len(xs) > 0", "len(xs) != 0", "0 < len(xs)"])
            return f"if ({test}) {{ first(xs) + xs[0] + len(rest(xs)) }} else {{ 1 }}"
        return f"(-{left})" if form == "n" else f"({left} {form} {right})"

    def bool_operation(self, depth):
        form = self.pick(["<", ">", "==", "!=", "!", "mixed"])
        if form == "!":
            return f"(!{self.anything(depth)})"
        if form == "mixed":
            return f"({self.anything(depth)} == {self.anything(depth)})"
        return f"({self.value('int', 0)} {form} {self.value('int', depth)})"

    def str_operation(self, depth):
        return f"({self.value('str', depth)} + {self.literal('str')})"

    def array_operation(self, depth):
        array, item = self.value("array", depth), self.value("int", depth)
        forms = [f"push({array}, {item})", f"rest(push({array}, 1))", f"[{item}, a]"]
        return self.pick([*forms, f"or(rest({array}), [])"])

    def hash_operation(self, depth):
        keys = [self.pick([*KEYS, "p", "a", "s"]) for _ in range(2)]
        pairs = ", ".join(f"{key}: {self.value('int', depth)}" for key in keys)
        return f"{{{pairs}}}"
