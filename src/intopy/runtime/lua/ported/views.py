"""The tables that stand for a port's objects, and changes to and from ordinary tables.

A table can change its class in place. So one that typed code needs as a list becomes
the stand-in of a new list, and every holder of either sees the same contents. When only
its stand-in holds an object, it can go back to being an ordinary table.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import getrefcount
from types import FunctionType, SimpleNamespace
from typing import Any, Final

from intopy.runtime.cpython.weak_containers import put_weakly
from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    StandIn,
    Table,
    Value,
    is_attribute,
)
from intopy.runtime.lua.metatables.classes import (
    clear_by_subscript,
    subclass,
)
from intopy.runtime.lua.metatables.metatable_cache import cache_of
from intopy.runtime.lua.metatables.setting import set_metatable
from intopy.runtime.lua.metatables.table_comparisons import (
    enable_equality,
    enable_ordering,
)
from intopy.runtime.lua.operations.deoptimisation import (
    POISON,
    Poison,
    deoptimise_if_speculating,
)
from intopy.runtime.lua.operations.indexing import (
    inherited,
    inherited_from_tables,
    store_absent,
)
from intopy.runtime.lua.ported.compiled import member_of
from intopy.runtime.lua.ported.contents.base import Contents, Items, describe
from intopy.runtime.lua.ported.contents.members import (
    SPECIAL_METHODS,
    Layout,
    layout_of,
)
from intopy.runtime.lua.ported.contents.objects import ClassContents, instance_contents
from intopy.runtime.lua.ported.contents.walks import (
    KeyOrder,
    PartialOrder,
    SequenceOrder,
)
from intopy.runtime.lua.ported.declared import UNDECLARED, Converter, Declared
from intopy.runtime.lua.ported.registry import PORTS
from intopy.runtime.lua.tables.raw import own_entries, raw_set, set_slot
from intopy.runtime.lua.tables.traversal import (
    Cursor,
    OrderedCursor,
    raw_pairs,
    set_order,
)
from intopy.runtime.typed_lua.public_errors import PortError

_CLASSES: Final = DEFAULT_STATE.classes
_SLOTS: Final = ("__dict__", "array_", "size_", "hash_", "meta_", "cursor_", "watch_")
# Typed code would miss each of these, if a metatable had it.
_EVENTS: Final = (
    *SPECIAL_METHODS.values(),
    *("__index", "__newindex", "__pairs", "__mode", "__gc", "__close"),
)
_FEW_KEPT: Final = 64


class _View(StandIn):
    """`hash_` is its `Contents`, `array_` their `Items`, and `size_` stays 0."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Value:
        if name in ("array_", "cursor_"):
            # Most are only passed on, or have a field read.
            _add_parts(self, contents_of(self), [])
            part: Value = object.__getattribute__(self, name)
            return part
        if not is_attribute(name):
            raise AttributeError(name)
        value = contents_of(self).read(name)
        if value is not None or self.meta_ is None:
            return value
        found = inherited_from_tables(self, name)
        if not isinstance(found, Poison):
            return found
        deoptimise_if_speculating()
        return inherited(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if is_attribute(name):
            if value is not POISON:
                self[name] = value
        elif name == "meta_":
            _change_metatable(self, value)
        elif name == "watch_":
            set_slot(self, name, value)
        # The runtime's other stores are to keep an ordinary table in order.

    __delattr__ = clear_by_subscript

    def __getitem__(self, key: Value) -> Value:
        value = self.hash_.get(key)
        return inherited(self, key) if value is None else value

    def __setitem__(self, key: Value, value: Value) -> None:
        metatable = self.meta_
        if (
            metatable is not None
            and "__newindex" in metatable.hash_
            and key not in self.hash_
        ):
            return store_absent(self, key, value)
        if key is None or (type(key) is float and key != key):
            raise fault(f"table index is {'nil' if key is None else 'NaN'}")
        try:
            self.hash_[key] = value
            return None
        except PortError as error:
            reason = str(error)
        if not release(self):
            raise PortError(reason)
        return raw_set(self, key, value)

    @property
    def __counted__(self) -> int:  # type: ignore[override]  # it is never set
        """Says that its holes have just been counted, so its items are never moved."""
        return len(self.array_)

    def __address__(self) -> int:
        """The object may have one stand-in after another."""
        contents = contents_of(self)
        return id(self if contents.is_adopted else contents.original)

    def __claim__(self, table: Table) -> None:
        contents = contents_of(self)
        if isinstance(contents, ClassContents):
            contents.border.inward(table, Declared(contents.original))
        else:
            # It may gain `__eq` at any time.
            enable_equality(_CLASSES.base)


View: Final = subclass("View", _View, _CLASSES.base)
enable_ordering(View)
_Blank: Final = subclass("Blank", StandIn)


def contents_of(view: Table) -> Contents:
    return view.hash_  # type: ignore[return-value]  # it only acts as a dict


def _order_of(view: Table) -> SequenceOrder | KeyOrder:
    cursor = view.cursor_
    assert isinstance(cursor, OrderedCursor)
    assert isinstance(cursor.order, SequenceOrder | KeyOrder)
    return cursor.order


def new_view(contents: Contents) -> Table:
    view = View()
    _attach(view, contents)
    return view


def container_view(
    kind: type[Contents], container: object, declared: Declared, border: Converter
) -> Table:
    return _view(View, kind(container, declared, border), None)


def instance_view(instance: object, border: Converter) -> Table:
    known = _instance_views.get(type(instance))
    kind, metatable, layout = known or _instance_view_class(instance, border)
    return _view(kind, instance_contents(instance, layout, border), metatable)


def _view(kind: type[Table], contents: Any, metatable: Table | None) -> Table:
    """It takes its class last, since that makes each store several times slower."""
    view = _Blank()
    view.size_, view.hash_, view.watch_, view.meta_ = 0, contents, None, metatable
    view.__class__ = kind
    put_weakly(PORTS.stand_ins, id(contents.original), view)
    return view


def _instance_view_class(
    instance: object, border: Converter
) -> tuple[type[Table], Table | None, Layout]:
    """It has each field and method, as `__getattr__` is several times slower."""
    cls: type = type(instance)
    layout, members = layout_of(cls), dict[str, object]()
    metatable = instance_contents(instance, layout, border).metatable()
    is_patched = "__lua_patched__" in vars(cls)
    for name in () if is_patched else layout.inherited - layout.fields.keys():
        key, member = layout.names.in_lua(name), member_of(cls, name)
        if metatable is not None and key and type(member) is FunctionType:
            members[key] = (
                staticmethod(method) if callable(method := metatable[key]) else None
            )
    for key, name in layout.keys.items():
        if name not in layout.inherited:
            members[key] = _field(name, layout.types.get(name, UNDECLARED))
    kind = subclass("View", _View, _CLASSES.base)
    for key in filter(is_attribute, members):
        setattr(kind, key, members[key])
    enable_ordering(kind)
    return _instance_views.setdefault(cls, (kind, metatable, layout))


def _field(name: str, declared: Declared) -> property:
    def read(view: Table) -> Value:
        contents = contents_of(view)
        return contents.border.outward(getattr(contents.original, name, None), declared)

    return property(read)


def _add_parts(view: Table, contents: Contents, keys: list[Value]) -> None:
    is_partial = isinstance(contents, ClassContents) and contents.omitted
    keyed = PartialOrder if is_partial else KeyOrder
    order = SequenceOrder(contents) if contents.is_sequence else keyed(contents, keys)
    set_slot(view, "array_", Items(contents))
    set_slot(view, "cursor_", OrderedCursor(NO_ENTRIES, order))


def _attach(view: Table, contents: Contents) -> None:
    set_slot(view, "size_", 0)
    set_slot(view, "hash_", contents)
    set_slot(view, "watch_", None)
    set_slot(view, "meta_", None)
    PORTS.stand_ins[id(contents.original)] = view
    set_slot(view, "meta_", metatable := contents.metatable())
    if isinstance(contents, ClassContents):
        _kept_classes.append(view)
        if "__eq" in contents:
            enable_equality(_CLASSES.base)
        if metatable is not None:
            _forbid_events(metatable)


def adopt(table: Table, contents: Contents) -> Callable[[], None]:
    """Makes a table the stand-in of a new object. Returns a function that undoes it."""
    if _is_in_use(table):
        raise PortError(f"a table can't become a {contents.name()} in a loop over it")
    metatable, cls = table.meta_, type(table)
    own = contents.metatable()
    is_kept = metatable is not own
    if table.watch_ is not None or (
        is_kept and (own is not None or not _is_inert(metatable))
    ):
        raise PortError(
            f"expected {contents.name()}, got a table with another metatable"
        )
    saved = [getattr(table, name) for name in _SLOTS]

    def undo() -> None:
        PORTS.stand_ins.discard_key(id(contents.original))
        _kept.pop(id(table), None)
        set_slot(table, "__class__", cls)
        for name, value in zip(_SLOTS, saved, strict=True):
            set_slot(table, name, value)

    # A walk by `next` may be under way, and must go on in the same order.
    keys = [] if table.cursor_ is None else [key for key, _ in raw_pairs(table)]
    contents.is_adopted = True
    set_slot(table, "__dict__", {})
    set_slot(table, "__class__", View)
    _add_parts(table, contents, keys)
    _attach(table, contents)
    if is_kept:
        _keep_metatable(table, metatable)
    return undo


def release(view: Table) -> bool:
    """Makes a stand-in an ordinary table, if no typed code holds its object."""
    contents, metatable = contents_of(view), view.meta_
    if view.watch_ is not None or not _is_alone(contents):
        return False
    if contents.metatable() is not None:
        return False
    walked = _order_of(view).keys_so_far()
    entries = [*raw_pairs(view)]
    PORTS.stand_ins.discard_key(id(contents.original))
    _kept.pop(id(view), None)
    # An operation under way must fail, rather than change an object that is lost.
    contents.original = _Released()
    set_slot(view, "__class__", _CLASSES.plain)
    view.array_, view.hash_, view.meta_ = NO_ITEMS, NO_ENTRIES, None
    own_entries(view)
    for key, value in entries:
        raw_set(view, key, value)
    if walked:
        set_order(view, walked)
    set_metatable(view, metatable)
    return True


class _Released:
    def _refuse(self, *_: object) -> Any:
        raise PortError("a ported table changed its type in the middle of an operation")

    __len__ = __iter__ = __getattr__ = __contains__ = _refuse


def _references(holder: object, name: str) -> int:
    return getrefcount(getattr(holder, name))


_SOLE_HOLDER: Final = _references(SimpleNamespace(probe=[]), "probe")


def _other_holders(holder: object, name: str) -> int:
    """How many more references there are to the value of an attribute."""
    return _references(holder, name) - _SOLE_HOLDER


def _is_alone(contents: Contents) -> bool:
    return not _other_holders(contents, "original")


def _is_in_use(table: Table) -> bool:
    """Whether `pairs` or `table.sort` holds a part of it, and would miss any change."""
    if table.array_ is not NO_ITEMS and _other_holders(table, "array_"):
        return True
    # The dict is its `__dict__` too, and any cursor's.
    expected = 1 + isinstance(table.cursor_, Cursor)
    return _other_holders(table, "hash_") > expected


def _change_metatable(view: Table, metatable: Table | None) -> None:
    contents = contents_of(view)
    if release(view):
        view.meta_ = metatable
    elif contents.metatable() is None and _is_inert(metatable):
        _keep_metatable(view, metatable)
    else:
        raise PortError(f"a ported {contents.name()} can't be given this metatable")


def _is_inert(metatable: Table | None) -> bool:
    """Whether it only labels its tables, as a serializer's often do."""
    if metatable is None:
        return True
    if isinstance(metatable, StandIn):
        return False
    cache = cache_of(metatable)
    is_heard = cache.listener in (None, _refuse_event)
    return is_heard and cache.entries.keys().isdisjoint(_EVENTS)


def _forbid_events(metatable: Table) -> None:
    cache_of(metatable).listener = _refuse_event


def _refuse_event(key: Value) -> None:
    if key in _EVENTS:
        raise PortError(f"a ported table's metatable can't change its {describe(key)}")


# For each class, that of its instances' stand-ins, their metatable, and its layout.
_instance_views: Final[dict[type, tuple[type[Table], Table | None, Layout]]] = {}
# A class is given one stand-in for good, so that its functions stay the same.
_kept_classes: Final[list[Table]] = []
# Stand-ins with a metatable of their own, which must last as long as their objects. A
# list or a dict can't tell of its end, so these are searched each time they double.
_kept: Final[dict[int, Table]] = {}
_search_at = _FEW_KEPT


def _keep_metatable(view: Table, metatable: Table | None) -> None:
    global _search_at
    set_slot(view, "meta_", metatable)
    if metatable is None:
        _kept.pop(id(view), None)
        return
    _forbid_events(metatable)
    _kept[id(view)] = view
    if len(_kept) >= _search_at:
        _drop_unused_views()
        _search_at = max(2 * len(_kept), _FEW_KEPT)


def _drop_unused_views() -> None:
    """Outer tables come first, so that those inside them can go in the same search."""
    for key in [*_kept]:
        if key in _kept and _is_alone(contents_of(_kept[key])):
            original = id(contents_of(_kept[key]).original)
            del _kept[key]
            # Lua code still holds it, and may hand it to typed code again.
            if isinstance(view := PORTS.stand_ins.get(original), Table):
                _kept[key] = view
