/* The loops of numpy_sums.py. This file checks their arguments; wide.h holds the loops. */
#include "../kernels/costs_arguments.h"
#include "wide.h"

static MoveWeights as_weights(Arguments *args, PyObject *given, const Costs *costs) {
    const MoveCosts *moves = &costs->moves;
    Index n_in_matrices = moves->into ? costs->K * costs->K * (moves->matrix_stride ? costs->T - 1 : 1) : 0;
    Index n_moves = moves->into ? n_in_matrices : moves->n_arcs;
    require(args, moves->into || moves->arc_starts || costs->T == 1, "moves");
    MoveWeights weights = {.mantissas = take(args, field(args, given, "wide"), F64, READ_ONLY, 2 * n_moves)};
    weights.exponents = weights.mantissas ? weights.mantissas + n_moves : NULL;
    weights.plain = take(args, field(args, given, "plain"), F64, READ_ONLY, n_in_matrices);
    weights.cap = as_float(args, field(args, given, "cap"));
    return weights;
}

static PyObject *sweep(PyObject *module, PyObject *given) {
    Arguments args = {given};
    PyObject *given_costs = next(&args), *given_weights = next(&args);
    Index first = as_index(&args, next(&args)), stop = as_index(&args, next(&args));
    Costs costs = as_costs(&args, given_costs, first, stop);
    if (args.failed) return release(&args, NULL);
    MoveWeights weights = as_weights(&args, given_weights, &costs);
    Sweep work = {.carried = take(&args, next(&args), F64, WRITABLE, 2 * costs.K)};
    work.peaks = take(&args, next(&args), F64, WRITABLE, stop - first);
    work.kept = take(&args, next(&args), F64, WRITABLE, ANY_LENGTH);
    require(&args, !work.kept || args.length == (stop - first) * 2 * costs.K, "table size");
    work.entered = as_flag(&args, next(&args));
    work.room = allocate(&args, 3 * costs.K + 2 * costs.C, sizeof(double));
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(sweep_steps(&costs, &weights, &work, first, stop));
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *marginals(PyObject *module, PyObject *given) {
    Arguments args = {given};
    PyObject *alpha = next(&args), *beta = next(&args), *groups = next(&args);
    Marginals work = {.table = take(&args, next(&args), F64, WRITABLE, ANY_LENGTH)};
    work.width = args.width;
    require(&args, work.width > 0, "shape of the table");
    if (args.failed) return release(&args, NULL);
    work.n_steps = args.length / work.width;
    work.groups = take(&args, groups, I64, READ_ONLY, ANY_LENGTH);
    work.K = work.groups ? args.length : work.width;
    require(&args, all_within(work.groups, args.length, 0, work.width), "group");
    work.alpha = take(&args, alpha, F64, READ_ONLY, work.n_steps * 2 * work.K);
    work.beta = take(&args, beta, F64, READ_ONLY, ANY_LENGTH);
    require(&args, !work.beta || args.length == work.n_steps * 2 * work.K, "table size");
    work.room = allocate(&args, 2 * work.K, sizeof(double));
    if (args.failed) return release(&args, NULL);

    double least_top;
    WITHOUT_GIL(least_top = marginals_of_steps(&work));
    return release(&args, PyFloat_FromDouble(least_top));
}

MODULE(c_sums, LOOP(sweep), LOOP(marginals))
