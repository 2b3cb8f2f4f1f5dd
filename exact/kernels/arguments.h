/* What Python passes to the loops: every array's type and size, and every index, is checked before they run. */
#pragma once
#include "common.h"

typedef enum { F64, I64, I32, FLAGS } ItemType; /* Windows has taken the names INT64 and INT32 */
typedef enum { READ_ONLY = 0, WRITABLE = PyBUF_WRITABLE } Access;

enum { ANY_LENGTH = -1, MOST_HELD = 64, MOST_VIEWS = 40 };

/* One call's arguments, which are read in order, and all that it holds until `release`. After the first failure every
   function here does nothing, so callers check once. */
typedef struct {
    PyObject *given;
    int n_read, n_objects, n_views, failed;
    Index length, width; /* of the array last taken, and of its rows if it is a table */
    PyObject *objects[MOST_HELD];
    Py_buffer views[MOST_VIEWS];
} Arguments;

static void require(Arguments *args, int holds, const char *what) {
    if (holds || args->failed) return;
    PyErr_Format(PyExc_ValueError, "kernel: bad %s", what);
    args->failed = 1;
}

/* Takes over a new reference, or notes that there is none. */
static PyObject *held(Arguments *args, PyObject *object) {
    if (object && args->n_objects < MOST_HELD) return args->objects[args->n_objects++] = object;
    require(args, !object, "number of objects");
    Py_XDECREF(object);
    args->failed = 1;
    return NULL;
}

static PyObject *next(Arguments *args) {
    return args->failed ? NULL : held(args, PySequence_GetItem(args->given, args->n_read++));
}

INLINE PyObject *field(Arguments *args, PyObject *owner, const char *name) {
    return args->failed ? NULL : held(args, PyObject_GetAttrString(owner, name));
}

/* Scratch memory, which is not cleared. */
INLINE void *allocate(Arguments *args, Index count, Index item_size) {
    PyObject *memory = args->failed ? NULL : held(args, PyByteArray_FromStringAndSize(NULL, count * item_size));
    return memory ? PyByteArray_AsString(memory) : NULL;
}

INLINE double as_float(Arguments *args, PyObject *object) {
    double number = args->failed ? 0 : PyFloat_AsDouble(object);
    args->failed = PyErr_Occurred() != NULL;
    return number;
}

INLINE Index as_index(Arguments *args, PyObject *object) {
    Index number = args->failed ? 0 : PyNumber_AsSsize_t(object, PyExc_ValueError);
    args->failed = PyErr_Occurred() != NULL;
    return number;
}

INLINE int as_flag(Arguments *args, PyObject *object) {
    int flag = args->failed ? 0 : PyObject_IsTrue(object);
    args->failed = PyErr_Occurred() != NULL;
    return flag;
}

static int has_type(const Py_buffer *view, ItemType type) {
    const char *format = view->format;
    if (*format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) format++; /* the machine's own byte order */
    if (type == FLAGS) return !strcmp(format, "?") && view->itemsize == 1;
    int is_right_kind = format[0] && !format[1] && strchr(type == F64 ? "d" : "ilq", format[0]);
    return is_right_kind && view->itemsize == (type == I32 ? 4 : 8) && (uintptr_t)view->buf % view->itemsize == 0;
}

/* The items of a contiguous array, or NULL if it is empty or bad. */
static void *take(Arguments *args, PyObject *array, ItemType type, Access access, Index length) {
    args->length = args->width = 0;
    require(args, args->n_views < MOST_VIEWS, "number of arrays");
    Py_buffer *view = &args->views[args->n_views];
    args->failed = args->failed || PyObject_GetBuffer(array, view, access | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0;
    if (args->failed) return NULL;
    args->n_views++;
    require(args, has_type(view, type), "array type");
    require(args, args->failed || length == ANY_LENGTH || view->len / view->itemsize == length, "array size");
    if (args->failed || view->len == 0) return NULL;
    args->length = view->len / view->itemsize;
    args->width = view->ndim == 2 ? view->shape[1] : 0;
    return view->buf;
}

/* Lets go of all that is held, and passes the call's result on, unless an argument was left unread. */
static PyObject *release(Arguments *args, PyObject *result) {
    require(args, !result || args->n_read == PyTuple_Size(args->given), "number of arguments");
    if (args->failed) Py_CLEAR(result);
    while (args->n_views) PyBuffer_Release(&args->views[--args->n_views]);
    while (args->n_objects) Py_DecRef(args->objects[--args->n_objects]);
    return result;
}

/* Runs a loop while other threads run too. */
#define WITHOUT_GIL(statement) Py_BEGIN_ALLOW_THREADS statement; Py_END_ALLOW_THREADS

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

/* Defines the extension `name`. Its loops share no state, so free-threaded Python needs no lock for them. */
#ifdef Py_GIL_DISABLED
static PyModuleDef_Slot slots[] = {{Py_mod_gil, Py_MOD_GIL_NOT_USED}, {0, NULL}};
#else
static PyModuleDef_Slot slots[] = {{0, NULL}};
#endif
#define LOOP(function) {#function, function, METH_VARARGS, NULL}
#define MODULE(name, ...)                                                                           \
    static PyMethodDef methods[] = {__VA_ARGS__, {NULL, NULL, 0, NULL}};                            \
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, #name, NULL, 0, methods, slots}; \
    PyMODINIT_FUNC PyInit_##name(void) { return PyModuleDef_Init(&definition); }
