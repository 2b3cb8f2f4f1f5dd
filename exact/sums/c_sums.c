/* The loops of numpy_sums.py. This file checks their arguments; wide.h holds the loops. */
#include "../kernels/costs_door.h"
#include "wide.h"

static void open_weights(Door *door, MoveWeights *weights, PyObject *given, const Costs *costs) {
    const MoveCosts *moves = &costs->moves;
    Index n_in_matrices = moves->into ? costs->K * costs->K * (moves->matrix_stride ? costs->T - 1 : 1) : 0;
    Index n_moves = moves->into ? n_in_matrices : moves->n_arcs;
    require(door, moves->into || moves->arc_starts || costs->T == 1, "moves");
    weights->cap = float_field(door, given, "cap");
    weights->plain = floats_field(door, given, "plain", READ_ONLY, n_in_matrices);
    weights->mantissas = floats_field(door, given, "wide", READ_ONLY, 2 * n_moves);
    weights->exponents = weights->mantissas && !door->failed ? weights->mantissas + n_moves : NULL;
}

static PyObject *sweep(PyObject *module, PyObject *arguments) {
    PyObject *given_costs, *given_weights, *carried, *peaks, *kept;
    Index first, stop, n_carried, n_peaks, n_kept;
    Sweep work = {0};
    if (!PyArg_ParseTuple(arguments, "OOnnOOOp", &given_costs, &given_weights, &first, &stop, &carried, &peaks, &kept,
                          &work.entered))
        return NULL;
    Door door = {0};
    Costs costs = {0};
    MoveWeights weights = {0};
    open_costs(&door, &costs, given_costs, first, stop);
    if (door.failed) return close_door(&door, NULL);
    open_weights(&door, &weights, given_weights, &costs);
    work.carried = take(&door, carried, FLOAT64, WRITABLE, &n_carried);
    work.peaks = take(&door, peaks, FLOAT64, WRITABLE, &n_peaks);
    work.kept = take(&door, kept, FLOAT64, WRITABLE, &n_kept);
    require(&door, n_carried == 2 * costs.K && n_peaks == stop - first, "size of a column or the peaks");
    require(&door, n_kept == 0 || n_kept == n_peaks * n_carried, "table size");
    work.room = allocate(&door, 3 * costs.K + 2 * costs.C, sizeof(double));
    if (door.failed) return close_door(&door, NULL);

    Py_BEGIN_ALLOW_THREADS
    sweep_steps(&costs, &weights, &work, first, stop);
    Py_END_ALLOW_THREADS
    PyMem_Free(work.room);
    return close_door(&door, Py_NewRef(Py_None));
}

static PyObject *marginals(PyObject *module, PyObject *arguments) {
    PyObject *alpha, *beta, *groups, *table;
    if (!PyArg_ParseTuple(arguments, "OOOO", &alpha, &beta, &groups, &table)) return NULL;
    Door door = {0};
    Marginals work = {0};
    Index n_alpha, n_beta, n_groups, n_cells;
    work.alpha = take(&door, alpha, FLOAT64, READ_ONLY, &n_alpha);
    work.beta = take(&door, beta, FLOAT64, READ_ONLY, &n_beta);
    work.groups = take(&door, groups, INT64, READ_ONLY, &n_groups);
    work.table = take(&door, table, FLOAT64, WRITABLE, &n_cells);
    work.width = last_width(&door);
    require(&door, n_cells > 0 && work.width > 0, "shape of the table");
    if (door.failed) return close_door(&door, NULL);
    work.n_steps = n_cells / work.width;
    work.K = work.groups ? n_groups : work.width;
    require(&door, n_alpha == work.n_steps * 2 * work.K && (n_beta == 0 || n_beta == n_alpha), "table size");
    require(&door, all_within(work.groups, n_groups, 0, work.width), "group");
    work.room = allocate(&door, 2 * work.K, sizeof(double));
    if (door.failed) return close_door(&door, NULL);

    double least_top;
    Py_BEGIN_ALLOW_THREADS
    least_top = marginals_of_steps(&work);
    Py_END_ALLOW_THREADS
    PyMem_Free(work.room);
    return close_door(&door, PyFloat_FromDouble(least_top));
}

static PyMethodDef methods[] = {
    {"sweep", sweep, METH_VARARGS, NULL},
    {"marginals", marginals, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "c_sums", NULL, 0, methods};

PyMODINIT_FUNC PyInit_c_sums(void) { return PyModuleDef_Init(&definition); }
