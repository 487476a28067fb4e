"""Type inference over the whole program.

A file must pass mypy, so a test narrows a variable only where mypy would narrow it too.
Code that is compiled directly also narrows after an operation: `(car x)` proves a pair.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TypeAlias, assert_never

from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis import primitive_types
from intopy.languages.scheme.kinds import Kinds
from intopy.languages.scheme.nodes import Lambda, Node, Variable
from intopy.syntax.depth import Descent

Facts: TypeAlias = dict[Variable, Kinds]


def infer(root: nodes.Block, is_direct: bool) -> None:
    records = [item.record for item in root.items if type(item) is nodes.DefineRecord]
    for at, record in enumerate(records):
        if not record.variable.is_open:
            record.kinds = k.FIRST_RECORD << at
    _Inference(root, is_direct).run()


class _Inference:
    def __init__(self, root: nodes.Block, is_direct: bool) -> None:
        self._is_direct = is_direct
        self._descent = Descent()
        functions = [node for node in nodes.walk(root) if type(node) is Lambda]
        # Each is a function, or an item of the top level.
        self._units: list[Node] = [*functions, *reversed(root.items)]
        self._unit: Node = root
        self._pending = dict.fromkeys(self._units)
        self._readers: defaultdict[Variable, dict[Node, None]] = defaultdict(dict)
        self._is_last_pass = False
        self._variables = [v for n in nodes.walk(root) for v in nodes.bound_by(n)]
        self._variables += [function.result for function in functions]
        for node in nodes.walk(root):
            if type(node) is nodes.DefineRecord:
                node.record.variable.kinds = k.PROCEDURE
                self._variables += node.record.fields
                for slot in node.record.fields:
                    is_given = slot in node.record.given
                    slot.kinds = k.NOTHING if is_given else k.VOID
                    if node.record.variable.is_open:
                        slot.kinds = k.ANY
        for function in functions:
            for parameter in function.parameters if function.escapes else ():
                parameter.kinds = k.ANY
            if function.is_variadic:
                function.parameters[-1].kinds = k.PAIR | k.NULL

    def run(self) -> None:
        self._run_worklist()
        # A variable that no value reaches is in dead code, but still needs a type.
        for group in (
            [p for u in self._units if type(u) is Lambda for p in u.parameters],
            self._variables,
        ):
            for variable in group:
                if variable.kinds == k.NOTHING:
                    self._join(variable, k.ANY)
            self._run_worklist()
        self._is_last_pass = True
        self._pending = dict.fromkeys(self._units)
        self._run_worklist()

    def _run_worklist(self) -> None:
        while self._pending:
            unit = self._unit = self._pending.popitem()[0]
            if type(unit) is Lambda:
                self._join(unit.result, self._visit(unit.body, {}))
            else:
                self._visit(unit, {})

    def _read(self, variable: Variable) -> Kinds:
        self._readers[variable][self._unit] = None
        return k.ANY if variable.is_open else variable.kinds

    def _join(self, variable: Variable, kinds: Kinds) -> None:
        if kinds & ~variable.kinds:
            variable.kinds = k.widened(variable.kinds | kinds)
            self._pending |= self._readers[variable]

    def _visit(self, node: Node, facts: Facts) -> Kinds:
        node.kinds = self._descent.into(self._kinds, node, facts)
        return node.kinds

    def _kinds(self, node: Node, facts: Facts) -> Kinds:
        match node:
            case nodes.Reference():
                return self._read(node.variable) & facts.get(node.variable, k.ANY)
            case nodes.Constant():
                return primitive_types.of_constant(node.value)
            case nodes.Call():
                return self._call(node, facts)
            case nodes.If():
                when_true, when_false = self._test(node.test, facts)
                consequent = self._visit(node.consequent, facts | when_true)
                return consequent | self._visit(node.alternative, facts | when_false)
            case nodes.Or():
                when_false = self._test(node.first, facts)[1]
                if not k.within(node.first.kinds, k.BOOL):
                    when_false = {}
                second = self._visit(node.second, facts | when_false)
                first = node.first.kinds
                return (
                    first & ~k.FALSE if k.splits(first, k.FALSE) else first
                ) | second
            case nodes.Block():
                return [self._visit(item, facts) for item in node.items][-1]
            case nodes.Define() | nodes.Assign():
                if node.value is not None:
                    self._join(node.variable, self._visit(node.value, facts))
                return k.VOID
            case Lambda() | nodes.Builtin():
                return k.PROCEDURE
            case nodes.DefineRecord():
                return k.VOID
            case nodes.Operation():
                return self._operation(node, facts)
            case nodes.Loop():
                self._pass(node.initial, node.variables, facts)
                return self._visit(node.body, dict(facts))
            case nodes.Jump():
                self._pass(node.arguments, node.loop.variables, facts)
                return k.NOTHING
            case _:
                assert_never(node)

    def _pass(self, given: list[Node], variables: list[Variable], facts: Facts) -> None:
        found = [self._visit(argument, facts) for argument in given]
        for variable, kinds in zip(variables, found, strict=False):
            self._join(variable, kinds)

    def _call(self, node: nodes.Call, facts: Facts) -> Kinds:
        self._visit(node.callee, facts)
        if function := nodes.function_of(node):
            fixed = len(function.parameters) - function.is_variadic
            self._pass(node.arguments, function.parameters[:fixed], facts)
            return k.ANY if node.needs_trampoline else self._read(function.result)
        given = [self._visit(argument, facts) for argument in node.arguments]
        called = nodes.primitive_of(node)
        if called is None:
            return k.ANY
        if k.NOTHING in given and not self._is_last_pass:
            return k.NOTHING
        if required := primitive_types.REQUIREMENTS.get(called.name):
            for at, argument in enumerate(node.arguments):
                self._learn(argument, required[min(at, len(required) - 1)], facts)
        if (
            called.name == "-"
            and given == [k.POSITIVE, k.NATURAL]
            and nodes.is_constant(node.arguments[1], 1)
        ):
            return k.NATURAL
        return primitive_types.of_call(called, [kinds or k.ANY for kinds in given])

    def _learn(self, node: Node, kinds: Kinds, facts: Facts) -> None:
        if (
            self._is_direct
            and type(node) is nodes.Reference
            and not node.variable.is_assigned
            and kinds != k.ANY
        ):
            facts[node.variable] = facts.get(node.variable, k.ANY) & kinds

    def _operation(self, node: nodes.Operation, facts: Facts) -> Kinds:
        given = [self._visit(argument, facts) for argument in node.arguments]
        record = node.record
        if node.action == "make":
            for slot, kinds in zip(
                record.given if record else (), given[1:], strict=False
            ):
                self._join(slot, kinds)
            return record.kinds if record else k.BOX
        if node.action == "test":
            return k.BOOL
        if record is not None:
            self._learn(node.arguments[1], record.kinds, facts)
        if node.action == "get":
            return self._read(node.slot) if node.slot else k.ANY
        if node.slot is not None:
            self._join(node.slot, given[-1])
        return k.VOID

    def _test(self, node: Node, facts: Facts) -> tuple[Facts, Facts]:
        """The narrowed variables for when the test is true, and when it is false."""
        return self._descent.into(self._outcomes, node, facts)

    def _outcomes(self, node: Node, facts: Facts) -> tuple[Facts, Facts]:
        if is_plain_test(node):
            if type(node) is nodes.Call:
                when_true, when_false = self._test(node.arguments[0], facts)
                node.kinds = k.BOOL
                return when_false, when_true
            first, second = nodes.children(node)[:2]
            is_or = type(node) is nodes.Or
            earlier = self._test(first, facts)[is_or]
            later = self._test(second, facts | earlier)[is_or]
            node.kinds = second.kinds | (first.kinds if is_or else k.FALSE)
            if type(node) is nodes.If:
                node.alternative.kinds = k.FALSE
            return ({}, earlier | later) if is_or else (earlier | later, {})
        self._visit(node, facts)
        if found := _signs(node):
            return found
        subject, mask = node, ~k.FALSE
        called = nodes.primitive_of(node)
        if (
            type(node) is nodes.Call
            and called
            and called.name in primitive_types.PREDICATES
        ):
            subject, mask = (
                node.arguments[0],
                primitive_types.PREDICATES[called.name][0],
            )
        elif type(node) is nodes.Operation and node.action == "test" and node.record:
            subject, mask = node.arguments[1], node.record.kinds
        if (
            type(subject) is nodes.Reference
            and not subject.variable.is_assigned
            and mask != k.ANY
            and (self._is_direct or k.splits(subject.kinds, mask))
        ):
            known = facts.get(subject.variable, k.ANY)
            return {subject.variable: known & mask}, {subject.variable: known & ~mask}
        return {}, {}


def _signs(node: Node) -> tuple[Facts, Facts] | None:
    """What comparing an integer with a constant tells of its sign."""
    match node:
        case nodes.Call(nodes.Builtin(called), [nodes.Reference() as subject, *rest]):
            if called.name == "zero?" and not rest:
                masks = primitive_types.signs("=", 0)
            elif len(rest) == 1 and type(rest[0]) is nodes.Constant:
                bound = rest[0].value
                masks = (
                    primitive_types.signs(called.name, bound)
                    if type(bound) is int
                    else None
                )
            else:
                return None
            variable = subject.variable
            if masks and k.within(subject.kinds, k.INT) and not variable.is_assigned:
                # An outcome that can't happen must still leave it an integer.
                holds, fails = (subject.kinds & mask or subject.kinds for mask in masks)
                return {variable: holds}, {variable: fails}
    return None


def is_plain_test(node: Node) -> bool:
    """An `and`, `or` or `not` that is simple enough to be Python's own."""
    if type(node) is nodes.If:
        return nodes.is_constant(node.alternative, False) and is_simple(node.consequent)
    if type(node) is nodes.Or:
        return is_simple(node.second)
    called = nodes.primitive_of(node)
    return called is not None and called.name == "not"


def is_simple(root: Node) -> bool:
    """Small, and free of the forms that always need statements."""
    for count, node in enumerate(nodes.walk(root, into_functions=False)):
        if count > 200 or type(node) in (
            nodes.Block,
            nodes.Loop,
            nodes.Jump,
            nodes.Assign,
        ):
            return False
    return True
