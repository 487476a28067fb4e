"""What the report says of dynamic code: each first cause, and all that it affects.

A dynamic operation leads to the origin of its operand. That may lead on in its turn: to
the table that held the value, or to the place where dynamic code got a function.
"""

from __future__ import annotations

from collections import Counter
from functools import reduce
from operator import or_
from typing import Final, NamedTuple

from intopy.languages.lua.inferred.origins import Clash, Origin, origin_of
from intopy.languages.lua.inferred.structures import Reason, Shape, Signature, Use
from intopy.languages.lua.inferred.types import (
    CLASS,
    DYNAMIC_VALUES,
    INSTANCE,
    KINDS_NAMED,
    Type,
)
from intopy.languages.lua.inferred.typing import LibraryCall, Node
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import Caught
from intopy.languages.lua.ir.rewriting import key_of, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.inference import causes, propagation
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Finding
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.types.lattice import INTEGER, NIL

_APART: Final = "keep each kind of value in a variable, field or function of its own"
_METHODS: Final = (ir.Method, linked.BaseMethod, linked.Constructor)
_LOADERS: Final = ("require", "dofile", "loadfile", "load")
_OPERATIONS: Final[dict[type, str]] = {
    ir.Arithmetic: "arithmetic",
    ir.Call: "call",
    ir.Concat: "concatenation",
    ir.Index: "read of a field",
    ir.Iterate: "loop",
    ir.Length: "use of `#`",
    ir.Order: "comparison",
    ir.Store: "store to a field",
}


class _Step(NamedTuple):
    """Something dynamic, which is a first cause unless it follows from another."""

    file: str
    line: int
    reason: Reason
    follows: Origin | ir.Local | None = None


# By the functions that the parser spells them with.
_DESUGARED: Final[dict[str | None, Reason]] = {
    **dict.fromkeys(
        ("pack_varargs", "unpack_varargs"),
        Reason("the table of a function's varargs has no plain form", "use {...}"),
    ),
    "check_undefined": Reason(
        "a 'global' with a value checks that the name is still nil",
        "declare it first, and then assign it",
    ),
}


def findings(walker: Walker) -> list[Finding]:
    """Each dynamic operation and parameter counts towards one cause."""
    tracer, typing = _Tracer(walker), walker.typing
    effects: list[Origin | ir.Local] = [*walker.dynamic_lines]
    effects += (it for it in typing.parameters if typing.slot_of(it).type.is_dynamic)
    weights: Counter[Reason | _Step] = Counter()
    firsts: dict[Reason | _Step, _Step] = {}
    for step in map(tracer.first_cause, effects):
        # A global is one cause, wherever it is read.
        key = step.reason if step.reason in tracer.global_reasons else step
        firsts.setdefault(key, step)
        weights[key] += 1
    return [
        Finding(step.file, step.line, *step.reason, weights[key])
        for key, step in firsts.items()
    ]


