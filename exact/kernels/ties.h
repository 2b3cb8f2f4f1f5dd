/* `count_ties`, which numpy_kernel.py describes. Row 0 of `table` is step `first`. */
#pragma once
#include "moves.h"

/* A count is `ways` × STRIDE^`strides`, as the counts of one step can differ by more than the range of floats. */
typedef struct {
    double ways;
    Index strides;
} Count;

#define STRIDE 0x1p256

/* Each `ways` is about 1 or more, so a count that is two strides short is too small to matter. */
INLINE void add_count(Count *sum, Count term) {
    Index lead = term.strides - sum->strides;
    if (lead == 0) sum->ways += term.ways;
    else if (lead == -1) sum->ways += term.ways / STRIDE;
    else if (lead == 1) *sum = (Count){term.ways + sum->ways / STRIDE, term.strides};
    else if (lead > 1) *sum = term;
}

/* `counts` is room for 2K. */
static double count_tied_layers(const Costs *costs, const double *table, Index first, Index stop, double *logs,
                                Count *counts) {
    Index K = costs->K;
    Count *before = counts, *after = counts + K, none = {0, 0};
    for (Index i = 0; i < K; i++) {
        Index strides = logs[i] > 0 ? (Index)(logs[i] / log(STRIDE)) : 0;
        before[i] = (Count){exp(logs[i] - strides * log(STRIDE)), strides};
        after[i] = none;
    }
    double least_shortfall = INFINITY;
    for (Index layer = first; layer < stop; layer++) {
        const double *onward = table + (layer - first) * K;
        for (Index i = 0; i < K; i++) {
            Count count = before[i];
            if (count.ways == 0) continue;
            before[i] = none;
            if (count.ways >= STRIDE) count = (Count){count.ways / STRIDE, count.strides + 1};
            Exits exits = exits_of(&costs->moves, layer, i, K, 0);
            double least = cheapest_exit(exits, onward);
            for (Index n = 0; n < exits.count; n++) {
                double shortfall = exit_sum(exits, n, onward) - least;
                if (shortfall == 0) add_count(&after[exit_target(exits, n)], count);
                else least_shortfall = lesser(shortfall, least_shortfall);
            }
        }
        Count *emptied = before;
        before = after;
        after = emptied;
    }
    for (Index i = 0; i < K; i++) logs[i] = log(before[i].ways) + before[i].strides * log(STRIDE);
    return least_shortfall;
}
