/* `sweep`, `follow` and `walk`, which numpy_kernel.py describes. Row 0 of `table` is step `first`. */
#pragma once
#include "moves.h"

#define SHRINK (1 - 0x1p-47) /* as in costs.py */
#define FLOOR_EVERY 8

/* The cost of each column's likelihood at one step. */
INLINE void likelihood_costs(const double *restrict logs, double *restrict own, Index C, int bounding) {
    if (!bounding) {
        for (Index c = 0; c < C; c++) own[c] = -logs[c];
        return;
    }
    double top = greatest_of(logs, C);
    AS_VECTORS
    for (Index c = 0; c < C; c++) {
        double cap = logs[c] == -INFINITY ? INFINITY : CAP;
        own[c] = lesser(top - logs[c], cap); /* if the difference is NaN, this is the cap */
    }
}

/* Works out one step's column from the next one. `own` is room for C costs. Returns the floor that was taken off. */
INLINE double sweep_step(const Costs *costs, Index step, const double *restrict next, double *restrict column,
                         double *restrict own, int bounding, Index small) {
    Index K = small ? small : costs->K, C = small ? small : costs->C;
    double shrink = bounding ? SHRINK : 1;
    if (step == costs->T - 1) {
        for (Index i = 0; i < K; i++) column[i] = costs->end[i];
    } else {
        cheapest_moves(&costs->moves, step + 1, next, column, K, small);
    }
    likelihood_costs(logs_of(costs, step), own, C, bounding);
    if (!small && costs->columns) {
        for (Index i = 0; i < K; i++) column[i] = (column[i] + own[costs->columns[i]]) * shrink;
    } else {
        AS_VECTORS
        for (Index i = 0; i < K; i++) column[i] = (column[i] + own[i]) * shrink;
    }
    if (!bounding || step % FLOOR_EVERY != 0) return 0;
    double floor = least_of(column, K);
    if (floor == INFINITY) return 0;
    for (Index i = 0; i < K; i++) column[i] -= floor;
    return floor;
}

/* With few states each step waits on the one before, so the columns are local arrays, which stay in registers. */
INLINE double sweep_small(const Costs *costs, double *table, Index first, Index stop, int bounding, Index K) {
    double floors = 0, next[MOST_SMALL] = {0}, column[MOST_SMALL], own[MOST_SMALL];
    if (stop < costs->T)
        for (Index i = 0; i < K; i++) next[i] = table[(stop - first) * K + i];
    for (Index step = stop - 1; step >= first; step--) {
        floors += sweep_step(costs, step, next, column, own, bounding, K);
        for (Index i = 0; i < K; i++) {
            next[i] = column[i];
            table[(step - first) * K + i] = column[i];
        }
    }
    return floors;
}

VECTORISED static double sweep_steps(const Costs *costs, double *table, Index first, Index stop, int bounding,
                                     double *own) {
    switch (small_size(costs)) {
        case 2: return sweep_small(costs, table, first, stop, bounding, 2);
        case 3: return sweep_small(costs, table, first, stop, bounding, 3);
        case 4: return sweep_small(costs, table, first, stop, bounding, 4);
    }
    double floors = 0;
    for (Index step = stop - 1; step >= first; step--) {
        double *column = table + (step - first) * costs->K;
        floors += sweep_step(costs, step, column + costs->K, column, own, bounding, 0);
    }
    return floors;
}

/* The target of the cheapest move from one state. */
INLINE Index cheapest_target(Exits exits, const double *onward, int greatest, Index K) {
    double best = INFINITY;
    Index choice = greatest ? K - 1 : 0;
    for (Index tried = 0; tried < exits.count; tried++) {
        Index n = greatest ? exits.count - 1 - tried : tried;
        double sum = exit_sum(exits, n, onward);
        /* All ones if this move is better, else 0. A branch here would often be mispredicted. */
        Index if_better = -(Index)(sum < best);
        choice ^= (choice ^ exit_target(exits, n)) & if_better;
        best = lesser(sum, best);
    }
    return choice;
}

INLINE double follow_steps_of(const Costs *costs, const double *table, Index first, Index stop, int32_t *path,
                              int greatest, Index small) {
    Index K = small ? small : costs->K, state = path[first - 1];
    double total = 0;
    for (Index step = first; step < stop; step++) {
        const double *onward = table + (step - first) * K;
        if (small) {
            /* Choosing for every state at once is quicker, since that need not wait for the step before. */
            Index choices[MOST_SMALL];
            AS_VECTORS
            for (Index i = 0; i < K; i++)
                choices[i] = cheapest_target(exits_of(&costs->moves, step, i, K, small), onward, greatest, K);
            state = choices[state];
        } else {
            state = cheapest_target(exits_of(&costs->moves, step, state, K, 0), onward, greatest, K);
        }
        path[step] = (int32_t)state;
        total += onward[state];
    }
    return total;
}