class _Tracer:
    def __init__(self, walker: Walker) -> None:
        self.walker, self.typing = walker, walker.typing
        self.global_reasons: set[Reason] = set()
        self._known: dict[Origin | ir.Local, _Step] = {}
        self._escapes = {
            it.find() if isinstance(it, Shape | Signature) else it: culprit
            for it, culprit in reversed(walker.escapes.items())
            if culprit is not None
        }
        self._calls: dict[Signature, list[ir.Call]] = {}
        for node, callee in self.typing.callees.items():
            if type(node) is ir.Call:
                self._calls.setdefault(callee.find(), []).append(node)
        self._names = {it: method.name for it, (_, method) in walker.methods.items()}
        for statement in walker.owners:
            if type(statement) is ir.Define and type(statement.name) is ir.Local:
                self._names[statement.function] = statement.name.variable.name
            elif type(statement) is ir.Store and type(statement.value) is ir.Closure:
                self._names[statement.value.function] = key_of(statement) or ""

    def first_cause(self, start: Origin | ir.Local) -> _Step:
        chain: dict[Origin | ir.Local, _Step] = {}
        at: Origin | ir.Local | None = start
        while at is not None and at not in self._known and at not in chain:
            step = chain[at] = self._step(at)
            at = step.follows
        if at in chain:
            # In a circle, a table says more than an operation on it.
            step = next((chain[it] for it in chain if type(it) is Shape), step)
        known = None if at is None else self._known.get(at)
        found = known or step._replace(follows=None)
        self._known.update(dict.fromkeys(chain, found))
        return found

    def _step(self, origin: Origin | ir.Local) -> _Step:
        match origin:
            case Clash(file, line, first, second):
                text = f"{_described(first)} and {_described(second)} meet here"
                return _Step(file, line, Reason(text, _APART))
            case Shape():
                return self._table(origin.find())
            case Signature():
                return self._function(origin.find())
            case ir.Local():
                return self._parameter(origin)
            case linked.Class():
                reason = Reason(f"dynamic code gets class '{origin.name}'")
                culprit = self._escapes.get(origin)
                return _Step(origin.module.file, origin.line, reason, culprit)
            case linked.Module():
                text = "the module is used as a table, or by code that stays Lua"
                return _Step(origin.file, 1, Reason(text, "use its fields by name"))
        return self._operation(origin)

    def _source_of(self, value: Type) -> Origin | None:
        """What makes a value dynamic, or gives its table or function the exact form."""
        groups = (it for it in (value.shape, value.signature) if it and it.reason)
        return origin_of(value) or next(groups, None)

    def _table(self, shape: Shape) -> _Step:
        reason = shape.reason or Reason("dynamic code gets it")
        follows = self._escapes.get(shape)
        if reason is propagation.UNKNOWN_KEYS:
            follows = origin_of(shape.key.type)
        elif shape.reason and reason not in (
            propagation.ONLY_DYNAMIC,
            propagation.UNSEEN,
        ):
            follows = None
        subject = f"table '{shape.name}'" if shape.name else "a table"
        made = causes.of_shape(shape)
        file, line = (made[0].file, made[0].line) if made else ("", 0)
        text = f"{subject} is dynamic: {reason.text}"
        return _Step(file, line, Reason(text, reason.mend), follows)

    def _about(self, function: ir.Function) -> tuple[str, int, str]:
        name, module = self._names.get(function), self.walker.modules_of.get(function)
        subject = f"function '{name}'" if name else "the function here"
        return module.file if module else "", function.scope.function.line, subject

    def _function(self, signature: Signature) -> _Step:
        if not signature.functions:
            return _Step("", 0, Reason("dynamic code gets a coroutine or a callback"))
        file, line, subject = self._about(signature.functions[0])
        reason = signature.reason or Reason("dynamic code calls it")
        follows = None
        if signature.reason in (None, propagation.ONLY_DYNAMIC):
            cls, _ = self.walker.methods.get(signature.functions[0], (None, None))
            follows = self._escapes.get(signature) or cls
        text = f"{subject} is dynamic: {reason.text}"
        return _Step(file, line, Reason(text, reason.mend), follows)

    def _parameter(self, local: ir.Local) -> _Step:
        signature, position = self.typing.parameters[local]
        function = next(it for it in signature.functions if local in it.parameters)
        (file, line, subject), name = self._about(function), local.variable.name
        signature = signature.find()
        # Functions that share a signature share their parameters' types.
        alike = [p for it in signature.functions for p in it.parameters[position:][:1]]
        if local is not alike[0]:
            return self._parameter(alike[0])
        seen = reduce(or_, map(self.walker.record.variable, alike))
        parameter = f"parameter '{name}' of {subject}"
        kinds = [it for it, bits in KINDS_NAMED.items() if seen.kinds & bits & ~NIL]
        is_inspected = not self.walker.inspected.isdisjoint(alike)
        origin = origin_of(signature.parameters[position].declared.type)
        if len(kinds) > 1 and (is_inspected or origin is None):
            text = f"{parameter} takes values of several types: {', '.join(kinds)}"
            return _Step(file, line, Reason(text, "" if is_inspected else _APART))
        if origin is not None:
            return _Step(file, line, Reason(f"{parameter} is dynamic"), origin)
        if signature.reason not in (None, propagation.ONLY_DYNAMIC):
            return self._function(signature)
        if calls := self._calls.get(signature):
            passed = (_given(each)[position:][:1] for each in calls)
            origins = (origin_of(self.typing[it]) for each in passed for it in each)
            origin = next(filter(None, origins), None)
            if origin or not signature.is_escaped:
                text = f"{parameter} gets unlike values from its callers"
                return _Step(file, line, Reason(text, _APART), origin)
        if not (seen or any(map(self.walker.record.variable, function.parameters))):
            mend = "add a run that calls it, or declare its parameters with ---@param"
            return _Step(file, line, Reason(f"no run calls {subject}", mend))
        if not kinds:
            mend = f"add a run that does, or declare it with ---@param {name}"
            return _Step(file, line, Reason(f"no run passes {parameter}", mend))
        if is_inspected:
            return _Step(file, line, Reason(f"{parameter} may be of any type"))
        return self._function(signature)

    def _operation(self, node: Node) -> _Step:
        walker, typing = self.walker, self.typing
        place = walker.places.get(node) if isinstance(node, ir.Expression) else None
        file, line = walker.dynamic_lines.get(node) or place or ("", 0)
        table, name = table_of(node), key_of(node)
        if type(table) is ir.Read and table.local.variable.name == "_ENV":
            reason = _of_global(name, walker.module.chunk.primitives)
            self.global_reasons.add(reason)
            return _Step(file, line, reason)
        follows: Origin | ir.Local | None = None
        if isinstance(node, ir.Read | linked.ModuleRead):
            text = f"variable '{node.local.variable.name}' may hold any value"
            follows = node.local if node.local in typing.parameters else None
            origin = origin_of(typing.slot_of(node.local).type)
            return _Step(file, line, Reason(text), follows or origin)
        if type(node) is Caught:
            return _Step(file, line, Reason("an error that is caught may be anything"))
        if type(node) is ir.Varargs:
            return _Step(file, line, Reason("`...` may hold anything", "name them"))
        if type(node) is linked.ModuleValue:
            return self._step(node.module)
        if isinstance(node, ir.Expression) and node not in typing.dynamic:
            return self._result(node, file, line)
        parts = [node] if type(node) is ir.NewTable else [*operands(node)]
        parts = [table_of(it) or it if type(it) is ir.Method else it for it in parts]
        if type(node) is ir.Iterate:
            parts = [walker.loop_sources.get(node.triple, node.triple)]
        elif type(node) in (ir.Call, ir.Entries) and typing.member_of(parts[0]):
            del parts[0]
        sources = (self._source_of(typing[it]) for it in parts)
        follows = next((it for it in sources if it not in (None, node)), None)
        call = typing.library_calls.get(node) if type(node) is ir.Call else None
        reason = self._no_form(node, call, call.arguments if call else parts)
        return _Step(file, line, reason, follows)

    def _no_form(
        self, node: Node, call: LibraryCall | None, parts: list[ir.Expression]
    ) -> Reason:
        name = call.member.name if call else None
        if name in _LOADERS:
            return _of_global(name, self.walker.module.chunk.primitives)
        if name in _DESUGARED:
            return _DESUGARED[name]
        operation = _OPERATIONS.get(type(node), "operation")
        subject = f"this call of '{name}'" if name else f"this {operation}"
        last = parts[-1] if name and parts else None
        if (
            type(last) is ir.Spread
            and self.typing.lists.get(last.source, DYNAMIC_VALUES).length is None
        ):
            text = f"{subject} gets a varying number of values from its last argument"
            return Reason(text, "put that in parentheses, or name its values first")
        types = [self.typing[it] for it in parts]
        if any(it.is_dynamic for it in types):
            mend = "put it in a local variable with ---@type, or use ---@param"
            return Reason(f"{subject} gets a value whose type is unknown", mend)
        given = " and ".join(map(_described, types[:3]))
        text = f"{subject} has no plain form" + f" for {given}" * bool(given)
        if name in ("print", "tostring"):
            return Reason(text, "give it strings, numbers or objects with __tostring")
        mend = "rewrite it in a form that docs/port-forms.md lists for these types"
        return Reason(text, mend)

    def _result(self, node: ir.Expression, file: str, line: int) -> _Step:
        """A typed operation that gives a dynamic value."""
        if (callee := self.typing.callees.get(node)) and callee.find().functions:
            signature = callee.find()
            if signature.reason:
                return self._function(signature)
            file, line, subject = self._about(signature.functions[0])
            text = f"{subject} gives a varying number of results, or only nil"
            origin = origin_of(signature.variadic.type) if signature.variadic else None
            return _Step(
                file, line, Reason(text, "return as many on each path"), origin
            )
        if member := self.typing.member_of(node):
            text = f"'{member.name}' is used as a value"
            return _Step(
                file, line, Reason(text, "call it from a function of your own")
            )
        if name := key_of(node):
            text = f"only dynamic code stores field '{name}'"
            return _Step(file, line, Reason(text, "give it a value in the constructor"))
        call = self.typing.library_calls.get(node) if type(node) is ir.Call else None
        subject = f"'{call.member.name}'" if call else "an expression"
        return _Step(file, line, Reason(f"{subject} may give any value here"))


