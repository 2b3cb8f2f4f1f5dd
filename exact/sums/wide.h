/* The loops of numpy_sums.py, which describes them. */
#pragma once
#include "../kernels/moves.h"
#include "wide_floats.h"

#define TRUSTED 0x1p-300

typedef struct {
    const double *mantissas, *exponents, *plain;
    double cap;
} MoveWeights;

typedef struct {
    double *carried, *peaks, *kept;
    int entered;
    double *room; /* 3K + 2C */
} Sweep;

/* Makes a wide array of one step's likelihoods. Returns what was taken off their logs. */
INLINE double weigh_likelihoods(const double *logs, Index C, double cap, double *restrict wide) {
    double peak = ceil(greatest_of(logs, C));
    if (peak == -INFINITY) peak = 0;
    for (Index c = 0; c < C; c++) {
        double halvings = lesser(peak - logs[c], cap) * LOG2_E, whole = floor(halvings);
        int is_zero = logs[c] == -INFINITY;
        wide[c] = is_zero ? 0 : exp2(whole - halvings);
        wide[C + c] = is_zero ? NOTHING : -whole;
    }
    return peak;
}

/* One state's sum over some moves, each term measured from the largest. `targets` is NULL if every state is one. */
INLINE double wide_sum(const MoveWeights *moves, Index first, Index count, Index stride, const int64_t *targets,
                       const double *onward, Index K, double *exponent) {
    double top = NOTHING, sum = 0;
    for (Index n = 0; n < count; n++) {
        Index move = first + n * stride, j = targets ? targets[move] : n;
        top = greater(top, moves->exponents[move] + onward[K + j]);
    }
    for (Index n = 0; n < count; n++) {
        Index move = first + n * stride, j = targets ? targets[move] : n;
        sum += moves->mantissas[move] * onward[j] * power_of_two(moves->exponents[move] + onward[K + j] - top, DROPPED);
    }
    *exponent = top;
    return sum;
}

/* This and `over_matrix` leave sums and exponents in `column`, which are not yet normalised. */
INLINE void over_arcs(const Costs *costs, const MoveWeights *moves, const double *onward, double *restrict column) {
    const int64_t *starts = costs->moves.arc_starts, *targets = costs->moves.arc_targets;
    Index K = costs->K;
    for (Index i = 0; i < K; i++)
        column[i] = wide_sum(moves, starts[i], starts[i + 1] - starts[i], 1, targets, onward, K, column + K + i);
}

/* An ordinary product of a matrix and a vector. Only the sums that come out tiny are done again, term by term. */
INLINE void over_matrix(const MoveWeights *moves, Index first, const double *restrict onward, double *restrict column,
                        double *restrict x, Index K) {
    double top = greatest_of(onward + K, K);
    for (Index j = 0; j < K; j++) {
        x[j] = onward[j] * power_of_two(onward[K + j] - top, DROPPED);
        column[j] = 0;
        column[K + j] = top;
    }
    Index j = 0;
    for (; j + 4 <= K; j += 4) { /* four targets at a time, so that the sums are read and written less often */
        const double *a = moves->plain + first + j * K, *b = a + K, *c = b + K, *d = c + K;
        for (Index i = 0; i < K; i++)
            column[i] += (a[i] * x[j] + b[i] * x[j + 1]) + (c[i] * x[j + 2] + d[i] * x[j + 3]);
    }
    for (; j < K; j++)
        for (Index i = 0; i < K; i++) column[i] += moves->plain[first + j * K + i] * x[j];
    if (least_of(column, K) >= TRUSTED) return;
    for (Index i = 0; i < K; i++)
        if (column[i] < TRUSTED) column[i] = wide_sum(moves, first + i, K, K, NULL, onward, K, column + K + i);
}

