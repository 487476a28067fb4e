// Goes before mypyc's exc_ops.c.
#include <Python.h>

// The end of a message about a type, for a value that Python would have taken.
static const char *why_refused(const char *expected, PyObject *value) {
    if (PyLong_Check(value) && strstr(expected, "float") && !strstr(expected, "int"))
        return " (a build would turn it into a float, so pass one)";
    for (PyTypeObject *base = Py_TYPE(value)->tp_base; base; base = base->tp_base)
        if (base->tp_base == &PyBaseObject_Type && strstr(expected, base->tp_name))
            return " (a build would treat it as its base class, so pass a plain value)";
    return "";
}

// mypyc knows a source's path only from the folder that holds the package, and a
// traceback needs it whole, wherever the build has been moved.
static PyCodeObject *new_code_with_whole_path(const char *path, const char *function, int line) {
    PyObject *package = PyUnicode_FromStringAndSize(path, strcspn(path, "/\\"));
    PyObject *name = package ? PyUnicode_FromFormat("%U._intopy", package) : NULL;
    PyObject *loader = name ? PyImport_GetModule(name) : NULL;
    PyObject *root = loader ? PyObject_GetAttrString(loader, "ROOT") : NULL;
    PyObject *text = root ? PyUnicode_FromFormat("%S%s", root, path) : NULL;
    PyObject *whole = text ? PyUnicode_EncodeFSDefault(text) : NULL;
    // mypyc has set aside the exception that is being raised.
    PyErr_Clear();
    PyCodeObject *code = PyCode_NewEmpty(whole ? PyBytes_AS_STRING(whole) : path, function, line);
    Py_XDECREF(package);
    Py_XDECREF(name);
    Py_XDECREF(loader);
    Py_XDECREF(root);
    Py_XDECREF(text);
    Py_XDECREF(whole);
    return code;
}

#define PyCode_NewEmpty new_code_with_whole_path
