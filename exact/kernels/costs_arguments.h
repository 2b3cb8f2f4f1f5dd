/* Reads the `Costs` of costs.py, and checks every size and index in it. */
#pragma once
#include "arguments.h"
#include "moves.h"

static MoveCosts as_moves(Arguments *args, PyObject *given, Index K, Index T) {
    MoveCosts moves = {0};
    moves.least = as_float(args, field(args, given, "least"));
    moves.least_masked = as_float(args, field(args, given, "least_masked"));

    moves.arc_costs = take(args, field(args, given, "arc_costs"), F64, READ_ONLY, ANY_LENGTH);
    moves.n_arcs = args->length;
    moves.arc_targets = take(args, field(args, given, "arc_targets"), I64, READ_ONLY, moves.n_arcs);
    require(args, all_within(moves.arc_targets, args->length, 0, K), "target of an arc");
    moves.arc_starts = take(args, field(args, given, "arc_starts"), I64, READ_ONLY, ANY_LENGTH);
    if (moves.arc_starts)
        require(args, args->length == K + 1 && are_offsets(moves.arc_starts, K, moves.n_arcs), "order of arcs");

    moves.band_offsets = take(args, field(args, given, "band_offsets"), I64, READ_ONLY, ANY_LENGTH);
    moves.n_bands = args->length;
    require(args, all_within(moves.band_offsets, moves.n_bands, 1 - K, K), "offset of a band");
    moves.band_costs = take(args, field(args, given, "band_costs"), F64, READ_ONLY, moves.n_bands * K);

    moves.into = take(args, field(args, given, "into"), F64, READ_ONLY, ANY_LENGTH);
    if (moves.into || !moves.arc_starts) {
        Index n_matrices = args->length / K / K;
        require(args, n_matrices * K * K == args->length && (n_matrices == 1 || n_matrices == T - 1), "matrix size");
        moves.matrix_stride = n_matrices > 1 ? K * K : 0;
    }
    return moves;
}

/* Reads a `Costs`, for the steps from `first` up to `stop`. */
static Costs as_costs(Arguments *args, PyObject *given, Index first, Index stop) {
    Costs costs = {0};
    costs.end = take(args, field(args, given, "end"), F64, READ_ONLY, ANY_LENGTH);
    costs.K = args->length;
    require(args, 0 < costs.K && costs.K <= INT32_MAX, "number of states");
    costs.logs = take(args, field(args, given, "logs"), F64, READ_ONLY, ANY_LENGTH);
    costs.C = args->width;
    require(args, costs.C > 0, "shape of the likelihoods");
    if (args->failed) return costs;

    Index n_rows = args->length / costs.C;
    costs.rows = take(args, field(args, given, "rows"), I64, READ_ONLY, ANY_LENGTH);
    costs.T = costs.rows ? args->length : n_rows;
    require(args, 0 <= first && first <= stop && stop <= costs.T, "range of steps");
    if (costs.rows && !args->failed) require(args, all_within(costs.rows + first, stop - first, 0, n_rows), "row");

    costs.columns = take(args, field(args, given, "columns"), I64, READ_ONLY, ANY_LENGTH);
    require(args, (costs.columns ? args->length : costs.C) == costs.K, "number of columns");
    require(args, all_within(costs.columns, args->length, 0, costs.C), "column");
    costs.moves = as_moves(args, field(args, given, "moves"), costs.K, costs.T);
    return costs;
}
