// Lists, tuples and strings, where the item is there.

// The offset for an index, or one that is out of every range.
static inline size_t fast_offset(CPyTagged index) {
    return (size_t)index >> 1 | (size_t)index << 63;
}

static inline PyObject *fast_list_item(PyObject *list, CPyTagged index) {
    if (likely(fast_offset(index) < (size_t)Py_SIZE(list)))
        return Py_NewRef(PyList_GET_ITEM(list, fast_offset(index)));
    return CPyList_GetItem(list, index);
}
#define CPyList_GetItem fast_list_item
#define CPyList_GetItemShort fast_list_item

static inline PyObject *fast_borrowed_item(PyObject *list, CPyTagged index) {
    if (likely(fast_offset(index) < (size_t)Py_SIZE(list)))
        return PyList_GET_ITEM(list, fast_offset(index));
    return CPyList_GetItemBorrow(list, index);
}
#define CPyList_GetItemBorrow fast_borrowed_item
#define CPyList_GetItemShortBorrow fast_borrowed_item

static inline bool fast_set_item(PyObject *list, CPyTagged index, PyObject *value) {
    if (unlikely(fast_offset(index) >= (size_t)Py_SIZE(list)))
        return CPyList_SetItem(list, index, value);
    Py_SETREF(((PyListObject *)list)->ob_item[fast_offset(index)], value);
    return true;
}
#define CPyList_SetItem fast_set_item

static inline int fast_append(PyObject *list, PyObject *value) {
    Py_ssize_t size = Py_SIZE(list);
    if (unlikely(size >= ((PyListObject *)list)->allocated))
        return PyList_Append(list, value);
    ((PyListObject *)list)->ob_item[size] = Py_NewRef(value);
    Py_SET_SIZE(list, size + 1);
    return 0;
}
#define PyList_Append fast_append

static PyObject *fast_any_item(PyObject *container, PyObject *key) {
    Py_ssize_t at;
    if ((PyList_CheckExact(container) || PyTuple_CheckExact(container))
        && fast_is_small(key, &at) && (size_t)at < (size_t)Py_SIZE(container))
        return Py_NewRef(PySequence_Fast_GET_ITEM(container, at));
    return PyObject_GetItem(container, key);
}
#define PyObject_GetItem fast_any_item

static int fast_any_store(PyObject *container, PyObject *key, PyObject *value) {
    Py_ssize_t at;
    if (!PyList_CheckExact(container) || !fast_is_small(key, &at)
        || (size_t)at >= (size_t)Py_SIZE(container))
        return PyObject_SetItem(container, key, value);
    Py_SETREF(((PyListObject *)container)->ob_item[at], Py_NewRef(value));
    return 0;
}
#define PyObject_SetItem fast_any_store

static inline CPyTagged fast_any_size(PyObject *container) {
    if (PyList_CheckExact(container) || PyTuple_CheckExact(container))
        return Py_SIZE(container) << 1;
    return CPyObject_Size(container);
}
#define CPyObject_Size fast_any_size

static PyObject *fast_characters[256];

static inline PyObject *fast_chr(CPyTagged code) {
    size_t at = fast_offset(code);
    if (unlikely(at > 255))
        return CPyStr_Chr(code);
    if (unlikely(!fast_characters[at]))
        fast_characters[at] = CPyStr_Chr(code);
    return Py_XNewRef(fast_characters[at]);
}
#define CPyStr_Chr fast_chr

static inline PyObject *fast_character(PyObject *text, Py_ssize_t at) {
    return fast_chr((CPyTagged)PyUnicode_READ_CHAR(text, at) << 1);
}
#define CPyStr_GetItemUnsafe fast_character

static inline Py_ssize_t fast_text_size(PyObject *text) {
    return likely(PyUnicode_IS_COMPACT(text)) ? PyUnicode_GET_LENGTH(text)
                                              : CPyStr_Size_size_t(text);
}
#define CPyStr_Size_size_t fast_text_size

static inline bool fast_has_character(PyObject *text, CPyTagged index) {
    return PyUnicode_IS_COMPACT(text)
           && fast_offset(index) < (size_t)PyUnicode_GET_LENGTH(text);
}

static PyObject *fast_text_item(PyObject *text, CPyTagged index) {
    if (likely(fast_has_character(text, index)))
        return fast_character(text, fast_offset(index));
    return CPyStr_GetItem(text, index);
}
#define CPyStr_GetItem fast_text_item

static PyObject *fast_text_slice(PyObject *text, CPyTagged start, CPyTagged end) {
    if (end == start + 2 && fast_has_character(text, start))
        return fast_character(text, fast_offset(start));
    return CPyStr_GetSlice(text, start, end);
}
#define CPyStr_GetSlice fast_text_slice

