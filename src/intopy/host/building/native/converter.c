/* What Python's own code calls in place of a function that has `Value` among its types.

   It converts the usual arguments itself, and gives any other call to the Python
   function that converts everything: see `runtime/lua/ported/converting.py`. mypyc can't
   compile a function that takes any arguments without packing them. */

#include <Python.h>
#include <stdbool.h>
#include <stddef.h>

enum { FUNCTION, IN_FULL, TAKES_VALUE, FINISH, OUTWARD, BORDER, ANY_TYPE, LUA_TRUE, LUA_FALSE,
       PARTS };
enum { MOST_ARGUMENTS = 8 };

typedef struct {
    PyObject_HEAD
    vectorcallfunc call;
    PyObject *dict, *weak_references;
    /* A tuple. TAKES_VALUE has a byte for each parameter, and FINISH may be None. */
    PyObject *parts;
} Converter;

/* Whether it is a scalar that Python and Lua hold alike. */
static inline bool is_shared(PyObject *value) {
    if (PyLong_CheckExact(value)) {
        int overflow;
        PyLong_AsLongLongAndOverflow(value, &overflow);
        return !overflow;
    }
    if (PyUnicode_CheckExact(value)) {
        return PyUnicode_IS_ASCII(value);
    }
    return value == Py_None || PyFloat_CheckExact(value);
}

static inline bool needs_stand_in(PyObject *value) {
    return PyList_CheckExact(value) || PyDict_CheckExact(value);
}

static PyObject *call(PyObject *self, PyObject *const *given, size_t marked_count,
                      PyObject *keywords) {
    PyObject **parts = &PyTuple_GET_ITEM(((Converter *)self)->parts, 0);
    const char *takes_value = PyBytes_AS_STRING(parts[TAKES_VALUE]);
    Py_ssize_t count = PyVectorcall_NARGS(marked_count), done = 0;
    bool is_usual = !keywords && count <= MOST_ARGUMENTS
                    && count <= PyBytes_GET_SIZE(parts[TAKES_VALUE]);
    for (Py_ssize_t at = 0; is_usual && at < count; at++) {
        PyObject *it = given[at];
        is_usual = !takes_value[at] || is_shared(it) || PyBool_Check(it) || needs_stand_in(it);
    }
    if (!is_usual) {
        return PyObject_Vectorcall(parts[IN_FULL], given, marked_count, keywords);
    }

    PyObject *arguments[MOST_ARGUMENTS], *result = NULL;
    for (; done < count; done++) {
        PyObject *it = given[done];
        if (takes_value[done] && needs_stand_in(it)) {
            PyObject *three[] = {parts[BORDER], it, parts[ANY_TYPE]};
            if (!(arguments[done] = PyObject_Vectorcall(parts[OUTWARD], three, 3, NULL))) {
                break;
            }
        } else if (takes_value[done] && PyBool_Check(it)) {
            arguments[done] = Py_NewRef(parts[it == Py_True ? LUA_TRUE : LUA_FALSE]);
        } else {
            arguments[done] = Py_NewRef(it);
        }
    }
    if (done == count) {
        result = PyObject_Vectorcall(parts[FUNCTION], arguments, count, NULL);
    }
    while (done--) {
        Py_DECREF(arguments[done]);
    }
    if (result && parts[FINISH] != Py_None && !is_shared(result)) {
        Py_SETREF(result, PyObject_CallOneArg(parts[FINISH], result));
    }
    return result;
}

static PyObject *create(PyTypeObject *type, PyObject *parts, PyObject *keywords) {
    if (PyTuple_GET_SIZE(parts) != PARTS
        || !PyBytes_Check(PyTuple_GET_ITEM(parts, TAKES_VALUE))) {
        return PyErr_Format(PyExc_TypeError, "these are not a converter's parts");
    }
    Converter *self = (Converter *)type->tp_alloc(type, 0);
    if (self) {
        self->call = call;
        self->parts = Py_NewRef(parts);
    }
    return (PyObject *)self;
}

/* Any cycle goes through a dict or a function, which the collector can clear. */
static int traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Converter *)self)->dict);
    Py_VISIT(((Converter *)self)->parts);
    return 0;
}

static void destroy(PyObject *self) {
    PyObject_GC_UnTrack(self);
    PyObject_ClearWeakRefs(self);
    Py_XDECREF(((Converter *)self)->dict);
    Py_XDECREF(((Converter *)self)->parts);
    Py_TYPE(self)->tp_free(self);
}

/* It binds, shows and pickles as a function does. */

static PyObject *bind(PyObject *self, PyObject *instance, PyObject *owner) {
    return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

static PyObject *show(PyObject *self) {
    return PyObject_Repr(PyTuple_GET_ITEM(((Converter *)self)->parts, IN_FULL));
}

static PyObject *reduce(PyObject *self, PyObject *unused) {
    return PyObject_GetAttrString(self, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS}, {NULL}};
static PyGetSetDef attributes[] = {
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}, {NULL}};

static PyTypeObject Type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "converter",
    .tp_basicsize = sizeof(Converter),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(Converter, call),
    .tp_dictoffset = offsetof(Converter, dict),
    .tp_weaklistoffset = offsetof(Converter, weak_references),
    .tp_call = PyVectorcall_Call,
    .tp_new = create,
    .tp_traverse = traverse,
    .tp_dealloc = destroy,
    .tp_descr_get = bind,
    .tp_repr = show,
    .tp_methods = methods,
    .tp_getset = attributes,
};

static int start(PyObject *module) { return PyModule_AddType(module, &Type); }

static PyModuleDef_Slot slots[] = {{Py_mod_exec, start}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "converter", NULL, 0, NULL, slots};

PyMODINIT_FUNC PyInit_converter(void) { return PyModuleDef_Init(&definition); }