INLINE void sweep_sized(const Costs *costs, const MoveWeights *moves, const Sweep *work, Index first, Index stop,
                        Index small) {
    Index K = small ? small : costs->K, C = small ? small : costs->C;
    const int64_t *columns = small ? NULL : costs->columns;
    double in_registers[7 * MOST_SMALL], *room = small ? in_registers : work->room;
    double *restrict column = room, *restrict x = room + 2 * K, *restrict likelihoods = room + 3 * K;
    double *restrict carried = small ? room + 5 * K : work->carried;
    if (small) memcpy(carried, work->carried, 2 * K * sizeof(double));
    for (Index step = stop - 1; step >= first; step--) {
        work->peaks[step - first] = weigh_likelihoods(logs_of(costs, step), C, moves->cap, likelihoods);
        if (step == costs->T - 1) memcpy(column, carried, 2 * K * sizeof(double));
        else if (small || moves->plain) over_matrix(moves, step * costs->moves.matrix_stride, carried, column, x, K);
        else over_arcs(costs, moves, carried, column);

        for (Index i = 0; i < K; i++) {
            Index c = columns ? columns[i] : i;
            put(carried, K, i, column[i] * likelihoods[c], column[K + i] + likelihoods[C + c]);
        }
        if (!work->kept) continue;
        double *restrict kept = work->kept + (step - first) * 2 * K;
        if (work->entered) memcpy(kept, carried, 2 * K * sizeof(double));
        else
            for (Index i = 0; i < K; i++) put(kept, K, i, column[i], column[K + i]);
    }
    if (small) memcpy(work->carried, carried, 2 * K * sizeof(double));
}

VECTORISED static void sweep_steps(const Costs *costs, const MoveWeights *moves, const Sweep *work, Index first,
                                   Index stop) {
#define SWEEP(small) sweep_sized(costs, moves, work, first, stop, small)
    FOR_EACH_SIZE(moves->plain ? small_size(costs) : 0, SWEEP);
}

typedef struct {
    Index n_steps, K, width;
    const double *alpha, *beta;
    const int64_t *groups;
    double *table;
    double *room; /* 2K */
} Marginals;

/* One step's products, measured from the largest. Returns the exponent of that. */
INLINE double multiply_step(const double *restrict alpha, const double *restrict beta, double *restrict products,
                            double *restrict exponents, Index K) {
    for (Index i = 0; i < K; i++) {
        products[i] = beta ? alpha[i] * beta[i] : alpha[i];
        exponents[i] = beta ? alpha[K + i] + beta[K + i] : alpha[K + i];
    }
    double top = greatest_of(exponents, K);
    AS_VECTORS
    for (Index i = 0; i < K; i++) products[i] *= power_of_two(exponents[i] - top, -1022);
    return top;
}

INLINE double marginals_sized(const Marginals work, Index small) {
    Index K = small ? small : work.K;
    double in_registers[2 * MOST_SMALL], least_top = INFINITY;
    double *restrict products = small ? in_registers : work.room;
    for (Index step = 0; step < work.n_steps; step++) {
        const double *alpha = work.alpha + (work.n_steps - 1 - step) * 2 * K;
        double top, sum = 0;
        if (work.beta) top = multiply_step(alpha, work.beta + step * 2 * K, products, products + K, K);
        else top = multiply_step(alpha, NULL, products, products + K, K);
        least_top = lesser(least_top, top);
        for (Index i = 0; i < K; i++) sum += products[i];

        double *restrict row = work.table + step * work.width;
        if (work.groups) {
            memset(row, 0, work.width * sizeof(double));
            for (Index i = 0; i < K; i++) row[work.groups[i]] += products[i] / sum;
        } else {
            for (Index i = 0; i < K; i++) row[i] = products[i] / sum;
        }
    }
    return least_top;
}

VECTORISED static double marginals_of_steps(const Marginals *work) {
#define MARGINALS(small) marginals_sized(*work, small)
    return FOR_EACH_SIZE(work->K, MARGINALS);
}
