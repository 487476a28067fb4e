/* Modules and classes that ask before some of their members are replaced.

   The namespace of one has a dict under KEY, from such names to a function that may
   raise. This is C so that the stores to all other names cost next to nothing. */

#include <Python.h>

static PyObject *KEY;

static int ask(PyObject *owner, PyObject *members, PyObject *name, PyObject *value) {
    PyObject *watched = PyDict_GetItem(members, KEY);
    PyObject *check = watched ? PyDict_GetItem(watched, name) : NULL;
    if (!check) {
        return 0;
    }
    /* For a deletion, `value` is NULL and so ends the arguments. */
    PyObject *result = PyObject_CallFunctionObjArgs(check, owner, name, value, NULL);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static int set_in_module(PyObject *module, PyObject *name, PyObject *value) {
    int failed = ask(module, PyModule_GetDict(module), name, value);
    return failed ? -1 : PyModule_Type.tp_setattro(module, name, value);
}

static int set_in_class(PyObject *cls, PyObject *name, PyObject *value) {
    int failed = ask(cls, ((PyTypeObject *)cls)->tp_dict, name, value);
    return failed ? -1 : PyType_Type.tp_setattro(cls, name, value);
}

static PyTypeObject Module = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "compiled_module",
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_setattro = set_in_module,
};

static PyTypeObject Class = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "compiled_type",
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_setattro = set_in_class,
};

/* Python refuses to assign the `__class__` of one whose class is `type`. */
static PyObject *set_metaclass(PyObject *self, PyObject *arguments) {
    PyObject *cls;
    PyTypeObject *metaclass;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyType_Type, &cls, &PyType_Type, &metaclass)) {
        return NULL;
    }
    if (!PyType_IsSubtype(metaclass, Py_TYPE(cls))
        || metaclass->tp_basicsize != Py_TYPE(cls)->tp_basicsize) {
        return PyErr_Format(PyExc_TypeError, "%R does not fit %R", metaclass, cls);
    }
    Py_INCREF(metaclass);
    Py_SET_TYPE(cls, metaclass);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {{"set_metaclass", set_metaclass, METH_VARARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "watching", NULL, -1, functions};

PyMODINIT_FUNC PyInit_watching(void) {
    Module.tp_base = &PyModule_Type;
    Class.tp_base = &PyType_Type;
    KEY = PyUnicode_InternFromString("__intopy_watched__");
    PyObject *module = KEY ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddType(module, &Module) || PyModule_AddType(module, &Class)
                   || PyModule_AddObjectRef(module, "KEY", KEY))) {
        Py_CLEAR(module);
    }
    return module;
}
