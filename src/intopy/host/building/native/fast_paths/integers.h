// Integers: their boxes, products, and those of up to 64 bits that mypyc keeps boxed.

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

// The bits of a hash are random, so these avoid branching on a box's sign or size.
#if CPY_3_12_FEATURES
#define FAST_SIZE(box) \
    ((Py_ssize_t)CPY_LONG_SIZE(box) * (1 - (Py_ssize_t)(CPY_LONG_TAG(box) & CPY_SIGN_MASK)))
#define FAST_SET_SIZE(box, count, sign) \
    (CPY_LONG_TAG(box) = (count) << CPY_NON_SIZE_BITS | ((sign) & CPY_SIGN_NEGATIVE))
#else
#define FAST_SIZE(box) Py_SIZE(box)
#define FAST_SET_SIZE(box, count, sign) Py_SET_SIZE(box, ((count) ^ (sign)) - (sign))
#endif

// Whether an `int` has three digits or fewer.
static inline bool fast_read_int(PyObject *object, __int128 *value) {
    PyLongObject *box = (PyLongObject *)object;
    Py_ssize_t size = FAST_SIZE(box), sign = size >> 63, count = (size ^ sign) - sign;
    if (unlikely(count > 3))
        return false;
#define FAST_DIGIT(at) (CPY_LONG_DIGIT(box, count > at ? at : 0) & -(uint64_t)(count > at))
    __int128 magnitude = (__int128)FAST_DIGIT(2) << 60 | FAST_DIGIT(1) << 30 | FAST_DIGIT(0);
    *value = (magnitude ^ sign) - sign;
    return true;
}

static inline bool fast_read_word(CPyTagged integer, int64_t *word) {
    __int128 value = CPyTagged_ShortAsSsize_t(integer);
    if (CPyTagged_CheckLong(integer) && !fast_read_int(CPyTagged_LongAsObject(integer), &value))
        return false;
    return (*word = (int64_t)value) == value;
}

static CPy_NOINLINE uint64_t fast_long_low_bits(PyObject *box) {
    __int128 value;
    return fast_read_int(box, &value) ? (uint64_t)value : PyLong_AsUnsignedLongLongMask(box);
}

static inline uint64_t fast_low_bits(CPyTagged integer) {
    return CPyTagged_CheckShort(integer) ? (uint64_t)CPyTagged_ShortAsSsize_t(integer)
                                         : fast_long_low_bits(CPyTagged_LongAsObject(integer));
}
#define fast_bits(function, integer) fast_low_bits(integer)

static inline int64_t fast_as_word(PyObject *box) {
    __int128 value;
    if (likely(PyLong_CheckExact(box) && fast_read_int(box, &value) && value == (int64_t)value))
        return (int64_t)value;
    return CPyLong_AsInt64(box);
}
#define CPyLong_AsInt64 fast_as_word

static CPy_NOINLINE CPyTagged fast_unbox_long(PyObject *box) {
    PyLongObject *digits = (PyLongObject *)box;
    if (FAST_SIZE(digits) == 2)
        return ((CPyTagged)CPY_LONG_DIGIT(digits, 1) << 30 | CPY_LONG_DIGIT(digits, 0)) << 1;
    __int128 value;
    if (fast_read_int(box, &value) && value >= CPY_TAGGED_MIN && value <= CPY_TAGGED_MAX)
        return (CPyTagged)value << 1;
    return (CPyTagged)box | CPY_INT_TAG;
}

static inline CPyTagged fast_unbox(PyObject *object, bool takes_reference) {
    PyLongObject *box = (PyLongObject *)object;
    Py_ssize_t size = FAST_SIZE(box);
    if (likely((size_t)(size + 1) <= 2))
        return (CPyTagged)(size * CPY_LONG_DIGIT(box, 0)) << 1;
    CPyTagged integer = fast_unbox_long(object);
    if (takes_reference && CPyTagged_CheckLong(integer))
        Py_INCREF(object);
    return integer;
}
#define CPyTagged_FromObject(box) fast_unbox(box, true)
#define CPyTagged_BorrowFromObject(box) fast_unbox(box, false)

// Whether it is an `int` of which a product of two fits in 64 bits.
static inline bool fast_is_small(PyObject *object, Py_ssize_t *value) {
    PyLongObject *box = (PyLongObject *)object;
    if (!PyLong_CheckExact(object) || (size_t)(FAST_SIZE(box) + 1) > 2)
        return false;
    *value = FAST_SIZE(box) * CPY_LONG_DIGIT(box, 0);
    return true;
}

// Most boxes die at once. So the latest are kept, and one that nothing else refers to
// takes a new value, as in CPython's own `zip`.
#define FAST_KEPT_INTS 64
// CPython has one object for each of these, and relies on that.
#define FAST_IS_SHARED(value) ((size_t)(value) + 5 <= 1024 + 5)
static PyObject *fast_shared_ints[1024 + 5 + 1];
// By their number of digits.
static PyObject *fast_kept_ints[3][FAST_KEPT_INTS];

static CPy_NOINLINE PyObject *fast_new_int(int64_t value) {
    static unsigned turn;
    Py_ssize_t sign = value >> 63;
    uint64_t magnitude = ((uint64_t)value ^ sign) - sign;
    Py_ssize_t second = magnitude >> 30 != 0, third = magnitude >> 60 != 0;
    PyObject **kept = &fast_kept_ints[second + third][turn++ % FAST_KEPT_INTS];
    if (unlikely(FAST_IS_SHARED(value))) {
        kept = &fast_shared_ints[value + 5];
    } else if (likely(*kept && Py_REFCNT(*kept) == 1)) {
        PyLongObject *box = (PyLongObject *)*kept;
        // A digit that the box lacks goes where a later store overwrites it.
        CPY_LONG_DIGIT(box, 2 * third) = magnitude >> 60;
        CPY_LONG_DIGIT(box, second) = magnitude >> 30 & PyLong_MASK;
        CPY_LONG_DIGIT(box, 0) = magnitude & PyLong_MASK;
        FAST_SET_SIZE(box, 1 + second + third, sign);
        return Py_NewRef(*kept);
    }
    PyObject *box = PyLong_FromLongLong(value);
    if (!box)
        CPyError_OutOfMemory();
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

static inline CPyTagged fast_from_word(int64_t word) {
    if (word >= CPY_TAGGED_MIN && word <= CPY_TAGGED_MAX)
        return (CPyTagged)word << 1;
    return (CPyTagged)fast_new_int(word) | CPY_INT_TAG;
}
#define CPyTagged_FromInt64 fast_from_word

#define FAST_BITWISE(name, operator)                                                \
    static CPy_NOINLINE CPyTagged fast_long_##name(CPyTagged left, CPyTagged right) { \
        int64_t i, j;                                                               \
        if (fast_read_word(left, &i) && fast_read_word(right, &j))                  \
            return fast_from_word(i operator j);                                    \
        return name(left, right);                                                   \
    }                                                                               \
    static inline CPyTagged fast_##name(CPyTagged left, CPyTagged right) {          \
        return likely(CPyTagged_CheckShort(left | right))                           \
                   ? left operator right                                            \
                   : fast_long_##name(left, right);                                 \
    }
FAST_BITWISE(CPyTagged_And, &)
FAST_BITWISE(CPyTagged_Or, |)
FAST_BITWISE(CPyTagged_Xor, ^)
#define CPyTagged_And fast_CPyTagged_And
#define CPyTagged_Or fast_CPyTagged_Or
#define CPyTagged_Xor fast_CPyTagged_Xor
