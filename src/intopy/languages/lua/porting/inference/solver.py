"""How types meet: joining, flowing into slots, merging groups, and escaping.

Everything here only ever grows. Inference walks a function again when what it read has
changed, and then stores every value again. So a merge may simply drop one side's slots.
"""

from __future__ import annotations

from typing import Final

from intopy.analysis import ranges
from intopy.languages.lua.inferred.files import keep_typed
from intopy.languages.lua.inferred.journal import CHANGED
from intopy.languages.lua.inferred.layouts import common_base
from intopy.languages.lua.inferred.origins import Clash, Origin, dynamic_from, origin_of
from intopy.languages.lua.inferred.structures import (
    Arguments,
    Parameter,
    Reason,
    Shape,
    Signature,
    Use,
)
from intopy.languages.lua.inferred.types import (
    A_NIL,
    ANY_TABLE,
    SCALAR,
    Slot,
    Type,
    Values,
)
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir.linked import Class, Module
from intopy.languages.lua.ir.nodes import Expression
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FUNCTION,
    INTEGER,
    NUMBER,
    STRING,
)

_EXACT_GROWTHS: Final = 3
_FAMILIES: Final = (BOOLEAN, NUMBER, STRING, ANY_TABLE, FUNCTION)
_UNLIKE_VARARGS: Final = Reason(
    "it takes `...`, and meets a function that names more parameters"
)


class Solver:
    module: Module

    def __init__(self, typing: Typing) -> None:
        self.typing = typing
        self.has_changed, self.line = False, 0
        # For the report: what values now escape to, and what each first escaped to.
        self.culprit: Origin | None = None
        self.escapes: dict[Origin, Origin | None] = {}
        # Reads that have run, and that always found a value.
        self.found: set[Expression] = set()

    def join(self, first: Type, second: Type) -> Type:
        """The union, which is `first` itself if that holds all of `second`."""
        if first is second or _adds_nothing(first, second):
            return first
        if first.is_dynamic or second.is_dynamic or not self._merge(first, second):
            return self._clash(first, second)
        low, high = first.low, first.high
        if second.kinds & INTEGER:
            is_new = not first.kinds & INTEGER
            low = second.low if is_new else min(low, second.low)
            high = second.high if is_new else max(high, second.high)
        joined = Type(
            first.kinds | second.kinds,
            low,
            high,
            first.table or second.table,
            first.function or second.function,
            _join_instances(first.instances, second.instances),
            first.classes | second.classes if second.classes else first.classes,
            first.misses | second.misses if second.misses else first.misses,
            first.arguments or second.arguments,
        )
        return first if joined == first else joined

    def _clash(self, first: Type, second: Type) -> Type:
        if first.is_dynamic or second.is_dynamic:
            origin = origin_of(first if first.is_dynamic else second)
        else:
            origin = Clash(self.module.file, self.line, first, second)
        outer, self.culprit = self.culprit, origin
        self.escape(first)
        self.escape(second)
        self.culprit = outer
        return dynamic_from(origin)

    def flow(self, value: Type, slot: Slot) -> None:
        old = slot.type
        new = self.join(old, value)
        if new is old or new == old:
            return
        if old.kinds & INTEGER and (new.low, new.high) != (old.low, old.high):
            slot.growths += 1
            if slot.growths > _EXACT_GROWTHS:
                low, high = ranges.widen(old, new, False)
                new = new._replace(low=low, high=high)
        slot.type, self.has_changed = new, True

    def keep(self, value: Type, slot: Slot) -> None:
        """Flows a value into a slot whose type Python's code must spell."""
        self.flow(value, slot)
        if (signature := value.signature) and not signature.is_value:
            signature.is_value = self.has_changed = True

    def wants_nil(self, value: Type) -> None:
        """The value is tested, so the reads that gave it must not raise."""
        if value.misses and not value.misses <= self.typing.optional:
            CHANGED.update(value.misses - self.typing.optional)
            self.typing.optional |= value.misses
            self.has_changed = True

    def passed_on(self, value: Type) -> Type:
        """A test far from a read is no sign that it misses, if no run saw it do so."""
        return (
            value._replace(misses=value.misses - self.found) if value.misses else value
        )

    def may_want_nil(self, value: Type) -> None:
        """The value is passed on or shown. Its reads may raise if no run found nil."""
        if value.misses:
            self.wants_nil(self.passed_on(value))

    def escape(self, value: Type) -> None:
        """Dynamic code gets the value."""
        keep_typed(value)
        self.may_want_nil(value)
        if shape := value.shape:
            self.use(shape, Use.ESCAPED)
            self.escapes.setdefault(shape, self.culprit)
        if (signature := value.signature) and not signature.is_escaped:
            signature.is_escaped = self.has_changed = True
            self.escapes[signature] = self.culprit
        layouts = self.typing.layouts
        for cls in (*value.instances, *value.classes):
            for each in layouts[cls].family:
                if not layouts[each].is_escaped:
                    layouts[each].is_escaped = self.has_changed = True
                    self.escapes[each] = self.culprit

    def escape_all(self, values: Values) -> None:
        for each in (*values.items, values.rest or A_NIL):
            self.escape(each)

    def use(self, shape: Shape, uses: Use) -> None:
        if uses not in shape.uses:
            shape.uses |= uses
            self.has_changed = True

    def make_dynamic(self, group: Shape | Signature | None, reason: Reason) -> None:
        if group is not None and group.reason is None:
            group.reason, self.has_changed = reason, True

    def widen_parameters(self, signature: Signature, count: int) -> None:
        while len(signature.parameters) < count:
            signature.parameters = [*signature.parameters, Parameter()]
            self.has_changed = True

    def merge_signatures(self, first: Signature, second: Signature) -> Signature:
        first, second = first.find(), second.find()
        if first is second:
            return first
        second.merged_into, self.has_changed = first, True
        first.functions += second.functions
        self.widen_parameters(first, len(second.parameters))
        first.rest = first.rest or second.rest
        first.variadic = first.variadic or second.variadic
        first.reason = first.reason or second.reason
        first.has_dynamic_results |= second.has_dynamic_results
        first.is_ragged |= second.is_ragged
        first.cuts_varargs |= second.cuts_varargs
        first.is_method |= second.is_method
        first.is_value |= second.is_value
        first.is_escaped |= second.is_escaped
        first.is_public |= second.is_public
        if any(
            each.scope.uses_vararg and len(each.parameters) < len(first.parameters)
            for each in first.functions
        ):
            self.make_dynamic(first, _UNLIKE_VARARGS)
        return first

    def merge_arguments(self, first: Arguments, second: Arguments) -> None:
        first, second = first.find(), second.find()
        if first is not second:
            second.merged_into, self.has_changed = first, True
            for variable, slot in [*second.slots.items()]:
                self.flow(slot.type, first.find().slots.setdefault(variable, Slot()))

    def _merge(self, first: Type, second: Type) -> bool:
        """Gives two types the same shape and signature, unless they are too unlike."""
        one, other = first.shape, second.shape
        if one and other and one is not other:
            if not _are_alike(one, other):
                return False
            other.merged_into, self.has_changed = one, True
            one.constructors |= other.constructors
            self.flow(other.key.type, one.key)
            self.flow(other.item.type, one.item)
            one.uses |= other.uses
            one.reason = one.reason or other.reason
            one.suggest_name(other.name, other.name_rank)
            one.fields |= {k: v for k, v in other.fields.items() if k not in one.fields}
        if first.function and second.function:
            self.merge_signatures(first.function, second.function)
        if first.arguments and second.arguments:
            self.merge_arguments(first.arguments, second.arguments)
        return True


