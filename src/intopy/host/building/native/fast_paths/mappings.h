// Looking keys up in dicts and sets, where that needs no call of `__hash__` or `__eq__`.

// A key's hash, or -1 if that is not at hand.
static inline Py_hash_t fast_hash(PyObject *key) {
    Py_ssize_t value;
    if (PyUnicode_CheckExact(key))
        return ((PyASCIIObject *)key)->hash;
    if (fast_is_small(key, &value))
        return value;
    if (Py_TYPE(key)->tp_hash == PyBaseObject_Type.tp_hash)
        return (size_t)key >> 4 | (size_t)key << 60;
    return -1;
}

// Only the first entry that the set would try.
static int fast_set_has(PyObject *set, PyObject *key) {
    Py_hash_t hash = fast_hash(key);
    if (likely(hash != -1 && PyAnySet_CheckExact(set))) {
        size_t mask = ((PySetObject *)set)->mask;
        setentry *entry = &((PySetObject *)set)->table[hash & mask];
        if (entry->key == key && entry->hash == hash)
            return 1;
        if (!entry->key)
            return 0;
    }
    return PySet_Contains(set, key);
}
#define PySet_Contains fast_set_has

// The rest goes by the layout of `Objects/dictobject.c`, which these releases share.
#define FAST_KNOWS_DICTS (PY_VERSION_HEX < 0x030D0000)
#if FAST_KNOWS_DICTS
typedef struct {
    Py_ssize_t references;
    uint8_t log_size, log_index_bytes, has_only_strings;
    uint32_t version;
    Py_ssize_t usable, used;
    // Then come the entries: a hash, unless all keys are strings, a key and a value.
    int8_t indexes[];
} FastKeys;

enum { FAST_ABSENT = -1, FAST_UNSURE = -2 };

static inline PyObject **fast_key_place(FastKeys *keys, Py_ssize_t index) {
    PyObject **entries = (void *)&keys->indexes[(size_t)1 << keys->log_index_bytes];
    return entries + (keys->has_only_strings ? 2 * index : 3 * index + 1);
}

// Whether two objects with one hash are sure to be equal.
static CPy_NOINLINE bool fast_keys_match(PyObject *left, PyObject *right) {
    Py_ssize_t i, j;
    if (PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right))
        return CPyStr_Equal(left, right);
    return fast_is_small(left, &i) && fast_is_small(right, &j) && i == j;
}

// The index of a key's entry.
static inline Py_ssize_t fast_probe(FastKeys *keys, PyObject *key, Py_hash_t hash) {
    if (unlikely(hash == -1 || keys->log_size > 31))
        return FAST_UNSURE;
    size_t mask = ((size_t)1 << keys->log_size) - 1;
    for (size_t at = hash, rest = hash;; rest >>= 5, at = at * 5 + rest + 1) {
        at &= mask;
        Py_ssize_t index = keys->log_size < 8    ? keys->indexes[at]
                           : keys->log_size < 16 ? ((int16_t *)keys->indexes)[at]
                                                 : ((int32_t *)keys->indexes)[at];
        if (index == -1)
            return FAST_ABSENT;
        // Any other below 0 is of a deleted key.
        if (index < 0)
            continue;
        PyObject **place = fast_key_place(keys, index);
        if (likely(*place == key))
            return index;
        if (hash == (keys->has_only_strings ? ((PyASCIIObject *)*place)->hash
                                            : ((Py_hash_t *)place)[-1]))
            return fast_keys_match(*place, key) ? index : FAST_UNSURE;
    }
}

// Where a dict keeps a key's value, which is NULL for an absent key. NULL if unsure.
static inline PyObject **fast_value_place(PyObject *dict, PyObject *key) {
    static PyObject *const nothing = NULL;
    if (unlikely(!PyDict_CheckExact(dict)))
        return NULL;
    FastKeys *keys = (FastKeys *)((PyDictObject *)dict)->ma_keys;
    Py_ssize_t index = fast_probe(keys, key, fast_hash(key));
    if (index < 0)
        return index == FAST_ABSENT ? (PyObject **)&nothing : NULL;
    // The instances of a class share their keys, and each has its own values.
    PyObject **values = (PyObject **)((PyDictObject *)dict)->ma_values;
    return values ? values + index : fast_key_place(keys, index) + 1;
}