def _given(call: ir.Call) -> list[ir.Expression]:
    """A call's arguments, with whatever stands for a receiver first."""
    has_receiver = isinstance(call.callee, _METHODS)
    return [call.callee, *call.arguments] if has_receiver else call.arguments


def _of_global(name: str | None, primitives: Primitives) -> Reason:
    if name in _LOADERS:
        text = f"'{name}' loads code that is not among the typed modules"
        return Reason(text, "put it in the project, and require it by a constant name")
    if name is None:
        return Reason("a global is named at run time", "use a table of your own")
    if name == "arg":
        mend = "read it in the program's own file, and pass the values on"
        return Reason("the command line is read through the global 'arg'", mend)
    if name == "_G":
        return Reason(
            "the table of globals is used as a value", "use a table of your own"
        )
    if name in primitives.all_modules:
        mend = "do that in one small function, and declare its results with ---@return"
        return Reason(f"this use of the library's '{name}' has no plain form", mend)
    if name in primitives.absent:
        title = primitives.version.title
        text = f"{title} has no '{name}', but code here may set or define it"
        return Reason(text, f"use only {title}'s own function")
    if primitives.is_standard(name):
        text = f"the library's '{name}' may be replaced, so each use looks it up"
        return Reason(text, "give its replacement another name, or make that a local")
    mend = "make it a local variable, or a field of a module"
    return Reason(f"global '{name}' is no variable of one typed module", mend)


def _described(value: Type) -> str:
    shape = value.shape
    if value.is_dynamic:
        return "any value"
    if shape:
        fields = [it for it in shape.fields if isinstance(it, str)]
        if fields and Use.COLLECTION not in shape.uses:
            return f"a table with {', '.join(fields[:3])}"
        keys, items = shape.key.type, shape.item.type
        if keys.is_dynamic:
            return "a table"
        if keys.kinds & ~INTEGER:
            return f"a map from {_kinds(keys)} to {_kinds(items)}"
        return f"a list of {_kinds(items)}" if items.kinds else "a table"
    if value.may_be(INSTANCE | CLASS):
        name = min(it.name for it in value.instances | value.classes)
        return f"{'an instance of' if value.instances else 'class'} '{name}'"
    return _kinds(value)


def _kinds(value: Type) -> str:
    names = (it for it, bits in KINDS_NAMED.items() if value.may_be(bits))
    return "any value" if value.is_dynamic else " or ".join(names) or "nothing"
