/* The loops of numpy_kernel.py, with the same results. This file checks their arguments; the headers hold the loops. */
#include "costs_arguments.h"
#include "detours.h"
#include "margins.h"
#include "ties.h"
#include "viterbi.h"

/* Reads the costs and the table of some steps. A table to be filled has a row for the next step too, if there is one. */
static double *open_table(Arguments *args, Costs *costs, PyObject *given, PyObject *array, Index first, Index stop,
                          Access access) {
    open_costs(args, costs, given, first, stop);
    if (args->failed) return NULL;
    Index length, n_rows = (access == WRITABLE ? Py_MIN(stop + 1, costs->T) : stop) - first;
    double *table = take(args, array, F64, access, &length);
    require(args, args->failed || length == n_rows * costs->K, "table size");
    return table;
}

static PyObject *sweep(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array;
    Index first, stop;
    int bounding;
    if (!PyArg_ParseTuple(tuple, "OOnnp", &given, &table_array, &first, &stop, &bounding)) return NULL;
    Arguments args = {0};
    Costs costs = {0};
    double *table = open_table(&args, &costs, given, table_array, first, stop, WRITABLE);
    double *room = allocate(&args, costs.C, sizeof(double));
    if (args.failed) return release(&args, NULL);

    double floors;
    Py_BEGIN_ALLOW_THREADS
    floors = sweep_steps(&costs, table, first, stop, bounding, room);
    Py_END_ALLOW_THREADS
    PyMem_Free(room);
    return release(&args, PyFloat_FromDouble(floors));
}

static PyObject *follow(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array, *path_array;
    Index first, stop, length;
    int greatest;
    if (!PyArg_ParseTuple(tuple, "OOnnOp", &given, &table_array, &first, &stop, &path_array, &greatest)) return NULL;
    Arguments args = {0};
    Costs costs = {0};
    const double *table = open_table(&args, &costs, given, table_array, first, stop, READ_ONLY);
    int32_t *path = take(&args, path_array, I32, WRITABLE, &length);
    require(&args, !args.failed && length == costs.T && first > 0 && all_states(path + first - 1, 1, costs.K), "path");
    if (args.failed) return release(&args, NULL);

    double total;
    Py_BEGIN_ALLOW_THREADS
    total = follow_steps(&costs, table, first, stop, path, greatest);
    Py_END_ALLOW_THREADS
    return release(&args, PyFloat_FromDouble(total));
}

static PyObject *walk(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array, *backtrace, *live, *codes, *marks;
    Index first, stop, n_backtrace, n_live, n_marks;
    Walk state = {0};
    if (!PyArg_ParseTuple(tuple, "OOnnOdOOO", &given, &table_array, &first, &stop, &backtrace, &state.slack, &live,
                          &codes, &marks))
        return NULL;
    Arguments args = {0};
    Costs costs = {0};
    const double *table = open_table(&args, &costs, given, table_array, first, stop, READ_ONLY);
    state.backtrace = take(&args, backtrace, I32, READ_ONLY, &n_backtrace);
    state.live = take(&args, live, I32, WRITABLE, &n_live);
    state.codes = take(&args, codes, I64, WRITABLE, &state.capacity);
    state.marks = take(&args, marks, I64, WRITABLE, &n_marks);
    require(&args, n_live == costs.K && state.capacity > 0 && n_marks >= 2 * (stop - first), "room to walk");
    require(&args, n_backtrace == costs.T && first > 0, "backtrace");
    require(&args, args.failed || all_states(state.backtrace + first - 1, stop - first + 1, costs.K), "backtrace");
    state.sources = allocate(&args, costs.K, sizeof(int32_t));
    if (args.failed) return release(&args, NULL);

    Index reached;
    Py_BEGIN_ALLOW_THREADS
    reached = walk_layers(&costs, table, first, stop, &state);
    Py_END_ALLOW_THREADS
    PyMem_Free(state.sources);
    return release(&args, Py_BuildValue("nn", reached, state.n_marks));
}

static PyObject *count_ties(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array, *log_array;
    Index first, stop, n_logs;
    if (!PyArg_ParseTuple(tuple, "OOnnO", &given, &table_array, &first, &stop, &log_array)) return NULL;
    Arguments args = {0};
    Costs costs = {0};
    const double *table = open_table(&args, &costs, given, table_array, first, stop, READ_ONLY);
    double *logs = take(&args, log_array, F64, WRITABLE, &n_logs);
    require(&args, first > 0 && n_logs == costs.K, "counts");
    Count *counts = allocate(&args, 2 * costs.K, sizeof(Count));
    if (args.failed) return release(&args, NULL);

    double least_shortfall;
    Py_BEGIN_ALLOW_THREADS
    least_shortfall = count_tied_layers(&costs, table, first, stop, logs, counts);
    Py_END_ALLOW_THREADS
    PyMem_Free(counts);
    return release(&args, PyFloat_FromDouble(least_shortfall));
}

