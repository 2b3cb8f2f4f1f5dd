/* The loop of scan.py, with the same results. */
#include "../kernels/arguments.h"

typedef struct {
    int64_t input;
    int32_t state, next, output, is_used;
} Slot;

INLINE int holds(const Slot *slot, int64_t input, int32_t state) {
    return slot->is_used && slot->input == input && slot->state == state;
}

/* The slot that holds this pair, or else the empty one where it belongs. `size` is a power of 2. */
INLINE Slot *slot_of(Slot *known, Index size, int64_t input, int32_t state) {
    uint64_t place = ((uint64_t)input + (uint64_t)state * 0xD6E8FEB86659FD93u) * 0x9E3779B97F4A7C15u >> 32;
    Slot *slot = &known[place & (size - 1)];
    while (slot->is_used && !holds(slot, input, state)) slot = &known[++place & (size - 1)];
    return slot;
}

static PyObject *fill(PyObject *module, PyObject *given) {
    Arguments args = {given};
    const int64_t *inputs = take(&args, next(&args), I64, READ_ONLY, ANY_LENGTH);
    Index length = args.length, n_known = 0, size = 0, first_state = as_index(&args, next(&args));
    int32_t state = (int32_t)first_state;
    require(&args, state == first_state, "state");
    PyObject *step = next(&args);
    int64_t *outputs = take(&args, next(&args), I64, WRITABLE, length);
    Index most_known = as_index(&args, next(&args));

    Slot *known = NULL, last = {0};
    for (Index index = 0; index < length && !args.failed; index++) {
        if (2 * n_known >= size) { /* begin afresh, in a larger table */
            size = size == 0 ? (length < 100 ? 256 : 4096) : size <= most_known ? 8 * size : size;
            PyMem_Free(known);
            if (!(known = PyMem_Calloc(size, sizeof(Slot)))) return release(&args, PyErr_NoMemory());
            n_known = 0;
        }
        if (!holds(&last, inputs[index], state)) {
            Slot *slot = slot_of(known, size, inputs[index], state);
            if (!slot->is_used) {
                *slot = (Slot){inputs[index], state, 0, 0, 0};
                PyObject *result = PyObject_CallFunction(step, "ni", index, state);
                args.failed = !result || !PyArg_ParseTuple(result, "ii", &slot->next, &slot->output);
                Py_XDECREF(result);
                slot->is_used = state >= 0 && slot->next >= 0;
                n_known += slot->is_used;
            }
            last = *slot;
        }
        state = last.next;
        outputs[index] = last.output;
    }
    PyMem_Free(known);
    return release(&args, args.failed ? NULL : PyLong_FromLong(state));
}

MODULE(c_scan, LOOP(fill))
