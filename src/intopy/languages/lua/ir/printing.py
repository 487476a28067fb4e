"""The IR as text, for `intopy ast --ir` and for tests.

Each statement takes a line, and each expression is written `Kind(operands): type`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from intopy.emit.literals import string_literal
from intopy.languages.lua.ir import linked, native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import FIRST_FORM, FORMS
from intopy.languages.lua.ir.walking import Body, bodies, operands
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NIL,
    STRING,
    TABLE,
    THREAD,
    TRUE,
    USERDATA,
    Type,
)

_KINDS: Final = {
    INTEGER: "integer",
    FLOAT: "float",
    STRING: "string",
    TABLE: "table",
    FUNCTION: "function",
    THREAD: "thread",
    USERDATA: "userdata",
    BOOLEAN: "boolean",
    TRUE: "true",
    FALSE: "false",
    NIL: "nil",
}
_LITERALS: Final = {None: "nil", True: "true", False: "false"}


def print_chunk(chunk: ir.Chunk) -> str:
    printer = _Printer()
    lines: list[str] = []
    # A stack of lines and of bodies, since blocks nest deeper than Python may recurse.
    pending: list[tuple[int, str | Body]] = [
        (1, chunk.main.body),
        (0, f"Chunk{printer.heading(chunk.main)}"),
    ]
    while pending:
        depth, part = pending.pop()
        if isinstance(part, str):
            lines.append("  " * depth + part)
            continue
        parts = [each for statement in part for each in printer.statement(statement)]
        pending += [
            (depth if isinstance(each, str) else depth + 1, each)
            for each in reversed(parts)
        ]
    return "\n".join(lines)


def print_program(program: linked.Program) -> str:
    return "\n".join(
        f"Module {file}: {print_chunk(module.chunk)}"
        for file, module in program.modules.items()
    )


def print_type(proven: Type) -> str:
    if proven.kinds == ANY_KIND:
        return "any"
    if proven == Type(ANY_KIND & ~NIL):
        return "not nil"
    names, rest = [], proven.kinds
    for kinds, name in _KINDS.items():
        if rest & kinds == kinds:
            rest &= ~kinds
            names.append(name + _bounds(proven) if kinds == INTEGER else name)
    if form := rest & FORMS:
        names.insert(0, f"form {(form // FIRST_FORM).bit_length()}")
    return " | ".join(names) or "never"


def _bounds(proven: Type) -> str:
    low = "" if proven.low == MIN_INTEGER else proven.low
    high = "" if proven.high == MAX_INTEGER else proven.high
    return "" if low == high == "" else f"[{low}..{high}]"


def _details(node: ir.Expression | ir.Statement) -> list[str]:
    """What a node says besides its operands."""
    match node:
        case ir.Arithmetic():
            return [node.operator.symbol, node.strategy]
        case ir.Order():
            return [node.operator.symbol, "native" if node.kinds else "general"]
        case ir.Equal():
            return ["~=" if node.is_negated else "=="]
        case ir.Length() | ir.Concat():
            return [node.strategy]
        case ir.Chain() | ir.Choice():
            return ["and" if node.is_and else "or"]
        case ir.Index(is_raw=True) | ir.Store(is_raw=True):
            return ["raw"]
        case ir.Call():
            tail = ["unbounded tail"] if node.is_unbounded else ["tail"] * node.is_tail
            likely = [f"likely {node.likely.name}"] if node.likely else []
            return [node.packing, *tail, *likely]
        case ir.NewTable(shape=tuple(shape)) if shape:
            return ["record"]
        case ir.Range():
            return ["native" if node.is_native else "general"]
        case ir.Entries():
            return [node.walks if node.is_proven else f"likely {node.walks}"]
        case ir.Intrinsic():
            return [node.name]
        case ir.Charge():
            return [f"{node.amount} {node.resource}"]
        case ir.ChargeBySize():
            return [node.operation]
        case native.New(form=form):
            return [form.name or form.container, *node.names]
        case native.Attribute() | native.Operation():
            return [node.name]
        case native.Item(is_present=True):
            return ["present"]
        case ir.Walk():
            return [node.gives]
        case linked.Import() | linked.ModuleValue():
            return [node.module.file]
        case linked.NewObject():
            return node.names
        case linked.BaseMethod():
            return [f"{node.cls.name}.{node.method.name}", *["super"] * node.is_super]
        case linked.IsInstance(is_exact=True):
            return ["exact"]
    return []


class _Printer:
    def __init__(self) -> None:
        self._numbers: dict[ir.Temporary, int] = {}
        self._labels: dict[ir.Label, int] = {}
        self._closures: dict[ir.Function, str] = {}

    def heading(self, function: ir.Function) -> str:
        parameters = [self._declared(each) for each in function.parameters]
        parameters += ["..."] * function.scope.function.is_vararg
        signature, results = function.signature, function.signature.results
        listed = [print_type(each) for each in results.leading]
        listed += [f"{print_type(results.rest)}..."] * (results.most is None)
        marks = ["private"] * signature.is_private + [signature.packing]
        marks += [self._label(function.restart)] if function.restart else []
        return f"[{', '.join(marks)}]({', '.join(parameters)}) -> ({', '.join(listed)})"

    def statement(self, node: ir.Statement) -> Iterator[str | Body]:
        if type(node) is ir.If:
            for position, branch in enumerate(node.branches):
                yield f"{'ElseIf' if position else 'If'} {self._value(branch.test)}"
                yield branch.body
            if node.otherwise:
                yield from ("Else", node.otherwise)
        elif type(node) is not ir.Comment:
            targets, values = self._targets(node), self._values(node)
            words = (self._kind(node), targets, targets and values and "=", values)
            yield " ".join(filter(None, words))
            yield from bodies(node)
            for each in node.cleanup if isinstance(node, (ir.While, ir.For)) else ():
                yield from self.statement(each)

    def _targets(self, node: ir.Statement) -> str:
        match node:
            case ir.Declare():
                return self._declared(node.local)
            case native.Assign():
                return ", ".join(map(self._value, node.targets))
            case ir.Assign():
                return self._name(node.local)
            case ir.Save(temporary=temporary) | ir.CloseLoop(holder=temporary):
                return self._name(temporary)
            case ir.AssignMany() | ir.Release():
                return ", ".join(map(self._name, node.locals))
            case ir.Clear():
                return ", ".join(map(self._name, node.temporaries))
            case ir.Unpack() | ir.For():
                return ", ".join(map(self._declared, node.targets))
            case ir.Define():
                name = self._closures[node.function] = self._name(node.name)
                return name + self.heading(node.function)
            case linked.ModuleAssign():
                return f"{node.module.file}:{self._name(node.local)}"
            case linked.DefineClass(cls=cls):
                return f"{cls.name}({', '.join(base.name for base in cls.bases)})"
            case linked.DefineMethod(method=method):
                return f"{method.kind} {method.name}{self.heading(method.function)}"
            case linked.DefineAttribute():
                return node.name
        return ""

    def _kind(self, node: ir.Expression | ir.Statement) -> str:
        details = _details(node)
        if isinstance(node, (ir.While, ir.For, ir.Block, ir.Jump)):
            details += [node.action] if type(node) is ir.Jump else []
            details.append(self._label(node.label))
        return type(node).__name__ + (f"[{', '.join(details)}]" if details else "")

    def _label(self, label: ir.Label) -> str:
        return f"@{self._labels.setdefault(label, len(self._labels) + 1)}"

    def _name(self, holder: ir.Local | ir.Temporary) -> str:
        if isinstance(holder, ir.Local):
            return holder.variable.name
        number = self._numbers.setdefault(holder, len(self._numbers) + 1)
        return f"%{holder.hint}{number}"

    def _declared(self, holder: ir.Local | ir.Temporary) -> str:
        cell = "cell of " if isinstance(holder, ir.Local) and holder.is_cell else ""
        shown = "bool" if holder.is_unboxed else print_type(holder.type)
        return f"{self._name(holder)}: {cell}{shown}"

    def _values(self, node: ir.Expression | ir.Statement) -> str:
        if type(node) is ir.NewTable:
            return ", ".join(
                (f"[{self._value(each.key)}] = " if each.key else "")
                + self._value(each.value)
                for each in node.fields
            )
        parts = node.values if type(node) is native.Assign else operands(node)
        return ", ".join(map(self._value, parts))

    def _value(self, node: ir.Expression) -> str:
        match node:
            case ir.Constant(value=str(text)):
                return string_literal(text)
            case ir.Constant(value=None | bool() as singleton):
                return _LITERALS[singleton]
            case ir.Constant():
                return repr(node.value)
            case ir.Library():
                return f"Library({node.member.name})"
            case ir.Closure():
                return f"Closure({self._closures[node.function]})"
            case linked.ClassValue():
                return f"Class({node.cls.name})"
            case linked.ModuleRead():
                text = f"{node.module.file}:{self._name(node.local)}"
            case ir.Varargs():
                return "..."
            case ir.Read():
                text = self._name(node.local)
            case ir.Temporary():
                text = self._name(node)
            case _:
                text = f"{self._kind(node)}({self._values(node)})"
        if node.is_unboxed:
            return f"{text}: bool"
        return (
            text if node.type.kinds == ANY_KIND else f"{text}: {print_type(node.type)}"
        )
