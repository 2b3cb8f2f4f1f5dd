/* Reads the `Costs` of costs.py, and checks every size and index in it. */
#pragma once
#include "arguments.h"
#include "moves.h"

static void open_moves(Arguments *args, MoveCosts *moves, PyObject *given, Index K, Index T) {
    Index n_into, n_starts, n_targets, n_band_costs;
    moves->least = float_field(args, given, "least");
    moves->least_masked = float_field(args, given, "least_masked");
    moves->into = take_field(args, given, "into", F64, READ_ONLY, &n_into);
    moves->arc_starts = take_field(args, given, "arc_starts", I64, READ_ONLY, &n_starts);
    moves->arc_targets = take_field(args, given, "arc_targets", I64, READ_ONLY, &n_targets);
    moves->arc_costs = take_field(args, given, "arc_costs", F64, READ_ONLY, &moves->n_arcs);
    moves->band_offsets = take_field(args, given, "band_offsets", I64, READ_ONLY, &moves->n_bands);
    moves->band_costs = take_field(args, given, "band_costs", F64, READ_ONLY, &n_band_costs);
    if (args->failed) return;

    if (moves->into || !moves->arc_starts) {
        Index n_matrices = n_into / K / K;
        require(args, n_matrices * K * K == n_into && (n_matrices == 1 || n_matrices == T - 1), "transition size");
        moves->matrix_stride = n_matrices > 1 ? K * K : 0;
    }
    if (moves->arc_starts) {
        require(args, n_starts == K + 1 && n_targets == moves->n_arcs, "size of arcs");
        require(args, args->failed || are_offsets(moves->arc_starts, K, n_targets), "order of arcs");
        require(args, all_within(moves->arc_targets, n_targets, 0, K), "target of an arc");
    }
    require(args, n_band_costs / K == moves->n_bands, "size of bands");
    require(args, all_within(moves->band_offsets, moves->n_bands, 1 - K, K), "offset of a band");
}

/* The length of the rows of a table that `take_field` has just taken. */
static Index last_width(Arguments *args) {
    if (args->failed) return 0;
    const Py_buffer *view = &args->views[args->count - 1];
    return view->ndim == 2 ? view->shape[1] : 0;
}

/* Reads a `Costs`, for the steps from `first` up to `stop`. */
static void open_costs(Arguments *args, Costs *costs, PyObject *given, Index first, Index stop) {
    Index n_logs, n_steps, n_columns;
    costs->end = take_field(args, given, "end", F64, READ_ONLY, &costs->K);
    costs->rows = take_field(args, given, "rows", I64, READ_ONLY, &n_steps);
    costs->columns = take_field(args, given, "columns", I64, READ_ONLY, &n_columns);
    costs->logs = take_field(args, given, "logs", F64, READ_ONLY, &n_logs);
    costs->C = last_width(args);
    require(args, 0 < costs->K && costs->K <= INT32_MAX, "number of states");
    require(args, n_logs > 0 && costs->C > 0, "shape of the likelihoods");
    if (args->failed) return;

    Index n_rows = n_logs / costs->C;
    costs->T = costs->rows ? n_steps : n_rows;
    require(args, (costs->columns ? n_columns : costs->C) == costs->K, "number of columns");
    require(args, all_within(costs->columns, n_columns, 0, costs->C), "column");
    require(args, 0 <= first && first <= stop && stop <= costs->T, "range of steps");
    if (costs->rows && !args->failed) require(args, all_within(costs->rows + first, stop - first, 0, n_rows), "row");

    PyObject *moves = field(args, given, "moves");
    open_moves(args, &costs->moves, moves, costs->K, costs->T);
    Py_XDECREF(moves);
}

/* An array of floats that must have this length. */
static double *floats_field(Arguments *args, PyObject *owner, const char *name, Access access, Index wanted) {
    Index length;
    double *floats = take_field(args, owner, name, F64, access, &length);
    require(args, length == wanted, name);
    return floats;
}
