// Calls of function values, which go through Python's protocol at both ends.

// Python would first put these arguments in a tuple.
static CPy_NOINLINE PyObject *fast_other_call(PyObject *callee, PyObject *const *arguments,
                                              size_t count, PyObject *keywords) {
    static PyObject *name, *store;
    if (unlikely(!store))
        store = _PyType_Lookup(&PyBaseObject_Type, fast_interned(&name, "__setattr__"));
    Py_ssize_t given = keywords ? 0 : PyVectorcall_NARGS(count);
    if (callee == (PyObject *)&PyLong_Type && given == 1 && PyLong_CheckExact(*arguments))
        return Py_NewRef(*arguments);
    if (callee == store && given == 3
        && fast_stored_in_slot(arguments[0], arguments[1], arguments[2]))
        Py_RETURN_NONE;
    return PyObject_Vectorcall(callee, arguments, count, keywords);
}

static inline PyObject *fast_call(PyObject *callee, PyObject *const *arguments,
                                  size_t count, PyObject *keywords) {
    PyTypeObject *type = Py_TYPE(callee);
    if (likely(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL)) {
        vectorcallfunc call =
            *(vectorcallfunc *)((char *)callee + type->tp_vectorcall_offset);
        if (likely(call != NULL))
            return call(callee, arguments, count, keywords);
    }
    return fast_other_call(callee, arguments, count, keywords);
}
#define PyObject_Vectorcall fast_call

// Puts arguments in the places for their parameters, if all are positional and fit.
// With `*args`, the first two places are for that and for `**kwargs`.
static inline __attribute__((always_inline)) bool
fast_take(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords,
          CPyArg_Parser *parser, PyObject **places[], Py_ssize_t room) {
    if (keywords || !parser->kwtuple || parser->has_required_kws || count < parser->min)
        return false;
    if (room >= 2 && !places[1]) {
        Py_ssize_t named = parser->max;
        if (count < named || !(*places[0] = PyTuple_New(count - named)))
            return false;
        for (Py_ssize_t at = named; at < count; at++)
            PyTuple_SET_ITEM(*places[0], at - named, Py_NewRef(arguments[at]));
        places += 2, room -= 2, count = named;
    } else if (parser->varargs || count > parser->max) {
        return false;
    }
    for (Py_ssize_t at = 0; at < room; at++)
        if (at < count)
            *places[at] = arguments[at];
    return true;
}

#define FAST_PARSE(arguments, count, keywords, parser, ...)                 \
    (likely(fast_take(arguments, count, keywords, parser,                         \
                      (PyObject **[]){NULL, ##__VA_ARGS__} + 1,                   \
                      sizeof((PyObject **[]){NULL, ##__VA_ARGS__}) / sizeof(void *) - 1)) \
     || (CPyArg_ParseStackAndKeywords)(arguments, count, keywords, parser, ##__VA_ARGS__))
#define CPyArg_ParseStackAndKeywords(...) FAST_PARSE(__VA_ARGS__)
#define CPyArg_ParseStackAndKeywordsNoArgs(...) FAST_PARSE(__VA_ARGS__)
#define CPyArg_ParseStackAndKeywordsOneArg(...) FAST_PARSE(__VA_ARGS__)
#define CPyArg_ParseStackAndKeywordsSimple(...) FAST_PARSE(__VA_ARGS__)
