/* mypyc takes a subclass's instance for a value of its base: it unboxes True as 1, and
   calls list's methods on any list. `corrected` has it test with these instead. */

static CPy_NOINLINE double intopy_refuse_float(PyObject *value) {
    CPy_TypeError("float", value);
    return -1.0;
}

static inline double intopy_unbox_float(PyObject *value) {
    return likely(PyFloat_CheckExact(value)) ? PyFloat_AS_DOUBLE(value)
                                             : intopy_refuse_float(value);
}

/* For a number that Python itself would make a float. */
#define intopy_as_float(value) intopy_or_error(PyFloat_AsDouble(value))
static inline double intopy_or_error(double result) {
    return unlikely(result == -1.0) && PyErr_Occurred() ? CPY_FLOAT_ERROR : result;
}

/* Whether a subclass has none of its own for the methods that compiled code skips. */
static CPy_NOINLINE bool intopy_keeps_methods(PyTypeObject *type, PyTypeObject *base,
                                              const char *skipped) {
    /* A class gets a new version whenever it or one of its bases changes. */
    static unsigned passed[16];
    unsigned version = type->tp_version_tag;
    if (version && passed[version % 16] == version) {
        return true;
    }
    for (const char *end; (end = strchr(skipped, ' ')); skipped = end + 1) {
        PyObject *name = PyUnicode_FromStringAndSize(skipped, end - skipped);
        if (!name) {
            CPyError_OutOfMemory();
        }
        PyObject *own = _PyType_Lookup(type, name), *usual = _PyType_Lookup(base, name);
        Py_DECREF(name);
        /* No base has `__bool__`, and a rewrite compiles one that only asks `len`. */
        bool is_kept = own == usual || (!usual && !PyFunction_Check(own));
        if (!is_kept) {
            return false;
        }
    }
    version = type->tp_version_tag;
    passed[version % 16] = version;
    return true;
}

#define intopy_is_plain(Kind, value)                                               \
    (Py_IS_TYPE(value, &Kind##_Type)                                               \
     || (Kind##_Check(value)                                                       \
         && intopy_keeps_methods(Py_TYPE(value), &Kind##_Type, INTOPY_SKIPPED_##Kind)))

static inline int intopy_dict_contains(PyObject *dict, PyObject *key) {
    return likely(PyDict_CheckExact(dict)) ? PyDict_Contains(dict, key)
                                           : PySequence_Contains(dict, key);
}
#define PyDict_Contains intopy_dict_contains

#if PY_VERSION_HEX < 0x030D0000
/* mypyc's own reads all of the items before it adds any. */
#define CPyList_Extend(list, items) _PyList_Extend((PyListObject *)(list), items)
#endif

/* Raises what `object.__new__` does for an abstract class. */
static CPy_NOINLINE PyObject *intopy_refuse_abstract(PyTypeObject *type) {
    PyObject *nothing = PyTuple_New(0);
    PyObject *instance = PyBaseObject_Type.tp_new(type, nothing, NULL);
    Py_DECREF(nothing);
    return instance;
}
