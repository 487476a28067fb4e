// Attributes that an interpreted class keeps in `__slots__`, as Lua's tables do.
// CPython gives a class a new version whenever it or one of its bases changes.

#include <structmember.h>

typedef struct {
    PyObject *name;
    unsigned version;
    // Where an instance keeps it, or 0 if reads or stores must take the usual way.
    unsigned short read_at, store_at;
} FastSlot;

#define FAST_SLOTS 512
static FastSlot fast_slots[FAST_SLOTS];

static CPy_NOINLINE void fast_find_slot(FastSlot *slot, PyTypeObject *type,
                                        PyObject *name) {
    static PyObject *reader;
    if (!reader && !(reader = PyUnicode_InternFromString("__getattribute__")))
        CPyError_OutOfMemory();
    slot->read_at = slot->store_at = slot->version = 0;
    if (!PyUnicode_CheckExact(name))
        return;
    Py_XSETREF(slot->name, Py_NewRef(name));
    bool is_usual = _PyType_Lookup(type, reader)
                    == _PyType_Lookup(&PyBaseObject_Type, reader);
    PyObject *found = _PyType_Lookup(type, name);
    slot->version = type->tp_version_tag;
    if (!slot->version || !found || !Py_IS_TYPE(found, &PyMemberDescr_Type)
        || !PyType_IsSubtype(type, PyDescr_TYPE(found)))
        return;
    PyMemberDef *member = ((PyMemberDescrObject *)found)->d_member;
    if (member->type != T_OBJECT_EX || member->flags || member->offset > USHRT_MAX)
        return;
    if (is_usual)
        slot->read_at = member->offset;
    if (type->tp_setattro == PyObject_GenericSetAttr)
        slot->store_at = member->offset;
}

static inline FastSlot *fast_slot(PyObject *owner, PyObject *name) {
    unsigned version = Py_TYPE(owner)->tp_version_tag;
    FastSlot *slot = &fast_slots[(version ^ (uintptr_t)name >> 4) % FAST_SLOTS];
    if (unlikely(slot->version != version || slot->name != name || !version))
        fast_find_slot(slot, Py_TYPE(owner), name);
    return slot;
}

static PyObject *fast_attribute(PyObject *owner, PyObject *name) {
    size_t at = fast_slot(owner, name)->read_at;
    PyObject *value = at ? *(PyObject **)((char *)owner + at) : NULL;
    return value ? Py_NewRef(value) : PyObject_GetAttr(owner, name);
}
#undef CPyObject_GetAttr
#define CPyObject_GetAttr fast_attribute

static int fast_set_attribute(PyObject *owner, PyObject *name, PyObject *value) {
    size_t at = fast_slot(owner, name)->store_at;
    if (!at || !value)
        return PyObject_SetAttr(owner, name, value);
    PyObject **place = (PyObject **)((char *)owner + at);
    Py_XSETREF(*place, Py_NewRef(value));
    return 0;
}
#define PyObject_SetAttr fast_set_attribute
