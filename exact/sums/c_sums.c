/* The loops of numpy_sums.py. This file checks their arguments; wide.h holds the loops. */
#include "../kernels/costs_arguments.h"
#include "wide.h"

static void open_weights(Arguments *args, MoveWeights *weights, PyObject *given, const Costs *costs) {
    const MoveCosts *moves = &costs->moves;
    Index n_in_matrices = moves->into ? costs->K * costs->K * (moves->matrix_stride ? costs->T - 1 : 1) : 0;
    Index n_moves = moves->into ? n_in_matrices : moves->n_arcs;
    require(args, moves->into || moves->arc_starts || costs->T == 1, "moves");
    weights->cap = float_field(args, given, "cap");
    weights->plain = floats_field(args, given, "plain", READ_ONLY, n_in_matrices);
    weights->mantissas = floats_field(args, given, "wide", READ_ONLY, 2 * n_moves);
    weights->exponents = weights->mantissas && !args->failed ? weights->mantissas + n_moves : NULL;
}

static PyObject *sweep(PyObject *module, PyObject *tuple) {
    PyObject *given_costs, *given_weights, *carried, *peaks, *kept;
    Index first, stop, n_carried, n_peaks, n_kept;
    Sweep work = {0};
    if (!PyArg_ParseTuple(tuple, "OOnnOOOp", &given_costs, &given_weights, &first, &stop, &carried, &peaks, &kept,
                          &work.entered))
        return NULL;
    Arguments args = {0};
    Costs costs = {0};
    MoveWeights weights = {0};
    open_costs(&args, &costs, given_costs, first, stop);
    if (args.failed) return release(&args, NULL);
    open_weights(&args, &weights, given_weights, &costs);
    work.carried = take(&args, carried, F64, WRITABLE, &n_carried);
    work.peaks = take(&args, peaks, F64, WRITABLE, &n_peaks);
    work.kept = take(&args, kept, F64, WRITABLE, &n_kept);
    require(&args, n_carried == 2 * costs.K && n_peaks == stop - first, "size of a column or the peaks");
    require(&args, n_kept == 0 || n_kept == n_peaks * n_carried, "table size");
    work.room = allocate(&args, 3 * costs.K + 2 * costs.C, sizeof(double));
    if (args.failed) return release(&args, NULL);

    Py_BEGIN_ALLOW_THREADS
    sweep_steps(&costs, &weights, &work, first, stop);
    Py_END_ALLOW_THREADS
    PyMem_Free(work.room);
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *marginals(PyObject *module, PyObject *tuple) {
    PyObject *alpha, *beta, *groups, *table;
    if (!PyArg_ParseTuple(tuple, "OOOO", &alpha, &beta, &groups, &table)) return NULL;
    Arguments args = {0};
    Marginals work = {0};
    Index n_alpha, n_beta, n_groups, n_cells;
    work.alpha = take(&args, alpha, F64, READ_ONLY, &n_alpha);
    work.beta = take(&args, beta, F64, READ_ONLY, &n_beta);
    work.groups = take(&args, groups, I64, READ_ONLY, &n_groups);
    work.table = take(&args, table, F64, WRITABLE, &n_cells);
    work.width = last_width(&args);
    require(&args, n_cells > 0 && work.width > 0, "shape of the table");
    if (args.failed) return release(&args, NULL);
    work.n_steps = n_cells / work.width;
    work.K = work.groups ? n_groups : work.width;
    require(&args, n_alpha == work.n_steps * 2 * work.K && (n_beta == 0 || n_beta == n_alpha), "table size");
    require(&args, all_within(work.groups, n_groups, 0, work.width), "group");
    work.room = allocate(&args, 2 * work.K, sizeof(double));
    if (args.failed) return release(&args, NULL);

    double least_top;
    Py_BEGIN_ALLOW_THREADS
    least_top = marginals_of_steps(&work);
    Py_END_ALLOW_THREADS
    PyMem_Free(work.room);
    return release(&args, PyFloat_FromDouble(least_top));
}

static PyMethodDef methods[] = {
    {"sweep", sweep, METH_VARARGS, NULL},
    {"marginals", marginals, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

MODULE(c_sums, methods)
