/* `detours`, which numpy_kernel.py describes. The structs are those of costs.py. */
#pragma once
#include "moves.h"

typedef struct {
    double unit, for_sums, for_terms, doubt;
} AllowanceTerms;

typedef struct {
    Costs sizes, rivals;
    AllowanceTerms allowance;
    const int32_t *path;
    const double *own_moves, *peaks;
    double *carried, *margins, *allowed;
} Detours;

/* The columns of one step. Each has room for K. */
typedef struct {
    double *restrict sizes, *restrict deficits;           /* on entry the next step's, and on return this step's */
    double *restrict new_sizes, *restrict new_deficits;   /* before this step's likelihoods */
    double *restrict costs, *restrict allowed;
} DetourColumns;

INLINE double of_terms(AllowanceTerms allowance, double cost) { return allowance.for_terms * (fabs(cost) + 1); }

/* The least deficit with which a move other than the path's own leaves the path's state at this step. */
INLINE double best_detour(const Detours *work, Index step, const double *deficits, Index K, Index small) {
    Exits exits = exits_of(&work->rivals.moves, step + 1, work->path[step], K, small);
    const double barred_if[2] = {0, INFINITY}; /* no branch to mispredict */
    double best = INFINITY;
    for (Index n = 0; n < exits.count; n++)
        best = lesser(best, exit_sum(exits, n, deficits) + barred_if[exit_target(exits, n) == work->path[step + 1]]);
    return best;
}

INLINE double detour_step(const Detours *work, Index step, double gained, DetourColumns now, Index small) {
    const Costs *rivals = &work->rivals;
    AllowanceTerms allowance = work->allowance;
    Index K = small ? small : rivals->K, state = work->path[step];
    double detour = INFINITY;
    if (step == rivals->T - 1) {
        for (Index i = 0; i < K; i++) {
            now.new_sizes[i] = work->sizes.end[i];
            now.new_deficits[i] = rivals->end[i];
        }
    } else {
        detour = best_detour(work, step, now.deficits, K, small);
        cheapest_moves(&work->sizes.moves, step + 1, now.sizes, now.new_sizes, K, small);
        cheapest_moves(&rivals->moves, step + 1, now.deficits, now.new_deficits, K, small);
    }

    const double *logs = logs_of(rivals, step);
    if (!small && rivals->columns) {
        for (Index i = 0; i < K; i++) now.costs[i] = -logs[rivals->columns[i]];
    } else {
        AS_VECTORS
        for (Index i = 0; i < K; i++) now.costs[i] = -logs[i];
    }
    gained += work->peaks[step + 1] + greater(-least_of(now.costs, K), 0) + 8 * allowance.unit;
    double growth = lesser(2, 1 + (double)(5 * (rivals->T - step)) * allowance.unit);
    AS_VECTORS
    for (Index i = 0; i < K; i++) {
        now.sizes[i] = now.new_sizes[i] + greater(now.costs[i], 0);
        double of_sums = allowance.for_sums * (growth * (now.sizes[i] + gained) + 1);
        now.allowed[i] = of_sums + of_terms(allowance, now.costs[i]);
    }
    work->allowed[step + 1] = now.allowed[state] + of_terms(allowance, work->own_moves[step + 1]);
    double own = work->own_moves[step + 1] + now.costs[state] - work->allowed[step + 1];

    /* A state with no way on may come out as NaN, which `lesser` turns back into infinity. */
    AS_VECTORS
    for (Index i = 0; i < K; i++) {
        double added = now.costs[i] + now.allowed[i] - own - allowance.doubt * fabs(now.new_deficits[i]);
        double deficit = lesser(now.new_deficits[i] + added, INFINITY);
        now.deficits[i] = i == state ? 0 : deficit;
    }
    double added = now.costs[state] + now.allowed[state] - own - allowance.doubt * fabs(detour);
    work->margins[step + 1] = lesser(detour + added, INFINITY);
    return gained;
}

/* `room` is for 4K floats. */
INLINE double detour_steps_of(const Detours *work, Index first, Index stop, double gained, double *room, Index small) {
    Index K = small ? small : work->rivals.K;
    DetourColumns now = {work->carried, work->carried + K, room, room + K, room + 2 * K, room + 3 * K};
    for (Index step = stop - 1; step >= first; step--) gained = detour_step(work, step, gained, now, small);
    return gained;
}

VECTORISED static double detour_steps(const Detours *work, Index first, Index stop, double gained, double *room) {
    Index small = small_size(&work->sizes) == small_size(&work->rivals) ? small_size(&work->rivals) : 0;
#define DETOURS(small) detour_steps_of(work, first, stop, gained, room, small)
    return FOR_EACH_SIZE(small, DETOURS);
}
