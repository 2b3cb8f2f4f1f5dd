/* The loops of numpy_kernel.py, with the same results. This file checks their arguments; the headers hold the loops. */
#include "costs_arguments.h"
#include "detours.h"
#include "margins.h"
#include "ties.h"
#include "viterbi.h"

/* The four arguments that most loops begin with. */
typedef struct {
    Costs costs;
    double *table;
    Index first, stop;
} Block;

/* A table to be filled has a row for the next step too, if there is one. A table to be read begins after step 0. */
static Block next_block(Arguments *args, Access access) {
    PyObject *costs = next(args), *table = next(args);
    Index first = as_index(args, next(args)), stop = as_index(args, next(args));
    Block block = {as_costs(args, costs, first, stop), NULL, first, stop};
    require(args, access == WRITABLE || first > 0, "range of steps");
    if (args->failed) return (Block){0};
    Index n_rows = (access == WRITABLE ? Py_MIN(stop + 1, block.costs.T) : stop) - first;
    block.table = take(args, table, F64, access, n_rows * block.costs.K);
    return block;
}

static PyObject *sweep(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, WRITABLE);
    int bounding = as_flag(&args, next(&args));
    double floors, *room = allocate(&args, block.costs.C, sizeof(double));
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(floors = sweep_steps(&block.costs, block.table, block.first, block.stop, bounding, room));
    return release(&args, PyFloat_FromDouble(floors));
}

static PyObject *follow(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, READ_ONLY);
    int32_t *path = take(&args, next(&args), I32, WRITABLE, block.costs.T);
    require(&args, args.failed || all_states(path + block.first - 1, 1, block.costs.K), "path");
    int greatest = as_flag(&args, next(&args));
    if (args.failed) return release(&args, NULL);

    double total;
    WITHOUT_GIL(total = follow_steps(&block.costs, block.table, block.first, block.stop, path, greatest));
    return release(&args, PyFloat_FromDouble(total));
}

/* The last two arguments of either walk. */
static void next_codes_and_marks(Arguments *args, Walk *walk, const Block *block) {
    walk->codes = take(args, next(args), I64, WRITABLE, ANY_LENGTH);
    walk->capacity = args->length;
    walk->marks = take(args, next(args), I64, WRITABLE, ANY_LENGTH);
    require(args, walk->capacity > 0 && args->length >= 2 * (block->stop - block->first), "room to walk");
    walk->sources = allocate(args, block->costs.K, sizeof(int32_t));
}

static PyObject *walk(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, READ_ONLY);
    Index K = block.costs.K, first = block.first, reached;
    Walk work = {.backtrace = take(&args, next(&args), I32, READ_ONLY, block.costs.T)};
    require(&args, args.failed || all_states(work.backtrace + first - 1, block.stop - first + 1, K), "backtrace");
    work.slack = as_float(&args, next(&args));
    work.live = take(&args, next(&args), I32, WRITABLE, K);
    next_codes_and_marks(&args, &work, &block);
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(reached = walk_layers(&block.costs, block.table, first, block.stop, &work));
    return release(&args, Py_BuildValue("nn", reached, work.n_marks));
}

static PyObject *walk_within(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, READ_ONLY);
    WalkWithin work = {.least_dropped = INFINITY};
    work.walk.slack = as_float(&args, next(&args));
    work.excess = take(&args, next(&args), F64, WRITABLE, block.costs.K);
    next_codes_and_marks(&args, &work.walk, &block);
    work.walk.live = allocate(&args, block.costs.K, sizeof(int32_t));
    work.excess_by_source = allocate(&args, block.costs.K, sizeof(double));
    if (args.failed) return release(&args, NULL);

    Index reached;
    WITHOUT_GIL(reached = walk_layers_within(&block.costs, block.table, block.first, block.stop, &work));
    return release(&args, Py_BuildValue("nnd", reached, work.walk.n_marks, work.least_dropped));
}

static PyObject *count_ties(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, READ_ONLY);
    double least_shortfall, *logs = take(&args, next(&args), F64, WRITABLE, block.costs.K);
    Count *counts = allocate(&args, 2 * block.costs.K, sizeof(Count));
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(least_shortfall = count_tied_layers(&block.costs, block.table, block.first, block.stop, logs, counts));
    return release(&args, PyFloat_FromDouble(least_shortfall));
}

static PyObject *beam(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Block block = next_block(&args, READ_ONLY);
    Beam work = {.states = take(&args, next(&args), I32, WRITABLE, ANY_LENGTH)};
    work.width = args.length;
    work.excess = take(&args, next(&args), F64, WRITABLE, work.width);
    work.count = as_index(&args, next(&args));
    require(&args, 0 < work.count && work.count <= work.width, "size of beam");
    require(&args, args.failed || all_states(work.states, work.count, block.costs.K), "state in the beam");
    work.old_states = allocate(&args, work.width, sizeof(int32_t));
    work.old_excess = allocate(&args, work.width, sizeof(double));
    work.outlooks = allocate(&args, block.costs.K, sizeof(Outlook));
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(beam_layers(&block.costs, block.table, block.first, block.stop, &work));
    return release(&args, PyLong_FromSsize_t(work.count));
}

static Detours as_detours(Arguments *args, PyObject *given, Index first, Index stop) {
    Detours work = {.sizes = as_costs(args, field(args, given, "sizes"), first, stop)};
    work.rivals = as_costs(args, field(args, given, "rivals"), first, stop);
    Index K = work.rivals.K, T = work.rivals.T;
    require(args, work.sizes.K == K && work.sizes.T == T, "sizes");

    PyObject *allowance = field(args, given, "allowance");
    work.allowance.unit = as_float(args, field(args, allowance, "unit"));
    work.allowance.for_sums = as_float(args, field(args, allowance, "for_sums"));
    work.allowance.for_terms = as_float(args, field(args, allowance, "for_terms"));
    work.allowance.doubt = as_float(args, field(args, allowance, "doubt"));

    work.path = take(args, field(args, given, "path"), I32, READ_ONLY, T);
    require(args, args->failed || all_states(work.path + first, Py_MIN(stop + 1, T) - first, K), "path");
    work.own_moves = take(args, field(args, given, "own_moves"), F64, READ_ONLY, T + 1);
    work.peaks = take(args, field(args, given, "peaks"), F64, READ_ONLY, T + 1);
    work.carried = take(args, field(args, given, "carried"), F64, WRITABLE, 2 * K);
    work.margins = take(args, field(args, given, "margins"), F64, WRITABLE, T + 1);
    work.allowed = take(args, field(args, given, "allowed"), F64, WRITABLE, T + 1);
    return work;
}

static PyObject *detours(PyObject *module, PyObject *given) {
    Arguments args = {given};
    PyObject *given_work = next(&args);
    Index first = as_index(&args, next(&args)), stop = as_index(&args, next(&args));
    Detours work = as_detours(&args, given_work, first, stop);
    double gained = as_float(&args, next(&args)), *room = allocate(&args, 4 * work.rivals.K, sizeof(double));
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(gained = detour_steps(&work, first, stop, gained, room));
    return release(&args, PyFloat_FromDouble(gained));
}

MODULE(c_kernel, LOOP(sweep), LOOP(follow), LOOP(walk), LOOP(walk_within), LOOP(count_ties), LOOP(beam), LOOP(detours))