VECTORISED static double follow_steps(const Costs *costs, const double *table, Index first, Index stop, int32_t *path,
                                      int greatest) {
#define TO_LEAST(small) follow_steps_of(costs, table, first, stop, path, 0, small)
#define TO_GREATEST(small) follow_steps_of(costs, table, first, stop, path, 1, small)
    if (greatest) return FOR_EACH_SIZE(small_size(costs), TO_GREATEST);
    return FOR_EACH_SIZE(small_size(costs), TO_LEAST);
}

typedef struct {
    const int32_t *backtrace;
    double slack;
    int32_t *live;    /* K flags; all 0 between layers, while the live states are listed in `sources` */
    int32_t *sources; /* room for K */
    int64_t *codes, *marks;
    Index capacity, n_sources, n_marks;
    Index used, last_first; /* how much of `codes` is in use, and where the last list in it begins */
} Walk;

/* Whether `codes` could hold all the moves of one more layer. */
INLINE int has_room(const Costs *costs, const Walk *walk) {
    return walk->used + (costs->moves.into ? costs->K * costs->K : costs->moves.n_arcs) <= walk->capacity;
}

INLINE double limit_of(Exits exits, const double *onward, double slack) {
    return (cheapest_exit(exits, onward) + slack) / SHRINK;
}

INLINE Index count_kept(Exits exits, const double *onward, double slack) {
    double limit = limit_of(exits, onward, slack);
    Index kept = 0;
    for (Index n = 0; n < exits.count; n++) kept += exit_sum(exits, n, onward) <= limit;
    return kept;
}

/* Moves the flags of the states from `lowest` to `highest` into the list of sources. */
INLINE void list_live_states(Walk *walk, Index lowest, Index highest) {
    Index count = 0;
    for (Index state = lowest; state <= highest; state++) {
        walk->sources[count] = (int32_t)state;
        count += walk->live[state] != 0;
        walk->live[state] = 0;
    }
    walk->n_sources = count;
}

/* Marks a layer whose codes were written up to `end`. If they repeat the list before, they are taken back. */
INLINE void mark_layer(Walk *walk, Index layer, Index end) {
    const int64_t *codes = walk->codes;
    Index count = end - walk->used;
    int is_repeat = count == walk->used - walk->last_first &&
                    memcmp(codes + walk->last_first, codes + walk->used, count * sizeof *codes) == 0;
    if (!is_repeat) {
        walk->last_first = walk->used;
        walk->used = end;
    }
    walk->marks[2 * walk->n_marks] = layer;
    walk->marks[2 * walk->n_marks + 1] = walk->used;
    walk->n_marks++;
}

/* Lists and marks the moves that one layer keeps, and makes their targets the next sources. */
INLINE void keep_moves(const Costs *costs, Walk *walk, Index layer, const double *onward, Index small) {
    Index K = small ? small : costs->K, end = walk->used, lowest = K, highest = -1;
    int64_t *restrict codes = walk->codes;
    int32_t *restrict live = walk->live;
    for (Index s = 0; s < walk->n_sources; s++) {
        int64_t source = walk->sources[s];
        Exits exits = exits_of(&costs->moves, layer, source, K, small);
        if (exits.count == 0) continue;
        double limit = limit_of(exits, onward, walk->slack);
        for (Index n = 0; n < exits.count; n++) {
            /* Each code is written, and only one that is kept is not overwritten by the next. */
            int is_kept = exit_sum(exits, n, onward) <= limit;
            codes[end] = source * K + exit_target(exits, n);
            end += is_kept;
            live[exit_target(exits, n)] |= is_kept;
        }
        lowest = Py_MIN(lowest, exit_target(exits, 0));
        highest = Py_MAX(highest, exit_target(exits, exits.count - 1));
    }
    list_live_states(walk, lowest, highest);
    mark_layer(walk, layer, end);
}

INLINE Index walk_layers_of(const Costs *costs, const double *table, Index first, Index stop, Walk *walk, Index small) {
    Index K = small ? small : costs->K, layer = first;
    list_live_states(walk, 0, K - 1);
    while (layer < stop && has_room(costs, walk)) {
        if (walk->n_sources == 1) {
            /* The usual case: only the backtrace is kept. As it is known, these tests do not wait on one another. */
            for (; layer < stop; layer++) {
                Exits exits = exits_of(&costs->moves, layer, walk->backtrace[layer - 1], K, small);
                if (count_kept(exits, table + (layer - first) * K, walk->slack) != 1) break;
            }
            walk->sources[0] = walk->backtrace[layer - 1];
            if (layer == stop) break;
        }
        keep_moves(costs, walk, layer, table + (layer - first) * K, small);
        layer++;
    }
    for (Index s = 0; s < walk->n_sources; s++) walk->live[walk->sources[s]] = 1;
    return layer;
}

VECTORISED static Index walk_layers(const Costs *costs, const double *table, Index first, Index stop, Walk *walk) {
#define WALK(small) walk_layers_of(costs, table, first, stop, walk, small)
    return FOR_EACH_SIZE(small_size(costs), WALK);
}
