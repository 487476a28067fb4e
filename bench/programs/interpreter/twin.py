"""Lex, parse and evaluate a small language, one character at a time."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 1400
KEYWORDS = {"if", "else", "while", "fn", "let"}
SOURCE = """\
{
  let fib = fn(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } };
  let gcd = fn(a, b) {
    while 0 < b { let rest = a % b; a = b; b = rest };
    a
  };
  let counter = fn(step) { let count = 0; fn() { count = count + step } };
  let tick = counter(seed % 7 + 1);
  let total = 0;
  let index = 1;
  while index < 12 {
    if index % 3 == 0 { total = total + gcd(seed * 360, index * 84) }
    else { total = (total * 31 + tick()) % 65521 };
    index = index + 1
  };
  total + fib(seed % 4 + 5)
}
"""


def is_digit(c):
    return "0" <= c <= "9"


def is_letter(c):
    return "a" <= c <= "z" or c == "_"


class Lexer:
    def __init__(self, source):
        self.source = source
        self.position = 0
        self.line = 1

    def peek(self):
        return self.source[self.position : self.position + 1]

    def take_while(self, accept):
        start = self.position
        while accept(self.peek()):
            self.position += 1
        return self.source[start : self.position]

    def skip_space(self):
        while (c := self.peek()) in (" ", "\n"):
            if c == "\n":
                self.line += 1
            self.position += 1
        return c

    def next(self):
        c = self.skip_space()
        if not c:
            return "eof", None
        if is_digit(c):
            return "number", int(self.take_while(is_digit))
        if is_letter(c):
            word = self.take_while(is_letter)
            return (word, None) if word in KEYWORDS else ("name", word)
        self.position += 1
        if c == "=" and self.peek() == "=":
            self.position += 1
            return "==", None
        return c, None


class Scope:
    def __init__(self, parent=None):
        self.parent = parent
        self.values = {}

    def owner(self, name):
        scope = self
        while scope is not None:
            if name in scope.values:
                return scope
            scope = scope.parent
        raise NameError(f"undefined variable {name}")

    def define(self, name, value):
        self.values[name] = value

    def get(self, name):
        return self.owner(name).values[name]

    def set(self, name, value):
        self.owner(name).values[name] = value


class Node:
    def holds(self, scope):
        return self.evaluate(scope) != 0


class Number(Node):
    def __init__(self, value):
        self.value = value

    def evaluate(self, scope):
        return self.value


class Variable(Node):
    def __init__(self, name):
        self.name = name

    def evaluate(self, scope):
        return scope.get(self.name)


class Binary(Node):
    def __init__(self, left, right):
        self.left = left
        self.right = right

    def evaluate(self, scope):
        return self.apply(self.left.evaluate(scope), self.right.evaluate(scope))


class Add(Binary):
    precedence = 2

    def apply(self, a, b):
        return a + b


class Subtract(Binary):
    precedence = 2

    def apply(self, a, b):
        return a - b


class Multiply(Binary):
    precedence = 3

    def apply(self, a, b):
        return a * b


class Remainder(Binary):
    precedence = 3

    def apply(self, a, b):
        return a % b


class Less(Binary):
    precedence = 1

    def apply(self, a, b):
        return 1 if a < b else 0


class Equal(Binary):
    precedence = 1

    def apply(self, a, b):
        return 1 if a == b else 0


OPERATORS = {
    "+": Add,
    "-": Subtract,
    "*": Multiply,
    "%": Remainder,
    "<": Less,
    "==": Equal,
}


class Assign(Node):
    def __init__(self, name, value):
        self.name = name
        self.value = value

    def evaluate(self, scope):
        value = self.value.evaluate(scope)
        self.bind(scope, value)
        return value

    def bind(self, scope, value):
        scope.set(self.name, value)


class Let(Assign):
    def bind(self, scope, value):
        scope.define(self.name, value)


class Block(Node):
    def __init__(self, statements):
        self.statements = statements

    def evaluate(self, scope):
        value = 0
        for statement in self.statements:
            value = statement.evaluate(scope)
        return value


class If(Node):
    def __init__(self, test, body, otherwise):
        self.test = test
        self.body = body
        self.otherwise = otherwise

    def evaluate(self, scope):
        if self.test.holds(scope):
            return self.body.evaluate(scope)
        return self.otherwise.evaluate(scope) if self.otherwise else 0


class While(Node):
    def __init__(self, test, body):
        self.test = test
        self.body = body

    def evaluate(self, scope):
        while self.test.holds(scope):
            self.body.evaluate(scope)
        return 0


class Function(Node):
    def __init__(self, parameters, body):
        self.parameters = parameters
        self.body = body

    def evaluate(self, scope):
        return self, scope


class Call(Node):
    def __init__(self, callee, arguments):
        self.callee = callee
        self.arguments = arguments

    def evaluate(self, scope):
        definition, outer = self.callee.evaluate(scope)
        inner = Scope(outer)
        for i, name in enumerate(definition.parameters):
            inner.define(name, self.arguments[i].evaluate(scope))
        return definition.body.evaluate(inner)


class Parser:
    def __init__(self, source):
        self.lexer = Lexer(source)
        self.tokens = 0
        self.kind = self.value = None
        self.advance()

    def advance(self):
        value = self.value
        self.kind, self.value = self.lexer.next()
        self.tokens += 1
        return value

    def accept(self, kind):
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind):
        if self.kind != kind:
            raise SyntaxError(f"line {self.lexer.line}: expected {kind}")
        return self.advance()

    def list(self, item, separator, closer):
        items = []
        while not self.accept(closer):
            items.append(item())
            self.accept(separator)
        return items

    def name(self):
        return self.expect("name")

    def block(self):
        self.expect("{")
        return Block(self.list(self.expression, ";", "}"))

    def primary(self):
        if self.kind == "number":
            return Number(self.advance())
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("let"):
            name = self.name()
            self.expect("=")
            return Let(name, self.expression())
        if self.accept("if"):
            test, body = self.expression(), self.block()
            return If(test, body, self.block() if self.accept("else") else None)
        if self.accept("while"):
            return While(self.expression(), self.block())
        if self.accept("fn"):
            self.expect("(")
            return Function(self.list(self.name, ",", ")"), self.block())
        name = self.name()
        if self.accept("="):
            return Assign(name, self.expression())
        node = Variable(name)
        while self.accept("("):
            node = Call(node, self.list(self.expression, ",", ")"))
        return node

    def expression(self, floor=0):
        left = self.primary()
        while (operator := OPERATORS.get(self.kind)) and operator.precedence > floor:
            self.advance()
            left = operator(left, self.expression(operator.precedence))
        return left


def main():
    tokens = checksum = 0
    for seed in range(1, SIZE + 1):
        parser = Parser(SOURCE)
        program = parser.block()
        scope = Scope()
        scope.define("seed", seed)
        checksum = (checksum * 31 + program.evaluate(scope)) % 1000003
        tokens += parser.tokens
    print(f"tokens {tokens} checksum {checksum}")


main()