static PyObject *beam(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array, *states, *excess;
    Index first, stop, n_excess;
    Beam work = {0};
    if (!PyArg_ParseTuple(tuple, "OOnnOOn", &given, &table_array, &first, &stop, &states, &excess, &work.count))
        return NULL;
    Arguments args = {0};
    Costs costs = {0};
    const double *table = open_table(&args, &costs, given, table_array, first, stop, READ_ONLY);
    work.states = take(&args, states, I32, WRITABLE, &work.width);
    work.excess = take(&args, excess, F64, WRITABLE, &n_excess);
    require(&args, first > 0 && n_excess == work.width && 0 < work.count && work.count <= work.width, "size of beam");
    require(&args, args.failed || all_states(work.states, work.count, costs.K), "state in the beam");
    work.old_states = allocate(&args, work.width, sizeof(int32_t));
    work.old_excess = allocate(&args, work.width, sizeof(double));
    work.outlooks = allocate(&args, costs.K, sizeof(Outlook));

    Index count = 0;
    if (!args.failed) {
        Py_BEGIN_ALLOW_THREADS
        memset(work.outlooks, 0, costs.K * sizeof(Outlook));
#define BEAM(small) beam_layers(&costs, table, first, stop, &work, small)
        count = FOR_EACH_SIZE(small_size(&costs), BEAM);
        Py_END_ALLOW_THREADS
    }
    PyMem_Free(work.old_states);
    PyMem_Free(work.old_excess);
    PyMem_Free(work.outlooks);
    return release(&args, args.failed ? NULL : PyLong_FromSsize_t(count));
}

static PyObject *walk_within(PyObject *module, PyObject *tuple) {
    PyObject *given, *table_array, *excess, *codes, *marks;
    Index first, stop, n_excess, n_marks;
    WalkWithin work = {.least_dropped = INFINITY};
    if (!PyArg_ParseTuple(tuple, "OOnndOOO", &given, &table_array, &first, &stop, &work.walk.slack, &excess, &codes,
                          &marks))
        return NULL;
    Arguments args = {0};
    Costs costs = {0};
    const double *table = open_table(&args, &costs, given, table_array, first, stop, READ_ONLY);
    work.excess = take(&args, excess, F64, WRITABLE, &n_excess);
    work.walk.codes = take(&args, codes, I64, WRITABLE, &work.walk.capacity);
    work.walk.marks = take(&args, marks, I64, WRITABLE, &n_marks);
    require(&args, first > 0 && n_excess == costs.K && work.walk.capacity > 0 && n_marks >= 2 * (stop - first),
            "room to walk");
    work.walk.live = allocate(&args, costs.K, sizeof(int32_t));
    work.walk.sources = allocate(&args, costs.K, sizeof(int32_t));
    work.excess_by_source = allocate(&args, costs.K, sizeof(double));

    Index reached = first;
    if (!args.failed) {
        Py_BEGIN_ALLOW_THREADS
#define WALK_WITHIN(small) walk_layers_within(&costs, table, first, stop, &work, small)
        reached = FOR_EACH_SIZE(small_size(&costs), WALK_WITHIN);
        Py_END_ALLOW_THREADS
    }
    PyMem_Free(work.walk.live);
    PyMem_Free(work.walk.sources);
    PyMem_Free(work.excess_by_source);
    return release(&args, args.failed ? NULL : Py_BuildValue("nnd", reached, work.walk.n_marks, work.least_dropped));
}

static void open_costs_field(Arguments *args, Costs *costs, PyObject *owner, const char *name, Index first,
                             Index stop) {
    PyObject *given = field(args, owner, name);
    open_costs(args, costs, given, first, stop);
    Py_XDECREF(given);
}

static void open_detours(Arguments *args, Detours *work, PyObject *given, Index first, Index stop) {
    open_costs_field(args, &work->sizes, given, "sizes", first, stop);
    open_costs_field(args, &work->rivals, given, "rivals", first, stop);
    Index K = work->rivals.K, T = work->rivals.T, length;
    require(args, work->sizes.K == K && work->sizes.T == T, "sizes");

    PyObject *allowance = field(args, given, "allowance");
    work->allowance.unit = float_field(args, allowance, "unit");
    work->allowance.for_sums = float_field(args, allowance, "for_sums");
    work->allowance.for_terms = float_field(args, allowance, "for_terms");
    work->allowance.doubt = float_field(args, allowance, "doubt");
    Py_XDECREF(allowance);

    work->path = take_field(args, given, "path", I32, READ_ONLY, &length);
    require(args, length == T, "path");
    require(args, args->failed || all_states(work->path + first, Py_MIN(stop + 1, T) - first, K), "path");
    work->own_moves = floats_field(args, given, "own_moves", READ_ONLY, T + 1);
    work->peaks = floats_field(args, given, "peaks", READ_ONLY, T + 1);
    work->carried = floats_field(args, given, "carried", WRITABLE, 2 * K);
    work->margins = floats_field(args, given, "margins", WRITABLE, T + 1);
    work->allowed = floats_field(args, given, "allowed", WRITABLE, T + 1);
}

static PyObject *detours(PyObject *module, PyObject *tuple) {
    PyObject *given;
    Index first, stop;
    double gained;
    if (!PyArg_ParseTuple(tuple, "Onnd", &given, &first, &stop, &gained)) return NULL;
    Arguments args = {0};
    Detours work = {0};
    open_detours(&args, &work, given, first, stop);
    double *room = allocate(&args, 4 * work.rivals.K, sizeof(double));
    if (args.failed) return release(&args, NULL);

    Py_BEGIN_ALLOW_THREADS
    gained = detour_steps(&work, first, stop, gained, room);
    Py_END_ALLOW_THREADS
    PyMem_Free(room);
    return release(&args, PyFloat_FromDouble(gained));
}

static PyMethodDef methods[] = {
    {"sweep", sweep, METH_VARARGS, NULL},
    {"follow", follow, METH_VARARGS, NULL},
    {"walk", walk, METH_VARARGS, NULL},
    {"count_ties", count_ties, METH_VARARGS, NULL},
    {"beam", beam, METH_VARARGS, NULL},
    {"walk_within", walk_within, METH_VARARGS, NULL},
    {"detours", detours, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

MODULE(c_kernel, methods)
