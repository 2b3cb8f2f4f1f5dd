/* The loops of numpy_graphs.py. This file checks their arguments; edges.h holds the loops. */
#include "../kernels/arguments.h"
#include "edges.h"

static Network as_network(Arguments *args, PyObject *given) {
    Network network = {.n_nodes = as_index(args, field(args, given, "n_nodes"))};
    require(args, 0 < network.n_nodes && network.n_nodes <= INT32_MAX, "number of nodes");
    network.sources = take(args, field(args, given, "sources"), I32, READ_ONLY, ANY_LENGTH);
    network.n_edges = args->length;
    require(args, network.n_edges <= INT32_MAX, "number of edges");
    require(args, all_states(network.sources, args->length, network.n_nodes), "source of an edge");
    network.targets = take(args, field(args, given, "targets"), I32, READ_ONLY, network.n_edges);
    require(args, all_states(network.targets, args->length, network.n_nodes), "target of an edge");
    return network;
}

static PyObject *order(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Network network = as_network(&args, next(&args));
    int32_t *places = take(&args, next(&args), I32, WRITABLE, network.n_edges);
    require(&args, network.n_nodes < (PY_SSIZE_T_MAX / 4 - network.n_edges) / 2, "number of nodes");
    int32_t *room = allocate(&args, 2 * network.n_nodes + network.n_edges, sizeof(int32_t));
    if (args.failed) return release(&args, NULL);

    Index count;
    WITHOUT_GIL(count = order_edges(&network, places, room));
    return release(&args, PyLong_FromSsize_t(count));
}

static PyObject *sweep(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Network network = as_network(&args, next(&args));
    const double *logs = take(&args, next(&args), F64, READ_ONLY, network.n_edges);
    double error = as_float(&args, next(&args));
    double *bounds = take(&args, next(&args), F64, WRITABLE, 2 * network.n_nodes);
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(sweep_edges(network, logs, error, bounds));
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *walk(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Network network = as_network(&args, next(&args));
    const double *logs = take(&args, next(&args), F64, READ_ONLY, network.n_edges);
    double error = as_float(&args, next(&args));
    const double *bounds = take(&args, next(&args), F64, READ_ONLY, 2 * network.n_nodes);
    char *reached = take(&args, next(&args), FLAGS, WRITABLE, network.n_nodes);
    char *kept = take(&args, next(&args), FLAGS, WRITABLE, network.n_edges);
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(walk_edges(network, logs, error, bounds, reached, kept));
    return release(&args, Py_NewRef(Py_None));
}

static PyObject *add_up(PyObject *module, PyObject *given) {
    Arguments args = {given};
    Network network = as_network(&args, next(&args));
    const double *weights = take(&args, next(&args), F64, READ_ONLY, 2 * network.n_edges);
    double *onward = take(&args, next(&args), F64, WRITABLE, 2 * network.n_nodes);
    if (args.failed) return release(&args, NULL);

    WITHOUT_GIL(add_up_edges(network, weights, onward));
    return release(&args, Py_NewRef(Py_None));
}

MODULE(c_graphs, LOOP(order), LOOP(sweep), LOOP(walk), LOOP(add_up))