static inline bool fast_has_bytes(PyObject *text) {
    return PyUnicode_CheckExact(text) && PyUnicode_IS_COMPACT(text)
           && PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND;
}

static CPy_NOINLINE PyObject *fast_concatenate(PyObject *left, PyObject *right) {
    if (!fast_has_bytes(left) || !fast_has_bytes(right) || !fast_has_character(left, 0)
        || !fast_has_character(right, 0))
        return PyUnicode_Concat(left, right);
    Py_ssize_t first = PyUnicode_GET_LENGTH(left), second = PyUnicode_GET_LENGTH(right);
    bool is_ascii = PyUnicode_IS_ASCII(left) && PyUnicode_IS_ASCII(right);
    PyObject *whole = PyUnicode_New(first + second, is_ascii ? 127 : 255);
    if (whole) {
        memcpy(PyUnicode_1BYTE_DATA(whole), PyUnicode_DATA(left), first);
        memcpy(PyUnicode_1BYTE_DATA(whole) + first, PyUnicode_DATA(right), second);
    }
    return whole;
}
#define PyUnicode_Concat fast_concatenate

// Its pieces are often single characters, for which `memcpy` is slow.
static CPy_NOINLINE PyObject *fast_join(PyObject *separator, PyObject *list) {
    if (!PyList_CheckExact(list) || Py_SIZE(list) < 2 || !PyUnicode_CheckExact(separator)
        || PyUnicode_GET_LENGTH(separator))
        return PyUnicode_Join(separator, list);
    PyObject **pieces = ((PyListObject *)list)->ob_item;
    Py_ssize_t count = Py_SIZE(list), size = 0;
    bool is_ascii = true;
    for (Py_ssize_t at = 0; at < count; at++) {
        if (!fast_has_bytes(pieces[at])
            || __builtin_add_overflow(size, PyUnicode_GET_LENGTH(pieces[at]), &size))
            return PyUnicode_Join(separator, list);
        is_ascii &= PyUnicode_IS_ASCII(pieces[at]);
    }
    PyObject *whole = PyUnicode_New(size, is_ascii ? 127 : 255);
    Py_UCS1 *end = whole ? PyUnicode_1BYTE_DATA(whole) : NULL;
    for (Py_ssize_t at = 0; end && at < count; at++) {
        Py_ssize_t length = PyUnicode_GET_LENGTH(pieces[at]);
        if (length == 1)
            *end = *PyUnicode_1BYTE_DATA(pieces[at]);
        else
            memcpy(end, PyUnicode_DATA(pieces[at]), length);
        end += length;
    }
    return whole;
}
#define PyUnicode_Join fast_join

// Equal strings have the same kind, so the same first byte, even if that ends them.
static inline char fast_text_equals(PyObject *left, PyObject *right) {
    if (left == right)
        return 1;
    if (PyUnicode_GET_LENGTH(left) != PyUnicode_GET_LENGTH(right))
        return 0;
    return *(char *)PyUnicode_DATA(left) == *(char *)PyUnicode_DATA(right)
           && ((PyUnicode_GET_LENGTH(left) == 1 && PyUnicode_IS_ASCII(left)
                && PyUnicode_IS_ASCII(right))
               || CPyStr_Equal(left, right));
}
#define CPyStr_Equal fast_text_equals
#define CPyStr_EqualLiteral(text, literal, length) fast_text_equals(text, literal)

static int fast_text_order(PyObject *left, PyObject *right) {
    if (PyUnicode_Check(left) && fast_has_character(left, 0)
        && PyUnicode_Check(right) && fast_has_character(right, 0)) {
        Py_UCS4 x = PyUnicode_READ_CHAR(left, 0), y = PyUnicode_READ_CHAR(right, 0);
        if (x != y)
            return x < y ? -1 : 1;
    }
    return PyUnicode_Compare(left, right);
}
#define PyUnicode_Compare fast_text_order

static PyObject *fast_compare(PyObject *left, PyObject *right, int operator) {
    double x, y;
    if (fast_is_real(left, &x) && fast_is_real(right, &y))
        Py_RETURN_RICHCOMPARE(x, y, operator);
    if (PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right)
        && PyUnicode_IS_COMPACT(left) && PyUnicode_IS_COMPACT(right)) {
        bool is_order = operator != Py_EQ && operator != Py_NE;
        int order =
            is_order ? fast_text_order(left, right) : !fast_text_equals(left, right);
        Py_RETURN_RICHCOMPARE(order, 0, operator);
    }
    return PyObject_RichCompare(left, right, operator);
}
#define PyObject_RichCompare fast_compare
