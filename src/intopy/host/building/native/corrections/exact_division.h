/* mypyc divides integers as doubles, which round those above 2**53 first. */

static double intopy_divide_boxed(CPyTagged left, CPyTagged right) {
    PyObject *dividend = CPyTagged_AsObject(left), *divisor = CPyTagged_AsObject(right);
    PyObject *quotient = PyNumber_TrueDivide(dividend, divisor);
    double result = quotient ? PyFloat_AS_DOUBLE(quotient) : CPY_FLOAT_ERROR;
    Py_DECREF(dividend);
    Py_DECREF(divisor);
    Py_XDECREF(quotient);
    return result;
}

static inline int intopy_is_exact_double(CPyTagged number) {
    uint64_t shifted = (uint64_t)CPyTagged_ShortAsSsize_t(number) + (1ULL << 53);
    return CPyTagged_CheckShort(number) && shifted <= 1ULL << 54;
}

static inline double intopy_divide(CPyTagged left, CPyTagged right) {
    if (likely(intopy_is_exact_double(left) && intopy_is_exact_double(right) && right)) {
        return (double)CPyTagged_ShortAsSsize_t(left) / CPyTagged_ShortAsSsize_t(right);
    }
    return intopy_divide_boxed(left, right);
}
#define CPyTagged_TrueDivide intopy_divide
