// Floats, and operators on values of unknown type.

// Boxes take new values as those of integers do.
#define FAST_KEPT_FLOATS 64
static PyObject *fast_kept_floats[FAST_KEPT_FLOATS];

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

static inline double fast_int_to_double(CPyTagged value) {
    return likely(CPyTagged_CheckShort(value)) ? CPyTagged_ShortAsSsize_t(value)
                                               : CPyFloat_FromTagged(value);
}
#define CPyFloat_FromTagged fast_int_to_double

static inline CPyTagged fast_floor(double value) {
    if (unlikely(!(fabs(value) < 1e15)))
        return CPyFloat_Floor(value);
    Py_ssize_t whole = (Py_ssize_t)value;
    return (CPyTagged)(whole - (whole > value)) << 1;
}
#define CPyFloat_Floor fast_floor

static inline double fast_sqrt(double value) {
    return likely(value >= 0) ? sqrt(value) : CPyFloat_Sqrt(value);
}
#define CPyFloat_Sqrt fast_sqrt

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

static inline double fast_as_double(PyObject *box) {
    double value;
    return likely(fast_is_real(box, &value)) ? value : PyFloat_AsDouble(box);
}
#define PyFloat_AsDouble fast_as_double

static PyObject *fast_negative(PyObject *box) {
    return PyFloat_CheckExact(box) ? fast_float(-PyFloat_AS_DOUBLE(box))
                                   : PyNumber_Negative(box);
}
#define PyNumber_Negative fast_negative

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
