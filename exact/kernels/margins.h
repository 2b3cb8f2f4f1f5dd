/* `beam` and `walk_within`, which numpy_margins.py describes. Row 0 of `table` is step `first`. */
#pragma once
#include "viterbi.h"

/* What the beam needs to know about the moves from one state, in one layer. */
typedef struct {
    Index layer, cheapest; /* the layer for which this holds, and the place of the cheapest move among the exits */
    double least, next_least;
} Outlook;

typedef struct {
    int32_t *states; /* these two are a heap, with the entry of most excess on top */
    double *excess;
    Index width, count;
    int32_t *old_states; /* room for `width` of each */
    double *old_excess;
    Outlook *outlooks; /* room for K */
} Beam;

/* Puts an entry at this place in the heap, or below it. */
INLINE void sink_entry(Beam *beam, Index place, int32_t state, double excess) {
    for (Index child = 2 * place + 1; child < beam->count; child = 2 * place + 1) {
        if (child + 1 < beam->count && beam->excess[child + 1] > beam->excess[child]) child++;
        if (beam->excess[child] <= excess) break;
        beam->states[place] = beam->states[child];
        beam->excess[place] = beam->excess[child];
        place = child;
    }
    beam->states[place] = state;
    beam->excess[place] = excess;
}

INLINE void make_heap(Beam *beam) {
    for (Index place = beam->count / 2 - 1; place >= 0; place--)
        sink_entry(beam, place, beam->states[place], beam->excess[place]);
}

/* What a new entry's excess must be less than. */
INLINE double entry_limit(const Beam *beam) { return beam->count < beam->width ? INFINITY : beam->excess[0]; }

INLINE void add_entry(Beam *beam, int32_t state, double excess) {
    if (beam->count == beam->width) {
        sink_entry(beam, 0, state, excess);
        return;
    }
    beam->states[beam->count] = state;
    beam->excess[beam->count++] = excess;
    if (beam->count == beam->width) make_heap(beam);
}

INLINE Outlook outlook_of(Exits exits, const double *onward, Index layer) {
    Outlook outlook = {layer, 0, INFINITY, INFINITY};
    for (Index n = 0; n < exits.count; n++) {
        double sum = exit_sum(exits, n, onward);
        outlook.cheapest = sum < outlook.least ? n : outlook.cheapest;
        outlook.next_least = lesser(outlook.next_least, greater(outlook.least, sum));
        outlook.least = lesser(outlook.least, sum);
    }
    return outlook;
}

INLINE void beam_layer(const Costs *costs, Beam *beam, Index layer, const double *onward, Index small) {
    Index K = small ? small : costs->K, n_branching = 0;
    double limit = entry_limit(beam);
    /* Each entry takes its cheapest move, which costs nothing. Those that can afford another are noted. */
    for (Index entry = 0; entry < beam->count; entry++) {
        int32_t state = beam->states[entry];
        Exits exits = exits_of(&costs->moves, layer, state, K, small);
        if (exits.count == 0) continue;
        Outlook *outlook = &beam->outlooks[state];
        if (outlook->layer != layer) *outlook = outlook_of(exits, onward, layer);
        beam->states[entry] = (int32_t)exit_target(exits, outlook->cheapest);
        if (beam->excess[entry] + (outlook->next_least - outlook->least) < limit) {
            beam->old_states[n_branching] = state;
            beam->old_excess[n_branching++] = beam->excess[entry];
        }
    }
    for (Index entry = 0; entry < n_branching; entry++) {
        Outlook outlook = beam->outlooks[beam->old_states[entry]];
        Exits exits = exits_of(&costs->moves, layer, beam->old_states[entry], K, small);
        for (Index n = 0; n < exits.count; n++) {
            double excess = beam->old_excess[entry] + (exit_sum(exits, n, onward) - outlook.least);
            if (excess < entry_limit(beam) && n != outlook.cheapest)
                add_entry(beam, (int32_t)exit_target(exits, n), excess);
        }
    }
}

static void beam_layers(const Costs *costs, const double *table, Index first, Index stop, Beam *beam) {
    memset(beam->outlooks, 0, costs->K * sizeof(Outlook)); /* all are for layer 0, which is never done */
    make_heap(beam);
#define BEAM(small) beam_layer(costs, beam, layer, table + (layer - first) * costs->K, small)
    for (Index layer = first; layer < stop; layer++) FOR_EACH_SIZE(small_size(costs), BEAM);
}

/* `walk.slack` is the limit. The live states are listed in `walk.sources`, and `excess` is as in numpy_margins.py. */
typedef struct {
    Walk walk;
    double *excess;
    double *excess_by_source; /* room for K */
    double least_dropped;
} WalkWithin;

/* Never more than `excess` and the move's true shortfall together, in spite of rounding. */
INLINE double excess_after(double excess, double sum, double least) {
    return (excess + greater(sum * SHRINK - least, 0)) * SHRINK;
}

INLINE void keep_moves_within(const Costs *costs, WalkWithin *work, Index layer, const double *onward, Index small) {
    Walk *walk = &work->walk;
    Index K = small ? small : costs->K, end = walk->used, lowest = K, highest = -1;
    double least_dropped = work->least_dropped;
    for (Index s = 0; s < walk->n_sources; s++) {
        work->excess_by_source[s] = work->excess[walk->sources[s]];
        work->excess[walk->sources[s]] = INFINITY;
    }
    for (Index s = 0; s < walk->n_sources; s++) {
        int64_t source = walk->sources[s];
        Exits exits = exits_of(&costs->moves, layer, source, K, small);
        double least = cheapest_exit(exits, onward);
        for (Index n = 0; n < exits.count; n++) {
            double excess = excess_after(work->excess_by_source[s], exit_sum(exits, n, onward), least);
            if (excess > walk->slack) {
                least_dropped = lesser(least_dropped, excess);
                continue;
            }
            Index target = exit_target(exits, n);
            walk->codes[end++] = source * K + target;
            walk->live[target] = 1;
            work->excess[target] = lesser(work->excess[target], excess);
            lowest = Py_MIN(lowest, target);
            highest = Py_MAX(highest, target);
        }
    }
    work->least_dropped = least_dropped;
    list_live_states(walk, lowest, highest);
    if (end - walk->used > 1) mark_layer(walk, layer, end);
}

static Index walk_layers_within(const Costs *costs, const double *table, Index first, Index stop, WalkWithin *work) {
    Walk *walk = &work->walk;
    Index K = costs->K, layer = first;
    for (Index state = 0; state < K; state++) walk->live[state] = work->excess[state] < INFINITY;
    list_live_states(walk, 0, K - 1);
#define KEEP(small) keep_moves_within(costs, work, layer, table + (layer - first) * K, small)
    for (; layer < stop && has_room(costs, walk); layer++) FOR_EACH_SIZE(small_size(costs), KEEP);
    return layer;
}
