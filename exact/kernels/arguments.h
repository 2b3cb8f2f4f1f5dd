/* What Python passes to the loops: every array's type and size, and every index, is checked before they run. */
#pragma once
#include "common.h"

typedef enum { F64, I64, I32, FLAGS } ItemType; /* Windows has taken the names INT64 and INT32 */
typedef enum { READ_ONLY = 0, WRITABLE = PyBUF_WRITABLE } Access;

/* The arrays that one call holds. After the first failure every function here does nothing, so callers check once. */
typedef struct {
    Py_buffer views[40];
    int count, failed;
} Arguments;

static void require(Arguments *args, int holds, const char *what) {
    if (holds || args->failed) return;
    PyErr_Format(PyExc_ValueError, "kernel: bad %s", what);
    args->failed = 1;
}

static int has_type(const Py_buffer *view, ItemType type) {
    const char *format = view->format;
    if (*format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) format++; /* the machine's own byte order */
    if (type == FLAGS) return !strcmp(format, "?") && view->itemsize == 1;
    int is_right_kind = format[0] && !format[1] && strchr(type == F64 ? "d" : "ilq", format[0]);
    return is_right_kind && view->itemsize == (type == I32 ? 4 : 8) && (uintptr_t)view->buf % view->itemsize == 0;
}

/* The items of a contiguous array, or NULL if it is empty or bad. */
static void *take(Arguments *args, PyObject *array, ItemType type, Access access, Index *length) {
    *length = 0;
    require(args, args->count < (int)(sizeof args->views / sizeof *args->views), "number of arrays");
    if (args->failed) return NULL;
    Py_buffer *view = &args->views[args->count];
    if (PyObject_GetBuffer(array, view, access | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0) {
        args->failed = 1;
        return NULL;
    }
    args->count++;
    require(args, has_type(view, type), "array type");
    if (args->failed || view->len == 0) return NULL;
    *length = view->len / view->itemsize;
    return view->buf;
}

/* A new reference to an attribute, or NULL. */
static PyObject *field(Arguments *args, PyObject *owner, const char *name) {
    PyObject *value = args->failed ? NULL : PyObject_GetAttrString(owner, name);
    if (!value) args->failed = 1;
    return value;
}

static inline void *take_field(Arguments *args, PyObject *owner, const char *name, ItemType type, Access access,
                               Index *length) {
    PyObject *array = field(args, owner, name);
    void *items = take(args, array, type, access, length);
    Py_XDECREF(array); /* the view holds a reference of its own */
    return items;
}

static inline double float_field(Arguments *args, PyObject *owner, const char *name) {
    PyObject *value = field(args, owner, name);
    double number = value ? PyFloat_AsDouble(value) : 0;
    if (PyErr_Occurred()) args->failed = 1;
    Py_XDECREF(value);
    return number;
}

/* Scratch memory, which the caller frees with PyMem_Free. */
static inline void *allocate(Arguments *args, Index count, size_t item_size) {
    if (args->failed) return NULL;
    void *memory = PyMem_Malloc(count * item_size);
    if (!memory) {
        PyErr_NoMemory();
        args->failed = 1;
    }
    return memory;
}

/* Lets go of the arrays, and passes the call's result on. */
static PyObject *release(Arguments *args, PyObject *result) {
    while (args->count) PyBuffer_Release(&args->views[--args->count]);
    return result;
}

INLINE int all_within(const int64_t *indices, Index count, Index least, Index stop) {
    int fit = 1;
    for (Index n = 0; n < count; n++) fit &= (indices[n] >= least) & (indices[n] < stop);
    return fit;
}

INLINE int all_states(const int32_t *states, Index count, Index K) {
    int fit = 1;
    for (Index n = 0; n < count; n++) fit &= (uint32_t)states[n] < (uint32_t)K;
    return fit;
}

/* Whether K+1 offsets share out `count` items, in order. */
INLINE int are_offsets(const int64_t *starts, Index K, Index count) {
    int fit = starts[0] == 0 && starts[K] == count;
    for (Index i = 0; i < K; i++) fit &= starts[i] <= starts[i + 1];
    return fit;
}

/* Defines the extension `name`. The loops share no state, so free-threaded Python needs no lock for them. */
#ifdef Py_GIL_DISABLED
static PyModuleDef_Slot slots[] = {{Py_mod_gil, Py_MOD_GIL_NOT_USED}, {0, NULL}};
#else
static PyModuleDef_Slot slots[] = {{0, NULL}};
#endif
#define MODULE(name, methods)                                                                       \
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, #name, NULL, 0, methods, slots}; \
    PyMODINIT_FUNC PyInit_##name(void) { return PyModuleDef_Init(&definition); }
