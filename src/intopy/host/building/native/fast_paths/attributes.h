// Attributes of interpreted classes' instances, such as Lua's tables, and of modules.
// CPython gives a class a new version whenever it or one of its bases changes.

#include <structmember.h>

// What a class says of a name.
typedef struct {
    PyObject *name;
    // Its own value for the name, or NULL. It holds that while it has this version.
    PyObject *found;
    unsigned version;
    // Where `__slots__` has an instance keep it, or 0.
    unsigned short read_at, store_at;
    // Whether reads follow `object`'s rule, and whether `found` plays no part in that
    // but as a default.
    bool is_usual, is_plain;
} FastName;

#define FAST_NAMES 512
static FastName fast_names[FAST_NAMES];

static inline PyObject *fast_interned(PyObject **kept, const char *text) {
    if (unlikely(!*kept) && !(*kept = PyUnicode_InternFromString(text)))
        CPyError_OutOfMemory();
    return *kept;
}

static CPy_NOINLINE void fast_find_name(FastName *known, PyTypeObject *type,
                                        PyObject *name) {
    static PyObject *reader;
    *known = (FastName){known->name};
    if (!PyUnicode_CheckExact(name))
        return;
    Py_XSETREF(known->name, Py_NewRef(name));
    fast_interned(&reader, "__getattribute__");
    PyObject *rule = type->tp_getattro ? _PyType_Lookup(type, reader) : NULL;
    bool is_usual = rule == _PyType_Lookup(&PyBaseObject_Type, reader)
                    || rule == _PyType_Lookup(&PyModule_Type, reader);
    PyObject *found = _PyType_Lookup(type, name);
    if (!(known->version = type->tp_version_tag))
        return;
    known->found = found;
    known->is_usual = is_usual;
    known->is_plain = is_usual && (!found || found == Py_None);
    if (!found || !Py_IS_TYPE(found, &PyMemberDescr_Type)
        || !PyType_IsSubtype(type, PyDescr_TYPE(found)))
        return;
    PyMemberDef *member = ((PyMemberDescrObject *)found)->d_member;
    if (member->type != T_OBJECT_EX || member->flags || member->offset > USHRT_MAX)
        return;
    if (is_usual)
        known->read_at = member->offset;
    if (PyDescr_TYPE(found)->tp_setattro == PyObject_GenericSetAttr)
        known->store_at = member->offset;
}

static inline FastName *fast_name(PyObject *owner, PyObject *name) {
    unsigned version = Py_TYPE(owner)->tp_version_tag;
    FastName *known = &fast_names[(version ^ (uintptr_t)name >> 4) % FAST_NAMES];
    if (unlikely(known->version != version || known->name != name || !version))
        fast_find_name(known, Py_TYPE(owner), name);
    return known;
}

// The value in an instance's own dict, or else `fallback`. NULL if unsure.
static inline PyObject *fast_own_value(PyObject *owner, PyObject *name, PyObject *fallback) {
#if FAST_KNOWS_DICTS
    PyTypeObject *type = Py_TYPE(owner);
    PyObject *dict = NULL, **values = NULL;
    if (type->tp_flags & Py_TPFLAGS_MANAGED_DICT) {
        // These lie before the collector's header. There is no dict until one is asked for.
        dict = ((PyObject **)owner)[-3];
#if CPY_3_12_FEATURES
        if ((uintptr_t)dict & 1)
            values = (PyObject **)((char *)dict + 1);
#else
        values = ((PyObject ***)owner)[-4];
#endif
    } else if (type->tp_dictoffset > 0) {
        dict = *(PyObject **)((char *)owner + type->tp_dictoffset);
    } else if (type->tp_dictoffset) {
        return NULL;
    }
    if (values) {
        FastKeys *keys = (FastKeys *)((PyHeapTypeObject *)type)->ht_cached_keys;
        Py_ssize_t index = fast_probe(keys, name, fast_hash(name));
        if (index == FAST_UNSURE)
            return NULL;
        return index >= 0 && values[index] ? values[index] : fallback;
    }
    PyObject **place = dict ? fast_value_place(dict, name) : &dict;
    return !place ? NULL : *place ? *place : fallback;
#else
    return NULL;
#endif
}

static CPy_NOINLINE PyObject *fast_other_attribute(FastName *known, PyObject *owner,
                                                   PyObject *name) {
    PyObject *found = known->found;
    if (known->is_plain && (found = fast_own_value(owner, name, found)))
        return Py_NewRef(found);
    // As the fields of a compiled class are.
    if (found && Py_IS_TYPE(found, &PyGetSetDescr_Type)
        && Py_TYPE(owner)->tp_getattro == PyObject_GenericGetAttr) {
        Py_INCREF(found);
        PyObject *value = PyGetSetDescr_Type.tp_descr_get(found, owner, NULL);
        Py_DECREF(found);
        return value;
    }
    return PyObject_GetAttr(owner, name);
}

static PyObject *fast_attribute(PyObject *owner, PyObject *name) {
    FastName *known = fast_name(owner, name);
    PyObject *value = known->read_at ? *(PyObject **)((char *)owner + known->read_at) : NULL;
    return value ? Py_NewRef(value) : fast_other_attribute(known, owner, name);
}
#undef CPyObject_GetAttr
#define CPyObject_GetAttr fast_attribute

static PyObject *fast_attribute_or(PyObject *owner, PyObject *name, PyObject *fallback) {
    PyObject *value = fast_attribute(owner, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError))
        return value;
    PyErr_Clear();
    return Py_NewRef(fallback);
}
#define CPyObject_GetAttr3 fast_attribute_or

// Does what `object.__setattr__` would, if the name is that of a slot.
static inline bool fast_stored_in_slot(PyObject *owner, PyObject *name, PyObject *value) {
    size_t at = fast_name(owner, name)->store_at;
    if (at)
        Py_XSETREF(*(PyObject **)((char *)owner + at), Py_NewRef(value));
    return at;
}

static int fast_set_attribute(PyObject *owner, PyObject *name, PyObject *value) {
    bool is_usual = value && Py_TYPE(owner)->tp_setattro == PyObject_GenericSetAttr;
    return is_usual && fast_stored_in_slot(owner, name, value)
               ? 0
               : PyObject_SetAttr(owner, name, value);
}
#define PyObject_SetAttr fast_set_attribute

// Whether an instance can't claim another class than its own, by `__class__`.
static inline bool fast_shows_its_class(PyObject *value) {
    static PyObject *name, *usual;
    if (unlikely(!usual))
        usual = _PyType_Lookup(&PyBaseObject_Type, fast_interned(&name, "__class__"));
    FastName *known = fast_name(value, name);
    return known->is_usual && known->found == usual;
}
