// Instances: testing their classes, and making and freeing them.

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

// Whether it is a class whose metaclass leaves `isinstance` alone, as a compiled one's.
static inline bool fast_is_usual_class(PyObject *class) {
    static PyTypeObject *usual;
    PyTypeObject *metaclass = Py_TYPE(class);
    if (likely(metaclass == &PyType_Type || metaclass == usual))
        return true;
    // Only a static one can neither change nor go.
    if (metaclass->tp_base != &PyType_Type || metaclass->tp_flags & Py_TPFLAGS_HEAPTYPE
        || PyDict_GetItemString(metaclass->tp_dict, "__instancecheck__"))
        return false;
    usual = metaclass;
    return true;
}

static int fast_is_instance(PyObject *value, PyObject *class) {
    if (fast_is_usual_class(class)) {
        if (fast_has_type(value, (PyTypeObject *)class))
            return 1;
        if (fast_shows_its_class(value))
            return 0;
    }
    return PyObject_IsInstance(value, class);
}
#define PyObject_IsInstance fast_is_instance

// The memory of a few freed instances, by its size, which the next ones take.
enum { FAST_LARGEST_SPARE = 128, FAST_MOST_SPARES = 64 };
typedef struct {
    int count;
    PyObject *objects[FAST_MOST_SPARES];
} FastSpares;
static FastSpares fast_spares[FAST_LARGEST_SPARE / sizeof(void *) + 1];

// NULL unless an instance is just its fields, after a collector's header with no marks.
static inline FastSpares *fast_spares_for(PyTypeObject *type) {
    if (type->tp_alloc != PyType_GenericAlloc || type->tp_free != PyObject_GC_Del
        || type->tp_itemsize || type->tp_dictoffset || type->tp_weaklistoffset < 0
        || type->tp_finalize || type->tp_basicsize > FAST_LARGEST_SPARE)
        return NULL;
    return &fast_spares[(type->tp_basicsize + sizeof(void *) - 1) / sizeof(void *)];
}

static inline PyObject *fast_allocate(PyTypeObject *type, Py_ssize_t size) {
    FastSpares *spares = fast_spares_for(type);
    if (!spares || !spares->count || type->tp_basicsize != size)
        return type->tp_alloc(type, 0);
    PyObject *instance = memset(spares->objects[--spares->count], 0, size);
    Py_SET_REFCNT(instance, 1);
    Py_SET_TYPE(instance, (PyTypeObject *)Py_NewRef(type));
    PyObject_GC_Track(instance);
    return instance;
}

static inline void fast_free(PyObject *instance) {
    FastSpares *spares = fast_spares_for(Py_TYPE(instance));
    if (spares && spares->count < FAST_MOST_SPARES)
        spares->objects[spares->count++] = instance;
    else
        Py_TYPE(instance)->tp_free(instance);
}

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