def _adds_nothing(first: Type, second: Type) -> bool:
    """A quick answer for most joins, since most walks find nothing new."""
    kinds = second.kinds
    if kinds & ~first.kinds or not second.misses <= first.misses:
        return False
    if kinds & INTEGER and (second.low < first.low or second.high > first.high):
        return False
    return kinds <= SCALAR or (
        not first.is_dynamic
        and (second.table is None or second.shape is first.shape)
        and (second.function is None or second.signature is first.signature)
        and (second.arguments is None or second.arguments is first.arguments)
        and second.instances <= first.instances
        and second.classes <= first.classes
    )


def _join_instances(
    first: frozenset[Class], second: frozenset[Class]
) -> frozenset[Class]:
    if second <= first:
        return first
    for cls in sorted(second - first, key=lambda each: each.span):
        for other in sorted(first, key=lambda each: each.span):
            if base := common_base(other, cls):
                first, cls = first - {other}, base
        first |= {cls}
    return first


def _are_alike(one: Shape, other: Shape) -> bool:
    """Whether one Python type would suit both, going by what is known so far.

    If not, only the place where they meet is dynamic, and each keeps its own type.
    """
    if (one.reason is None) != (other.reason is None):
        typed = one if one.reason is None else other
        return not (_contents(typed)[0] or Use.FILLED in typed.uses)
    pairs = zip(_contents(one), _contents(other), strict=True)
    return all(not a or not b or a & b for a, b in pairs)


def _contents(shape: Shape) -> tuple[int, int]:
    """The families of kinds among its keys, and among a collection's items."""
    keys, items = shape.key.type.kinds, shape.item.type.kinds
    if Use.COLLECTION not in shape.uses:
        for key, slot in shape.fields.items():
            if slot.type.present().kinds:
                keys |= STRING if isinstance(key, str) else INTEGER
    elif keys & STRING:
        # Maps that stand for records hold all kinds of value.
        items = 0
    elif shape.names:
        keys |= STRING
    return (
        sum(family for family in _FAMILIES if keys & family),
        sum(family for family in _FAMILIES if items & family),
    )
