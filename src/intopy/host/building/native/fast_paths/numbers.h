// Integers and floats: products, boxes, and operators on values of unknown type.

// mypyc takes its slow path for any operand that is negative or above 2^30.
static inline CPyTagged fast_multiply(CPyTagged left, CPyTagged right) {
    Py_ssize_t product;
    if (likely(CPyTagged_CheckShort(left | right)
               && !__builtin_mul_overflow((Py_ssize_t)left,
                                          CPyTagged_ShortAsSsize_t(right), &product)))
        return product;
    return CPyTagged_Multiply_(left, right);
}
#define CPyTagged_Multiply fast_multiply

// Most boxes die at once. So the latest are kept, and one that nothing else refers to
// takes a new value, as in CPython's own `zip`.
#define FAST_KEPT_INTS 64
#define FAST_KEPT_FLOATS 16
// CPython has one object for each of these, and relies on that.
#define FAST_IS_SHARED(value) ((size_t)((value) + 5) <= 1024 + 5)
static PyObject *fast_shared_ints[1024 + 5 + 1];
static PyObject *fast_kept_ints[FAST_KEPT_INTS];
static PyObject *fast_kept_floats[FAST_KEPT_FLOATS];

static CPy_NOINLINE PyObject *fast_new_int(Py_ssize_t value) {
    PyObject **kept = NULL;
    if (FAST_IS_SHARED(value)) {
        kept = &fast_shared_ints[value + 5];
    } else if ((size_t)value < PyLong_BASE) {
        kept = &fast_kept_ints[(size_t)value % FAST_KEPT_INTS];
        if (*kept && Py_REFCNT(*kept) == 1)
            CPY_LONG_DIGIT((PyLongObject *)*kept, 0) = (digit)value;
        if (*kept && CPY_LONG_DIGIT((PyLongObject *)*kept, 0) == (digit)value)
            return Py_NewRef(*kept);
    }
    PyObject *box = PyLong_FromSsize_t(value);
    if (!box)
        CPyError_OutOfMemory();
    if (kept)
        Py_XSETREF(*kept, Py_NewRef(box));
    return box;
}

static inline PyObject *fast_int(Py_ssize_t value) {
    if (FAST_IS_SHARED(value) && likely(fast_shared_ints[value + 5] != NULL))
        return Py_NewRef(fast_shared_ints[value + 5]);
    return fast_new_int(value);
}

static inline PyObject *fast_box(CPyTagged value) {
    if (unlikely(CPyTagged_CheckLong(value)))
        return CPyTagged_LongAsObject(value);
    return fast_int(CPyTagged_ShortAsSsize_t(value));
}
#define CPyTagged_StealAsObject fast_box

static PyObject *fast_float(double value) {
    static unsigned turn;
    PyObject **kept = &fast_kept_floats[turn++ % FAST_KEPT_FLOATS];
    if (likely(*kept && Py_REFCNT(*kept) == 1)) {
        ((PyFloatObject *)*kept)->ob_fval = value;
        return Py_NewRef(*kept);
    }
    PyObject *box = PyFloat_FromDouble(value);
    Py_XSETREF(*kept, Py_XNewRef(box));
    return box;
}
#define PyFloat_FromDouble fast_float

static inline double fast_as_double(PyObject *box) {
    return likely(PyFloat_CheckExact(box)) ? PyFloat_AS_DOUBLE(box)
                                           : PyFloat_AsDouble(box);
}
#define PyFloat_AsDouble fast_as_double

static inline double fast_int_to_double(CPyTagged value) {
    return likely(CPyTagged_CheckShort(value)) ? CPyTagged_ShortAsSsize_t(value)
                                               : CPyFloat_FromTagged(value);
}
#define CPyFloat_FromTagged fast_int_to_double

static inline double fast_sqrt(double value) {
    return likely(value >= 0) ? sqrt(value) : CPyFloat_Sqrt(value);
}
#define CPyFloat_Sqrt fast_sqrt

// Whether it is an `int` of which a product of two fits in 64 bits.
static inline bool fast_is_small(PyObject *box, Py_ssize_t *value) {
    if (!PyLong_CheckExact(box))
        return false;
    int overflow;
    *value = CPyLong_AsSsize_tAndOverflow(box, &overflow);
    return !overflow && *value == (int32_t)*value;
}

// Whether it is a `float`, or an `int` that one can stand for.
static inline bool fast_is_real(PyObject *box, double *value) {
    Py_ssize_t whole;
    if (PyFloat_CheckExact(box))
        *value = PyFloat_AS_DOUBLE(box);
    else if (fast_is_small(box, &whole))
        *value = whole;
    else
        return false;
    return true;
}

// The processor gives the first of two NaNs, and a C compiler may swap them.
#define FAST_OPERATOR(name, operator)                                             \
    static PyObject *fast_##name(PyObject *left, PyObject *right) {               \
        Py_ssize_t i, j;                                                          \
        double x, y;                                                              \
        if (fast_is_small(left, &i) && fast_is_small(right, &j))                  \
            return fast_int(i operator j);                                        \
        if (fast_is_real(left, &x) && fast_is_real(right, &y) && !isnan(x))       \
            return fast_float(x operator y);                                      \
        return name(left, right);                                                 \
    }
FAST_OPERATOR(PyNumber_Add, +)
FAST_OPERATOR(PyNumber_Subtract, -)
FAST_OPERATOR(PyNumber_Multiply, *)
FAST_OPERATOR(PyNumber_InPlaceAdd, +)
FAST_OPERATOR(PyNumber_InPlaceSubtract, -)
FAST_OPERATOR(PyNumber_InPlaceMultiply, *)
#define PyNumber_Add fast_PyNumber_Add
#define PyNumber_Subtract fast_PyNumber_Subtract
#define PyNumber_Multiply fast_PyNumber_Multiply
#define PyNumber_InPlaceAdd fast_PyNumber_InPlaceAdd
#define PyNumber_InPlaceSubtract fast_PyNumber_InPlaceSubtract
#define PyNumber_InPlaceMultiply fast_PyNumber_InPlaceMultiply

static PyObject *fast_divide(PyObject *left, PyObject *right) {
    double x, y;
    if (fast_is_real(left, &x) && fast_is_real(right, &y) && y != 0)
        return fast_float(x / y);
    return PyNumber_TrueDivide(left, right);
}
#define PyNumber_TrueDivide fast_divide

static inline int fast_is_true(PyObject *value) {
    if (value == Py_True || value == Py_False)
        return value == Py_True;
    return PyObject_IsTrue(value);
}
#define PyObject_IsTrue fast_is_true
