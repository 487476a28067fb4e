"""Predicts the kinds of values that have no proven type, to choose their guards.

Everything with one name is taken to be alike: all fields called `x`, or the results of
all methods called `size`. What such a place is given spreads along assignments,
arguments and arithmetic. Where it is given nothing known, its uses decide.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.analysis.evidence import (
    INTEGRAL,
    ITEM,
    KEY,
    RESULT,
    SOME_NUMBER,
    Evidence,
    Place,
    computed_from,
    predict,
)
from intopy.languages.lua.analysis.facts import AnyCall, Facts
from intopy.languages.lua.analysis.library_prediction import LibraryPredictor
from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY,
    FLOAT,
    INTEGER,
    NUMBER,
    STRING,
    TABLE,
)

_PREDICTED: Final = NUMBER | STRING | TABLE

_UNPREDICTED: Final = frozenset({nodes.Nil, nodes.Boolean, nodes.Function})
_COUNTING: Final = frozenset({"+", "-", "//", "%"})
_LIKELY_RESULTS: Final = {
    "math.ceil": INTEGER,
    "math.floor": INTEGER,
    "string.match": STRING,
    "string.find": INTEGER,
    "tonumber": NUMBER,
}
_LIKE_THEIR_ARGUMENTS: Final = frozenset(
    {"math.abs", "math.fmod", "math.max", "math.min"}
)


class _Predictor:
    def __init__(self, analysis: Analysis, facts: Facts) -> None:
        self._analysis = analysis
        self._facts = facts
        self._proofs = facts.expressions
        self._locals = analysis.scopes.locals
        self._library = LibraryPredictor(analysis)
        self._named: dict[Variable | str, Place] = {}
        self._places: dict[nodes.Expression, Place] = {}
        # A local that only names another place is that place.
        self._copies: dict[Variable | str, nodes.Expression] = {
            variable: value
            for variable, value in analysis.definitions
            if type(variable) is Variable
            and not variable.is_assigned
            and (
                isinstance(value, (nodes.Index, nodes.Call, nodes.MethodCall))
                or (type(value) is nodes.Binary and self._family(value) == "arithmetic")
            )
        }
        self._methods = {
            target.key.value
            for target, value in analysis.definitions
            if type(value) is nodes.Function
            and type(target) is nodes.Index
            and type(target.key) is nodes.String
            and value.parameters
            and value.parameters[0].name == "self"
        }
        self._evidence = Evidence()
        self._arithmetic: list[nodes.Binary] = []
        # Where a prediction is wanted, and the kinds that make sense there.
        self._wanted: list[tuple[nodes.Expression, Place, int]] = []

    def _family(self, node: nodes.Binary) -> str:
        operator = self._analysis.primitives.binary.get(node.operator)
        return "" if operator is None else operator.family

    def run(self) -> None:
        analysis = self._analysis
        for node in analysis.compounds:
            if type(node) is nodes.Index:
                self._places[node] = self._index(node)
            elif type(node) is nodes.Binary:
                self._binary(node)
            elif type(node) is nodes.Unary:
                self._unary(node)
            else:
                self._call(node)
        for target in analysis.stores:
            self._places[target] = self._index(target)
        for defined, value in analysis.definitions:
            if type(defined) is nodes.Name or type(defined) is nodes.Index:
                self._define(self._place(defined), value)
            else:
                self._define(self._name(defined), value)
        for loop in analysis.loops:
            if type(loop) is nodes.NumericFor:
                self._numeric_for(loop)
            else:
                self._generic_for(loop)
        self._evidence.spread()
        for expression, place, possible in self._wanted:
            possible &= self._proofs.get(expression, ANY).kinds
            if kinds := predict(place.given, place.used_as, possible):
                self._facts.likely_kinds[expression] = kinds
        for operation in self._arithmetic:
            # A result that is indexed comes from a metamethod.
            if self._places[operation].used_as & TABLE:
                self._facts.likely_kinds[operation] = TABLE

    def _name(self, name: Variable | str) -> Place:
        place = self._named.get(name)
        if place is None:
            if name in self._copies:
                place = self._places.get(self._copies[name])
            place = self._named[name] = place or Place()
        return place

    def _place(self, node: nodes.Expression) -> Place:
        if type(node) is nodes.Name:
            name = self._locals.get(node) or node.name
            return self._named.get(name) or self._name(name)
        while type(node) is nodes.Parenthesized:
            node = node.inner
            if type(node) is nodes.Name:
                return self._place(node)
        return self._places.get(node) or Place()

    def _proven(self, node: nodes.Expression) -> int:
        """The one sort of value, nil and booleans aside, that it is known to be."""
        value = self._proofs.get(node)
        if value is None:
            return 0
        kinds = value.kinds & _PREDICTED
        if kinds == INTEGER and value.low == value.high == 0:
            return SOME_NUMBER
        return kinds if kinds in (INTEGER, FLOAT, STRING, TABLE) else 0

    def _take(self, place: Place, value: nodes.Expression) -> None:
        kinds = self._proven(value)
        if kinds and kinds != TABLE:
            self._evidence.give(place, kinds)
        elif type(value) is nodes.Table:
            self._evidence.give(place, TABLE)
            if value.fields and value.fields[0].key is None:
                self._evidence.give(
                    place.part(ITEM), self._proven(value.fields[0].value)
                )
        elif type(value) not in _UNPREDICTED:
            if kinds:
                self._evidence.give(place, kinds)
            self._evidence.link(self._place(value), place)

    def _compute(self, place: Place, operand: nodes.Expression) -> None:
        if kinds := self._proven(operand):
            self._evidence.give(place, computed_from(kinds))
        else:
            self._place(operand).operand_of.append(place)

    def _use(self, node: nodes.Expression, kinds: int, possible: int) -> None:
        proof = self._proofs.get(node)
        if proof is None or proof.kinds & ~_PREDICTED or not self._proven(node):
            place = self._place(node)
            place.used_as |= kinds
            self._wanted.append((node, place, possible))

    def _index(self, node: nodes.Index) -> Place:
        table = self._place(node.table)
        table.used_as |= TABLE
        if type(node.key) is nodes.String:
            return self._name(node.key.value)
        self._use(node.key, KEY, _PREDICTED)
        return table.part(ITEM)

    def _binary(self, node: nodes.Binary) -> None:
        operator, left, right = node.operator, node.left, node.right
        family = self._family(node)
        if family in ("equality", "order"):
            for side, other in ((left, right), (right, left)):
                kinds = self._proven(other)
                if not isinstance(other, (nodes.Nil, nodes.Boolean)):
                    self._use(side, computed_from(kinds) or kinds, NUMBER | STRING)
                if not kinds and family == "order":
                    self._place(side).used_as |= SOME_NUMBER
            return
        result = self._places[node] = Place()
        if family == "arithmetic":
            self._arithmetic.append(node)
            is_float = operator in ("/", "^")
            self._evidence.give(result, FLOAT if is_float else SOME_NUMBER)
            for side, other in ((left, right), (right, left)):
                self._compute(result, side)
                is_counted = operator in _COUNTING and self._proven(other) == INTEGER
                self._use(side, INTEGRAL if is_counted else SOME_NUMBER, NUMBER)
        elif family in ("bitwise", "concatenation"):
            kinds = INTEGER if family == "bitwise" else STRING
            self._evidence.give(result, kinds)
            for side in (left, right):
                self._use(side, kinds, kinds | INTEGER)
        else:
            self._take(result, right)
            if operator == "or":
                self._take(result, left)

    def _unary(self, node: nodes.Unary) -> None:
        if node.operator == "not":
            return
        result = self._places[node] = Place()
        if node.operator == "-":
            self._evidence.give(result, SOME_NUMBER)
            self._compute(result, node.operand)
            self._use(node.operand, SOME_NUMBER, NUMBER)
        else:
            self._evidence.give(result, INTEGER)
            if node.operator == "#":
                self._use(node.operand, 0, STRING | TABLE)
            else:
                self._use(node.operand, INTEGER, INTEGER)

    def _call(self, node: AnyCall) -> None:
        arguments = node.arguments
        if type(node) is nodes.Call:
            member = self._library.function_of(node.callee)
            if member is not None and node.callee not in self._facts.library:
                self._facts.likely_library[node.callee] = member
            name = member.name if member else None
            function = self._place(node.callee)
        else:
            method = node.method.value
            is_text = (
                method in self._analysis.primitives.members_of("string")
                and method not in self._methods
            )
            name = f"string.{method}" if is_text else None
            function = self._name(method)
            arguments = [node.receiver, *arguments]
            self._use(node.receiver, STRING if is_text else TABLE, STRING | TABLE)
        if name is None:
            result = function.part(RESULT)
            for position, argument in enumerate(arguments):
                self._take(function.part(position), argument)
        else:
            result = self._library_call(name, arguments)
        self._places[node] = result
        if not self._proven(node):
            self._wanted.append((node, result, _PREDICTED))

    def _library_call(self, name: str, arguments: list[nodes.Expression]) -> Place:
        result = Place()
        if name in _LIKE_THEIR_ARGUMENTS:
            self._evidence.give(result, SOME_NUMBER)
            for argument in arguments:
                self._compute(result, argument)
        elif name == "math.random":
            self._evidence.give(result, INTEGER if arguments else FLOAT)
        elif name == "table.remove" and arguments:
            result = self._place(arguments[0]).part(ITEM)
        elif name == "table.insert" and arguments:
            self._take(self._place(arguments[0]).part(ITEM), arguments[-1])
        else:
            declared = (
                self._analysis.primitives.member(name).results.at(0).kinds & _PREDICTED
            )
            declared = 0 if declared == _PREDICTED else declared
            self._evidence.give(result, _LIKELY_RESULTS.get(name, declared))
        module = name.partition(".")[0]
        if module == "math":
            for argument in arguments:
                self._use(argument, SOME_NUMBER, NUMBER)
        elif arguments and module in ("string", "table") and name != "string.char":
            kinds = STRING if module == "string" else TABLE
            self._use(arguments[0], kinds, kinds)
            if name in ("string.sub", "string.byte"):
                for argument in arguments[1:]:
                    self._use(argument, INTEGER, INTEGER)
        return result

    def _define(self, place: Place, value: nodes.Expression) -> None:
        if type(value) is nodes.Function:
            scope = self._analysis.scopes.functions[value]
            for position in range(len(value.parameters)):
                if position in place.parts:
                    parameter = self._name(scope.variables[position])
                    self._evidence.link(place.parts[position], parameter)
            if RESULT in place.parts:
                for statement in scope.returns:
                    if statement.values:
                        self._take(place.parts[RESULT], statement.values[0])
            return
        self._take(place, value)

    def _numeric_for(self, loop: nodes.NumericFor) -> None:
        counter = self._name(self._analysis.scopes.declared[loop.binding])
        self._evidence.give(counter, INTEGRAL)
        for bound in (loop.first, loop.limit, loop.step):
            if bound is not None:
                self._use(bound, INTEGER, NUMBER)
                if bound is not loop.limit:
                    self._compute(counter, bound)

    def _generic_for(self, loop: nodes.GenericFor) -> None:
        call, declared = loop.values[0], self._analysis.scopes.declared
        places = [self._name(declared[binding]) for binding in loop.bindings]
        name = None
        if type(call) is nodes.Call:
            member = self._library.function_of(call.callee)
            name = member.name if member else None
            if name in ("ipairs", "pairs") and call.arguments and len(places) > 1:
                self._evidence.link(
                    self._place(call.arguments[0]).part(ITEM), places[1]
                )
        elif type(call) is nodes.MethodCall:
            name = f"string.{call.method.value}"
        if name == "ipairs":
            self._evidence.give(places[0], INTEGER)
        elif name == "string.gmatch":
            for place in places:
                self._evidence.give(place, STRING)


def add_predictions(analysis: Analysis, facts: Facts) -> None:
    _Predictor(analysis, facts).run()
