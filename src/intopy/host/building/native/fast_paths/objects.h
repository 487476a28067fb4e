// Instances: testing their classes, and freeing them.

static inline bool fast_is_subtype(PyTypeObject *type, PyTypeObject *base) {
    PyObject *order = type->tp_mro;
    if (unlikely(!order))
        return PyType_IsSubtype(type, base);
    for (Py_ssize_t at = 0; at < Py_SIZE(order); at++)
        if (((PyTupleObject *)order)->ob_item[at] == (PyObject *)base)
            return true;
    return false;
}

static inline bool fast_has_type(PyObject *value, PyTypeObject *type) {
    return Py_TYPE(value) == type || fast_is_subtype(Py_TYPE(value), type);
}
#undef PyObject_TypeCheck
#define PyObject_TypeCheck(value, type) fast_has_type((PyObject *)(value), type)
#define CPy_TypeCheck(value, type) fast_has_type(value, (PyTypeObject *)(type))

// An instance may claim another class, by `__class__`, but one of these kinds can't.
static int fast_is_instance(PyObject *value, PyObject *class) {
    if (PyType_CheckExact(class)) {
        if (fast_has_type(value, (PyTypeObject *)class))
            return 1;
        if (value == Py_None || PyBool_Check(value) || PyLong_CheckExact(value)
            || PyFloat_CheckExact(value) || PyUnicode_CheckExact(value))
            return 0;
    }
    return PyObject_IsInstance(value, class);
}
#define PyObject_IsInstance fast_is_instance

// The "trashcan" keeps the freeing of a long chain off the stack, at four calls an
// object. It is needless until the chain is long.
#ifdef Py_TRASHCAN_BEGIN_CONDITION
static int fast_freeing_depth;
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(self, dealloc)                                          \
    Py_TRASHCAN_BEGIN_CONDITION(self, ++fast_freeing_depth > 32                    \
                                && Py_TYPE(self)->tp_dealloc == (destructor)dealloc)
#define CPy_TRASHCAN_END(self) Py_TRASHCAN_END fast_freeing_depth--;
#endif