// The same for a small dict that is used as an array. NULL for any other case.
static inline PyObject **fast_array_place(PyObject *dict, PyObject *key) {
    if (!PyLong_CheckExact(key) || !PyDict_CheckExact(dict))
        return NULL;
    FastKeys *keys = (FastKeys *)((PyDictObject *)dict)->ma_keys;
    if (keys->log_size >= 8 || keys->has_only_strings)
        return NULL;
    size_t size = (size_t)1 << keys->log_size;
    Py_ssize_t index = keys->indexes[CPY_LONG_DIGIT((PyLongObject *)key, 0) & (size - 1)];
    PyObject **place = (PyObject **)&keys->indexes[size] + 3 * index + 1;
    return index >= 0 && *place == key ? place + 1 : NULL;
}

static CPy_NOINLINE PyObject *fast_probed_item(PyObject *dict, PyObject *key) {
    PyObject **place = fast_value_place(dict, key);
    return likely(place && *place) ? Py_NewRef(*place) : CPyDict_GetItem(dict, key);
}

static CPy_NOINLINE PyObject *fast_dict_item(PyObject *dict, PyObject *key) {
    PyObject **place = fast_array_place(dict, key);
    return place ? Py_NewRef(*place) : fast_probed_item(dict, key);
}
#define CPyDict_GetItem fast_dict_item

static CPy_NOINLINE PyObject *fast_dict_get(PyObject *dict, PyObject *key,
                                            PyObject *fallback) {
    PyObject **place = fast_value_place(dict, key);
    return likely(place != NULL) ? Py_NewRef(*place ? *place : fallback)
                                 : CPyDict_Get(dict, key, fallback);
}
#define CPyDict_Get fast_dict_get
#define CPyDict_GetWithNone(dict, key) fast_dict_get(dict, key, Py_None)

static CPy_NOINLINE int fast_dict_has(PyObject *dict, PyObject *key) {
    PyObject **place = fast_value_place(dict, key);
    return likely(place != NULL) ? *place != NULL : PyDict_Contains(dict, key);
}
#undef PyDict_Contains
#define PyDict_Contains fast_dict_has

// Where the next entry from an offset keeps its key. NULL at the end, or if unsure.
static inline PyObject **fast_next_entry(PyObject *dict, CPyTagged *offset) {
    if (!PyDict_CheckExact(dict) || ((PyDictObject *)dict)->ma_values)
        return NULL;
    FastKeys *keys = (FastKeys *)((PyDictObject *)dict)->ma_keys;
    for (size_t at = fast_offset(*offset); at < (size_t)keys->used; at++) {
        PyObject **place = fast_key_place(keys, at);
        if (place[1]) {
            *offset = (at + 1) << 1;
            return place;
        }
    }
    return NULL;
}

static tuple_T3CIO fast_next_key(PyObject *dict, CPyTagged offset) {
    PyObject **place = fast_next_entry(dict, &offset);
    return place ? (tuple_T3CIO){1, offset, Py_NewRef(place[0])}
                 : CPyDict_NextKey(dict, offset);
}
#define CPyDict_NextKey fast_next_key

static tuple_T4CIOO fast_next_item(PyObject *dict, CPyTagged offset) {
    PyObject **place = fast_next_entry(dict, &offset);
    return place ? (tuple_T4CIOO){1, offset, Py_NewRef(place[0]), Py_NewRef(place[1])}
                 : CPyDict_NextItem(dict, offset);
}
#define CPyDict_NextItem fast_next_item

static inline char fast_size_is_kept(PyObject *dict, Py_ssize_t size) {
    return (PyDict_CheckExact(dict) && PyDict_GET_SIZE(dict) == size)
           || CPyDict_CheckSize(dict, size);
}
#define CPyDict_CheckSize fast_size_is_kept

// Others may need to hear of a store: caches of names, the cycle collector, and from
// 3.12 the watchers that the low byte of the version lists.
static inline bool fast_is_quiet_store(PyObject *dict, PyObject *key, PyObject *value) {
#if CPY_3_12_FEATURES
    if (PyDict_CheckExact(dict) && *(uint64_t *)(&((PyDictObject *)dict)->ma_used + 1) & 0xFF)
        return false;
#endif
    return PyLong_CheckExact(key) && !PyType_IS_GC(Py_TYPE(value));
}

static CPy_NOINLINE int fast_dict_store(PyObject *dict, PyObject *key, PyObject *value) {
    if (fast_is_quiet_store(dict, key, value)) {
        PyObject **place = fast_array_place(dict, key) ?: fast_value_place(dict, key);
        if (likely(place && *place)) {
            Py_SETREF(*place, Py_NewRef(value));
            return 0;
        }
    }
    Py_hash_t hash = PyDict_CheckExact(dict) ? fast_hash(key) : -1;
    return hash == -1 ? CPyDict_SetItem(dict, key, value)
                      : _PyDict_SetItem_KnownHash(dict, key, value, hash);
}
#define CPyDict_SetItem fast_dict_store
#endif
